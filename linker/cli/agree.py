"""`geolinker agree`."""

from pathlib import Path
from typing import Any

import click

from geolinker.cli import file_options, scoring


@click.command("agree")
@click.argument("annotators", metavar="A B [C...]", nargs=-1, required=True, type=scoring.corpus_path)
@scoring.comparison_options
@file_options.encoding
def command(
    encoding: str | None, annotators: tuple[Path, ...], as_json: bool, markdown: bool, **options: Any
) -> None:
    """Measure annotators' agreement on links, mentions and coreference.

    Each annotator is a file or a folder, of JSONL, ATD-MCL, brat or CoNLL-2012.

    \b
    Example:
      geolinker agree worker1/ worker2/ --db japan.db --report disagreements.html
    """
    from geolinker.agreement.annotators import agree
    from geolinker.agreement.report import agreement_report
    from geolinker.agreement.tables import agreement_tables
    from geolinker.disk.files import name_of
    from geolinker.documents.reading import read_documents

    annotations = {
        name_of(path) + (f" ({number})" if annotators.count(path) > 1 else ""): read_documents(
            [path], encoding=encoding
        )
        for number, path in enumerate(annotators, 1)
    }
    comparison = scoring.Comparison(**options)
    with comparison.arguments() as arguments:
        agreement = agree(annotations, **arguments)
    comparison.write_report(lambda: agreement_report(agreement), annotators)
    scoring.show(agreement, agreement_tables(agreement), as_json=as_json, markdown=markdown)
