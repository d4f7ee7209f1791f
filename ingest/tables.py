"""The rows of a gazetteer's tables, made a piece at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.ids import code_id
from geolinker.gazetteer.records import ENTRY, PARENT_SLOTS, Entries, prominence, short_id
from geolinker.ingest.catalogue import Catalogue
from geolinker.ingest.elements import NAME, NONE, Indexes, Parents, Record, narrowed, run_starts
from geolinker.ingest.geometry import joined
from geolinker.ingest.name_index import gram_rows, name_rows
from geolinker.ingest.places import Places, is_state_in
from geolinker.ingest.spool import Extent
from geolinker.ingest.tags import encode_tags, pooled
from geolinker.ingest.workers import mapped

Rows = list[tuple[Any, ...]]

_PLACES_AT_ONCE = 2048
_REFERENCES_AT_ONCE = 65536
_TILE_SIZE = 192
_TILES_AT_ONCE = 64


class _Piece(NamedTuple):
    tables: dict[str, Rows]
    postings: dict[int, bytes]  # by shard


class Tables:
    def __init__(self, catalogue: Catalogue, places: Places, parents: Parents) -> None:
        self.places = narrowed(places.columns, "id", "kind", "lat", "lon", "country")
        self._catalogue, self._parents = catalogue, parents
        self._members, self._starts, self._of_element = places.members, places.starts, places.of_element
        self._entries = _entries(places, parents)
        self._tiles = _tiles(places)
        self._name_of = lru_cache(2**16)(self._read_name)

    def write(
        self, write: Callable[[str, Rows], None], done: Callable[[int, int], None], *, parallel: bool
    ) -> int:
        """Hand every row to `write`, each table's in the order of its ids. Returns the count of names."""
        tasks = [
            *(("place", start) for start in range(0, len(self._entries), _PLACES_AT_ONCE)),
            *(("name", bucket) for bucket in sorted(self._catalogue.name_buckets)),
            *(("tile", start) for start in range(0, len(self._tiles), _TILES_AT_ONCE)),
        ]
        makers = {"place": self._place_rows, "name": self._name_rows, "tile": self._tile_rows}
        spool, name_count = self._catalogue.spool, 0
        postings: dict[int, list[Extent]] = defaultdict(list)
        pieces = mapped(lambda task: makers[task[0]](task[1]), tasks, parallel=parallel)
        for number, piece in enumerate(pieces, 1):
            for table, rows in piece.tables.items():
                write(table, rows)
            for shard, content in piece.postings.items():
                postings[shard].append(spool.put(content))
            name_count += len(piece.tables.get("name", ()))
            done(number, len(tasks))
        for shard in sorted(postings):
            write("gram", gram_rows(spool.joined(postings[shard])))
        for rows in self._reference_rows():
            write("reference", rows)
        return name_count

    def _leading_records(self, places: Indexes) -> Iterator[Record]:
        return self._catalogue.records(self._members[self._starts[places]])

    def _read_name(self, place: int) -> str:
        return next(self._leading_records(np.array([place]))).name

    def _place_rows(self, start: int) -> _Piece:
        end = start + _PLACES_AT_ONCE
        columns, starts = self.places[start:end], self._starts[start : end + 1]
        members = self._members[starts[0] : starts[-1]]
        records = self._catalogue.records(members)
        member_ids = self._catalogue.elements["id"][members].tolist()
        spans = pairwise((starts - starts[0]).tolist())
        values = (columns[column].tolist() for column in ("id", "kind", "lat", "lon", "country"))
        rows = []
        for place, kind, lat, lon, country, divisions, (first, last) in zip(
            *values, self._division_names(self._parents[start:end]), spans, strict=True
        ):
            if last - first == 1:
                record, others = next(records), None
            else:
                record = _merged(list(islice(records, last - first)), kind)
                followers = sorted(member for member in member_ids[first:last] if member != place)
                others = np.array(followers, "<i8").tobytes()
            rows.append(
                (place, kind, lat, lon, record.name, country.decode() or None, divisions,
                 record.wikidata, record.url, others, record.tags, record.wkb)
            )  # fmt: skip
        return _Piece({"place": rows}, {})

    def _division_names(self, parents: Parents) -> list[str | None]:
        """Each place's divisions, a line each and smallest first."""
        chains = list(map(tuple, parents[:, ::-1].tolist()))
        names = {
            chain: "\n".join([self._name_of(place) for place in chain if place != NONE]) or None
            for chain in set(chains)
        }
        return [names[chain] for chain in chains]

    def _name_rows(self, bucket: int) -> _Piece:
        catalogue = self._catalogue
        names, keys = map(catalogue.spool.joined, catalogue.name_buckets[bucket])
        table = np.frombuffer(names, NAME)
        elements = catalogue.positions[table["element"]]
        kept = np.flatnonzero(elements >= 0)
        kept = kept[np.argsort(elements[kept], kind="stable")]
        lines = np.array(keys.decode().split("\n"), object)[kept].tolist()
        places = self._of_element[elements[kept]]
        rows, postings = name_rows(table.take(kept), lines, self._entries.take(places))
        return _Piece({"name": rows}, postings)

    def _tile_rows(self, start: int) -> _Piece:
        tables: dict[str, Rows] = {"tile": [], "tile_box": [], "tile_content": []}
        for tile, places in enumerate(self._tiles[start : start + _TILES_AT_ONCE], start):
            entries = self._entries.take(places)
            west, south = float(entries["lon"].min()), float(entries["lat"].min())
            east, north = float(entries["lon"].max()), float(entries["lat"].max())
            kinds = np.packbits(np.bincount(entries["kind"], minlength=256) > 0).tobytes()
            keys = "\n".join([record.key for record in self._leading_records(places)])
            tables["tile"].append((tile, west, south, east, north, float(prominence(entries).max()), kinds))
            tables["tile_box"].append((tile, west, east, south, north))
            tables["tile_content"].append((tile, entries.tobytes(), keys))
        return _Piece(tables, {})

    def _reference_rows(self) -> Iterator[Rows]:
        """The places of each id that is not a place's own: another member's, a page's or a code's."""
        elements, references = self._catalogue.elements, self._catalogue.references
        of_element, place_ids = self._of_element, self._entries["place"]
        followers = np.flatnonzero(elements["id"] != place_ids[of_element])
        # A country's code may be known only from what it contains.
        countries = np.flatnonzero(
            (self._entries["kind"] == Kind.COUNTRY) & (self._entries["country"] != b"")
        )
        codes = np.array([code_id(code.decode()) for code in self._entries["country"][countries]], np.int64)
        keys = np.r_[references["id"], elements["id"][followers], codes]
        places = np.r_[of_element[references["element"]], of_element[followers], countries]
        order = np.lexsort((places, -prominence(self._entries)[places], keys))
        keys, places = keys[order], places[order]
        is_new = np.r_[True, (keys[1:] != keys[:-1]) | (places[1:] != places[:-1])][: len(keys)]
        keys, packed = keys[is_new], place_ids[places[is_new]].astype("<i8").tobytes()
        starts = np.r_[run_starts(keys), len(keys)]
        for start in range(0, len(starts) - 1, _REFERENCES_AT_ONCE):
            bounds = starts[start : start + _REFERENCES_AT_ONCE + 1]
            blobs = [packed[first:last] for first, last in pairwise((8 * bounds).tolist())]
            yield list(zip(keys[bounds[:-1]].tolist(), blobs, strict=True))


def _merged(records: list[Record], kind: int) -> Record:
    first = records[0]
    tags = pooled([msgspec.json.decode(text) for text in dict.fromkeys(record.tags for record in records)])
    wkb = joined([record.wkb for record in records], keep_lines=kind >= Kind.SQUARE)
    item = next((record.wikidata for record in records if record.wikidata), None)
    return Record(first.name, first.key, item, first.url, encode_tags(tags), wkb)


def _entries(places: Places, parents: Parents) -> Entries:
    """The entry of each place under its main name."""
    columns = places.columns
    entries = np.zeros(len(columns), ENTRY)
    entries["place"] = columns["id"]
    for column in ("lat", "lon", "radius", "country", "kind", "population", "languages", "flags", "spelling"):
        entries[column] = columns[column]
    short_ids, is_state = short_id(columns["id"]), is_state_in(columns)
    # Slots go to the country, the first state, and then the smallest divisions.
    spare = (parents != NONE).sum(axis=1) - PARENT_SLOTS
    filled, has_state = np.zeros(len(columns), np.int8), np.zeros(len(columns), bool)
    for slot, divisions in enumerate(parents.T):
        is_there = divisions != NONE
        is_first_state = is_there & is_state[divisions] & ~has_state
        has_state |= is_first_state
        is_dropped = is_there & (spare > 0) & ~is_first_state & (slot > 0)
        spare -= is_dropped
        kept = np.flatnonzero(is_there & ~is_dropped)
        entries["parents"][kept, filled[kept]] = short_ids[divisions[kept]]
        filled[kept] += 1
    return entries


def _tiles(places: Places) -> list[Indexes]:
    """Split the places in halves along the longer side, until each part is a tile."""
    lat, lon = places.columns["lat"].copy(), places.columns["lon"].copy()
    tiles, pending = [], [np.arange(len(lat))] if len(lat) else []
    while pending:
        part = pending.pop()
        if len(part) <= _TILE_SIZE:
            tiles.append(part)
            continue
        its_lat, its_lon = lat[part], lon[part]
        is_tall = np.ptp(its_lat) > np.ptp(its_lon) * np.cos(np.radians(np.abs(its_lat).min()))
        part = part[np.argsort(its_lat if is_tall else its_lon, kind="stable")]
        pending += [part[len(part) // 2 :].copy(), part[: len(part) // 2].copy()]
    return tiles
