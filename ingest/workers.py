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
from typing import Any, TypeVar

from geolinker.errors import GeolinkerError

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 4  # more would only wait for the parent, which reads the input and writes the database
_function: Callable[[Any], Any]


def mapped(function: Callable[[Task], Result], tasks: Iterable[Task], *, parallel: bool) -> Iterator[Result]:
    """`map`, with a few tasks under way at a time. Only tasks and results are pickled."""
    # Elsewhere forking is unsafe, and spawning would run a user's script again.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if not parallel or cores < 2 or multiprocessing.current_process().daemon:
        yield from map(function, tasks)
        return
    count = min(cores, _MOST_WORKERS)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (function,))
    pending: deque[Future[Result]] = deque()
    try:
        pool.submit(int).result()  # fork now, before making the tasks takes memory and threads
        for task in tasks:
            pending.append(pool.submit(_call, task))
            while len(pending) > 3 * count or (pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise GeolinkerError("A worker process was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # collecting the parent's objects would copy their pages
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _call(task: Any) -> Any:
    return _function(task)
