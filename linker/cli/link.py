"""`geolinker link`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geolinker.batch.options import LinkOptions
from geolinker.cli import file_options, options, terminal
from geolinker.documents.formats.output_options import without_unfound_nouns
from geolinker.documents.formats.place_counts import count_places
from geolinker.documents.formats.sheets import describe, label_of
from geolinker.documents.model import Document
from geolinker.documents.reading import read_documents
from geolinker.documents.writing import FORMATS

if TYPE_CHECKING:
    from geolinker.batch.run import Summary

_ROWS_A_TABLE = 500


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
@file_options.shown
@options.near
@options.within
@options.model
@click.option("--candidates", type=click.IntRange(0, 100), default=0, help="List this many with each link.")
@options.names_in
@click.option("--tagger", metavar="MODEL", help="Find names with this spaCy pipeline or Hugging Face model.")
@click.option("--lang", metavar="CODE", help="The language of documents that state none.")
@file_options.encoding
@click.option("--raw-text", is_flag=True, help="Read a .txt as running text, even if it looks like a list.")
@file_options.corrections
@file_options.registers
@click.option("--relink", is_flag=True, help="Replace reviewed links too, as when measuring against gold.")
@click.option(
    "--fallback",
    type=click.Choice(["wikidata"]),
    help="Look up what the gazetteer lacks. This sends names out.",
)
@click.option("--contact", metavar="EMAIL", help="Yours, for Wikimedia.  [default: $GEOLINKER_CONTACT]")
@file_options.table
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    help="Link in this many processes.  [default: for a long run, one a core, up to 8]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Link on this Dask cluster.")
def command(
    inputs: tuple[Path, ...], output: Path | None, format: str | None, as_json: bool, **given: Any
) -> None:
    """Link documents, raw text, PDF, DOCX, HTML, EPUB, TEI or a table's column.

    An INPUT is a file, a folder, or - for standard input. A bad document or row is reported and the rest
    are linked; the exit status is then 1. If a run with -o is interrupted, the same command resumes it.

    \b
    Example:
      geolinker link notes.txt
      geolinker link notes/ --within FI -o map.html
      geolinker link notes/ --corrections edited.csv --per place -o places.gpkg
      geolinker link visits.xlsx --column place --within-column country -o visits.gpkg
    """
    if format == "table" and (output or as_json):
        raise click.UsageError("--format table is for reading on a terminal, without -o or --json")
    if given["fallback"]:
        _settle_contact(given["contact"])
    if format == "table" or (not (output or format or as_json) and sys.stdout.isatty()):
        with tempfile.TemporaryDirectory(prefix="geolinker-") as folder:
            linked = Path(folder, "linked.jsonl")
            summary = _link(inputs, linked, None, given | {"per": "cluster"})
            if summary.done and given["per"] == "place":
                _print_places(linked, adjectival=given["adjectival"])
            elif summary.done:
                _print_links(linked, by_document=summary.done > 1 and summary.is_of_texts)
    else:
        summary = _link(inputs, output, format, given)
    _sum_up(summary, chatty=bool(output) or sys.stderr.isatty() or format == "table")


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
            LinkOptions(**{name: given[name] for name in LinkOptions._fields}),
            columns=file_options.columns_of(given),
            format=format,
            shown=file_options.shown_of(given),
            registers=given["registers"],
            raw_text=given["raw_text"],
            jobs=given["jobs"],
            scheduler=given["scheduler"],
            on_error=terminal.tell,
            on_notice=terminal.tell,
            on_progress=None if bar.disable else show,
        )


def _settle_contact(given: str | None) -> None:
    """Wikimedia answers 20 times as fast to a client that says whose it is. Workers inherit the variable."""
    from geolinker.linking.fallback.pace import REQUESTS_A_MINUTE, UNIDENTIFIED_REQUESTS_A_MINUTE
    from geolinker.network import CONTACT_VARIABLE, contact

    if not (given or contact()):
        why = (
            f"Wikimedia allows {REQUESTS_A_MINUTE} requests a minute from those who give a contact, "
            f"and {UNIDENTIFIED_REQUESTS_A_MINUTE} from others."
        )
        if sys.stdin.isatty() and sys.stderr.isatty():
            question = f"{why}\nYour email or web address, to send with them (Enter for none)"
            given = click.prompt(question, default="", show_default=False, err=True)
        else:
            terminal.tell(f"{why} To go faster, give --contact or set {CONTACT_VARIABLE}.")
    if given:
        os.environ[CONTACT_VARIABLE] = given


def _print_links(linked: Path, *, by_document: bool) -> None:
    for title, documents in groupby(read_documents([linked]), lambda d: d.id if by_document else None):
        rows = (row for document in documents for row in _readable_rows(document))
        while page := list(islice(rows, _ROWS_A_TABLE)):
            terminal.print_table(["Name", "Place", "Entry", "Sure", "Why"], page, title)
            click.echo()


def _readable_rows(document: Document) -> Iterator[list[str | None]]:
    mentions = document.mentions_by_id()
    for cluster in without_unfound_nouns(document).clusters or ():
        if link := cluster.link:
            entry = (link.best_url or "").removeprefix("https://www.openstreetmap.org/")
            confidence = _percent(link.confidence)
            yield [label_of(cluster, document, mentions), describe(link), entry, confidence, link.reason]


def _print_places(linked: Path, *, adjectival: bool) -> None:
    rows = (
        [
            describe(place.link),
            place.mentions,
            place.documents,
            "; ".join(place.commonest_spellings()),
            _percent(place.lowest_confidence),
        ]
        for place in count_places(read_documents([linked]), adjectival=adjectival).values()
    )
    terminal.print_table(["Place", "Mentions", "Documents", "Spellings", "Least sure"], rows)


def _percent(confidence: float | None) -> str | None:
    return None if confidence is None else f"{confidence:.0%}"


def _sum_up(summary: "Summary", *, chatty: bool) -> None:
    if chatty and (summary.done or not summary.errors):
        tags, units = summary.tags, summary.units
        found = f"{tags['MATCH']:,} matched, {tags['PART_OF']:,} part of a place"
        remarks = {
            f"{found}, {tags['NOT_FOUND']:,} not found.": True,
            f"Of those not found, {summary.withheld:,} had too unsure a guess.": summary.withheld,
            f"Your corrections decided {summary.corrected:,}.": summary.corrected,
            f"{summary.nothing_to_link:,} of the {units} had nothing to link.": summary.nothing_to_link,
            f"Resumed after {summary.resumed:,} {units}.": summary.resumed,
        }
        click.echo(" ".join(remark for remark, applies in remarks.items() if applies), err=True)
    if summary.unknown_areas:
        units = "places" if summary.is_of_texts else "rows"
        terminal.tell(
            f"The gazetteer lacks the area of {summary.unknown_areas:,} of the {units}."
            " They were linked without it, at a confidence under 0.5."
        )
    if summary.errors:
        rest = "the rest is in the output" if summary.done else "nothing was written"
        raise click.ClickException(f"{summary.errors:,} of the {summary.units} could not be linked; {rest}")
