import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.names.folding import compact, fold
from geolinker.names.generics import split_generic
from geolinker.names.spellings import halves, romanised


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("St. Mary's", "saint marys"),
        ("Main St N", "main street north"),
        ("12 SE Oak St", "12 southeast oak street"),
        ("Oak St N.E.", "oak street northeast"),
        ("Oak Rd Omaha NE", "oak road omaha ne"),
        ("Sé de Braga", "se de braga"),
        ("Port St Lucie", "port saint lucie"),
        ("U.S.", "us"),
        ("S. Korea", "south korea"),
        ("The Hague", "hague"),
        ("Hauptstr. 5", "hauptstrasse 5"),
        ("İzmir Łódź Tromsø", "izmir lodz tromso"),
        ("L’Île-Rousse", "l ile rousse"),
        ("Ёлкино Йошкар", "елкино йошкар"),
        ("ＪＲ ｶﾞｰﾃﾞﾝ", "jr がーでん"),
        ("第二十三番", "第23番"),
        ("三田", "三田"),
        ("ケーキ", "けーき"),
        ("दिल्ली", "दिल्ली"),
    ],
)
def test_keys(name, key):
    assert fold(name) == key


@pytest.mark.parametrize(("one", "other"), [("かき", "がき"), ("Мой", "Мои"), ("Terminal 1", "Terminal 2")])
def test_different_words_stay_apart(one, other):
    assert fold(one) != fold(other)


@given(st.text())
def test_a_key_is_words_with_single_spaces(name):
    key = fold(name)
    assert key == " ".join(key.split())
    key.encode()


@given(st.text("abcdefgäöüéñçåøßABCÉÖ -'"))
def test_case_and_padding_do_not_matter(name):
    assert fold(f"  {name.upper()}\t") == fold(name)


@pytest.mark.parametrize(
    ("name", "core", "sense"),
    [
        ("Alder railway station", "alder", "station"),
        ("University of the Arts", "arts", "university"),
        ("Lac de Sarn", "sarn", "lake"),
        ("若葉国際空港", "若葉", "airport"),
        ("ホテル若葉", "若葉", "hotel"),
        ("Hotel", "", "hotel"),
    ],
)
def test_generic_words(name, core, sense):
    found_core, found = split_generic(fold(name))
    assert (compact(found_core), found.name) == (fold(core), sense)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Biel/Bienne", ["Biel", "Bienne"]),
        ("Bruxelles - Brussel", ["Bruxelles", "Brussel"]),
        ("Rabat الرباط", ["Rabat", "الرباط"]),
        ("Mühle (Nord)", ["Mühle"]),
        ("서울 (Seoul)", ["서울", "Seoul"]),
        ("Baden-Baden", []),
        ("サン・マルコ", []),
    ],
)
def test_halves(name, expected):
    assert halves(name) == expected


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("しんじゅく", "shinjuku"),
        ("さっぽろ", "sapporo"),
        ("きょうと", "kyoto"),
        ("はっちょう", "hatcho"),
        ("Омск", "omsk"),
        ("京都", None),
    ],
)
def test_romanising(name, key):
    assert romanised(name) == key
