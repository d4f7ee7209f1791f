"""Which changes belong to an extract, and which of those are news to it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, distinct, owners_of, positions_in
from geolinker.gazetteer.ids import NODE, OSM_TYPES, RELATION, WAY, type_of
from geolinker.ingest.reading.relations import DEEPEST_NESTING
from geolinker.ingest.storing.copies import Copy, newest
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Flag, Page
from geolinker.ingest.workspace import Workspace

ByType = dict[int, Page]


class Routed(NamedTuple):
    inside: Indexes  # the ids of the changed elements that belong to the extract
    news: ByType  # the newest version of each of those, unless the extract has a later one


def by_type(pages: Iterable[tuple[int, Page]]) -> ByType:
    pages = list(pages)
    return {
        wanted: Page.join([page for its_type, page in pages if its_type == wanted]) for wanted in OSM_TYPES
    }


def ids_of(pages: ByType) -> Indexes:
    return distinct(np.concatenate([page.ids for page in pages.values()]))


def of_no_use(changes: ByType) -> Indexes:
    """The relations that shape no place, such as turn restrictions. Their members were not read."""
    relations = changes[RELATION]
    return distinct(relations.ids[(relations.sizes == 0) & (relations.flags == Flag.DETAILED)])


def route(changes: ByType, copy: Copy, workspace: Workspace, *, take_all: bool, is_sequel: bool) -> Routed:
    """`changes` may have several versions of an element, in any order.

    A sequel is known to follow the copy, in its order. Only there can an element that has left an extract,
    and comes back with the same version, be told from an old change.
    """
    data = OsmData([copy], with_deleted=True, with_shapes=False)
    held = {
        element_type: data.found(element_type, distinct(page.ids), workspace)
        for element_type, page in changes.items()
    }
    inside = ids_of(changes) if take_all else _inside(changes, ids_of(held), copy, workspace)
    news = {}
    for element_type, page in changes.items():
        page = (newest(page) if is_sequel else newest(page, page.has(Flag.DELETED))).with_ids(inside)
        old = held[element_type]
        is_held, rows = positions_in(old.ids, page.ids)
        # An editor's change bears the version that it changes. Only a later one undoes a deletion.
        least_versions = old.versions + (old.has(Flag.DELETED) & (not is_sequel))
        is_stale = np.zeros(len(page), bool)
        is_stale[is_held] = page.versions[is_held] < least_versions[rows]
        news[element_type] = page.take(~is_stale)
    return Routed(inside, news)


def _inside(changes: ByType, held: Indexes, copy: Copy, workspace: Workspace) -> Indexes:
    """What the extract has, new nodes in its area, what has such members, and what makes those whole."""
    data, nodes, ways, relations = (
        OsmData([copy], with_shapes=False),
        changes[NODE],
        changes[WAY],
        changes[RELATION],
    )
    inside = distinct(np.r_[held, nodes.ids[copy.area.holds(nodes)]])
    for page in (ways, relations):
        inside = distinct(np.r_[inside, _holding(page, inside)])
        members = distinct(page.take(~_among(page.ids, inside)).members)
        found = [
            data.found(its_type, members[type_of(members) == its_type], workspace).ids
            for its_type in OSM_TYPES
        ]
        inside = distinct(np.r_[inside, _holding(page, distinct(np.concatenate(found)))])
    for _ in range(DEEPEST_NESTING):
        inside = distinct(np.r_[inside, _holding(relations, inside)])
    corners = distinct(ways.take(_among(ways.ids, inside)).members)
    return distinct(np.r_[inside, nodes.ids[_among(nodes.ids, corners)]])


def _among(ids: Indexes, known: Indexes) -> Mask:
    return positions_in(known, ids)[0]


def _holding(page: Page, members: Indexes) -> Indexes:
    return page.ids[owners_of(page.sizes.astype(np.int64))[_among(page.members, members)]]
