"""The word lists that queries are read with, as keys."""

from functools import cache

from geolinker.names import rules
from geolinker.names.folding import compact, fold
from geolinker.names.generics import SENSES, Sense


def _keys(name: str) -> frozenset[str]:
    return frozenset(map(fold, rules.listed(name)))


ARTICLES = _keys("articles")
POSSESSIVES = _keys("possessives")
PLACEHOLDERS = frozenset(map(compact, _keys("placeholders")))
MODIFIERS = _keys("modifiers")
DIRECTIONS = _keys("directions")
QUADRANTS = _keys("quadrants")
FILLERS = _keys("fillers")
PARTS = _keys("parts")
ADDRESS_UNITS = _keys("address_units")
STREET_ENDINGS = tuple(sorted(_keys("street_endings")))
OPERATORS = frozenset(fold(short) for short, _ in rules.table("operators"))
CONTRASTS = {fold(word): meaning for meaning, word in rules.grouped("contrasts")}
DEMONYM_ENDINGS = {ending: tuple(own.split(",")) for ending, own in rules.table("demonym_endings")}


@cache
def aliases() -> dict[str, list[tuple[str, Sense]]]:
    """For each compact key such as "french" or "wva", the keys of what it stands for."""
    found: dict[str, list[tuple[str, Sense]]] = {}
    for sense, places in rules.read_data(rules.DATA / "aliases.toml").items():
        for names, words in places.items():
            meanings = [(fold(name), SENSES[sense]) for name in names.split(";")]
            for word in rules.split_list(words):
                found.setdefault(compact(fold(word)), []).extend(meanings)
    return found


@cache
def household_names() -> frozenset[str]:
    """The keys of the countries, states and regions that have aliases."""
    return frozenset(key for meanings in aliases().values() for key, _ in meanings)


def homes_of(key: str) -> list[str]:
    """The keys of the places that a demonym or an abbreviation stands for."""
    key = compact(key)
    return [name for name, _ in aliases().get(key) or aliases().get(key.removesuffix("s")) or ()]
