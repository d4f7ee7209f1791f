import pytest

from geolinker import Cluster, Document, Link
from geolinker.documents.model import Review
from tests.linking.land import answers, short, written

FILLER = " The road went on and on." * 20


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Millbrook]", "node/11"),
        ("[Millbrook] lies between [Quenby] and [Harrowmere].", "node/20"),
        ("[Millbrook], [Normark]", "node/20"),
        ("[Hotel Linde] is a short ride from [Tessaly].", "node/14"),
        ("[Hotel Linde] is a short ride from [Quenby].", "node/23"),
        ("[Trinity Chapel] stands in [Quenby].", "node/300"),
        ("[Nakoro] faces [Vatulo] across the date line.", "node/401"),
        ("The [Folklore Museum] in [Harrowmere] was shut.", "node/25"),
        ("[Millbrook] has a [Harrowmere|LOC_ORG] bus and a [Quenby|TRANS_NAME] train.", "node/20"),
        ("The [Kunsthalle] in [Harrowmere] was shut.", "node/27"),
        ("[Quenby]", "node/21"),
        ("[Orlin]", "node/10"),
        ("the province of [Orlin]", "relation/3"),
    ],
)
def test_the_first_cluster_is_read_in_its_context(linker, text, expected):
    assert answers(linker.link(written(text)))[0] == expected


def test_each_leg_of_a_journey_keeps_its_own_namesake(linker):
    legs = ["[Tessaly], then [Hotel Linde] and [Corvane].", "[Quenby], then [Hotel Linde] and [Harrowmere]."]
    text = f"{FILLER}\n\n".join(legs)
    assert answers(linker.link(written(text)))[1::3] == ["node/14", "node/23"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We toured [Falkenstein Castle|FAC_NAME] and its [courtyard|FAC_NOM].", "PART_OF node/24"),
        ("We reached [Harrowmere|LOC_NAME] and climbed to the [castle|FAC_NOM].", "node/24"),
        ("We reached [Harrowmere|LOC_NAME] and found a [shop|FAC_NOM].", "NOT_FOUND"),
        ("We reached [Harrowmere|LOC_NAME] and stayed [there|DEICTIC].", "NOT_FOUND"),
        ("We reached [Orlin|LOC_NAME] and climbed to the [castle|FAC_NOM].", "NOT_FOUND"),
    ],
)
def test_nominals(linker, text, expected):
    assert answers(linker.link(written(text)))[1] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Millbrook, Normark", "node/20"),
        ("Millbrook (Normark)", "node/20"),
        ("Millbrook - Normark", "node/20"),
        ("4711 Quenby", "node/21"),
        ("Millbrook Normark", "node/20"),
        ("millbrook, NM, Ardland", "node/20"),
        ("Milbrook, Normark", "node/20"),
        ("Trinity Chapel, Quenby", "node/300"),
        ("Quenby, Orlin Province", "NOT_FOUND"),
        ("None, Normark", "node/26"),
        ("7 Cooper St, Harrowmere", "PART_OF way/30"),
        ("Cooper Street 7, 1234 Orlin", "PART_OF way/31"),
        ("7 Tanner St, Harrowmere", "PART_OF node/22"),
    ],
)
def test_a_qualifier_narrows_the_search(linker, name, expected):
    assert short(linker.link_name(name)) == expected


def test_a_reviewed_link_is_kept_and_anchors_the_others(linker):
    decided = Link("MATCH", "web", "https://example.org/inn", lat=48.5, lon=9.51, review=Review("a"))
    stale = Link("MATCH", "osm", "https://www.openstreetmap.org/node/1")
    clusters = [
        Cluster("inn", names=["Tessaly"], link=decided),
        Cluster("hotel", names=["Hotel Linde"], link=stale),
    ]
    inn, hotel = linker.link(Document("d", clusters=clusters)).clusters
    assert (inn, short(hotel.link)) == (clusters[0], "node/23")


def test_other_urls_hold_only_what_else_is_possible(linker):
    hotel = linker.link_name("Hotel Linde")
    assert {url.rpartition("/")[2] for url in (hotel.best_url, *hotel.other_urls)} == {"14", "23"}
    assert hotel.confidence <= 0.5
    assert linker.link_name("Harrowmere").other_urls == []
    assert len(linker.link_name("Trinity Chapel").other_urls) <= 2


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Zyxqwv", "no candidate"),
        ("the hotel", "nothing to identify it"),
        ("n/a", "nothing to identify it"),
        ("Quorny", "no candidate"),
        ("North Quenby", "candidates that do not fit"),
        ("Harowmere", "its name with a typo"),
    ],
)
def test_a_link_says_why(linker, name, reason):
    link = linker.link_name(name)
    assert link.reason == reason
    assert 0.5 < link.confidence < 1


def test_a_partly_marked_text_gains_mentions_and_keeps_its_own_clusters(linker):
    marked = written("We slept in [Harrowmere]. Then we drove from Harrowmere to Quenby.")
    marked.partly_marked = True
    linked = linker.link(marked)
    assert answers(linked) == ["node/22", "node/22", "node/21"]
    assert (linked.clusters[0].id, linked.clusters[0].mentions) == ("cm0", ["m0"])
