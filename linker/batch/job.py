"""What a run needs to know of its input and output, be they documents or tables."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from geolinker.batch.executors import Task
from geolinker.disk import files
from geolinker.documents.formats.geofiles import Geometries
from geolinker.documents.formats.output_options import OutputOptions
from geolinker.documents.writing import LINE_FORMATS

T = TypeVar("T")


class Target(NamedTuple):
    """The form of the output."""

    format: str
    options: OutputOptions
    packed: bool

    @property
    def is_written_as_it_comes(self) -> bool:
        return self.format in LINE_FORMATS and self.options.per != "place"

    @property
    def least_confidence(self) -> float:
        return self.options.least_confidence(self.format)

    def pack(self, content: bytes) -> bytes:
        """Gzipped parts, put end to end, are one gzip file."""
        return gzip.compress(content, 4, mtime=0) if self.packed else content


class Job(Protocol):
    @property
    def task(self) -> Task:
        """Makes a part of a chunk. It is pickled for workers, and its repr tells it from any other."""

    @property
    def is_direct(self) -> bool:
        """Whether the parts, end to end, are the output. If not, `finish` makes it of them."""

    @property
    def units(self) -> str:
        """What it counts: "documents" or "rows"."""

    def chunks(self) -> Iterator[Any]:
        """The input, cut the same way in every run. There is always one chunk, if only an empty one."""

    def expected(self) -> int | None:
        """About how many documents or rows there are."""

    def finish(self, parts: Path, output: Path | None, geometries: Geometries) -> None: ...


def cut(items: Iterable[T], weight: Callable[[T], int], limit: int) -> Iterator[tuple[bool, list[T]]]:
    """Lists of about `limit` in weight, each with whether it is the first."""
    chunk: list[T] = []
    load, first = 0, True
    for item in items:
        chunk.append(item)
        load += weight(item)
        if load >= limit:
            yield first, chunk
            chunk, load, first = [], 0, False
    if chunk or first:
        yield first, chunk


def count_lines(path: Path) -> int:
    with files.open_binary(path) as stream:
        return sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b""))
