"""Reading and writing an annotator's copy of a document."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, select, update

from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.names.folding import fold
from geolinker.web.progress import report
from geolinker.web.refusals import MissingError, StaleError
from geolinker.web.review.clusters import decision_of, label_of
from geolinker.web.store.tables import as_json, clusters, copies, documents

T = TypeVar("T")

STALE = "This document has changed in another tab, so the edit was not saved."
_DOCUMENTS_A_BATCH = 100
_FOLDED_LENGTH = 200  # PostgreSQL limits the size of an index entry


class _BareLink(Link):
    # Under a name that no stored link has, so that the decoder passes over most of its bytes.
    candidates: None = msgspec.field(default=None, name="no candidates")


class _BareCluster(Cluster):
    link: _BareLink | None = None


_decode_cluster = msgspec.json.Decoder(Cluster).decode
_decode_bare = msgspec.json.Decoder(_BareCluster).decode


def _decode_bare_cluster(body: str) -> Cluster:
    bare = _decode_bare(body)
    cluster = Cluster(**asdict(bare))
    cluster.link = Link(**asdict(bare.link)) if bare.link else None
    return cluster


class Copy(NamedTuple):
    document_id: int
    annotator: str
    revision: int
    document: Document
    is_unread: bool = False  # it came with no cluster, and its annotator has not looked at it

    @classmethod
    def new(cls, document_id: int, annotator: str, document: Document) -> "Copy":
        return cls(document_id, annotator, 0, document, is_unread=not document.clusters)

    @property
    def is_finished(self) -> bool:
        return not self.is_unread and all(map(decision_of, self.document.clusters or ()))

    @property
    def key(self) -> tuple[int, str]:
        return self.document_id, self.annotator


def load_copies(
    connection: Connection,
    project_id: int,
    document_ids: Collection[int],
    annotator: str | None = None,
    *,
    bare: bool = False,
) -> list[Copy]:
    """The copies of these documents, in import order: one annotator's, or everybody's.

    `bare` leaves out the links' candidates, so such a copy is never to be saved.
    """
    decode = _decode_bare_cluster if bare else _decode_cluster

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
        members[document_id, name].append(decode(body))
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
            head.unread,
        )
        for head in heads
    ]


def load_copy(connection: Connection, project_id: int, document_id: int, annotator: str) -> Copy:
    for copy in load_copies(connection, project_id, [document_id], annotator):
        return copy
    raise MissingError(f"No such document is assigned to {annotator}.")


def all_copies(
    connection: Connection,
    project_id: int,
    annotator: str | None = None,
    *,
    purpose: str = "Reading documents",
) -> Iterator[Copy]:
    """For reports and exports, so with no candidates."""
    query = select(documents.c.id).where(documents.c.project_id == project_id).order_by(documents.c.id)
    ids = connection.scalars(query).all()
    for batch in in_batches(ids, purpose):
        yield from load_copies(connection, project_id, batch, annotator, bare=True)


def in_batches(items: Sequence[T], purpose: str) -> Iterator[Sequence[T]]:
    """As many documents at a time as one query takes, with progress reported."""
    for start in range(0, len(items), _DOCUMENTS_A_BATCH):
        report(purpose, start, len(items))
        yield items[start : start + _DOCUMENTS_A_BATCH]


def insert_copies(connection: Connection, project_id: int, new: Sequence[Copy]) -> None:
    heads = [
        {
            **_key_columns(copy),
            "revision": copy.revision,
            "mentions": as_json(copy.document.mentions or []),
            "unread": copy.is_unread,
        }
        for copy in new
    ]
    if heads:
        connection.execute(insert(copies), heads)
    every = (_cluster_rows(project_id, copy, range(len(copy.document.clusters or ()))) for copy in new)
    if rows := [row for rows in every for row in rows]:
        connection.execute(insert(clusters), rows)


def save_copy(
    connection: Connection, project_id: int, old: Copy, document: Document, *, is_unread: bool = False
) -> Copy:
    """Write what changed, or raise StaleError if someone else has written since `old` was read."""
    new = old._replace(revision=old.revision + 1, document=document, is_unread=is_unread)
    head = update(copies).filter_by(**_key_columns(old), revision=old.revision)
    head = head.values(revision=new.revision, unread=is_unread)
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
