"""Known names that their position shows to be places: on a date line, or after an address.

The corpora are running prose, so the tagger has seen little of either.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from geolinker.documents.model import Span
from geolinker.mentions.detection.found import LISTED_CONFIDENCE, Found, name_type_of
from geolinker.mentions.languages.language import Language, any_of
from geolinker.mentions.languages.nouns import head_noun
from geolinker.mentions.lookup.evidence import Evidence, Renown
from geolinker.mentions.lookup.knowledge import Name, is_everyday_word, recognise
from geolinker.mentions.ranks import (
    CITY_RANK,
    VILLAGE_RANK,
)

_CAPITALISED = r"[A-ZÀ-ÞА-Я][^\W\d]++(?:[-'’][^\W\d]++)*+"
_NAME = rf"(?P<name>(?:St\.?[ ])?{_CAPITALISED}(?:[ ](?:[a-z]{{2,4}}[ ])?{_CAPITALISED}){{0,2}}"
_DATELINE = re.compile(
    r"(?P<name>[A-ZÀ-Þ]{3,}+(?:[ -][A-ZÀ-Þ]{2,}+){0,2})(?=,?[ ]\(?[A-ZÀ-Þ](?:[a-zß-ÿ]|[ ][a-z])|[ ]\()"
)
_CLOSING_NAME = rf"{_NAME})(?![\w'’]|[ ][A-Z])"
_AFTER_ADDRESS = re.compile(
    rf"(?<![\w'’])[A-Z0-9][\w'’]*+[ ](?P<noun>[A-Z][a-z]++)\.?,[ ](?={_CLOSING_NAME})"
)
_CLAUSE_END = re.compile(r"[ ]*(?:[,.;:)\r\n]|\Z)")


class _Slot(NamedTuple):
    start: int
    end: int
    takes_any_word: bool = False  # "Bath, 3 June" leaves no doubt


def by_position(
    text: str, passages: Sequence[Span], language: Language, evidence: Evidence | None
) -> list[Found]:
    slots = [slot for passage in passages for slot in _slots(text, *passage, language)]
    names = recognise({text[slot.start : slot.end] for slot in slots}, language, evidence)
    return [
        Found(slot.start, slot.end, name_type_of(name.known.kinds) if name.known else "LOC_NAME")
        for slot in slots
        if _fits(name := names[text[slot.start : slot.end]], slot)
    ]


def acronyms(text: str, passages: Sequence[Span], language: Language) -> Iterator[Found]:
    """Those of countries, which the corpora often call organisations: "the EU", "US dollars"."""
    pattern = _acronym(language)
    for start, end in passages:
        for word in pattern.finditer(text, start, end):
            if not text[start:end].isupper():
                yield Found(*word.span(), "LOC_NAME", LISTED_CONFIDENCE)


@cache
def _acronym(language: Language) -> re.Pattern[str]:
    """Not beside other capitals, as in "CONTACT US", nor before a sum of money."""
    listed = any_of(language.words("acronyms"))
    return re.compile(rf"(?<![\w.@/-])(?<![A-Z]{{2}} )(?:{listed})(?![\w$]| [A-Z]{{2}}| ?\$|\.\w)")


def _fits(name: Name, slot: _Slot) -> bool:
    if not (name.rank or (name.known and name.known.renown >= Renown.MINOR)):
        return False
    # An everyday word has to be well known as a place.
    return (
        name.rank >= CITY_RANK
        or (slot.takes_any_word and name.rank > VILLAGE_RANK)
        or not is_everyday_word(name.plain)
    )


def _slots(text: str, start: int, end: int, language: Language) -> Iterator[_Slot]:
    openings = [start] if start == 0 or text[start - 1] in "\r\n" else []
    openings += [start + line.end() for line in re.finditer(r"\n[ \t]*", text[start:end])]
    for opening in openings:
        if line := _date_line(language).match(text, opening):
            # A name above a date may be a signature, except at the very top.
            if opening == 0 or "\n" not in line["gap"]:
                yield _Slot(*line.span("name"), takes_any_word=True)
        elif language.words("bodies") and (line := _DATELINE.match(text, opening, end)):
            yield _Slot(*line.span("name"))
    if language.words("bodies"):
        for match in _AFTER_ADDRESS.finditer(text, start, end):
            noun = head_noun(match["noun"], language)
            if (
                noun
                and noun.place_class in ("FAC", "LINE")
                and _ends_clause(text, match.end("name"), language)
            ):
                yield _Slot(*match.span("name"))
        for match in _home(language).finditer(text, start, end):
            yield _Slot(*match.span("name"))


def _ends_clause(text: str, end: int, language: Language) -> bool:
    """Or the name may be the subject of the next: "At Mercy Hospital, Marion said…"."""
    return bool(_CLAUSE_END.match(text, end) or language.pattern("after_address").match(text, end))


@cache
def _home(language: Language) -> re.Pattern[str]:
    return re.compile(f"(?:{language.pattern('before_home').pattern}){_CLOSING_NAME}", re.VERBOSE)


@cache
def _date_line(language: Language) -> re.Pattern[str]:
    month = rf"(?i:{any_of(language.words('months'))})[^\W\d]{{0,8}}\.?[a-z]?"
    day = r"\d{1,2}\.?(?:[^\W\d]{1,3}\.?)?"
    return re.compile(
        rf"""{_NAME}?) (?P<gap>[ ,.:–—-]++(?:\r?\n)?|\r?\n) (?:[a-z]{{1,3}}\.?[ ])?
        (?: {day}[ ]?(?:(?:de|of)[ ])?{month} | {month},?[ ]?(?:the[ ])?{day}
          | \d{{1,2}}[./][ ]?(?:\d{{1,2}}|[IVX]{{1,4}})[./ ]{{1,2}}\d{{2,4}} | \d{{4}}-\d\d-\d\d )
        (?:[ ,.\d'’]|(?<![^\W\d])[^\W\d]{{1,2}}\b){{0,16}} (?:[\r\n]|\Z)""",
        re.VERBOSE,
    )
