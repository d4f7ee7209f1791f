"""Writing a generation to SQLite: a new file in a hidden folder beside the old one, which it replaces."""

import errno
import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from geolinker.documents.files import publish
from geolinker.errors import GazetteerError
from geolinker.gazetteer.sqlite import APPLICATION_ID
from geolinker.ingest.draft import BusyError

# The file is thrown away unless it is finished, and `publish` syncs it, so it needs no journal.
_SETTINGS = f"""
    PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    PRAGMA application_id = {APPLICATION_ID};
"""


class SqliteDraft:
    def __init__(self, scratch: Path, target: Path, connection: sqlite3.Connection) -> None:
        self.scratch = scratch
        self._target = target
        self._connection = connection

    def create_tables(self) -> None:
        from sqlalchemy import StaticPool, create_engine

        from geolinker.migrations import upgrade

        self._connection.executescript(_SETTINGS)
        with create_engine(
            "sqlite://", creator=lambda: self._connection, poolclass=StaticPool
        ).begin() as connection:
            upgrade(connection, "gazetteer")

    def write(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if rows:
            self._connection.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows
            )

    def publish(self) -> None:
        self._connection.commit()
        self._connection.close()
        publish(self.scratch / "draft", self._target)


@contextmanager
def sqlite_draft(path: Path) -> Iterator[SqliteDraft]:
    target = path.resolve()
    try:
        with (
            _locked(target.with_name(f".{target.name}.ingest"), path) as scratch,
            closing(sqlite3.connect(scratch / "draft")) as connection,
        ):
            yield SqliteDraft(scratch, target, connection)
    except sqlite3.OperationalError as error:
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error}") from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and ".ingest" not in str(
            error.filename
        ):
            raise
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error.strerror}") from error


@contextmanager
def _locked(folder: Path, db: Path) -> Iterator[Path]:
    """The folder, emptied of what a killed ingest left, and held by this one alone."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(descriptor), folder.stat()):
                raise BusyError(db)  # its holder removed it, and a third has made it anew
        except (BlockingIOError, FileNotFoundError):
            raise BusyError(db) from None
        try:
            for left in folder.iterdir():
                left.unlink()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.close(descriptor)
