"""What a build leaves in the gazetteer for the next update: its columns, so that they need not be made again.

It is of use to the same release only. Any other builds the layer from the sources.
"""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, distinct
from geolinker.gazetteer.layer import Twins
from geolinker.gazetteer.records import ENTRY
from geolinker.gazetteer.schema import MEMBER, PLACE, STATE
from geolinker.ingest.archive import Current
from geolinker.ingest.arranging.arrange import WorldNotes
from geolinker.ingest.arranging.arrangement import SITE, Arrangement
from geolinker.ingest.arranging.likeness import LIKENESS
from geolinker.ingest.arranging.surroundings import WorldSample
from geolinker.ingest.elements import ELEMENT, MEMBERSHIP, NAME, REFERENCE, SKIPPED, Record, Table
from geolinker.ingest.packing import pack, unpack, unpack_array
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.houses import ADDRESSED
from geolinker.ingest.reading.names import Names
from geolinker.ingest.updating.edits import Edit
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
    "world_ids": np.int64,
    "alike": LIKENESS,
}
# Each of these parts has its own range of ids, so a piece keeps its row while the others change.
_PARTS = ("head", "name_rows", "name_keys", *_ARRAYS)
_PIECES_A_PART = 2**20
_RELEASE_ROW, _DIRECTORY_ROW, _WORLD_ROW = range(3)
_ROWS_A_PIECE = 2**16
_RECORDS_AT_ONCE = 4096


class State(NamedTuple):
    layout: Layout
    addressed: Table
    world: WorldNotes

    def arrays(self) -> dict[str, npt.NDArray[Any]]:
        catalogue, arrangement = self.layout
        fields = catalogue._asdict() | arrangement._asdict() | arrangement.twins._asdict()
        fields |= {"addressed": self.addressed, "world_ids": self.world.ids, "alike": self.world.alike}
        return {name: fields[name] for name in _ARRAYS}


class _Directory(msgspec.Struct):
    lengths: dict[str, int]
    buckets: list[int]
    chains: list[tuple[str, ...]]
    world_generation: str


def write_state(writer: Writer, state: State, workspace: Workspace) -> None:
    catalogue = state.layout.catalogue
    head = {
        _RELEASE_ROW: _release(),
        _DIRECTORY_ROW: _packed_directory(state),
        _WORLD_ROW: _packed_world(state),
    }
    buckets = catalogue.names.buckets()
    names = workspace.mapped(lambda bucket: edit_of_names(bucket, catalogue.names_in(bucket)), buckets)
    pieces = (_edit({row: pack(piece, "lz4")}) for row, piece in _pieces(state.arrays()).items())
    for edit in chain([_edit(head)], names, pieces):
        writer.write(STATE, edit.columns)


def state_edits(last: State, state: State) -> Iterator[Edit]:
    """Of the pieces that differ, but for those of the names."""
    before, after = _pieces(last.arrays()), _pieces(state.arrays())
    yield Edit(STATE, list(before.keys() - after.keys()), {"id": []})
    yield _edit({_DIRECTORY_ROW: _packed_directory(state)})
    if state.world.sample != last.world.sample:
        yield _edit({_WORLD_ROW: _packed_world(state)})
    for row, piece in after.items():
        if row not in before or before[row].tobytes() != piece.tobytes():
            yield _edit({row: pack(piece, "lz4")})


def edit_of_names(bucket: int, names: Names) -> Edit:
    contents = pack(names.rows, "lz4"), pack(names.packed_keys, "lz4")
    return _edit(dict(zip(_rows_of_names(bucket), contents, strict=True)))


def _edit(contents: Mapping[int, bytes]) -> Edit:
    return Edit(STATE, list(contents), {"id": list(contents), "content": list(contents.values())})


def _packed_directory(state: State) -> bytes:
    catalogue, arrangement = state.layout
    lengths = {name: len(array) for name, array in state.arrays().items()}
    directory = _Directory(lengths, catalogue.names.buckets(), arrangement.chains, state.world.generation)
    return pack(msgspec.msgpack.encode(directory), "lz4")


def _packed_world(state: State) -> bytes:
    return pack(msgspec.msgpack.encode(state.world.sample), "lz4")


def is_of_this_release(current: Current) -> bool:
    return [content for (content,) in current.rows(STATE, ("content",), [_RELEASE_ROW])] == [_release()]


def read_state(current: Current, workspace: Workspace) -> State:
    """Names and records stay in the gazetteer until they are asked for."""
    directory = msgspec.msgpack.decode(unpack(_content(current, _DIRECTORY_ROW)), type=_Directory)
    arrays = {name: workspace.array(directory.lengths[name], dtype) for name, dtype in _ARRAYS.items()}
    for row, piece in _pieces(arrays).items():
        piece.view(np.uint8)[:] = unpack_array(_content(current, row), np.uint8)
    sample = msgspec.msgpack.decode(unpack(_content(current, _WORLD_ROW)), type=WorldSample)

    def fields_of(record: Any) -> dict[str, Any]:
        return {name: arrays[name] for name in record._fields if name in arrays}

    arrangement = Arrangement(
        chains=directory.chains, twins=Twins(**fields_of(Twins)), **fields_of(Arrangement)
    )
    ids = arrays["elements"]["id"].copy()
    catalogue = Catalogue(
        ids=ids,
        names=_StoredNames(current, set(directory.buckets)),
        record_source=_StoredRecords(current, ids, arrangement),
        **fields_of(Catalogue),
    )
    world = WorldNotes(sample, directory.world_generation, arrays["world_ids"], arrays["alike"])
    return State(Layout(catalogue, arrangement), arrays["addressed"], world)


class _StoredNames(NamedTuple):
    current: Current
    held: set[int]  # buckets

    def buckets(self) -> list[int]:
        return sorted(self.held)

    def get(self, bucket: int) -> list[Names]:
        if bucket not in self.held:
            return []
        return [Names(*(unpack(_content(self.current, row)) for row in _rows_of_names(bucket)))]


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


def _pieces(arrays: Mapping[str, npt.NDArray[Any]]) -> dict[int, npt.NDArray[Any]]:
    """Views of the arrays, by their rows of STATE."""
    return {
        _row(name, number): array[start : start + _ROWS_A_PIECE]
        for name, array in arrays.items()
        for number, start in enumerate(range(0, len(array), _ROWS_A_PIECE))
    }


def _rows_of_names(bucket: int) -> tuple[int, int]:
    return _row("name_rows", bucket), _row("name_keys", bucket)


def _row(part: str, number: int) -> int:
    return _PARTS.index(part) * _PIECES_A_PART + number


def _content(current: Current, row: int) -> bytes:
    if not (rows := current.rows(STATE, ("content",), [row])):
        raise current.lost("what updates need. `geolinker update --reindex` makes that again")
    return bytes(rows[0][0])


def _release() -> bytes:
    layouts = [np.dtype(dtype).descr for dtype in (NAME, *_ARRAYS.values())]
    return repr((version("geolinker"), layouts, WorldSample.__struct_fields__)).encode()
