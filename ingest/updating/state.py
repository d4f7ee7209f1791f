"""What a build leaves in the gazetteer for the next update: its columns, so that they need not be made again.

It is of use to the same release only. Any other builds the layer from the sources.
"""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, distinct
from geolinker.gazetteer.layer import Twins
from geolinker.gazetteer.records import ENTRY
from geolinker.gazetteer.schema import MEMBER, PLACE, STATE
from geolinker.ingest.archive import Current
from geolinker.ingest.arranging.arrangement import SITE, Arrangement
from geolinker.ingest.arranging.surroundings import WorldSample
from geolinker.ingest.elements import ELEMENT, MEMBERSHIP, NAME, REFERENCE, SKIPPED, Record, Table
from geolinker.ingest.packing import pack, unpack, unpack_array
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.houses import ADDRESSED
from geolinker.ingest.reading.names import Names
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import Layout, decode_members
from geolinker.ingest.writing.writer import Writer

_ARRAYS: dict[str, npt.DTypeLike] = {
    "elements": ELEMENT,
    "references": REFERENCE,
    "memberships": MEMBERSHIP,
    "skipped": SKIPPED,
    "entries": ENTRY,
    "sites": SITE,
    "members": np.int64,
    "starts": np.int64,
    "of_element": np.int64,
    "in_world": np.int64,
    "in_layer": np.int64,
    "addressed": ADDRESSED,
}
_RELEASE_ROW, _DIRECTORY_ROW, _FIRST_PIECE = range(3)
_ROWS_A_PIECE = 2**16
_RECORDS_AT_ONCE = 4096


class State(NamedTuple):
    layout: Layout
    addressed: Table
    world: WorldSample


class _Directory(msgspec.Struct):
    """The pieces of the arrays follow it in the order of _ARRAYS, and then come two for each bucket
    of names."""

    lengths: dict[str, int]
    buckets: list[int]
    chains: list[tuple[str, ...]]
    world: WorldSample


def write_state(writer: Writer, state: State, workspace: Workspace) -> None:
    catalogue, arrangement = state.layout
    fields = catalogue._asdict() | arrangement._asdict() | arrangement.twins._asdict() | state._asdict()
    lengths = {name: len(fields[name]) for name in _ARRAYS}
    directory = _Directory(lengths, catalogue.names.buckets(), arrangement.chains, state.world)
    head = [_release(), pack(msgspec.msgpack.encode(directory), "lz4")]
    writer.write(STATE, {"id": [_RELEASE_ROW, _DIRECTORY_ROW], "content": head})

    def packed(piece: tuple[str, slice] | int) -> list[bytes]:
        if isinstance(piece, int):
            names = catalogue.names_in(piece)
            return [pack(names.rows, "lz4"), pack(names.packed_keys, "lz4")]
        name, rows = piece
        return [pack(fields[name][rows], "lz4")]

    row = _FIRST_PIECE
    pieces: list[tuple[str, slice] | int] = [*_pieces(lengths), *directory.buckets]
    for contents in workspace.mapped(packed, pieces):
        writer.write(STATE, {"id": range(row, row + len(contents)), "content": contents})
        row += len(contents)


def is_of_this_release(current: Current) -> bool:
    return [content for (content,) in current.rows(STATE, ("content",), [_RELEASE_ROW])] == [_release()]


def read_state(current: Current, workspace: Workspace) -> State:
    """Names and records stay in the gazetteer until they are asked for."""
    directory = msgspec.msgpack.decode(unpack(_content(current, _DIRECTORY_ROW)), type=_Directory)
    arrays = {name: workspace.array(directory.lengths[name], dtype) for name, dtype in _ARRAYS.items()}
    pieces = _pieces(directory.lengths)
    for row, (name, rows) in enumerate(pieces, _FIRST_PIECE):
        arrays[name][rows].view(np.uint8)[:] = unpack_array(_content(current, row), np.uint8)
    first_rows = {bucket: _FIRST_PIECE + len(pieces) + 2 * at for at, bucket in enumerate(directory.buckets)}

    def fields_of(record: Any) -> dict[str, Any]:
        return {name: arrays[name] for name in record._fields if name in arrays}

    arrangement = Arrangement(
        chains=directory.chains, twins=Twins(**fields_of(Twins)), **fields_of(Arrangement)
    )
    ids = arrays["elements"]["id"].copy()
    catalogue = Catalogue(
        ids=ids,
        names=_StoredNames(current, first_rows),
        record_source=_StoredRecords(current, ids, arrangement),
        **fields_of(Catalogue),
    )
    return State(Layout(catalogue, arrangement), arrays["addressed"], directory.world)


class _StoredNames(NamedTuple):
    current: Current
    first_rows: dict[int, int]  # by bucket

    def buckets(self) -> list[int]:
        return list(self.first_rows)

    def get(self, bucket: int) -> list[Names]:
        if (row := self.first_rows.get(bucket)) is None:
            return []
        return [Names(unpack(_content(self.current, row)), unpack(_content(self.current, row + 1)))]


class _StoredRecords(NamedTuple):
    """The record of an element that is a place by itself is that place's row."""

    current: Current
    ids: Indexes
    arrangement: Arrangement

    def get(self, ids: Indexes) -> Iterator[Record]:
        for start in range(0, len(ids), _RECORDS_AT_ONCE):
            some = ids[start : start + _RECORDS_AT_ONCE]
            yield from map(self._records(some).__getitem__, some.tolist())

    def _records(self, ids: Indexes) -> dict[int, Record]:
        rows = distinct(self.arrangement.of_element[self.ids.searchsorted(ids)])
        places, starts = self.arrangement.entries["place"][rows], self.arrangement.starts
        is_alone = starts[rows + 1] - starts[rows] == 1
        columns = ("id", "name", "main_key", "wikidata", "tags", "geometry")
        records = {
            place: Record(name=name, key=key, wikidata=item, tags=tags, wkb=wkb)
            for place, name, key, item, tags, wkb in self.current.rows(
                PLACE.of("base"), columns, places[is_alone].tolist()
            )
        }
        for (content,) in self.current.rows(MEMBER, ("records",), places[~is_alone].tolist()):
            records |= decode_members(content)
        return records


def _pieces(lengths: dict[str, int]) -> list[tuple[str, slice]]:
    return [
        (name, slice(start, start + _ROWS_A_PIECE))
        for name in _ARRAYS
        for start in range(0, lengths[name], _ROWS_A_PIECE)
    ]


def _content(current: Current, row: int) -> bytes:
    if not (rows := current.rows(STATE, ("content",), [row])):
        raise current.lost("what updates need. `geolinker update --reindex` makes that again")
    return bytes(rows[0][0])


def _release() -> bytes:
    return repr(
        (version("geolinker"), [np.dtype(dtype).descr for dtype in (NAME, *_ARRAYS.values())])
    ).encode()
