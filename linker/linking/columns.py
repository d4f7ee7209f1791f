"""What each cell of a column of areas means, given its column's frame and the name beside it.

A cell is a looser limit than a `within` that somebody typed: it may be missing, unknown or only a point.
"""

import threading
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from geolinker.arrays import Mask
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Entries, prominence
from geolinker.kinds import LARGE_DIVISIONS, Kind
from geolinker.linking.areas import Area, AreaFinder, Limits
from geolinker.linking.frames import (
    NAMIBIA,
    Frame,
    Level,
    bearers_of,
    holding,
    is_missing,
    meanings_of,
    split_code,
)
from geolinker.linking.geometry import radius_km
from geolinker.linking.kind_fit import IS_LARGE_DIVISION

_MOST_REMEMBERED = 10_000


class _Options(NamedTuple):
    """What one value may mean, the likeliest first."""

    value: str
    places: Entries
    is_framed: bool  # if not, only the name beside it can vouch for a lesser place


class ColumnFinder(AreaFinder):
    """Reads the limits of clusters as the cells of columns with these frames."""

    def __init__(self, gazetteer: Gazetteer, frames: Collection[Frame]) -> None:
        super().__init__(gazetteer)
        self._frames, self._lock = frames, threading.Lock()
        self._codes: dict[str, bool] = {}
        self._typed = AreaFinder(gazetteer)
        self._options: LRUCache[object, list[_Options]] = LRUCache(_MOST_REMEMBERED)
        self._limits: LRUCache[object, Limits] = LRUCache(_MOST_REMEMBERED)

    def limits(self, typed: tuple[str, ...], cells: tuple[str, ...], name: str) -> Limits:
        hard = self._typed.areas(typed)
        with self._lock:
            cells = cells or self._framed_code(name)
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

    def _framed_code(self, name: str) -> tuple[str, ...]:
        """The code that a name ends in, if it is one of those that its column has."""
        code = split_code(name)[1] if any(frame.is_of_names for frame in self._frames) else ""
        if code and code not in self._codes:
            self._codes[code] = bool(len(self.meaning(code)))
        return (code,) if code and self._codes[code] else ()

    def meanings(self, text: str) -> list[Area]:
        meanings = self._typed.meanings(text)
        return sorted(meanings, key=lambda area: area.place is None or not self._framed(area.place)[0])

    def _framed(self, places: Entries) -> Mask:
        for test in (Frame.fit, Frame.neighbourly):
            fits = [test(frame, places) for frame in self._frames]
            if (is_framed := np.any([np.zeros(len(places), bool), *fits], axis=0)).any():
                break
        return np.asarray(is_framed)

    def _read(self, hard: Sequence[Area], cells: tuple[str, ...]) -> list[_Options]:
        meant = [(value, meanings_of(self, value)) for value in cells]
        meant = [(v, places) for v, places in meant if not is_missing(v) or _is_country_code(v, places)]
        options = []
        for at, (value, places) in enumerate(meant):
            for area in hard:
                places = _narrowed(places, area.holds(places))
            for _, others in meant[:at] + meant[at + 1 :]:
                is_nested = holding(places, others) | holding(others, places).T
                places = _narrowed(places, np.asarray(is_nested.any(axis=1)))
            if value.upper() == NAMIBIA:
                is_sure = any(frame.has_namibia for frame in self._frames)
                is_meant = (places["kind"] == Kind.COUNTRY) | self._framed(places)  # or a province's code
                options.append(_Options(value, places[is_meant], is_sure))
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
        bearers, _ = bearers_of(self._gazetteer, [name])
        standing = (holding(places, bearers) * (1 + prominence(bearers))).max(axis=1, initial=0)
        if standing.any():
            return int(standing.argmax())
        if options.value.upper() == NAMIBIA:
            return None
        # In a column of neighbourhoods, a far-off county of that name is a coincidence.
        is_local = any(frame.level is Level.LOCAL for frame in self._frames)
        kind = places["kind"][0]
        is_large = kind == Kind.COUNTRY or (IS_LARGE_DIVISION[kind] and not is_local)
        return 0 if options.is_framed or not self._frames or is_large else None

    def _as_limits(
        self, hard: Sequence[Area], options: list[_Options], chosen: Sequence[int | None]
    ) -> Limits:
        areas, unknown, points = list(hard), [], []
        for (value, places, _), at in zip(options, chosen, strict=True):
            if at is not None:
                place = places[[at]]
                area = self.area_of(place)
                if area.outline is not None or place["kind"][0] in LARGE_DIVISIONS - {Kind.CONTINENT}:
                    areas.append(area)
                else:
                    points.append(place)
            elif placeless := self._placeless(value):
                areas.append(placeless)
            elif not is_missing(value):
                unknown.append(value)
        hint = min(points, key=lambda place: radius_km(place)[0], default=None)
        return Limits(tuple(areas), hint, tuple(unknown))

    def _placeless(self, value: str) -> Area | None:
        """A box, or a country that the gazetteer knows only by its code."""
        try:
            area = None if is_missing(value) else self.meanings(value)[0]
        except InputError:
            return None
        return area if area and area.place is None else None


def _is_country_code(value: str, places: Entries) -> bool:
    """In a column of areas, "NO" is Norway."""
    return len(value) == len(NAMIBIA) and value.isalpha() and bool((places["kind"] == Kind.COUNTRY).any())


def _narrowed(places: Entries, wanted: Mask) -> Entries:
    return places[wanted] if wanted.any() else places
