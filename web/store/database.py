"""Opens the projects database, on SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect
from sqlalchemy.exc import ArgumentError, DBAPIError

from geolinker.errors import GeolinkerError, needs_extra
from geolinker.migrations import upgrade
from geolinker.web.store.own_schema import SCHEMA, settle_in_own_schema

_HISTORY = "projects"
_LOCK_WAIT_SECONDS = 60


@contextmanager
def open_projects(location: str | Path) -> Iterator[Engine]:
    """The engine of a file, which is made if need be, or of a postgresql:// URL.

    On both, a read sees what is committed when it runs, and a transaction begins with its first write.
    """
    is_url = "://" in str(location)
    engine = _postgresql(str(location)) if is_url else _sqlite(Path(location))
    try:
        _prepare(engine, engine.url.render_as_string() if is_url else str(location))
        yield engine
    finally:
        engine.dispose()


def _postgresql(url: str) -> Engine:
    scheme, _, rest = url.partition("://")
    if scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise GeolinkerError(f"--projects takes a file or a postgresql:// URL, not {scheme}://.")
    try:
        with needs_extra("postgis", "PostgreSQL"):
            engine = create_engine(f"postgresql+psycopg://{rest}", pool_pre_ping=True, hide_parameters=True)
    except (ArgumentError, ValueError):
        raise GeolinkerError("The URL of --projects is malformed.") from None

    @event.listens_for(engine, "connect", insert=True)
    def configure(connection: Any, _record: object) -> None:
        connection.execute(f"SET search_path TO {SCHEMA}")
        connection.commit()

    return engine


def _sqlite(path: Path) -> Engine:
    if not path.exists():
        path.touch(mode=0o600)  # it holds users' text and password hashes
    arguments = {"isolation_level": "IMMEDIATE", "timeout": _LOCK_WAIT_SECONDS}
    url = URL.create("sqlite", database=str(path.absolute()))
    engine = create_engine(url, connect_args=arguments, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")  # an acknowledged decision survives a power cut

    return engine


def _prepare(engine: Engine, name: str) -> None:
    try:
        with engine.begin() as connection:
            _lock_own_database(connection)
            upgrade(connection, _HISTORY)
        if engine.dialect.name == "sqlite":
            engine.dispose()  # its connection has foreign keys off
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise GeolinkerError(f"{name}: cannot be opened as a projects database: {cause}") from None
    except GeolinkerError as error:
        raise GeolinkerError(f"{name}: {error}") from None


def _lock_own_database(connection: Connection) -> None:
    """Make the upgrade one transaction that no other process runs at the same time, in a place of our own."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('geolinker projects'))")
        settle_in_own_schema(connection)
        return
    connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # so that a migration can rebuild a table
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    tables = inspect(connection).get_table_names()
    if tables and f"alembic_{_HISTORY}" not in tables:
        raise GeolinkerError(
            "not a projects database, so it was left as it is. Give --projects its own file."
        )
