"""Scratch space on disk for what would not fit in memory."""

import os
import tempfile
from pathlib import Path

Extent = tuple[int, int]  # offset and size


class Spool:
    """An append-only file with no name, so that nothing is left of it after a kill. Forks may read it."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._size = 0

    def put(self, content: bytes) -> Extent:
        self._file.write(content)
        self._file.flush()
        self._size += len(content)
        return self._size - len(content), len(content)

    def get(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def joined(self, extents: list[Extent]) -> bytes:
        return b"".join([self.get(*extent) for extent in extents])

    def close(self) -> None:
        self._file.close()
