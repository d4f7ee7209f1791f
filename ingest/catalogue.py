"""Every named element of an ingest, once: columns in memory, and records and names on disk."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from geolinker.gazetteer.ids import OWN, RELATION
from geolinker.ingest.describe import Described
from geolinker.ingest.elements import (
    ELEMENT,
    FAULT_LABELS,
    MEMBERSHIP,
    REFERENCE,
    Fault,
    Indexes,
    Mask,
    Record,
    Table,
    narrowed,
    run_starts,
)
from geolinker.ingest.osm_files import Extract
from geolinker.ingest.own_places import target_id
from geolinker.ingest.spool import Extent, Spool
from geolinker.ingest.tags import encode_tags, pooled
from geolinker.names.indexing import is_name_key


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
        self.unmatched_aliases: list[str] = []  # the URLs and codes that name nothing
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
        is_place = (faults == Fault.NONE) | (faults > Fault.LAST_SKIP)
        own, targets = self._alias_targets(newest, is_place, references)
        newest = newest[~np.isin(newest, own)]
        self._count_faults(newest)

        kept = newest[is_place[newest]]
        self.positions = np.full(len(elements), -1, np.int32)
        self.positions[kept] = np.arange(len(kept))
        self.positions[own] = self.positions[targets]
        self._add_aliases(own, targets)
        self.references = self._renumbered(references)
        self.memberships = self._renumbered(np.frombuffer(self.spool.joined(self._tables[2]), MEMBERSHIP))
        self.elements = elements.take(kept)

    def forget_columns(self) -> None:
        """Free the memory of all but what finds an element's record."""
        self.elements = narrowed(self.elements, "id", "offset", "size")

    def records(self, positions: Indexes) -> Iterator[Record]:
        offsets, sizes = self.elements["offset"][positions], self.elements["size"][positions]
        return map(self._decode, map(self.spool.get, offsets.tolist(), sizes.tolist()))

    def _alias_targets(self, newest: Indexes, is_place: Mask, references: Table) -> tuple[Indexes, Indexes]:
        """Those of the user's own places whose URL or code is an OSM element's, and those elements."""
        ids, faults = self.elements["id"], self.elements["fault"]
        own = newest[(ids[newest] % 4 == OWN) & (is_place[newest] | (faults[newest] == Fault.NO_SUCH_ENTRY))]
        if not len(own):
            return own, own
        wanted = np.array([target_id(record.url or "") for record in self.records(own)])
        mapped = newest[(ids[newest] % 4 != OWN) & is_place[newest]]
        references = references[np.isin(references["id"], wanted) & np.isin(references["element"], mapped)]
        mapped = mapped[np.isin(ids[mapped], wanted)]
        keys, holders = np.r_[ids[mapped], references["id"]], np.r_[mapped, references["element"]]
        # Of several elements with one item, the last wins: that of the largest kind of place.
        order = np.lexsort((ids[holders], ~self.elements["kind"][holders]))
        holder_of = dict(zip(keys[order].tolist(), holders[order].tolist(), strict=True))
        targets = np.array([holder_of.get(key, -1) for key in wanted.tolist()])
        return own[targets >= 0], targets[targets >= 0]

    def _add_aliases(self, own: Indexes, targets: Indexes) -> None:
        for alias, target in zip(own, targets, strict=True):
            given, record = self.records(np.array([alias, target]))
            names = [value for key, value in msgspec.json.decode(given.tags).items() if is_name_key(key)]
            tags = pooled([msgspec.json.decode(record.tags), {"alias": ";".join(names)}])
            record.tags = encode_tags(tags)
            element = self.elements[target]
            element["offset"], element["size"] = self.spool.put(msgspec.msgpack.encode(record))

    def _count_faults(self, newest: Indexes) -> None:
        faults = self.elements["fault"][newest]
        for fault, count in Counter(faults[faults != Fault.NONE].tolist()).most_common():
            (self.skipped if fault <= Fault.LAST_SKIP else self.repaired)[FAULT_LABELS[fault]] = count
        unmatched = self.records(newest[faults == Fault.NO_SUCH_ENTRY])
        self.unmatched_aliases = sorted(record.url or "" for record in unmatched)

    def _renumbered(self, table: Table) -> Table:
        kept: Table = table[self.positions[table["element"]] >= 0]
        kept["element"] = self.positions[kept["element"]]
        return kept


def _lost_name(elements: Table, newest: Indexes, extracts: Sequence[Extract]) -> Mask:
    """Which of these nodes and ways have a still newer version, without a name, in another extract."""
    ids, versions, boxes = elements["id"][newest], elements["version"][newest], elements["box"][newest]
    lost = np.zeros(len(newest), bool)
    for extract in extracts:
        inside = (elements["source"] == extract.number) & (elements["id"] % 4 < RELATION)
        doubtful = (ids % 4 < RELATION) & ~np.isin(ids, elements["id"][inside])
        held = elements["box"][inside & (elements["fault"] != Fault.NO_LOCATION)]
        if len(held):  # extracts of different regions need no second look
            low, high = held[:, :2].min(axis=0) - 0.5, held[:, 2:].max(axis=0) + 0.5
            doubtful &= (boxes[:, 2:] >= low).all(axis=1) & (boxes[:, :2] <= high).all(axis=1)
        found = extract.versions(ids[doubtful])
        positions = np.searchsorted(ids, list(found))
        lost[positions] |= versions[positions] < list(found.values())
    return lost
