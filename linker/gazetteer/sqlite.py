"""Reading a gazetteer from a SQLite file. A generation is a file that never changes, but is replaced."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import GazetteerInfo, decode_manifest
from geolinker.gazetteer.records import Box
from geolinker.gazetteer.store import TILE_HEADER, NoGazetteerError

APPLICATION_ID = int.from_bytes(b"GLNK")
_CACHE_KIB = 96 * 1024
_TILES = f"""
    SELECT {TILE_HEADER} FROM tile WHERE id IN (
        SELECT found.id FROM json_each(?) AS box CROSS JOIN tile_box AS found
        WHERE east >= json_extract(box.value, '$[0]') AND north >= json_extract(box.value, '$[1]')
          AND west <= json_extract(box.value, '$[2]') AND south <= json_extract(box.value, '$[3]'))
"""


class SqliteReader:
    _connection: sqlite3.Connection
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

    def rows(self, table: str, columns: str, ids: Sequence[int]) -> list[Any]:
        # Joining on sorted ids walks the table in order, without the temporary index that IN would build.
        query = f"""
            SELECT {columns} FROM (SELECT value AS wanted FROM json_each(?)) CROSS JOIN {table} ON id = wanted
        """
        return self._fetch(query, msgspec.json.encode(sorted(ids)).decode())

    def tiles(self, boxes: Sequence[Box]) -> list[Any]:
        return self._fetch(_TILES, msgspec.json.encode(boxes).decode())

    def close(self) -> None:
        if self._stamp:
            self._connection.close()
        self._stamp = None

    def _open(self) -> None:
        with self._path.open("rb") as file:
            header = file.read(72)
        if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:]) != APPLICATION_ID:
            raise GazetteerError(f"{self._name} is not a geolinker gazetteer.")
        uri = f"{self._path.as_uri()}?mode=ro&immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            self._fetch(f"PRAGMA cache_size = -{_CACHE_KIB}")
            manifest = self._fetch("SELECT coalesce(max(content), '') FROM manifest")
            self._info = decode_manifest(manifest[0][0], self._name)
        except GazetteerError:
            self._connection.close()
            raise

    def _fetch(self, query: str, *parameters: str) -> list[Any]:
        try:
            return self._connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise GazetteerError(f"{self._name} is damaged or cut short: {error}") from error
