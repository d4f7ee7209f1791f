"""Writing a generation to PostGIS: a new schema, filled and made current in one transaction."""

import os
import tempfile
import time
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import accumulate
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
import psycopg
import shapely

from geolinker.documents.kinds import Kind
from geolinker.errors import GazetteerError
from geolinker.gazetteer.postgis import (
    BUNDLE_MASK,
    BUNDLED_TABLES,
    POINTER,
    connect,
    naming_server,
    schema_of,
)
from geolinker.gazetteer.store import without_password
from geolinker.ingest.draft import BusyError, held_folder

_LOCK = int.from_bytes(b"GLNK")
_SCRATCH_PREFIX = "geolinker-ingest-"
_KIND_LABELS = ", ".join(f"({kind.value}, '{kind.label}')" for kind in Kind)
# For people who query the database themselves, under a name that outlasts generations.
_VIEW = f"""
    CREATE OR REPLACE VIEW geolinker.places AS
    SELECT coalesce(url, 'https://www.openstreetmap.org/' || (ARRAY['node', 'way', 'relation'])[(id & 3) + 1]
                         || '/' || (id >> 2)) AS url,
           name, label AS kind, country_code, string_to_array(divisions, E'\\n') AS divisions, wikidata,
           lat, lon, tags::jsonb AS tags, geometry
    FROM place JOIN (VALUES {_KIND_LABELS}) AS kinds (kind, label) USING (kind)
"""
_COLUMN_TYPES = """
    SELECT table_name,
           array_agg(replace(udt_name, 'geometry', 'bytea')::regtype::int ORDER BY ordinal_position)
    FROM information_schema.columns WHERE table_schema = %s GROUP BY table_name
"""
_GIST_INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = %s AND indexdef ~ 'USING gist'"
_OLD_GENERATIONS = """
    SELECT schemaname, string_agg(format('%%I.%%I', schemaname, tablename), ', ')
    FROM pg_tables WHERE schemaname ~ '^geolinker_[0-9]+$' AND schemaname != %s AND tablename = ANY(%s)
    GROUP BY schemaname HAVING bool_or(tablename = 'alembic_gazetteer')
"""
# These hardly compress, and trying would take most of the time of loading them.
_PACKED_COLUMNS = {"archive": "content", "gram": "names"}
_BUNDLE_BYTES = 1860  # with its headers, a quarter of a page. A longer row would be moved out of line


class PostgisDraft:
    def __init__(self, scratch: Path, url: str, connection: psycopg.Connection[Any]) -> None:
        self.scratch = scratch
        self._url = url
        self._connection = connection
        self._generation = 0
        self._indexes: list[tuple[str, str]] = []
        self._types: dict[str, list[int]] = {}

    def create_tables(self) -> None:
        from sqlalchemy import StaticPool, create_engine
        from sqlalchemy.exc import DBAPIError

        from geolinker.migrations import upgrade

        engine = create_engine(
            "postgresql+psycopg://", creator=lambda: self._connection, poolclass=StaticPool
        )
        try:
            self._alchemy = engine.connect()  # left open, since closing it would end the transaction
            self._alchemy.begin()
            schema = self._create_schema()
            upgrade(self._alchemy, "gazetteer")
        except DBAPIError as error:
            raise error.orig or error from None
        execute = self._connection.execute
        self._types = dict(execute(_COLUMN_TYPES, [schema]).fetchall())
        # A GiST index is built many times faster after loading than during it.
        self._indexes = execute(_GIST_INDEXES, [schema]).fetchall()
        for index, _ in self._indexes:
            execute(f"DROP INDEX {schema}.{index}")
        for table in ("place", "name", "gram", "reference"):  # no row is ever added later
            execute(f"ALTER INDEX {table}_pkey SET (fillfactor = 100)")
        for table, column in _PACKED_COLUMNS.items():
            execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL")

    def write(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if table == "tile_box":
            rows = [
                (tile, shapely.box(west, south, east, north).wkb) for tile, west, east, south, north in rows
            ]
        elif table in BUNDLED_TABLES:
            rows = list(_bundles(rows))
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary, FREEZE)") as copy:
            copy.set_types(self._types[table])
            for row in rows:
                copy.write_row(row)

    def publish(self) -> None:
        execute = self._connection.execute
        for _, definition in self._indexes:
            execute(f"{definition} WITH (fillfactor = 100)")
        for table in self._types:
            execute(f"ANALYZE {table} (id)" if table != "alembic_gazetteer" else f"ANALYZE {table}")
        execute(_VIEW)
        self._keep_grants()
        execute("SET LOCAL synchronous_commit = on")
        self._connection.commit()
        with suppress(psycopg.Error):  # the new generation stands, and the next ingest tries again
            self._drop_old_generations()

    def _create_schema(self) -> str:
        execute = self._connection.execute
        self._create_extension()
        execute("CREATE SCHEMA IF NOT EXISTS geolinker")
        execute(f"CREATE TABLE IF NOT EXISTS {POINTER} AS SELECT 0 AS id")
        self._generation = execute(f"UPDATE {POINTER} SET id = id + 1 RETURNING id").fetchall()[0][0]
        schema = schema_of(self._generation)
        execute(f"CREATE SCHEMA {schema}")
        execute(
            "SELECT set_config('search_path', %s || ', ' || current_setting('search_path'), true)", [schema]
        )
        return schema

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
            _OLD_GENERATIONS, [current, list(self._types)]
        ).fetchall():
            with suppress(psycopg.Error), self._connection.transaction():
                self._connection.execute(f"LOCK {schema}.manifest; DROP TABLE {tables}; DROP SCHEMA {schema}")


def _bundles(rows: Sequence[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Runs of rows, each as its last id and an array a column. The rows are in the order of their ids."""
    # In arrays, a row takes about four bytes more than in MessagePack.
    offsets = list(accumulate((len(row) + 4 for row in map(msgspec.msgpack.encode, rows)), initial=0))
    start = 0
    while start < len(rows):
        full = max(bisect(offsets, offsets[start] + _BUNDLE_BYTES) - 1, start + 1)
        end = bisect(rows, rows[start][0] | BUNDLE_MASK, start, full, key=itemgetter(0))
        yield rows[end - 1][0], *map(list, zip(*rows[start:end], strict=True))
        start = end


def _scratch_folder() -> AbstractContextManager[Path]:
    """A new temporary folder. Those of killed ingests may be gigabytes, and are removed first."""
    for left in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):
        with suppress(OSError):
            status = left.lstat()
            if status.st_uid == os.geteuid() and status.st_mtime < time.time() - 60:
                with held_folder(left):
                    pass
    return held_folder(Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX)))


@contextmanager
def postgis_draft(url: str) -> Iterator[PostgisDraft]:
    with (
        naming_server(url),
        closing(connect(url)) as connection,
        _scratch_folder() as scratch,
    ):
        # The server takes a moment to notice that an ingest was killed.
        connection.execute("SET LOCAL lock_timeout = '2s'")
        try:
            connection.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        except psycopg.errors.LockNotAvailable:
            raise BusyError(url) from None
        connection.commit()
        yield PostgisDraft(scratch, url, connection)
