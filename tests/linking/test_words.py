"""Names that have a place's words, and mentions of its parts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


def test_terms_are_the_same_across_languages_and_compounds():
    assert set(terms_of(fold("Alte Holzbrücke"))) == set(terms_of(fold("the old wooden bridge")))


@given(st.permutations(["orrenau", "volkskunde", "sarnisches", "blaue"]))
def test_terms_do_not_depend_on_the_order_of_words(words):
    assert set(terms_of(" ".join(words))) == {"orrena", "volksk", "sarnis", "=blue"}
