"""Positions that are given from another place: "10 km N of Anchorage", "Flagstaff, 5 mi S"."""

import re
from typing import NamedTuple

from geolinker.names import rules
from geolinker.names.addresses import HAS_DIGIT, is_street
from geolinker.names.cells import WORD_LISTS, any_of, plain
from geolinker.names.characters import lower
from geolinker.names.folding import fold
from geolinker.names.generics import sense_of_word
from geolinker.names.vocabulary import MODIFIERS

FULL_CIRCLE = 360
_POINTS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
_FARTHEST_KM = 2000
_LONGEST = 300


def _written(items: str) -> list[str]:
    """Each as it is written, and without its accents."""
    return [form for item in rules.split_list(items) for form in (lower(item), plain(item))]


def _one_of(name: str) -> str:
    return any_of(_written(WORD_LISTS[name]))


_KM = {unit: float(km) for km, units in WORD_LISTS["kilometres"].items() for unit in _written(units)}
_LETTERS = {word: letter for letter, words in WORD_LISTS["compass"].items() for word in _written(words)}
_CARDINAL = re.compile(any_of(_LETTERS))
_DIRECTION = rf"{_CARDINAL.pattern}(?:[-. ]{{0,2}}{_CARDINAL.pattern}){{0,2}}\.?"
_AMOUNT = r"(?:\d{1,4} )?\d/[1-9]\d?|\d{1,4}(?:[.,]\d{1,3})?|\.\d{1,3}"
_OFFSET = re.compile(
    rf"(?:^|(?<=[\s(~]))(?:{_one_of('about')}\.? ?)?(?P<amount>{_AMOUNT}) ?(?:air |road )?"
    rf"(?P<unit>{any_of(_KM)})\.? (?:{_one_of('towards')} ?)?(?P<direction>{_DIRECTION})"
    rf"(?: {_one_of('away_from')}(?:(?<=')| )|(?P<without_of> |(?=[,;)]|$)))",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\(([^()]{1,20})\)")
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_IS_DIRECTION = re.compile(_DIRECTION)
_AROUND_NAME = " ,;:()~"


class Offset(NamedTuple):
    km: float
    bearing: float  # in degrees, clockwise from north
    spread: float  # how many degrees to either side the same words would cover

    @property
    def label(self) -> str:
        return f"{self.km:.4g} km {_POINTS[round(self.bearing * len(_POINTS) / FULL_CIRCLE)].upper()}"


def split_offset(name: str) -> tuple[Offset | None, str]:
    """The offset if there is one, and the name of the place that it starts from."""
    may_have_one = len(name) <= _LONGEST and HAS_DIGIT.search(name)
    return (may_have_one and _split(" ".join(name.replace("’", "'").split()))) or (None, name)


def _split(name: str) -> tuple[Offset, str] | None:
    found = _OFFSET.search(name)
    point = _compass_point(lower(found["direction"])) if found else None
    if not found or point is None or lower(found["unit"]) not in _KM:
        return None
    before, after = name[: found.start()].strip(_AROUND_NAME), name[found.end() :].strip(_AROUND_NAME)
    # "Arizona, 5 mi S of Flagstaff" and "Flagstaff, 5 mi S, Arizona" both start from Flagstaff.
    parts = (after, before) if found["without_of"] is None else (before, after)
    km = _number(found["amount"]) * _KM[lower(found["unit"])]
    if not any(parts) or km > _FARTHEST_KM:
        return None
    if found["without_of"] and (is_street(fold(after)) or sense_of_word(fold(after.partition(",")[0]))):
        return None  # "8 Mile West Road"
    # Whoever writes "N" may know only eight points of the compass. "NNE" shows that they know sixteen.
    spread = FULL_CIRCLE / len(_POINTS) / (2 if len(point) == len("nne") else 1)
    offset = Offset(km, _POINTS.index(point) * FULL_CIRCLE / len(_POINTS), spread)
    return offset, ", ".join(filter(None, parts))


def without_sides(lowered: str) -> str:
    """Without brackets that say which part of a town is meant, as in "Houston (NW)"."""

    def kept(brackets: re.Match[str]) -> str:
        inside = brackets[1].strip()
        return " " if is_compass_point(inside) or fold(inside) in MODIFIERS else brackets[0]

    return _BRACKETS.sub(kept, lowered) if "(" in lowered else lowered


def is_compass_point(lowered: str) -> bool:
    return _IS_DIRECTION.fullmatch(lowered) is not None and _compass_point(lowered) is not None


def _compass_point(lowered: str) -> str | None:
    point = "".join(_LETTERS[word] for word in _CARDINAL.findall(lowered))
    return point if point in _POINTS else None


def _number(text: str) -> float:
    if "/" in text:
        whole, _, fraction = text.rpartition(" ")
        above, below = map(int, fraction.split("/"))
        return int(whole or 0) + above / below
    return float(text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))
