"""Reading and writing an annotator's copy of a document."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, select, update

from geolinker.documents.model import Cluster, Document, Mention
from geolinker.names.folding import fold
from geolinker.web.refusals import MissingError, StaleError
from geolinker.web.review.clusters import decision_of, label_of
from geolinker.web.store.tables import as_json, clusters, copies, documents

STALE = "This document has changed in another tab, so the edit was not saved."
DOCUMENTS_A_BATCH = 200
_FOLDED_LENGTH = 200  # PostgreSQL limits the size of an index entry

_decode_cluster = msgspec.json.Decoder(Cluster).decode


class Copy(NamedTuple):
    document_id: int
    annotator: str
    revision: int
    document: Document

    @property
    def key(self) -> tuple[int, str]:
        return self.document_id, self.annotator


def load_copies(
    connection: Connection, project_id: int, document_ids: Collection[int], annotator: str | None = None
) -> list[Copy]:
    """The copies of these documents, in import order: one annotator's, or everybody's."""

    def chosen(table: Table) -> ColumnElement[bool]:
        of_documents = table.c.document_id.in_(document_ids)
        return of_documents if annotator is None else of_documents & (table.c.annotator == annotator)

    # Revisions are read first: an edit that lands between the two queries then fails the revision check.
    heads = connection.execute(
        select(copies, documents.c.body)
        .join(documents)
        .where(documents.c.project_id == project_id, chosen(copies))
        .order_by(copies.c.document_id, copies.c.annotator)
    ).all()
    members = defaultdict(list)
    bodies = select(clusters.c.document_id, clusters.c.annotator, clusters.c.body).where(chosen(clusters))
    for document_id, name, body in connection.execute(bodies.order_by(clusters.c.position)):
        members[document_id, name].append(_decode_cluster(body))
    return [
        Copy(
            head.document_id,
            head.annotator,
            head.revision,
            replace(
                msgspec.json.decode(head.body, type=Document),
                mentions=msgspec.json.decode(head.mentions, type=list[Mention]),
                clusters=members[head.document_id, head.annotator],
            ),
        )
        for head in heads
    ]


def load_copy(connection: Connection, project_id: int, document_id: int, annotator: str) -> Copy:
    for copy in load_copies(connection, project_id, [document_id], annotator):
        return copy
    raise MissingError(f"No such document is assigned to {annotator}.")


def all_copies(connection: Connection, project_id: int, annotator: str | None = None) -> Iterator[Copy]:
    query = select(documents.c.id).where(documents.c.project_id == project_id).order_by(documents.c.id)
    ids = connection.scalars(query).all()
    for start in range(0, len(ids), DOCUMENTS_A_BATCH):
        yield from load_copies(connection, project_id, ids[start : start + DOCUMENTS_A_BATCH], annotator)


def insert_copies(connection: Connection, project_id: int, new: list[Copy]) -> None:
    heads = [
        {**_key_columns(copy), "revision": copy.revision, "mentions": as_json(copy.document.mentions or [])}
        for copy in new
    ]
    if heads:
        connection.execute(insert(copies), heads)
    every = (_cluster_rows(project_id, copy, range(len(copy.document.clusters or ()))) for copy in new)
    if rows := [row for rows in every for row in rows]:
        connection.execute(insert(clusters), rows)


def save_copy(connection: Connection, project_id: int, old: Copy, document: Document) -> Copy:
    """Write what changed, or raise StaleError if someone else has written since `old` was read."""
    new = old._replace(revision=old.revision + 1, document=document)
    head = update(copies).filter_by(**_key_columns(old), revision=old.revision).values(revision=new.revision)
    if document.mentions != old.document.mentions:
        head = head.values(mentions=as_json(document.mentions or []))
    if connection.execute(head).rowcount != 1:
        raise StaleError(STALE)
    pairs = zip_longest(old.document.clusters or (), document.clusters or ())
    if changed := [position for position, (before, after) in enumerate(pairs) if before != after]:
        one_row = delete(clusters).filter_by(**_key_columns(old), position=bindparam("at"))
        connection.execute(one_row, [{"at": position} for position in changed])
    remaining = [position for position in changed if position < len(document.clusters or ())]
    if remaining:
        connection.execute(insert(clusters), list(_cluster_rows(project_id, new, remaining)))
    return new


def delete_copy(connection: Connection, copy: Copy) -> None:
    """Raises StaleError if its annotator has edited it since it was read."""
    if (
        connection.execute(delete(copies).filter_by(**_key_columns(copy), revision=copy.revision)).rowcount
        != 1
    ):
        raise StaleError(f"{copy.annotator} has just edited a document, so nothing was saved. Try again.")
    connection.execute(delete(clusters).filter_by(**_key_columns(copy)))


def folded_name(label: str) -> str:
    return fold(label).replace("\0", "")[:_FOLDED_LENGTH]


def _key_columns(copy: Copy) -> dict[str, Any]:
    return {"document_id": copy.document_id, "annotator": copy.annotator}


def _cluster_rows(project_id: int, copy: Copy, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
    mentions = copy.document.mentions_by_id()
    for position in positions:
        cluster = (copy.document.clusters or [])[position]
        yield {
            **_key_columns(copy),
            "position": position,
            "body": as_json(cluster),
            "project_id": project_id,
            "folded_name": folded_name(label_of(cluster, copy.document, mentions)),
            "confidence": (cluster.link and cluster.link.confidence) or 0.0,
            "decided": decision_of(cluster) is not None,
        }
