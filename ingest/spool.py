"""Scratch space on disk for what would not fit in memory."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

Extent = tuple[int, int]  # offset and size


class Spool:
    """An append-only file with no name, so that nothing is left of it after a kill.

    Forks share it, and its end: any of them may read, and one at a time may write.
    """

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115

    def put(self, content: bytes) -> Extent:
        offset, rest = self._file.tell(), memoryview(content)
        while rest:  # a write may be short
            rest = rest[self._file.write(rest) :]
        return offset, len(content)

    def put_each(self, contents: Sequence[bytes]) -> Iterator[Extent]:
        """Many small contents in one write."""
        sizes = list(map(len, contents))
        return zip(accumulate(sizes, initial=self.put(b"".join(contents))[0]), sizes, strict=False)

    def get(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def joined(self, extents: list[Extent]) -> bytearray:
        content, start = bytearray(sum(size for _, size in extents)), 0
        for offset, size in extents:
            content[start : start + size] = self.get(offset, size)
            start += size
        return content

    def close(self) -> None:
        self._file.close()
