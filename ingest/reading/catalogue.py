"""Every named element of a layer: its columns in one table, and its record and names on disk."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, in_runs, is_first, joined, put, starts_of, take
from geolinker.ingest.elements import (
    ELEMENT,
    FAULT_LABELS,
    MEMBERSHIP,
    REFERENCE,
    SKIPPED,
    Fault,
    Record,
    Table,
)
from geolinker.ingest.reading.describe import Described
from geolinker.ingest.reading.names import Names
from geolinker.ingest.spill import Spill
from geolinker.ingest.workspace import Workspace, release_mappings

_ROWS_AT_ONCE = 2**16
_BYTES_AT_ONCE = 2**20
decode_record = msgspec.msgpack.Decoder(Record).decode


class RecordSource(Protocol):
    def get(self, ids: Indexes) -> Iterator[Record]:
        """The record of each of these elements."""


class NameBuckets(Protocol):
    def buckets(self) -> list[int]: ...

    def get(self, bucket: int) -> list[Names]: ...


class Catalogue(NamedTuple):
    """An element's *position* is its row in `elements`, which is sorted by id."""

    ids: Indexes  # the same as in `elements`, but quicker to search
    elements: Table
    references: Table
    memberships: Table
    skipped: Table
    names: NameBuckets
    record_source: RecordSource

    def records(self, positions: Indexes) -> Iterator[Record]:
        return self.record_source.get(self.ids[positions])

    def positions(self, ids: Indexes) -> Indexes:
        return self.ids.searchsorted(ids)

    def names_in(self, bucket: int) -> Names:
        return Names.join(self.names.get(bucket))

    def without_columns(self) -> "Catalogue":
        """With only what writing needs, to free the memory of the rest."""
        return self._replace(elements=np.empty(0, ELEMENT), memberships=np.empty(0, MEMBERSHIP))

    def part(self, positions: Indexes) -> "Catalogue":
        """With only these elements. Its references, memberships and names are still those of all."""
        elements = np.empty(len(positions), ELEMENT)
        for start in range(0, len(positions), _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(positions)))
            put(elements, rows, take(self.elements, positions[rows]))
            release_mappings()  # they may lie all over the table
        return self._replace(ids=elements["id"].copy(), elements=elements)


class _RecordFile(NamedTuple):
    path: Path
    ids: Indexes  # sorted
    offsets: Indexes
    sizes: npt.NDArray[np.uint32]

    def get(self, ids: Indexes) -> Iterator[Record]:
        rows = self.ids.searchsorted(ids)
        offsets, sizes = self.offsets[rows], self.sizes[rows].astype(np.int64)
        # Neighbours in the file are read together, since a call of the system costs more than a record.
        firsts = np.flatnonzero(
            is_first(offsets - starts_of(sizes)) | is_first(starts_of(sizes) // _BYTES_AT_ONCE)
        )
        spans = zip(
            offsets[firsts].tolist(), in_runs(sizes.tolist(), np.diff(firsts, append=len(rows))), strict=True
        )
        with self.path.open("rb", buffering=0) as file:
            for offset, its_sizes in spans:
                content = os.pread(file.fileno(), sum(its_sizes), offset)
                for start, end in pairwise(accumulate(its_sizes, initial=0)):
                    yield decode_record(content[start:end])


def catalogue_of(batches: Iterable[Described], workspace: Workspace) -> Catalogue:
    """No element may come twice."""
    names: Spill[Names] = workspace.spill()
    unsorted: Spill[Table] = workspace.spill()
    ids, sizes = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    references, memberships, skipped = [], [], []
    path = workspace.file()
    with path.open("wb") as records:
        for number, batch in enumerate(batches):
            records.write(batch.records)
            names.put(batch.names)
            unsorted.put({number: batch.elements})
            ids.append(batch.elements["id"].copy())
            sizes.append(batch.record_sizes)
            references.append(batch.references)
            memberships.append(batch.memberships)
            skipped.append(batch.skipped)
    all_ids, all_sizes = np.concatenate(ids), np.concatenate(sizes)
    order = all_ids.argsort(kind="stable")
    file = _RecordFile(path, all_ids[order], starts_of(all_sizes)[order], all_sizes[order].astype(np.uint32))
    elements = workspace.array(len(order), ELEMENT)
    for number in unsorted.buckets():
        (part,) = unsorted.get(number)
        put(elements, file.ids.searchsorted(part["id"]), part)
    unsorted.remove()
    return Catalogue(
        ids=file.ids,
        elements=elements,
        references=joined(references, REFERENCE),
        memberships=joined(memberships, MEMBERSHIP),
        skipped=joined(skipped, SKIPPED),
        names=names,
        record_source=file,
    )


def count_faults(faults: npt.NDArray[np.uint8]) -> dict[str, int]:
    """By their labels, commonest first."""
    counts = Counter(np.sort(faults[faults != Fault.NONE]).tolist())
    return {FAULT_LABELS[fault]: count for fault, count in counts.most_common()}
