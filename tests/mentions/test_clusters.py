import pytest
from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.mentions.clustering.merging import merge_same_matches
from geolinker.mentions.clustering.naming import cluster_names
from recipes.mentions.antecedents import from_markup
from tests.mentions.reading import groups


def cluster(finder, markup):
    return finder.complete([replace(from_markup(markup), clusters=None)])[0]


@pytest.mark.parametrize(
    "markup",
    [
        "[Nara Station|FAC_NAME 1] or [Nara Sta.|FAC_NAME 1] is in [Nara|LOC_NAME 2]; [NARA|LOC_NAME 2].",
        "We got off at [Otsu|FAC_NAME 1], since [Otsu Station|FAC_NAME 1] is the nearest to [Otsu|LOC_NAME].",
        "[奈良|LOC_NAME 1]に着いた。[奈良駅|FAC_NAME]は[奈良市|LOC_NAME 1]と[奈良県|LOC_NAME]の玄関だ。",
        "[Mt. Fuji|LOC_NAME 1] was hidden. We never saw [Mount Fuji|LOC_NAME 1].",
        "From [Kansas City|LOC_NAME] we crossed [Kansas|LOC_NAME].",
        "We saw [Geneva|LOC_NAME] and [Lake Geneva|LOC_NAME].",
        "Take [Oak Road|LINE_NAME], not [Oak Avenue|LINE_NAME].",
        "She left the [United States|LOC_NAME 1]. The [U.S.|LOC_NAME 1] objected.",
        "We flew to [Salzburg|LOC_NAME] ([Austria|LOC_NAME]).",
        "[Turku|LOC_NAME 1] (Swedish: [Åbo|LOC_NAME 1]) was next.",
        "[東大寺|FAC_NAME 1]（[とうだいじ|FAC_NAME 1]）と[清水寺|FAC_NAME]（[京都|LOC_NAME]）を見た。",
        "We left [Vaduz|LOC_NAME] and climbed to [the castle|FAC_NOM].",
        "We saw [Himeji Castle|FAC_NAME 1] and [Engyo Temple|FAC_NAME]. [The castle|FAC_NOM 1] was white.",
        "We saw [Himeji Castle|FAC_NAME]. Then we found a [museum|FAC_NOM].",
        "We came to [Bruges|LOC_NAME 1] and slept [there|DEICTIC 1]. The [city|LOC_NOM 1] was quiet.",
        "[仙台駅|FAC_NAME]を出て[山形駅|FAC_NAME 1]に着いた。[駅|FAC_NOM 1]で弁当を買った。",
    ],
)
def test_supplied_mentions_are_clustered(finder, markup):
    assert groups(cluster(finder, markup)) == groups(from_markup(markup))


@pytest.mark.parametrize(
    ("markup", "pair"),
    [
        ("[Vaduz|LOC_NAME] is the [capital|LOC_NOM].", ("m0", "m1")),
        ("Its [capital|LOC_NOM] is [Vaduz|LOC_NAME].", ("m1", "m0")),
        ("[法隆寺|FAC_NAME]は、とても古い[寺院|FAC_NOM]である。", ("m0", "m1")),
    ],
)
def test_a_description_joins_by_coref_attr(finder, markup, pair):
    document = cluster(finder, markup)
    (only,) = document.clusters
    assert only.attributive_pairs == [pair]
    assert [mention.id for mention in document.mentions if mention.attributive] == [pair[1]]


def test_vehicles_and_organisations_join_no_cluster(finder):
    document = cluster(finder, "[Paris|LOC_ORG] sent a [bus|TRANS_NOM] to [Paris|LOC_NAME].")
    assert document.clusters == [Cluster("c1", ["m2"], ["Paris"], "LOC")]


def test_mentions_without_text_or_offsets(finder):
    mentions = [
        Mention("a", text="Oslo"),
        Mention("b", type="FAC_NAME"),
        Mention("c", text="OSLO"),
        Mention("d"),
    ]
    (document,) = finder.complete([Document("d", mentions=mentions)])
    assert [cluster.mentions for cluster in document.clusters] == [["a", "c"], ["b"], ["d"]]


def test_supplied_clusters_are_never_changed(finder):
    supplied = from_markup(
        "[Oslo|LOC_NAME] is not [Oslo|LOC_NAME], and [Bergen|LOC_NAME 1] is [Voss|FAC_NAME 1]."
    )
    assert finder.complete([supplied]) == [supplied]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[NARA|LOC_NAME] [Nara|LOC_NAME] [Nara\n City|LOC_NAME] [the city|LOC_NOM]", ["Nara City", "Nara"]),
        ("[「ＪＲ奈良\n駅」|FAC_NAME]", ["JR奈良駅"]),
        ("[there|DEICTIC] [the castle|FAC_NOM]", ["the castle"]),
        ("[Sudanese|LOC_NAME] [Sudan|LOC_NAME]", ["Sudan"]),
        ("[there|DEICTIC]", []),
    ],
)
def test_normalised_names(markup, expected):
    document = from_markup(markup)
    assert cluster_names(document, document.mentions) == expected


def linked(*links):
    document = from_markup("[Wien|LOC_NAME] [Prater|FAC_NAME] [Vienna|FAC_NAME]")
    clusters = [replace(cluster, link=link) for cluster, link in zip(document.clusters, links, strict=True)]
    return replace(document, clusters=clusters)


def test_clusters_with_the_same_match_are_merged():
    surer = Link("MATCH", best_url="a", confidence=0.9)
    document = linked(Link("MATCH", best_url="a", confidence=0.6), Link("MATCH", best_url="b"), surer)
    merged, other = merge_same_matches(document).clusters
    assert merged == Cluster("m0", ["m0", "m2"], ["Vienna", "Wien"], "MIX", link=surer)
    assert other == document.clusters[1]


@pytest.mark.parametrize("link", [Link("PART_OF", best_url="a"), Link("NOT_FOUND")])
def test_other_links_never_merge(link):
    document = linked(link, link, Link("MATCH", best_url="a"))
    assert merge_same_matches(document) == document
