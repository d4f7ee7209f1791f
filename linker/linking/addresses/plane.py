"""A flat map in metres, which is true enough over the length of a street."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats
from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.records import Entries, Point

if TYPE_CHECKING:
    from shapely import Geometry

_METRES_PER_DEGREE = 1000 * KM_PER_DEGREE


class Plane:
    def __init__(self, around: Entries) -> None:
        self._origin = np.array([around["lon"][0], around["lat"][0]], float)
        self._scale = _METRES_PER_DEGREE * np.array([math.cos(math.radians(self._origin[1])), 1])

    def metres(self, lat: npt.ArrayLike, lon: npt.ArrayLike) -> Floats:
        """Rows of metres east and north."""
        return self._project(np.column_stack([lon, lat]))

    def shapes(self, geometries: Iterable["Geometry"]) -> npt.NDArray[np.object_]:
        import shapely

        return np.asarray(shapely.transform(list(geometries), self._project))

    def point(self, metres: Floats) -> Point:
        lon, lat = (self._origin + metres / self._scale).tolist()
        return Point(lat, (lon + 180) % 360 - 180)

    def _project(self, lon_lat: Floats) -> Floats:
        return np.asarray(((lon_lat - self._origin + 180) % 360 - 180) * self._scale)
