"""`python -m recipes.events MODEL`: rebuilds a shipped event model, with the settings that made it."""

from pathlib import Path

import click

from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers.catalogue import trainer_of
from geolinker.events.triggers import train_finder

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_source = click.argument("source", type=click.Path(exists=True, path_type=Path))
_output = click.option(
    "--output",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path(__file__).parents[2] / "linker/events/data",
    help="The folder to write the model in.",
)


@click.group()
def main() -> None:
    """The last three models depend on the first two, so rebuild those first."""


@main.command()
@_source
@_output
def lexicon(source: Path, output: Path) -> None:
    """From the folder of WordNet 3.0's database files."""
    from recipes.events.lexicon import build_lexicon

    build_lexicon(source, ENCODER, output / "lexicon.npz")


@main.command()
@_output
def encoder(output: Path) -> None:
    """From the Hugging Face Hub."""
    from recipes.events.encoder import compress_encoder

    compress_encoder(ENCODER, output / "encoder.npz")


@main.command()
@_source
@_output
def mentions(source: Path, output: Path) -> None:
    """From ECB+."""
    train_finder(read_corpus(source).of_split("train")).save(output / "mentions.npz")


@main.command()
@_source
@_output
def resolver(source: Path, output: Path) -> None:
    """From ECB+."""
    trainer_of("default")(*read_corpus(source).train_and_dev(), 0).save(output / "resolver.npz")


@main.command()
@_source
@_output
def lemma_delta(source: Path, output: Path) -> None:
    """From ECB+."""
    trainer_of("lemma-delta")(*read_corpus(source).train_and_dev(), 0).save(output / "lemma-delta.npz")


main()
