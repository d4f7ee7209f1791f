"""`geolinker agree`."""

from pathlib import Path

import click

from geolinker.cli import scoring


@click.command("agree")
@click.argument("annotators", metavar="A B [C...]", nargs=-1, required=True, type=scoring.corpus_path)
@scoring.comparison_options
def command(
    annotators: tuple[Path, ...],
    groups: Path | None,
    db: str | None,
    pair_by: str,
    bootstrap: bool,
    report: Path | None,
    as_json: bool,
    markdown: bool,
) -> None:
    """Measure annotators' agreement on links, mentions and coreference.

    Each annotator is a file or a folder, in any format that geolinker reads.

    \b
    Example:
      geolinker agree worker1/ worker2/ --db japan.db --report disagreements.html
    """
    from geolinker.agreement.annotators import agree
    from geolinker.agreement.report import agreement_report
    from geolinker.agreement.tables import agreement_tables
    from geolinker.documents.files import name_of
    from geolinker.documents.reading import read_documents

    annotations = {
        name_of(path) + (f" ({number})" if annotators.count(path) > 1 else ""): read_documents([path])
        for number, path in enumerate(annotators, 1)
    }
    with scoring.comparison(groups, db, pair_by, bootstrap) as arguments:
        agreement = agree(annotations, list_disagreements=report is not None, **arguments)
    if report:
        scoring.write_report(agreement_report(agreement), report, [*annotators, groups, db])
    scoring.show(agreement, agreement_tables(agreement), as_json=as_json, markdown=markdown)
