"""Retrain the models in mentions/data, in place.

With no PART, every one is rebuilt. A new lexicon needs its taggers trained again.
"""

import json
from pathlib import Path

import click

from geolinker.documents.files import atomic_output
from geolinker.documents.model_files import save_arrays
from geolinker.errors import GeolinkerError
from geolinker.mentions.clustering import WEIGHTS_FILE
from geolinker.mentions.vocabulary import DATA

PARTS = ("en.lexicon", "ja.lexicon", "en.tagger", "ja.tagger", "ja-script.tagger", "antecedents")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="The folder with mentions/, world/ and japan/.",
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/mentions",
    show_default=True,
    help="Where the teacher's labels are kept between runs.",
)
def main(parts: tuple[str, ...], data: Path, cache: Path) -> None:
    try:
        _retrain([part for part in PARTS if part in (parts or PARTS)], data, cache)
    except GeolinkerError as error:
        raise click.ClickException(str(error)) from error


def _retrain(parts: list[str], data: Path, cache: Path) -> None:
    from geolinker.mentions.training.trainer import Trainer

    trainer = Trainer(data, cache)
    for part in parts:
        click.echo(f"Building {part}", err=True)
        name, _, kind = part.partition(".")
        if kind:
            arrays = trainer.tagger(name) if kind == "tagger" else trainer.lexicon(name).arrays
            save_arrays(DATA / f"{part}.npz", part.rpartition(".")[2], arrays)
        else:
            weights = json.dumps(trainer.antecedent_weights(), indent=0, ensure_ascii=False)
            with atomic_output(WEIGHTS_FILE) as temporary:
                temporary.write_text(weights + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
