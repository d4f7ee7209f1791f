"""Distances on the globe."""

import math

import numpy as np
import numpy.typing as npt

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = math.radians(EARTH_RADIUS_KM)


def distance_km(
    lat: npt.ArrayLike, lon: npt.ArrayLike, other_lat: npt.ArrayLike, other_lon: npt.ArrayLike
) -> npt.NDArray[np.float64]:
    """The great-circle distance between points in degrees. Arrays broadcast."""
    lat, lon, other_lat, other_lon = (
        np.radians(angle, dtype=float) for angle in (lat, lon, other_lat, other_lon)
    )
    across = np.cos(lat) * np.cos(other_lat) * np.sin((other_lon - lon) / 2) ** 2
    haversine = np.sin((other_lat - lat) / 2) ** 2 + across
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1))))
