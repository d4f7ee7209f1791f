"""The box around some places."""

from collections.abc import Iterable

import numpy as np

from geolinker.arrays import Floats
from geolinker.gazetteer.records import Box

_WIDEST_GAP_DEGREES = 90  # between places whose extent still goes the usual way round
_POINTS_ON_A_DIAGONAL = 9  # so that no gap within a box counts as wide


def extent_of(lat: Floats, lon: Floats) -> Box | None:
    """The narrowest box around some points, which may cross the antimeridian."""
    if not len(lat):
        return None
    lon = np.sort(lon)
    gaps = np.diff(lon, prepend=lon[-1] - 360)
    west = int(gaps.argmax()) if gaps.max() > _WIDEST_GAP_DEGREES else 0
    return Box(float(lon[west]), float(lat.min()), float(lon[west - 1]), float(lat.max()))


def joint_extent(extents: Iterable[Box | None]) -> Box | None:
    """The narrowest box around some boxes, through points along their diagonals."""
    boxes = list(filter(None, extents))
    if len(boxes) == 1:
        return boxes[0]
    diagonals = [
        np.linspace((half.west, half.south), (half.east, half.north), _POINTS_ON_A_DIAGONAL)
        for box in boxes
        for half in box.halves()
    ]
    lon, lat = np.concatenate([np.empty((0, 2)), *diagonals]).T
    return extent_of(lat, lon)
