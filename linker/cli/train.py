"""`geolinker train`."""

from itertools import chain
from pathlib import Path

import click

from geolinker.cli import file_options, options


@click.command("train")
@click.argument("gold", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@options.gazetteer
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)
@options.model
@file_options.encoding
def command(
    gold: tuple[Path, ...],
    db: tuple[str, ...],
    world: bool,
    output: Path,
    model: Path | None,
    encoding: str | None,
) -> None:
    """Fit the ranker to your own reviewed links, for `link --model`.

    It starts from the shipped ranker, or from --model. Suggestions that nobody reviewed are left out.
    GOLD is documents, a table of corrections, or an output table whose link cells you edited.

    \b
    Example:
      geolinker train reviewed.jsonl -o ranker.npz
    """
    from geolinker.disk.files import atomic_output, suffix_of
    from geolinker.documents.formats.tables import TABLE_SUFFIXES
    from geolinker.documents.reading import read_documents
    from geolinker.gazetteer.gazetteer import Gazetteer
    from geolinker.linking.corrections.exchange import gold_documents
    from geolinker.linking.ranker import load_ranker
    from geolinker.linking.training.refitting import refit

    with Gazetteer(db, world=world) as gazetteer, atomic_output(output, [*gold, *db]) as temporary:
        tables = [path for path in gold if suffix_of(path) in TABLE_SUFFIXES]
        documents = chain(
            read_documents([path for path in gold if path not in tables], encoding=encoding),
            *(gold_documents(path, gazetteer, encoding) for path in tables),
        )
        result = refit(documents, gazetteer, load_ranker(model) if model else None)
        result.ranker.save(temporary)
    click.echo(
        f"Fitted to {result.clusters:,} clusters. On them, the mean probability of the right answer went from"
        f" {result.before:.3f} to {result.after:.3f}. To judge it, `geolinker score` it on other documents.",
        err=True,
    )
