"""Measuring and thinning outlines."""

from typing import Any

import numpy as np
import numpy.typing as npt
import shapely

Shape = Any
Floats = npt.NDArray[np.float64]

KM_PER_DEGREE = 111.195
_GRID = 2**-11  # degrees, about 50 m; a power of two leaves most bytes of a coordinate zero
_MOST = 90  # the percentile that a radius covers


def km_between(lon: Any, lat: Any, other_lon: Any, other_lat: Any) -> Any:
    across, up = np.radians(other_lon - lon), np.radians(other_lat - lat)
    half = (
        np.sin(up / 2) ** 2
        + np.cos(np.radians(lat)) * np.cos(np.radians(other_lat)) * np.sin(across / 2) ** 2
    )
    return KM_PER_DEGREE * np.degrees(2 * np.arcsin(np.sqrt(np.minimum(half, 1))))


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
    lon = np.degrees(np.angle(np.exp(1j * np.radians(points[:, 0])).mean()))
    return float(lon), float(points[:, 1].mean())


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
    return float(min(most, 3 * half))  # far islands do not stretch it


def on_grid(shape: Shape) -> Shape:
    snapped = shapely.set_precision(shape, _GRID)
    return shape if snapped.is_empty else shapely.from_wkb(snapped.wkb)


def drawable(shape: Shape) -> Shape:
    """With no more detail than a map of the whole shape shows."""
    size = shape.area**0.5 or shape.length / 3
    return on_grid(shape.simplify(float(np.clip(size / 400, 0.002, 0.02))))


def polygons(shape: Shape) -> Shape:
    """Without the stray lines and points that an overlay leaves."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))
