"""Running a task on each chunk: here, in other processes, or on a Dask cluster. Order is kept."""

import gc
import logging
import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from geolinker.batch.options import LinkOptions
from geolinker.batch.worker import Part, Worker
from geolinker.errors import GeolinkerError, ServiceError, needs_extra
from geolinker.gazetteer.database import locations_of
from geolinker.gazetteer.world import is_world_wanted
from geolinker.notices import listening

Result = TypeVar("Result")
Task = Callable[[Worker, Any], Part]
Runner = Callable[[Iterable[Any]], Iterator[Part]]
_CHUNKS_AHEAD = 4  # for each worker: enough to keep it busy, few enough to bound memory
# At Python's default of 700, a quarter of the time goes to searching the caches for cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 120


@contextmanager
def runner(task: Task, worker: Worker, identity: str, jobs: int, scheduler: str | None) -> Iterator[Runner]:
    remote = partial(_run_elsewhere, task, _portable(worker.options), identity)
    if scheduler:
        with _on_dask(remote, scheduler) as run:
            yield run
    elif jobs > 1:
        with _in_processes(remote, jobs) as run:
            yield run
    else:
        yield partial(map, partial(_run, task, worker, identity))


def _run(task: Task, worker: Worker, identity: str, chunk: object) -> Part:
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        part = task(worker, chunk)
    finally:
        gc.set_threshold(*usual)
    worker.insist_on(identity)  # so that no output mixes two generations
    return part


def _run_elsewhere(task: Task, options: LinkOptions, identity: str, chunk: object) -> Part:
    return _run(task, _worker_for(options, identity), identity, chunk)


@lru_cache(maxsize=2)
def _worker_for(options: LinkOptions, identity: str) -> Worker:
    """A cluster's workers outlive a run, and `identity` keeps one run's links from the next."""
    with listening(lambda _: None):  # the process that began the run has told the same
        return Worker(options)


def _portable(options: LinkOptions) -> LinkOptions:
    """Options that do not depend on a worker's folder or environment."""
    db = tuple(db if "://" in str(db) else Path(db).absolute() for db in locations_of(options.db))
    world = is_world_wanted() if options.world is None else options.world
    model = options.model and options.model.absolute()
    corrections = tuple(map(Path.absolute, options.corrections))
    return options._replace(db=db, world=world, model=model, corrections=corrections)


def _in_order(
    submit: Callable[[object], "Future[Result]"], ahead: Callable[[], int], chunks: Iterable[object]
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for chunk in chunks:
        pending.append(submit(chunk))
        if len(pending) >= ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def _in_processes(remote: Callable[[object], Part], jobs: int) -> Iterator[Runner]:
    with tempfile.TemporaryDirectory(prefix="geolinker-") as folder:
        # Spawned, since a forked process would share the database connection.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent, (folder,))

        def submit(chunk: object) -> Future[Path]:
            return pool.submit(_run_from_file, _to_file(partial(remote, chunk), folder))

        paths = partial(_in_order, submit, lambda: jobs * _CHUNKS_AHEAD)
        try:
            yield lambda chunks: map(_from_file, paths(chunks))
        except BrokenExecutor:
            raise GeolinkerError("a worker process was killed, perhaps for lack of memory") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _run_from_file(job: Path) -> Path:
    """A pool waits for ever on a worker killed during a long message, either way, so only paths are sent."""
    return _to_file(_from_file(job)(), job.parent)


def _to_file(value: object, folder: str | Path) -> Path:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(value, file)
    return Path(file.name)


def _from_file(path: Path) -> Any:
    value = pickle.loads(path.read_bytes())
    path.unlink()
    return value


def _follow_parent(folder: str) -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _on_dask(remote: Callable[[object], Part], address: str) -> Iterator[Runner]:
    with needs_extra("dask", "--scheduler"):
        from distributed import CancelledError, Client, KilledWorker
        from distributed.client import ClosedClientError

    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks of what it raises
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler answers at {address} ({error})") from None

    def submit(chunk: object) -> Any:
        # Bound in a partial, since Dask would search bare arguments for tasks of its own.
        return client.submit(partial(remote, chunk), key=f"geolinker-{os.urandom(16).hex()}")

    def ahead() -> int:
        return max(1, sum(client.nthreads().values())) * _CHUNKS_AHEAD

    with client:
        try:
            client.wait_for_workers(1, _WAIT_FOR_WORKERS_SECONDS)
            yield partial(_in_order, submit, ahead)
        except (CancelledError, ClosedClientError, KilledWorker, TimeoutError) as error:
            raise ServiceError(f"the Dask cluster at {address} failed: {error}") from None
