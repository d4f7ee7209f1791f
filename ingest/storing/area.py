"""Roughly where an extract has data."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from geolinker.arrays import Indexes, Mask, run_starts
from geolinker.gazetteer.houses import STEPS_PER_DEGREE
from geolinker.ingest.storing.pages import NOWHERE, Page, Steps

_MARGIN = round(0.05 * STEPS_PER_DEGREE)  # about 5 km
_COLUMNS, _ROWS = 361, 181  # of a grid of whole degrees


class Area(NamedTuple):
    """For each square degree that holds some of its nodes, the box around those."""

    west: Steps
    south: Steps
    east: Steps
    north: Steps

    @classmethod
    def of(cls, nodes: Page) -> Self:
        is_located = nodes.lon != NOWHERE
        lon, lat = nodes.lon[is_located], nodes.lat[is_located]
        return cls(lon, lat, lon, lat)._merged()

    @classmethod
    def union(cls, areas: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(cls.of(Page()), *areas, strict=True)))._merged()

    def holds(self, nodes: Page) -> Mask:
        """Which nodes lie in one of its boxes, or just outside."""
        is_held = np.zeros(len(nodes), bool)
        if not len(self.west):
            return is_held
        cells, lon, lat = (
            _cells(self.west, self.south),
            nodes.lon.astype(np.int64),
            nodes.lat.astype(np.int64),
        )
        for east, north in product((-_MARGIN, _MARGIN), repeat=2):
            box = cells.searchsorted(_cells(lon + east, lat + north)).clip(max=len(cells) - 1)
            is_between = (lon + _MARGIN >= self.west[box]) & (lon - _MARGIN <= self.east[box])
            is_held |= is_between & (lat + _MARGIN >= self.south[box]) & (lat - _MARGIN <= self.north[box])
        return is_held

    def meets(self, other: "Area") -> bool:
        """Whether the two have a square degree in common."""
        return bool(np.isin(_cells(self.west, self.south), _cells(other.west, other.south)).any())

    def _merged(self) -> Self:
        if not len(self.west):
            return self
        cells = _cells(self.west, self.south).astype(np.uint16)  # which sorts fastest
        order = cells.argsort(kind="stable")
        starts = run_starts(cells[order])
        outermost = np.minimum, np.minimum, np.maximum, np.maximum
        return type(self)(
            *(pick.reduceat(side[order], starts) for pick, side in zip(outermost, self, strict=True))
        )


def _cells(lon: Steps | Indexes, lat: Steps | Indexes) -> Indexes:
    return np.asarray(
        (lon // STEPS_PER_DEGREE + _COLUMNS // 2) * _ROWS + lat // STEPS_PER_DEGREE + _ROWS // 2
    )
