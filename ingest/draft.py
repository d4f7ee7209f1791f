"""A generation that is being written. Nobody sees it until it is whole."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from geolinker.errors import GazetteerError, needs_extra
from geolinker.gazetteer.store import is_postgres, without_password


class BusyError(GazetteerError):
    def __init__(self, db: str | Path) -> None:
        super().__init__(
            f"Another ingest or update is writing {without_password(db)}. Try again when it ends."
        )


class Draft(Protocol):
    scratch: Path  # an empty folder, removed afterwards

    def create_tables(self) -> None: ...

    def write(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        """Append rows that have a value for each column."""

    def publish(self) -> None:
        """Make this the current generation."""


@contextmanager
def held_folder(folder: Path) -> Iterator[Path]:
    """Hold a scratch folder, emptied of what a killed ingest left in it, and then remove it.

    Raises BlockingIOError or FileNotFoundError if another process holds it.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise BlockingIOError  # its holder removed it, and a third process has made it anew
        try:
            for left in folder.iterdir():
                left.unlink()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.close(descriptor)


def open_draft(db: str | Path) -> AbstractContextManager[Draft]:
    """The only draft of this gazetteer. If it is not published, nothing changes."""
    if is_postgres(db):
        with needs_extra("postgis", "A gazetteer in PostGIS"):
            from geolinker.ingest.draft_postgis import postgis_draft
        return postgis_draft(str(db))
    from geolinker.ingest.draft_sqlite import sqlite_draft

    return sqlite_draft(Path(db))
