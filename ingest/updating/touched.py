"""The elements whose description a change may alter: those that changed, and those that they shape.

An element that has not changed has the members that it had, so it is looked for in the old data.
"""

import numpy as np

from geolinker.arrays import Indexes, Mask, distinct, positions_in, ranges, without
from geolinker.gazetteer.ids import NODE, RELATION, WAY, type_of
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.relations import DEEPEST_NESTING, MadeOf, made_of
from geolinker.ingest.storing.data import OsmData, Span
from geolinker.ingest.storing.pages import Flag, Page
from geolinker.ingest.updating.routing import ByType
from geolinker.ingest.workspace import Workspace


def touched_by(changes: ByType, old: OsmData, workspace: Workspace) -> Indexes:
    """Sorted ids."""
    nodes, ways = changes[NODE].ids, changes[WAY].ids
    reshaped = _reshaped_ways(changes, old, workspace) if len(nodes) or len(ways) else ways
    holders, listings = _scan_relations(IdSet(np.r_[nodes, reshaped]), old, workspace)
    relations = distinct(np.r_[changes[RELATION].ids, holders])
    # Most relations that list others, such as a country with its states, do not take their shape from those.
    listing = old.with_ids(RELATION, without(_with_wholes(relations, listings), relations), details=True)
    return distinct(np.r_[nodes, ways, reshaped, _with_wholes(relations, made_of(listing))])


def _reshaped_ways(changes: ByType, old: OsmData, workspace: Workspace) -> Indexes:
    """At least those that have a changed node, or other nodes than before. New tags shape no relation."""
    nodes, ways = IdSet(changes[NODE].ids), distinct(changes[WAY].ids)

    def scan(span: Span) -> list[tuple[Indexes, Page]]:
        return [
            (distinct(_owners(page, nodes.has(page.members))), page.with_ids(ways))
            for page in old.every_version(WAY, span)
        ]

    found = [of_page for of_span in workspace.mapped(scan, old.sections(WAY)) for of_page in of_span]
    retagged = _with_the_same_nodes(Page.join([page for _, page in found]), changes[WAY])
    return np.concatenate([without(ways, retagged), *(holders for holders, _ in found)])


def _with_the_same_nodes(old: Page, new: Page) -> Indexes:
    """The sorted ids of the ways that both have, and that are there with the same nodes in every version."""
    ways = Page.join([old, new])
    order = ways.ids.argsort(kind="stable")
    is_pair = ways.ids[order[1:]] == ways.ids[order[:-1]]
    earlier, later = order[:-1][is_pair], order[1:][is_pair]
    is_deleted, sizes = ways.has(Flag.DELETED), ways.sizes.astype(np.int64)
    is_alike = (sizes[earlier] == sizes[later]) & ~is_deleted[earlier] & ~is_deleted[later]
    counts = sizes[later] * is_alike
    before, after = (ways.members[ranges(ways.starts[rows], counts)] for rows in (earlier, later))
    differing = np.r_[ways.ids[later][~is_alike], ways.ids[later].repeat(counts)[before != after]]
    return without(distinct(old.ids), distinct(differing))


def _scan_relations(members: IdSet, old: OsmData, workspace: Workspace) -> tuple[Indexes, MadeOf]:
    """At least the relations that have any of these members, and the relations that each one lists."""

    def scan(span: Span) -> list[tuple[Indexes, Indexes, Indexes]]:
        return [
            (_owners(page, members.has(page.members)), _owners(page, is_listed), page.members[is_listed])
            for page in old.every_version(RELATION, span)
            for is_listed in [type_of(page.members) == RELATION]
        ]

    found = [of_page for of_span in workspace.mapped(scan, old.sections(RELATION)) for of_page in of_span]
    holders, wholes, parts = map(np.concatenate, zip([np.empty(0, np.int64)] * 3, *found, strict=True))
    return holders, MadeOf(wholes, parts)


def _owners(page: Page, is_chosen: Mask) -> Indexes:
    """The id of the element that has each of the chosen members."""
    return page.ids[page.starts.searchsorted(np.flatnonzero(is_chosen), "right") - 1]


def _with_wholes(relations: Indexes, made: MadeOf) -> Indexes:
    """These sorted relations, and those that they are part of at any depth that counts."""
    for _ in range(DEEPEST_NESTING):
        relations = distinct(np.r_[relations, made.wholes[positions_in(relations, made.parts)[0]]])
    return relations
