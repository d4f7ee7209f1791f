"""A bounded cache of rows, filled a batch at a time."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from cachetools import FIFOCache

MEBIBYTE = 2**20
ROW_BYTES = 300  # what the cache itself spends on a row

Value = TypeVar("Value")


class RowCache(Generic[Value]):
    """Threads may share it: at worst, two of them load the same row."""

    def __init__(self, max_bytes: int, bytes_of: Callable[[Value], int] | None = None) -> None:
        """Without `bytes_of`, the values are taken to be small."""
        self._rows: FIFOCache[int, Value] = (
            FIFOCache(max_bytes, lambda value: min(ROW_BYTES + bytes_of(value), max_bytes))
            if bytes_of
            else FIFOCache(max_bytes // ROW_BYTES)
        )
        self._lock = threading.Lock()

    def read(self, ids: Iterable[int], load: Callable[[set[int]], Mapping[int, Value]]) -> dict[int, Value]:
        """The rows that have these ids. `load` gets the ids that are not in the cache."""
        wanted, rows = set(ids), self._rows
        with self._lock:
            found = {key: rows[key] for key in wanted if key in rows}
        if missing := wanted - found.keys():
            loaded = load(missing)
            with self._lock:
                rows.update(loaded)
            found |= loaded
        return found
