"""Read the elements of an OSM file that have a house number, each with one point."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import osmium
from osmium.filter import IdFilter, KeyFilter

from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.houses import STEPS_PER_DEGREE
from geolinker.gazetteer.ids import NODE, RELATION, WAY, element_id
from geolinker.ingest.reading.osm_files import Extract, listed

_NUMBER = "addr:housenumber"
_METRES_PER_STEP = 1000 * KM_PER_DEGREE / STEPS_PER_DEGREE
_WIDEST_M = 5000  # anything wider has a corner on the other side of the antimeridian, or is no house


class Tags(NamedTuple):
    number: str
    street: str  # or the hamlet, where houses are numbered by that
    postcode: str
    town: str
    is_tenant: bool  # a shop or an office, and not the building or its door


class Position(NamedTuple):
    lat: int  # these two are in steps of a degree
    lon: int
    radius_m: int


class House(NamedTuple):
    element: int
    version: int
    tags: Tags
    position: Position | None


def read_houses(extract: Extract) -> Iterator[House]:
    outlined: dict[int, list[House]] = {}  # the relations, by a way of their outline
    for relation in extract.objects(RELATION, KeyFilter(_NUMBER)):
        house = _house(RELATION, relation, None)
        outer = (m.ref for m in listed(relation.members) if m.type == "w" and m.role != "inner")
        if way := next(outer, None):
            outlined.setdefault(way, []).append(house)
        else:
            yield house
    outlines = np.array(sorted(outlined), np.int64)

    is_mapped = extract.is_large and "sparse_mmap_array" in osmium.index.map_types()
    index = osmium.index.create_map("sparse_mmap_array" if is_mapped else "sparse_mem_array")
    handler = osmium.NodeLocationsForWays(index)
    handler.ignore_errors()
    if extract.is_large:  # of a building's many nodes, only two are needed
        needed = osmium.IdTracker()
        for ways in (extract.objects(WAY, KeyFilter(_NUMBER)), extract.with_ids(WAY, outlines)):
            for node in (corner.ref for way in ways for corner in _corners(way) if corner.ref > 0):
                needed.add_node(node)
        list(extract.objects(NODE, needed.id_filter(), handler, IdFilter([])))

    for node in extract.objects(NODE, *([] if extract.is_large else [handler]), KeyFilter(_NUMBER)):
        at = node.location
        yield _house(NODE, node, Position(at.y, at.x, 0) if at.valid() else None)
    for way in extract.objects(WAY, KeyFilter(_NUMBER), handler):
        yield _house(WAY, way, _middle(way))
    middles = {way.id: _middle(way) for way in extract.with_ids(WAY, outlines, handler)}
    for way_id, houses in outlined.items():
        yield from (house._replace(position=middles.get(way_id)) for house in houses)


def _house(element_type: int, element: Any, position: Position | None) -> House:
    get = element.tags.get
    tags = Tags(
        number=get(_NUMBER),
        street=get("addr:street") or get("addr:place") or "",
        postcode=get("addr:postcode") or "",
        town=get("addr:city") or "",
        is_tenant=get("building") is None and get("name") is not None,
    )
    return House(element_id(element_type, element.id), element.version, tags, position)


def _corners(way: Any) -> list[Any]:
    """Its first node, and the one halfway round."""
    nodes = way.nodes
    return [nodes[0], nodes[count // 2]] if (count := len(nodes)) else []


def _middle(way: Any) -> Position | None:
    known = [(at.y, at.x) for corner in _corners(way) if (at := corner.location).valid()]
    if not known:
        return None
    (lat, lon), (other_lat, other_lon) = known[0], known[-1]
    across = (other_lon - lon) * math.cos(math.radians(lat / STEPS_PER_DEGREE))
    metres = math.hypot(other_lat - lat, across) * _METRES_PER_STEP
    if metres > _WIDEST_M:
        return Position(lat, lon, _WIDEST_M)
    return Position((lat + other_lat) // 2, (lon + other_lon) // 2, math.ceil(metres / 2))
