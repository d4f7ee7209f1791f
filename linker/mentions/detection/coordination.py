"""Names that share a word: "North and South Carolina", "Lakes Erie and Ontario", 青森、岩手両県."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from geolinker.mentions.languages.language import Language, any_of
from geolinker.mentions.languages.nouns import singular
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.ranks import (
    LARGE_CITY_RANK,
)
from geolinker.names.characters import HAN

_CAPITALISED = r"[A-ZÀ-Þ][\w'’]+(?:[ -][A-ZÀ-Þ][\w'’]+)?"
_IDEOGRAPHS = re.compile(f"[{HAN}ァ-ヺー]+")
_REACH = 120  # characters before a shared last word


class Conjunct(NamedTuple):
    """The words that stand for one of the places, and its whole name."""

    start: int
    end: int
    name: str


def conjuncts(
    text: str, start: int, end: int, language: Language, evidence: Evidence | None
) -> list[Conjunct]:
    def is_known(name: str) -> bool:
        return bool(world_rank(name) or (evidence and evidence.look_up([name])))

    found: list[Conjunct] = []
    for group in _sides(text, start, end, language):
        if all(is_known(conjunct.name) for conjunct in group):
            found += group
    for group in _with_plural(text, start, end, language):
        if any(
            is_known(conjunct.name) or is_known(text[conjunct.start : conjunct.end]) for conjunct in group
        ):
            found += group
    for shared in language.pattern("shared_ending").finditer(text, start, end):
        if listed := language.pattern("before_shared_ending").search(
            text, max(start, shared.start() - _REACH), shared.start()
        ):
            for run in _IDEOGRAPHS.finditer(text, *listed.span()):
                # A run may begin with other words, so the longest known end of it is the name.
                ends = (
                    Conjunct(at, run.end(), text[at : run.end()] + shared[1]) for at in range(*run.span())
                )
                found += [conjunct for conjunct in ends if is_known(conjunct.name)][:1]
    return found


class _Patterns(NamedTuple):
    side: re.Pattern[str]
    sides_first: re.Pattern[str]
    sides_last: re.Pattern[str]
    name: re.Pattern[str]
    plural_first: re.Pattern[str]
    plural_last: re.Pattern[str]
    names_before: re.Pattern[str]


@cache
def _patterns(language: Language) -> _Patterns:
    side, after, conjunction = (
        any_of(language.words(key)) for key in ("sides", "sides_after", "conjunctions")
    )
    and_ = rf",?\s(?:{conjunction})\s"
    names = rf"{_CAPITALISED}(?:,\s{_CAPITALISED}){{0,8}}{and_}{_CAPITALISED}"
    plurals = language.words("plurals_after")
    return _Patterns(
        side=re.compile(rf"(?:{side})\b-?"),
        sides_first=re.compile(
            rf"((?:{side})-?(?:,\s(?:{side})-?){{0,3}}){and_}((?:{side})([ -]{_CAPITALISED}|[^\W\d]+))"
        ),
        sides_last=re.compile(rf" ({after}){and_}({after})\b"),
        name=re.compile(_CAPITALISED),
        plural_first=re.compile(rf"({any_of(language.words('plurals_before'))})\s({names})"),
        plural_last=re.compile(rf" ({any_of(plurals | {word.title() for word in plurals})})\b"),
        names_before=re.compile(rf"\b{names}\Z"),
    )


def _sides(text: str, start: int, end: int, language: Language) -> Iterator[list[Conjunct]]:
    patterns = _patterns(language)
    for match in patterns.sides_first.finditer(text, start, end) if language.words("sides") else ():
        sides = patterns.side.finditer(text, *match.span(1))
        group = [Conjunct(*side.span(), side[0].rstrip("-") + match[3]) for side in sides]
        yield [*group, Conjunct(*match.span(2), match[2])]
    for match in patterns.sides_last.finditer(text, start, end) if language.words("sides_after") else ():
        words = text[max(start, match.start() - _REACH) : match.start()].split()
        shared = words[-1] if words else ""
        first = Conjunct(match.start() - len(shared), match.end(1), f"{shared} {match[1]}")
        yield [first, Conjunct(*match.span(2), f"{shared} {match[2]}")]


def _with_plural(text: str, start: int, end: int, language: Language) -> Iterator[list[Conjunct]]:
    if not language.words("plurals_after"):
        return
    patterns = _patterns(language)
    for match in patterns.plural_first.finditer(text, start, end):
        generic = singular(match[1].lower(), language).title()
        yield [
            Conjunct(*name.span(), f"{generic} {name[0]}")
            for name in patterns.name.finditer(text, *match.span(2))
        ]
    for match in patterns.plural_last.finditer(text, start, end):
        if listed := patterns.names_before.search(text, max(start, match.start() - _REACH), match.start()):
            generic = singular(match[1].lower(), language).title()
            names = list(patterns.name.finditer(text, *listed.span()))
            is_one_name = world_rank(text[listed.start() : match.end()])  # the Turks and Caicos Islands
            # "Texas and Ohio counties" are not Texas County and Ohio County.
            if not is_one_name and any(world_rank(name[0]) < LARGE_CITY_RANK for name in names):
                yield [_without_opener(name, generic, language) for name in names]


def _without_opener(name: re.Match[str], generic: str, language: Language) -> Conjunct:
    """Neither a sentence's first word nor an owner is part of the name: "In Essex", "China's Hunan"."""
    first, _, rest = name[0].partition(" ")
    is_owner = first.endswith(("'s", "’s")) and world_rank(first[: -len("'s")]) >= LARGE_CITY_RANK
    words = rest if rest and (is_owner or first.lower() in language.words("function_words")) else name[0]
    return Conjunct(name.end() - len(words), name.end(), f"{words} {generic}")
