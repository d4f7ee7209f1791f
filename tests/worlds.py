"""Small worlds to ingest, from elements such as {"type": "node", "id": 1, "lat": 0, "lon": 0, "tags": {}}.

A way has "nodes", a list of node ids, or "points", a list of (lat, lon) for which nodes are made.
A relation has "members", a list of (type, id, role). Any element may have a "version".
"""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from msgspec.structs import replace
from osmium.osm import mutable

from geolinker.gazetteer.database import open_reader
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.manifest import LAYER_NAMES
from geolinker.gazetteer.records import Box, Place
from geolinker.gazetteer.schema import ARCHIVE, LAYER_TABLES, PLACE
from geolinker.gazetteer.spatial_search import windows_of
from geolinker.ingest.pipeline import ingest
from geolinker.names.columns import TagTable
from geolinker.names.index_keys import index_keys

Element = dict[str, Any]
Tags = Mapping[str, str]
Points = Sequence[tuple[float, float]]

_FIRST_MADE_NODE = 10**9
_MOST_POINTS = 1000
_OSM = "https://www.openstreetmap.org/"


def node(id: int, lat: float, lon: float, tags: Tags | None = None, **more_tags: str) -> Element:
    return {"type": "node", "id": id, "lat": lat, "lon": lon, "tags": {**(tags or {}), **more_tags}}


def way(id: int, points: Points, tags: Tags | None = None, **more_tags: str) -> Element:
    return {"type": "way", "id": id, "points": points, "tags": {**(tags or {}), **more_tags}}


def relation(
    id: int, members: Sequence[tuple[str, int, str]], tags: Tags | None = None, **more_tags: str
) -> Element:
    return {"type": "relation", "id": id, "members": members, "tags": {**(tags or {}), **more_tags}}


def square(lat: float, lon: float, half_side: float) -> Points:
    """A closed ring around a point, in degrees."""
    corners = [(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]
    return [(lat + north * half_side, lon + east * half_side) for north, east in corners]


def boundary(
    id: int, ring: Points, level: int, tags: Tags | None = None, *, label: int | None = None, **more_tags: str
) -> list[Element]:
    """An administrative boundary and its way, which has the same id. `label` is a node's id."""
    members = [("way", id, "outer"), *([("node", label, "label")] if label else [])]
    basics = {"type": "boundary", "boundary": "administrative", "admin_level": str(level)}
    return [way(id, ring), relation(id, members, {**basics, **(tags or {})}, **more_tags)]


def made_nodes(way: Element) -> list[int]:
    """The id of the node at each of its points."""
    first, points = _FIRST_MADE_NODE + way["id"] * _MOST_POINTS, list(map(tuple, way.get("points", ())))
    made = {point: first + index for index, point in enumerate(points)}
    return [made[point] for point in points]


def write_extract(elements: Iterable[Element], path: Path) -> Path:
    """Write a sorted OSM file in the format that the name gives."""
    nodes, ways, relations = [], [], []
    for element in elements:
        common = {"id": element["id"], "version": element.get("version", 1), "tags": element.get("tags", {})}
        common["visible"] = element.get("visible", True)
        if element["type"] == "node":
            nodes.append(mutable.Node(location=(element["lon"], element["lat"]), **common))
        elif element["type"] == "way":
            points, refs = element.get("points", ()), made_nodes(element)
            made = dict(zip(map(tuple, points), refs, strict=True))
            nodes += [
                mutable.Node(id=ref, version=1, location=(lon, lat)) for (lat, lon), ref in made.items()
            ]
            ways.append(mutable.Way(nodes=element.get("nodes") or refs, **common))
        else:
            members = [(kind[0], ref, role) for kind, ref, role in element["members"]]
            relations.append(mutable.Relation(members=members, **common))
    with osmium.SimpleWriter(str(path), overwrite=True) as writer:
        for group in (nodes, ways, relations):
            for item in sorted(group, key=lambda item: item.id):
                writer.add(item)
    return path


def build_gazetteer(elements: Iterable[Element], db: str | Path) -> str:
    """Ingest the elements into a file or a postgresql:// URL, and return that."""
    with tempfile.TemporaryDirectory() as folder:
        ingest([write_extract(elements, Path(folder, "world.osm.pbf"))], db)
    return str(db)


def all_places(db: str | Path) -> dict[str, Place]:
    """Every place, by the end of its URL: "node/1"."""
    with Gazetteer(db, world=False) as gazetteer:
        places = gazetteer.in_box(Box(-180, -90, 180, 90), limit=10**6)
    return {place.url.removeprefix(_OSM): place for place in places}


def groups(db: str | Path) -> dict[str, set[str]]:
    """The other members of each place's URL group."""
    return {key: {url.removeprefix(_OSM) for url in place.same_urls} for key, place in all_places(db).items()}


def rows(db: str | Path) -> dict[str, Any]:
    """Every row that a reader may read, and the counts, to compare two gazetteers byte for byte."""
    with closing(open_reader(db)) as reader:
        info = reader.begin()
        tables = [table.of(layer) for layer in LAYER_NAMES for table in LAYER_TABLES if table != ARCHIVE]
        found: dict[str, Any] = {
            table.name: {row[0]: row for row in reader.rows(table, list(table.columns))} for table in tables
        }
        boxes = [
            Box(west, -90, west + 0.05, 90)
            for west in {round(row[3], 1) for row in found["base_place"].values()}
        ]
        found["by position"] = [
            reader.most_prominent_shapes(PLACE.of("base"), windows_of(box, ()), 10**6)
            for box in sorted(boxes)
        ]
    return found | {"counts": {name: replace(layer, generation="") for name, layer in info.layers.items()}}


def contents(db: str | Path) -> dict[str, Any]:
    """All that a gazetteer answers from, to compare two of them."""
    with Gazetteer(db, world=False) as gazetteer:
        places = {place.id: place for place in all_places(db).values()}
        tags = gazetteer.tags(places)
        kinds = np.array([place.kind for place in places.values()], np.uint8)
        keys = sorted(set(index_keys(TagTable([tags[id] for id in places]), kinds).texts))
        entries, counts = gazetteer.entries(keys)
        return {
            "places": places,
            "tags": tags,
            "geometries": {id: shape.wkb for id, shape in gazetteer.geometries(places).items()},
            "entries": (entries.tobytes(), counts.tolist()),
            "similar": gazetteer.similar_names([key[1:] for key in keys[::20]], 5),
            "counts": (gazetteer.info().names, gazetteer.info().kinds, gazetteer.info().skipped),
        }
