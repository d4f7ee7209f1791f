"""Add sources to a gazetteer, or take them out."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from geolinker.disk.files import expand_inputs
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.manifest import SourceInfo
from geolinker.gazetteer.world import is_world_wanted
from geolinker.ingest.admission import admit
from geolinker.ingest.archive import Current, current_info, held_extracts, held_lists
from geolinker.ingest.build import build_base, build_own, publish
from geolinker.ingest.download.sources import fetch_sources
from geolinker.ingest.progress import Progress, Summary
from geolinker.ingest.reading.own_places import alias_targets, target_id
from geolinker.ingest.sources import (
    SUFFIXES,
    Extract,
    PlaceList,
    SourceFile,
    checksum_of,
    checksum_of_copy,
    named_source,
    prepare,
)
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.stores import open_writer

_MOST_ALIAS_NOTES = 10


def ingest(
    sources: Iterable[str | Path | SourceFile],
    db: str | Path,
    progress: Progress | None = None,
    *,
    remove: Sequence[str] = (),
    replace: str | None = None,
    add: bool = False,
    name: str | None = None,
    encoding: str | None = None,
) -> Summary:
    """Add OSM extracts and lists of own places to the gazetteer at `db`.

    A source is a file or a folder. Given as a string, it may also be a URL or a Geofabrik region's name.
    A newer cut of a region replaces the older, and a list replaces the one of its name. Where it is unclear
    what an extract is, choose: `replace` names the source whose place it takes, and `add` keeps all others.
    `name` is what one new extract is called, `remove` names sources to drop, and `encoding` is that of the
    lists that are not Unicode. If anything fails, the gazetteer stays as it was.
    """
    current_info(db)  # a database that cannot be used should fail before a long download
    files = _files(sources, progress)
    with open_writer(db) as writer, closing(Current(db)) as current:
        workspace = Workspace(writer.scratch, progress)
        workspace.report("Checking the sources")
        info = current_info(db)
        held = info.sources if info else []
        in_base = [source for source in held if source.layer == "base"]
        removed = [named_source(one, held, db) for one in remove]
        removed += [named_source(replace, in_base, db, "an extract")] if replace else []
        kept = [source for source in held if source not in removed]
        added, notes = _prepare_new(files, kept, workspace, encoding)
        if replace or name:
            added = _with_name(added, files, name or removed[-1].name, kept if name else [])
        if not (info or added):
            raise InputError("there is nothing to ingest")

        lists = [one for one in held_lists(current, info, workspace) if one.info in kept] if info else []
        for source in added:
            if isinstance(source, PlaceList):
                notes += _admit_list(source, lists)
        new_extracts = [source for source in added if isinstance(source, Extract)]
        extracts = None
        if not info or info.is_outdated or new_extracts or not set(in_base) <= set(kept):
            extracts = (
                [one for one in held_extracts(current, info, workspace) if one.info in kept] if info else []
            )
            for extract in new_extracts:
                notes += admit(
                    extract,
                    extracts,
                    [one.info for one in lists],
                    add=add or bool(replace),
                    keep_name=bool(name),
                )
            # Versions settle most overlaps. Where they are equal, the later data wins, and then the later
            # source.
            extracts.sort(key=lambda one: (not (date := one.info.replication.timestamp), date or ""))
            in_base = [one.info for one in extracts]
        after = [*in_base, *(one.info for one in lists)]
        changed = {source.layer for source in set(held) ^ set(after)}
        if info and not (changed or info.is_outdated):
            return Summary(info, False, notes)
        if info and changed == {"own"} and not info.is_outdated:
            writer.start_with_base()
            base = info.layers.get("base")
        else:
            base = build_base(extracts or [], writer, workspace)
        layers = build_own(lists, base, writer, workspace)
        current.close()
        info = publish(writer, layers, after)
        aliases = alias_targets(source.path for source in lists)
    return Summary(info, True, notes + _unused_aliases(aliases, db))


def _files(sources: Iterable[str | Path | SourceFile], progress: Progress | None) -> list[SourceFile]:
    files: list[SourceFile] = []
    for source in fetch_sources(sources, progress):
        files += (
            [source] if isinstance(source, SourceFile) else map(SourceFile, expand_inputs([source], SUFFIXES))
        )
    return files


def _prepare_new(
    files: Sequence[SourceFile], held: Sequence[SourceInfo], workspace: Workspace, encoding: str | None
) -> tuple[list[Extract | PlaceList], list[str]]:
    """The files that the gazetteer lacks, and a note on each of the others."""
    known = {source.checksum: source for source in held}
    added: list[Extract | PlaceList] = []
    notes = []
    for file in files:
        checksum = checksum_of(file, encoding)
        if (same := known.get(checksum)) and file.is_another_list_than(same):
            notes.append(f"{file.name} has the same content as the list {same.name}.")
            checksum = checksum_of_copy(file, checksum)
        if checksum in known:
            notes.append(f"{file.name} is already in the gazetteer.")
            continue
        source = prepare(file, checksum, workspace, encoding)
        known[checksum] = source.info
        for other in added:
            if _is_same_list(source, other):
                raise InputError(
                    f"a list is known by its name, and {other.name} has the same. Rename one", file.name
                )
        added.append(source)
    return added, notes


def _with_name(
    added: list[Extract | PlaceList], files: Sequence[SourceFile], name: str, held: Sequence[SourceInfo]
) -> list[Extract | PlaceList]:
    if len(files) != 1 or any(isinstance(source, PlaceList) for source in added):
        raise InputError(
            "--name and --replace are for one extract at a time. A list is known by its file's name"
        )
    if added and any(source.name.casefold() == name.casefold() for source in held):
        raise InputError(
            f"a source is already called {name}. To put this one in its place, give --replace {name}"
        )
    return [source._replace(info=msgspec.structs.replace(source.info, name=name)) for source in added]


def _is_same_list(one: Extract | PlaceList, other: Extract | PlaceList) -> bool:
    return (
        one.info.layer == other.info.layer == "own" and one.info.name.casefold() == other.info.name.casefold()
    )


def _admit_list(new: PlaceList, lists: list[PlaceList]) -> list[str]:
    """Add it in place of the list of its name. Returns what to tell."""
    replaced = [old for old in lists if _is_same_list(new, old)]
    lists[:] = [*(old for old in lists if old not in replaced), new]
    return [f"{new.name} replaces the earlier data from {old.info.location}." for old in replaced]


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
