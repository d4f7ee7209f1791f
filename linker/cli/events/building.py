"""The commands that make a corpus: its storylines, its mentions and its files."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from geolinker.cli import options
from geolinker.cli.events import shared

if TYPE_CHECKING:
    from geolinker.events.corpus import Split

_finder = click.option("--model", type=shared.existing, help="A model made by `events train-mentions`.")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=shared.existing)
@options.output
@click.option("--category", help='Keep storylines with an article in it, such as "Disasters and accidents".')
@click.option("--min-size", type=click.IntRange(2), help="Fewest articles.  [default: 3; plain news: 2]")
@click.option("--max-size", type=click.IntRange(2), help="Most articles.  [default: 4; plain news: 30]")
@click.option("--train", type=click.IntRange(0), help="Storylines in the train split.  [default: 40 in 55]")
@click.option("--test", type=click.IntRange(0), help="Storylines in the test split.  [default: 15 in 55]")
@shared.seed
@_finder
@options.as_json
def storylines(
    sources: tuple[Path, ...],
    output: Path | None,
    category: str | None,
    min_size: int | None,
    max_size: int | None,
    train: int | None,
    test: int | None,
    seed: int,
    model: Path | None,
    as_json: bool,
) -> None:
    """Make a corpus from a Wikinews dump (XML or bz2), parsed articles (JSON lines) or a folder of news.

    It chooses the storylines, splits them, finds their event mentions and prints the statistics.

    \b
    Example:
      geolinker events storylines enwikinews.xml.bz2 --category "Disasters and accidents" -o corpus
      geolinker events storylines examples/news -o corpus
    """
    from geolinker.events.corpus import Corpus
    from geolinker.events.formats.writing import write_corpus
    from geolinker.events.storylines.selection import find_storylines, split_storylines
    from geolinker.events.triggers import with_mentions

    chosen, read = find_storylines(sources, category=category, fewest=min_size, most=max_size)
    click.echo(f"Articles read: {read:,}. Storylines found: {len(chosen):,}.", err=True)
    corpus = with_mentions(Corpus(tuple(split_storylines(chosen, train=train, test=test, seed=seed))), model)
    if output:
        write_corpus(corpus, output, sources)
    shared.show_statistics(corpus, as_json)


@click.command()
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=shared.existing)
@shared.file_output(".jsonl")
def articles(dumps: tuple[Path, ...], output: Path) -> None:
    """Write every published article of a dump, with its date, clean text, categories and related news.

    \b
    Example:
      geolinker events articles enwikinews.xml.bz2 -o articles.jsonl
    """
    from geolinker.documents.writing import write_documents
    from geolinker.events.storylines.wikinews import parsed_articles, read_pages

    write_documents(parsed_articles(read_pages(dumps)), output, format="jsonl", inputs=dumps)


@click.command()
@shared.corpus
@shared.corpus_output
@_finder
@options.as_json
def mentions(source: Path, output: Path, model: Path | None, as_json: bool) -> None:
    """Find the event mentions of the documents that have none.

    \b
    Example:
      geolinker events mentions examples/news -o corpus
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.formats.writing import write_corpus
    from geolinker.events.triggers import with_mentions

    corpus = with_mentions(read_corpus(source), model)
    write_corpus(corpus, output, [source])
    shared.show_statistics(corpus, as_json)


@click.command("to-brat")
@shared.corpus
@shared.output("A new folder.")
def to_brat(source: Path, output: Path) -> None:
    """Write the event mentions as a brat collection, for correction.

    \b
    Example:
      geolinker events to-brat corpus -o brat
    """
    from geolinker.disk.files import atomic_output
    from geolinker.events.formats.brat import write_brat
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.triggers import with_mentions

    with atomic_output(output, [source]) as folder:
        write_brat(with_mentions(read_corpus(source)), folder)


@click.command("from-brat")
@shared.corpus
@click.argument("brat", type=shared.existing)
@shared.corpus_output
def from_brat(source: Path, brat: Path, output: Path) -> None:
    """Write a copy of CORPUS with the mentions as they were corrected in the folder BRAT.

    \b
    Example:
      geolinker events from-brat corpus brat -o corrected
    """
    from geolinker.events.formats.brat import corrected
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.formats.writing import write_corpus

    before = read_corpus(source)
    after = corrected(before, brat)
    write_corpus(after, output, [source, brat])
    old, new, lost = before.mentions(), after.mentions(), len(before.links or ()) - len(after.links or ())
    links = f", and with them {lost:,} links" if lost else ""
    click.echo(f"Added {len(new - old):,} mentions and removed {len(old - new):,}{links}", err=True)


@click.command()
@shared.corpus
@shared.output("A new folder, .tar.gz or .zip (the layout of CDEC-WN), .json (its links alone) or .jsonl.")
@shared.split
@shared.close
def convert(source: Path, output: Path, split: "Split | None", close: bool) -> None:
    """Write a corpus in another layout.

    \b
    Example:
      geolinker events convert ECB+_LREC2014 --split dev -o ecb-dev
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.formats.writing import write_corpus

    corpus = read_corpus(source).of_split(split)
    write_corpus(corpus.closed() if close else corpus, output, [source])


@click.command()
@shared.corpus
@options.as_json
def stats(source: Path, as_json: bool) -> None:
    """Count a corpus's storylines, documents, mentions, pairs and links.

    \b
    Example:
      geolinker events stats corpus
    """
    from geolinker.events.formats.reading import read_corpus

    shared.show_statistics(read_corpus(source), as_json)


@click.command("train-mentions")
@shared.corpus
@shared.output("The model's file.")
@shared.seed
def train_mentions(source: Path, output: Path, seed: int) -> None:
    """Fit the finder of event mentions to a corpus's train split.

    \b
    Example:
      geolinker events train-mentions corrected -o mentions.npz
    """
    from geolinker.disk.files import atomic_output
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.triggers import train_finder

    with atomic_output(output, [source]) as path:
        training, _ = read_corpus(source).train_and_dev()
        train_finder(training, seed).save(path)


COMMANDS = (storylines, articles, mentions, to_brat, from_brat, convert, stats, train_mentions)
