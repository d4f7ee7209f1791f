"""Relations, and their outlines from the members that any extract holds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, distinct, in_runs, owners_of
from geolinker.gazetteer.ids import NODE, RELATION, WAY, type_of
from geolinker.ingest.elements import MemberLine, MemberPoint, Outline, Tie, WkbType
from geolinker.ingest.reading.geometry import type_of_wkb
from geolinker.ingest.reading.ways import degrees_of, lines_of
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Page, decode_details

DEEPEST_NESTING = 3
_MADE_OF_RELATIONS = ("route_master", "superroute", "route", "public_transport", "site", "waterway")
_NOT_AN_OUTLINE = ("tributary", "platform", "stop")
_TIES_BY_ROLE = {"label": Tie.LABEL, "admin_centre": Tie.CENTRE, "main_stream": Tie.SAME}


class _Relation(NamedTuple):
    tags: dict[str, str]
    roles: dict[int, dict[int, str]]  # by the members' type, and then their id


class MadeOf(NamedTuple):
    """Pairs of a relation and one that is part of its shape."""

    wholes: Indexes
    parts: Indexes


def made_of(relations: Page) -> MadeOf:
    listing = relations.take(
        distinct(owners_of(relations.sizes.astype(np.int64))[type_of(relations.members) == RELATION])
    )
    pairs = [(whole, part) for whole, relation in _decoded(listing).items() for part in _parts(relation)]
    return MadeOf(*np.array(pairs, np.int64).reshape(-1, 2).T)


def parts_of(relations: Page, data: OsmData) -> Page:
    """The relations that are part of the shapes of these, at any depth that counts."""
    layers, seen = [relations], np.empty(0, np.int64)
    for _ in range(DEEPEST_NESTING):
        new = np.setdiff1d(made_of(layers[-1]).parts, seen)
        layers.append(data.with_ids(RELATION, new, details=True))
        seen = np.r_[seen, new]
    return Page.join(layers[1:])


def outlines_of(relations: Page, parts: Page, ways: Page, nodes: Page) -> Iterator[Outline]:
    """`parts`, `ways` and `nodes` are what the extracts hold of their members, at every depth."""
    known = _decoded(parts)
    lines = {way: wkb for way, wkb in zip(ways.ids.tolist(), lines_of(ways, nodes), strict=True) if wkb}
    members = np.r_[relations.members, parts.members]
    nodes = nodes.with_ids(distinct(members[type_of(members) == NODE]))
    points = dict(zip(nodes.ids.tolist(), degrees_of(nodes).tolist(), strict=True))
    for relation in _decoded(relations).values():
        node_roles, way_roles, has_parts = _flattened(relation, known)
        held = [MemberLine(lines[way], role) for way, role in way_roles.items() if way in lines]
        is_clipped = len(held) < len(way_roles) or any(
            type_of_wkb(line.wkb) == WkbType.COLLECTION for line in held
        )
        yield Outline(
            lines=held,
            points=[
                MemberPoint._make((*points[node], role))
                for node, role in node_roles.items()
                if node in points
            ],
            is_whole=has_parts and not is_clipped,
            ties=_ties(relation),
        )


def _decoded(page: Page) -> dict[int, _Relation]:
    sizes = page.sizes.astype(np.int64)
    members, types = (in_runs(column.tolist(), sizes) for column in (page.members, type_of(page.members)))
    relations = {}
    for row, (relation, details) in enumerate(
        zip(page.ids.tolist(), map(decode_details, page.details), strict=True)
    ):
        roles: dict[int, dict[int, str]] = {NODE: {}, WAY: {}, RELATION: {}}
        for member, member_type, role in zip(members[row], types[row], details.roles, strict=True):
            roles[member_type].setdefault(member, role)
        relations[relation] = _Relation(details.tags, roles)
    return relations


def _flattened(
    relation: _Relation, known: Mapping[int, _Relation]
) -> tuple[dict[int, str], dict[int, str], bool]:
    """The roles of the nodes and ways that shape a relation, and whether no sub-relation is missing."""
    nodes, ways = dict(relation.roles[NODE]), dict(relation.roles[WAY])
    seen: set[int] = set()
    layer = [relation]
    for _ in range(DEEPEST_NESTING if relation.roles[RELATION] else 0):
        children = sorted({child for parent in layer for child in _parts(parent)} - seen)
        seen.update(children)
        layer = [known[child] for child in children if child in known]
        for child in layer:
            nodes |= child.roles[NODE]
            ways |= child.roles[WAY]
    return nodes, ways, seen <= known.keys()


def _parts(relation: _Relation) -> Iterable[int]:
    """The sub-relations that are part of its shape."""
    roles, relation_type = relation.roles[RELATION].items(), relation.tags.get("type")
    if relation_type == "boundary":
        return (child for child, role in roles if role in ("outer", "inner"))
    if relation_type in _MADE_OF_RELATIONS:
        return (child for child, role in roles if not role.startswith(_NOT_AN_OUTLINE))
    return ()


def _ties(relation: _Relation) -> dict[int, Tie]:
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
    return {
        member: _TIES_BY_ROLE.get(role, default)
        for member_type in types
        for member, role in relation.roles[member_type].items()
    }
