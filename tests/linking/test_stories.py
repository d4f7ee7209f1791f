"""Raw prose in which people and common nouns bear the names of places, with the built-in world."""

import pytest

from geolinker import Document, Linker
from geolinker.documents.model import Mention
from tests.worlds import node

pytestmark = pytest.mark.usefixtures("with_world")

STORM = "Storms hit Stark County and Canton. Alliance deputies closed the road to Massillon in Ohio."


@pytest.fixture(scope="module")
def linker(with_world):
    with Linker([]) as linker:
        yield linker


def confidences(document):
    return {c.names[0]: c.link.confidence for c in document.clusters if c.link.tag != "NOT_FOUND"}


def test_one_visit_to_a_town_does_not_make_its_namesake_a_place(linker):
    text = "Siena sighed. Siena had not meant to be late. That summer they flew to Siena. Nice coat, Siena."
    document = linker.link_text(text, lang="en")
    assert [mention.start for mention in document.mentions if mention.is_name] == [text.index("Siena. Nice")]
    assert confidences(document)["Siena"] > 0.5


def test_in_a_story_a_name_that_only_acts_is_not_sure(linker):
    scene = "Sydney did not answer until Tuesday. Leeds was cold, and we stayed in Leeds."
    cast = '"Hurry," said Geneva. Augusta smiled. '
    alone, story = (confidences(linker.link_text(text, lang="en")) for text in (scene, cast + scene))
    assert story.get("Sydney", 0) < min(0.9, alone["Sydney"] - 0.05)
    assert story["Leeds"] > alone["Leeds"] - 0.05


@pytest.mark.parametrize(
    ("lang", "text", "whole"),
    [
        ("en", "We took the steamer for Corfu, and so by the Gulf of Corinth to Athens.", "Gulf of Corinth"),
        ("en", "From Venice we sailed for Corfu, and thence up the Gulf of Patras.", "Gulf of Patras"),
        ("it", "Nel Canale di Sicilia una nave è stata soccorsa al largo di Lampedusa.", "Canale di Sicilia"),
    ],
)
def test_a_water_is_not_the_land_that_it_is_called_after(linker, lang, text, whole):
    names = [mention.text for mention in linker.link_text(text, lang=lang).mentions]
    assert {name for name in names if name in whole} <= {whole}


@pytest.mark.parametrize("noun", ["prison", "coast"])
def test_a_common_noun_is_not_a_far_place_of_that_name(linker, noun):
    text = f"He was sent to the {noun}."
    mention = Mention("m1", text.index(noun), len(text) - 1, noun, "LOC_OR_FAC")
    linked = linker.link(Document("d", "en", text=text, mentions=[mention]), candidates=5)
    assert (linked.clusters[0].link.tag, linked.clusters[0].link.best_url) == ("NOT_FOUND", None)
    assert not {"Insein Prison", "Coast", "Coast Mountains"} & {
        each.place.name for each in linked.clusters[0].link.candidates
    }


def test_a_doubtful_name_is_listed_where_it_stands(linker):
    names = list(confidences(linker.link_text(STORM, lang="en")))
    assert names == ["Stark County", "Canton", "Alliance", "Massillon", "Ohio"]


def test_a_correction_of_one_name_keeps_the_doubtful_others(linker, tmp_path):
    (tmp_path / "corrections.csv").write_text("name,url\nthe old ford,https://www.geonames.org/2661646\n")
    with Linker([], corrections=tmp_path / "corrections.csv") as corrected:
        document = corrected.link_text(f"{STORM} Nobody saw the old ford.", lang="en")
    assert {"Alliance", "old ford"} <= confidences(document).keys()
    ids = [each.id for each in (*document.mentions, *document.clusters)]
    assert len(set(ids)) == len(ids)
    assert all(id[0].isalpha() for id in ids)


def test_a_local_name_is_no_piece_of_a_longer_one_and_a_statue_no_person(make_gazetteer):
    db = make_gazetteer(
        [
            node(1, 35.9, 14.51, name="Valletta", place="city"),
            node(2, 35.91, 14.48, name="St. John", place="town"),
            node(3, 35.9, 14.512, name="Queen Victoria", historic="monument", wikidata="Q2"),
        ]
    )
    text = (
        "We put up in Valletta, and went at once to the Church of St. John. "
        "Her Majesty Queen Victoria has no more loyal subjects."
    )
    with Linker(db) as linker:
        names = [mention.text for mention in linker.link_text(text, lang="en").mentions if mention.is_name]
    assert names == ["Valletta", "Church of St. John"]
