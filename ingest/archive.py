"""The copy that a gazetteer keeps of each source, so that it can always be built again."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from geolinker.errors import GazetteerError
from geolinker.gazetteer.database import open_reader
from geolinker.gazetteer.manifest import LAYER_NAMES, GazetteerInfo, LayerName, SourceInfo
from geolinker.gazetteer.schema import ARCHIVE, Columns
from geolinker.gazetteer.store import NoGazetteerError, Queries, without_password
from geolinker.ingest.reading.osm_files import scratch_file
from geolinker.ingest.sources import Source, source_name
from geolinker.ingest.writing.writer import Writer

_CHUNK_BYTES = 8 * 2**20
_FORMAT_1_CHUNKS_PER_SOURCE = 2**32


def current_info(db: str | Path) -> GazetteerInfo | None:
    """What is there now, if anything. What is there but is no gazetteer raises, and so is never replaced."""
    try:
        with closing(open_reader(db)) as reader:
            return _with_names(reader.begin())
    except NoGazetteerError:
        return None


def write_archive(writer: Writer, layer: LayerName, sources: Sequence[Source]) -> None:
    chunks = count()
    for source in sources:
        with source.path.open("rb") as stream:
            for content in iter(partial(stream.read, _CHUNK_BYTES), b""):
                columns: Columns = {
                    "id": [next(chunks)],
                    "source": [source.info.checksum],
                    "content": [content],
                }
                writer.write(ARCHIVE.of(layer), columns)


def restore(db: str | Path, scratch: Path, layers: Sequence[LayerName] = LAYER_NAMES) -> list[Source]:
    """Working copies of the sources of these layers."""
    with closing(open_reader(db)) as reader:
        info = _with_names(reader.begin())
        sources = {
            source.checksum: Source(
                source, scratch_file(scratch), f"the copy of {source.location} in {without_password(db)}"
            )
            for source in info.sources
            if source.layer in layers
        }
        chunks = _format_1_chunks(reader, info.sources) if info.format == 1 else _chunks(reader, layers)
        for checksum, content in chunks:
            with sources[checksum].path.open("ab") as stream:
                stream.write(content)
    for source in sources.values():
        if not (source.path.exists() and source.path.stat().st_size):
            raise GazetteerError(
                f"{without_password(db)} is damaged: it has lost its copy of {source.info.location}."
            )
    return list(sources.values())


def _chunks(store: Queries, layers: Sequence[LayerName]) -> Iterator[tuple[str, bytes]]:
    for layer in layers:
        for chunk in count():
            if not (rows := store.rows(ARCHIVE.of(layer), ("source", "content"), [chunk])):
                break
            yield from rows


def _format_1_chunks(store: Queries, sources: Sequence[SourceInfo]) -> Iterator[tuple[str, bytes]]:
    for number, source in enumerate(sources):
        for chunk in count(number * _FORMAT_1_CHUNKS_PER_SOURCE):
            if not (rows := store.rows(ARCHIVE, ("content",), [chunk])):
                break
            yield source.checksum, rows[0][0]


def _with_names(info: GazetteerInfo) -> GazetteerInfo:
    """Format 1 knew its sources by their paths, so two of them may have one file name."""
    named: dict[str, SourceInfo] = {}
    for source in info.sources:
        stem = source.name or source_name(source.location)
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in named)
        named[name] = replace(source, name=name)
    return replace(info, sources=list(named.values()))
