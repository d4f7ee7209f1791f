"""Add sources to a gazetteer."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from geolinker.gazetteer.manifest import GazetteerInfo
from geolinker.ingest.build import Progress, build
from geolinker.ingest.draft import open_draft
from geolinker.ingest.sources import SourceFile, current_info, prepare, restore


class Summary(NamedTuple):
    info: GazetteerInfo
    changed: bool


def ingest(
    sources: Iterable[str | Path | SourceFile], db: str | Path, progress: Progress | None = None
) -> Summary:
    files = [source if isinstance(source, SourceFile) else SourceFile(Path(source)) for source in sources]
    with open_draft(db) as draft:
        held = restore(db, draft.scratch) if current_info(db) else []
        added = [prepare(file, draft.scratch) for file in files]
        return Summary(build([*held, *added], draft, progress or (lambda *_: None)), True)
