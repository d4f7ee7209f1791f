"""The work of an unfinished run, kept beside its output so that the same command can take it up.

`parts` holds the output so far. `journal` has a line for each part, with a digest of all that went into it
and a checksum of what came out. Whatever fails either is done again, so no write has to be atomic.
"""

import hashlib
import shutil
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from geolinker.batch.executors import Runner
from geolinker.batch.worker import Part, Report
from geolinker.errors import GeolinkerError


class _Entry(msgspec.Struct):
    digest: str
    size: int
    checksum: int
    report: Report


@contextmanager
def work_folder(output: Path) -> Iterator[Path]:
    """A locked folder, which stays behind only if the run fails after doing some work."""
    folder = output.with_name(f".geolinker-{output.name[-50:]}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "lock", blocking=False))
        except Timeout:
            raise GeolinkerError(f"{output}: another run is writing it") from None
        journal, finished = folder / "journal", False
        try:
            yield folder
            finished = True
        finally:
            if finished or not journal.exists() or not journal.stat().st_size:
                shutil.rmtree(folder, ignore_errors=True)


class Journal:
    def __init__(self, folder: Path, run: object) -> None:
        """`run` is what every part depends on besides its own chunk."""
        self.parts = folder / "parts"
        self._journal = folder / "journal"
        self._run = repr(run).encode()
        self.resumed = 0  # documents or rows taken over from an earlier run

    def fill(self, chunks: Iterable[object], run: Runner, on_report: Callable[[Report], None]) -> None:
        """Bring `parts` up to the whole output, running only the chunks that it lacks."""
        self.parts.touch()
        self._journal.touch()
        remaining = self._take_over(iter(chunks), on_report)
        digests: deque[str] = deque()

        def noted(chunk: object) -> object:
            digests.append(self._digest(chunk))
            return chunk

        for part in run(map(noted, remaining)):
            self._append(digests.popleft(), part)
            on_report(part.report)

    def _take_over(self, chunks: Iterator[object], on_report: Callable[[Report], None]) -> Iterator[object]:
        with self.parts.open("rb+") as parts, self._journal.open("rb+") as journal:
            for chunk in chunks:
                sound = parts.tell(), journal.tell()
                entry = _entry(journal.readline())
                if (
                    entry is None
                    or entry.digest != self._digest(chunk)
                    or entry.checksum != zlib.crc32(parts.read(entry.size))
                ):
                    parts.seek(sound[0])
                    journal.seek(sound[1])
                    chunks = chain([chunk], chunks)
                    break
                self.resumed += entry.report.done
                on_report(entry.report)
            parts.truncate(parts.tell())
            journal.truncate(journal.tell())
        return chunks

    def _append(self, digest: str, part: Part) -> None:
        entry = _Entry(digest, len(part.content), zlib.crc32(part.content), part.report)
        for path, content in (
            (self.parts, part.content),
            (self._journal, msgspec.json.encode(entry) + b"\n"),
        ):
            with path.open("ab") as stream:
                stream.write(content)

    def _digest(self, chunk: object) -> str:
        return hashlib.sha256(self._run + msgspec.json.encode(chunk, enc_hook=repr)).hexdigest()


def _entry(line: bytes) -> _Entry | None:
    try:
        return msgspec.json.decode(line, type=_Entry) if line.endswith(b"\n") else None
    except (msgspec.DecodeError, UnicodeError):
        return None
