"""What a project hands out: its agreement figures, its documents and its edit log."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec
from sqlalchemy import Engine, select

from geolinker.agreement.annotators import agree
from geolinker.agreement.tables import Table, agreement_tables
from geolinker.documents.model import Document
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.web.refusals import ForbiddenError
from geolinker.web.review.adjudication import Case, comparisons
from geolinker.web.review.clusters import without_candidates, without_suggestions
from geolinker.web.review.copies import all_copies
from geolinker.web.review.projects import Project
from geolinker.web.store.tables import documents, edits


class AgreementReport(msgspec.Struct):
    link_tables: list[Table]
    other_tables: list[Table]
    counts: dict[str, int]  # the cases of shared documents, by state
    cases: list[Case]  # those that are disputed or have a ruling


def agreement_report(engine: Engine, gazetteer: Gazetteer, project: Project) -> AgreementReport:
    annotations: dict[str, list[Document]] = defaultdict(list)
    cases = []
    for comparison in comparisons(engine, gazetteer, project):
        if len(comparison.versions) > 1:
            cases += comparison.cases
            for name, version in comparison.versions.items():
                annotations[name].append(version)
    counts = Counter[str](case.state for case in cases if any(side.clusters for side in case.sides.values()))
    has_answers = counts.total() > counts["pending"]
    tables = list(agreement_tables(agree(annotations, gazetteer=gazetteer))) if has_answers else []
    # A project's links are usually all decided with suggestions or all without, which leaves one table empty.
    links = [table for table in tables if table.title.startswith("Links")]
    return AgreementReport(
        link_tables=[table for table in links if "(0 clusters)" not in table.title],
        other_tables=[table for table in tables if table not in links],
        counts=counts,
        cases=[case for case in cases if case.is_disputed or case.ruling],
    )


def gold_documents(engine: Engine, gazetteer: Gazetteer, project: Project) -> Iterator[Document]:
    return (comparison.gold() for comparison in comparisons(engine, gazetteer, project))


def annotated_documents(
    engine: Engine, project: Project, annotator: str, *, with_suggestions: bool = False
) -> Iterator[Document]:
    """An annotator's documents. An undecided cluster has no link or, on request, one with no `review`."""
    if with_suggestions and project.switches.hide_suggestions:
        raise ForbiddenError("This project hides its suggestions.")
    strip = without_candidates if with_suggestions else without_suggestions
    with engine.connect() as connection:
        yield from (strip(copy.document) for copy in all_copies(connection, project.id, annotator))


def edit_log(engine: Engine, project: Project) -> Iterator[dict[str, object]]:
    """Every edit, oldest first, including those that were undone."""
    query = select(edits, documents.c.name).join(documents, documents.c.id == edits.c.document_id)
    with engine.connect() as connection:
        for row in connection.execute(query.where(edits.c.project_id == project.id).order_by(edits.c.id)):
            head = {"document": row.name, "who": row.who, "when": row.made_at, "undone": row.undone_at}
            yield head | msgspec.json.decode(row.action)
