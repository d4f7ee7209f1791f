"""Add sources to a gazetteer, or take them out."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from geolinker.documents.files import expand_inputs, name_of
from geolinker.errors import InputError
from geolinker.gazetteer.store import without_password
from geolinker.ingest.build import Progress, Summary, build
from geolinker.ingest.download.sources import fetch_sources
from geolinker.ingest.draft import open_draft
from geolinker.ingest.sources import SUFFIXES, Source, SourceFile, checksum_of, current_info, prepare, restore
from geolinker.names.indexing import RULES_VERSION


def ingest(
    sources: Iterable[str | Path | SourceFile],
    db: str | Path,
    progress: Progress | None = None,
    *,
    remove: Sequence[str] = (),
) -> Summary:
    """Add OSM extracts and lists of own places to the gazetteer at `db`.

    A source is a file or a folder. Given as a string, it may also be a URL or a Geofabrik region's name.
    A newer cut of a region replaces the older, and so does a list that was edited. `remove` names sources
    to drop, by location or file name. If anything fails, the gazetteer stays as it was.
    """
    current_info(db)  # a database that cannot be used should fail before a long download
    files = [file for source in fetch_sources(sources, progress) for file in _files(source)]
    with open_draft(db) as draft:
        if progress:
            progress("Checking the sources", 0, None)
        current = current_info(db)
        held = current.sources if current else []
        removed = {_location(name, [info.location for info in held], db) for name in remove}
        known = {info.checksum for info in held if info.location not in removed}
        notes, added = [], []
        for file in files:
            if (checksum := checksum_of(file)) in known:
                notes.append(f"{file.name} is already in the gazetteer.")
            else:
                known.add(checksum)
                added.append(prepare(file, checksum, draft.scratch))
        if not (current or added):
            raise InputError("there is nothing to ingest")
        is_stale = not current or current.name_rules != RULES_VERSION or bool(removed)
        if current and not (added or is_stale):
            return Summary(current, False, notes)
        before = restore(db, draft.scratch) if current else []
        after = [source for source in before if source.info.location not in removed]
        for source in added:
            notes += _admit(source, after)
        if current and after == before and not is_stale:
            return Summary(current, False, notes)
        built = build(after, draft, progress)
    return built._replace(notes=notes + built.notes)


def _files(source: str | Path | SourceFile) -> list[SourceFile]:
    if isinstance(source, SourceFile):
        return [source]
    return [SourceFile(path) for path in expand_inputs([source], SUFFIXES)]


def _location(name: str, locations: Sequence[str], db: str | Path) -> str:
    exact = {without_password(name), name_of(Path(name).resolve())}.intersection(locations)
    found = exact or {location for location in locations if location.rpartition("/")[2] == name}
    if len(found) != 1:
        cause = "names several sources" if found else "is not a source"
        raise InputError(
            f"{without_password(name)} {cause} of {without_password(db)}; `geolinker info` lists them"
        )
    return found.pop()


def _admit(source: Source, sources: list[Source]) -> list[str]:
    """Add a source in place of its other versions, unless one of those is newer. Returns what to tell."""
    versions = [other for other in sources if source.is_version_of(other)]
    date = source.info.replication.timestamp
    for other in versions:
        if date and date < (other.info.replication.timestamp or date):
            return [
                f"{source.name} is left out: the gazetteer has newer data of it, from {other.info.location}."
            ]
    sources[:] = [*(other for other in sources if other not in versions), source]
    return [f"{source.name} replaces the earlier data from {other.info.location}." for other in versions]
