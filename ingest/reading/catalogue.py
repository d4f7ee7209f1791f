"""Every named element of an ingest, once: columns in memory, and records and names on disk."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from geolinker.arrays import Indexes, Mask, among, run_starts
from geolinker.gazetteer.ids import RELATION, type_of
from geolinker.ingest.elements import (
    ELEMENT,
    FAULT_LABELS,
    MEMBERSHIP,
    REFERENCE,
    SKIPPING_FAULTS,
    Fault,
    Record,
    Table,
    narrowed,
)
from geolinker.ingest.reading.describe import Described
from geolinker.ingest.reading.osm_files import Extract
from geolinker.ingest.spool import Extent, Spool


class Catalogue:
    """After `settle`, `elements` is sorted by id, and the `element` of other tables is a position in it."""

    def __init__(self, spool: Spool) -> None:
        self.spool = spool
        self.count = 0
        self.elements: Table = np.empty(0, ELEMENT)
        self.references: Table = np.empty(0, REFERENCE)
        self.memberships: Table = np.empty(0, MEMBERSHIP)
        self.name_buckets: dict[int, tuple[list[Extent], list[Extent]]] = defaultdict(lambda: ([], []))
        # By the element number of a spooled name; -1 if it was left out.
        self.positions = np.empty(0, np.int32)
        self.skipped: dict[str, int] = {}
        self.repaired: dict[str, int] = {}
        self._tables: tuple[list[Extent], ...] = [], [], []  # of elements, references and memberships
        self._decode = msgspec.msgpack.Decoder(Record).decode

    def add(self, described: Described) -> None:
        described.elements["offset"] += self.spool.put(described.records)[0]
        described.references["element"] += self.count
        described.memberships["element"] += self.count
        tables = described.elements, described.references, described.memberships
        lists, contents = list(self._tables), [table.tobytes() for table in tables]
        for bucket, (names, keys) in described.names.items():
            names["element"] += self.count
            lists += self.name_buckets[bucket]
            contents += names.tobytes(), keys
        for extents, extent in zip(lists, self.spool.put_each(contents), strict=True):
            extents.append(extent)
        self.count += len(described.elements)

    def settle(self, extracts: Sequence[Extract]) -> None:
        """Keep the newest version of each element, in its most complete copy, if it is a place."""
        self.elements = elements = np.frombuffer(self.spool.joined(self._tables[0]), ELEMENT)
        references = np.frombuffer(self.spool.joined(self._tables[1]), REFERENCE)
        faults = elements["fault"]
        lack = (faults == Fault.NO_LOCATION) * np.int8(2) + (faults == Fault.CLIPPED)
        order = np.lexsort((~elements["source"], lack, ~elements["version"], elements["id"]))
        newest = order[run_starts(elements["id"][order])]
        if len(extracts) > 1:
            newest = newest[~_lost_name(elements, newest, extracts)]
        self._count_faults(newest)

        kept = newest[~among(faults[newest], SKIPPING_FAULTS)]
        self.positions = np.full(len(elements), -1, np.int32)
        self.positions[kept] = np.arange(len(kept))
        self.references = self._renumbered(references)
        self.memberships = self._renumbered(np.frombuffer(self.spool.joined(self._tables[2]), MEMBERSHIP))
        self.elements = elements.take(kept)

    def forget_columns(self) -> None:
        """Free the memory of all but what finds an element's record."""
        self.elements = narrowed(self.elements, "id", "offset", "size")

    def records(self, positions: Indexes) -> Iterator[Record]:
        offsets, sizes = self.elements["offset"][positions], self.elements["size"][positions]
        return map(self._decode, map(self.spool.get, offsets.tolist(), sizes.tolist()))

    def _count_faults(self, newest: Indexes) -> None:
        faults = self.elements["fault"][newest]
        for fault, count in Counter(faults[faults != Fault.NONE].tolist()).most_common():
            (self.skipped if fault in SKIPPING_FAULTS else self.repaired)[FAULT_LABELS[fault]] = count

    def _renumbered(self, table: Table) -> Table:
        kept: Table = table[self.positions[table["element"]] >= 0]
        kept["element"] = self.positions[kept["element"]]
        return kept


def _lost_name(elements: Table, newest: Indexes, extracts: Sequence[Extract]) -> Mask:
    """Which of these nodes and ways have a still newer version, without a name, in another extract."""
    ids, versions, boxes = elements["id"][newest], elements["version"][newest], elements["box"][newest]
    lost = np.zeros(len(newest), bool)
    for extract in extracts:
        inside = (elements["source"] == extract.number) & (type_of(elements["id"]) != RELATION)
        doubtful = (type_of(ids) != RELATION) & ~np.isin(ids, elements["id"][inside])
        held = elements["box"][inside & (elements["fault"] != Fault.NO_LOCATION)]
        if len(held):  # extracts of different regions need no second look
            low, high = held[:, :2].min(axis=0) - 0.5, held[:, 2:].max(axis=0) + 0.5
            doubtful &= (boxes[:, 2:] >= low).all(axis=1) & (boxes[:, :2] <= high).all(axis=1)
        found = extract.versions(ids[doubtful])
        positions = np.searchsorted(ids, list(found))
        lost[positions] |= versions[positions] < list(found.values())
    return lost
