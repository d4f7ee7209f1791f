"""The files that a gazetteer is built from. It keeps a copy of each, so it can always be built again."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from geolinker.documents.files import name_of, suffix_of
from geolinker.errors import InputError
from geolinker.gazetteer.manifest import GazetteerInfo, SourceInfo
from geolinker.gazetteer.store import NoGazetteerError, open_reader, without_password
from geolinker.ingest.osm_files import Extract, scratch_file, working_copy
from geolinker.ingest.own_places import OWN_SUFFIXES, read_own_places

SUFFIXES = (".pbf", ".osm", ".bz2", *OWN_SUFFIXES)  # of the files that are taken from a folder
_CHUNK_BYTES = 8 * 2**20


class SourceFile(NamedTuple):
    """A file to ingest, and where it came from if that is not its path: the URL of a download, say."""

    path: Path
    location: str | None = None

    @property
    def name(self) -> str:
        return without_password(self.location) if self.location else name_of(self.path)


class Source(NamedTuple):
    """A source and a working copy of its data: PBF, or JSON for a user's own places."""

    info: SourceInfo
    path: Path
    name: str  # for messages

    @property
    def extract(self) -> Extract:
        return Extract(self.path, self.name)

    def is_version_of(self, other: "Source") -> bool:
        """Whether the two are the same list, or cuts of the same region, at different times."""
        mine, its = self.info, other.info
        if mine.type != its.type or mine.type == "places":
            return (mine.type, mine.location) == (its.type, its.location)
        feeds = {(info.replication.url or "").partition("://")[2].rstrip("/") for info in (mine, its)}
        same_feed = len(feeds) == 1 and "" not in feeds
        # A path or a feed may serve several regions, so the data has to agree.
        return (same_feed or mine.location == its.location) and self.extract.covers(other.extract)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def checksum_of(file: SourceFile) -> str:
    if not file.path.is_file():
        raise InputError("not a file that can be read twice; save it first", file.name)
    with file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def prepare(file: SourceFile, checksum: str, scratch: Path) -> Source:
    location = file.name if file.location else name_of(file.path.resolve())
    if suffix_of(file.path) in OWN_SUFFIXES:
        copy = scratch_file(scratch)
        copy.write_bytes(msgspec.json.encode(read_own_places(file.path)))
        return Source(SourceInfo(location, "places", checksum, now()), copy, file.name)
    extract = working_copy(file.path, scratch, file.name)
    return Source(
        SourceInfo(location, "osm", checksum, now(), extract.replication()), extract.path, file.name
    )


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
            for chunk, content in enumerate(iter(partial(stream.read, _CHUNK_BYTES), b"")):
                yield number << 32 | chunk, content


def restore(db: str | Path, scratch: Path) -> list[Source]:
    """Working copies of the sources of the current generation."""
    sources = []
    with closing(open_reader(db)) as reader:
        for number, info in enumerate(reader.begin().sources):
            name = f"the copy of {info.location} in {without_password(db)}"
            sources.append(Source(info, scratch_file(scratch), name))
            with sources[-1].path.open("wb") as stream:
                for chunk in count():
                    if not (rows := reader.rows("archive", "content", [number << 32 | chunk])):
                        break
                    stream.write(rows[0][0])
    return sources
