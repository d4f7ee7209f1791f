"""Measuring and thinning outlines."""

from typing import Any

import numpy as np
import shapely

from geolinker import distance
from geolinker.arrays import Floats

Shape = Any

# To the metre, as the shipped radii were measured.
KM_PER_DEGREE = round(distance.KM_PER_DEGREE, 3)
_GRID = 2**-11  # degrees, about 50 m; a power of two leaves most bytes of a coordinate zero
_MOST = 90  # the percentile that a radius covers
_MOST_MEDIANS = (
    3  # how far a radius may be, against the median distance, so that far islands do not stretch it
)
_DETAILS_ACROSS = 400  # that a map of a whole shape shows
_FINEST_DEGREES, _COARSEST_DEGREES = 0.002, 0.02


def km_between(lon: Any, lat: Any, other_lon: Any, other_lat: Any) -> Any:
    """With the longitude first, as shapes have it."""
    return distance.distance_km(lat, lon, other_lat, other_lon) * (KM_PER_DEGREE / distance.KM_PER_DEGREE)


def area_km2(shape: Shape) -> float:
    return float(shape.area * KM_PER_DEGREE**2 * np.cos(np.radians(shape.centroid.y)))


def samples(shape: Shape, count: int = 400) -> Floats:
    """About `count` points spread evenly over a shape, as rows of longitude and latitude."""
    parts = shapely.get_parts(shape)
    if shape.area:
        step, found = (shape.area / count) ** 0.5, []
        for part in parts[shapely.area(parts) >= step**2 / 4]:
            west, south, east, north = part.bounds
            x, y = np.meshgrid(
                np.arange(west + step / 2, east, step), np.arange(south + step / 2, north, step)
            )
            shapely.prepare(part)
            inside = shapely.contains_xy(part, x, y)
            found += zip(x[inside], y[inside], strict=True)
        return np.array(found) if found else shapely.get_coordinates(shapely.point_on_surface(parts))
    if shape.length:
        return shapely.get_coordinates(
            shapely.line_interpolate_point(shape, np.linspace(0, 1, count), normalized=True)
        )
    return shapely.get_coordinates(shape)


def mean_point(points: Floats) -> tuple[float, float]:
    """The mean longitude and latitude, also across the antimeridian."""
    lons, lats = points.T
    return float(np.degrees(np.angle(np.exp(1j * np.radians(lons)).mean()))), float(lats.mean())


def middle(shape: Shape) -> tuple[float, float]:
    """A point of the shape near its centre."""
    points = samples(shape)
    lon, lat = mean_point(points)
    if not shape.intersects(shapely.Point(lon, lat)):
        lon, lat = points[km_between(lon, lat, *points.T).argmin()].tolist()
    return lon, lat


def reach_km(lon: float, lat: float, points: Floats) -> float:
    """The radius that covers most of the points."""
    half, most = np.percentile(km_between(lon, lat, *points.T), [50, _MOST])
    return float(min(most, _MOST_MEDIANS * half))


def on_grid(shape: Shape) -> Shape:
    snapped = shapely.set_precision(shape, _GRID)
    return shape if snapped.is_empty else shapely.from_wkb(snapped.wkb)


def drawable(shape: Shape) -> Shape:
    """With no more detail than a map of the whole shape shows."""
    size = shape.area**0.5 or shape.length / 3
    return on_grid(shape.simplify(float(np.clip(size / _DETAILS_ACROSS, _FINEST_DEGREES, _COARSEST_DEGREES))))


def polygons(shape: Shape) -> Shape:
    """Without the stray lines and points that an overlay leaves."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))
