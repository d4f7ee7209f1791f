"""The thin layer that knows which database holds a gazetteer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from geolinker.errors import GazetteerError, needs_extra
from geolinker.gazetteer.manifest import GazetteerInfo
from geolinker.gazetteer.records import Box

TILE_HEADER = "id, west, south, east, north, prominence, kinds"
_URL = re.compile(r"([A-Za-z][\w+]+)://")


class NoGazetteerError(GazetteerError):
    """Nothing has been ingested there yet."""

    def __init__(self, where: str) -> None:
        super().__init__(f"There is no gazetteer at {where}. Make one with `geolinker ingest`, or give --db.")


class Reader(Protocol):
    """One connection, for one thread at a time. Reads between `begin` and `end` see one generation."""

    def begin(self) -> GazetteerInfo: ...

    def end(self) -> None: ...

    def rows(self, table: str, columns: str, ids: Sequence[int]) -> list[Any]:
        """The rows with these ids, in any order."""

    def tiles(self, boxes: Sequence[Box]) -> list[Any]:
        """The TILE_HEADER of at least each tile that meets a box, once. No box crosses the antimeridian."""

    def close(self) -> None: ...


def is_postgres(db: str | Path) -> bool:
    scheme = _URL.match(str(db))
    if scheme and scheme[1].partition("+")[0] not in ("postgresql", "postgres"):
        raise GazetteerError(f"A database is a file's path or a postgresql:// URL, not {scheme[0]}")
    return bool(scheme)


def without_password(location: str | Path) -> str:
    """A file's path or any URL, fit to print or store."""
    text = str(location)
    if not _URL.match(text):
        return text
    text = re.sub(r"(?i)([?&]\w*password=)[^&]*", r"\1***", text)
    return re.sub(r"(?s)^([^:]+://[^:/]*:).*@", r"\1***@", text)


def open_reader(db: str | Path) -> Reader:
    if is_postgres(db):
        with needs_extra("postgis", "A gazetteer in PostGIS"):
            from geolinker.gazetteer.postgis import PostgisReader
        return PostgisReader(str(db))
    from geolinker.gazetteer.sqlite import SqliteReader

    return SqliteReader(Path(db))
