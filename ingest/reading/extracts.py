"""Read the named elements of OSM files, with their shapes.

Each file is read by itself and in any order of ids, so extracts need no merging. Relations are put together
last, from the newest version of each member that any file holds.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any

import osmium
import shapely
from osmium.filter import EmptyTagFilter, GeoInterfaceFilter, IdFilter, KeyFilter

from geolinker.arrays import Indexes
from geolinker.gazetteer.ids import NODE, RELATION, WAY, element_id
from geolinker.ingest.elements import POINT_WKB, Batch, Raw, batched
from geolinker.ingest.reading.geometry import multi_wkb, stretch_wkb
from geolinker.ingest.reading.osm_files import Extract, listed, naming_damage
from geolinker.ingest.reading.relations import Relations
from geolinker.ingest.reading.tags import NAMING_KEYS, is_named
from geolinker.ingest.spool import Spool

_BYTES_A_PART = 1200 * 2**20  # of PBF, whose needed positions take up to about as much memory
_MOST_PARTS = 4  # each reads the file five times


def read_extracts(
    extracts: Sequence[Extract], relations: Callable[[], Relations], spool: Spool
) -> Iterator[Batch]:
    """Every version of every named node and way, and the newest of each named relation.

    `relations` is asked as late as possible, since they may be being read meanwhile.
    """
    for extract in extracts:
        with naming_damage(extract.name):
            yield from (_read_large if extract.is_large else _read_small)(extract, relations, spool)
    yield from batched(RELATION, relations().outlined(spool))


def _read_small(extract: Extract, relations: Callable[[], Relations], spool: Spool) -> Iterator[Batch]:
    locations = _Locations(extract)
    yield from batched(NODE, _named_nodes(extract, locations.handler))
    yield from batched(WAY, locations.named_ways())
    relations().add_members(locations.members(*relations().members), spool)


def _read_large(extract: Extract, relations: Callable[[], Relations], spool: Spool) -> Iterator[Batch]:
    """Hold only the positions that are needed, and for a part of the ways at a time."""
    yield from batched(NODE, _named_nodes(extract))
    parts = min(math.ceil(extract.path.stat().st_size / _BYTES_A_PART), _MOST_PARTS)
    for part in range(parts):
        nodes, ways = (ids[ids % parts == part] for ids in relations().members)
        locations = _Locations(extract, part, parts)
        locations.load_needed(nodes, ways)
        yield from batched(WAY, locations.named_ways())
        relations().add_members(locations.members(nodes, ways), spool)


def _named_nodes(extract: Extract, *handlers: Any) -> Iterator[Raw]:
    # The last filter copies a node's tags several times faster than Python can.
    filters = EmptyTagFilter(), KeyFilter(*NAMING_KEYS), GeoInterfaceFilter(drop_invalid_geometries=False)
    for node in extract.objects(NODE, *handlers, *filters):
        if feature := getattr(node, "__geo_interface__", None):
            tags, position = feature["properties"], feature["geometry"]["coordinates"]
        else:
            tags, position = dict(listed(node.tags)), None
        if is_named(tags):
            yield element_id(NODE, node.id), node.version, extract.number, tags, position


class _Locations:
    """Positions of an extract's nodes, and the shapes that they give the ways whose ids are of one part."""

    def __init__(self, extract: Extract, part: int = 0, parts: int = 1) -> None:
        self._extract, self._part, self._parts = extract, part, parts
        # A mapping grows in place where a vector is copied, but only Linux has one.
        is_mapped = extract.is_large and "sparse_mmap_array" in osmium.index.map_types()
        self._index = osmium.index.create_map("sparse_mmap_array" if is_mapped else "sparse_mem_array")
        self.handler = osmium.NodeLocationsForWays(self._index)
        self.handler.ignore_errors()
        self._factory = osmium.geom.WKBFactory()

    def load_needed(self, member_nodes: Indexes, member_ways: Indexes) -> None:
        """Most nodes only outline unnamed buildings and roads."""
        needed = osmium.IdTracker()
        for way in self._ways_of_part():
            if "name" in way.tags or is_named(dict(listed(way.tags))):
                needed.add_references(way)
        for way in self._extract.with_ids(WAY, member_ways):
            needed.add_references(way)
        for node in member_nodes[member_nodes >= 0].tolist():
            needed.add_node(node)
        list(self._extract.objects(NODE, needed.id_filter(), self.handler, IdFilter([])))

    def named_ways(self) -> Iterator[Raw]:
        for way in self._ways_of_part(self.handler):
            if is_named(tags := dict(listed(way.tags))):
                yield element_id(WAY, way.id), way.version, self._extract.number, tags, self._line(way)

    def members(self, nodes: Indexes, ways: Indexes) -> Iterator[tuple[int, int, bytes]]:
        """The id, version and WKB of those that the extract has. The index does not know a node's version."""
        for way in self._extract.with_ids(WAY, ways, self.handler):
            if line := self._line(way):
                yield element_id(WAY, way.id), way.version, line
        # The handler sorts its index when it first sees a way, and the file may have none.
        osmium.apply(osmium.io.Reader(osmium.io.FileBuffer(b"w1\n", "opl")), self.handler)
        for node in nodes.tolist():
            if position := self._position(node):
                yield element_id(NODE, node), self._extract.number, POINT_WKB.pack(1, 1, *position)

    def _ways_of_part(self, *handlers: Any) -> Iterator[Any]:
        ways = self._extract.objects(WAY, KeyFilter(*NAMING_KEYS), *handlers)
        return ways if self._parts == 1 else (way for way in ways if way.id % self._parts == self._part)

    def _position(self, node: int) -> tuple[float, float] | None:
        if node < 0:
            return self._unsaved_position(node)
        with suppress(KeyError):
            if (location := self._index.get(node)).valid():
                return location.lon, location.lat
        return None

    def _line(self, way: Any) -> bytes | None:
        """A whole way is a LineString, and a clipped one a collection of the stretches that are left."""
        try:
            return bytes.fromhex(self._factory.create_linestring(way))
        except (osmium.InvalidLocationError, RuntimeError):
            return self._stretches(way)

    def _stretches(self, way: Any) -> bytes | None:
        positions = [
            (node.lon, node.lat) if node.location.valid() else self._unsaved_position(node.ref)
            for node in listed(way.nodes)
        ]
        pieces = [
            stretch_wkb([position for position, _ in groupby(run) if position])
            for is_known, run in groupby(positions, bool)
            if is_known
        ]
        if all(positions) or not pieces:
            return pieces[0] if pieces else None
        return multi_wkb(shapely.GeometryType.GEOMETRYCOLLECTION, pieces)

    def _unsaved_position(self, node: int) -> tuple[float, float] | None:
        return self._unsaved.get(node) if node < 0 else None

    @cached_property
    def _unsaved(self) -> dict[int, tuple[float, float]]:
        """Nodes made in an editor have negative ids, which osmium's index does not take."""
        nodes = self._extract.objects(NODE)
        return {node.id: (node.lon, node.lat) for node in nodes if node.id < 0 and node.location.valid()}
