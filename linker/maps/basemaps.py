"""The base map: the coasts, borders and names under a map's places. A saved page carries a few with it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import msgspec

MapSource = Literal["osm", "world"]
LatLon = tuple[float, float]

_MAP_LATITUDE = 85  # Mercator's square ends here
_NARROWEST_DEGREES = 0.05
_OVERVIEW_MARGIN = 2.5  # how many times as wide as its places an overview is, to fill any window
_MOST_OVERVIEWS = 20
# The widths in degrees of the closer views around the first places, and how many there may be of each.
_CLOSE_UPS = {30: 3, 5: 6, 0.8: 6}


class View(NamedTuple):
    """In degrees. It does not cross the antimeridian."""

    west: float
    south: float
    east: float
    north: float

    def holds(self, point: LatLon) -> bool:
        return self.south <= point[0] <= self.north and self.west <= point[1] <= self.east


class Shape(msgspec.Struct):
    layer: str
    geometry: dict[str, Any]  # GeoJSON


class Label(msgspec.Struct):
    layer: str
    name: str
    lat: float
    lon: float


class Basemap(msgspec.Struct, kw_only=True):
    view: View
    shapes: list[Shape]  # from the bottom up
    labels: list[Label]  # by falling priority
    has_sea: bool  # whether what is not land is sea, and not just beyond an extract
    sources: list[MapSource]
    attribution: str


DrawBasemap = Callable[[View], Basemap]


@runtime_checkable
class HasBasemap(Protocol):
    def basemap(self, view: View) -> Basemap: ...


def basemaps_for(maps: Sequence[Sequence[LatLon]], draw: DrawBasemap) -> list[Basemap]:
    """For a page with no server: the world, an overview of each map, and closer views of the first points."""
    points = [point for its_points in maps for point in its_points]
    if not points:
        return []
    views = [View(-180, -_MAP_LATITUDE, 180, _MAP_LATITUDE)]
    views += (view for its_points in maps[:_MOST_OVERVIEWS] for view in _overview(its_points))
    for width, most in _CLOSE_UPS.items():
        views += _covering(points, width, most)
    drawn = map(draw, dict.fromkeys(views))
    return [basemap for basemap in drawn if basemap.shapes or basemap.labels]


def _overview(points: Sequence[LatLon]) -> list[View]:
    """None where that of the world does as well."""
    if not points:
        return []
    lats, lons = zip(*points, strict=True)
    # Counted from 0 to 360, places on both sides of the antimeridian are close.
    lons = min(lons, tuple(lon % 360 for lon in lons), key=lambda each: max(each) - min(each))
    centre = ((min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2)
    height = (max(lats) - min(lats)) / max(math.cos(math.radians(centre[0])), 0.1)
    width = max(_OVERVIEW_MARGIN * max(max(lons) - min(lons), height), _NARROWEST_DEGREES)
    return _around(centre, width) if width < 180 else []


def _covering(points: Iterable[LatLon], width: float, most: int) -> Iterator[View]:
    middles: list[list[View]] = []
    for point in points:
        if len(middles) < most and not any(view.holds(point) for middle in middles for view in middle):
            middles.append(_around(point, width / 2))
            yield from _around(point, width)


def _around(centre: LatLon, width: float) -> list[View]:
    """About square on the screen. Across the antimeridian it is two, equally wide and so equally detailed."""
    lat, lon = centre[0], math.remainder(centre[1], 360)
    across, up = width / 2, width / 2 * math.cos(math.radians(lat))
    south, north = max(lat - up, -_MAP_LATITUDE), min(lat + up, _MAP_LATITUDE)
    if abs(lon) + across <= 180:
        return [View(lon - across, south, lon + across, north)]
    return [View(180 - width, south, 180, north), View(-180, south, width - 180, north)]
