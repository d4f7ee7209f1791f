"""Event annotation. `web/events/tables.py` says what the columns hold."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "event_projects",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("team", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "event_storylines",
        sa.Column("id", sa.Integer, primary_key=True),
        _parent("project_id", "event_projects"),
        sa.Column("body", sa.Text, nullable=False),
        sa.Index("event_storylines_by_project", "project_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "event_tasks",
        sa.Column("id", sa.Integer, primary_key=True),
        _parent("storyline_id", "event_storylines"),
        sa.Column("left_article", sa.Integer, nullable=False),
        sa.Column("right_article", sa.Integer, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Index("event_tasks_by_storyline", "storyline_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "event_sheets",
        _parent("task_id", "event_tasks"),
        sa.Column("annotator", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("saved_at", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("task_id", "annotator"),
    )
    op.create_table(
        "event_rulings",
        sa.Column("id", sa.Integer, primary_key=True),
        _parent("task_id", "event_tasks"),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("made_at", sa.Text, nullable=False),
        sa.Index("event_rulings_by_task", "task_id"),
    )


def _parent(column: str, table: str) -> sa.Column[int]:
    return sa.Column(column, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)
