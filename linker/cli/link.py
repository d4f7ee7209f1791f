"""`geolinker link`."""

import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geolinker.batch.options import Columns, LinkOptions
from geolinker.cli import options, terminal
from geolinker.documents.model import Document
from geolinker.documents.reading import read_documents
from geolinker.documents.sheets import describe, label_of
from geolinker.documents.writing import FORMATS

if TYPE_CHECKING:
    from geolinker.batch.run import Summary

_ROWS_A_TABLE = 500


def _known_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"{name!r} is no encoding; try cp1252, cp932 or cp1251") from None
    return name


@click.command("link")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.gazetteer
@options.output
@click.option(
    "--format",
    type=click.Choice(["table", *FORMATS], case_sensitive=False),
    help="Write this, whatever the extension. json is an array of documents, and atd is ATD-MCL's JSON.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines on a terminal too.")
@options.per
@options.near
@options.within
@options.model
@click.option("--candidates", type=click.IntRange(0, 100), default=0, help="List this many with each link.")
@click.option("--tagger", metavar="MODEL", help="Find mentions with this Hugging Face token classifier.")
@click.option("--lang", metavar="CODE", help="The language of documents that state none.")
@click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="Of text and CSV that is not Unicode, such as cp1251.  [default: Shift_JIS or Windows-1252]",
)
@click.option("--relink", is_flag=True, help="Replace reviewed links too, as when measuring against gold.")
@click.option(
    "--fallback", type=click.Choice(["wikidata"]), help="Look up what OSM lacks. This sends names out."
)
@click.option("--column", metavar="NAME", help="Link this column of a table.")
@click.option(
    "--within-column", metavar="NAME", multiple=True, help="A country or region: a hard limit. Repeatable."
)
@click.option("--type-column", metavar="NAME", help="LOC, FAC, LINE or a kind, such as hotel.")
@click.option("--lat-column", metavar="NAME", help="A latitude near the place.")
@click.option("--lon-column", metavar="NAME", help="A longitude near the place.")
@click.option("--group-by", metavar="NAME", help="Rows with one value here are each other's context.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: the first with the column]")
@click.option("-j", "--jobs", type=click.IntRange(1, 256), default=1, help="Link in this many processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Link on this Dask cluster.")
def command(
    inputs: tuple[Path, ...], output: Path | None, format: str | None, as_json: bool, **given: Any
) -> None:
    """Link documents, raw text, TEI or a table's column.

    An INPUT is a file, a folder, or - for standard input. A bad document or row is reported and the rest
    are linked; the exit status is then 1. If a run with -o is interrupted, the same command resumes it.

    \b
    Example:
      geolinker link notes.txt
      geolinker link notes/ --within FI -o map.html
      geolinker link visits.xlsx --column place --within-column country -o visits.gpkg
    """
    if format == "table" and (output or as_json):
        raise click.UsageError("--format table is for reading on a terminal, without -o or --json")
    if format == "table" or (not (output or format or as_json) and sys.stdout.isatty()):
        with tempfile.TemporaryDirectory(prefix="geolinker-") as folder:
            linked = Path(folder, "linked.jsonl")
            summary = _link(inputs, linked, None, given)
            if summary.done:
                _print_links(linked, by_document=summary.done > 1 and not given["column"])
    else:
        summary = _link(inputs, output, format, given)
    chatty = bool(output) or sys.stderr.isatty() or format == "table"
    _sum_up(summary, "rows" if given["column"] else "documents", chatty=chatty)


def _link(
    inputs: tuple[Path, ...], output: Path | None, format: str | None, given: dict[str, Any]
) -> "Summary":
    from geolinker.batch.run import link_files

    bar = terminal.progress_bar()
    bar.disable |= output is None and sys.stdout.isatty()  # it would be drawn over the results
    with bar:
        task = bar.add_task("Linking", total=None)

        def show(summary: "Summary") -> None:
            links = f"{summary.tags.total():,} links"
            bar.update(task, description=links, completed=summary.done, total=summary.expected)

        return link_files(
            inputs,
            output,
            LinkOptions(*(given[name] for name in LinkOptions._fields)),
            columns=_columns(given),
            format=format,
            per=given["per"],
            encoding=given["encoding"],
            jobs=given["jobs"],
            scheduler=given["scheduler"],
            on_error=lambda message: print(message, file=sys.stderr),
            on_progress=None if bar.disable else show,
        )


def _columns(given: dict[str, Any]) -> Columns | None:
    names = ("column", "within_column", "type_column", "lat_column", "lon_column", "group_by", "sheet")
    if given["column"]:
        return Columns(*(given[name] for name in names))
    if stray := next((name for name in names if given[name]), None):
        raise click.UsageError(f"--{stray.replace('_', '-')} is for a table, and needs --column")
    return None


def _print_links(linked: Path, *, by_document: bool) -> None:
    for title, documents in groupby(read_documents([linked]), lambda d: d.id if by_document else None):
        rows = (row for document in documents for row in _readable_rows(document))
        while page := list(islice(rows, _ROWS_A_TABLE)):
            terminal.print_table(["Name", "Place", "Entry", "Sure", "Why"], page, title)
            click.echo()


def _readable_rows(document: Document) -> Iterator[list[str | None]]:
    mentions = document.mentions_by_id()
    for cluster in document.clusters or ():
        if link := cluster.link:
            entry = (link.best_url or "").removeprefix("https://www.openstreetmap.org/")
            confidence = None if link.confidence is None else f"{link.confidence:.0%}"
            yield [label_of(cluster, document, mentions), describe(link), entry, confidence, link.reason]


def _sum_up(summary: "Summary", units: str, *, chatty: bool) -> None:
    if chatty and (summary.done or not summary.errors):
        tags = summary.tags
        resumed = f" Resumed after {summary.resumed:,} {units}." if summary.resumed else ""
        found = f"{tags['MATCH']:,} matched, {tags['PART_OF']:,} part of a place"
        click.echo(f"{found}, {tags['NOT_FOUND']:,} not found.{resumed}", err=True)
    if summary.errors:
        rest = "the rest is in the output" if summary.done else "nothing was written"
        raise click.ClickException(f"{summary.errors:,} of the {units} could not be linked; {rest}")
