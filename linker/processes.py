"""Work in other processes, which end with this one and never leave it waiting."""

import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from geolinker.errors import GeolinkerError

Task = TypeVar("Task")
Result = TypeVar("Result")
Submit = Callable[[Task], Callable[[], Result]]  # starts a task, and gives a way to wait for its result

TASKS_AHEAD = 4  # for each worker: enough to keep it busy, few enough to bound memory
_MEMORY_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_function: Callable[[Any], Any]  # these two are set in a worker
_folder: str


class KilledWorkerError(GeolinkerError):
    def __init__(self) -> None:
        super().__init__("a worker process was killed, perhaps for lack of memory")


@contextmanager
def process_pool(
    function: Callable[[Task], Result], count: int, start: Literal["fork", "spawn"]
) -> Iterator[Submit[Task, Result]]:
    """Workers that call `function`. Forks see this process's data, so their function may be a closure.

    The standard pool waits for ever on a worker that is killed during a long message, in either direction.
    So results, and tasks that are more than a number, travel in files, and only their paths are sent.
    """
    with tempfile.TemporaryDirectory(prefix="geolinker-") as folder:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context(start), _start, (function, folder))

        def submit(task: Task) -> Callable[[], Result]:
            message = task if isinstance(task, int) else _to_file(task, folder)
            with _postponing_ctrl_c():  # since this is where workers are started
                future = pool.submit(_call, message)
            return lambda: _from_file(future.result())

        try:
            yield submit
        except BrokenExecutor:
            raise KilledWorkerError from None
        finally:
            pool.shutdown(cancel_futures=True)


def in_order(
    submit: Submit[Task, Result], tasks: Iterable[Task], ahead: Callable[[], int]
) -> Iterator[Result]:
    """The result of each task, with no more than `ahead()` of them under way."""
    pending: deque[Callable[[], Result]] = deque()
    for task in tasks:
        pending.append(submit(task))
        if len(pending) >= ahead():
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def mapped(function: Callable[[Task], Result], tasks: Iterable[Task], *, parallel: bool) -> Iterator[Result]:
    """`map`, in a fork for each core."""
    count = fork_count() if parallel else 0
    if not count:
        yield from map(function, tasks)
        return
    with process_pool(function, count, "fork") as submit:
        yield from in_order(submit, tasks, lambda: count * TASKS_AHEAD)


@contextmanager
def in_background(function: Callable[[], Result], *, parallel: bool) -> Iterator[Callable[[], Result]]:
    """Start a function in a fork, and give a way to wait for its result."""
    if not (parallel and fork_count()):
        yield cache(function)
        return
    with process_pool(lambda _: function(), 1, "fork") as submit:
        yield cache(submit(None))


def core_count() -> int:
    """Of those that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def memory_bytes() -> int:
    """The machine's, or its container's. A container is often shown far more cores than it has memory for."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _MEMORY_LIMIT_FILES:
        with suppress(OSError, ValueError):  # with no limit, it says "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def fork_count() -> int:
    """How many forks `mapped` uses. With 0, it works in this process."""
    # Elsewhere forking is unsafe, and spawning would run a user's script again.
    may_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    cores = core_count() if may_fork else 1
    return cores if cores > 1 else 0


@contextmanager
def _postponing_ctrl_c() -> Iterator[None]:
    """Python drops one that comes while it forks, and a worker that is starting would print a traceback."""
    presses: list[object] = []
    handler = signal.getsignal(signal.SIGINT)
    with ExitStack() as stack:
        if callable(handler) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *press: presses.append(press))
            stack.callback(signal.signal, signal.SIGINT, handler)
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # a spawned worker inherits this
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield
    if presses:
        signal.raise_signal(signal.SIGINT)


def _start(function: Callable[[Any], Any], folder: str) -> None:
    global _function, _folder
    _function, _folder = function, folder
    gc.freeze()  # collecting the parent's objects would copy their pages
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()


def _end_with_parent(folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


def _call(task: int | Path) -> Path:
    return _to_file(_function(task if isinstance(task, int) else _from_file(task)), _folder)


def _to_file(value: object, folder: str) -> Path:
    descriptor, path = tempfile.mkstemp(dir=folder)
    with os.fdopen(descriptor, "wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    return Path(path)


def _from_file(path: Path) -> Any:
    with path.open("rb") as file:
        value = pickle.load(file)
    path.unlink()
    return value
