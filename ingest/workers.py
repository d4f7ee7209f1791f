"""Work on several cores, in forks that see the parent's data without a copy."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from geolinker.errors import GeolinkerError

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 4  # more would only wait for the parent, which reads the input and writes the database
_function: Callable[[Any], Any]


def mapped(function: Callable[[Task], Result], tasks: Iterable[Task], *, parallel: bool) -> Iterator[Result]:
    """`map`, with a few tasks under way at a time. Only tasks and results are pickled."""
    count = _worker_count(parallel)
    if not count:
        yield from map(function, tasks)
        return
    pending: deque[Future[Result]] = deque()
    with _pool(function, count) as pool:
        for task in tasks:
            pending.append(pool.submit(_call, task))
            while len(pending) > 3 * count or (pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def in_background(function: Callable[[], Result], *, parallel: bool) -> Iterator[Callable[[], Result]]:
    """Start a function, and give a way to wait for its result."""
    if not _worker_count(parallel):
        yield cache(function)
        return
    with _pool(lambda _: function(), 1) as pool:
        future = pool.submit(_call, None)

        def result() -> Result:
            value: Result = future.result()
            pool.shutdown()  # its memory is needed
            return value

        yield result


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """An ingest makes millions of small objects and few cycles, so looking for those is mostly waste."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _worker_count(parallel: bool) -> int:
    # Elsewhere forking is unsafe, and spawning would run a user's script again.
    may_fork = parallel and sys.platform == "linux" and not multiprocessing.current_process().daemon
    cores = len(os.sched_getaffinity(0)) if may_fork else 1
    return min(cores, _MOST_WORKERS) if cores > 1 else 0


@contextmanager
def _pool(function: Callable[[Any], Any], count: int) -> Iterator[ProcessPoolExecutor]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (function,))
    try:
        pool.submit(int).result()  # fork now, before the parent's work takes memory and threads
        yield pool
    except BrokenProcessPool as error:
        raise GeolinkerError("A worker process was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # collecting the parent's objects would copy their pages
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _call(task: Any) -> Any:
    return _function(task)
