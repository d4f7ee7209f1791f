"""Where an ingest works: a folder for what it spills, the cores, and the stages that outlast a kill."""

import errno
import fcntl
import hashlib
import mmap
import os
import pickle
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt

from geolinker.disk.files import publish
from geolinker.errors import InputError
from geolinker.ingest.progress import Progress
from geolinker.ingest.spill import Spill
from geolinker.notices import notify
from geolinker.processes import KilledWorkerError, mapped

Task = TypeVar("Task")
Result = TypeVar("Result")

PARALLEL_FROM_BYTES = 2**20  # of input
RESUMABLE_FROM_BYTES = 32 * 2**20  # less is done again in seconds
MAPPED_FROM_BYTES = 64 * 2**20  # of one array
NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_MANY_TASKS = 12
_SECONDS_WORTH_FORKING = 0.3
_SECONDS_FOR_LOCK, _SECONDS_BETWEEN_TRIES = 2, 0.02
_RESULT = "result"  # the file that marks a stage as finished
_ZEROS_AT_ONCE = 2**20
_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


class Workspace(NamedTuple):
    folder: Path
    progress: Progress | None = None
    input_bytes: int = 0  # of the work at hand

    @property
    def parallel(self) -> bool:
        return self.input_bytes >= PARALLEL_FROM_BYTES

    @property
    def resumable(self) -> bool:
        return self.input_bytes >= RESUMABLE_FROM_BYTES

    def for_input(self, size: int) -> "Workspace":
        return self._replace(input_bytes=size)

    def report(self, step: str, done: int = 0, total: int | None = None) -> None:
        if self.progress:
            self.progress(step, done, total)

    def mapped(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        step: str | None = None,
        *,
        is_slow: bool = False,
    ) -> Iterator[Result]:
        """`map`, on every core if the input is large. Neither the function nor the tasks are pickled.

        `is_slow` says that the tasks are sure to be worth forking for.
        """
        release_mappings()
        for done, result in enumerate(self._results(function, tasks, is_slow), 1):
            yield result
            if step:
                self.report(step, done, len(tasks))
        release_mappings()

    def _results(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], is_slow: bool
    ) -> Iterator[Result]:
        """Many tasks are tried here first, since they may all be done in the time that forking takes."""
        done, seconds = 0, 0.0
        is_tried = len(tasks) >= _MANY_TASKS and not is_slow
        while is_tried and done < len(tasks) and seconds * len(tasks) <= _SECONDS_WORTH_FORKING * done:
            start = time.thread_time()
            result = function(tasks[done])
            done, seconds = done + 1, seconds + time.thread_time() - start
            yield result
        rest = range(done, len(tasks))
        yield from mapped(
            lambda number: function(tasks[number]), rest, parallel=self.parallel and len(rest) > 1
        )

    def file(self) -> Path:
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
            return Path(file.name)

    def spill(self, contents: Iterable[dict[int, Result]] = ()) -> Spill[Result]:
        spill = Spill[Result](self.file())
        for values in contents:
            spill.put(values)
        return spill

    def array(self, count: int, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
        """Zeros. A large array lies in a file, so the system can take its memory back."""
        size = count * np.dtype(dtype).itemsize
        if size < max(MAPPED_FROM_BYTES, 1):
            return np.zeros(count, dtype)
        with tempfile.TemporaryFile(dir=self.folder) as file:
            # Written now, since a mapping that meets a full disk ends the process.
            file.writelines([bytes(_ZEROS_AT_ONCE)] * (size // _ZEROS_AT_ONCE + 1))
            file.flush()
            return np.frombuffer(_mapping(file, mmap.ACCESS_WRITE), dtype, count)

    def stage(self, name: str, inputs: object, work: Callable[["Workspace"], Result]) -> Result:
        """The result of some work, or that which a killed ingest left for the same inputs."""
        if not self.resumable:
            return work(self)
        key = repr((version("geolinker"), self.folder, name, inputs)).encode(errors="surrogatepass")
        folder = self.folder / hashlib.sha256(key).hexdigest()
        if folder.exists():
            notify(f"{name} was finished by an earlier run, and is not done again.")
        else:
            folder.mkdir(mode=0o700)
            _save(work(self._replace(folder=folder)), folder)
        result: Result = _load(folder)
        return result


@contextmanager
def held_folder(folder: Path) -> Iterator[Path]:
    """Hold a working folder, and then remove it, unless the work is likely to be started again.

    Raises BlockingIOError or FileNotFoundError if another process holds it.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    is_kept = True
    try:
        _lock(descriptor)
        if not os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise BlockingIOError  # its holder removed it, and a third process has made it anew
        is_kept = False
        _keep_finished_stages(folder)
        yield folder
    except (KeyboardInterrupt, KilledWorkerError, InputError):
        is_kept = is_kept or _keep_finished_stages(folder)
        raise
    finally:
        if not is_kept:
            shutil.rmtree(folder, ignore_errors=True)
        os.close(descriptor)


def _lock(descriptor: int) -> None:
    """The workers of a killed ingest hold its lock until they notice."""
    deadline = time.monotonic() + _SECONDS_FOR_LOCK
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


def _keep_finished_stages(folder: Path) -> bool:
    """Remove all else, and say whether there are any. What another user left is never loaded."""
    for left in folder.iterdir():
        if left.is_symlink() or not left.is_dir():
            left.unlink()
        elif left.stat().st_uid != os.geteuid() or not (left / _RESULT).exists():
            shutil.rmtree(left)
    return any(folder.iterdir())


def _mapping(file: IO[bytes], access: int) -> mmap.mmap:
    _mappings.add(mapping := mmap.mmap(file.fileno(), 0, access=access))
    return mapping


def release_mappings() -> None:
    """Give back the memory of mapped arrays. What the next step uses of them is read again."""
    for mapping in list(_mappings):
        mapping.madvise(mmap.MADV_DONTNEED)


def _save(result: object, folder: Path) -> None:
    """Large arrays get a file each, so that they can be mapped instead of read."""
    arrays: list[pickle.PickleBuffer] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < max(MAPPED_FROM_BYTES, 1):
            return True
        arrays.append(buffer)
        return False

    draft = folder / "draft"
    draft.write_bytes(pickle.dumps(result, pickle.HIGHEST_PROTOCOL, buffer_callback=is_small))
    for number, array in enumerate(arrays):
        (folder / f"array-{number:04d}").write_bytes(array.raw())
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    publish(draft, folder / _RESULT)


def _load(folder: Path) -> Any:
    def mapping(path: Path) -> mmap.mmap:
        with path.open("rb") as file:
            return _mapping(file, mmap.ACCESS_READ)

    return pickle.loads((folder / _RESULT).read_bytes(), buffers=map(mapping, sorted(folder.glob("array-*"))))
