"""The blocks of a PBF file as pages. osmium hands out one element at a time, which is many times slower.

The format is described at https://wiki.openstreetmap.org/wiki/PBF_Format.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from geolinker.arrays import Indexes, lengths_of, objects, owners_of, starts_of
from geolinker.gazetteer.houses import STEPS_PER_DEGREE
from geolinker.gazetteer.ids import NODE, OSM_ID_LIMIT, RELATION, WAY, element_id
from geolinker.ingest.storing.details import Tags, with_details
from geolinker.ingest.storing.pages import NOWHERE, Flag, Page, Steps

DAMAGE = (DecodeError, zlib.error, ValueError, IndexError)  # what a bad file raises here

# Each field's number and type. The lists of a way or relation are taken as bytes, to be unpacked all at once.
_TAGGED = {"keys": (2, "bytes"), "values": (3, "bytes"), "info": (4, "Info")}
_MESSAGES = {
    "BlobHeader": {"type": (1, "string"), "size": (3, "uint32")},
    "Blob": {"raw": (1, "bytes"), "zlib": (3, "bytes")},
    "Block": {
        "table": (1, "Table"),
        "groups": (2, "Group[]"),
        "granularity": (17, "int32"),
        "date_granularity": (18, "int32"),
        "lat_offset": (19, "int64"),
        "lon_offset": (20, "int64"),
    },
    "Table": {"strings": (1, "bytes[]")},
    "Group": {
        "nodes": (1, "Node[]"),
        "dense": (2, "Dense"),
        "ways": (3, "Way[]"),
        "relations": (4, "Relation[]"),
    },
    "Dense": {
        "ids": (1, "sint64[]"),
        "info": (5, "DenseInfo"),
        "lat": (8, "sint64[]"),
        "lon": (9, "sint64[]"),
        "tags": (10, "int32[]"),
    },
    "DenseInfo": {"versions": (1, "int32[]"), "times": (2, "bytes"), "visible": (6, "bool[]")},
    "Info": {"version": (1, "int32"), "time": (2, "int64"), "visible": (6, "bool")},
    "Node": {"id": (1, "sint64"), **_TAGGED, "lat": (8, "sint64"), "lon": (9, "sint64")},
    "Way": {
        "id": (1, "int64"),
        **_TAGGED,
        "members": (8, "bytes"),
        "lat": (9, "bytes"),
        "lon": (10, "bytes"),
    },
    "Relation": {
        "id": (1, "int64"),
        **_TAGGED,
        "roles": (8, "bytes"),
        "members": (9, "bytes"),
        "types": (10, "bytes"),
    },
    "Packed": {"content": (1, "bytes")},
    "Plain": {"numbers": (1, "int64[]")},
    "Signed": {"numbers": (1, "sint64[]")},
}
_LENGTH_BYTES = 4
_LARGEST_BLOCK = 32 * 2**20
_CONTINUING_BYTE = 128  # from this value on, a byte is not the last of its number
_NANODEGREES_PER_STEP = 10**9 // STEPS_PER_DEGREE
_MILLISECONDS = 1000


class Blob(NamedTuple):
    """Where a block lies in its file."""

    offset: int
    size: int


class Block(NamedTuple):
    pages: list[tuple[int, Page]]  # each with the type of its elements, which are in the file's order
    way_nodes: list[Page]  # without versions or tags, from ways that state where their nodes are
    newest: int  # of a history: the time of the last, in seconds since 1970, or 0


def blobs_of(path: Path) -> Iterator[Blob]:
    end = path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < end:
            length = int.from_bytes(file.read(_LENGTH_BYTES))
            header = _message("BlobHeader").FromString(file.read(min(length, _LARGEST_BLOCK)))
            if header.size > _LARGEST_BLOCK or file.tell() + header.size > end or not header.size:
                raise ValueError("a block is incomplete")
            if header.type == "OSMData":
                yield Blob(file.tell(), header.size)
            elif file.tell() > _LENGTH_BYTES + length:
                raise ValueError("a block is of no known type")
            file.seek(header.size, 1)


def has_usual_compression(path: Path) -> bool:
    first = next(blobs_of(path), None)
    return not first or _is_usual(_stored(path, first))


def read_block(path: Path, blob: Blob, *, is_history: bool) -> Block:
    """Only a history, such as a file of changes, may have deletions."""
    block = _message("Block").FromString(_content(path, blob))
    strings = _decoded(block.table.strings)
    pages, way_nodes, times = [], [], [0]
    for group in block.groups:
        if len(group.dense.ids):
            page, tags = _dense_nodes(group.dense, block, is_history)
            pages.append((NODE, with_details(page, tags, strings)))
            if is_history:
                times.append(_unpacked([group.dense.info.times], "Signed")[0].cumsum().max(initial=0))
        for element_type, elements in ((NODE, group.nodes), (WAY, group.ways), (RELATION, group.relations)):
            if listed := list(elements):
                pages.append((element_type, _listed(element_type, listed, block, strings, is_history)))
                times += map(attrgetter("info.time"), listed) if is_history else ()
                if element_type == WAY and any(map(attrgetter("lat"), listed)):
                    way_nodes.append(_way_nodes([way for way in listed if way.lat], block))
    return Block(
        pages, way_nodes, int(max(times)) * (block.date_granularity or _MILLISECONDS) // _MILLISECONDS
    )


def _stored(path: Path, blob: Blob) -> Any:
    with path.open("rb") as file:
        file.seek(blob.offset)
        return _message("Blob").FromString(file.read(blob.size))


def _is_usual(stored: Any) -> bool:
    return bool(stored.HasField("zlib") or stored.HasField("raw"))


def _content(path: Path, blob: Blob) -> bytes:
    found = _stored(path, blob)
    if not _is_usual(found):
        raise ValueError("a block is not compressed as the first is")
    if not found.zlib:
        return bytes(found.raw)
    inflater = zlib.decompressobj()
    content = inflater.decompress(found.zlib, _LARGEST_BLOCK)
    if not inflater.eof:
        raise ValueError("a block is incomplete or too large")
    return content


def _decoded(strings: Sequence[bytes]) -> Any:
    """A null character becomes a space, since PostgreSQL cannot store one."""
    content = b"\0".join(strings)
    if content.count(b"\0") >= len(strings):
        content = b"\0".join(string.replace(b"\0", b" ") for string in strings)
    return objects(content.decode(errors="replace").split("\0"))


def _element_ids(element_type: Any, osm_ids: Indexes) -> Indexes:
    if len(beyond := osm_ids[(osm_ids >= OSM_ID_LIMIT) | (osm_ids <= -OSM_ID_LIMIT)]):
        raise ValueError(f"the id {beyond[0]} is too large, and `osmium renumber` would mend that")
    return element_id(element_type, osm_ids)


def _dense_nodes(dense: Any, block: Any, is_history: bool) -> tuple[Page, Tags]:
    ids, lon, lat = (np.asarray(steps, np.int64).cumsum() for steps in (dense.ids, dense.lon, dense.lat))
    versions = (
        np.asarray(dense.info.versions, np.int32) if dense.info.versions else np.zeros(len(ids), np.int32)
    )
    page = Page(
        _element_ids(NODE, ids), versions.clip(0), np.zeros(len(ids), np.uint8), *_positions(lon, lat, block)
    )
    if not len(ids) == len(lon) == len(lat) == len(versions):
        raise ValueError("the columns of some nodes differ in length")
    if is_history and dense.info.visible:
        page.flags[~np.asarray(dense.info.visible, bool)] = Flag.DELETED

    # Keys and values alternate, and a zero in the place of a key ends a node's tags.
    items = np.asarray(dense.tags, np.int64)
    zeros = np.flatnonzero(items == 0)
    ends = zeros[np.diff(zeros, prepend=-1) % 2 == 1]
    at = np.delete(np.arange(len(items)), ends)
    return page, Tags(owners=ends.searchsorted(at[::2]), keys=items[at[::2]], values=items[at[1::2]])


def _listed(element_type: int, elements: list[Any], block: Any, strings: Any, is_history: bool) -> Page:
    def column(name: str) -> list[Any]:
        return list(map(attrgetter(name), elements))

    page = Page(
        ids=_element_ids(element_type, np.array(column("id"), np.int64)),
        versions=np.array(column("info.version"), np.int32).clip(0),
        flags=np.zeros(len(elements), np.uint8),
    )
    if is_history:
        is_deleted = [info.HasField("visible") and not info.visible for info in column("info")]
        page.flags[np.array(is_deleted)] = Flag.DELETED
    roles = None
    if element_type == NODE:
        page.lon, page.lat = _positions(np.array(column("lon")), np.array(column("lat")), block)
    else:
        osm_ids, sizes = _summed(column("members"))
        types: Any = NODE
        if element_type == RELATION:
            types, roles = (
                _unpacked(column("types"), "Plain")[0],
                strings[_unpacked(column("roles"), "Plain")[0]],
            )
        page.sizes, page.members = sizes.astype(np.int32), element_id(types, osm_ids)
    keys, counts = _unpacked(column("keys"), "Plain")
    tags = Tags(owners=owners_of(counts), keys=keys, values=_unpacked(column("values"), "Plain")[0])
    return with_details(page, tags, strings, roles)


def _way_nodes(ways: list[Any], block: Any) -> Page:
    ids, lon, lat = (_summed(list(map(attrgetter(name), ways)))[0] for name in ("members", "lon", "lat"))
    if not len(ids) == len(lon) == len(lat):
        raise ValueError("the columns of some ways differ in length")
    page = Page(_element_ids(NODE, ids), np.zeros(len(ids), np.int32), np.zeros(len(ids), np.uint8))
    page.lon, page.lat = _positions(lon, lat, block)
    page.details = np.empty(len(ids), object)
    return page.take(page.lon != NOWHERE)


def _positions(lon: Indexes, lat: Indexes, block: Any) -> tuple[Steps, Steps]:
    granularity = block.granularity or _NANODEGREES_PER_STEP
    lon = (block.lon_offset + granularity * lon) // _NANODEGREES_PER_STEP
    lat = (block.lat_offset + granularity * lat) // _NANODEGREES_PER_STEP
    is_valid = (np.abs(lon) <= 180 * STEPS_PER_DEGREE) & (np.abs(lat) <= 90 * STEPS_PER_DEGREE)
    return np.where(is_valid, lon, NOWHERE).astype(np.int32), np.where(is_valid, lat, NOWHERE).astype(
        np.int32
    )


def _summed(lists: Sequence[bytes]) -> tuple[Indexes, Indexes]:
    """`_unpacked`, for lists that hold the step from each number to the next."""
    steps, sizes = _unpacked(lists, "Signed")
    totals = steps.cumsum()
    return totals - np.r_[0, totals][starts_of(sizes)].repeat(sizes), sizes


def _unpacked(lists: Sequence[bytes], message: str) -> tuple[Indexes, Indexes]:
    """The numbers of these packed lists, one after another, and how many each list has."""
    content = b"".join(lists)
    numbers = _message(message).FromString(_message("Packed")(content=content).SerializeToString()).numbers
    last_bytes = np.flatnonzero(np.frombuffer(content, np.uint8) < _CONTINUING_BYTE)
    return np.asarray(numbers, np.int64), np.diff(
        last_bytes.searchsorted(lengths_of(lists).cumsum()), prepend=0
    )


@cache
def _message(name: str) -> Any:
    return message_factory.GetMessageClass(_schema().FindMessageTypeByName(name))


@cache
def _schema() -> Any:
    file, known = descriptor_pb2.FileDescriptorProto(name="osm"), descriptor_pb2.FieldDescriptorProto
    for message, fields in _MESSAGES.items():
        declared = file.message_type.add(name=message).field
        for name, (number, written) in fields.items():
            label = known.LABEL_REPEATED if written.endswith("[]") else known.LABEL_OPTIONAL
            field, type_name = declared.add(name=name, number=number, label=label), written.removesuffix("[]")
            if type_name in _MESSAGES:
                field.type, field.type_name = known.TYPE_MESSAGE, type_name
            else:
                field.type = known.Type.Value(f"TYPE_{type_name.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool
