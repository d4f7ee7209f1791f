"""What a column of areas holds. "CA" is California beside "TX" and "Fresno", and Canada beside "FR"."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, owners_of, take
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.kinds import Kind
from geolinker.linking.areas import AreaFinder
from geolinker.linking.geometry import between, in_country, lies_in, positions, radius_km
from geolinker.linking.kind_fit import IS_LARGE_DIVISION, IS_LOC
from geolinker.names.folding import compact, fold
from geolinker.names.indexing import Role
from geolinker.names.parsing import parse_name
from geolinker.names.vocabulary import PLACEHOLDERS

NAMIBIA = "NA"  # which is also how many programs write a missing value
_LEAST_SHARE = 0.6  # of a column's rows, whose values fit its frame
_LEAST_SUPPORT = 1 / 3  # of the names beside "NA" that are in Namibia
_WORTH_OF_FITTING = 0.25  # for a row, against 1 more where its name is found in the place
_NEARLY_AS_GOOD = 0.8
_FEWEST_NEIGHBOURS = 3  # values that show a column to be about one division
_LOCAL_REACH = 2  # times its radius: how far from a lesser place's point its contents may be
_FINAL_CODE = re.compile(r", ?([A-Z]{2})(?: \d{4,5}(?:-\d{4})?)?$")


class Level(StrEnum):
    COUNTRIES = "countries"
    STATES = "states or provinces"
    COUNTIES = "counties"
    LOCAL = "towns or districts"


_LEVELS = {Kind.COUNTRY: Level.COUNTRIES, Kind.STATE: Level.STATES, Kind.COUNTY: Level.COUNTIES}


class Frame(NamedTuple):
    """What a column holds: countries, or the divisions of one level in a country or in a part of it."""

    level: Level
    country: str = ""
    parent: int = 0  # an entry's identity
    has_namibia: bool = False
    is_of_names: bool = False  # of the codes that end the names themselves, as in "Fresno, CA"

    def fit(self, places: Entries) -> Mask:
        fits = np.array(
            [_LEVELS.get(kind, Level.LOCAL) is self.level for kind in places["kind"].tolist()], bool
        )
        if self.parent:
            return np.asarray(fits & (places["parents"] == self.parent).any(axis=1))
        return fits & in_country(places, self.country.encode()) if self.country else fits

    def neighbourly(self, places: Entries) -> Mask:
        """A column of states has federal districts and territories too."""
        return in_country(places, self.country.encode()) & (self.level is Level.STATES)


class _Tally(NamedTuple):
    """What speaks for a frame."""

    score: float = 0
    rows: int = 0
    values: int = 0
    depth: int = 0  # how many divisions hold its parent, itself included


def split_code(name: str) -> tuple[str, str]:
    """A name without the code of a state or country that it ends in, and that code or else an empty one."""
    found = _FINAL_CODE.search(name)
    return (name[: found.start()], found[1]) if found else (name, "")


def frame_of(gazetteer: Gazetteer, sample: Mapping[str, Sequence[str]]) -> Frame | None:
    """The frame of a column, from some of its values with names beside each. None for a mixed column."""
    finder = AreaFinder(gazetteer)
    tallies: dict[Frame, _Tally] = defaultdict(_Tally)
    rows, has_namibia = 0, False
    for value, names in sample.items():
        is_na = value.upper() == NAMIBIA
        if is_missing(value) and not is_na:
            continue
        places = meanings_of(finder, value)
        bearers, owners = bearers_of(gazetteer, names)
        found = np.array([len(set(owners[held].tolist())) for held in holding(places, bearers)])
        if is_na and not (found[places["kind"] == Kind.COUNTRY] >= _LEAST_SUPPORT * len(names)).any():
            continue
        rows, has_namibia = rows + len(names), has_namibia or is_na
        # Where several of its meanings fit a frame, the one with most of the names comes last and counts.
        fitting = {
            f: (found[at], depth)
            for at in found.argsort()
            for depth, f in enumerate(_frames_around(places[at]))
        }
        for frame, (count, depth) in fitting.items():
            old = tallies[frame]
            score = old.score + _WORTH_OF_FITTING * len(names) + count
            tallies[frame] = _Tally(score, old.rows + len(names), old.values + 1, max(depth, old.depth))
    best = _best_frame(
        {frame: tally for frame, tally in tallies.items() if tally.rows >= _LEAST_SHARE * rows}
    )
    return best and best._replace(has_namibia=has_namibia)


def _best_frame(tallies: dict[Frame, _Tally]) -> Frame | None:
    """Ties go to the higher level. The smallest division that does nearly as well as its country leads."""
    wide = sorted((f for f in tallies if not f.parent), key=lambda f: (list(Level).index(f.level), f))
    if not wide:
        return None
    best = max(wide, key=lambda frame: tallies[frame].score)
    narrow = [
        frame
        for frame, tally in sorted(tallies.items())
        if frame._replace(parent=0) == best and tally.values >= _FEWEST_NEIGHBOURS
        if tally.score >= _NEARLY_AS_GOOD * tallies[best].score
    ]
    return max(narrow, key=lambda frame: tallies[frame].depth, default=best)


def _frames_around(place: np.void) -> list[Frame]:
    """The widest first."""
    level = _LEVELS.get(place["kind"], Level.LOCAL)
    if level is Level.COUNTRIES:
        return [Frame(level)]
    country = Frame(level, place["country"].decode())
    parents = () if level is Level.STATES else filter(None, place["parents"].tolist())
    return [country, *(country._replace(parent=parent) for parent in parents)]


def is_missing(value: str) -> bool:
    key = compact(fold(value))
    return not key or key in PLACEHOLDERS or key == "0"


def meanings_of(finder: AreaFinder, value: str) -> Entries:
    try:
        places = finder.places_meant(value)
    except InputError:  # what follows its comma is unknown
        return np.empty(0, ENTRY)
    return take(places, places["role"] != Role.INITIALS)


def bearers_of(gazetteer: Gazetteer, names: Sequence[str]) -> tuple[Entries, Indexes]:
    """The places that each name plainly calls up, and the position of that name."""
    keys = [(at, r.key) for at, name in enumerate(names) for r in parse_name(name).readings if not r.is_core]
    entries, counts = gazetteer.entries([key for _, key in keys])
    owners = np.array([at for at, _ in keys], np.int64)[owners_of(counts)]
    is_plain = (entries["generic"] == 0) | IS_LOC[entries["kind"]]
    return take(entries, is_plain), owners[is_plain]


def holding(areas: Entries, entries: Entries) -> Mask:
    """For each area, which entries it holds, as far as can be told without its outline."""
    held = lies_in(entries, areas[:, None]) | (entries["identity"] == areas["identity"][:, None])
    km = between(positions(entries)[:, None], positions(areas)[:, :, None])
    is_near = km <= _LOCAL_REACH * radius_km(areas)[:, None]
    return np.asarray(held | (is_near & ~IS_LARGE_DIVISION[areas["kind"]][:, None]))
