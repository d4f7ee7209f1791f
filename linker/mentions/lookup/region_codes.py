"""The code or abbreviation of a state after a town's name: "London, ON", "Dover, N.H."."""

import re
from typing import NamedTuple

from geolinker.documents.abbreviations import TRAILING
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import key_of
from geolinker.names.vocabulary import homes_of

_CODE = re.compile(r",[ \t]*([A-Z]\.[A-Z]\.|(?:W\.)?[A-Z][a-z]{1,4}\.|[A-Z]{2,3}\b(?![-'’]))")
_MORE_CAPITALS = re.compile(r" [A-Z]{2,}\b")


class RegionCode(NamedTuple):
    start: int
    end: int
    name: str  # the region's, or else the code


def region_code_after(text: str, end: int, language: Language) -> RegionCode | None:
    codes = language.table("region_codes")
    if not (codes and (match := _CODE.match(text, end))):
        return None
    letters = match[1].replace(".", "")
    if letters in codes:
        is_shouted = text[end - 1].isupper() and _MORE_CAPITALS.match(text, match.end())  # IN may be a word
        return None if is_shouted else RegionCode(*match.span(1), codes[letters] or letters)
    is_abbreviation = match[1].removesuffix(".") in TRAILING and homes_of(key_of(letters))
    return RegionCode(*match.span(1), match[1]) if is_abbreviation else None
