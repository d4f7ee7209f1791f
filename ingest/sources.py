"""The files that a gazetteer is built from."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import msgspec

from geolinker.disk.files import name_of, suffix_of
from geolinker.errors import InputError
from geolinker.gazetteer.manifest import Replication, SourceInfo
from geolinker.gazetteer.store import without_password
from geolinker.ingest.reading.own_places import OWN_SUFFIXES, read_own_places
from geolinker.ingest.storing.copies import Copy, copy_of
from geolinker.ingest.storing.osm_files import as_pbf
from geolinker.ingest.workspace import Workspace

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


class Extract(NamedTuple):
    info: SourceInfo
    copy: Copy
    name: str  # for messages


class PlaceList(NamedTuple):
    """A user's own places."""

    info: SourceInfo
    path: Path  # of a working copy, as JSON
    name: str  # for messages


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


def unique_name(wanted: str, sources: Iterable[SourceInfo]) -> str:
    """With a number after it, if one of these sources has it."""
    taken = {source.name.casefold() for source in sources}
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


def named_source(
    name: str, sources: Sequence[SourceInfo], db: str | Path, what: str = "a source"
) -> SourceInfo:
    """The source with this name, or else with this checksum, location or file name."""
    locations = without_password(name), name_of(Path(name).resolve())
    found = (
        [source for source in sources if name in (source.name, source.checksum)]
        or [source for source in sources if source.location in locations]
        or [source for source in sources if source.location.rpartition("/")[2] == name]
    )
    if len(found) != 1:
        cause = "names several sources" if found else f"is not {what}"
        hint = ". Give the name or the path that only one of them has" if found else ""
        raise InputError(
            f"{without_password(name)} {cause} of {without_password(db)}; `geolinker info` lists them{hint}"
        )
    return found[0]


def prepare(
    file: SourceFile, checksum: str, workspace: Workspace, encoding: str | None = None
) -> Extract | PlaceList:
    location = file.recorded_location
    info = SourceInfo(location, "places", checksum, now(), name=source_name(location))
    if suffix_of(file.path) in OWN_SUFFIXES:
        path = workspace.file()
        path.write_bytes(msgspec.json.encode(read_own_places(file.path, encoding)))
        return PlaceList(info, path, file.name)

    def copied(workspace: Workspace) -> tuple[Copy, Replication]:
        with as_pbf(file.path, file.name, workspace) as pbf:
            return copy_of(pbf, workspace), pbf.replication()

    copy, replication = workspace.for_input(file.path.stat().st_size).stage("Copying", checksum, copied)
    return Extract(msgspec.structs.replace(info, type="osm", replication=replication), copy, file.name)
