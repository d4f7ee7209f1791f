"""Accounts and review projects. `web/store/tables.py` says what the columns hold."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_accounts()
    _create_projects()
    _create_work()


def _create_accounts() -> None:
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text, primary_key=True),
        *_required(password_hash=sa.Text, is_admin=sa.Boolean, created_at=sa.Text),
    )
    op.create_table(
        "account_tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("account", sa.Text, sa.ForeignKey("accounts.name", ondelete="CASCADE"), nullable=False),
        *_required(purpose=sa.Text, created_at=sa.Text),
    )


def _create_projects() -> None:
    op.create_table(
        "review_projects",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(name=sa.Text, owner=sa.Text, created_at=sa.Text, team=sa.Text),
        sa.Column("within", sa.Text),
        *_required(frozen=sa.Boolean, hide_suggestions=sa.Boolean),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "review_documents",
        sa.Column("id", sa.Integer, primary_key=True),
        _project_id(),
        *_required(name=sa.Text, body=sa.Text),
        sa.Index("review_documents_by_project", "project_id"),
        sqlite_autoincrement=True,
    )


def _create_work() -> None:
    op.create_table(
        "review_copies",
        _document_id(),
        sa.Column("annotator", sa.Text, primary_key=True),
        *_required(revision=sa.Integer, mentions=sa.Text),
    )
    op.create_table(
        "review_clusters",
        _document_id(),
        sa.Column("annotator", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        *_required(body=sa.Text, project_id=sa.Integer, folded_name=sa.Text),
        *_required(confidence=sa.Float, decided=sa.Boolean),
        sa.Index("review_clusters_queue", "project_id", "annotator", "decided", "confidence"),
        sa.Index("review_clusters_by_name", "project_id", "annotator", "folded_name"),
    )
    op.create_table(
        "review_edits",
        sa.Column("id", sa.Integer, primary_key=True),
        _project_id(),
        *_required(document_id=sa.Integer, who=sa.Text, made_at=sa.Text, action=sa.Text, reversal=sa.Text),
        sa.Column("undone_at", sa.Text),
        sa.Index("review_edits_by_annotator", "project_id", "who", "id"),
    )
    op.create_table(
        "review_rulings",
        _document_id(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *_required(key=sa.Text, who=sa.Text, made_at=sa.Text, body=sa.Text),
    )


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, column_type, nullable=False) for name, column_type in types.items()]


def _project_id() -> sa.Column[int]:
    parent = sa.ForeignKey("review_projects.id", ondelete="CASCADE")
    return sa.Column("project_id", sa.Integer, parent, nullable=False)


def _document_id() -> sa.Column[int]:
    parent = sa.ForeignKey("review_documents.id", ondelete="CASCADE")
    return sa.Column("document_id", sa.Integer, parent, primary_key=True)
