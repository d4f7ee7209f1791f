"""Add sources to a gazetteer, or take them out."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from geolinker.disk.files import expand_inputs, name_of
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.manifest import LAYER_NAMES, SourceInfo
from geolinker.gazetteer.store import without_password
from geolinker.gazetteer.world import is_world_wanted
from geolinker.ingest.archive import current_info, restore
from geolinker.ingest.build import Progress, Summary, build, build_own
from geolinker.ingest.download.sources import fetch_sources
from geolinker.ingest.reading.own_places import alias_targets, target_id
from geolinker.ingest.sources import SUFFIXES, Source, SourceFile, checksum_of, checksum_of_copy, prepare
from geolinker.ingest.writing.stores import open_writer

_MOST_ALIAS_NOTES = 10


def ingest(
    sources: Iterable[str | Path | SourceFile],
    db: str | Path,
    progress: Progress | None = None,
    *,
    remove: Sequence[str] = (),
    encoding: str | None = None,
) -> Summary:
    """Add OSM extracts and lists of own places to the gazetteer at `db`.

    A source is a file or a folder. Given as a string, it may also be a URL or a Geofabrik region's name.
    A newer cut of a region replaces the older, and a list replaces the one of its name. `remove` names
    sources to drop. If anything fails, the gazetteer stays as it was.
    `encoding` is that of the lists that are not Unicode.
    """
    current_info(db)  # a database that cannot be used should fail before a long download
    files = _files(sources, progress)
    with open_writer(db) as writer:
        if progress:
            progress("Checking the sources", 0, None)
        current = current_info(db)
        removed = [_named(name, current.sources if current else [], db) for name in remove]
        kept = [source for source in (current.sources if current else ()) if source not in removed]
        added, notes = _prepare_new(files, kept, writer.scratch, encoding)
        if not (current or added):
            raise InputError("there is nothing to ingest")
        is_outdated = bool(current and current.is_outdated)
        if current and not (added or removed or is_outdated):
            return Summary(current, False, notes)
        touched = {source.layer for source in removed} | {source.info.layer for source in added}
        only_own = current if touched == {"own"} and not is_outdated else None
        before = restore(db, writer.scratch, ["own"] if only_own else LAYER_NAMES) if current else []
        after = [source for source in before if source.info not in removed]
        for source in added:
            notes += _admit(source, after)
        if current and after == before and not is_outdated:
            return Summary(current, False, notes)
        info = build_own(after, only_own, writer, progress) if only_own else build(after, writer, progress)
        aliases = alias_targets(source.path for source in after if source.info.layer == "own")
    return Summary(info, True, notes + _unused_aliases(aliases, db))


def _files(sources: Iterable[str | Path | SourceFile], progress: Progress | None) -> list[SourceFile]:
    files: list[SourceFile] = []
    for source in fetch_sources(sources, progress):
        files += (
            [source] if isinstance(source, SourceFile) else map(SourceFile, expand_inputs([source], SUFFIXES))
        )
    return files


def _prepare_new(
    files: Sequence[SourceFile], held: Sequence[SourceInfo], scratch: Path, encoding: str | None
) -> tuple[list[Source], list[str]]:
    """The files that the gazetteer lacks, and a note on each of the others."""
    known = {source.checksum: source for source in held}
    added: list[Source] = []
    notes = []
    for file in files:
        checksum = checksum_of(file, encoding)
        if (same := known.get(checksum)) and file.is_another_list_than(same):
            notes.append(f"{file.name} has the same content as the list {same.name}.")
            checksum = checksum_of_copy(file, checksum)
        if checksum in known:
            notes.append(f"{file.name} is already in the gazetteer.")
            continue
        source = prepare(file, checksum, scratch, encoding)
        known[checksum] = source.info
        for other in added if source.info.layer == "own" else ():
            if source.is_version_of(other):
                raise InputError(
                    f"a list is known by its name, and {other.name} has the same. Rename one", file.name
                )
        added.append(source)
    return added, notes


def _named(name: str, sources: Sequence[SourceInfo], db: str | Path) -> SourceInfo:
    """The source with this name, or else with this location or file name."""
    locations = without_password(name), name_of(Path(name).resolve())
    found = (
        [source for source in sources if source.name == name]
        or [source for source in sources if source.location in locations]
        or [source for source in sources if source.location.rpartition("/")[2] == name]
    )
    if len(found) != 1:
        cause = "names several sources" if found else "is not a source"
        raise InputError(
            f"{without_password(name)} {cause} of {without_password(db)}; `geolinker info` lists them"
        )
    return found[0]


def _unused_aliases(targets: list[str], db: str | Path) -> list[str]:
    """A note on each alias whose entry no layer has. The world is only opened if the extracts lack one."""
    for world in dict.fromkeys([False, is_world_wanted()]):
        if targets:
            with Gazetteer(db, world=world) as gazetteer:
                known = gazetteer.places_referred_to({target_id(target) for target in targets})
            targets = [target for target in targets if target_id(target) not in known]
    notes = [
        f"No entry is known by {target}, so its alias is not used." for target in targets[:_MOST_ALIAS_NOTES]
    ]
    more = len(targets) - len(notes)
    return notes + [f"The same holds for {more:,} more aliases."] * (more > 0)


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
