"""`geolinker mentions`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from geolinker.cli import file_options, options, terminal
from geolinker.errors import InputError

if TYPE_CHECKING:
    from geolinker.documents.model import Document


@click.command("mentions")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.gazetteer
@options.output
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines on a terminal too.")
@click.option("--tagger", metavar="MODEL", help="Find names with this spaCy pipeline or Hugging Face model.")
@click.option("--lang", metavar="CODE", help="The language of documents that state none.")
@file_options.encoding
def command(
    inputs: tuple[Path, ...],
    db: tuple[str, ...],
    world: bool,
    output: Path | None,
    as_json: bool,
    tagger: str | None,
    lang: str | None,
    encoding: str | None,
) -> None:
    """Find mentions and clusters, without linking.

    It covers 14 languages, and finds well-known names in the others. A gazetteer's names help.
    Mentions and clusters that a document already has are kept. A bad document is reported and the rest are
    done; the exit status is then 1.

    \b
    Example:
      geolinker mentions notes.txt
      geolinker mentions notes/ -o mentions.jsonl
    """
    from msgspec.structs import replace

    from geolinker.documents.reading import read_documents
    from geolinker.documents.writing import write_documents
    from geolinker.gazetteer.gazetteer import Gazetteer
    from geolinker.mentions.finder import MentionFinder

    faults = []

    def report(fault: InputError) -> None:
        faults.append(fault)
        click.echo(fault, err=True)

    def completed(finder: MentionFinder) -> Iterator["Document"]:
        done = 0
        for document in read_documents(inputs, report, encoding=encoding):
            try:
                yield from finder.complete([replace(document, lang=document.lang or lang)])
                done += 1
            except InputError as fault:
                report(fault)
        if faults and not done:
            raise click.ClickException("no document could be read, so nothing was written")

    with ExitStack() as stack:
        gazetteer = stack.enter_context(Gazetteer(db, world=world)) if db or world else None
        documents = completed(MentionFinder(gazetteer, tagger))
        if output or as_json or not sys.stdout.isatty():
            write_documents(documents, output, inputs=inputs, per="mention")
        else:
            _print_mentions(documents)
    if faults:
        raise click.ClickException(f"{len(faults):,} of the documents failed; the rest is in the output")


def _print_mentions(documents: Iterable["Document"]) -> None:
    for document in documents:
        clusters = {member: cluster for cluster in document.clusters or () for member in cluster.mentions}
        rows = []
        for mention in document.mentions or ():
            cluster = clusters.get(mention.id)
            belongs = " ".join([cluster.id, *cluster.names[:1]]) if cluster else mention.specificity
            sureness = None if mention.confidence is None else f"{mention.confidence:.2f}"
            rows.append(
                [mention.start, document.text_of(mention), mention.type or mention.form, sureness, belongs]
            )
        terminal.print_table(["Offset", "Mention", "Type", "Confidence", "Cluster"], rows, title=document.id)
