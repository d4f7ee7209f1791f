"""A real `geolinker serve` process, for benchmarks and browser tests."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

_START_SECONDS = 120


class Served(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def serving(db: str | Path | None, projects: str | Path, *options: str) -> Iterator[Served]:
    """Serve on a free loopback port, and kill the process afterwards."""
    arguments = [
        "serve",
        *(["--db", str(db)] if db else []),
        "--projects",
        str(projects),
        "--port",
        "0",
        *options,
    ]
    command = [sys.executable, "-c", "from geolinker.cli import main; main()", *arguments]
    with TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        process = subprocess.Popen(command, stderr=log)
        try:
            yield Served(_address(process, Path(log.name)), process)
        finally:
            process.kill()
            process.wait()


def _address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if announced := re.search(r"Serving on (\S+) ", log.read_text()):
            return announced[1]
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start: {log.read_text()}")
