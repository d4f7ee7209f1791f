"""Write one layer, a piece at a time. An update writes some of the same pieces."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import msgspec
import numpy as np

from geolinker.arrays import Indexes, among, in_runs, is_first, ranges, run_starts, take
from geolinker.gazetteer import schema
from geolinker.gazetteer.ids import code_id
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import Trait, has_trait, prominence
from geolinker.gazetteer.schema import Columns
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.elements import Record
from geolinker.ingest.packing import pack, unpack
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.geometry import joined
from geolinker.ingest.reading.names import Names
from geolinker.ingest.reading.tags import pooled
from geolinker.ingest.spill import Spill
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.name_index import NameRows, gram_columns, name_rows, word_columns
from geolinker.ingest.writing.writer import Footprints, Parcel, Writer
from geolinker.kinds import LINES, Kind

_PLACES_AT_ONCE = 2048
_ELEMENTS_A_TASK = 3000  # whose names are indexed together, on average
_REFERENCES_AT_ONCE = 65536
_decode_members = msgspec.msgpack.Decoder(dict[int, Record]).decode


class Layout(NamedTuple):
    """All that the rows of a layer are made of. A place's *row* is its position in the arrangement."""

    catalogue: Catalogue
    arrangement: Arrangement


class References(NamedTuple):
    """Each id that stands for a place and is not its own, with that place's row."""

    keys: Indexes
    rows: Indexes


def write_layer(writer: Writer, layer: LayerName, layout: Layout, workspace: Workspace) -> int:
    """Write each table's rows in the order of their ids. Returns the count of names."""
    entries = layout.arrangement.entries
    write_places(writer, layer, layout, np.flatnonzero(~has_trait(entries, Trait.ALIAS)), workspace)
    name_count = _write_names(writer, layer, layout, workspace)
    write_references(writer, layer, layout, references_of(layout))
    write_twins(writer, layer, layout)
    return name_count


def write_places(
    writer: Writer, layer: LayerName, layout: Layout, rows: Indexes, workspace: Workspace
) -> None:
    pieces = [rows[start : start + _PLACES_AT_ONCE] for start in range(0, len(rows), _PLACES_AT_ONCE)]

    def parcelled(piece: Indexes) -> tuple[Parcel, Columns]:
        places, members = _place_columns(layout, piece)
        return writer.parcel(schema.PLACE.of(layer), places), members

    for places, members in workspace.mapped(parcelled, pieces, "Writing", is_slow=True):
        writer.write(schema.PLACE.of(layer), places)
        if members["id"]:
            writer.write(schema.MEMBER, members)
    entries, sites = layout.arrangement.entries, layout.arrangement.sites
    writer.index(
        schema.PLACE.of(layer), Footprints(entries["place"][rows], entries["kind"][rows], sites["box"][rows])
    )


def decode_members(content: bytes) -> dict[int, Record]:
    """A row of MEMBER, by the elements' ids."""
    return _decode_members(unpack(content))


def _place_columns(layout: Layout, rows: Indexes) -> tuple[Columns, Columns]:
    """Of PLACE and of MEMBER."""
    catalogue, arrangement = layout
    entries, sites = take(arrangement.entries, rows), take(arrangement.sites, rows)
    sizes = arrangement.starts[rows + 1] - arrangement.starts[rows]
    positions = arrangement.members[ranges(arrangement.starts[rows], sizes)]
    ids, of_members = (
        in_runs(catalogue.ids[positions].tolist(), sizes),
        in_runs(list(catalogue.records(positions)), sizes),
    )
    place_ids, is_linear = entries["place"].tolist(), among(entries["kind"], LINES | {Kind.SQUARE}).tolist()
    records = [own[0] for own in of_members]
    others: list[bytes | None] = [None] * len(rows)
    members: dict[int, bytes] = {}
    for group in np.flatnonzero(sizes > 1).tolist():
        records[group] = _merged(of_members[group], keep_lines=is_linear[group])
        others[group] = schema.encode_ids(sorted(set(ids[group]) - {place_ids[group]}))
        by_id = dict(zip(ids[group], of_members[group], strict=True))
        members[place_ids[group]] = pack(msgspec.msgpack.encode(by_id), "lz4")
    places = {
        "id": place_ids,
        "kind": entries["kind"].tolist(),
        "lat": sites["lat"].tolist(),
        "lon": sites["lon"].tolist(),
        "prominence": prominence(entries).tolist(),
        "entry": schema.encode_entries(entries),
        "main_key": [record.key for record in records],
        "name": [record.name for record in records],
        "country_code": [code.decode() or None for code in entries["country"].tolist()],
        "divisions": [schema.encode_lines(arrangement.chains[chain]) for chain in sites["chain"].tolist()],
        "wikidata": [record.wikidata for record in records],
        "url": [record.url for record in records],
        "same_urls": [schema.encode_lines(record.same_urls) for record in records],
        "members": others,
        "tags": [record.tags for record in records],
        "geometry": [record.wkb for record in records],
    }
    return places, {"id": list(members), "records": list(members.values())}


def _merged(records: list[Record], *, keep_lines: bool) -> Record:
    distinct_tags = dict.fromkeys(record.tags for record in records)
    return Record(
        name=records[0].name,
        key=records[0].key,
        wikidata=next((record.wikidata for record in records if record.wikidata), None),
        tags=schema.encode_tags(pooled(list(map(schema.decode_tags, distinct_tags)))),
        wkb=joined([record.wkb for record in records], keep_lines=keep_lines),
    )


def index_rows(layout: Layout, names: Names) -> NameRows:
    """Of all the names that have some ids."""
    catalogue, arrangement = layout
    if not len(names.rows):
        return NameRows({"id": []}, {}, {})
    order = names.rows["element"].argsort(kind="stable")
    rows = take(names.rows, order)
    entries = take(arrangement.entries, arrangement.of_element[catalogue.positions(rows["element"])])
    return name_rows(rows, np.array(names.keys(), object)[order].tolist(), entries)


def _write_names(writer: Writer, layer: LayerName, layout: Layout, workspace: Workspace) -> int:
    postings: Spill[bytes] = workspace.spill()
    sightings: Spill[bytes] = workspace.spill()
    names, grams, words = (table.of(layer) for table in (schema.NAME, schema.GRAM, schema.WORD))

    def indexed(buckets: list[int]) -> tuple[Parcel, int, NameRows]:
        rows = index_rows(layout, Names.join(list(map(layout.catalogue.names_in, buckets))))
        return writer.parcel(names, rows.columns), len(rows.columns["id"]), rows._replace(columns={})

    def gathered(shard: tuple[schema.Table, int]) -> Parcel:
        table, number = shard
        spill, columns_of = (postings, gram_columns) if table is grams else (sightings, word_columns)
        return writer.parcel(table, columns_of(b"".join(spill.get(number))))

    count, buckets = 0, layout.catalogue.names.buckets()
    step = len(buckets) * _ELEMENTS_A_TASK // (len(layout.catalogue.ids) + 1) + 1
    tasks = [buckets[start : start + step] for start in range(0, len(buckets), step)]
    for parcel, size, rest in workspace.mapped(indexed, tasks, "Indexing", is_slow=True):
        writer.write(names, parcel)
        count += size
        postings.put(rest.postings)
        sightings.put(rest.sightings)
    shards = [*product([grams], postings.buckets()), *product([words], sightings.buckets())]
    for (table, _), parcel in zip(shards, workspace.mapped(gathered, shards), strict=True):
        writer.write(table, parcel)
    postings.remove()
    sightings.remove()
    return count


def references_of(layout: Layout) -> References:
    """The ids are those of other members, of pages and of codes."""
    catalogue, arrangement = layout
    entries, of_element = arrangement.entries, arrangement.of_element
    # A country's code may be known only from what it contains.
    countries = np.flatnonzero((entries["kind"] == Kind.COUNTRY) & (entries["country"] != b""))
    codes = np.array([code_id(code.decode()) for code in entries["country"][countries]], np.int64)
    followers = np.flatnonzero(catalogue.ids != entries["place"][of_element])
    keys = np.r_[catalogue.references["id"], catalogue.ids[followers], codes]
    rows = np.r_[
        of_element[catalogue.positions(catalogue.references["element"])], of_element[followers], countries
    ]
    is_needed = (keys != entries["place"][rows]) & ~has_trait(entries, Trait.ALIAS)[rows]
    return References(keys[is_needed], rows[is_needed])


def write_references(writer: Writer, layer: LayerName, layout: Layout, references: References) -> None:
    for columns in _reference_columns(layout.arrangement, references):
        writer.write(schema.REFERENCE.of(layer), columns)


def _reference_columns(arrangement: Arrangement, references: References) -> Iterator[Columns]:
    """Each id's places, most prominent first."""
    keys, rows = references
    order = np.lexsort((rows, -prominence(take(arrangement.entries, rows)), keys))
    order = order[is_first(keys[order]) | is_first(rows[order])]
    keys, place_ids = keys[order], arrangement.entries["place"][rows[order]].astype("<i8")
    for start, end in pairwise([*run_starts(keys)[::_REFERENCES_AT_ONCE].tolist(), len(keys)]):
        starts = run_starts(keys[start:end])
        yield {
            "id": keys[start:end][starts].tolist(),
            "places": schema.encode_runs(place_ids[start:end], starts),
        }


def write_twins(writer: Writer, layer: LayerName, layout: Layout) -> None:
    twins = layout.arrangement.twins
    writer.write(schema.TWIN.of(layer), {"id": twins.in_world.tolist(), "place": twins.in_layer.tolist()})
