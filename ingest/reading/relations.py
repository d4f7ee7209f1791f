"""Relations: the newest version of each, and outlines from the members that any extract holds."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import Any

import msgspec
import numpy as np
import shapely

from geolinker.arrays import Indexes, run_starts
from geolinker.gazetteer.ids import NODE, RELATION, TYPE_LETTERS, WAY, element_id
from geolinker.ingest.elements import POINT_WKB, Outline, Raw, Tie
from geolinker.ingest.reading.osm_files import Extract, listed, naming_damage
from geolinker.ingest.reading.tags import is_named
from geolinker.ingest.spool import Extent, Spool

_TYPES = {letter: number for number, letter in enumerate(TYPE_LETTERS)}
_MADE_OF_RELATIONS = ("route_master", "superroute", "route", "public_transport", "site", "waterway")
_NOT_AN_OUTLINE = ("tributary", "platform", "stop")
_DEEPEST_NESTING = 3
_MEMBERS_AT_ONCE = 1000
_CLIPPED = int(shapely.GeometryType.GEOMETRYCOLLECTION)  # the type of such a way's WKB
_TIES_BY_ROLE = {"label": Tie.LABEL, "admin_centre": Tie.CENTRE, "main_stream": Tie.SAME}


class _Relation(msgspec.Struct, array_like=True):
    version: int
    source: int
    tags: dict[str, str]
    roles: tuple[dict[int, str], dict[int, str], dict[int, str]]  # by the members' type and then their OSM id


_decode = msgspec.msgpack.Decoder(_Relation).decode


class Relations:
    """Reads them all into `spool` on being made. `members` holds the OSM ids of the nodes and of the ways
    that shape the named ones, and `add_members` is to be given what each extract has of those."""

    def __init__(self, extracts: Sequence[Extract], spool: Spool) -> None:
        self._index: dict[int, tuple[int, bool, Extent]] = {}  # version, whether it is named, and _Relation
        self._held = array("q")  # rows of a member's id, version, whether it is whole, and its WKB's Extent
        for extract in extracts:
            with naming_damage(extract.name):
                self._read(extract, spool)
        nodes, ways = array("q"), array("q")
        for _, relation in self._named(spool):
            its_nodes, its_ways, _ = self._flattened(relation, spool)
            nodes.extend(its_nodes)
            ways.extend(its_ways)
        self.members = _distinct(nodes), _distinct(ways)

    def add_members(self, shapes: Iterator[tuple[int, int, bytes]], spool: Spool) -> None:
        """Take members as their id, version and WKB."""
        while some := list(islice(shapes, _MEMBERS_AT_ONCE)):
            extents = spool.put_each([wkb for _, _, wkb in some])
            for (member, version, wkb), extent in zip(some, extents, strict=True):
                self._held.extend((member, version, wkb[1] != _CLIPPED, *extent))

    def outlined(self, spool: Spool) -> Iterator[Raw]:
        held = np.frombuffer(self._held, np.int64).reshape(-1, 5)
        order = np.lexsort((-held[:, 3], -held[:, 2], -held[:, 1], held[:, 0]))
        newest = order[run_starts(held[order, 0])]
        held_ids = np.r_[held[newest, 0], np.iinfo(np.int64).max]

        def rows(member_type: int, osm_ids: dict[int, str]) -> Any:
            if not osm_ids:
                return []
            ids = np.fromiter(osm_ids, np.int64, len(osm_ids)) * 4 + member_type
            positions = held_ids.searchsorted(ids)
            return held[newest[positions[held_ids[positions] == ids]]].tolist()

        for osm_id, relation in self._named(spool):
            nodes, ways, is_whole = self._flattened(relation, spool)
            lines = rows(WAY, ways)
            points = rows(NODE, nodes)
            outline = Outline(
                [(spool.get(offset, size), ways[way // 4]) for way, _, _, offset, size in lines],
                [(*_position(spool.get(*extent)), nodes[node // 4]) for node, _, _, *extent in points],
                is_whole and len(lines) == len(ways) and all(row[2] for row in lines),
                list(_ties(relation)),
            )
            yield element_id(RELATION, osm_id), relation.version, relation.source, relation.tags, outline

    def _read(self, extract: Extract, spool: Spool) -> None:
        for found in extract.objects(RELATION):
            if found.version < self._index.get(found.id, (0,))[0]:
                continue
            relation = _Relation(found.version, extract.number, dict(listed(found.tags)), ({}, {}, {}))
            named = is_named(relation.tags)
            if named or relation.tags.get("type") in ("route", "multilinestring"):
                for member in listed(found.members):
                    relation.roles[_TYPES[member.type]].setdefault(member.ref, member.role)
            self._index[found.id] = found.version, named, spool.put(msgspec.msgpack.encode(relation))

    def _named(self, spool: Spool) -> Iterator[tuple[int, _Relation]]:
        for osm_id, (_, named, extent) in self._index.items():
            if named:
                yield osm_id, _decode(spool.get(*extent))

    def _flattened(self, relation: _Relation, spool: Spool) -> tuple[dict[int, str], dict[int, str], bool]:
        """The roles of the nodes and ways that shape a relation, and whether no sub-relation is missing."""
        nodes, ways = dict(relation.roles[NODE]), dict(relation.roles[WAY])
        seen: set[int] = set()
        layer = [relation]
        for _ in range(_DEEPEST_NESTING):
            children = sorted({child for parent in layer for child in _parts(parent)} - seen)
            seen.update(children)
            layer = [_decode(spool.get(*self._index[child][2])) for child in children if child in self._index]
            for child in layer:
                nodes |= child.roles[NODE]
                ways |= child.roles[WAY]
        return nodes, ways, all(child in self._index for child in seen)


def _distinct(osm_ids: "array[int]") -> Indexes:
    ids = np.frombuffer(osm_ids, np.int64)
    ids.sort()
    return ids[run_starts(ids)]


def _position(wkb: bytes) -> tuple[float, float]:
    _, _, lon, lat = POINT_WKB.unpack(wkb)
    return lon, lat


def _parts(relation: _Relation) -> Iterable[int]:
    """The sub-relations that are part of its shape."""
    roles, relation_type = relation.roles[RELATION], relation.tags.get("type")
    if relation_type == "boundary":
        return compress(roles, (role in ("outer", "inner") for role in roles.values()))
    if relation_type in _MADE_OF_RELATIONS:
        return compress(roles, (not role.startswith(_NOT_AN_OUTLINE) for role in roles.values()))
    return ()


def _ties(relation: _Relation) -> Iterator[tuple[int, int]]:
    """The members that may be the same place as the relation, and on what terms."""
    relation_type = relation.tags.get("type")
    is_stop_area = relation.tags.get("public_transport") in ("stop_area", "stop_area_group")
    default = Tie.STOP if is_stop_area else Tie.SAME if relation_type == "route_master" else Tie.NAMESAKE
    if relation.tags.get("boundary") == "administrative":
        types = [NODE]
    else:
        types = (
            [RELATION] if relation_type in ("route", "superroute", "route_master") else [NODE, WAY, RELATION]
        )
    for member_type in types:
        for osm_id, role in relation.roles[member_type].items():
            yield element_id(member_type, osm_id), _TIES_BY_ROLE.get(role, default)
