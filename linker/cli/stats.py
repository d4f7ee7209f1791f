"""`geolinker stats`."""

from pathlib import Path

import click

from geolinker.cli import file_options, scoring


@click.command("stats")
@click.argument("corpus", nargs=-1, required=True, type=scoring.corpus_path)
@scoring.format_options
@file_options.encoding
def command(encoding: str | None, corpus: tuple[Path, ...], as_json: bool, markdown: bool) -> None:
    """Count a corpus's documents, mentions, clusters and links.

    \b
    Example:
      geolinker stats set-a/ set-b/ --markdown
    """
    from geolinker.agreement.statistics import corpus_statistics
    from geolinker.agreement.tables import statistics_tables
    from geolinker.documents.reading import read_documents

    statistics = corpus_statistics(read_documents(corpus, encoding=encoding))
    scoring.show(statistics, statistics_tables(statistics), as_json=as_json, markdown=markdown)
