"""`python -m recipes.world`: rebuilds the built-in world."""

import logging
from pathlib import Path

import click
import platformdirs

from geolinker.ingest.world.archive import DATA
from recipes.world.build import build
from recipes.world.landmarks import LANDMARKS, MisplacedError
from recipes.world.sources import PACKAGES, Sources

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option(
    "--cache",
    type=_FOLDER,
    default=platformdirs.user_cache_path("geolinker") / "world-sources",
    help="Where the packages are kept.",
)
@click.option(
    "--source",
    "given",
    type=(click.Choice(list(PACKAGES)), click.Path(exists=True, file_okay=False, path_type=Path)),
    multiple=True,
    help="Read a source from this folder, laid out like its package's data, and do not fetch it.",
)
@click.option("--landmarks", type=_FOLDER, default=LANDMARKS, help="The folder of the landmark lists.")
@click.option("--output", type=_FOLDER, default=DATA, help="Where to write the data.")
def main(cache: Path, given: tuple[tuple[str, Path], ...], landmarks: Path, output: Path) -> None:
    """Rebuild the built-in world. Fetching needs pip, npm, apt-get and micromamba."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    output.mkdir(parents=True, exist_ok=True)
    try:
        build(Sources(cache, dict(given)), landmarks, output)
    except MisplacedError as error:
        raise click.ClickException(f"These landmarks do not fit:\n{error}") from error


main()
