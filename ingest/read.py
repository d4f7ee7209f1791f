"""Read the named elements of OSM files, with their shapes.

Each file is read by itself and in any order of ids, so extracts need no merging. Relations are put together
last, from the newest version of each member that any file holds.
"""

import struct
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, islice
from typing import Any

import msgspec
import numpy as np
import osmium
import shapely
from osmium.filter import EmptyTagFilter, GeoInterfaceFilter, IdFilter, KeyFilter

from geolinker.gazetteer.ids import NODE, RELATION, TYPE_LETTERS, WAY, element_id
from geolinker.ingest.elements import Batch, Member, Outline, Raw, batched, run_starts
from geolinker.ingest.osm_files import Extract, naming_damage
from geolinker.ingest.spool import Spool
from geolinker.ingest.tags import NAMING_KEYS, is_named

_TYPES = {letter: number for number, letter in enumerate(TYPE_LETTERS)}
_MADE_OF_RELATIONS = ("route_master", "superroute", "route", "public_transport", "site", "waterway")
_NOT_AN_OUTLINE = ("tributary", "platform", "stop")
_DEEPEST_NESTING = 3
_COLLECTION_HEADER = struct.Struct("<BII")


class _Relation(msgspec.Struct, array_like=True):
    version: int
    source: int
    tags: dict[str, str]
    members: list[Member]


def read_extracts(extracts: Sequence[Extract], spool: Spool) -> Iterator[Batch]:
    """Every version of every named node and way, and the newest of each named relation."""
    relations = _Relations(spool)
    for extract in extracts:
        with naming_damage(extract.name):
            relations.read(extract)
    node_ids, way_ids = relations.wanted_members()
    for extract in extracts:
        with naming_damage(extract.name):
            locations = _Locations(extract)
            yield from batched(NODE, locations.load_nodes(node_ids, way_ids))
            yield from batched(WAY, locations.named_ways())
            relations.add_members(locations, node_ids, way_ids)
            del locations
    yield from batched(RELATION, relations.named())


def _listed(view: Any) -> Iterator[Any]:
    # Running off the end of one of osmium's lists throws a C++ exception, which costs more than the list.
    return islice(view, len(view))


class _Locations:
    """The positions of one extract's nodes, and the shapes that they give its ways."""

    def __init__(self, extract: Extract) -> None:
        self.extract = extract
        # A mapping grows in place where a vector is copied, but only Linux has one.
        is_mapped = extract.is_large and "sparse_mmap_array" in osmium.index.map_types()
        self._index = osmium.index.create_map("sparse_mmap_array" if is_mapped else "sparse_mem_array")
        self._handler = osmium.NodeLocationsForWays(self._index)
        self._handler.ignore_errors()
        self._factory = osmium.geom.WKBFactory()

    def load_nodes(self, member_nodes: set[int], member_ways: set[int]) -> Iterator[Raw]:
        """Store the positions, and meanwhile yield the named nodes."""
        extract, storing = self.extract, [self._handler]
        if extract.is_large:  # most nodes only outline unnamed buildings and roads
            needed = self._needed_nodes(member_nodes, member_ways)
            for _ in extract.objects(NODE, needed.id_filter(), self._handler, IdFilter([])):
                pass
            storing, needed = [], None
        for node in extract.objects(
            NODE, *storing, EmptyTagFilter(), KeyFilter(*NAMING_KEYS), GeoInterfaceFilter()
        ):
            feature = node.__geo_interface__
            if is_named(tags := feature["properties"]):
                yield (
                    element_id(NODE, node.id),
                    node.version,
                    extract.number,
                    tags,
                    feature["geometry"]["coordinates"],
                )
        # The handler sorts its index when it first sees a way, and a file may have none.
        osmium.apply(osmium.io.Reader(osmium.io.FileBuffer(b"w1\n", "opl")), self._handler)

    def named_ways(self) -> Iterator[Raw]:
        for way in self.extract.objects(WAY, KeyFilter(*NAMING_KEYS), self._handler):
            if is_named(tags := dict(_listed(way.tags))):
                yield element_id(WAY, way.id), way.version, self.extract.number, tags, self._line(way)

    def lines(self, ids: set[int]) -> Iterator[tuple[int, int, bytes]]:
        for way in self.extract.with_ids(WAY, ids, self._handler):
            if line := self._line(way):
                yield way.id, way.version, line

    def position(self, node: int) -> tuple[float, float] | None:
        if node < 0:
            return self._unsaved.get(node)
        with suppress(KeyError):
            if (location := self._index.get(node)).valid():
                return location.lon, location.lat
        return None

    def _needed_nodes(self, member_nodes: set[int], member_ways: set[int]) -> Any:
        needed = osmium.IdTracker()
        for node in member_nodes:
            needed.add_node(max(node, 0))
        for way in self.extract.objects(WAY, KeyFilter(*NAMING_KEYS)):
            if "name" in way.tags or is_named(dict(_listed(way.tags))):
                needed.add_references(way)
        for way in self.extract.with_ids(WAY, member_ways):
            needed.add_references(way)
        return needed

    def _line(self, way: Any) -> bytes | None:
        """A whole way is a LineString, and a clipped one a collection of the stretches that are left."""
        with suppress(osmium.InvalidLocationError, RuntimeError):
            return bytes.fromhex(self._factory.create_linestring(way))
        positions = [
            (node.lon, node.lat)
            if node.location.valid()
            else self.position(node.ref)
            if node.ref < 0
            else None
            for node in _listed(way.nodes)
        ]
        stretches = [
            [position for position, _ in groupby(run)]
            for is_known, run in groupby(positions, bool)
            if is_known
        ]
        pieces: list[bytes] = [
            (shapely.LineString(stretch) if len(stretch) > 1 else shapely.Point(stretch[0])).wkb
            for stretch in stretches
        ]
        if all(positions) or not pieces:
            return pieces[0] if pieces else None
        return _COLLECTION_HEADER.pack(1, shapely.GeometryType.GEOMETRYCOLLECTION, len(pieces)) + b"".join(
            pieces
        )

    @cached_property
    def _unsaved(self) -> dict[int, tuple[float, float]]:
        """Nodes made in an editor have negative ids, which osmium's index does not take."""
        nodes = self.extract.objects(NODE)
        return {node.id: (node.lon, node.lat) for node in nodes if node.id < 0 and node.location.valid()}


class _Relations:
    """The newest version of each relation, and the shapes of their members."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._packed: dict[int, tuple[int, bytes]] = {}
        self._named: set[int] = set()
        self._points: dict[int, tuple[float, float]] = {}
        self._lines = array("q")  # rows of way id, version, whether it is whole, offset and size
        self._decode = msgspec.msgpack.Decoder(_Relation).decode

    def read(self, extract: Extract) -> None:
        for found in extract.objects(RELATION):
            relation_id, version = element_id(RELATION, found.id), found.version
            if version < self._packed.get(relation_id, (0,))[0]:
                continue
            tags = dict(_listed(found.tags))
            named = is_named(tags)
            (self._named.add if named else self._named.discard)(relation_id)
            members = []
            if named or tags.get("type") in ("route", "multilinestring"):
                members = [
                    (element_id(_TYPES[member.type], member.ref), member.role)
                    for member in _listed(found.members)
                ]
            self._packed[relation_id] = (
                version,
                msgspec.msgpack.encode((version, extract.number, tags, members)),
            )

    def wanted_members(self) -> tuple[set[int], set[int]]:
        wanted: tuple[set[int], set[int]] = set(), set()
        for relation_id in self._named:
            for member in self._flattened(self._get(relation_id))[0]:
                wanted[member % 4].add(member // 4)
        return wanted

    def add_members(self, locations: _Locations, node_ids: set[int], way_ids: set[int]) -> None:
        for way, version, line in locations.lines(way_ids):
            is_whole = line[1] != shapely.GeometryType.GEOMETRYCOLLECTION
            self._lines.extend((element_id(WAY, way), version, is_whole, *self._spool.put(line)))
        for node in node_ids:
            if position := locations.position(node):
                self._points[element_id(NODE, node)] = position

    def named(self) -> Iterator[Raw]:
        lines = np.array(self._lines, np.int64).reshape(-1, 5)
        lines = lines[np.lexsort((-lines[:, 3], -lines[:, 2], -lines[:, 1], lines[:, 0]))]
        lines = lines[run_starts(lines[:, 0])]
        way_ids = np.r_[lines[:, 0], np.iinfo(np.int64).max]
        for relation_id in sorted(self._named):
            relation = self._get(relation_id)
            roles, is_whole = self._flattened(relation)
            ways = np.array([member for member in roles if member % 4 == WAY], np.int64)
            positions = way_ids.searchsorted(ways)
            held = lines[positions[way_ids[positions] == ways]]
            outline = Outline(
                relation.members,
                [(self._spool.get(offset, size), roles[way]) for way, _, _, offset, size in held.tolist()],
                [(*self._points[member], role) for member, role in roles.items() if member in self._points],
                is_whole and len(held) == len(ways) and bool(held[:, 2].all()),
            )
            yield relation_id, relation.version, relation.source, relation.tags, outline

    def _get(self, relation_id: int) -> _Relation:
        return self._decode(self._packed[relation_id][1])

    def _flattened(self, relation: _Relation) -> tuple[dict[int, str], bool]:
        """The role of each node and way that shapes a relation, and whether no sub-relation is missing."""
        roles: dict[int, str] = {}
        seen, is_whole, layer = set(), True, [relation]
        for _ in range(_DEEPEST_NESTING):
            children = []
            for parent in layer:
                for member, role in parent.members:
                    if member % 4 != RELATION:
                        roles.setdefault(member, role)
                    elif member not in seen and _shapes_parent(parent, role):
                        seen.add(member)
                        is_whole = is_whole and member in self._packed
                        children += [self._get(member)] if member in self._packed else []
            layer = children
        return roles, is_whole


def _shapes_parent(parent: _Relation, role: str) -> bool:
    if parent.tags.get("type") == "boundary":
        return role in ("outer", "inner")
    return parent.tags.get("type") in _MADE_OF_RELATIONS and not role.startswith(_NOT_AN_OUTLINE)
