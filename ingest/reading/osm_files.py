"""Whole OSM files: recognising, unpacking, converting and changing them. Working copies are always PBF."""

import bz2
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import osmium
from osmium.filter import IdFilter

from geolinker.arrays import Indexes
from geolinker.disk.files import open_binary, refuse_bomb
from geolinker.errors import GeolinkerError, InputError
from geolinker.gazetteer.ids import NODE, RELATION, WAY, element_id
from geolinker.gazetteer.manifest import Replication

# From this size on, memory counts for more than time: about 25 million nodes.
LARGE_FILE_BYTES = 200 * 2**20
_SORTABLE_BYTES = 100 * 2**20  # sorting takes about 25 times a file's size in memory
_SORTED = "Type_then_ID"
_ENTITIES = {NODE: osmium.osm.NODE, WAY: osmium.osm.WAY, RELATION: osmium.osm.RELATION}
_BLOCK_BYTES = 2**20


class Extract(NamedTuple):
    """A working copy to read."""

    path: Path
    name: str  # for messages
    number: int = 0  # where versions are equal, the higher number wins

    @property
    def is_large(self) -> bool:
        return self.path.stat().st_size >= LARGE_FILE_BYTES

    def header(self) -> Any:
        with naming_damage(self.name), osmium.io.Reader(_pbf(self.path), osmium.osm.NOTHING) as reader:
            return reader.header()

    def replication(self) -> Replication:
        header = self.header()
        url, sequence, timestamp = (
            header.get(f"osmosis_replication_{field}")
            for field in ("base_url", "sequence_number", "timestamp")
        )
        return Replication(url or None, int(sequence) if sequence else None, timestamp or None)

    def objects(self, element_type: int, *handlers: Any) -> Iterator[Any]:
        """osmium's views of the elements of one type. Each dies at the next."""
        with osmium.io.Reader(_pbf(self.path), _ENTITIES[element_type]) as reader:
            yield from osmium.OsmFileIterator(reader, *handlers)

    def with_ids(self, element_type: int, osm_ids: Indexes, *handlers: Any) -> Iterator[Any]:
        if not len(osm_ids):
            return iter(())
        # The filter is fast, but takes a bit of memory for each possible id near those that it holds.
        if (element_type != NODE or self.is_large) and osm_ids.min() >= 0 and osm_ids.max() < 2**40:
            return self.objects(element_type, IdFilter(np.ascontiguousarray(osm_ids).data), *handlers)
        wanted = set(osm_ids.tolist())
        return (found for found in self.objects(element_type, *handlers) if found.id in wanted)

    def element_ids(self) -> Indexes:
        ids = [element_id(kind, found.id) for kind in _ENTITIES for found in self.objects(kind)]
        return np.array(ids, np.int64)

    def versions(self, elements: Indexes) -> dict[int, int]:
        """The newest version of each of these elements that the file holds."""
        versions: dict[int, int] = {}
        with naming_damage(self.name):
            for element_type in _ENTITIES:
                for found in self.with_ids(element_type, elements[elements % 4 == element_type] // 4):
                    element = element_id(element_type, found.id)
                    versions[element] = max(found.version, versions.get(element, 0))
        return versions

    def covers(self, other: "Extract") -> bool:
        """Whether it has most of the other's oldest nodes, as a later cut of the same region does."""
        with naming_damage(self.name):
            sample = {node.id for node in islice(other.objects(NODE), 1000)}
            last = max(sample, default=0)
            early = takewhile(lambda node: node.id <= last, self.objects(NODE))
            return 3 * sum(node.id in sample for node in early) >= 2 * len(sample)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Turn what osmium raises on a bad file into a message."""
    try:
        yield
    except BrokenExecutor:  # also a RuntimeError
        raise
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        if str(error).startswith(("Write failed", "Fsync failed", "Close failed")):
            raise GeolinkerError(f"A working copy of {name} could not be made. {error}") from error
        raise InputError(f"the OpenStreetMap data is cut short or damaged ({error})", name) from error


def listed(view: Any) -> Iterator[Any]:
    """The items of one of osmium's lists. Running off its end would throw in C++, which takes longer."""
    return islice(view, len(view))


def scratch_file(scratch: Path) -> Path:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
        return Path(file.name)


def working_copy(path: Path, scratch: Path, name: str, *, of_changes: bool = False) -> Extract:
    """A PBF copy of a PBF or XML file, which may be packed with gzip or bzip2. Its content tells which."""
    copy = Extract(_unpacked(path, scratch, name), name)
    with copy.path.open("rb") as stream:
        head = stream.read(4096)
    is_pbf, text = head[6:15] == b"OSMHeader", head.replace(b"\0", b"")
    if not is_pbf and b"<osm" not in text:
        cause = "a web page" if b"<html" in text.lower() else "an unknown format" if head else "empty"
        raise InputError(f"not OpenStreetMap data (PBF or XML), but {cause}", name)
    has_changes = copy.header().has_multiple_object_versions if is_pbf else b"<osmChange" in text
    if has_changes and not of_changes:
        raise InputError("a change or history file, not an extract. `geolinker update` applies changes", name)
    if of_changes and not has_changes:
        raise InputError("an extract, not a change file. `geolinker ingest` adds extracts", name)
    if is_pbf:
        return copy
    converted = Extract(scratch_file(scratch), name)
    target = _pbf(converted.path)
    target.has_multiple_object_versions = of_changes  # or deletions would be lost
    xml = osmium.io.File(str(copy.path), "osm")
    with (
        naming_damage(name),
        osmium.SimpleWriter(target, overwrite=True) as writer,
        osmium.io.Reader(xml) as reader,
    ):
        osmium.apply(reader, writer)
    copy.path.unlink()
    return converted


def apply_changes(extract: Extract, changes: Sequence[Extract], scratch: Path) -> Path:
    """A new file with the newest version of each element. Only the changes are held in memory."""
    with naming_damage(extract.name):
        base = extract.path
        if extract.header().get("sorting") != _SORTED and base.stat().st_size < _SORTABLE_BYTES:
            base = _merged(None, [extract], scratch)
        return _merged(base, changes, scratch)


def _merged(base: Path | None, additions: Sequence[Extract], scratch: Path) -> Path:
    merger = osmium.MergeInputReader()
    for addition in additions:
        with naming_damage(addition.name):
            merger.add_buffer(addition.path.read_bytes(), "pbf")
    header = osmium.io.Header()
    header.set("sorting", _SORTED)
    merged = scratch_file(scratch)
    merged.unlink()
    writer = osmium.io.Writer(_pbf(merged), header)
    with osmium.io.Reader(_pbf(base) if base else osmium.io.FileBuffer(b"\n", "opl")) as reader:
        merger.apply_to_reader(reader, writer, False)
    writer.close()
    return merged


def _pbf(path: Path) -> Any:
    return osmium.io.File(str(path), "pbf")


def _unpacked(path: Path, scratch: Path, name: str) -> Path:
    copy = scratch_file(scratch)
    with open_binary(path) as stream, copy.open("wb") as target:
        if stream.peek(3).startswith(b"BZh"):
            _unpack_bzip2(stream, target, path.stat().st_size, name)
        else:
            shutil.copyfileobj(stream, target, _BLOCK_BYTES)
    return copy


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
