"""Write one layer, a piece at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, among, is_first, run_starts
from geolinker.gazetteer import schema
from geolinker.gazetteer.ids import code_id
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import Trait, has_trait, prominence
from geolinker.gazetteer.schema import Columns, Table
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.elements import NAME, Record
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.geometry import joined
from geolinker.ingest.reading.tags import pooled
from geolinker.ingest.spool import Extent
from geolinker.ingest.writing.name_index import gram_columns, name_rows, word_columns
from geolinker.ingest.writing.writer import Footprints, Writer
from geolinker.kinds import LINES, Kind
from geolinker.processes import mapped

_PLACES_AT_ONCE = 2048
_REFERENCES_AT_ONCE = 65536


class _Piece(NamedTuple):
    table: Table
    columns: Columns
    postings: Mapping[int, bytes] = {}  # these two are by shard
    sightings: Mapping[int, bytes] = {}


def write_layer(
    writer: Writer,
    layer: LayerName,
    catalogue: Catalogue,
    arrangement: Arrangement,
    done: Callable[[int, int], None],
    *,
    parallel: bool,
) -> int:
    """Write each table's rows in the order of their ids. Returns the count of names."""
    entries = arrangement.entries
    makers = [
        *(
            partial(_place_piece, catalogue, arrangement, start)
            for start in range(0, len(entries), _PLACES_AT_ONCE)
        ),
        *(partial(_name_piece, catalogue, arrangement, bucket) for bucket in sorted(catalogue.name_buckets)),
    ]
    name_count = 0
    postings: dict[int, list[Extent]] = defaultdict(list)
    sightings: dict[int, list[Extent]] = defaultdict(list)
    for number, piece in enumerate(
        mapped(lambda task: makers[task](), range(len(makers)), parallel=parallel), 1
    ):
        if piece.columns:
            writer.write(piece.table.of(layer), piece.columns)
            name_count += len(piece.columns["id"]) * (piece.table == schema.NAME)
        for extents, shards in ((postings, piece.postings), (sightings, piece.sightings)):
            for shard, content in shards.items():
                extents[shard].append(catalogue.spool.put(content))
        done(number, len(makers))
    for table, extents, columns_of in (
        (schema.GRAM, postings, gram_columns),
        (schema.WORD, sightings, word_columns),
    ):
        for shard in sorted(extents):
            writer.write(table.of(layer), columns_of(catalogue.spool.joined(extents[shard])))
    for columns in _reference_columns(catalogue, arrangement):
        writer.write(schema.REFERENCE.of(layer), columns)
    twins = arrangement.twins
    writer.write(schema.TWIN.of(layer), {"id": twins.in_world.tolist(), "place": twins.in_layer.tolist()})
    is_place = ~has_trait(entries, Trait.ALIAS)
    footprints = Footprints(
        entries["place"][is_place], entries["kind"][is_place], arrangement.boxes[is_place]
    )
    writer.index(schema.PLACE.of(layer), footprints)
    return name_count


def _place_piece(catalogue: Catalogue, arrangement: Arrangement, start: int) -> _Piece:
    rows = np.arange(start, min(start + _PLACES_AT_ONCE, len(arrangement.entries)))
    records, members = _records_and_members(catalogue, arrangement, rows)
    kept = np.flatnonzero(~has_trait(arrangement.entries[rows], Trait.ALIAS))
    if not len(kept):
        return _Piece(schema.PLACE, {})
    rows, records = rows[kept], [records[row] for row in kept.tolist()]
    entries = arrangement.entries[rows]
    columns = {
        "id": entries["place"].tolist(),
        "kind": entries["kind"].tolist(),
        "lat": arrangement.lat[rows].tolist(),
        "lon": arrangement.lon[rows].tolist(),
        "prominence": prominence(entries).tolist(),
        "entry": schema.encode_entries(entries),
        "main_key": [record.key for record in records],
        "name": [record.name for record in records],
        "country_code": [code.decode() or None for code in entries["country"].tolist()],
        "divisions": list(map(schema.encode_lines, arrangement.divisions[rows])),
        "wikidata": [record.wikidata for record in records],
        "url": [record.url for record in records],
        "same_urls": [schema.encode_lines(record.same_urls) for record in records],
        "members": [members[row] for row in kept.tolist()],
        "tags": [record.tags for record in records],
        "geometry": [record.wkb for record in records],
    }
    return _Piece(schema.PLACE, columns)


def _records_and_members(
    catalogue: Catalogue, arrangement: Arrangement, rows: Indexes
) -> tuple[list[Record], list[bytes | None]]:
    """For each of a run of places: its members' records as one, and the ids of the members that it leads."""
    starts = arrangement.starts[rows[0] : rows[-1] + 2]
    elements = arrangement.members[starts[0] : starts[-1]]
    of_elements, element_ids = catalogue.records(elements), catalogue.elements["id"][elements].tolist()
    entries = arrangement.entries[rows]
    is_linear = among(entries["kind"], LINES | {Kind.SQUARE}).tolist()
    records: list[Record] = []
    members: list[bytes | None] = []
    spans = pairwise((starts - starts[0]).tolist())
    for place, keep_lines, (first, end) in zip(entries["place"].tolist(), is_linear, spans, strict=True):
        if end - first == 1:
            records.append(next(of_elements))
            members.append(None)
        else:
            records.append(_merged(list(islice(of_elements, end - first)), keep_lines=keep_lines))
            members.append(schema.encode_ids(sorted(set(element_ids[first:end]) - {place})))
    return records, members


def _merged(records: list[Record], *, keep_lines: bool) -> Record:
    distinct_tags = dict.fromkeys(record.tags for record in records)
    return Record(
        name=records[0].name,
        key=records[0].key,
        wikidata=next((record.wikidata for record in records if record.wikidata), None),
        tags=schema.encode_tags(pooled(list(map(schema.decode_tags, distinct_tags)))),
        wkb=joined([record.wkb for record in records], keep_lines=keep_lines),
    )


def _name_piece(catalogue: Catalogue, arrangement: Arrangement, bucket: int) -> _Piece:
    names, keys = map(catalogue.spool.joined, catalogue.name_buckets[bucket])
    table = np.frombuffer(names, NAME)
    elements = catalogue.positions[table["element"]]
    kept = np.flatnonzero(elements >= 0)
    if not len(kept):
        return _Piece(schema.NAME, {})
    kept = kept[np.argsort(elements[kept], kind="stable")]
    lines = np.array(keys.decode().split("\n"), object)[kept].tolist()
    entries = arrangement.entries.take(arrangement.of_element[elements[kept]])
    return _Piece(schema.NAME, *name_rows(table.take(kept), lines, entries))


def _reference_columns(catalogue: Catalogue, arrangement: Arrangement) -> Iterator[Columns]:
    """The places of each id that is not a place's own: another member's, a page's or a code's."""
    entries, of_element = arrangement.entries, arrangement.of_element
    # A country's code may be known only from what it contains.
    countries = np.flatnonzero((entries["kind"] == Kind.COUNTRY) & (entries["country"] != b""))
    codes = np.array([code_id(code.decode()) for code in entries["country"][countries]], np.int64)
    keys = np.r_[catalogue.references["id"], catalogue.elements["id"], codes]
    places = np.r_[of_element[catalogue.references["element"]], of_element, countries]
    is_needed = (keys != entries["place"][places]) & ~has_trait(entries, Trait.ALIAS)[places]
    keys, places = keys[is_needed], places[is_needed]
    order = np.lexsort((places, -prominence(entries)[places], keys))
    order = order[is_first(keys[order]) | is_first(places[order])]
    keys, place_ids = keys[order], entries["place"][places[order]]
    starts = np.r_[run_starts(keys), len(keys)]
    for start in range(0, len(starts) - 1, _REFERENCES_AT_ONCE):
        bounds = starts[start : start + _REFERENCES_AT_ONCE + 1]
        runs = schema.encode_runs(place_ids[bounds[0] : bounds[-1]].astype("<i8"), bounds[:-1] - bounds[0])
        yield {"id": keys[bounds[:-1]].tolist(), "places": runs}
