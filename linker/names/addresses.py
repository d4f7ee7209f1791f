"""Recognise street addresses, which are inside a street or a town and are never that place itself."""

import re

from geolinker.kinds import Kind
from geolinker.names import rules
from geolinker.names.characters import UNSPACED
from geolinker.names.generics import split_generic
from geolinker.names.postcodes import without_postcode
from geolinker.names.vocabulary import ADDRESS_UNITS, DIRECTIONS, QUADRANTS, STREET_ENDINGS

_UNIT = f"(?:{'|'.join(sorted(ADDRESS_UNITS, key=len, reverse=True))})"
_NUMBER = r"\d{1,5}(?: ?[a-d]\b| bis\b)?(?: \d{1,4}[a-d]?\b)?"
_LEADING_NUMBER = re.compile(rf"(?:{_UNIT} \w+ )?{_NUMBER} (?:{_UNIT} )?(.+)")
_INNER_NUMBER = re.compile(rf"(\D+?) (?:{_UNIT} )?{_NUMBER}(?: (.+))?")
_BLOCK_NUMBER = re.compile("|".join(rules.patterns("house_number")))
_ONLY_NUMBER = re.compile(rf"{_UNIT} \w{{1,5}}|{_NUMBER}")
HAS_DIGIT = re.compile(r"\d")


def is_street(key: str) -> bool:
    """Whether a name says that it is a street's."""
    words = key.split()
    if len(words) > 2 and (words[-1] in DIRECTIONS or words[-1] in QUADRANTS):
        key = " ".join(words[:-1])
    core, sense = split_generic(key)
    if sense is None:
        return key.endswith(STREET_ENDINGS)
    return bool(core) and core not in DIRECTIONS and not sense.kinds.isdisjoint((Kind.STREET, Kind.SQUARE))


def is_house_number(key: str) -> bool:
    """Whether a part of an address holds only a number, a flat or a suite."""
    return _ONLY_NUMBER.fullmatch(key) is not None


def without_block_number(key: str) -> str | None:
    """The district of a Japanese address, which numbers blocks and names no street."""
    number = _BLOCK_NUMBER.search(key) if UNSPACED.search(key) else None
    return key[: number.start()].strip() if number else None


def split_house_number(key: str) -> tuple[str, str] | None:
    """The street, and any words that follow it, of a key that has a number where a house's would be."""
    if leading := _LEADING_NUMBER.fullmatch(key):
        words = leading[1].split()
        for end in range(len(words), 0, -1):
            if is_street(street := " ".join(words[:end])):
                return street, without_postcode(" ".join(words[end:]))
        return leading[1], ""
    inner = _INNER_NUMBER.fullmatch(key)
    return (inner[1], without_postcode(inner[2] or "")) if inner else None
