"""Running a task on each chunk: here, in other processes, or on a Dask cluster. Order is kept."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from geolinker.batch.cluster import on_dask
from geolinker.batch.options import LinkOptions
from geolinker.batch.worker import Part, Worker
from geolinker.collector import seldom_collecting
from geolinker.gazetteer.database import locations_of
from geolinker.gazetteer.world import is_world_wanted
from geolinker.notices import listening
from geolinker.processes import TASKS_AHEAD, in_order, process_pool

Task = Callable[[Worker, Any], Part]
Runner = Callable[[Iterable[Any]], Iterator[Part]]


@contextmanager
def runner(task: Task, worker: Worker, identity: str, jobs: int, scheduler: str | None) -> Iterator[Runner]:
    remote = partial(_run_elsewhere, task, _portable(worker.options), identity)
    if scheduler:
        with on_dask(remote, scheduler) as run:
            yield run
    elif jobs > 1:
        # Spawned, since a forked process would share the database connection.
        with process_pool(remote, jobs, "spawn") as submit:
            yield partial(in_order, submit, ahead=lambda: jobs * TASKS_AHEAD)
    else:
        yield partial(map, partial(_run, task, worker, identity))


def _run(task: Task, worker: Worker, identity: str, chunk: object) -> Part:
    with seldom_collecting():
        part = task(worker, chunk)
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
