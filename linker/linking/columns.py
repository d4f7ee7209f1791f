"""What the cells of a column of areas mean. "CA" is California beside "TX" and "Fresno", and Canada beside "FR".

A cell is a looser limit than a `within` that somebody typed: it may be missing, unknown or only a point.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from msgspec.structs import replace

from geolinker.arrays import Mask, owners_of, take
from geolinker.documents.distance import distance_km
from geolinker.documents.kinds import LARGE_DIVISIONS, Kind
from geolinker.documents.model import Link
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Entries, prominence
from geolinker.linking.areas import Area, AreaFinder, Limits
from geolinker.linking.geometry import between, in_country, lies_in, positions, radius_km
from geolinker.linking.kind_fit import IS_LARGE_DIVISION, IS_LOC
from geolinker.names.folding import compact, fold
from geolinker.names.indexing import Role
from geolinker.names.parsing import parse_name
from geolinker.names.vocabulary import PLACEHOLDERS

UNKNOWN_AREA = "its area is unknown"
_DOUBTED = 0.49  # the highest confidence of a link that its row's area does not bear out
_NAMIBIA = "NA"  # which is also how many programs write a missing value
_LEAST_SHARE = 0.6  # of a column's values that fit its frame
_LEAST_SUPPORT = 1 / 3  # of the names beside "NA" that are in Namibia
_WORTH_OF_A_VALUE = 0.25  # that fits a frame, against 1 for all the names beside it
_NEARLY_AS_GOOD = 0.8
_FEWEST_NEIGHBOURS = 3  # values that show a column to be about one division
_LARGE_REACH = 2  # times its radius: how far a lesser place's name may be from its point
_FAR_RADII, _FAR_KM = 4, 2
_MOST_REMEMBERED = 10_000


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


class _Options(NamedTuple):
    """What one value may mean, the likeliest first."""

    value: str
    places: Entries
    is_framed: bool  # if not, only the name beside it can vouch for a lesser place


def frame_of(gazetteer: Gazetteer, rows: Iterable[tuple[str, str]]) -> Frame | None:
    """The frame of a column, from some of its values with the name beside each. None for a mixed column."""
    finder = AreaFinder(gazetteer)
    names: dict[str, list[str]] = defaultdict(list)
    for value, name in rows:
        if not _is_missing(value) or value.upper() == _NAMIBIA:
            names[value].append(name)
    scores, counts, has_namibia = Counter[Frame](), Counter[Frame](), False
    for value, beside in names.items():
        places = _meanings(finder, value)
        bearers, owners = _bearers(gazetteer, beside)
        support = [len(set(owners[held].tolist())) / len(beside) for held in _holding(places, bearers)]
        if value.upper() == _NAMIBIA:
            is_there = (np.array(support)[places["kind"] == Kind.COUNTRY] >= _LEAST_SUPPORT).any()
            if not is_there:
                continue
            has_namibia = True
        best: dict[Frame, float] = {}
        for place, share in zip(places, support, strict=True):
            for frame in _frames_around(place):
                best[frame] = max(best.get(frame, 0), _WORTH_OF_A_VALUE + share)
        scores.update(best)
        counts.update(best.keys())
    values = sum(value.upper() != _NAMIBIA or has_namibia for value in names)
    frame = _best_frame(
        {f: score for f, score in scores.items() if counts[f] >= _LEAST_SHARE * values}, counts
    )
    return frame and frame._replace(has_namibia=has_namibia)


def _best_frame(scores: dict[Frame, float], counts: Counter[Frame]) -> Frame | None:
    wide = sorted(
        (frame for frame in scores if not frame.parent), key=lambda f: (list(Level).index(f.level), f)
    )
    if not wide:
        return None
    best = max(wide, key=scores.__getitem__)
    narrow = [
        frame
        for frame in sorted(scores)
        if frame.parent and frame._replace(parent=0) == best and counts[frame] >= _FEWEST_NEIGHBOURS
        if scores[frame] >= _NEARLY_AS_GOOD * scores[best]
    ]
    return max(narrow, key=scores.__getitem__, default=best)


def _frames_around(place: np.void) -> list[Frame]:
    level = _LEVELS.get(place["kind"], Level.LOCAL)
    if level is Level.COUNTRIES:
        return [Frame(level)]
    country = Frame(level, place["country"].decode())
    parents = () if level is Level.STATES else filter(None, place["parents"].tolist())
    return [country, *(country._replace(parent=parent) for parent in parents)]


class ColumnFinder(AreaFinder):
    """Reads the limits of clusters as the cells of columns with these frames."""

    def __init__(self, gazetteer: Gazetteer, frames: Collection[Frame]) -> None:
        super().__init__(gazetteer)
        self._frames, self._lock = frames, threading.Lock()
        self._typed = AreaFinder(gazetteer)
        self._options: LRUCache[object, list[_Options]] = LRUCache(_MOST_REMEMBERED)
        self._limits: LRUCache[object, Limits] = LRUCache(_MOST_REMEMBERED)

    def limits(self, typed: tuple[str, ...], cells: tuple[str, ...], name: str) -> Limits:
        hard = self._typed.areas(typed)
        with self._lock:
            if (typed, cells) not in self._options:
                self._options[typed, cells] = self._read(hard, cells)
            options = self._options[typed, cells]
            chosen = tuple(self._chosen(each, name) for each in options)
            key = typed, cells, chosen
            if key not in self._limits:
                self._limits[key] = self._as_limits(hard, options, chosen)
            return self._limits[key]

    def meaning(self, value: str) -> Entries:
        """What a value means where no name helps: one entry, or none."""
        return next(
            (each.places[:1] for each in self._read((), (value,)) if each.is_framed), np.empty(0, ENTRY)
        )

    def _meanings(self, text: str) -> list[Area]:
        meanings = self._typed._meanings(text)
        return sorted(meanings, key=lambda area: area.place is None or not self._framed(area.place)[0])

    def _framed(self, places: Entries) -> Mask:
        for test in (Frame.fit, Frame.neighbourly):
            fits = [test(frame, places) for frame in self._frames]
            if (is_framed := np.any([np.zeros(len(places), bool), *fits], axis=0)).any():
                break
        return np.asarray(is_framed)

    def _read(self, hard: Sequence[Area], cells: tuple[str, ...]) -> list[_Options]:
        meant = [(value, _meanings(self, value)) for value in cells]
        meant = [(v, places) for v, places in meant if not _is_missing(v) or _is_country_code(v, places)]
        options = []
        for at, (value, places) in enumerate(meant):
            for area in hard:
                places = _narrowed(places, area.holds(places))
            for _, others in meant[:at] + meant[at + 1 :]:
                places = _narrowed(
                    places, _holding(places, others).any(axis=1) | _holding(others, places).any(axis=0)
                )
            if value.upper() == _NAMIBIA:
                is_sure = any(frame.has_namibia for frame in self._frames)
                options.append(_Options(value, places[places["kind"] == Kind.COUNTRY], is_sure))
            else:
                is_framed = self._framed(places)
                options.append(_Options(value, _narrowed(places, is_framed), bool(is_framed.any())))
        return options

    def _chosen(self, options: _Options, name: str) -> int | None:
        """The position of the place that the value means beside this name."""
        places = options.places
        if not len(places):
            return None
        if len(places) == 1 and options.is_framed:
            return 0
        bearers, _ = _bearers(self._gazetteer, [name])
        standing = (_holding(places, bearers) * (1 + prominence(bearers))).max(axis=1, initial=0)
        if standing.any():
            return int(standing.argmax())
        if options.value.upper() == _NAMIBIA:
            return None
        return 0 if options.is_framed or not self._frames or IS_LARGE_DIVISION[places["kind"][0]] else None

    def _as_limits(
        self, hard: Sequence[Area], options: list[_Options], chosen: Sequence[int | None]
    ) -> Limits:
        areas, unknown, points = list(hard), [], []
        for (value, places, _), at in zip(options, chosen, strict=True):
            if at is not None:
                place = places[[at]]
                area = Area(place=place, outline=self.outline(place))
                if area.outline is not None or place["kind"][0] in LARGE_DIVISIONS - {Kind.CONTINENT}:
                    areas.append(area)
                else:
                    points.append(place)
            elif placeless := self._placeless(value):
                areas.append(placeless)
            elif not _is_missing(value):
                unknown.append(value)
        hint = min(points, key=lambda place: radius_km(place)[0], default=None)
        return Limits(tuple(areas), hint, tuple(unknown))

    def _placeless(self, value: str) -> Area | None:
        """A box, or a country that the gazetteer knows only by its code."""
        try:
            area = None if _is_missing(value) else self._meanings(value)[0]
        except InputError:
            return None
        return area if area and area.place is None else None


def with_doubts(link: Link, limits: Limits) -> Link:
    """Hold a link's confidence down where its row's area is unknown, or is a point that lies far from it."""
    doubt = None
    if limits.unknown:
        doubt = f"{UNKNOWN_AREA}: {', '.join(limits.unknown)}"
    elif limits.hint is not None and link.lat is not None and link.lon is not None:
        km = distance_km(link.lat, link.lon, limits.hint["lat"], limits.hint["lon"])[0]
        if km - (link.radius_m or 0) / 1000 > _FAR_RADII * radius_km(limits.hint)[0] + _FAR_KM:
            doubt = f"{km:,.0f} km from its area"
    if not doubt:
        return link
    confidence = link.confidence if link.tag == "NOT_FOUND" else min(link.confidence or 0, _DOUBTED)
    return replace(link, confidence=confidence, reason=f"{link.reason}; {doubt}")


def _is_missing(value: str) -> bool:
    key = compact(fold(value))
    return not key or key in PLACEHOLDERS or key == "0"


def _is_country_code(value: str, places: Entries) -> bool:
    """In a column of areas, "NO" is Norway."""
    return len(value) == len(_NAMIBIA) and value.isalpha() and bool((places["kind"] == Kind.COUNTRY).any())


def _meanings(finder: AreaFinder, value: str) -> Entries:
    try:
        places = finder.places_meant(value)
    except InputError:  # what follows its comma is unknown
        return np.empty(0, ENTRY)
    return take(places, places["role"] != Role.INITIALS)


def _narrowed(places: Entries, wanted: Mask) -> Entries:
    return places[wanted] if wanted.any() else places


def _bearers(gazetteer: Gazetteer, names: Sequence[str]) -> tuple[Entries, np.ndarray]:
    """The places that each name plainly calls up, and the position of that name."""
    keys = [(at, r.key) for at, name in enumerate(names) for r in parse_name(name).readings if not r.is_core]
    entries, counts = gazetteer.entries([key for _, key in keys])
    owners = np.array([at for at, _ in keys], np.int64)[owners_of(counts)]
    is_plain = (entries["generic"] == 0) | IS_LOC[entries["kind"]]
    return take(entries, is_plain), owners[is_plain]


def _holding(areas: Entries, entries: Entries) -> Mask:
    """For each area, which entries it holds, as far as can be told without its outline."""
    held = lies_in(entries, areas[:, None]) | (entries["identity"] == areas["identity"][:, None])
    km = between(positions(entries)[:, None], positions(areas)[:, :, None])
    is_near = km <= _LARGE_REACH * radius_km(areas)[:, None]
    return np.asarray(held | (is_near & ~IS_LARGE_DIVISION[areas["kind"]][:, None]))
