"""A map drawn from the gazetteer alone: its coasts, borders, main lines and names."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt
import shapely

from geolinker.documents.credit import ALL_CREDITS, CREDIT, WORLD_CREDIT
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Place
from geolinker.kinds import Kind
from geolinker.maps.basemaps import Basemap, Label, MapSource, Shape, View

_Parts = npt.NDArray[np.object_]  # single polygons and lines

_STEPS = 1_200  # across the view: about one a pixel
_CLIP_MARGIN = 0.02  # of the view, so that a cut edge is never taken for a boundary
# The world's outlines may be a kilometre off, and in a narrower view would put a harbour in the sea.
_NARROWEST_WORLD_VIEW = 0.3
_WIDEST_EXTRACT_VIEW = 6  # in a wider one, the world's outlines do as well and load sooner
_SAME_LINE_DEGREES = 0.03  # a line of the world's this near an extract's is the same border or river
_INLAND_SHARE = 0.98  # of a view; the outlines of neighbouring countries leave slivers between them
_LINE, _AREA = 1, 2  # dimensions


class _Layer(NamedTuple):
    name: str
    kinds: tuple[Kind, ...]
    limit: int
    widest_view: float = 360  # degrees; in a wider view the layer would be scattered crumbs
    is_outline: bool = False  # whether only the edges of its areas are drawn


_SETTLEMENTS = (Kind.CITY, Kind.TOWN, Kind.VILLAGE)
_BUILDINGS = (Kind.CASTLE, Kind.TEMPLE, Kind.SHRINE, Kind.CHURCH, Kind.MUSEUM, Kind.UNIVERSITY)
_LANDMARKS = (Kind.STATION, Kind.AIRPORT, Kind.MOUNTAIN, Kind.LAKE, Kind.PARK, Kind.SQUARE, *_BUILDINGS)

_COUNTRIES = _Layer("country", (Kind.COUNTRY,), 300)
_EXTRACTS_LAND = _Layer("land", (Kind.COUNTRY, Kind.STATE, Kind.ISLAND), 120)
# What lies on the land, from the bottom up.
_SHAPES = (
    _Layer("green", (Kind.PARK, Kind.FOREST, Kind.CEMETERY), 120, 0.5),
    _Layer("division", (Kind.COUNTY, Kind.MUNICIPALITY, *_SETTLEMENTS), 120, 1.5, is_outline=True),
    _Layer("state", (Kind.STATE,), 300, 25, is_outline=True),
    _Layer("building", (*_BUILDINGS, Kind.BUILDING, Kind.MARKET, Kind.THEATRE), 250, 0.05),
    _Layer("river", (Kind.RIVER,), 60, 40),
    _Layer("water", (Kind.LAKE,), 60),
    _Layer("street", (Kind.STREET,), 900, 0.25),
    _Layer("highway", (Kind.HIGHWAY,), 80, 3),
    _Layer("railway", (Kind.RAILWAY,), 50, 3),
)
# By falling priority: the page leaves out a name that would cover an earlier one.
_NAMES = (
    _Layer("country", (Kind.COUNTRY,), 60),
    _Layer("settlement", (Kind.CITY,), 50),
    _Layer("sea", (Kind.SEA,), 12),
    _Layer("settlement", (Kind.TOWN,), 50, 12),
    _Layer("settlement", (Kind.VILLAGE,), 40, 2),
    _Layer("region", (Kind.STATE,), 20, 25),
    _Layer("region", (Kind.MUNICIPALITY, Kind.SUBURB), 25, 1),
    _Layer("landmark", (*_LANDMARKS, Kind.HAMLET, Kind.NEIGHBOURHOOD), 50, 0.6),
    _Layer("landmark", (Kind.STREET,), 30, 0.04),
    _Layer("landmark", (), 12, 0.6),  # of any kind, so that no view with a place in it is blank
)


def sources_of(gazetteer: Gazetteer) -> list[MapSource]:
    types = {source.type for _, info in gazetteer.infos() for source in info.sources}
    sources: list[MapSource] = ["osm"] if "osm" in types else []
    return [*sources, "world"] if gazetteer.has_world else sources


def credit_of(gazetteer: Gazetteer) -> str:
    """The credits of all the public sources that it holds."""
    match sources_of(gazetteer):
        case ["osm", "world"]:
            return ALL_CREDITS
        case ["osm"]:
            return CREDIT
        case ["world"]:
            return WORLD_CREDIT
    return ""


def basemap(gazetteer: Gazetteer, view: View) -> Basemap:
    """What orients a reader in this view."""
    with gazetteer.snapshot():
        drawing = _Drawing(gazetteer, view)
        is_empty = view.west >= view.east or view.south >= view.north
        return Basemap(
            view=view,
            shapes=[] if is_empty else list(drawing.shapes()),
            labels=[] if is_empty else list(drawing.labels()),
            has_sea=drawing.uses_world,
            sources=sources_of(gazetteer),
            attribution=credit_of(gazetteer),
        )


def geojson(geometry: shapely.Geometry) -> dict[str, Any]:
    return msgspec.json.decode(shapely.to_geojson(geometry), type=dict[str, Any])


class _Drawing:
    def __init__(self, gazetteer: Gazetteer, view: View) -> None:
        self._gazetteer, self._box, self._width = gazetteer, Box(*view), view.east - view.west
        self._step = self._width / _STEPS
        self.uses_world = gazetteer.has_world and self._width >= _NARROWEST_WORLD_VIEW
        self._uses_extracts = not self.uses_world or self._width <= _WIDEST_EXTRACT_VIEW

    def shapes(self) -> Iterator[Shape]:
        if self.uses_world:
            yield from self._countries()
        elif self._is_inland():  # as "land", the extract would look like an island
            borders = self._parts(_EXTRACTS_LAND._replace(is_outline=True), world=False)
            yield from self._shapes("border", borders)
        else:
            yield from self._shapes("land", self._parts(_EXTRACTS_LAND, world=False))
        for layer in _SHAPES:
            if self._width <= layer.widest_view:
                own, worlds = self._parts(layer, world=False), self._parts(layer, world=True)
                yield from self._shapes(layer.name, self._joined(own, worlds))

    def labels(self) -> Iterator[Label]:
        for layer in _NAMES:
            if self._width <= layer.widest_view:
                for place in self._named(layer):
                    yield Label(layer.name, place.name, round(place.lat, 5), round(place.lon, 5))

    def _is_inland(self) -> bool:
        """Whether the world has no coast in the view."""
        if not self._gazetteer.has_world:
            return False
        found = self._gazetteer.shapes_in(
            self._box, kinds=_COUNTRIES.kinds, limit=_COUNTRIES.limit, world=True
        )
        land = shapely.area(shapely.clip_by_rect(np.array(found, object), *self._box)).sum()
        return bool(land >= _INLAND_SHARE * shapely.box(*self._box).area)

    def _countries(self) -> Iterator[Shape]:
        """The coasts are always the world's, since OpenStreetMap's countries take in their waters."""
        land = self._parts(_COUNTRIES, world=True)
        own_borders = self._parts(_COUNTRIES._replace(is_outline=True), world=False)
        if len(own_borders):
            yield from self._shapes("ground", land)
            yield from self._shapes("border", self._joined(own_borders, _edges(land)))
        else:
            yield from self._shapes("land", land)

    def _parts(self, layer: _Layer, *, world: bool) -> _Parts:
        """Cut to the view, and with no more detail than it shows."""
        is_used = self.uses_world if world else self._uses_extracts
        found = (
            self._gazetteer.shapes_in(self._box, kinds=layer.kinds, limit=layer.limit, world=world)
            if is_used
            else []
        )
        parts = _single(np.array(found, object))
        west, south, east, north = shapely.bounds(parts).T
        parts = parts[
            np.maximum(east - west, north - south) > self._step * (shapely.get_dimensions(parts) == _AREA)
        ]
        margin = self._width * _CLIP_MARGIN
        frame = np.add(self._box, [-margin, -margin, margin, margin])
        clipped = _single(shapely.clip_by_rect(_edges(parts) if layer.is_outline else parts, *frame))
        return _single(shapely.simplify(clipped, self._step, preserve_topology=False))

    def _joined(self, own: _Parts, worlds: _Parts) -> _Parts:
        """An extract's shapes, and the world's wherever the extract does not have the same, more exactly."""
        if len(own) and len(worlds):
            rough = shapely.simplify(own, _SAME_LINE_DEGREES / 3)
            nearby = shapely.union_all(shapely.buffer(rough, _SAME_LINE_DEGREES, quad_segs=2))
            is_line = shapely.get_dimensions(worlds) == _LINE
            lines, areas = shapely.difference(worlds[is_line], nearby), worlds[~is_line]
            worlds = _single(
                np.concatenate([lines, areas[~shapely.intersects(shapely.centroid(areas), nearby)]])
            )
        return np.concatenate([own, worlds])

    def _shapes(self, layer: str, parts: _Parts) -> Iterator[Shape]:
        digits = math.ceil(-math.log10(self._step / 2))
        # Oriented so that overlaps fill, and holes do not.
        parts = shapely.transform(shapely.orient_polygons(parts), lambda points: points.round(digits))
        dimensions = shapely.get_dimensions(parts)
        for combine, dimension in ((shapely.multipolygons, _AREA), (shapely.multilinestrings, _LINE)):
            if (dimensions == dimension).any():
                yield Shape(layer, geojson(combine(parts[dimensions == dimension])))

    def _named(self, layer: _Layer) -> list[Place]:
        places = self._gazetteer.in_box(self._box, kinds=layer.kinds, limit=layer.limit)
        if layer.name not in ("country", "region") or not self._uses_extracts:
            return places
        # An extract has only a stretch of its neighbours' borders, where a name would label the wrong side.
        geometries = self._gazetteer.geometries([place.id for place in places])
        return [place for place in places if shapely.get_dimensions(geometries[place.id]) != _LINE]


def _single(geometries: _Parts) -> _Parts:
    parts = shapely.get_parts(shapely.get_parts(geometries))
    return np.asarray(parts[(shapely.get_dimensions(parts) >= _LINE) & ~shapely.is_empty(parts)])


def _edges(parts: _Parts) -> _Parts:
    return _single(np.where(shapely.get_dimensions(parts) == _AREA, shapely.boundary(parts), parts))
