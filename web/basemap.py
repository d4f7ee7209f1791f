"""A map drawn from the gazetteer alone: its boundaries, main lines and names."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import shapely

from geolinker.documents.credit import CREDIT
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Place
from geolinker.web.places import geojson

_STEPS = 1_500  # across the view: about one a pixel


class _Layer(NamedTuple):
    name: str
    kinds: tuple[Kind, ...]
    limit: int
    # The gazetteer finds a place by one point, and a long river's may lie far outside the view.
    # So the view is searched again at these magnifications, each time for fewer places.
    reach: tuple[int, ...] = (3,)
    widest_view: float = 360  # degrees; in a wider view the layer would be scattered crumbs


_SETTLEMENTS = (Kind.CITY, Kind.TOWN, Kind.VILLAGE)
_LANDMARKS = (
    Kind.STATION, Kind.AIRPORT, Kind.MOUNTAIN, Kind.LAKE, Kind.PARK, Kind.SQUARE, Kind.CASTLE,
    Kind.TEMPLE, Kind.SHRINE, Kind.CHURCH, Kind.MUSEUM, Kind.UNIVERSITY,
)  # fmt: skip

# From the bottom up.
_SHAPES = (
    _Layer("land", (Kind.COUNTRY, Kind.STATE, Kind.ISLAND), 120, (4, 32, 512)),
    _Layer("division", (Kind.COUNTY, Kind.MUNICIPALITY, *_SETTLEMENTS), 120, (4, 16), 4),
    _Layer("green", (Kind.PARK, Kind.FOREST, Kind.CEMETERY), 120, widest_view=0.5),
    _Layer("building", (*_LANDMARKS[6:], Kind.BUILDING, Kind.MARKET, Kind.THEATRE), 250, (), 0.05),
    _Layer("water", (Kind.LAKE, Kind.BAY), 60, (4, 16)),
    _Layer("river", (Kind.RIVER,), 80, (4, 16, 64), 6),
    _Layer("street", (Kind.STREET,), 900, widest_view=0.25),
    _Layer("highway", (Kind.HIGHWAY,), 80, (4, 16), 6),
    _Layer("railway", (Kind.RAILWAY,), 50, (4, 16), 6),
)
# By falling priority: the page leaves out a name that would cover an earlier one.
_NAMES = (
    _Layer("region", (Kind.COUNTRY,), 30, ()),
    _Layer("settlement", _SETTLEMENTS, 60, ()),
    _Layer("region", (Kind.STATE, Kind.MUNICIPALITY, Kind.SUBURB), 25, ()),
    _Layer("landmark", (*_LANDMARKS, Kind.HAMLET, Kind.NEIGHBOURHOOD), 50, (), 0.6),
    _Layer("landmark", (Kind.STREET,), 30, (), 0.04),
    _Layer("landmark", (), 12, (), 0.6),  # of any kind, so that no view with a place in it is blank
)


class Shape(msgspec.Struct):
    layer: str
    geometry: dict[str, Any]  # GeoJSON


class Label(msgspec.Struct):
    layer: str
    name: str
    lat: float
    lon: float


class Basemap(msgspec.Struct):
    shapes: list[Shape]
    labels: list[Label]
    attribution: str = CREDIT


def basemap(gazetteer: Gazetteer, view: Box) -> Basemap:
    """What orients a reader in this view, which does not cross the antimeridian."""
    if view.west >= view.east or view.south >= view.north:
        return Basemap([], [])
    width = view.east - view.west
    with gazetteer.snapshot():
        shapes = [
            Shape(layer.name, geojson(geometry))
            for layer in _SHAPES
            if width <= layer.widest_view
            for geometry in _drawn(gazetteer, layer, view)
        ]
        labels = [
            Label(layer.name, place.name, place.lat, place.lon)
            for layer in _NAMES
            if width <= layer.widest_view
            for place in _named(gazetteer, layer, view)
        ]
    return Basemap(shapes, labels)


def _named(gazetteer: Gazetteer, layer: _Layer, view: Box) -> list[Place]:
    places = gazetteer.in_box(view, kinds=layer.kinds, limit=layer.limit)
    if layer.name != "region":
        return places
    # An extract has only a stretch of its neighbours' borders, and a name there would label the wrong side.
    geometries = gazetteer.geometries([place.id for place in places])
    return [place for place in places if shapely.get_dimensions(geometries[place.id]) != 1]


def _drawn(gazetteer: Gazetteer, layer: _Layer, view: Box) -> Iterator[shapely.Geometry]:
    searches = [(view, layer.limit)] + [(_magnified(view, times), layer.limit // 3) for times in layer.reach]
    ids = {
        place.id for box, limit in searches for place in gazetteer.in_box(box, kinds=layer.kinds, limit=limit)
    }
    parts = shapely.get_parts(shapely.get_parts(list(gazetteer.geometries(ids).values())))
    parts = parts[(shapely.get_dimensions(parts) > 0) & shapely.intersects(shapely.box(*view), parts)]
    step = (view.east - view.west) / _STEPS
    # Clipped well outside the view, so that the cut edge is never taken for a boundary.
    clipped = shapely.get_parts(shapely.clip_by_rect(parts, *_magnified(view, 1.5)))
    simple = shapely.get_parts(shapely.simplify(clipped, step, preserve_topology=False))
    # Oriented so that overlaps fill, and holes do not.
    simple = shapely.orient_polygons(simple[~shapely.is_empty(simple)])
    dimensions = shapely.get_dimensions(simple)
    for combine, dimension in ((shapely.multipolygons, 2), (shapely.multilinestrings, 1)):
        if (dimensions == dimension).any():
            yield combine(simple[dimensions == dimension])


def _magnified(view: Box, times: float) -> Box:
    across, up = ((view.east - view.west) * (times - 1) / 2, (view.north - view.south) * (times - 1) / 2)
    return Box(
        max(view.west - across, -180),
        max(view.south - up, -90),
        min(view.east + across, 180),
        min(view.north + up, 90),
    )
