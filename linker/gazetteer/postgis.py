"""Reading a gazetteer from PostGIS. Each full build fills a schema, and one row names the current one."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import GazetteerInfo, decode_manifest
from geolinker.gazetteer.records import Box
from geolinker.gazetteer.schema import Table, Type
from geolinker.gazetteer.store import NoGazetteerError, Window, without_password
from geolinker.kinds import Kind

POINTER = "geolinker.generation"
# What a PLACE table's second GiST index holds: a map of the world for each kind, side by side, so that a
# search for castles passes over the cafés. PostGIS's index in three dimensions is many times slower.
_MAP_WIDTH_DEGREES = 400
INDEXED_POINT = f"ST_MakePoint(lon + {_MAP_WIDTH_DEGREES} * kind, lat)"

_CONNECT_SECONDS = 10
_WINDOWS = """
    unnest(%s::float8[], %s::float8[], %s::float8[], %s::float8[], %s::float8[], %s::float8[])
    WITH ORDINALITY AS wanted(west, south, east, north, first_kind, last_kind, ordinal)
"""
_MAPS = f"""
    generate_series(first_kind::int4 * {_MAP_WIDTH_DEGREES}, last_kind::int4 * {_MAP_WIDTH_DEGREES},
    {_MAP_WIDTH_DEGREES}) AS middle
"""
_IN_WINDOW = f"""
    {INDEXED_POINT} && ST_MakeEnvelope(west + middle, south, east + middle, north)
    AND lon BETWEEN west AND east AND lat BETWEEN south AND north
"""


def schema_of(generation: int) -> str:
    return f"geolinker_{generation:d}"


def connect(url: str) -> psycopg.Connection[Any]:
    """A connection whose failure never shows the password."""
    plain = re.sub(r"^\w+\+\w+://", "postgresql://", url)
    try:
        settings: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS, **conninfo_to_dict(plain)}
    except psycopg.Error:
        settings = {}
    # libpq quotes what it cannot parse, and takes what follows a bare @ or / in a password for a host.
    misread = "@" in settings.get("host", "") + settings.get("dbname", "")
    if not settings or misread:
        raise GazetteerError(
            f"{without_password(url)} is not a valid PostgreSQL URL. Percent-encode @, / and % in a password."
        )
    settings["client_encoding"] = "UTF8"
    with naming_server(url):
        return psycopg.connect(**settings)


@contextmanager
def naming_server(url: str) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        cause = (str(error) or "the connection was lost").splitlines()[0]
        raise GazetteerError(f"{without_password(url)}: {cause}") from error


class PostgisQueries:
    def __init__(self, connection: psycopg.Connection[Any], url: str, schema: str = "") -> None:
        self._connection = connection
        self._url = url
        self._schema = schema

    def rows(self, table: Table, columns: Sequence[str], ids: Collection[int] | None = None) -> list[Any]:
        listed = (
            f"ST_AsBinary({name})" if table.columns[name] is Type.GEOMETRY else name for name in columns
        )
        query = f"SELECT {', '.join(listed)} FROM {self._schema}.{table.name}"
        if ids is None:
            return self._fetch(query)
        return self._fetch(f"{query} WHERE id = ANY(%s::int8[])", sorted(ids)) if ids else []

    def points_in(self, places: Table, windows: Sequence[Window]) -> list[tuple[int, bytes, str]]:
        return self._in_windows("ordinal - 1, entry, main_key", places, windows)

    def most_prominent(self, places: Table, windows: Sequence[Window], limit: int) -> list[bytes]:
        rows = self._in_windows("entry", places, windows, f"ORDER BY prominence DESC, id LIMIT {limit:d}")
        return [entry for (entry,) in rows]

    def most_prominent_shapes(self, places: Table, windows: Sequence[Window], limit: int) -> list[int]:
        query = f"""
            SELECT DISTINCT id, prominence FROM {_WINDOWS}, LATERAL (
                SELECT id, prominence FROM {self._schema}.{places.name}
                WHERE geometry && ST_MakeEnvelope(west, south, east, north, 4326)
                AND kind BETWEEN first_kind AND last_kind OFFSET 0
            ) AS found ORDER BY prominence DESC, id LIMIT {limit:d}
        """
        sides = zip(*(map(float, window.sides()) for window in windows), strict=True)
        return [place for place, _ in self._fetch(query, *sides)]

    def shapes_meeting(
        self, places: Table, boxes: Sequence[Box], kinds: Collection[Kind]
    ) -> list[tuple[int, int]]:
        query = f"""
            SELECT ordinal - 1, id FROM unnest(%s::float8[], %s::float8[], %s::float8[], %s::float8[])
            WITH ORDINALITY AS wanted(west, south, east, north, ordinal), LATERAL (
                SELECT id FROM {self._schema}.{places.name}
                WHERE geometry && ST_MakeEnvelope(west, south, east, north, 4326)
                AND kind = ANY(%s::int4[]) OFFSET 0
            ) AS found
        """
        return self._fetch(query, *zip(*boxes, strict=True), list(map(int, kinds))) if boxes else []

    def _in_windows(
        self, columns: str, places: Table, windows: Sequence[Window], order: str = ""
    ) -> list[Any]:
        # OFFSET keeps the planner from turning the index look-ups into a join over the whole table.
        query = f"""
            SELECT {columns} FROM {_WINDOWS}, {_MAPS}, LATERAL (
                SELECT id, prominence, entry, main_key FROM {self._schema}.{places.name}
                WHERE {_IN_WINDOW} OFFSET 0
            ) AS found {order}
        """
        sides = zip(*(map(float, window.sides()) for window in windows), strict=True)
        return self._fetch(query, *sides) if windows else []

    def _fetch(self, query: str, *arrays: Sequence[float]) -> list[Any]:
        literals = ["{" + ",".join(map(str, array)) + "}" for array in arrays]  # faster than adapting lists
        with naming_server(self._url):
            return self._connection.execute(query, literals, binary=True).fetchall()


class PostgisReader(PostgisQueries):
    _info: GazetteerInfo

    def __init__(self, url: str) -> None:
        super().__init__(_reading_connection(url), url)
        self._manifest = ""

    def begin(self) -> GazetteerInfo:
        with naming_server(self._url):
            try:
                manifest = self._hold_generation()
            except psycopg.OperationalError:  # the server was restarted while this connection was idle
                self._connection.close()
                self._connection = _reading_connection(self._url)
                manifest = self._hold_generation()
        if manifest != self._manifest:
            self._info, self._manifest = decode_manifest(manifest, without_password(self._url)), manifest
        return self._info

    def end(self) -> None:
        with suppress(psycopg.Error):  # `begin` reconnects
            self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def _hold_generation(self) -> str:
        """Read the current manifest. The lock that this takes keeps its generation from being dropped."""
        gone = None
        while True:
            try:
                (generation,) = self._connection.execute(f"SELECT id FROM {POINTER}").fetchall()[0]
            except psycopg.errors.UndefinedTable:
                raise NoGazetteerError(without_password(self._url)) from None
            self._schema = schema_of(generation)
            try:
                return str(
                    self._connection.execute(f"SELECT content FROM {self._schema}.manifest").fetchall()[0][0]
                )
            except psycopg.errors.UndefinedTable:
                if generation == gone:
                    raise
                gone = generation  # replaced between the two statements
                self._connection.rollback()


def _reading_connection(url: str) -> psycopg.Connection[Any]:
    connection = connect(url)
    with naming_server(url):
        # The planner overrates a batch of index look-ups, and would spend longer compiling than searching.
        connection.execute("SET jit = off")
        connection.commit()
    connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ  # own places are replaced in place
    return connection
