"""The elements whose description a change may alter: those that changed, and those that they shape."""

from collections.abc import Callable
from functools import partial

import numpy as np

from geolinker.arrays import Indexes, Mask, distinct, positions_in
from geolinker.gazetteer.ids import NODE, RELATION, WAY, type_of
from geolinker.ingest.reading.relations import DEEPEST_NESTING, made_of
from geolinker.ingest.storing.data import OsmData, Span
from geolinker.ingest.workspace import Workspace

_SLOTS = 2**23  # a power of two


class IdSet:
    """Says of many ids at once whether it has them. A table of their last bits rules most out unsearched."""

    def __init__(self, ids: Indexes) -> None:
        self._ids = distinct(ids)
        self._is_taken = np.zeros(_SLOTS, bool)
        self._is_taken[ids & (_SLOTS - 1)] = True

    def has(self, ids: Indexes) -> Mask:
        is_held = self._is_taken.take(ids & (_SLOTS - 1))
        is_held[is_held] = positions_in(self._ids, ids[is_held])[0]
        return is_held


def touched_by(changed: Indexes, data: OsmData, workspace: Workspace) -> Indexes:
    """Sorted ids. `data` has the changes already."""
    nodes, ways, relations = (
        changed[type_of(changed) == element_type] for element_type in (NODE, WAY, RELATION)
    )
    ways = np.r_[ways, _holders(WAY, nodes, data, workspace)]
    parts = np.r_[relations, _holders(RELATION, np.r_[nodes, ways], data, workspace)]
    touched = distinct(np.r_[nodes, ways, parts])
    # Most relations that list others, such as a country with its states, do not take their shape from those.
    parents = data.with_ids(RELATION, _parents(data, workspace) if len(parts) else parts, details=True)
    made = made_of(parents)
    for _ in range(DEEPEST_NESTING):
        touched = distinct(np.r_[touched, made.wholes[positions_in(touched, made.parts)[0]]])
    return touched


def _holders(element_type: int, members: Indexes, data: OsmData, workspace: Workspace) -> Indexes:
    """At least the ways or relations that have any of these members."""
    if not len(members):
        return members
    scan = partial(_scan, data, element_type, IdSet(members).has)
    return distinct(np.concatenate(list(workspace.mapped(scan, data.sections(element_type)))))


def _parents(data: OsmData, workspace: Workspace) -> Indexes:
    """At least the relations that have relations for members."""
    scan = partial(_scan, data, RELATION, lambda members: type_of(members) == RELATION)
    return distinct(np.concatenate(list(workspace.mapped(scan, data.sections(RELATION)))))


def _scan(data: OsmData, element_type: int, is_sought: Callable[[Indexes], Mask], span: Span) -> Indexes:
    found = [np.empty(0, np.int64)]
    for page in data.every_version(element_type, span):
        rows = page.starts.searchsorted(np.flatnonzero(is_sought(page.members)), "right") - 1
        found.append(page.ids[distinct(rows)])
    return np.concatenate(found)
