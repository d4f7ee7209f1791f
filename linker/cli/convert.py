"""`geolinker convert`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from geolinker.cli import file_options, options
from geolinker.disk.files import suffix_of
from geolinker.documents.reading import read_documents
from geolinker.documents.writing import FORMATS, format_of, write_documents
from geolinker.errors import GazetteerError
from geolinker.notices import notify


@click.command("convert")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output
@click.option(
    "--to",
    "--format",
    "format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Write this, whatever the extension. brat, and atd to a name without .json, fill a folder.",
)
@file_options.shown
@file_options.encoding
def command(
    inputs: tuple[Path, ...], output: Path | None, format: str | None, encoding: str | None, **shown: Any
) -> None:
    """Convert documents from one format to another.

    Reads JSONL, ATD-MCL's JSON, brat standoff, CoNLL-2012, TEI, PDF, DOCX, HTML, EPUB and plain text.
    Writes the first four, and every table and map format that `link` writes.

    Here a .json output is ATD-MCL's JSON. For an array of documents, as `link` writes it, add --to json.

    \b
    Example:
      geolinker convert set-b/ -o set-b.jsonl
      geolinker convert set-b.jsonl -o set-b.json
      geolinker convert set-b.jsonl -o for-brat/ --to brat
    """
    if format is None and output and suffix_of(output) == ".json":
        format = "atd"
    documents = read_documents(inputs, encoding=encoding)
    write = partial(write_documents, format=format, inputs=inputs, options=file_options.shown_of(shown))
    if format_of(output, format) != "html":
        write(documents, output)
        return
    from geolinker.batch.shapes import geometries_in
    from geolinker.gazetteer.gazetteer import Gazetteer

    try:  # a page draws its base map from the default gazetteer
        gazetteer = Gazetteer()
    except GazetteerError as error:
        notify(f"The page has no base map. {error}")
        write(documents, output)
        return
    with gazetteer:
        write(documents, output, geometries=geometries_in(gazetteer))
