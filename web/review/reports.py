"""What a project hands out: its agreement figures, its documents and its edit log."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec
from sqlalchemy import Engine, select

from geolinker.agreement.annotators import agree
from geolinker.agreement.tables import Table, agreement_tables
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.web.progress import report
from geolinker.web.projects import Project
from geolinker.web.refusals import ForbiddenError
from geolinker.web.review.adjudication import Case, comparisons
from geolinker.web.review.clusters import without_suggestions
from geolinker.web.review.copies import all_copies
from geolinker.web.review.rows import with_rows_apart
from geolinker.web.store.tables import documents, edits


class AgreementReport(msgspec.Struct, omit_defaults=True):
    link_tables: list[Table]
    other_tables: list[Table]
    counts: dict[str, int]  # the cases of shared documents, by state
    cases: list[Case]  # those that are disputed or have a ruling
    lapsed_rulings: int = 0


def agreement_report(engine: Engine, gazetteer: Gazetteer, project: Project) -> AgreementReport:
    """Links count once two annotators have decided them, and mentions once both have finished the document.

    Until then a copy's mentions are those of the import, and would agree whoever had looked at them.
    """
    started: dict[str, list[Document]] = defaultdict(list)
    finished: dict[str, list[Document]] = defaultdict(list)
    counts, shown, lapsed = Counter[str](), [], 0
    for versions, finishers, cases, lapsed_rulings in comparisons(engine, gazetteer, project):
        if len(versions) < 2:
            continue
        counts.update(case.state for case in cases if any(side.clusters for side in case.sides.values()))
        shown += [case for case in cases if case.is_disputed or case.ruling]
        lapsed += lapsed_rulings
        for name, version in versions.items():
            if any(cluster.link for cluster in version.clusters or ()):
                started[name].append(version)
            if name in finishers and any(each.mentions for each in versions.values()):
                finished[name].append(version.without_links())
    report("Scoring the agreement")
    link_tables, other_tables = _link_tables(started, gazetteer)
    return AgreementReport(link_tables, other_tables + _mention_tables(finished), counts, shown, lapsed)


def _link_tables(
    annotations: dict[str, list[Document]], gazetteer: Gazetteer
) -> tuple[list[Table], list[Table]]:
    """The scores of links, and the tables that go with them."""
    if not _share_a_document(annotations):
        return [], []
    agreement = agree(annotations, gazetteer=gazetteer, only_links=True)
    tables = list(agreement_tables(agreement))
    links = [table for table in tables if table.title.startswith("Links")]
    # A project's links are usually all decided with suggestions or all without, which leaves one table empty.
    filled = [table for table in links if "(0 clusters)" not in table.title]
    return filled, [table for table in tables if table not in links] if filled else []


def _mention_tables(annotations: dict[str, list[Document]]) -> list[Table]:
    annotations = {name: its for name, its in annotations.items() if any(each.mentions for each in its)}
    if not _share_a_document(annotations):
        return []
    try:
        tables = agreement_tables(agree(annotations))
    except InputError:  # in the documents that two have finished, one of them has no mention
        return []
    return [table._replace(title=f"{table.title}, in finished documents") for table in tables]


def _share_a_document(annotations: dict[str, list[Document]]) -> bool:
    ids = [document.id for documents in annotations.values() for document in documents]
    return len(set(ids)) < len(ids)


def gold_documents(engine: Engine, gazetteer: Gazetteer, project: Project) -> Iterator[Document]:
    return (comparison.gold() for comparison in comparisons(engine, gazetteer, project))


def annotated_documents(
    engine: Engine, project: Project, annotator: str, *, with_suggestions: bool = False
) -> Iterator[Document]:
    """An annotator's documents. An undecided cluster has no link or, on request, one with no `review`."""
    if with_suggestions and project.switches.hide_suggestions:
        raise ForbiddenError("This project hides its suggestions.")
    with engine.connect() as connection:
        for copy in all_copies(connection, project.id, annotator):
            yield with_rows_apart(copy.document if with_suggestions else without_suggestions(copy.document))


def edit_log(engine: Engine, project: Project) -> Iterator[dict[str, object]]:
    """Every edit, oldest first, including those that were undone."""
    query = select(edits, documents.c.name).join(documents, documents.c.id == edits.c.document_id)
    with engine.connect() as connection:
        for row in connection.execute(query.where(edits.c.project_id == project.id).order_by(edits.c.id)):
            head = {"document": row.name, "who": row.who, "when": row.made_at, "undone": row.undone_at}
            yield head | msgspec.json.decode(row.action)
