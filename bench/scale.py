"""Ingest and linking on many copies of real extracts: `python -m bench.scale --copies 10 --copies 100`."""

import multiprocessing
import random
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from bench.common import data_option, misspelt
from bench.gazetteers import cache_option, extract_of
from bench.lookup import sample_places
from bench.tile import merge_extracts, tile
from geolinker import Cluster, Document, Linker
from geolinker.cli.terminal import print_table
from geolinker.gazetteer.gazetteer import Gazetteer

GEOLINKER = (sys.executable, "-c", "from geolinker.cli import main; main()")
_NAMES = 6000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the process and its workers together, with shared pages counted once


def cost_of(*arguments: str | Path) -> Cost:
    """Run a geolinker command to its end."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = subprocess.Popen([*GEOLINKER, *arguments], stdout=subprocess.DEVNULL)
    while process.returncode is None:
        peak = max(peak, _tree_bytes(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(0.1 + (time.perf_counter() - start) / 100, 0.5))
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if process.returncode:
        raise click.ClickException(f"geolinker {arguments[0]} failed.")
    return Cost(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak)


def _tree_bytes(pid: int) -> int:
    with suppress(OSError, IndexError):  # it has ended
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(_tree_bytes(int(child)) for child in children)
    return 0


def _queries(db: Path) -> list[str]:
    """Distinct names of places: two thirds as they are, a sixth misspelt, and a sixth of no place."""
    chance = random.Random(0)
    with Gazetteer(db, world=False) as gazetteer:
        ids = [entry["place"] for entry, _ in sample_places(gazetteer, _NAMES, chance)]
        names = sorted(place.name for place in gazetteer.places(ids).values() if len(place.name) > 2)
    chance.shuffle(names)
    typos = (0, 0, 0, 0, 1, 0)
    return [
        misspelt(name, typos[index % 6], chance) if index % 6 < 5 else name[::-1]
        for index, name in enumerate(names)
    ]


def _link(db: Path, names: list[str]) -> tuple[float, int]:
    """Clusters a CPU second, in documents of ten, and peak memory. It is run in a process of its own."""
    documents = [
        Document(
            id=str(start),
            clusters=[Cluster(id=str(at), names=[name]) for at, name in enumerate(names[start : start + 10])],
        )
        for start in range(0, len(names), 10)
    ]
    with Linker(db, world=False) as linker:
        linker.link_name(names[0])
        start = time.process_time()
        for _ in linker.link_all(documents):
            pass
        speed = len(names) / (time.process_time() - start)
    return speed, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


@click.command()
@data_option
@cache_option
@click.option("--copies", type=click.IntRange(2), multiple=True, default=[10], show_default=True)
@click.option("--region", help="Tile this extract, such as japan, instead of the merged ones.")
def main(data: Path, cache: Path, copies: tuple[int, ...], region: str | None) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    extract = extract_of(region, data) if region else merge_extracts(data, cache)
    rows, names = [], []
    for count in (1, *copies):
        db = cache / f"{region or 'merged'}-{count}.db"
        tiled = db.with_suffix(".osm.pbf") if count > 1 else extract
        if not tiled.exists():
            tile(extract, count, tiled)
        db.unlink(missing_ok=True)
        cost = cost_of("ingest", tiled, "--db", db)
        names = names or _queries(db)
        with (
            Gazetteer(db, world=False) as gazetteer,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            places = gazetteer.info().places
            speed, link_bytes = process.submit(_link, db, names).result()
        megabytes = [
            size / 1e6 for size in (tiled.stat().st_size, cost.peak_bytes, db.stat().st_size, link_bytes)
        ]
        figures = (
            count,
            megabytes[0],
            places,
            cost.seconds,
            cost.cpu_seconds,
            *megabytes[1:3],
            speed,
            megabytes[3],
        )
        rows.append([f"{figure:,.0f}" for figure in figures])
    ingest_headers = ["Copies", "PBF MB", "Places", "Ingest s", "CPU s", "Peak MB", "Disk MB"]
    print_table([*ingest_headers, "Clusters a CPU s", "Linking MB"], rows)


if __name__ == "__main__":
    main()
