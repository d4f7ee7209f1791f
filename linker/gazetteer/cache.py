"""A bounded cache of rows, filled a batch at a time."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class RowCache(Generic[Value]):
    """Starts afresh when it is full. Threads may share it: at worst, two of them load the same row."""

    def __init__(self, max_bytes: int, bytes_of: Callable[[Value], int]) -> None:
        self._values: dict[int, Value] = {}
        self._bytes = 0
        self._max_bytes = max_bytes
        self._bytes_of = bytes_of

    def holding(self, ids: Iterable[int], load: Callable[[list[int]], dict[int, Value]]) -> dict[int, Value]:
        """A mapping with these ids among its keys. `load` gets those that are missing."""
        if self._bytes > self._max_bytes:
            self._values, self._bytes = {}, 0
        values = self._values
        if missing := list({key for key in ids if key not in values}):
            loaded = load(missing)
            values.update(loaded)
            self._bytes += sum(map(self._bytes_of, loaded.values()))
        return values
