"""Batch linking through the command line: speed, memory, `--jobs 2`, and resuming after kills."""

import csv
import filecmp
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import click
import osmium

from bench.common import data_option
from bench.gazetteers import REGIONS, cache_option, extract_of, gazetteer_of
from geolinker.cli.terminal import print_table

CLUSTERS_A_DOCUMENT = 5


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of its largest process


def messy_names(extract: Path) -> Iterator[str]:
    """The extract's names without end. One in five has lost a letter, a different one each time round."""
    elements = osmium.FileProcessor(extract).with_filter(osmium.filter.KeyFilter("name"))
    names = sorted({element.tags["name"] for element in elements})
    chance = random.Random(1)
    chance.shuffle(names)
    for name in cycle(names):
        lost = chance.randrange(len(name)) if chance.random() < 0.2 else len(name)
        yield name[:lost] + name[lost + 1 :]


def write_input(path: Path, names: Iterator[str], count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        if path.suffix == ".csv":
            csv.writer(stream).writerows([("id", "place")])
            csv.writer(stream).writerows(enumerate(islice(names, count)))
            return path
        for number in range(count // CLUSTERS_A_DOCUMENT):
            clusters = [{"id": n, "names": [next(names)]} for n in range(CLUSTERS_A_DOCUMENT)]
            stream.write(json.dumps({"id": number, "clusters": clusters}) + "\n")
    return path


def start(source: Path, output: Path, db: Path, jobs: int) -> subprocess.Popen[bytes]:
    command = [Path(sys.executable).with_name("geolinker"), "link", source, "--db", db, "-o", output]
    column = ["--column", "place"] if source.suffix == ".csv" else []
    return subprocess.Popen([*map(str, command), *column, f"--jobs={jobs}"], stderr=subprocess.DEVNULL)


def timed(source: Path, output: Path, db: Path, jobs: int = 1) -> Run:
    began = time.perf_counter()
    process = start(source, output, db, jobs)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"linking {source.name} failed")
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def insist_on_same(output: Path, expected: Path) -> None:
    if not filecmp.cmp(output, expected, shallow=False):
        raise click.ClickException(f"{output.name} differs from the output of one unbroken job")


def scale_rows(folder: Path, db: Path, names: Iterator[str], suffix: str, count: int) -> Iterator[list[str]]:
    for size, jobs in ((count // 10, 1), (count, 1), (count, 2)):
        source, output = folder / f"{size}{suffix}", folder / f"jobs-{jobs}{suffix}"
        if not source.exists():
            write_input(source, names, size)
        run = timed(source, output, db, jobs)
        insist_on_same(output, folder / f"jobs-1{suffix}")
        figures = (size, jobs, run.seconds, run.cpu_seconds, size / run.seconds, run.megabytes)
        yield [suffix, *(f"{figure:,.0f}" for figure in figures)]


def kill_repeatedly(source: Path, db: Path, kills: int) -> int:
    """Kill runs at random moments, and return how many were then seen through to the right bytes."""
    expected, output = source.with_stem("unbroken"), source.with_stem("resumed")
    seconds = timed(source, expected, db).seconds
    chance, finished = random.Random(1), 0
    while True:
        process = start(source, output, db, jobs=chance.choice([1, 2]))
        try:
            status = process.wait(chance.uniform(0, 0.7 * seconds) if kills else None)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGKILL)
            status = process.wait()
            kills -= 1
        if status not in (0, -signal.SIGKILL):
            raise click.ClickException(f"a resumed run ended with status {status}")
        if status == 0 or output.exists():
            insist_on_same(output, expected)
            output.unlink()
            finished += 1
            if not kills:
                return finished


@click.command()
@data_option
@cache_option
@click.option("--region", type=click.Choice(REGIONS), default="world", show_default=True)
@click.option("--clusters", default=1_000_000, show_default=True, help="The CSV has twice as many rows.")
@click.option("--kills", default=50, show_default=True)
def main(data: Path, cache: Path, region: str, clusters: int, kills: int) -> None:
    """Either part is left out where its option is 0."""
    db = gazetteer_of(region, data, cache)
    names = messy_names(extract_of(region, data))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if clusters:
            sizes = ((".jsonl", clusters), (".csv", 2 * clusters))
            rows = [row for suffix, count in sizes for row in scale_rows(folder, db, names, suffix, count)]
            print_table(["Input", "Names", "Jobs", "Seconds", "CPU seconds", "Names/s", "Peak MB"], rows)
        if kills:
            shares = ((".jsonl", kills // 2), (".csv", kills - kills // 2))
            results = [
                (
                    suffix,
                    share,
                    kill_repeatedly(write_input(folder / f"in{suffix}", names, 10_000), db, share),
                )
                for suffix, share in shares
            ]
            print_table(["Input", "Kills", "Runs finished, all with the same bytes"], results)


if __name__ == "__main__":
    main()
