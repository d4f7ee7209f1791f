"""Running a task on each chunk: here, in other processes, or on a Dask cluster. Order is kept."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from geolinker.batch.cluster import on_dask
from geolinker.batch.options import LinkOptions
from geolinker.batch.worker import Part, Worker
from geolinker.collector import seldom_collecting
from geolinker.disk.files import is_stream
from geolinker.gazetteer.database import locations_of
from geolinker.gazetteer.world import is_world_wanted
from geolinker.notices import listening
from geolinker.processes import TASKS_AHEAD, core_count, in_order, memory_bytes, process_pool

Task = Callable[[Worker, Any], Part]
Runner = Callable[[Iterable[Any]], Iterator[Part]]

_CPU_SECONDS_ALONE = 2
_FEWEST_CHUNKS_SPREAD = 6
_MOST_JOBS_UNASKED = 8  # each takes a connection to PostGIS
_MEMORY_FOR_A_JOB = 600_000_000  # bytes: twice what it takes, which leaves room for everything else


@contextmanager
def runner(
    task: Task, worker: Worker, identity: str, jobs: int | None, scheduler: str | None
) -> Iterator[Runner]:
    """With no number of `jobs`, a run begins here, and spreads over the cores once it proves to be long."""
    here = partial(_run, task, worker, identity)
    remote = partial(_run_elsewhere, task, _portable(worker.options), identity)
    with ExitStack() as stack:

        def in_processes(count: int, chunks: Iterable[Any]) -> Iterator[Part]:
            # Spawned, since a forked process would share the database connection.
            submit = stack.enter_context(process_pool(remote, count, "spawn"))
            return in_order(submit, chunks, lambda: count * TASKS_AHEAD)

        if scheduler:
            yield stack.enter_context(on_dask(remote, scheduler))
        elif jobs is None and (count := _jobs_unasked(worker.options)) > 1:
            yield partial(_spreading, here, partial(in_processes, count))
        elif jobs and jobs > 1:
            yield partial(in_processes, jobs)
        else:
            yield partial(map, here)


def _jobs_unasked(options: LinkOptions) -> int:
    """A user's own tagger may fill the memory, and the fallback waits for the network and not for a core."""
    is_piped = any(map(is_stream, options.files))  # and so cannot be read again by a worker
    if options.tagger or options.fallback or is_piped:
        return 1
    return min(core_count(), memory_bytes() // _MEMORY_FOR_A_JOB, _MOST_JOBS_UNASKED)


def _spreading(here: Callable[[Any], Part], elsewhere: Runner, chunks: Iterable[Any]) -> Iterator[Part]:
    """Starting workers costs a second or two, so it pays only for a long run that has more to come."""
    chunks, deadline = iter(chunks), time.process_time() + _CPU_SECONDS_ALONE
    for chunk in chunks:
        yield here(chunk)
        if time.process_time() >= deadline:
            break
    coming = list(islice(chunks, _FEWEST_CHUNKS_SPREAD))
    if len(coming) < _FEWEST_CHUNKS_SPREAD:
        yield from map(here, coming)
    else:
        yield from elsewhere(chain(coming, chunks))


def _run(task: Task, worker: Worker, identity: str, chunk: object) -> Part:
    notices: list[str] = []
    with seldom_collecting(), listening(notices.append):
        part = task(worker, chunk)
    part.report.notices = notices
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
