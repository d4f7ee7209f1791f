"""geolinker beside Nominatim, on the same files and machine in one run: ingest, size and linking."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click
import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import make_url

from bench.common import data_option
from bench.gazetteers import extract_of
from bench.tile import merge_extracts
from bench.workloads import distinct_names
from geolinker.cli.terminal import print_table
from geolinker.documents.writing import write_documents

GEOLINKER = Path(sys.executable).with_name("geolinker")
REGIONS = ("merged", "japan", "world")
SEARCHED = {"merged": "Schlos Vaduz", "japan": "比叡山延暦寺", "world": "San Fransisco"}
REPEATS = 3


class Figures(NamedTuple):
    ingest_seconds: float
    megabytes: float
    clusters_per_second: float | None
    search_seconds: float | None = None


@click.command(help=__doc__)
@data_option
@click.option(
    "--postgres",
    default="postgresql:///postgres",
    show_default=True,
    help="A server on which to create databases.",
)
@click.option(
    "--nominatim",
    type=click.Path(exists=True, path_type=Path),
    help="Its virtual environment. Without it, there are no ratios.",
)
@click.option("--region", "regions", type=click.Choice(REGIONS), multiple=True, default=REGIONS)
def main(data: Path, postgres: str, nominatim: Path | None, regions: tuple[str, ...]) -> None:
    rows = []
    for region in regions:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            extract = (
                merge_extracts(data, folder) if region == "merged" else extract_of(region, data).resolve()
            )
            names = None if region == "merged" else folder / "names.jsonl"
            if names:
                write_documents(distinct_names(region, data), names)
            peer = measure_nominatim(nominatim, extract, names, postgres, folder) if nominatim else None
            rows += [row(region, "Nominatim", peer, None)] if peer else []
            for store in ("SQLite", "PostGIS"):
                runs = [measure_geolinker(store, region, extract, names, postgres) for _ in range(REPEATS)]
                medians = Figures._make(
                    column[0] and statistics.median(column) for column in zip(*runs, strict=True)
                )
                rows.append(row(region, store, medians, peer))
    print_table(["File", "System", "Ingest, s", "Size, MB", "Clusters a second", "`search`, s"], rows)


def row(region: str, system: str, own: Figures, peer: Figures | None) -> list[str]:
    ingest, size = f"{own.ingest_seconds:.1f}", f"{own.megabytes:,.0f}"
    linking = f"{own.clusters_per_second:,.0f}" if own.clusters_per_second else ""
    if peer:
        ingest += f" ({peer.ingest_seconds / own.ingest_seconds:.0f}×)"
        size += f" ({own.megabytes / peer.megabytes:.0%})"
        if own.clusters_per_second and peer.clusters_per_second:
            linking += f" ({own.clusters_per_second / peer.clusters_per_second:.0f}×)"
    return [region, system, ingest, size, linking, f"{own.search_seconds:.2f}" if own.search_seconds else ""]


def measure_geolinker(store: str, region: str, extract: Path, names: Path | None, server: str) -> Figures:
    with tempfile.TemporaryDirectory() as folder, database(server) as url:
        db = url if store == "PostGIS" else str(Path(folder, "geolinker.db"))
        seconds = timed([GEOLINKER, "ingest", extract, "--db", db])
        size = database_bytes(url) if store == "PostGIS" else Path(db).stat().st_size
        rate = names and rate_of([sys.executable, "-m", "bench.link_once", db, names])
        search = min(timed([GEOLINKER, "search", SEARCHED[region], "--db", db]) for _ in range(3))
    return Figures(seconds, size / 1e6, rate, search)


def measure_nominatim(
    environment: Path, extract: Path, names: Path | None, server: str, folder: Path
) -> Figures:
    with database(server, create=False) as url:
        dsn = "pgsql:" + ";".join(f"{key}={value}" for key, value in conninfo_to_dict(url).items())
        settings = os.environ | {"NOMINATIM_DATABASE_DSN": dsn, "NOMINATIM_IMPORT_STYLE": "full"}
        importing = ["import", "--project-dir", folder, "--osm-file", extract, "--offline", "-j", "2"]
        seconds = timed([environment / "bin/nominatim", *importing], settings)
        searching = [environment / "bin/python", Path(__file__).with_name("nominatim_once.py"), folder]
        return Figures(seconds, database_bytes(url) / 1e6, names and rate_of([*searching, names], settings))


def timed(command: list[object], environment: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def rate_of(command: list[object], environment: dict[str, str] | None = None) -> float:
    output = subprocess.run(
        list(map(str, command)), env=environment, check=True, stdout=subprocess.PIPE
    ).stdout
    return float(json.loads(output))


@contextmanager
def database(server: str, create: bool = True) -> Iterator[str]:
    name = f"geolinker_bench_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as connection:
        if create:
            connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def database_bytes(url: str) -> int:
    with psycopg.connect(url) as connection:
        return int(connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0])


if __name__ == "__main__":
    main()
