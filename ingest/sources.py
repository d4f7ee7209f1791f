"""The files that a gazetteer is built from."""

import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from geolinker.disk.files import name_of, suffix_of
from geolinker.errors import InputError
from geolinker.gazetteer.manifest import SourceInfo
from geolinker.gazetteer.store import without_password
from geolinker.ingest.reading.osm_files import Extract, scratch_file, working_copy
from geolinker.ingest.reading.own_places import OWN_SUFFIXES, read_own_places

SUFFIXES = (".pbf", ".osm", ".bz2", *OWN_SUFFIXES)  # of the files that are taken from a folder
_ENDINGS = re.compile(r"(?<=.)(?:\.osm)?\.[a-z][a-z0-9]*(?:\.gz|\.bz2)?$", re.IGNORECASE)


class SourceFile(NamedTuple):
    """A file to ingest, and where it came from if that is not its path: the URL of a download, say."""

    path: Path
    location: str | None = None

    @property
    def name(self) -> str:
        return without_password(self.location) if self.location else name_of(self.path)

    @property
    def recorded_location(self) -> str:
        return self.name if self.location else name_of(self.path.resolve())

    @property
    def list_name(self) -> str:
        return source_name(self.recorded_location).casefold()

    def is_another_list_than(self, source: SourceInfo) -> bool:
        return source.layer == "own" and source.name.casefold() != self.list_name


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
            return (mine.type, mine.name.casefold()) == (its.type, its.name.casefold())
        feeds = {(info.replication.url or "").partition("://")[2].rstrip("/") for info in (mine, its)}
        same_feed = len(feeds) == 1 and "" not in feeds
        # A path or a feed may serve several regions, so the data has to agree.
        return (same_feed or mine.location == its.location) and self.extract.covers(other.extract)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def source_name(location: str) -> str:
    """The file's name, without its folders and its endings."""
    return _ENDINGS.sub("", location.partition("?")[0].rstrip("/").rpartition("/")[2])


def checksum_of(file: SourceFile, encoding: str | None = None) -> str:
    """A list that is read in another encoding is another list."""
    if not file.path.is_file():
        raise InputError("not a file that can be read twice; save it first", file.name)
    with file.path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256")
    if encoding and suffix_of(file.path) in OWN_SUFFIXES:
        digest.update(encoding.encode())
    return digest.hexdigest()


def checksum_of_copy(file: SourceFile, checksum: str) -> str:
    """A gazetteer files its sources by checksum, so a second list of the same content needs its own."""
    return hashlib.sha256(f"{checksum} {file.list_name}".encode(errors="surrogatepass")).hexdigest()


def prepare(file: SourceFile, checksum: str, scratch: Path, encoding: str | None = None) -> Source:
    location = file.recorded_location
    info = SourceInfo(location, "places", checksum, now(), name=source_name(location))
    if suffix_of(file.path) in OWN_SUFFIXES:
        copy = scratch_file(scratch)
        copy.write_bytes(msgspec.json.encode(read_own_places(file.path, encoding)))
        return Source(info, copy, file.name)
    extract = working_copy(file.path, scratch, file.name)
    return Source(
        msgspec.structs.replace(info, type="osm", replication=extract.replication()), extract.path, file.name
    )
