"""Search by position in one layer.

The store's spatial index finds what may be in reach. The rest is settled here, so both stores give the same.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, Indexes, best_in_groups, is_first, joined, ranges, take
from geolinker.distance import KM_PER_DEGREE, distance_km
from geolinker.gazetteer.manifest import LayerInfo
from geolinker.gazetteer.records import ENTRY, Box, Circle, Entries
from geolinker.gazetteer.schema import Table, decode_entries
from geolinker.gazetteer.store import Queries, Window
from geolinker.kinds import DIVISIONS, Kind

# A circle is searched from its middle outwards, so that a dense town costs no more than the places wanted.
_FIRST_SHARE, _GROWTH = 1 / 16, 4  # of its radius
_FEW_PLACES = 2000  # in a layer with no more of some kinds, a circle is searched at once
_CELL_DEGREES = 0.02
_ROUNDING_DEGREES = 1e-4  # entries hold their positions less exactly than the index does


class Nearby(NamedTuple):
    """Places in some circles, as parallel arrays."""

    circles: Indexes  # the position of each one's circle
    entries: Entries
    keys: list[str]  # of their main names

    @classmethod
    def join(cls, parts: Sequence["Nearby"]) -> "Nearby":
        circles = np.concatenate([np.empty(0, np.int64), *(part.circles for part in parts)])
        return cls(
            circles, joined([part.entries for part in parts], ENTRY), [k for p in parts for k in p.keys]
        )

    def chosen(self, rows: Indexes) -> "Nearby":
        return Nearby(self.circles[rows], take(self.entries, rows), [self.keys[row] for row in rows.tolist()])

    def nearest(self, circles: Sequence[Circle], limit: int) -> "Nearby":
        """Those within their circle, by circle and then nearest first. Ties go to the lower id."""
        lat, lon, reach = np.array([circle[:3] for circle in circles], float).reshape(-1, 3)[self.circles].T
        km = distance_km(lat, lon, self.entries["lat"], self.entries["lon"])
        within = np.flatnonzero(km <= reach)
        within = within[np.argsort(self.entries["place"][within], kind="stable")]
        return self.chosen(within[best_in_groups(self.circles[within], -km[within], limit)])


def find_nearest(
    store: Queries, places: Table, circles: Sequence[Circle], layer: LayerInfo, limit: int
) -> Nearby:
    """Up to `limit` places in each circle, from the PLACE table of this layer."""
    counts = {kinds: _count_of(kinds, layer) for kinds in {circle.kinds for circle in circles}}
    unfilled = {
        number: 1.0 if counts[circle.kinds] <= _FEW_PLACES else _FIRST_SHARE
        for number, circle in enumerate(circles)
        if counts[circle.kinds] and layer.extent and _meet(bounds_of(circle), layer.extent)
    }  # the share of each one's radius to search next
    settled = []
    while unfilled:
        inner = [
            circles[number]._replace(km=circles[number].km * share) for number, share in unfilled.items()
        ]
        found = _in_bounds(store, places, inner).nearest(inner, limit)
        numbers, shares = np.array(list(unfilled)), np.array(list(unfilled.values()))
        filled = np.bincount(found.circles, minlength=len(inner)) / max(limit, 1)
        is_settled = (filled >= 1) | (shares >= 1)
        found = found.chosen(np.flatnonzero(is_settled[found.circles]))
        settled.append(found._replace(circles=numbers[found.circles]))
        wider = np.minimum(shares * _GROWTH, 1)
        unfilled = dict(zip(numbers[~is_settled].tolist(), wider[~is_settled].tolist(), strict=True))
    return Nearby.join(settled)


def _count_of(kinds: Sequence[Kind], layer: LayerInfo) -> int:
    return sum(layer.kinds.get(kind.label, 0) for kind in kinds) if kinds else layer.places


def find_near_shapes(
    store: Queries, places: Table, lat: Floats, lon: Floats, kinds: Collection[Kind]
) -> tuple[Indexes, Indexes]:
    """At least each pair of a point and a place of these kinds whose shape holds it.

    Its position, and the id.
    """
    # Neighbouring points share a look-up. Divisions are so few that a wider box finds hardly any more.
    step = _CELL_DEGREES if DIVISIONS.issuperset(kinds) else _ROUNDING_DEGREES
    rows, columns = lat // step, lon // step
    order = np.lexsort((rows, columns))
    starts = np.flatnonzero(is_first(rows[order]) | is_first(columns[order]))
    sides = (edge.reduceat(axis[order], starts) for edge in (np.minimum, np.maximum) for axis in (lon, lat))
    found = store.shapes_meeting(places, list(map(Box, *(side.tolist() for side in sides))), kinds)
    cells, ids = np.array(found, np.int64).reshape(-1, 2).T
    counts = np.diff(starts, append=len(order))[cells]
    return order[ranges(starts[cells], counts)], ids.repeat(counts)


def windows_of(box: Box, kinds: Iterable[Kind]) -> list[Window]:
    """For places of these kinds, or of any if there are none."""
    return [Window(half, run) for half in box.halves() for run in _runs_of(tuple(kinds))]


@lru_cache(maxsize=1024)
def _runs_of(kinds: tuple[Kind, ...]) -> list[range]:
    """Kinds whose numbers happen to follow each other share a window."""
    runs: list[range] = []
    for number in sorted(set(map(int, kinds or Kind))):
        first = runs.pop().start if runs and runs[-1].stop == number else number
        runs.append(range(first, number + 1))
    return runs


def bounds_of(circle: Circle) -> Box:
    lat, lon = float(circle.lat), float(circle.lon)
    height = float(circle.km) / KM_PER_DEGREE + _ROUNDING_DEGREES
    if abs(lat) + height >= 90:
        return Box(-180, lat - height, 180, lat + height)
    width = math.degrees(math.asin(math.sin(math.radians(height)) / math.cos(math.radians(lat))))
    return Box((lon - width + 180) % 360 - 180, lat - height, (lon + width + 180) % 360 - 180, lat + height)


def _in_bounds(store: Queries, places: Table, circles: Sequence[Circle]) -> Nearby:
    windows = [windows_of(bounds_of(circle), circle.kinds) for circle in circles]
    rows = store.points_in(places, [window for own in windows for window in own])
    circle_of_window = np.arange(len(circles)).repeat(list(map(len, windows)))
    return Nearby(
        circles=circle_of_window[np.array([window for window, _, _ in rows], np.int64)],
        entries=decode_entries(entry for _, entry, _ in rows),
        keys=[key for _, _, key in rows],
    )


def _meet(one: Box, other: Box) -> bool:
    if one.south > other.north or one.north < other.south:
        return False
    return any(a.west <= b.east and b.west <= a.east for a in one.halves() for b in other.halves())
