"""Reading a gazetteer from a SQLite file. A generation is a file that never changes, but is replaced."""

import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import GazetteerInfo, decode_manifest
from geolinker.gazetteer.records import Box
from geolinker.gazetteer.schema import Table
from geolinker.gazetteer.store import NoGazetteerError, Window
from geolinker.kinds import Kind

APPLICATION_ID = int.from_bytes(b"GLNK")
# The R*Tree of a PLACE table. With the kind as a dimension, a search for castles passes over the cafés.
INDEX_COLUMNS = ("id", "west", "east", "south", "north", "first_kind", "last_kind")

_MAPPED_BYTES = 2**31  # a mapped page is not copied, and workers share it
_CACHE_KIB = 96 * 1024  # for the rest of a larger file
_APPLICATION_ID_IN_HEADER = slice(68, 72)
_WINDOWS = """
    WITH wanted AS MATERIALIZED (
        SELECT key AS number,
               json_extract(value, '$[0]') AS west, json_extract(value, '$[1]') AS south,
               json_extract(value, '$[2]') AS east, json_extract(value, '$[3]') AS north,
               json_extract(value, '$[4]') AS first_kind, json_extract(value, '$[5]') AS last_kind
        FROM json_each(?)
    )
"""
_MEETS = """
    box.east >= wanted.west AND box.west <= wanted.east
    AND box.north >= wanted.south AND box.south <= wanted.north
    AND box.last_kind >= wanted.first_kind AND box.first_kind <= wanted.last_kind
"""
_HOLDS_POINT = "lon BETWEEN wanted.west AND wanted.east AND lat BETWEEN wanted.south AND wanted.north"


def index_of(places: Table) -> str:
    return f"{places.name}_index"


class SqliteQueries:
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._connection = connection
        self._name = name

    def rows(self, table: Table, columns: Sequence[str], ids: Collection[int] | None = None) -> list[Any]:
        listed = ", ".join(columns)
        if ids is None:
            return self._fetch(f"SELECT {listed} FROM {table.name}")
        # Joining on sorted ids walks the table in order, without the temporary index that IN would build.
        wanted = "(SELECT value AS wanted FROM json_each(?))"
        return self._fetch(
            f"SELECT {listed} FROM {wanted} CROSS JOIN {table.name} ON id = wanted", sorted(ids)
        )

    def points_in(self, places: Table, windows: Sequence[Window]) -> list[tuple[int, bytes, str]]:
        query = f"{_WINDOWS} SELECT number, entry, main_key {_points_in_windows(places)}"
        return self._fetch(query, [window.sides() for window in windows])

    def most_prominent(self, places: Table, windows: Sequence[Window], limit: int) -> list[bytes]:
        order = f"ORDER BY prominence DESC, place.id LIMIT {limit:d}"
        query = f"{_WINDOWS} SELECT entry {_points_in_windows(places)} {order}"
        return [entry for (entry,) in self._fetch(query, [window.sides() for window in windows])]

    def most_prominent_shapes(self, places: Table, windows: Sequence[Window], limit: int) -> list[int]:
        query = f"""
            {_WINDOWS} SELECT DISTINCT place.id FROM wanted CROSS JOIN {index_of(places)} AS box
            CROSS JOIN {places.name} AS place ON place.id = box.id
            WHERE {_MEETS} ORDER BY prominence DESC, place.id LIMIT {limit:d}
        """
        return [place for (place,) in self._fetch(query, [window.sides() for window in windows])]

    def shapes_meeting(
        self, places: Table, boxes: Sequence[Box], kinds: Collection[Kind]
    ) -> list[tuple[int, int]]:
        query = f"""
            {_WINDOWS} SELECT number, box.id FROM wanted CROSS JOIN {index_of(places)} AS box
            WHERE {_MEETS} AND +box.first_kind IN ({", ".join(f"{kind:d}" for kind in kinds)})
        """
        span = min(map(int, kinds)), max(map(int, kinds))
        return self._fetch(query, [[*box, *span] for box in boxes])

    def _fetch(self, query: str, *as_json: object) -> list[Any]:
        try:
            parameters = [msgspec.json.encode(value).decode() for value in as_json]
            return self._connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise GazetteerError(f"{self._name} is damaged or cut short: {error}") from error


def _points_in_windows(places: Table) -> str:
    return f"""
        FROM wanted CROSS JOIN {index_of(places)} AS box
        CROSS JOIN {places.name} AS place ON place.id = box.id
        WHERE {_MEETS} AND {_HOLDS_POINT}
    """


class SqliteReader(SqliteQueries):
    _info: GazetteerInfo

    def __init__(self, path: Path) -> None:
        self._name = str(path)
        self._path = path.absolute()
        self._stamp: tuple[int, int, int] | None = None

    def begin(self) -> GazetteerInfo:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise NoGazetteerError(self._name) from None
        stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
        if stamp != self._stamp:
            self.close()
            if not self._path.is_file():
                raise GazetteerError(f"{self._name} is not a file, so it cannot be a gazetteer.")
            if not status.st_size:
                raise NoGazetteerError(self._name)
            self._open()
            self._stamp = stamp
        return self._info

    def end(self) -> None:
        pass

    def close(self) -> None:
        if self._stamp:
            self._connection.close()
        self._stamp = None

    def _open(self) -> None:
        with self._path.open("rb") as file:
            header = file.read(_APPLICATION_ID_IN_HEADER.stop)
        is_ours = int.from_bytes(header[_APPLICATION_ID_IN_HEADER]) == APPLICATION_ID
        if not (header.startswith(b"SQLite format 3\0") and is_ours):
            raise GazetteerError(f"{self._name} is not a geolinker gazetteer.")
        uri = f"{self._path.as_uri()}?mode=ro&immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            self._fetch(f"PRAGMA cache_size = -{_CACHE_KIB}")
            self._fetch(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
            ((manifest,),) = self._fetch("SELECT coalesce(max(content), '') FROM manifest")
            self._info = decode_manifest(manifest, self._name)
        except GazetteerError:
            self._connection.close()
            raise
