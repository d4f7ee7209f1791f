"""Build a lexicon and a tagger without Portuguese and Swedish, for `bench.mentions --only transfer`.

Italian has no labelled text, so this is the nearest measure of how well it is read.
"""

from pathlib import Path

import click

from geolinker.disk.model_files import save_arrays
from geolinker.mentions.tagging.lexicon import Lexicon
from geolinker.mentions.tagging.tagger import MULTILINGUAL
from recipes.mentions.corpora import UNTAUGHT_FOR_TRANSFER
from recipes.mentions.lexicon import multilingual_lexicon
from recipes.mentions.taggers import train_tagger

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--data", type=_FOLDER, required=True)
@click.option("--pipelines", type=_FOLDER, required=True)
@click.option("--output", type=_FOLDER, required=True, help="The benchmark's --cache.")
def main(data: Path, pipelines: Path, output: Path) -> None:
    arrays = multilingual_lexicon(data, pipelines, UNTAUGHT_FOR_TRANSFER)
    save_arrays(output / "transfer.lexicon.npz", "lexicon", arrays)
    weights = train_tagger(MULTILINGUAL, data, Lexicon(arrays), UNTAUGHT_FOR_TRANSFER)
    save_arrays(output / "transfer.tagger.npz", "tagger", weights)


if __name__ == "__main__":
    main()
