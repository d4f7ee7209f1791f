"""Which boxes meet, in time that grows with the answer and not with the square of their number."""

from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt
from rtree.index import Index, Property

from geolinker.arrays import Floats, Indexes, distinct, owners_of, ranges, run_starts, starts_of
from geolinker.distance import KM_PER_DEGREE
from geolinker.ingest.elements import Table

Pairs = tuple[Indexes, Indexes]

_CELL_DEGREES = 0.05
_RING_POINTS = 8
_HALF_TURN = 180
_EASTWARDS = np.array([360, 0, 360, 0])  # moves a box once around the globe
_LEAST_COSINE = 1e-6  # at a pole
_HASHES = np.iinfo(np.int64).max
_STEPS_PER_DEGREE, _STEPS_PER_KEY = 10**6, 10**9  # of a sweep, whose keys have up to 32 bits
_MOST_TRIES_A_BOX = 300
_TRIES_AT_ONCE = 2**18


class BoxIndex:
    """An R-tree of boxes in any number of dimensions, each given by its lowest and its highest corner."""

    def __init__(self, lows: Floats, highs: Floats) -> None:
        settings = Property(dimension=lows.shape[1])
        rows = np.arange(len(lows)), _doubles(lows), _doubles(highs)
        self._tree = Index(rows, properties=settings) if len(lows) else None

    def meeting(self, lows: Floats, highs: Floats) -> Pairs:
        """The pairs of one of these boxes and an indexed one that it meets."""
        if self._tree is None or not len(lows):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        found, counts = self._tree.intersection_v(_doubles(lows), _doubles(highs))
        return owners_of(counts.astype(np.int64)), found

    def meeting_one(self, corners: list[float]) -> Indexes:
        return np.fromiter(self._tree.intersection(corners) if self._tree is not None else (), np.int64)


class PointIndex:
    """Finds the points in boxes. Its R-tree holds the cells that they lie in, which are far fewer."""

    def __init__(self, table: Table, rows: Indexes) -> None:
        cells, which = grid_cells(table["lon"][rows], table["lat"][rows], _CELL_DEGREES)
        self._cells = BoxIndex(cells[:, :2], cells[:, 2:])
        self._rows = rows[np.argsort(which)]
        self._lon, self._lat = table["lon"][self._rows], table["lat"][self._rows]
        self._counts = np.bincount(which)
        self._starts = starts_of(self._counts)

    def may_be_in(self, boxes: Floats) -> Indexes:
        """At least the boxes that hold a point."""
        return distinct(self._cells.meeting(boxes[:, :2], boxes[:, 2:])[0])

    def around(self, box: list[float]) -> Indexes:
        """The rows of at least the points in one box."""
        cells = self._cells.meeting_one(box)
        return self._rows[ranges(self._starts[cells], self._counts[cells])]

    def within(self, boxes: Floats) -> Pairs:
        """The pairs of a box and the row of a point in it."""
        box, cell = self._cells.meeting(boxes[:, :2], boxes[:, 2:])
        box, point = box.repeat(self._counts[cell]), ranges(self._starts[cell], self._counts[cell])
        lon, lat, (west, south, east, north) = self._lon[point], self._lat[point], boxes[box].T
        is_inside = (lon >= west) & (lon <= east) & (lat >= south) & (lat <= north)
        return box[is_inside], self._rows[point[is_inside]]


def point_boxes(table: Table, rows: Indexes) -> Floats:
    """Boxes are rows of west, south, east and north."""
    return np.tile(np.c_[table["lon"][rows], table["lat"][rows]], 2)


def grid_cells(lon: Floats, lat: Floats, degrees: float) -> tuple[Floats, Indexes]:
    """The boxes of the cells of a grid that these points lie in, and the position of each point's."""
    across = round(2 * _HALF_TURN / degrees) + 1
    column, row = (np.floor((axis + _HALF_TURN) / degrees).astype(int) for axis in (lon, lat))
    numbers = np.ravel_multi_index((column, row), (across, across))
    cells = distinct(numbers)
    corners = np.c_[np.unravel_index(cells, (across, across))] * degrees - _HALF_TURN
    return np.c_[corners, corners + degrees], cells.searchsorted(numbers)


def ring_around(lon: Floats, lat: Floats, km: float) -> tuple[Floats, Floats]:
    """For each point, a row of the longitudes and a row of the latitudes of points at this distance."""
    angles = np.linspace(0, 2 * np.pi, _RING_POINTS if km else 1, endpoint=False)
    narrowing = np.cos(np.radians(lat[:, None])).clip(_LEAST_COSINE)
    degrees = km / KM_PER_DEGREE
    return lon[:, None] + degrees * np.cos(angles) / narrowing, lat[:, None] + degrees * np.sin(angles)


def widened(boxes: Floats, km: float | Floats) -> Floats:
    height = np.broadcast_to(km / KM_PER_DEGREE, len(boxes))
    narrowing = np.cos(np.radians(boxes[:, 1::2].mean(axis=1))).clip(_LEAST_COSINE)
    margins: Floats = np.c_[np.minimum(height / narrowing, _HALF_TURN), height]
    return np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins])


def wrapped(boxes: Floats) -> tuple[Indexes, Floats]:
    """The boxes, with a copy across the antimeridian of each that nears it, and which box each is."""
    western, eastern = (
        np.flatnonzero(boxes[:, 0] < 1 - _HALF_TURN),
        np.flatnonzero(boxes[:, 2] > _HALF_TURN - 1),
    )
    owners = np.r_[np.arange(len(boxes)), western, eastern]
    return owners, np.r_[boxes, boxes[western] + _EASTWARDS, boxes[eastern] - _EASTWARDS]


def distinct_rows(rows: npt.NDArray[np.integer]) -> tuple[Indexes, Indexes]:
    """The position of the first of each kind of row, and each row's kind. Rows are told apart by a hash."""
    factors = np.random.default_rng(0).integers(_HASHES, size=rows.shape[1], dtype=np.int64)
    _, firsts, which = np.unique(rows @ factors, return_index=True, return_inverse=True)
    return firsts, which


def meeting(
    keys: npt.NDArray[Any], boxes: Floats, other_keys: npt.NDArray[Any], other_boxes: Floats
) -> Pairs:
    """The pairs of a box and another box that meet and have the same key."""
    owners, boxes = wrapped(boxes)
    ours, theirs = _Sweep.of(keys[owners], boxes), _Sweep.of(other_keys, other_boxes)
    northwards = ours.pairs(theirs, theirs.south.searchsorted(ours.south))
    southwards = theirs.pairs(ours, ours.south.searchsorted(theirs.south, "right"))
    if northwards and southwards:
        return owners[np.r_[northwards[0], southwards[1]]], np.r_[northwards[1], southwards[0]]
    first, second = _meeting_in_tree(keys[owners], boxes, other_keys, other_boxes)
    return owners[first], second


def meeting_one_another(keys: npt.NDArray[Any], boxes: Floats) -> Pairs:
    """At least once, each pair of these boxes that meet and have the same key."""
    owners, boxes = wrapped(boxes)
    keys = keys[owners]
    sweep = _Sweep.of(keys, boxes)
    first, second = sweep.pairs(sweep, np.arange(len(boxes)) + 1) or _meeting_in_tree(
        keys, boxes, keys, boxes
    )
    return owners[first], owners[second]


class _Sweep(NamedTuple):
    """Boxes sorted by key and then from south to north, on one scale on which each key has its own
    stretch."""

    order: Indexes
    south: Indexes
    north: Indexes
    sides: Floats  # the boxes, a side a row

    @classmethod
    def of(cls, keys: npt.NDArray[Any], boxes: Floats) -> Self:
        steps = (boxes[:, 1::2].astype(float).clip(-_HALF_TURN, _HALF_TURN) + _HALF_TURN) * _STEPS_PER_DEGREE
        south, north = keys.astype(np.int64) * _STEPS_PER_KEY + steps.T.astype(np.int64)
        order = south.argsort()
        return cls(order, south[order], north[order], np.ascontiguousarray(boxes[order].T))

    def pairs(self, other: "_Sweep", firsts: Indexes) -> Pairs | None:
        """With the other's boxes from `firsts` on. None if a key has too many in one band of latitude."""
        counts = other.south.searchsorted(self.north, "right") - firsts
        if counts.sum() > _MOST_TRIES_A_BOX * (len(self.order) + len(other.order)):
            return None
        (west, south, east, north), (other_west, other_south, other_east, other_north) = (
            self.sides,
            other.sides,
        )
        found = []
        for rows in np.split(np.arange(len(counts)), run_starts(starts_of(counts) // _TRIES_AT_ONCE)[1:]):
            ours, theirs = rows.repeat(counts[rows]), ranges(firsts[rows], counts[rows])
            meets = (west[ours] <= other_east[theirs]) & (east[ours] >= other_west[theirs])
            ours, theirs = ours[meets], theirs[meets]
            meets = (south[ours] <= other_north[theirs]) & (north[ours] >= other_south[theirs])
            found.append((self.order[ours[meets]], other.order[theirs[meets]]))
        first, second = map(np.concatenate, zip(*found, strict=True))
        return first, second


def _meeting_in_tree(
    keys: npt.NDArray[Any], boxes: Floats, other_keys: npt.NDArray[Any], other_boxes: Floats
) -> Pairs:
    """Slower than a sweep for most data, but never much slower. The key is a third dimension."""
    index = BoxIndex(np.c_[other_keys, other_boxes[:, :2]], np.c_[other_keys, other_boxes[:, 2:]])
    return index.meeting(np.c_[keys, boxes[:, :2]], np.c_[keys, boxes[:, 2:]])


def _doubles(corners: Floats) -> Floats:
    return np.ascontiguousarray(corners, np.float64)
