"""The catalogue of the last build, with some elements read anew."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, joined, positions_in, put, take
from geolinker.ingest.arranging.rearrange import Revision
from geolinker.ingest.elements import ELEMENT, NONE, Record, Table
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.names import Names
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
    touched: IdSet
    fresh: Catalogue

    def buckets(self) -> list[int]:
        return sorted({*self.old.names.buckets(), *self.fresh.names.buckets()})

    def get(self, bucket: int) -> list[Names]:
        return [with_names(self.old.names_in(bucket), self.touched, self.fresh.names_in(bucket))]


def with_names(old: Names, touched: IdSet, fresh: Names) -> Names:
    return Names.join([old.where(~touched.has(old.rows["element"])), fresh])


def with_rows(old: Table, touched: IdSet, fresh: Table) -> Table:
    """Of a table that has an `element` column."""
    is_stale = touched.has(old["element"])
    return joined([take(old, ~is_stale), fresh], old.dtype) if len(fresh) or is_stale.any() else old


def revised(old: Catalogue, touched: IdSet, fresh: Catalogue, workspace: Workspace) -> Revision:
    """`fresh` has what is left of the touched elements."""
    kept = np.flatnonzero(~touched.has(old.ids))
    slots = old.ids[kept].searchsorted(fresh.ids) + np.arange(len(fresh.ids))
    elements, moves = workspace.array(len(kept) + len(slots), ELEMENT), np.full(len(old.ids), NONE)
    moves[kept] = np.delete(np.arange(len(elements)), slots)
    for rows in np.split(kept, range(_ROWS_AT_ONCE, len(kept), _ROWS_AT_ONCE)):
        put(elements, moves[rows], take(old.elements, rows))
    put(elements, slots, fresh.elements)
    catalogue = Catalogue(
        ids=elements["id"].copy(),
        elements=elements,
        references=with_rows(old.references, touched, fresh.references),
        memberships=with_rows(old.memberships, touched, fresh.memberships),
        skipped=with_rows(old.skipped, touched, fresh.skipped),
        names=_NewestNames(old, touched, fresh),
        record_source=_NewestRecords(old, fresh),
    )
    return Revision(old, catalogue, fresh, moves)
