"""Running chunks on a Dask cluster."""

import logging
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from geolinker.batch.worker import Part
from geolinker.errors import GazetteerError, ServiceError, needs_extra
from geolinker.notices import notify
from geolinker.processes import TASKS_AHEAD, in_order

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 120
_SECONDS_BETWEEN_CHECKS = 1.0


@contextmanager
def on_dask(
    remote: Callable[[object], Part], address: str
) -> Iterator[Callable[[Iterable[object]], Iterator[Part]]]:
    with needs_extra("dask", "--scheduler"):
        from distributed import CancelledError, Client, KilledWorker
        from distributed.client import ClosedClientError

    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks of what it raises
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler answers at {address} ({error})") from None

    def submit(chunk: object) -> Callable[[], Part]:
        # Bound in a partial, since Dask would search bare arguments for tasks of its own.
        task = partial(_on_worker, remote, chunk)
        return partial(_result, client, client.submit(task, key=f"geolinker-{os.urandom(16).hex()}"), address)

    def ahead() -> int:
        return max(1, sum(client.nthreads().values())) * TASKS_AHEAD

    with client:
        try:
            yield partial(in_order, submit, ahead=ahead)
        except (CancelledError, ClosedClientError, KilledWorker) as error:
            raise ServiceError(f"the Dask cluster at {address} failed: {error}") from None


def _result(client: Any, future: Any, address: str) -> Part:
    """Dask itself would wait for ever for a worker to come."""
    last_staffed, has_told = time.monotonic(), False
    while True:
        with suppress(TimeoutError):
            part: Part = future.result(_SECONDS_BETWEEN_CHECKS)
            return part
        if future.status == "error":  # the time-out was the task's own
            raise future.exception()
        if client.nthreads():
            last_staffed, has_told = time.monotonic(), False
        elif time.monotonic() - last_staffed > _WAIT_FOR_WORKERS_SECONDS:
            raise ServiceError(
                f"the Dask cluster at {address} has had no worker for {_WAIT_FOR_WORKERS_SECONDS} seconds."
                " Start one, and run the command again"
            )
        elif not has_told:
            notify(f"The Dask cluster has no worker. Waiting {_WAIT_FOR_WORKERS_SECONDS} seconds for one.")
            has_told = True


def _on_worker(remote: Callable[[object], Part], chunk: object) -> Part:
    try:
        return remote(chunk)
    except (GazetteerError, FileNotFoundError, PermissionError) as error:
        raise ServiceError(
            f"the Dask worker on {socket.gethostname()} cannot use what this run links with. Every worker"
            " needs the same PostGIS server, or the same files at the same paths."
            f" The worker said: {error}"
        ) from None
