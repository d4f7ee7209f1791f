"""Apply OSM changes: add them to the gazetteer's copies of its extracts, and rebuild what they touch."""

import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import without
from geolinker.disk.files import expand_inputs, name_of
from geolinker.errors import GazetteerError
from geolinker.gazetteer.ids import NODE, WAY
from geolinker.gazetteer.manifest import Replication, SourceInfo
from geolinker.gazetteer.store import NoGazetteerError, without_password
from geolinker.ingest.archive import Current, current_info, held_extracts, held_lists, write_extracts
from geolinker.ingest.build import build_base, build_own, publish
from geolinker.ingest.progress import Progress, Summary
from geolinker.ingest.sources import Extract, named_source, now
from geolinker.ingest.storing.copies import changes_in, encoded, run_of, timestamp
from geolinker.ingest.storing.data import OsmData, with_run
from geolinker.ingest.storing.osm_files import as_pbf
from geolinker.ingest.storing.pages import Page
from geolinker.ingest.updating.patch import Changed, patch_base
from geolinker.ingest.updating.routing import ByType, by_type, ids_of, of_no_use, route
from geolinker.ingest.updating.state import is_of_this_release
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.stores import open_writer
from geolinker.notices import counted

# With more changed elements than both of these, building everything is quicker and takes less memory.
_MOST_PATCHED, _MOST_PATCHED_SHARE = 500_000, 0.05


class Changes(NamedTuple):
    """Change files, in any order.

    `source` is the name or the checksum of the source that they follow, and `replication` its state after
    them. Without a source, each change goes to the extracts that it lies in. With `replication`, the files
    are that source's next diffs, in their order.
    """

    files: Sequence[str | Path]
    source: str | None = None
    replication: Replication | None = None


class _Applied(NamedTuple):
    extracts: list[Extract]
    pages: list[tuple[int, Page]]  # the changes that any extract took, with their types
    notes: list[str]


def update(
    changes: Iterable[Changes], db: str | Path, progress: Progress | None = None, *, reindex: bool = False
) -> Summary:
    """Make the gazetteer equal a fresh ingest of the changed data.

    With `reindex`, or with no changes, all of it is built again from the data that it holds.
    """
    changes = list(changes)
    with open_writer(db) as writer, closing(Current(db)) as current:
        if not (info := current_info(db)):
            raise NoGazetteerError(without_password(db))
        workspace = Workspace(writer.scratch, progress)
        workspace.report("Applying changes")
        held = held_extracts(current, info, workspace)
        workspace = workspace.for_input(sum(extract.copy.size for extract in held))
        extracts, pages, notes = _apply(changes, held, db, workspace)
        taken = by_type(pages)
        is_same = not pages and all(new.info == old.info for new, old in zip(extracts, held, strict=True))
        may_patch = changes and not (reindex or info.is_outdated)
        if may_patch and is_same:
            return Summary(info, False, notes)

        lists = held_lists(current, info, workspace)
        if may_patch and is_of_this_release(current) and _are_few(taken, held):
            old, new = (OsmData([extract.copy for extract in some]) for some in (held, extracts))
            base = patch_base(info.layers["base"], Changed(old, new, taken), current, writer, workspace)
            write_extracts(writer, extracts, held=held)
            layers = build_own(lists, base, writer, workspace)
        else:
            layers = build_own(lists, build_base(extracts, writer, workspace), writer, workspace)
        current.close()
        updated = {extract.info.checksum: extract.info for extract in extracts}
        return Summary(
            publish(writer, layers, [updated.get(one.checksum, one) for one in info.sources]), True, notes
        )


def _are_few(changes: ByType, extracts: list[Extract]) -> bool:
    held = sum(
        int(run.pages["count"].sum(dtype=np.int64)) for extract in extracts for run in extract.copy.runs
    )
    return sum(map(len, changes.values())) <= max(_MOST_PATCHED, _MOST_PATCHED_SHARE * held)


def _apply(changes: list[Changes], held: list[Extract], db: str | Path, workspace: Workspace) -> _Applied:
    applied = _Applied(list(held), [], [])
    for files, source, replication in changes:
        followed = _followed(applied.extracts, source, db)
        pages, newest = _read(files, workspace)
        changed = outside = stale = without(ids_of(pages), of_no_use(pages))
        for position in followed:
            extract = applied.extracts[position]
            inside, news = route(
                pages, extract.copy, workspace, take_all=source is not None, is_sequel=replication is not None
            )
            outside, stale = without(outside, inside), without(stale, ids_of(news))
            if has_news := any(map(len, news.values())):
                run = run_of([encoded(news.items())], workspace)
                extract = extract._replace(copy=with_run(extract.copy, run, workspace))
                applied.pages.extend(news.items())
            if has_news or replication:
                # A distant region's diff has a route or a union of states in common, and dates nothing here.
                is_local = len(news[NODE]) or len(news[WAY]) or not len(without(changed, inside))
                info = _dated(extract.info, replication, newest if is_local else "")
                applied.extracts[position] = extract._replace(info=info)
        applied.notes.extend(_left_out(len(outside), len(stale) - len(outside)))
    return applied


def _followed(extracts: list[Extract], source: str | None, db: str | Path) -> list[int]:
    """The positions of the extracts to which some changes may go."""
    if not extracts:
        raise GazetteerError(f"{without_password(db)} has no extract that these changes follow.")
    infos = [extract.info for extract in extracts]
    return (
        [infos.index(named_source(source, infos, db, "an extract"))] if source else list(range(len(extracts)))
    )


def _read(files: Sequence[str | Path], workspace: Workspace) -> tuple[ByType, str]:
    """Their elements, and the time of the last change. If a file does not say, that may be as late as now."""
    pages, times = [], [""]
    for path in expand_inputs(files, (".osc", ".bz2")):
        with as_pbf(path, name_of(path), workspace, of_changes=True) as file:
            its_pages, newest = changes_in(file)
        pages += its_pages
        times += [newest or timestamp(time.time())] * bool(its_pages)
    return by_type(pages), max(times)


def _dated(info: SourceInfo, stated: Replication | None, newest: str) -> SourceInfo:
    """A source's date never goes back."""
    replication = stated or info.replication
    date = max(info.replication.timestamp or "", (stated and stated.timestamp) or newest)
    return replace(info, updated=now(), replication=replace(replication, timestamp=date or None))


def _left_out(outside: int, stale: int) -> list[str]:
    notes = []
    if outside:
        notes.append(
            f"Left out as outside every extract: the changes to {counted(outside, 'element')}."
            " To give all changes to one extract, name it with --source."
        )
    if stale:
        notes.append(
            f"Left out as older than the gazetteer's data: the changes to {counted(stale, 'element')}."
        )
    return notes
