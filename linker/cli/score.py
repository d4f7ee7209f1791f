"""`geolinker score`."""

from pathlib import Path

import click

from geolinker.cli import scoring


@click.command("score")
@click.argument("gold", type=scoring.corpus_path)
@click.argument("predicted", type=scoring.corpus_path)
@scoring.comparison_options
def command(
    gold: Path,
    predicted: Path,
    groups: Path | None,
    db: str | None,
    pair_by: str,
    bootstrap: bool,
    report: Path | None,
    as_json: bool,
    markdown: bool,
) -> None:
    """Score a system's links against gold.

    Gold clusters with no link are not scored. One that the system left out counts against it.

    \b
    Example:
      geolinker link gold.jsonl --candidates 10 -o predicted.jsonl
      geolinker score gold.jsonl predicted.jsonl --report errors.html
    """
    from geolinker.agreement.report import system_report
    from geolinker.agreement.system import score_system
    from geolinker.agreement.tables import system_tables
    from geolinker.documents.reading import read_documents

    with scoring.comparison(groups, db, pair_by, bootstrap) as arguments:
        scores = score_system(
            read_documents([gold]),
            read_documents([predicted]),
            list_disagreements=report is not None,
            **arguments,
        )
    if report:
        scoring.write_report(system_report(scores), report, [gold, predicted, groups, db])
    scoring.show(scores, system_tables(scores), as_json=as_json, markdown=markdown)
