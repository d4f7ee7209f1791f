"""Room on disk for what would not fit in memory."""

import pickle
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Spill(Generic[Value]):
    """Values in numbered buckets, in a SQLite file. Once it is filled, any process may read it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._connected() as connection:
            connection.executescript(
                "CREATE TABLE spill (bucket INTEGER, content BLOB); CREATE INDEX buckets ON spill (bucket)"
            )

    def put(self, values: Mapping[int, Value]) -> None:
        """Add a value to each of these buckets."""
        if not values:
            return
        rows = ((bucket, pickle.dumps(value, pickle.HIGHEST_PROTOCOL)) for bucket, value in values.items())
        with self._connected() as connection, connection:
            connection.executemany("INSERT INTO spill VALUES (?, ?)", rows)

    def get(self, bucket: int) -> list[Value]:
        """Its values, in the order in which they came."""
        with closing(sqlite3.connect(self._path)) as connection:
            rows = connection.execute("SELECT content FROM spill WHERE bucket = ? ORDER BY rowid", [bucket])
            return [pickle.loads(content) for (content,) in rows]

    def buckets(self) -> list[int]:
        with self._connected() as connection:
            return [
                bucket for (bucket,) in connection.execute("SELECT DISTINCT bucket FROM spill ORDER BY 1")
            ]

    def remove(self) -> None:
        self._path.unlink()

    def _connected(self) -> closing[sqlite3.Connection]:
        connection = sqlite3.connect(self._path)
        connection.executescript(
            "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
        )
        return closing(connection)
