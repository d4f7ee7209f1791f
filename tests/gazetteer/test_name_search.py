import random
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.gazetteer import fuzzy_search
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.grams import name_id
from geolinker.gazetteer.records import Trait
from geolinker.kinds import Kind
from geolinker.names.folding import fold
from tests.worlds import node


def invented(chance):
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aeio") for _ in range(5))


def colliding_names():
    chance, seen = random.Random(1), {}
    while True:
        name = invented(chance)
        if seen.setdefault(name_id(name), name) != name:
            yield seen[name_id(name)], name


collisions = colliding_names()
BOTH_STORED, ONE_STORED = next(collisions), next(collisions)
INVENTED = [invented(random.Random(seed)) for seed in range(2000)]
NAMES = [
    "Wetherbridge",
    "Wetherfield",
    "日光東照宮",
    "延暦寺",
    "奈良井",
    "津",
    "Å",
    *BOTH_STORED,
    ONE_STORED[0],
    *INVENTED,
]


@pytest.fixture(scope="module")
def gazetteer(make_gazetteer, store):
    ids = count(10)
    elements = [
        node(next(ids), 10, index / 100, name=name, place="hamlet") for index, name in enumerate(NAMES)
    ]
    elements += [
        node(
            2,
            50,
            8,
            {"name:de": "Hochfelde", "name:fi": "Korkea"},
            name="High Field",
            place="city",
            capital="yes",
            population="1,000,000",
            wikidata="Q5",
        ),
        node(1, 40, 8, name="Highfield", tourism="hotel", brand="Highfield"),
    ]
    with Gazetteer(make_gazetteer(elements, store)) as gazetteer:
        yield gazetteer


def names_of(gazetteer, entries):
    places = gazetteer.places(entries["place"])
    return [places[place].name for place in entries["place"]]


def test_entries_come_key_by_key_and_ignore_spaces(gazetteer):
    entries, counts = gazetteer.entries(["wether bridge", "nowhere", "highfield", "wetherbridge"])
    assert counts.tolist() == [1, 0, 2, 1]
    assert names_of(gazetteer, entries) == ["Wetherbridge", "Highfield", "High Field", "Wetherbridge"]


def test_an_entry_has_what_ranking_needs(gazetteer):
    hotel, city = gazetteer.entries(["highfield"])[0]
    assert (city["kind"], city["lat"], city["population"], city["languages"]) == (Kind.CITY, 50, 60, 2)
    assert (city["flags"], hotel["flags"]) == (
        Trait.WIKI | Trait.CAPITAL | Trait.NATIONAL_CAPITAL,
        Trait.CHAIN,
    )


def test_names_of_one_character_are_found(gazetteer):
    assert names_of(gazetteer, gazetteer.entries([fold("津"), fold("Å")])[0]) == ["津", "Å"]


def test_names_that_share_an_id_stay_apart(gazetteer):
    entries, counts = gazetteer.entries([*BOTH_STORED, *ONE_STORED])
    assert counts.tolist() == [1, 1, 1, 0]
    assert names_of(gazetteer, entries) == [*BOTH_STORED, ONE_STORED[0]]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Wetherbrigde", "Wetherbridge"),
        ("etherfeld", "Wetherfield"),
        ("東照宮", "日光東照宮"),
        ("比叡山延暦寺", "延暦寺"),
        ("奈良", "奈良井"),
        ("high feld", "High Field"),
    ],
)
def test_the_closest_name_is_first(gazetteer, query, name):
    best = gazetteer.similar_names([fold(query)], 3)[0][0]
    assert best.replace(" ", "") == fold(name).replace(" ", "")


def test_one_typo_is_nearly_always_forgiven(gazetteer):
    chance = random.Random(0)
    places = [chance.randrange(10) for _ in INVENTED]
    found = gazetteer.similar_names(
        [name[:at] + "x" + name[at + 1 :] for name, at in zip(INVENTED, places, strict=True)], 5
    )
    assert sum(fold(name) in names for name, names in zip(INVENTED, found, strict=True)) > 0.99 * len(
        INVENTED
    )


def test_a_large_layer_finds_a_short_name_that_its_shortlist_has_no_room_for(make_gazetteer, monkeypatch):
    monkeypatch.setattr(fuzzy_search, "_FEW_NAMES", 0)
    crowd = [f"山川{chr(ord('丁') + number)}田" for number in range(60)]
    names = ["山川田", *crowd]
    with Gazetteer(
        make_gazetteer([node(n, 35, 135 + n / 100, name=name) for n, name in enumerate(names, 1)])
    ) as large:
        assert large.similar_names(["山川鼠田", "nowhere"], 1) == [["山川田"], []]


@given(
    st.lists(
        st.one_of(st.sampled_from(INVENTED), st.text(st.characters(exclude_characters="\n"))), max_size=6
    )
)
def test_answers_do_not_depend_on_the_batch(gazetteer, keys):
    assert gazetteer.similar_names(keys, 4) == [gazetteer.similar_names([key], 4)[0] for key in keys]
    assert gazetteer.entries(keys)[1].tolist() == [gazetteer.entries([key])[1][0] for key in keys]
