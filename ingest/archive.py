"""The copy that a gazetteer keeps of each source, so that it can always be built again."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from geolinker.errors import GazetteerError
from geolinker.gazetteer.database import open_reader
from geolinker.gazetteer.manifest import GazetteerInfo, SourceInfo
from geolinker.gazetteer.schema import ARCHIVE, Table
from geolinker.gazetteer.store import NoGazetteerError, Reader, without_password
from geolinker.ingest.sources import Extract, PlaceList, source_name, unique_name
from geolinker.ingest.storing.area import Area
from geolinker.ingest.storing.copies import PAGE, Copy, Run, copy_of
from geolinker.ingest.storing.osm_files import OsmFile
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.writer import Writer

_PAGES, _LISTS = ARCHIVE.of("base"), ARCHIVE.of("own")
_DIRECTORY = -1  # the row that says which pages each extract has
_CHUNK_BYTES = 8 * 2**20
_PAGES_AT_ONCE = 128
_FORMAT_1_CHUNKS_PER_SOURCE = 2**32


class _Listed(msgspec.Struct):
    """An extract in the directory."""

    runs: list[bytes]  # rows of PAGE
    area: list[bytes]


class Current:
    """The generation that is being replaced. Forks may read it too."""

    def __init__(self, db: str | Path) -> None:
        self._db, self._readers = db, dict[int, Reader]()
        self.name = without_password(db)

    def rows(self, table: Table, columns: Sequence[str], ids: Collection[int] | None = None) -> list[Any]:
        if (process := os.getpid()) not in self._readers:
            self._readers[process] = open_reader(self._db)
            self._readers[process].begin()
        return self._readers[process].rows(table, columns, ids)

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.close()

    def lost(self, what: str) -> GazetteerError:
        return GazetteerError(f"{self.name} is damaged: it has lost its copy of {what}.")


class _ArchiveShelf(NamedTuple):
    current: Current
    location: str

    def page(self, key: int) -> bytes:
        if not (rows := self.current.rows(_PAGES, ("content",), [key])):
            raise self.current.lost(self.location)
        return bytes(rows[0][0])


def current_info(db: str | Path) -> GazetteerInfo | None:
    """What is there now, if anything. What is there but is no gazetteer raises, and so is never replaced."""
    try:
        with closing(open_reader(db)) as reader:
            return _with_names(reader.begin())
    except NoGazetteerError:
        return None


def write_lists(writer: Writer, lists: Sequence[PlaceList]) -> None:
    chunks = count()
    for source in lists:
        with source.path.open("rb") as stream:
            for content in iter(partial(stream.read, _CHUNK_BYTES), b""):
                writer.write(
                    _LISTS, {"id": [next(chunks)], "source": [source.info.checksum], "content": [content]}
                )


def write_extracts(writer: Writer, extracts: Sequence[Extract], *, held: Sequence[Extract] = ()) -> None:
    """`held` are the extracts whose pages the writer has already. Those that are still needed stay."""
    held_runs = [run for extract in held for run in extract.copy.runs]
    unused = {key for run in held_runs for key in run.pages["key"].tolist()}
    next_key, directory = max(unused, default=-1) + 1, {}
    for extract in extracts:
        runs = []
        for run in extract.copy.runs:
            pages = run.pages
            if not any(run is other for other in held_runs):
                pages = _write_run(writer, extract.info.checksum, run, next_key)
                next_key += len(pages)
            unused.difference_update(pages["key"].tolist())
            runs.append(pages.tobytes())
        directory[extract.info.checksum] = _Listed(
            runs, [side.astype("<i4").tobytes() for side in extract.copy.area]
        )
    writer.delete(_PAGES, [_DIRECTORY, *unused])
    writer.write(_PAGES, {"id": [_DIRECTORY], "content": [msgspec.msgpack.encode(directory)]})


def _write_run(writer: Writer, checksum: str, run: Run, first_key: int) -> Any:
    pages = run.pages.copy()
    pages["key"] = first_key + np.arange(len(pages))
    for start in range(0, len(pages), _PAGES_AT_ONCE):
        old_keys, keys = (
            table["key"][start : start + _PAGES_AT_ONCE].tolist() for table in (run.pages, pages)
        )
        writer.write(
            _PAGES,
            {"id": keys, "source": [checksum] * len(keys), "content": list(map(run.shelf.page, old_keys))},
        )
    return pages


def held_lists(current: Current, info: GazetteerInfo, workspace: Workspace) -> list[PlaceList]:
    chunks: dict[str, list[bytes]] = {}
    if info.format > 1:
        for _, checksum, content in sorted(current.rows(_LISTS, ("id", "source", "content"))):
            chunks.setdefault(checksum, []).append(content)
    lists = []
    for source in (source for source in info.sources if source.layer == "own"):
        own = (
            iter(chunks.get(source.checksum, ()))
            if info.format > 1
            else _format_1_chunks(current, info, source)
        )
        lists.append(PlaceList(source, _restored(own, current, source, workspace), _shown(source, current)))
    return lists


def held_extracts(current: Current, info: GazetteerInfo, workspace: Workspace) -> list[Extract]:
    """Their pages are read from the gazetteer as they are needed."""
    sources = [source for source in info.sources if source.layer == "base"]
    if info.format == 1:
        return [_format_1_extract(current, info, source, workspace) for source in sources]
    rows = current.rows(_PAGES, ("content",), [_DIRECTORY])
    directory = msgspec.msgpack.decode(rows[0][0], type=dict[str, _Listed]) if rows else {}
    extracts = []
    for source in sources:
        if not (listed := directory.get(source.checksum)):
            raise current.lost(source.location)
        runs = [
            Run(np.frombuffer(pages, PAGE), _ArchiveShelf(current, source.location)) for pages in listed.runs
        ]
        area = Area(*(np.frombuffer(side, "<i4") for side in listed.area))
        extracts.append(Extract(source, Copy(runs, area), _shown(source, current)))
    return extracts


def _shown(source: SourceInfo, current: Current) -> str:
    return f"the copy of {source.location} in {current.name}"


def _restored(chunks: Iterator[bytes], current: Current, source: SourceInfo, workspace: Workspace) -> Path:
    path = workspace.file()
    with path.open("wb") as stream:
        stream.writelines(chunks)
    if not path.stat().st_size:
        raise current.lost(source.location)
    return path


def _format_1_extract(
    current: Current, info: GazetteerInfo, source: SourceInfo, workspace: Workspace
) -> Extract:
    """Format 1 kept the PBF file itself."""
    file = OsmFile(
        _restored(_format_1_chunks(current, info, source), current, source, workspace),
        _shown(source, current),
    )
    copy = copy_of(file, workspace.for_input(file.path.stat().st_size))
    file.path.unlink()
    return Extract(source, copy, file.name)


def _format_1_chunks(current: Current, info: GazetteerInfo, source: SourceInfo) -> Iterator[bytes]:
    for chunk in count(info.sources.index(source) * _FORMAT_1_CHUNKS_PER_SOURCE):
        if not (rows := current.rows(ARCHIVE, ("content",), [chunk])):
            return
        yield rows[0][0]


def _with_names(info: GazetteerInfo) -> GazetteerInfo:
    """Format 1 knew its sources by their paths, so two of them may have one file name."""
    named: list[SourceInfo] = []
    for source in info.sources:
        named.append(replace(source, name=source.name or unique_name(source_name(source.location), named)))
    return replace(info, sources=named)
