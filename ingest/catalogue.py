"""Every named element of an ingest, once: columns in memory, and records and names on disk."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from geolinker.gazetteer.ids import RELATION
from geolinker.ingest.describe import Described
from geolinker.ingest.elements import (
    ELEMENT,
    FAULT_LABELS,
    MEMBERSHIP,
    REFERENCE,
    Fault,
    Indexes,
    Record,
    Table,
    run_starts,
)
from geolinker.ingest.read import Extract, versions_in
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
        self.positions = np.empty(
            0, np.int32
        )  # by the element number of a spooled name; -1 if it was left out
        self.skipped: dict[str, int] = {}
        self.repaired: dict[str, int] = {}
        self._tables = (
            bytearray(),
            bytearray(),
            bytearray(),
        )  # these grow in place, where arrays would be copied
        self._decode = msgspec.msgpack.Decoder(Record).decode

    def add(self, described: Described) -> None:
        described.elements["offset"] += self.spool.put(described.records)[0]
        described.references["element"] += self.count
        described.memberships["element"] += self.count
        for bucket, (names, keys) in described.names.items():
            names["element"] += self.count
            for extents, content in zip(self.name_buckets[bucket], (names.tobytes(), keys), strict=True):
                extents.append(self.spool.put(content))
        tables = described.elements, described.references, described.memberships
        for gathered, table in zip(self._tables, tables, strict=True):
            gathered += table.tobytes()
        self.count += len(described.elements)

    def settle(self, extracts: Sequence[Extract]) -> None:
        """Keep the newest version of each element, in its most complete copy, if it is a place."""
        elements = np.frombuffer(self._tables[0], ELEMENT)
        is_cut = np.select(
            [elements["fault"] == Fault.NO_LOCATION, elements["fault"] == Fault.CLIPPED], [2, 1]
        )
        order = np.lexsort(
            (~elements["source"], is_cut.astype(np.int8), ~elements["version"], elements["id"])
        )
        newest = order[run_starts(elements["id"][order])]
        if len(extracts) > 1:
            newest = newest[~_lost_name(elements, newest, extracts)]
        faults = elements["fault"][newest]
        counts = Counter(
            dict(zip(*np.unique(faults[faults > 0], return_counts=True), strict=True))
        ).most_common()
        self.skipped = {
            FAULT_LABELS[fault]: int(count) for fault, count in counts if fault <= Fault.LAST_SKIP
        }
        self.repaired = {
            FAULT_LABELS[fault]: int(count) for fault, count in counts if fault > Fault.LAST_SKIP
        }
        kept = newest[(faults == Fault.NONE) | (faults > Fault.LAST_SKIP)]
        self.positions = np.full(len(elements), -1, np.int32)
        self.positions[kept] = np.arange(len(kept))
        self.elements = elements.take(kept)
        self.references = self._renumbered(np.frombuffer(self._tables[1], REFERENCE))
        self.memberships = self._renumbered(np.frombuffer(self._tables[2], MEMBERSHIP))
        del self._tables

    def records(self, positions: Indexes) -> Iterable[Record]:
        offsets, sizes = self.elements["offset"][positions], self.elements["size"][positions]
        return map(self._decode, map(self.spool.get, offsets.tolist(), sizes.tolist()))

    def _renumbered(self, table: Table) -> Table:
        table = table[self.positions[table["element"]] >= 0]
        table["element"] = self.positions[table["element"]]
        return table


def _lost_name(elements: Table, newest: Indexes, extracts: Sequence[Extract]) -> np.ndarray:
    """Which of the newest named nodes and ways have a still newer version, without a name, in another extract."""
    ids, versions, boxes = elements["id"][newest], elements["version"][newest], elements["box"][newest]
    lost = np.zeros(len(newest), bool)
    for extract in extracts:
        inside = (elements["source"] == extract.number) & (elements["id"] % 4 < RELATION)
        doubtful = (ids % 4 < RELATION) & ~np.isin(ids, elements["id"][inside])
        held = elements["box"][inside & (elements["fault"] != Fault.NO_LOCATION)]
        if len(held):  # extracts of different regions need no second look
            low, high = held[:, :2].min(axis=0) - 0.5, held[:, 2:].max(axis=0) + 0.5
            doubtful &= (boxes[:, 2:] >= low).all(axis=1) & (boxes[:, :2] <= high).all(axis=1)
        found = versions_in(extract, ids[doubtful].tolist())
        positions = np.searchsorted(ids, list(found))
        lost[positions] |= versions[positions] < list(found.values())
    return lost
