"""The catalogue of the last build, with some elements read anew."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, distinct, joined, positions_in, put, take
from geolinker.ingest.arranging.rearrange import Revision
from geolinker.ingest.elements import ELEMENT, NONE, Record, Table
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.names import Names
from geolinker.ingest.spill import Spill
from geolinker.ingest.workspace import Workspace

_ROWS_AT_ONCE = 2**16


class _NewestRecords(NamedTuple):
    old: Catalogue
    fresh: Catalogue

    def get(self, ids: Indexes) -> Iterator[Record]:
        is_fresh, _ = positions_in(self.fresh.ids, ids)
        old, fresh = self.old.record_source.get(ids[~is_fresh]), self.fresh.record_source.get(ids[is_fresh])
        return (next(fresh if is_new else old) for is_new in is_fresh.tolist())


class _NewestNames(NamedTuple):
    old: Catalogue
    altered: Spill[Names]
    altered_buckets: set[int]

    def buckets(self) -> list[int]:
        return sorted({*self.old.names.buckets(), *self.altered_buckets})

    def get(self, bucket: int) -> list[Names]:
        return (self.altered if bucket in self.altered_buckets else self.old.names).get(bucket)


class Renamed(NamedTuple):
    """The names that came or went."""

    ids: Indexes
    buckets: set[int]


def with_rows(old: Table, touched: IdSet, fresh: Table) -> Table:
    """Of a table that has an `element` column."""
    return joined([take(old, ~touched.has(old["element"])), fresh], old.dtype)


def revised(
    old: Catalogue, touched: IdSet, fresh: Catalogue, workspace: Workspace
) -> tuple[Revision, Renamed]:
    """`fresh` has what is left of the touched elements."""
    kept = np.flatnonzero(~touched.has(old.ids))
    slots = old.ids[kept].searchsorted(fresh.ids) + np.arange(len(fresh.ids))
    elements, moves = workspace.array(len(kept) + len(slots), ELEMENT), np.full(len(old.ids), NONE)
    moves[kept] = np.delete(np.arange(len(elements)), slots)
    for rows in np.split(kept, range(_ROWS_AT_ONCE, len(kept), _ROWS_AT_ONCE)):
        put(elements, moves[rows], take(old.elements, rows))
    put(elements, slots, fresh.elements)
    names, renamed = _revised_names(old, touched, fresh, workspace)
    catalogue = Catalogue(
        ids=elements["id"].copy(),
        elements=elements,
        references=with_rows(old.references, touched, fresh.references),
        memberships=with_rows(old.memberships, touched, fresh.memberships),
        skipped=with_rows(old.skipped, touched, fresh.skipped),
        names=names,
        record_source=_NewestRecords(old, fresh),
    )
    return Revision(old, catalogue, fresh, moves), renamed


def _revised_names(
    old: Catalogue, touched: IdSet, fresh: Catalogue, workspace: Workspace
) -> tuple[_NewestNames, Renamed]:
    fresh_buckets = set(fresh.names.buckets())

    def revise(bucket: int) -> tuple[Names, list[int]] | None:
        before = old.names_in(bucket)
        is_touched = touched.has(before.rows["element"])
        if not (is_touched.any() or bucket in fresh_buckets):
            return None
        added = fresh.names_in(bucket)
        differing = _differing(before.where(is_touched), added)
        return (Names.join([before.where(~is_touched), added]), differing) if differing else None

    names, ids = _NewestNames(old, workspace.spill(), set()), []
    buckets = sorted({*old.names.buckets(), *fresh_buckets})
    for bucket, found in zip(buckets, workspace.mapped(revise, buckets), strict=True):
        if found:
            after, differing = found
            names.altered.put({bucket: after})
            names.altered_buckets.add(bucket)
            ids += differing
    return names, Renamed(distinct(np.array(ids, np.int64)), names.altered_buckets)


def _differing(before: Names, after: Names) -> list[int]:
    def described(names: Names) -> set[tuple[int, object, str]]:
        return set(zip(names.rows["id"].tolist(), names.rows.tolist(), names.keys(), strict=True))

    return [name for name, _, _ in described(before) ^ described(after)]
