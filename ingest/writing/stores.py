"""The one place where writing asks which store it is."""

from contextlib import AbstractContextManager
from pathlib import Path

from geolinker.errors import needs_extra
from geolinker.gazetteer.store import is_postgres
from geolinker.ingest.writing.sqlite import sqlite_writer
from geolinker.ingest.writing.writer import Writer


def open_writer(db: str | Path) -> AbstractContextManager[Writer]:
    """The only writer of this gazetteer. If it does not publish, nothing changes."""
    if not is_postgres(db):
        return sqlite_writer(Path(db))
    with needs_extra("postgis", "A gazetteer in PostGIS"):
        from geolinker.ingest.writing.postgis import postgis_writer
    return postgis_writer(str(db))
