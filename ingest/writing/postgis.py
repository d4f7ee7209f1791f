"""Writing a generation to PostGIS, in one transaction: a new schema, or new own places in the current one."""

import hashlib
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg.copy import Copy, FileWriter
from psycopg.types.string import BytesBinaryDumper

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import LAYER_NAMES
from geolinker.gazetteer.postgis import POINTER, PostgisQueries, connect, naming_server, schema_of
from geolinker.gazetteer.schema import (
    ARCHIVE,
    GRAM,
    LAYER_TABLES,
    MANIFEST,
    MEMBER,
    STATE,
    UPDATE_TABLES,
    Columns,
    Table,
    Type,
)
from geolinker.gazetteer.store import without_password
from geolinker.ingest.workspace import NO_ROOM, Workspace, held_folder
from geolinker.ingest.writing.view import places_query
from geolinker.ingest.writing.writer import FORMAT_1_TABLES, BusyError, Footprints, Parcel

_LOCK = int.from_bytes(b"GLNK")
_SCRATCH_PREFIX = "geolinker-ingest-"
_SECONDS_TO_RESUME = 7 * 24 * 3600  # after which any ingest removes what a killed one left
_TABLES = [
    *(table.name for table in (MANIFEST, *UPDATE_TABLES)),
    *(table.of(layer).name for layer in LAYER_NAMES for table in LAYER_TABLES),
]
_COPIED_AS = {
    Type.ID: "int8",
    Type.INTEGER: "int4",
    Type.REAL: "float8",
    Type.TEXT: "text",
    Type.BYTES: "bytea",
    Type.GEOMETRY: "bytea",
}
_INDEXES = """
    SELECT tablename, indexname, indexdef FROM pg_indexes
    WHERE schemaname = %s AND indexname !~ '_pk(ey|c)$'
"""
_OLD_GENERATIONS = """
    SELECT schemaname, string_agg(format('%%I.%%I', schemaname, tablename), ', ')
    FROM pg_tables WHERE schemaname ~ '^geolinker_[0-9]+$' AND schemaname != %s AND tablename = ANY(%s)
    GROUP BY schemaname HAVING bool_or(tablename = 'alembic_gazetteer')
"""
_FASTER_COMPRESSION = """
    SELECT set_config(name, 'lz4', true) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)
"""
# These hardly compress, and trying would take most of the time of loading them.
_PACKED_COLUMNS = {
    ARCHIVE.of("base").name: "content",
    GRAM.of("base").name: "names",
    MEMBER.name: "records",
    STATE.name: "content",
}


class PostgisWriter:
    def __init__(self, scratch: Path, url: str, connection: psycopg.Connection[Any]) -> None:
        self.scratch = scratch
        self._url = url
        self._connection = connection
        self._generation = 0
        self._is_new = False
        self._process = os.getpid()
        self._postponed: dict[str, list[str]] = {}  # the definitions of each table's indexes

    def prepare_empty(self) -> None:
        """The tables are made in the one transaction."""

    def start_empty(self) -> None:
        from sqlalchemy import StaticPool, create_engine
        from sqlalchemy.exc import DBAPIError

        from geolinker.migrations import upgrade

        engine = create_engine(
            "postgresql+psycopg://", creator=lambda: self._connection, poolclass=StaticPool
        )
        try:
            self._alchemy = engine.connect()  # left open, since closing it would end the transaction
            self._alchemy.begin()
            self._create_schema()
            upgrade(self._alchemy, "gazetteer")
        except DBAPIError as error:
            raise error.orig or error from None
        self._is_new, execute = True, self._connection.execute
        # An index is built many times faster after loading than during it.
        for table, index, definition in execute(_INDEXES, [schema_of(self._generation)]).fetchall():
            self._postponed.setdefault(table, []).append(definition)
            execute(f"DROP INDEX {index}")
        for table, column in _PACKED_COLUMNS.items():
            execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL")
        execute(_FASTER_COMPRESSION)

    def prepare_copy(self) -> None:
        """The rows are changed where they are, and readers keep their snapshots."""

    def start_with_base(self) -> None:
        self._use_generation(f"SELECT id FROM {POINTER}")
        for table in (MANIFEST, *(table.of("own") for table in LAYER_TABLES)):
            self.delete(table, None)

    def parcel(self, table: Table, columns: Columns) -> Parcel:
        """A fork puts the rows in a file, in the form that the server takes. It sends nothing itself."""
        if os.getpid() == self._process or list(columns) != list(table.columns):
            return columns
        path = Workspace(self.scratch).file()
        with path.open("wb") as file, Copy(self._cursor(), binary=True, writer=FileWriter(file)) as copy:
            _write_rows(copy, table, columns)
        return path

    def write(self, table: Table, columns: Parcel) -> None:
        options = "FORMAT binary, FREEZE" if self._is_new else "FORMAT binary"
        names = ", ".join(table.columns if isinstance(columns, Path) else columns)
        with self._cursor().copy(f"COPY {table.name} ({names}) FROM STDIN ({options})") as copy:
            if isinstance(columns, Path):
                copy.write(columns.read_bytes())
                columns.unlink()
            else:
                _write_rows(copy, table, columns)

    def delete(self, table: Table, ids: Sequence[int] | None) -> None:
        if ids is None:
            self._connection.execute(f"DELETE FROM {table.name}")
        elif ids:
            self._connection.execute(f"DELETE FROM {table.name} WHERE id = ANY(%s::int8[])", [list(ids)])

    def unindex(self, places: Table, ids: Sequence[int]) -> None:
        """PostgreSQL does that itself."""

    def index(self, places: Table, footprints: Footprints) -> None:
        self._create_indexes(places.name)

    def written(self) -> PostgisQueries:
        return PostgisQueries(self._connection, self._url, schema_of(self._generation))

    def publish(self) -> None:
        execute = self._connection.execute
        for table in _TABLES:
            self._create_indexes(table)
            if self._is_new or table.startswith("own"):
                execute(f"ANALYZE {table} (id)")
        if self._is_new:
            # Its name outlasts generations, so that people's own views can build on it.
            view = places_query(divisions="string_to_array(divisions, chr(10))", tags="tags::jsonb")
            execute(f"CREATE OR REPLACE VIEW geolinker.places AS {view}")
            self._keep_grants()
        execute("SET LOCAL synchronous_commit = on")
        self._connection.commit()
        with suppress(psycopg.Error):  # the new generation stands, and the next ingest tries again
            self._drop_old_generations()

    def _cursor(self) -> psycopg.Cursor[Any]:
        cursor = self._connection.cursor()
        cursor.adapters.register_dumper(None, BytesBinaryDumper)  # the usual one for bytea is not compiled
        return cursor

    def _create_indexes(self, table: str) -> None:
        for definition in self._postponed.pop(table, []):
            self._connection.execute(definition)

    def _create_schema(self) -> None:
        execute = self._connection.execute
        self._create_extension()
        execute("CREATE SCHEMA IF NOT EXISTS geolinker")
        execute(f"CREATE TABLE IF NOT EXISTS {POINTER} AS SELECT 0 AS id")
        self._use_generation(f"UPDATE {POINTER} SET id = id + 1 RETURNING id")
        execute(f"CREATE SCHEMA {schema_of(self._generation)}")

    def _use_generation(self, query: str) -> None:
        ((self._generation,),) = self._connection.execute(query).fetchall()
        self._connection.execute(
            "SELECT set_config('search_path', %s || ', ' || current_setting('search_path'), true)",
            [schema_of(self._generation)],
        )

    def _create_extension(self) -> None:
        try:
            self._connection.execute("CREATE EXTENSION IF NOT EXISTS postgis")
        except (
            psycopg.errors.InsufficientPrivilege,
            psycopg.errors.UndefinedFile,
            psycopg.NotSupportedError,
        ) as error:
            raise GazetteerError(
                f"{without_password(self._url)}: {error.diag.message_primary}. Install PostGIS on the server,"
                " and have a superuser run `CREATE EXTENSION postgis` in this database."
            ) from error

    def _keep_grants(self) -> None:
        """Whoever may read the pointer may read the generation that it names."""
        query = f"""
            SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
            FROM pg_class, aclexplode(relacl) WHERE oid = '{POINTER}'::regclass AND privilege_type = 'SELECT'
        """
        schema = schema_of(self._generation)
        for (role,) in self._connection.execute(query).fetchall():
            self._connection.execute(f"GRANT USAGE ON SCHEMA {schema} TO {role}")
            self._connection.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}")

    def _drop_old_generations(self) -> None:
        """Readers hold a generation by its manifest. Without CASCADE, what a user built on it is not lost."""
        self._connection.autocommit = True
        self._connection.execute("SET lock_timeout = '3s'")
        current = schema_of(self._generation)
        for schema, tables in self._connection.execute(
            _OLD_GENERATIONS, [current, [*_TABLES, *FORMAT_1_TABLES, "alembic_gazetteer"]]
        ).fetchall():
            with suppress(psycopg.Error), self._connection.transaction():
                self._connection.execute(f"LOCK {schema}.manifest; DROP TABLE {tables}; DROP SCHEMA {schema}")


def _write_rows(copy: Copy, table: Table, columns: Columns) -> None:
    copy.set_types([_COPIED_AS[table.columns[name]] for name in columns])
    for row in zip(*columns.values(), strict=True):
        copy.write_row(row)


@contextmanager
def _scratch_folder(url: str) -> Iterator[Path]:
    """The same private folder for each ingest into a database, so that one finds the stages of the last."""
    temporary, user = Path(tempfile.gettempdir()), os.geteuid()
    for left in temporary.glob(f"{_SCRATCH_PREFIX}*"):
        with suppress(OSError):
            status = left.lstat()
            if status.st_uid == user and status.st_mtime < time.time() - _SECONDS_TO_RESUME:
                with held_folder(left):
                    pass
    digest = hashlib.sha256(f"{user} {without_password(url)}".encode(errors="replace")).hexdigest()
    folder = temporary / f"{_SCRATCH_PREFIX}{digest[:16]}"
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        try:
            if folder.lstat().st_uid != user:
                raise BlockingIOError
            stack.enter_context(held_folder(folder))
        except (BlockingIOError, FileNotFoundError):  # the workers of a killed ingest may still hold it
            folder = stack.enter_context(held_folder(Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX))))
        try:
            yield folder
        except (sqlite3.OperationalError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in NO_ROOM:
                raise
            raise GazetteerError(f"The working files in {temporary} could not be written: {error}") from error


@contextmanager
def postgis_writer(url: str) -> Iterator[PostgisWriter]:
    with naming_server(url), closing(connect(url)) as connection:
        # The server takes a moment to notice that an ingest was killed.
        connection.execute("SET LOCAL lock_timeout = '2s'")
        try:
            connection.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        except psycopg.errors.LockNotAvailable:
            raise BusyError(url) from None
        connection.commit()
        with _scratch_folder(url) as scratch:
            yield PostgisWriter(scratch, url, connection)
