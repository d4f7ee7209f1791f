"""Writing a generation to SQLite: a new file in a hidden folder beside the old one, which it replaces."""

import errno
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from geolinker.documents.files import publish
from geolinker.errors import GazetteerError
from geolinker.gazetteer.sqlite import APPLICATION_ID
from geolinker.ingest.draft import BusyError, held_folder

# The file is thrown away unless it is finished, and `publish` syncs it, so it needs no journal.
_SETTINGS = f"""
    PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    PRAGMA application_id = {APPLICATION_ID};
"""
_ROWS_AT_ONCE = 64  # in one statement, which is faster than `executemany`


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
        self._refuse_losing_tables()

    def write(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            self._connection.execute(f"INSERT INTO {table} VALUES {marks}", list(chain.from_iterable(some)))

    def publish(self) -> None:
        self._connection.commit()
        self._connection.close()
        publish(self.scratch / "draft", self._target)

    def _refuse_losing_tables(self) -> None:
        if not self._target.exists():
            return
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        with closing(sqlite3.connect(f"{self._target.as_uri()}?mode=ro", uri=True)) as old:
            foreign = set(old.execute(query)) - set(self._connection.execute(query))
        if foreign:
            raise GazetteerError(
                f"{self._target} also holds the table {min(foreign)[0]!r}, which would be lost when the file"
                " is replaced. Move your own tables to another file."
            )


@contextmanager
def sqlite_draft(path: Path) -> Iterator[SqliteDraft]:
    target = path.resolve()
    folder = target.with_name(f".{target.name}.ingest")
    try:
        with ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(held_folder(folder))
            except (BlockingIOError, FileNotFoundError):
                raise BusyError(path) from None
            yield SqliteDraft(folder, target, stack.enter_context(closing(sqlite3.connect(folder / "draft"))))
    except sqlite3.OperationalError as error:
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error}") from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and ".ingest" not in str(
            error.filename
        ):
            raise
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error.strerror}") from error
