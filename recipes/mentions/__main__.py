"""Rebuild the models in linker/mentions/data, in place.

With no PART, every one is rebuilt. Each part depends on those before it, so rebuild the later ones too.
"""

import json
import logging
from pathlib import Path

import click
import msgspec

from geolinker.disk.files import atomic_output
from geolinker.disk.model_files import save_arrays
from geolinker.mentions.clustering import clusters
from geolinker.mentions.detection import selection
from geolinker.mentions.languages.language import DATA
from geolinker.mentions.tagging.lexicon import shipped_lexicon
from geolinker.mentions.tagging.tagger import MULTILINGUAL, TAGGERS, shipped_tagger
from recipes.mentions import antecedents, confidence, corpora

PARTS = (
    "multilingual.lexicon",
    "ja.lexicon",
    *(f"{name}.tagger" for name in TAGGERS),
    "confidence",
    "antecedents",
)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--data", type=_FOLDER, required=True, help="The folder with languages/, mentions/, world/ and japan/."
)
@click.option(
    "--pipelines", type=_FOLDER, help="A folder with the spaCy pipelines of likeness.py, for the lexicon."
)
def main(parts: tuple[str, ...], data: Path, pipelines: Path | None) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for part in sorted(parts or PARTS, key=PARTS.index):
        click.echo(f"Building {part}", err=True)
        if part == "confidence":
            _save_json(selection.WEIGHTS_FILE, {name: _confidence(name, data) for name in TAGGERS})
        elif part == "antecedents":
            _save_json(clusters.WEIGHTS_FILE, antecedents.shipped_recipe(data))
        else:
            _build_arrays(part, data, pipelines)


def _build_arrays(part: str, data: Path, pipelines: Path | None) -> None:
    from recipes.mentions import lexicon, taggers  # these need PyTorch

    name, _, kind = part.partition(".")
    if kind == "tagger":
        arrays = taggers.train_tagger(name, data, shipped_lexicon())
    elif name != MULTILINGUAL:
        arrays = lexicon.japanese_lexicon()
    elif pipelines:
        arrays = lexicon.multilingual_lexicon(data, pipelines)
    else:
        raise click.UsageError(f"{part} needs --pipelines")
    save_arrays(DATA / f"{part}.npz", kind, arrays)


def _confidence(name: str, data: Path) -> selection.Weights:
    own = corpora.MULTILINGUAL if name == MULTILINGUAL else corpora.JAPANESE
    return confidence.fit_weights(shipped_tagger(name), shipped_lexicon(), own, data)


def _save_json(path: Path, value: object) -> None:
    with atomic_output(path) as temporary:
        temporary.write_text(
            json.dumps(msgspec.to_builtins(value), indent=0, ensure_ascii=False) + "\n", "utf-8"
        )


if __name__ == "__main__":
    main()
