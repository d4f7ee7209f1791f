"""The catalogue of the last build, with some elements read anew."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, distinct, joined, positions_in, put, take
from geolinker.ingest.elements import ELEMENT, Record, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.names import Names
from geolinker.ingest.spill import Spill
from geolinker.ingest.updating.touched import IdSet
from geolinker.ingest.workspace import Workspace

_ROWS_AT_ONCE = 2**16


class _NewestRecords(NamedTuple):
    old: Catalogue
    fresh: Catalogue

    def get(self, ids: Indexes) -> Iterator[Record]:
        is_fresh, _ = positions_in(self.fresh.ids, ids)
        old, fresh = self.old.record_source.get(ids[~is_fresh]), self.fresh.record_source.get(ids[is_fresh])
        return (next(fresh if is_new else old) for is_new in is_fresh.tolist())


def with_rows(old: Table, touched: IdSet, fresh: Table) -> Table:
    """Of a table that has an `element` column."""
    return joined([take(old, ~touched.has(old["element"])), fresh], old.dtype)


def revised(
    old: Catalogue, touched: IdSet, fresh: Catalogue, workspace: Workspace
) -> tuple[Catalogue, Indexes]:
    """`fresh` has what is left of the touched elements.

    Also returns the ids of the names that came or went.
    """
    kept = np.flatnonzero(~touched.has(old.ids))
    ids = np.sort(np.r_[old.ids[kept], fresh.ids], kind="stable")
    elements = workspace.array(len(ids), ELEMENT)
    for rows in np.split(kept, range(_ROWS_AT_ONCE, len(kept), _ROWS_AT_ONCE)):
        put(elements, ids.searchsorted(old.ids[rows]), take(old.elements, rows))
    put(elements, ids.searchsorted(fresh.ids), fresh.elements)

    def revise_bucket(bucket: int) -> tuple[Names, list[int]]:
        before, added = old.names_in(bucket), fresh.names_in(bucket)
        is_touched = touched.has(before.rows["element"])
        return Names.join([before.where(~is_touched), added]), _differing(before.where(is_touched), added)

    names: Spill[Names] = workspace.spill()
    buckets, renamed = sorted({*old.names.buckets(), *fresh.names.buckets()}), []
    for bucket, (after, differing) in zip(buckets, workspace.mapped(revise_bucket, buckets), strict=True):
        names.put({bucket: after})
        renamed += differing
    catalogue = Catalogue(
        ids=ids,
        elements=elements,
        references=with_rows(old.references, touched, fresh.references),
        memberships=with_rows(old.memberships, touched, fresh.memberships),
        skipped=with_rows(old.skipped, touched, fresh.skipped),
        names=names,
        record_source=_NewestRecords(old, fresh),
    )
    return catalogue, distinct(np.array(renamed, np.int64))


def _differing(before: Names, after: Names) -> list[int]:
    def described(names: Names) -> set[tuple[int, object, str]]:
        return set(zip(names.rows["id"].tolist(), names.rows.tolist(), names.keys(), strict=True))

    return [name for name, _, _ in described(before) ^ described(after)]
