"""Which boxes meet, in time that grows with the answer and not with the square of their number."""

from typing import Any

import numpy as np
import numpy.typing as npt
from rtree.index import Index, Property

from geolinker.arrays import Floats, Indexes, owners_of, ranges, starts_of
from geolinker.distance import KM_PER_DEGREE
from geolinker.ingest.elements import Table

Pairs = tuple[Indexes, Indexes]

_CELL_DEGREES = 0.05
_RING_POINTS = 8
_HALF_TURN = 180
_EASTWARDS = np.array([360, 0, 360, 0])  # moves a box once around the globe
_LEAST_COSINE = 1e-6  # at a pole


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


class PointIndex:
    """Finds the points in boxes. Its R-tree holds the cells that they lie in, which are far fewer."""

    def __init__(self, table: Table, rows: Indexes) -> None:
        cells, which = grid_cells(table["lon"][rows], table["lat"][rows], _CELL_DEGREES)
        self._cells = BoxIndex(cells[:, :2], cells[:, 2:])
        self._rows = rows[np.argsort(which)]
        self._lon, self._lat = table["lon"][self._rows], table["lat"][self._rows]
        self._counts = np.bincount(which)
        self._starts = starts_of(self._counts)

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
    steps = (np.stack([lon, lat]) + _HALF_TURN) // degrees
    cells, which = np.unique(
        np.ravel_multi_index(tuple(steps.astype(int)), (across, across)), return_inverse=True
    )
    corners = np.c_[np.unravel_index(cells, (across, across))] * degrees - _HALF_TURN
    return np.c_[corners, corners + degrees], which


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


def meeting(
    keys: npt.NDArray[Any], boxes: Floats, other_keys: npt.NDArray[Any], other_boxes: Floats
) -> Pairs:
    """The pairs of a box and another box that meet and have the same key, which is a third dimension."""
    owners, boxes = wrapped(boxes)
    index = BoxIndex(np.c_[other_keys, other_boxes[:, :2]], np.c_[other_keys, other_boxes[:, 2:]])
    first, second = index.meeting(np.c_[keys[owners], boxes[:, :2]], np.c_[keys[owners], boxes[:, 2:]])
    return owners[first], second


def _doubles(corners: Floats) -> Floats:
    return np.ascontiguousarray(corners, np.float64)
