"""Finding, opening and replacing users' files."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from geolinker.disk.charsets import ADVICE, encoding_of
from geolinker.errors import InputError
from geolinker.notices import counted, named, notify

STANDARD_INPUT = Path("-")
MAX_WHOLE_BYTES = 256 * 2**20  # of anything that has to be held at once: a document, a line, an XML file
MAX_INFLATION = 500  # past MAX_WHOLE_BYTES; real files shrink 5 to 50 times, and bombs 1,000 times
TOO_LARGE = f"larger than the limit of {MAX_WHOLE_BYTES // 2**20} MiB"
_GZIP_FAULTS = (EOFError, zlib.error, gzip.BadGzipFile)


def name_of(path: Path) -> str:
    """What messages call a file."""
    return "standard input" if path == STANDARD_INPUT else os.fsencode(path).decode(errors="replace")


def suffix_of(path: Path) -> str:
    """The extension that tells a file's format: ".csv" for "Visits.CSV.gz"."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return ".conll" if suffix.endswith("_conll") else suffix  # the shared task's ".v4_gold_conll"


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can be neither read twice nor replaced."""
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


def expand_inputs(paths: Iterable[str | Path], suffixes: Collection[str]) -> list[Path]:
    """The named files, and each folder's files with one of these suffixes, in a fixed order and once each."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path != STANDARD_INPUT and not path.exists():
            raise InputError("no such file or folder", name_of(path))
        files = (
            [file for file in files_under(path) if suffix_of(file) in suffixes] if path.is_dir() else [path]
        )
        if not files:
            raise InputError(f"the folder has no file ending in {', '.join(sorted(suffixes))}", name_of(path))
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def files_under(folder: Path) -> list[Path]:
    """Hidden files, and the lock files that Office leaves beside an open file, are nobody's input."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts) and path.is_file()
    )


def notify_of_left_out(paths: Iterable[Path], taken: Iterable[Path], wanted: str) -> None:
    """Name the files in these folders that are not among those `taken`. `wanted` is what they are not."""
    read = {path.resolve() for path in taken}
    for folder in filter(Path.is_dir, paths):
        names = [
            name_of(path.relative_to(folder)) for path in files_under(folder) if path.resolve() not in read
        ]
        if names:
            how_many = counted(len(names), "file")
            notify(f"{name_of(folder)}: left out {how_many}, not read as {wanted}: {named(names)}")


@contextmanager
def open_binary(path: str | Path) -> Iterator[io.BufferedReader]:
    """A file's bytes, or standard input's for "-", unpacked if they are gzipped."""
    path = Path(path)
    with ExitStack() as stack:
        try:
            source = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(error.strerror or str(error), name_of(path)) from error
        packed = _Counted(source)
        stream: io.BufferedReader = io.BufferedReader(packed, MAX_WHOLE_BYTES // MAX_INFLATION)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = io.BufferedReader(_Unpacked(stream, packed, name_of(path)), 2**16)
        yield stream


class _Counted(io.RawIOBase):
    """Counts the bytes read from a stream, and leaves it open."""

    def __init__(self, source: IO[bytes] | gzip.GzipFile) -> None:
        self._source = cast(io.BufferedIOBase, source)
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._source.readinto1(buffer)
        self.count += size
        return size


class _Unpacked(_Counted):
    """Unpacks gzip, and refuses what is damaged or a compression bomb."""

    def __init__(self, stream: io.BufferedReader, packed: _Counted, where: str) -> None:
        opening = stream.peek()
        with suppress(*_GZIP_FAULTS):  # most bombs show at once, before any work is spent on their content
            refuse_bomb(
                len(opening), gzip.GzipFile(fileobj=io.BytesIO(opening)).seek(MAX_WHOLE_BYTES + 1), where
            )
        super().__init__(gzip.GzipFile(fileobj=stream))
        self._packed = packed
        self._where = where

    def readinto(self, buffer: Any) -> int:
        refuse_bomb(self._packed.count, self.count, self._where)
        try:
            return super().readinto(buffer)
        except _GZIP_FAULTS as error:
            raise InputError(f"the gzip data is cut short or damaged ({error})", self._where) from error


def refuse_bomb(packed: int, unpacked: int, where: str) -> None:
    if unpacked > max(MAX_WHOLE_BYTES, MAX_INFLATION * packed):
        raise InputError(f"unpacks to more than the limit of {MAX_INFLATION} times its size", where)


def sizes_in_zip(stream: IO[bytes], where: str, kind: str) -> dict[str, int]:
    """How large each part of a zipped format is when unpacked. Raises for damage or a compression bomb."""
    try:
        with zipfile.ZipFile(stream) as archive:
            parts = archive.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise InputError(f"not a readable {kind} ({error})"[:300], where) from None
    refuse_bomb(stream.seek(0, os.SEEK_END), sum(part.file_size for part in parts), where)
    return {part.filename: part.file_size for part in parts}


def read_whole(stream: IO[bytes], where: str) -> bytes:
    content = stream.read(MAX_WHOLE_BYTES + 1)
    if len(content) > MAX_WHOLE_BYTES:
        raise InputError(TOO_LARGE, where)
    return content


def read_text(path: str | Path, legacy: str | None = None) -> str:
    """A file's text without its BOM. Line ends stay as they are."""
    where = name_of(Path(path))
    with open_binary(path) as stream:
        return decode(read_whole(stream, where), where, legacy)


def decode(content: bytes, where: str, legacy: str | None = None) -> str:
    try:
        return content.decode(encoding_of(io.BytesIO(content), where, legacy))
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start:,} is not valid {error.encoding}; {ADVICE}", where) from None


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The path itself, or a copy of what it holds if it is a pipe."""
    if not is_stream(path):
        yield path
        return
    with open_binary(path) as stream, tempfile.NamedTemporaryFile(prefix="geolinker-") as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        yield Path(copy.name)


def check_output(path: Path, inputs: Iterable[str | Path]) -> None:
    """Raise if writing `path` would replace an input, a file in an input folder, or a folder's files."""
    if not path.exists() or is_stream(path):
        return
    if path.is_dir() and any(path.iterdir()):
        raise InputError("the output is a folder that already holds files", name_of(path))
    for source in map(Path, inputs):
        with suppress(OSError):  # it is gone, or is a standard input with no file behind it
            status = os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else source.stat()
            same = os.path.samestat(status, path.stat())
            if same or (source.is_dir() and path.resolve().is_relative_to(source.resolve())):
                raise InputError("the output is also an input; write it elsewhere", name_of(path))


@contextmanager
def atomic_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A temporary path of the same name, for a file or a folder that becomes `path` if the block succeeds."""
    path = Path(path)
    if is_stream(path):
        yield path
        return
    check_output(path, inputs)
    target = path.resolve()
    with naming_failures(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".geolinker-", dir=target.parent) as folder:
            draft = Path(folder, path.name or target.name)
            yield draft
            publish(draft, target)


def publish(draft: Path, target: Path) -> None:
    """Put a finished draft in the target's place, with the permissions that the target had."""
    for file in draft.rglob("*") if draft.is_dir() else [draft]:
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def naming_failures(output: Path) -> Iterator[None]:
    """Make a full disk or a denied write name the user's output instead of a temporary file."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or ".geolinker-" in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(output)) from error
        raise
