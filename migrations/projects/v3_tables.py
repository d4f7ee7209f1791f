"""Uploaded tables are kept, a text with no cluster waits to be read, and merged rows keep their cells."""

import json
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_MARK_UNREAD = """
    UPDATE review_copies SET unread = TRUE
    WHERE NOT EXISTS (
        SELECT 1 FROM review_clusters AS cluster
        WHERE cluster.document_id = review_copies.document_id AND cluster.annotator = review_copies.annotator
    ) AND (document_id, annotator) NOT IN (SELECT document_id, who FROM review_edits WHERE undone_at IS NULL)
"""
_MERGES = """
    SELECT document_id, who, action, reversal FROM review_edits
    WHERE undone_at IS NULL AND action LIKE '{"do":"merge"%' ORDER BY id
"""
_OF_COPY = "document_id = :document AND annotator = :annotator"


def upgrade() -> None:
    project = sa.ForeignKey("review_projects.id", ondelete="CASCADE")
    op.create_table(
        "review_table_files",
        sa.Column("project_id", sa.Integer, project, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("choice", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.add_column("review_copies", sa.Column("unread", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(_MARK_UNREAD)
    op.create_index("review_copies_unread", "review_copies", ["annotator", "unread"])
    _restore_merged_rows(op.get_bind())


def _restore_merged_rows(connection: sa.Connection) -> None:
    """A merge used to drop one of the two rows, which then survived only in what undoes the edit."""
    for (document, annotator), rows_by_cluster in _rows_lost_in_merges(connection).items():
        copy = {"document": document, "annotator": annotator}
        stored = sa.text(f"SELECT position, body FROM review_clusters WHERE {_OF_COPY}")
        for position, body in connection.execute(stored, copy).all():
            cluster = json.loads(body)
            if rows := rows_by_cluster.get(cluster["id"]):
                cluster.setdefault("extra", {})["merged_rows"] = rows
                connection.execute(
                    sa.text(f"UPDATE review_clusters SET body = :body WHERE {_OF_COPY} AND position = :at"),
                    copy | {"at": position, "body": json.dumps(cluster)},
                )


def _rows_lost_in_merges(connection: sa.Connection) -> dict[tuple[int, str], dict[str, list[Any]]]:
    """By document and annotator, and then by the id of the cluster that took them in."""
    lost: dict[tuple[int, str], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for edit in connection.execute(sa.text(_MERGES)):
        merge, rows = json.loads(edit.action), lost[edit.document_id, edit.who]
        for _, cluster in json.loads(edit.reversal)[str(edit.document_id)]["clusters"]["insert"]:
            if cluster["id"] == merge["other"] and "row" in cluster.get("extra", {}):
                cluster.pop("link", None)
                rows[merge["cluster"]] += [cluster, *rows.pop(merge["other"], [])]
    return lost
