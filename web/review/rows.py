"""A table's rows as clusters. Merged rows are one cluster to decide, and stay apart in exports."""

from collections.abc import Collection
from typing import Any

import msgspec
from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document
from geolinker.linking.frames import Frame

ROW = "row"  # the field of a cluster that holds its cells, by their titles
# The field of a document of rows that says what its table's columns of areas hold. It is JSON text, since a
# page would round the ids in it.
FRAMES = "frames"
_MERGED = "merged_rows"


def cells_of(cluster: Cluster, document: Document) -> dict[str, Any] | None:
    """`geolinker link` writes a row as a document, with the cells beside its one cluster."""
    cells = cluster.extra.get(ROW, document.extra.get(ROW))
    return cells if isinstance(cells, dict) else None


def frames_in(field: object) -> tuple[Frame, ...] | None:
    """What a document has under FRAMES. None unless it is rows of an uploaded table."""
    try:
        return msgspec.json.decode(str(field), type=tuple[Frame, ...])
    except msgspec.DecodeError:
        return None


def merged_rows(cluster: Cluster) -> list[Cluster]:
    """The rows that were merged into a cluster, each as it was but with no link."""
    if _MERGED not in cluster.extra:
        return []
    try:
        return msgspec.convert(cluster.extra[_MERGED], list[Cluster])
    except msgspec.ValidationError:  # a user's own field of that name
        return []


def with_row_merged(kept: Cluster, other: Cluster) -> Cluster:
    """`kept`, remembering `other` if that is a row."""
    if ROW not in other.extra or other.mentions:
        return kept
    own, *theirs = split_rows(replace(other, link=None), {row.id for row in merged_rows(other)})
    return _with_rows(kept, [*merged_rows(kept), own, *theirs])


def split_rows(cluster: Cluster, leaving: Collection[str]) -> list[Cluster]:
    """The cluster without these merged rows or the names that they brought, and then each, with its link."""
    rows = merged_rows(cluster)
    parted = [replace(row, link=cluster.link) for row in rows if row.id in leaving]
    if not parted:
        return [cluster]
    brought = {name for row in parted for name in row.names}
    names = cluster.names[:1] + [name for name in cluster.names[1:] if name not in brought]
    return [
        _with_rows(replace(cluster, names=names), [row for row in rows if row.id not in leaving]),
        *parted,
    ]


def with_rows_apart(document: Document) -> Document:
    if not any(_MERGED in cluster.extra for cluster in document.clusters or ()):
        return document
    clusters = [
        part
        for cluster in document.clusters or ()
        for part in split_rows(cluster, {row.id for row in merged_rows(cluster)})
    ]
    return replace(document, clusters=clusters)


def _with_rows(cluster: Cluster, rows: list[Cluster]) -> Cluster:
    extra = {field: value for field, value in cluster.extra.items() if field != _MERGED}
    return replace(cluster, extra=extra | {_MERGED: msgspec.to_builtins(rows)} if rows else extra)
