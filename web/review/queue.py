"""What is left for an annotator to do: the queue, a name's other occurrences, and progress."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, func, select

from geolinker.agreement.disagreements import Excerpt
from geolinker.documents.model import PlaceSummary, Tag
from geolinker.web.projects import Project
from geolinker.web.review.actions import MAX_OCCURRENCES
from geolinker.web.review.clusters import excerpt_of, find_cluster, label_of
from geolinker.web.review.copies import Copy, folded_name, load_copies, load_copy
from geolinker.web.review.rows import cells_of
from geolinker.web.store.tables import clusters, copies, documents

_OPENING_CHARACTERS = 60


class Progress(msgspec.Struct, omit_defaults=True):
    decided: int
    total: int
    unread: int = 0  # documents that came with no cluster, and are still to be looked at


class Waiting(msgspec.Struct):
    """An undecided cluster, or an unread document that has none.

    The last three fields are its suggestion, unless the project hides those.
    """

    document: int
    document_name: str
    cluster: str | None
    excerpt: Excerpt
    row: dict[str, Any] | None = None  # its cells, where it is a table's row
    tag: Tag | None = None
    place: PlaceSummary | None = None
    confidence: float | None = None


class DocumentProgress(msgspec.Struct):
    id: int
    name: str
    progress: Progress


def queue(
    connection: Connection, project: Project, annotator: str, limit: int, skip: Collection[int] = ()
) -> list[Waiting]:
    """The least certain first, and then the unread documents.

    With suggestions hidden, clusters come in text order, since that order would be a hint.
    """
    query = _undecided(project, annotator).where(clusters.c.document_id.not_in(skip))
    if not project.switches.hide_suggestions:
        query = query.order_by(clusters.c.confidence)
    rows = connection.execute(query.order_by(clusters.c.document_id, clusters.c.position).limit(limit)).all()
    waiting = _describe(connection, project, annotator, rows)
    if len(waiting) < limit:
        unread = _unread(project, annotator).where(documents.c.id.not_in(skip)).order_by(documents.c.id)
        ids = connection.scalars(unread.limit(limit - len(waiting))).all()
        waiting += map(_whole_document, load_copies(connection, project.id, ids, annotator))
    return waiting


def occurrences(
    connection: Connection, project: Project, annotator: str, document_id: int, cluster_id: str
) -> list[Waiting]:
    """The annotator's other undecided clusters of the same name."""
    document = load_copy(connection, project.id, document_id, annotator).document
    label = label_of(find_cluster(document, cluster_id), document, document.mentions_by_id())
    query = _undecided(project, annotator).where(clusters.c.folded_name == folded_name(label))
    query = query.order_by(clusters.c.document_id, clusters.c.position).limit(MAX_OCCURRENCES)
    found = _describe(connection, project, annotator, connection.execute(query).all())
    return [each for each in found if (each.document, each.cluster) != (document_id, cluster_id)]


def progress_of(connection: Connection, project: Project, annotator: str) -> Progress:
    query = select(*_counts()).where(clusters.c.project_id == project.id, clusters.c.annotator == annotator)
    decided, total = connection.execute(query).one()
    unread = connection.scalar(select(func.count()).select_from(_unread(project, annotator).subquery()))
    return Progress(decided, total, unread or 0)


def assigned_documents(
    connection: Connection, project: Project, annotator: str, *, offset: int, limit: int
) -> list[DocumentProgress]:
    own = (clusters.c.document_id == copies.c.document_id) & (clusters.c.annotator == annotator)
    query = (
        select(documents.c.id, documents.c.name, *_counts(), copies.c.unread)
        .select_from(documents.join(copies).outerjoin(clusters, own))
        .where(documents.c.project_id == project.id, copies.c.annotator == annotator)
        .group_by(documents.c.id, copies.c.unread)
        .order_by(documents.c.id)
    )
    rows = connection.execute(query.offset(offset).limit(limit))
    return [
        DocumentProgress(key, name, Progress(decided, total, int(unread)))
        for key, name, decided, total, unread in rows
    ]


def _counts() -> tuple[Any, Any]:
    return func.count().filter(clusters.c.decided), func.count(clusters.c.decided)


def _undecided(project: Project, annotator: str) -> Select[Any, Any]:
    query = select(clusters.c.document_id, clusters.c.position)
    return query.filter_by(project_id=project.id, annotator=annotator, decided=False)


def _unread(project: Project, annotator: str) -> Select[Any]:
    # A subquery, so that the few unread copies lead the search and not the project's many documents.
    unread = select(copies.c.document_id).filter_by(annotator=annotator, unread=True)
    return select(documents.c.id).where(documents.c.id.in_(unread), documents.c.project_id + 0 == project.id)


def _whole_document(copy: Copy) -> Waiting:
    text = copy.document.text or ""
    opening = text[:_OPENING_CHARACTERS] + ("…" if len(text) > _OPENING_CHARACTERS else "")
    return Waiting(copy.document_id, copy.document.id, None, Excerpt("", copy.document.id, f": {opening}"))


def _describe(
    connection: Connection, project: Project, annotator: str, rows: Sequence[Row[Any, Any]]
) -> list[Waiting]:
    loaded = load_copies(connection, project.id, {row.document_id for row in rows}, annotator)
    by_id = {copy.document_id: (copy.document, copy.document.mentions_by_id()) for copy in loaded}
    described = []
    for document_id, position in rows:
        document, mentions = by_id[document_id]
        # A slice, since another tab may have removed the cluster after the first query.
        for cluster in (document.clusters or [])[position : position + 1]:
            excerpt = excerpt_of(document, [mentions[member] for member in cluster.mentions], cluster)
            waiting = Waiting(document_id, document.id, cluster.id, excerpt, cells_of(cluster, document))
            if (link := cluster.link) and not project.switches.hide_suggestions:
                waiting.tag, waiting.place, waiting.confidence = link.tag, link.place, link.confidence
            described.append(waiting)
    return described
