import pytest

from geolinker.documents.model import Document, Mention
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.detection.japanese import japanese_nominals, with_known_compounds
from geolinker.mentions.finder import MentionFinder
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.tagging import tagger
from tests.mentions.reading import groups, names, read, typed


@pytest.fixture(params=["ja", "ja-script"])
def finder(request, monkeypatch):
    """With Sudachi, and as where the `ja` extra is not installed."""
    if request.param == "ja":
        pytest.importorskip("sudachipy")
    monkeypatch.setattr(tagger, "has_sudachi", lambda: request.param == "ja")
    return MentionFinder()


def test_names_nominals_deictics_and_vehicles(finder):
    document = read(finder, "奈良駅からバスで東大寺へ行きました。お寺は大きく、ここで写真を撮りました。")
    assert typed(document) == [
        ("奈良駅", "FAC_NAME"),
        ("バス", "TRANS_NOM"),
        ("東大寺", "FAC_NAME"),
        ("お寺", "FAC_NOM"),
        ("ここ", "DEICTIC"),
    ]
    assert groups(document) == [["東大寺", "お寺", "ここ"]]
    assert document.lang == "ja"


def test_two_companies_stations_of_one_name_stay_apart(finder):
    document = read(finder, "JR奈良駅で降りて、翌朝ホテルを出て近鉄奈良駅へ。")
    assert names(document) == ["JR奈良駅", "近鉄奈良駅"]
    assert groups(document) == []


def test_people_are_not_places(finder):
    assert names(read(finder, "田中さんと京都へ行きました。")) == ["京都"]


def test_words_that_only_end_like_places(finder):
    assert (
        typed(read(finder, "沢山歩いて登山もして、そこそこ疲れたので、開店を待たずに予定通り帰った。")) == []
    )


def test_a_compound_nominal_leaves_out_the_time_before_it(finder):
    assert typed(read(finder, "翌朝ホテルを出て観光バスに乗った。")) == [
        ("ホテル", "FAC_NOM"),
        ("観光バス", "TRANS_NOM"),
    ]


def test_generic_nominals(finder):
    document = read(finder, "お寺巡りが好きで、どの神社にも寄ります。")
    assert [(m.text, m.specificity) for m in document.mentions] == [("お寺", "GENERIC"), ("神社", "GENERIC")]
    assert document.clusters == []


def test_english_and_japanese_in_one_text(finder):
    text = "We flew to Osaka on Monday and were very tired.\n翌日は姫路城に行きました。"
    assert names(read(finder, text)) == ["Osaka", "姫路城"]


def test_a_sentence_longer_than_sudachi_takes(finder):
    assert names(read(finder, "㍿" * 17_000 + "、そして京都へ行きました"))[-1] == "京都"


def test_the_stem_of_a_verb_is_no_nominal(finder):
    assert typed(read(finder, "しばらく雨宿りをしました。")) == []


def test_a_part_is_not_its_whole(finder):
    document = read(finder, "姫路城に行きました。天守閣に登りました。お城は白かったです。")
    assert groups(document) == [["姫路城", "お城"]]
    assert ["天守閣"] in [cluster.names for cluster in document.clusters]


def test_one_temple_is_not_another_whose_name_passed_for_a_nominal(finder):
    mentions = [Mention("a", 0, 3, type="FAC_NAME"), Mention("b", 10, 13, type="FAC_NOM")]
    (document,) = finder.complete(
        [Document("d", text="清水寺に行きました。銀閣寺も見ました。", mentions=mentions)]
    )
    assert groups(document) == []


def test_a_compound_that_the_gazetteer_has_is_a_name(db):
    text = "天龍寺と観光寺"
    with Gazetteer(db) as gazetteer:
        found = with_known_compounds(text, list(japanese_nominals(text, 0, len(text))), Evidence(gazetteer))
        assert [mention.type for mention in found] == ["FAC_NAME", "FAC_NOM"]
