"""One HTML page of scores and disagreements. It has no script and loads nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from geolinker.agreement.annotators import Agreement
from geolinker.agreement.disagreements import LinkDisagreement, MentionDisagreement
from geolinker.agreement.system import SystemScores
from geolinker.agreement.tables import Table, agreement_tables, system_tables
from geolinker.documents.credit import credit_for_urls
from geolinker.documents.urls import canonical_url, is_web_url


class _Comparison(NamedTuple):
    names: tuple[str, str]
    links: list[LinkDisagreement]
    mentions: list[MentionDisagreement]


def agreement_report(agreement: Agreement) -> str:
    """The page for the result of `agree(..., list_disagreements=True)`."""
    comparisons = [
        _Comparison(pair.annotators, pair.link_disagreements, pair.mention_disagreements)
        for pair in agreement.pairs
    ]
    return _render("Agreement", agreement_tables(agreement), comparisons)


def system_report(scores: SystemScores) -> str:
    """The page for the result of `score_system(..., list_disagreements=True)`."""
    return _render(
        "Scores", system_tables(scores), [_Comparison(("Gold", "System"), scores.disagreements, [])]
    )


def _render(title: str, tables: Iterable[Table], comparisons: list[_Comparison]) -> str:
    environment = Environment(
        loader=PackageLoader("geolinker.agreement"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    template = environment.get_template("report.html")
    choices = (side for each in comparisons for case in each.links for side in (case.first, case.second))
    credit = credit_for_urls(url for choice in choices if choice for url in choice.urls)
    return template.render(
        title=title, tables=tables, comparisons=comparisons, address=_address, credit=credit
    )


def _address(url: str) -> str | None:
    """Where a link to this URL may lead."""
    return next(filter(is_web_url, (url, canonical_url(url))), None)
