"""The files that a gazetteer is built from. It keeps a copy of each, so it can always be built again."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

import osmium

from geolinker.documents.files import name_of
from geolinker.gazetteer.manifest import GazetteerInfo, Replication, SourceInfo
from geolinker.gazetteer.store import NoGazetteerError, open_reader, without_password
from geolinker.ingest.read import naming_damage

_CHUNK_BYTES = 8 * 2**20


class SourceFile(NamedTuple):
    """A file to ingest, and where it came from if that is not its path: the URL of a download, say."""

    path: Path
    location: str | None = None


class Source(NamedTuple):
    """A source and a working copy of its data: PBF, or JSON for a user's own places."""

    info: SourceInfo
    path: Path


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def scratch_file(scratch: Path) -> Path:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
        return Path(file.name)


def prepare(file: SourceFile, scratch: Path) -> Source:
    name, copy = name_of(file.path), scratch_file(scratch)
    with file.path.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    with naming_damage(name):
        if file.path.suffix == ".pbf":
            shutil.copyfile(file.path, copy)
        else:
            with osmium.SimpleWriter(osmium.io.File(str(copy), "pbf"), overwrite=True) as writer:
                osmium.apply(str(file.path), writer)
        replication = _replication(copy)
    location = without_password(file.location or name_of(file.path.absolute()))
    return Source(SourceInfo(location, "osm", checksum, now(), replication), copy)


def _replication(path: Path) -> Replication:
    with osmium.io.Reader(osmium.io.File(str(path), "pbf"), osmium.osm.NOTHING) as reader:
        header = reader.header()
    url, sequence, timestamp = (
        header.get(f"osmosis_replication_{field}") or None
        for field in ("base_url", "sequence_number", "timestamp")
    )
    return Replication(url, int(sequence) if sequence else None, timestamp)


def current_info(db: str | Path) -> GazetteerInfo | None:
    """What is there now, if anything. What is there but is no gazetteer raises, and so is never replaced."""
    try:
        with closing(open_reader(db)) as reader:
            return reader.begin()
    except NoGazetteerError:
        return None


def archive_rows(sources: Sequence[Source]) -> Iterator[tuple[int, bytes]]:
    for number, source in enumerate(sources):
        with source.path.open("rb") as stream:
            for chunk in count():
                if not (content := stream.read(_CHUNK_BYTES)):
                    break
                yield number << 32 | chunk, content


def restore(db: str | Path, scratch: Path) -> list[Source]:
    """Working copies of the sources of the current generation."""
    sources = []
    with closing(open_reader(db)) as reader:
        for number, info in enumerate(reader.begin().sources):
            sources.append(Source(info, scratch_file(scratch)))
            with sources[-1].path.open("wb") as stream:
                for chunk in count():
                    if not (rows := reader.rows("archive", "content", [number << 32 | chunk])):
                        break
                    stream.write(rows[0][0])
    return sources
