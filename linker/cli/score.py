"""`geolinker score`."""

from pathlib import Path
from typing import Any

import click

from geolinker.cli import scoring


@click.command("score")
@click.argument("gold", type=scoring.corpus_path)
@click.argument("predicted", type=scoring.corpus_path)
@scoring.comparison_options
def command(gold: Path, predicted: Path, as_json: bool, markdown: bool, **options: Any) -> None:
    """Score a system's links against gold.

    Gold clusters with no link are not scored. One that the system left out counts against it.

    \b
    Example:
      geolinker link gold.jsonl --relink --candidates 10 -o predicted.jsonl
      geolinker score gold.jsonl predicted.jsonl --report errors.html
    """
    from geolinker.agreement.report import system_report
    from geolinker.agreement.system import score_system
    from geolinker.agreement.tables import system_tables
    from geolinker.documents.reading import read_documents

    comparison = scoring.Comparison(**options)
    with comparison.arguments() as arguments:
        scores = score_system(read_documents([gold]), read_documents([predicted]), **arguments)
    comparison.write_report(lambda: system_report(scores), [gold, predicted])
    scoring.show(scores, system_tables(scores), as_json=as_json, markdown=markdown)
