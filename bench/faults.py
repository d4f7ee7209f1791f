"""Ingest and update under kills, a full disk and a restart of PostgreSQL: `python -m bench.faults`.

After each fault the gazetteer must be the old one or the new one, whole, and the next run must work.
"""

import multiprocessing
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from bench.common import data_option
from bench.gazetteers import extract_of
from geolinker.cli.terminal import print_table
from geolinker.errors import GeolinkerError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.archive import current_info
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.update import Changes, update
from tests.worlds import contents


class _Job(NamedTuple):
    name: str
    base: list[Path]
    run: Callable[..., object]  # given the gazetteer, and perhaps a Progress


class _Trial:
    """A gazetteer that is put back whenever a job gets through."""

    def __init__(self, job: _Job, db: str) -> None:
        self.job, self.db = job, db
        self._reset()
        self._old, start = contents(db), time.perf_counter()
        job.run(db)
        self.seconds, self._new = time.perf_counter() - start, contents(db)
        self._reset()

    def outcome(self) -> str:
        with Gazetteer(self.db, world=False) as gazetteer:
            is_old = gazetteer.generation == self._generation
        if contents(self.db) != (self._old if is_old else self._new):
            raise click.ClickException(f"After a fault, {self.job.name} left neither gazetteer whole.")
        if not is_old:
            self._reset()
        return "the old gazetteer" if is_old else "the new gazetteer"

    def attempt(self, *progress: Callable[..., object]) -> str:
        try:
            self.job.run(self.db, *progress)
        except GeolinkerError as error:
            return str(error).replace(self.db, "DB")
        return "no error"

    def _reset(self) -> None:
        info = current_info(self.db)
        held = [source.location for source in info.sources] if info else []
        self._generation = ingest(self.job.base, self.db, remove=held).info.generation


def _kills(trial: _Trial, count: int) -> Iterator[str]:
    chance = random.Random(0)
    for _ in range(count):
        process = multiprocessing.get_context("fork").Process(target=trial.job.run, args=(trial.db,))
        process.start()
        process.join(chance.uniform(0, 1.1 * trial.seconds))
        process.kill()
        process.join()
        if process.exitcode == 1:
            raise click.ClickException("A run failed by itself, after an earlier one was killed.")
        yield trial.outcome()


def _full_disks(trial: _Trial, folder: Path) -> Iterator[str]:
    ballast, needed = folder / "ballast", 2 * Path(trial.db).stat().st_size
    for step in range(10):
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free - needed * step**2 // 100)
        message = trial.attempt()
        ballast.unlink()
        yield f"{trial.outcome()}; {message}"


def _restarts(trial: _Trial, control: Callable[..., object]) -> Iterator[str]:
    def restart_at(wanted: str, step: str, done: int, _: int | None) -> None:
        if step == wanted and done <= 1:
            control("restart", "--mode=immediate")

    with Gazetteer(trial.db, world=False) as reader:
        for step in ("Reading", "Arranging", "Writing", "Finishing"):
            message = trial.attempt(partial(restart_at, step))
            reader.info()
            yield f"{trial.outcome()}; {message}"


@contextmanager
def _private_cluster(programs: Path) -> Iterator[tuple[str, Callable[..., object]]]:
    """A server that listens only on a socket in a temporary folder: its URL, and its pg_ctl."""
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        run = partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        run([programs / "initdb", "data", "--username=bench", "--auth=trust", "--encoding=UTF8", "--no-sync"])

        def control(*arguments: str) -> None:
            options = f"--options=-k {folder} -c listen_addresses="
            run([programs / "pg_ctl", "--pgdata=data", "--log=log", options, *arguments])

        control("start")
        try:
            yield f"postgresql://bench@/postgres?host={folder}", control
        finally:
            control("stop", "--mode=immediate")


@click.command()
@data_option
@click.option("--kills", default=50, show_default=True)
@click.option("--small-disk", type=Path, help="A folder on a scratch file system of about 64 MB, to fill.")
@click.option("--postgres", type=Path, help="The folder of initdb and pg_ctl, to try PostGIS too.")
def main(data: Path, kills: int, small_disk: Path | None, postgres: Path | None) -> None:
    extracts = [extract_of(region, data) for region in ("monaco", "helsinki")]
    changes = [Changes([data / "osm" / "changes" / "monaco-2021-to-2026.osc.gz"])]
    jobs = (
        _Job("ingest", extracts[:1], partial(ingest, extracts[1:])),
        _Job("update", extracts[:1], partial(update, changes)),
    )
    rows: list[tuple[object, ...]] = []

    def report(fault: str, job: _Job, outcomes: Iterator[str]) -> None:
        rows.extend((fault, job.name, count, outcome) for outcome, count in Counter(outcomes).items())

    for job in jobs:
        with tempfile.TemporaryDirectory() as folder:
            report("kill, SQLite", job, _kills(_Trial(job, f"{folder}/faults.db"), kills))
        if small_disk:
            with tempfile.TemporaryDirectory(dir=small_disk) as folder:
                report("full disk", job, _full_disks(_Trial(job, f"{folder}/faults.db"), Path(folder)))
        if postgres:
            with _private_cluster(postgres) as (url, control):
                trial = _Trial(job, url)
                report("kill, PostGIS", job, _kills(trial, kills))
                report("restart", job, _restarts(trial, control))
    print_table(["Fault", "Of", "Times", "What was left, and the message"], rows)


if __name__ == "__main__":
    main()
