"""Names that have a place's words, and mentions of its parts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from geolinker import Linker
from geolinker.names.folding import fold
from geolinker.names.words import terms_of
from tests.linking.land import answers, short, written
from tests.worlds import node

ELEMENTS = [
    node(1, 50, 8, name="Orrenau", place="town", population="20000"),
    node(2, 50.001, 8.001, name="Sarnisches Volkskundemuseum Orrenau", tourism="museum"),
    node(3, 50.002, 8.001, name="Blaue Mühle", tourism="attraction"),
    node(4, 50.003, 8.002, name="Naturschutzgebiet Tessener Moos", leisure="nature_reserve"),
    node(5, 50.004, 8.003, name="Wexcombe Annexe", amenity="school"),
    node(6, 50.004, 8.004, name="Wexcombe Street", highway="residential"),
    node(7, 50.001, 8.003, name="Orrenau Town Hall", amenity="townhall"),
    node(8, 50.002, 8.004, name="St Brannock's Cathedral", building="cathedral", wikidata="Q1"),
    node(9, 50.03, 8.03, name="Graukopf", natural="peak", wikidata="Q2"),
    node(11, 52, 11, name="Velmar", place="town", population="30000"),
    node(12, 52.001, 11.001, name="Blaue Mühle", tourism="attraction"),
    node(13, 52.001, 11.003, name="Velmar Town Hall", amenity="townhall"),
    node(14, 50.005, 8.003, name="Quarrel Elementary", amenity="school"),
    node(15, 52.002, 11.002, name="Harbour Mead Park", leisure="park"),
    node(16, 52.003, 11.002, name="Schloss Velmar", historic="castle", wikidata="Q3"),
    node(17, 52.004, 11.002, name="Dom St. Odo", building="cathedral"),
    *(node(30 + n, 52 + n / 999, 11.004, name=f"Halt {n}", railway="station") for n in range(4)),
    node(18, 52.009, 11.002, name="Velmar Hauptbahnhof", railway="station"),
    node(19, 52.02, 11.02, name="Kestrel Prison", tourism="attraction", wikidata="Q4"),
    node(20, 35, 135, name="常楽寺", railway="station"),
    node(21, 35.2, 135, name="森乃国ランド", railway="station"),
    node(22, 35.201, 135, name="森乃国ランド", tourism="theme_park"),
    node(23, 35.4, 135, name="白鷺寺", amenity="place_of_worship", religion="buddhist"),
    node(24, 35.6, 135, name="鷹見沢", railway="station"),
]


@pytest.fixture(scope="module")
def linker(make_gazetteer, store):
    with Linker(make_gazetteer(ELEMENTS, store)) as linker:
        yield linker


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("the Volkskundemuseum in Orrenau", "node/2"),
        ("Tessener Moos", "node/4"),
        ("Wexcombe Annexe School", "node/5"),
        ("Quarrel Elementary School", "node/14"),
        ("Wexcombe Road", "NOT_FOUND"),
        ("Wexcombe Hospital", "NOT_FOUND"),
        ("常楽寺", "NOT_FOUND"),
        ("常楽寺駅", "node/20"),
        ("森乃国ランド", "node/22"),
        ("鷹見沢茶寮", "NOT_FOUND"),
        ("白鷺寺境内", "PART_OF node/23"),
        ("St Brannock's Cathedral's crypt", "PART_OF node/8"),
    ],
)
def test_a_name_by_itself(linker, name, answer):
    assert short(linker.link_name(name)) == answer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("In [Orrenau] we saw the [Blue Mill].", "node/3"),
        ("In [Velmar] we saw the [Blue Mill].", "node/12"),
        ("In [Velmar] we met at [Town Hall].", "node/13"),
        ("We climbed the [Graukopf] and rested on the [summit|LOC_NOM].", "PART_OF node/9"),
        ("We saw [St Brannock's Cathedral] and its [crypt|FAC_NOM].", "PART_OF node/8"),
        ("We saw [St Brannock's Cathedral] and the [runway|FAC_NOM].", "NOT_FOUND"),
    ],
)
def test_a_name_in_its_setting(linker, text, answer):
    assert answers(linker.link(written(text)))[-1] == answer


@pytest.mark.parametrize(
    ("text", "lang", "place"),
    [
        ("In [Velmar] we sat in [Harbour Mead].", "en", "node/15"),
        ("From [Orrenau] we drove to [Velmar Cathedral].", "en", "node/17"),
        ("In [Velmar] gingen wir zum [Schloss|FAC_NOM].", "de", "node/16"),
        ("À [Velmar], le [château|FAC_NOM] était fermé.", "fr", "node/16"),
        ("In [Velmar] warteten wir am [Hauptbahnhof|FAC_NOM].", "de", "node/18"),
    ],
)
def test_the_place_that_a_person_would_think_of_is_a_candidate(linker, text, lang, place):
    link = linker.link(replace(written(text), lang=lang), candidates=3).clusters[-1].link
    assert any(candidate.url.endswith(place) for candidate in link.candidates)


def test_an_everyday_word_finds_no_name_that_has_it(linker):
    assert not linker.link(written("He died in [prison]."), candidates=3).clusters[0].link.candidates


def test_terms_are_the_same_across_languages_and_compounds():
    assert set(terms_of(fold("Alte Holzbrücke"))) == set(terms_of(fold("the old wooden bridge")))


@given(st.permutations(["orrenau", "volkskunde", "sarnisches", "blaue"]))
def test_terms_do_not_depend_on_the_order_of_words(words):
    assert set(terms_of(" ".join(words))) == {"orrena", "volksk", "sarnis", "=blue"}


def test_a_town_s_chief_place_is_a_candidate_whether_its_name_is_linked_alone_or_in_a_batch(linker):
    batch = [written("[Velmar Cathedral]"), written("From [Orrenau] to [Velmar].")]
    alone = linker.link(batch[0], candidates=3)
    assert any(candidate.url.endswith("node/17") for candidate in alone.clusters[0].link.candidates)
    assert next(linker.link_all(batch, candidates=3)) == alone
