import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from geolinker.gazetteer.grams import name_id, name_ids_of
from geolinker.kinds import Kind
from geolinker.names import rules
from geolinker.names.characters import lower
from geolinker.names.columns import TagTable, Texts
from geolinker.names.folding import compact, fold, fold_all
from geolinker.names.generics import SENSES
from geolinker.names.index_keys import index_keys
from geolinker.names.indexing import RULES_VERSION, Role, spelling_hash, spelling_hashes
from geolinker.names.parsing import further_readings, parse_name
from geolinker.names.spellings import halves, may_have_halves


def index_names(tags, kind):
    return index_keys(TagTable([tags]), np.array([kind], np.uint8)).of(0)


def keys(tags, kind=Kind.TOWN):
    return {name.key: (name.role, bool(name.generic)) for name in index_names(tags, kind)}


def test_every_name_tag_and_list_item_is_indexed():
    tags = {
        "name": "Aru",
        "name:fi": "Aro",
        "alt_name": "Eru; ;Iru ",
        "old_name:de": "Oru",
        "name:prefix": "Stadt",
        "name:etymology": "Uru",
    }
    assert {key: role for key, (role, _) in keys(tags).items()} == {
        "aru": Role.MAIN,
        "aro": Role.TRANSLATION,
        "eru": Role.ALTERNATIVE,
        "iru": Role.ALTERNATIVE,
        "oru": Role.FORMER,
    }


def test_a_generic_word_is_cut_only_where_it_fits_the_kind():
    assert keys({"name": "Oak Park"}, Kind.PARK) == {"oak park": (Role.MAIN, False), "oak": (Role.MAIN, True)}
    assert keys({"name": "Oak Park"}, Kind.TOWN) == {"oak park": (Role.MAIN, False)}


@given(
    st.dictionaries(st.sampled_from(["name", "name:en", "alt_name", "ref", "iata", "operator"]), st.text()),
    st.sampled_from(Kind),
)
def test_keys_are_distinct_whatever_the_order_of_tags(tags, kind):
    names = index_names(tags, kind)
    assert len({compact(name.key) for name in names}) == len(names)
    assert all(name.key.strip() and "\n" not in name.key for name in names)
    assert sorted(names) == sorted(index_names(dict(reversed(tags.items())), kind))


@given(st.text("abéSt .-'湖ヶが第三", min_size=1))
def test_a_name_is_looked_up_under_the_key_that_it_is_indexed_by(name):
    parsed = parse_name(name)
    if parsed.head and not parsed.is_address:
        assert parsed.readings[0].key in {found.key for found in index_names({"name": name}, Kind.TOWN)}


@given(st.text() | st.text("1 a,(県)の-street", max_size=20))
def test_any_text_can_be_read(name):
    parsed = parse_name(name)
    assert all(reading.key for reading in (*parsed.readings, *further_readings(parsed)))


NAMES = st.lists(st.text() | st.text("astr the.d'’&æß-|/(\n\0é々ヶ湖第三十ж", max_size=12), max_size=6)


@given(NAMES)
def test_many_names_are_folded_hashed_and_halved_as_each_is(names):
    lowered = list(map(lower, names))
    assert fold_all(lowered, Texts(lowered)) == list(map(fold, names))
    assert spelling_hashes(lowered).tolist() == list(map(spelling_hash, lowered))
    assert name_ids_of(names).tolist() == list(map(name_id, names))
    assert all(
        may or not halves(name) for name, may in zip(names, may_have_halves(Texts(names)), strict=True)
    )


@given(NAMES, st.sampled_from(Kind))
def test_a_place_has_the_same_keys_in_any_batch(names, kind):
    places = [{"name": name, "alt_name": other} for name, other in zip(names, names[::-1], strict=True)]
    together = index_keys(TagTable(places), np.full(len(places), kind, np.uint8))
    assert [together.of(row) for row in range(len(places))] == [index_names(tags, kind) for tags in places]


def test_language_files_name_only_known_senses():
    tables = ("generic", "attached", "attached_before")
    assert {sense for table in tables for sense, _ in rules.table(table)} <= set(SENSES)


def test_a_change_to_indexed_keys_raises_the_rules_version():
    """Stored gazetteers depend on these. If this fails, raise RULES_VERSION and renew the digest."""
    tables = [("generic",), ("attached",), ("attached_before",), ("operators",)]
    tables += [("abbreviations", where) for where in ("anywhere", "before_name", "after_name", "word_ending")]
    words = [(heading, fold(word)) for table in tables for heading, word in rules.grouped(*table)]
    words += [
        fold(word)
        for key in ("variants", "genitives", "connectors", "locators")
        for word in rules.listed(key)
    ]
    senses = [(sense.number, sorted(sense.kinds), sorted(sense.loose_kinds)) for sense in SENSES.values()]
    digest = hashlib.sha256(repr((words, senses)).encode()).hexdigest()[:12]
    assert (RULES_VERSION, digest) == (2, "9084e7a4e70d")
