"""Whole OSM files: recognising and unpacking them, and turning them into plain PBF."""

import bz2
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import osmium

from geolinker.disk.files import open_binary, refuse_bomb
from geolinker.errors import GeolinkerError, InputError
from geolinker.gazetteer.manifest import Replication
from geolinker.ingest.storing import pbf
from geolinker.ingest.workspace import Workspace

_BLOCK_BYTES = 2**20
_HEAD_BYTES = 4096
_PBF_MARK, _WHERE_PBF_MARK_IS = b"OSMHeader", slice(6, 15)
_OVERPASS_FAILURE = re.compile(rb"<remark>\s*(runtime error[^<]*)")
_DELETED_IN_JOSM = re.compile(rb"(<\w+ id='[^']*') action='delete'([^>]*?)(?: visible='\w+'([^>]*))?>")


class OsmFile(NamedTuple):
    """A PBF file."""

    path: Path
    name: str  # for messages

    def header(self) -> Any:
        with (
            naming_damage(self.name),
            osmium.io.Reader(_file(self.path, "pbf"), osmium.osm.NOTHING) as reader,
        ):
            return reader.header()

    def replication(self) -> Replication:
        header = self.header()
        url, sequence, timestamp = (
            header.get(f"osmosis_replication_{field}")
            for field in ("base_url", "sequence_number", "timestamp")
        )
        return Replication(url or None, int(sequence) if sequence else None, timestamp or None)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Turn what a bad file raises into a message."""
    try:
        yield
    except BrokenExecutor:  # also a RuntimeError
        raise
    except (RuntimeError, osmium.InvalidLocationError, *pbf.DAMAGE) as error:
        if str(error).startswith(("Write failed", "Fsync failed", "Close failed")):
            raise GeolinkerError(f"A working copy of {name} could not be made. {error}") from error
        raise InputError(f"the OpenStreetMap data is cut short or damaged ({error})", name) from error


@contextmanager
def as_pbf(path: Path, name: str, workspace: Workspace, *, of_changes: bool = False) -> Iterator[OsmFile]:
    """A PBF or XML file, which may be packed with gzip or bzip2, as plain PBF. Its content tells which."""
    if not path.is_file():
        raise InputError("not a file that can be read twice; save it first", name)
    unpacked, converted = workspace.file(), workspace.file()
    if not _is_pbf(_head(path)):
        _unpack(path, unpacked, name)
        path = unpacked
    head = _head(path)
    is_pbf, text = _is_pbf(head), head.replace(b"\0", b"")
    if not is_pbf and b"<osm" not in text:
        cause = "a web page" if b"<html" in text.lower() else "an unknown format" if head else "empty"
        raise InputError(f"not OpenStreetMap data (PBF or XML), but {cause}", name)
    has_changes = (
        OsmFile(path, name).header().has_multiple_object_versions if is_pbf else b"<osmChange" in text
    )
    if has_changes and not of_changes:
        raise InputError("a change or history file, not an extract. `geolinker update` applies changes", name)
    if of_changes and not has_changes:
        raise InputError("an extract, not a change file. `geolinker ingest` adds extracts", name)
    if not is_pbf:
        _refuse_failed_query(path, name)
        if b"generator='JOSM'" in text:
            _mark_deletions(unpacked, converted)
            converted.replace(unpacked)
    with naming_damage(name):
        if not (is_pbf and pbf.has_usual_compression(path)):
            _convert(_file(path, "pbf" if is_pbf else "osm"), converted, of_changes)
            path = converted
    yield OsmFile(path, name)
    unpacked.unlink()
    converted.unlink()


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _is_pbf(head: bytes) -> bool:
    return head[_WHERE_PBF_MARK_IS] == _PBF_MARK


def _refuse_failed_query(xml: Path, name: str) -> None:
    """Overpass ends the file properly, even if it has sent only part of the data."""
    with xml.open("rb") as stream:
        stream.seek(max(xml.stat().st_size - _HEAD_BYTES, 0))
        if failure := _OVERPASS_FAILURE.search(stream.read()):
            remark = failure[1].decode(errors="replace").strip()
            raise InputError(f"the Overpass query failed, so data is missing ({remark})", name)


def _mark_deletions(xml: Path, marked: Path) -> None:
    """JOSM saves what its user has deleted, with a mark that osmium does not know."""
    with xml.open("rb") as lines, marked.open("wb") as target:
        target.writelines(_DELETED_IN_JOSM.sub(rb"\1 visible='false'\2\3>", line) for line in lines)


def _file(path: Path, format: str) -> Any:
    return osmium.io.File(str(path.absolute()), format)  # osmium would fetch a path that looks like a URL


def _convert(source: Any, path: Path, of_changes: bool) -> None:
    target = _file(path, "pbf,pbf_compression=none" if of_changes else "pbf,locations_on_ways=true")
    target.has_multiple_object_versions = True  # or deletions would be lost
    with (
        osmium.io.Reader(source) as reader,
        osmium.SimpleWriter(target, header=reader.header(), overwrite=True) as writer,
    ):
        osmium.apply(reader, writer)


def _unpack(path: Path, copy: Path, name: str) -> None:
    with open_binary(path) as stream, copy.open("wb") as target:
        if stream.peek(3).startswith(b"BZh"):
            _unpack_bzip2(stream, target, path.stat().st_size, name)
        else:
            shutil.copyfileobj(stream, target, _BLOCK_BYTES)


def _unpack_bzip2(stream: IO[bytes], target: IO[bytes], packed_size: int, name: str) -> None:
    with bz2.open(stream) as unpacked:
        while True:
            try:
                block = unpacked.read(_BLOCK_BYTES)
            except (EOFError, OSError) as error:
                raise InputError(f"the bzip2 data is cut short or damaged ({error})", name) from error
            if not block:
                return
            target.write(block)
            refuse_bomb(packed_size, target.tell(), name)
