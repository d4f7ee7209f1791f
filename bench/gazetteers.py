"""The gazetteers that benchmarks read, built once and kept."""

from pathlib import Path

import click

from geolinker.ingest.pipeline import ingest

EXTRACTS = (
    "liechtenstein",
    "andorra",
    "monaco",
    "helsinki",
    "vancouver",
    "heidelberg",
    "minsk",
    "luxembourg-admin",
)
REGIONS = ("japan", "world", *EXTRACTS)

cache_option = click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/gazetteers",
    envvar="GEOLINKER_BENCH_CACHE",
    show_default=True,
    help="Where gazetteers are kept between runs. Empty it after a change to ingest or to the name rules.",
)


def extract_of(region: str, data: Path) -> Path:
    return data / ("osm" if region in EXTRACTS else region) / f"{region}.osm.pbf"


def gazetteer_of(region: str, data: Path, cache: Path) -> Path:
    """The region's extract, ingested. For "world" that is the stand-in file, which serves for timing."""
    db = cache / f"{region}.db"
    if not db.exists():
        cache.mkdir(parents=True, exist_ok=True)
        ingest([extract_of(region, data)], db)
    return db
