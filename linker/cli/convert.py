"""`geolinker convert`."""

from pathlib import Path
from typing import Literal

import click

from geolinker.cli import options


@click.command("convert")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output
@click.option(
    "--to",
    "--format",
    "format",
    metavar="FORMAT",
    help="The format, where the extension cannot pick it: brat, or atd for a folder with a file a document.",
)
@options.per
def command(
    inputs: tuple[Path, ...], output: Path | None, format: str | None, per: Literal["cluster", "mention"]
) -> None:
    """Convert documents from one format to another.

    Reads JSONL, ATD-MCL's JSON, brat standoff, CoNLL-2012, TEI and plain text. Writes the first four
    (.jsonl, .json, --to brat, .conll), and every table and map format that `link` writes.

    \b
    Example:
      geolinker convert set-b/ -o set-b.jsonl
      geolinker convert set-b.jsonl -o for-brat/ --to brat
    """
    from geolinker.documents.reading import read_documents
    from geolinker.documents.writing import FORMATS, write_documents

    format = format and format.lower()
    if format not in (None, *FORMATS):
        raise click.BadParameter(f"choose from {', '.join(FORMATS)}", param_hint="--to")
    write_documents(read_documents(inputs), output, format=format, inputs=inputs, per=per)
