"""`geolinker score`."""

from pathlib import Path
from typing import Any

import click

from geolinker.cli import file_options, scoring


@click.command("score")
@click.argument("gold", type=scoring.corpus_path)
@click.argument("predicted", type=scoring.corpus_path)
@click.option(
    "--distance",
    "near_km",
    metavar="KM",
    type=click.FloatRange(0, min_open=True),
    default=161,
    show_default=True,
    help="An answer this near to the gold's position is right. In a city, try 0.2.",
)
@file_options.encoding
@scoring.comparison_options
def command(
    gold: Path,
    predicted: Path,
    near_km: float,
    encoding: str | None,
    as_json: bool,
    markdown: bool,
    **options: Any,
) -> None:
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
        scores = score_system(
            *(read_documents([path], encoding=encoding) for path in (gold, predicted)),
            near_km=near_km,
            **arguments,
        )
    comparison.write_report(lambda: system_report(scores), [gold, predicted])
    scoring.show(scores, system_tables(scores), as_json=as_json, markdown=markdown)
