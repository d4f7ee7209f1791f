"""Apply OSM changes: merge them into the gazetteer's copies of its extracts, and build it again."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.disk.files import expand_inputs, name_of
from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import Replication
from geolinker.gazetteer.store import NoGazetteerError, without_password
from geolinker.ingest.archive import current_info, restore
from geolinker.ingest.build import Progress, Summary, build
from geolinker.ingest.reading.osm_files import Extract, apply_changes, working_copy
from geolinker.ingest.sources import Source, now
from geolinker.ingest.writing.stores import open_writer


class Changes(NamedTuple):
    """Change files, in any order.

    `source` is the checksum of the source that they follow, and `replication` its state after them. Without
    a source, they are applied to each extract that has any element of theirs.
    """

    files: Sequence[str | Path]
    source: str | None = None
    replication: Replication | None = None


def update(changes: Iterable[Changes], db: str | Path, progress: Progress | None = None) -> Summary:
    """Make the gazetteer equal a fresh ingest of the changed data. With no changes, it is only reindexed."""
    with open_writer(db) as writer:
        if not current_info(db):
            raise NoGazetteerError(without_password(db))
        if progress:
            progress("Applying changes", 0, None)
        sources = restore(db, writer.scratch)
        for files, checksum, replication in changes:
            copies = [
                working_copy(path, writer.scratch, name_of(path), of_changes=True)
                for path in expand_inputs(files, (".osc", ".bz2"))
            ]
            for position in _followed(sources, copies, checksum, db):
                old = sources[position]
                info = replace(old.info, updated=now(), replication=replication or old.info.replication)
                sources[position] = Source(info, apply_changes(old.extract, copies, writer.scratch), old.name)
                old.path.unlink()
        return Summary(build(sources, writer, progress), True, [])


def _followed(
    sources: list[Source], changes: list[Extract], checksum: str | None, db: str | Path
) -> list[int]:
    """The positions of the sources to which these changes belong."""
    extracts = [
        position
        for position, source in enumerate(sources)
        if source.info.type == "osm" and checksum in (None, source.info.checksum)
    ]
    if not extracts:
        raise GazetteerError(f"{without_password(db)} has no extract that these changes follow.")
    if len(extracts) == 1 or not changes:
        return extracts
    changed = np.concatenate([file.element_ids() for file in changes])
    return [position for position in extracts if sources[position].extract.versions(changed)] or extracts[:1]
