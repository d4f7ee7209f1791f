"""Reading a gazetteer from PostGIS. A generation is an unchanging schema; one row names the current one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import GazetteerInfo, decode_manifest
from geolinker.gazetteer.records import Box
from geolinker.gazetteer.store import TILE_HEADER, NoGazetteerError, without_password

POINTER = "geolinker.generation"
BUNDLED_TABLES = ("name", "gram")  # whose rows are stored a run at a time, in arrays
BUNDLE_MASK = 2**18 - 1  # a run's ids differ only in these bits, which keeps the scan of the index short
_CONNECT_SECONDS = 10
_FROM_BUNDLES = f"""
    SELECT {{columns}} FROM unnest(%s::int4[]) AS wanted, LATERAL (
        SELECT *, width_bucket(wanted, ids) AS at FROM {{table}}
        WHERE id BETWEEN wanted AND wanted | {BUNDLE_MASK} ORDER BY id LIMIT 1
    ) AS bundle WHERE ids[at] = wanted
"""
_TILES = """
    SELECT {header} FROM {schema}.tile WHERE id IN (
        SELECT found.id
        FROM unnest(%s::float8[], %s::float8[], %s::float8[], %s::float8[]) AS wanted(w, s, e, n),
        LATERAL (
            SELECT id FROM {schema}.tile_box WHERE box && ST_MakeEnvelope(w, s, e, n, 4326) OFFSET 0
        ) AS found)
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


class PostgisReader:
    _info: GazetteerInfo

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection = connect(url)
        self._schema = self._manifest = ""

    def begin(self) -> GazetteerInfo:
        with naming_server(self._url):
            try:
                manifest = self._hold_generation()
            except psycopg.OperationalError:  # the server was restarted while this connection was idle
                self._connection.close()
                self._connection = connect(self._url)
                manifest = self._hold_generation()
        if manifest != self._manifest:
            self._info, self._manifest = decode_manifest(manifest, without_password(self._url)), manifest
        return self._info

    def end(self) -> None:
        with suppress(psycopg.Error):  # `begin` reconnects
            self._connection.commit()

    def rows(self, table: str, columns: str, ids: Sequence[int]) -> list[Any]:
        listed = "{" + ",".join(map(str, sorted(set(ids)))) + "}"  # several times faster than adapting a list
        if table in BUNDLED_TABLES:
            items = ", ".join("wanted" if name == "id" else f"{name}[at]" for name in columns.split(", "))
            return self._fetch(_FROM_BUNDLES.format(columns=items, table=f"{self._schema}.{table}"), listed)
        columns = columns.replace("geometry", "ST_AsBinary(geometry)")
        return self._fetch(f"SELECT {columns} FROM {self._schema}.{table} WHERE id = ANY(%s::int8[])", listed)

    def tiles(self, boxes: Sequence[Box]) -> list[Any]:
        sides = [[float(box[side]) for box in boxes] for side in range(4)]
        return self._fetch(_TILES.format(header=TILE_HEADER, schema=self._schema), *sides)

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

    def _fetch(self, query: str, *parameters: object) -> list[Any]:
        with naming_server(self._url):
            return self._connection.execute(query, parameters, binary=True).fetchall()
