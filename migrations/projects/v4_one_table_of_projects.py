"""Review projects and event projects share one table. Each keeps the number that its address has."""

from contextlib import AbstractContextManager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "0004"
down_revision = "0003"

_EARLIER_TABLES = {"review": "review_projects", "events": "event_projects"}
_STORYLINES_OWNER = "event_storylines_project_id_fkey"
_MOVE_EVENT_PROJECTS = """
    INSERT INTO projects (kind, number, name, owner, created_at, team, frozen, hide_suggestions)
    SELECT 'events', id, name, owner, created_at, team, FALSE, FALSE FROM event_projects ORDER BY id
"""
_MOVE_STORYLINES = """
    UPDATE event_storylines SET project_id = (
        SELECT id FROM projects WHERE kind = 'events' AND number = event_storylines.project_id
    )
"""


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite" and connection.scalar(sa.text("PRAGMA foreign_keys")):
        raise RuntimeError("With foreign keys on, rebuilding a table would delete the rows that refer to it.")
    _create_counters(connection)
    _widen_review_projects()
    op.execute(_MOVE_EVENT_PROJECTS)
    with _altering("event_storylines") as storylines:
        storylines.drop_constraint(_STORYLINES_OWNER, type_="foreignkey")
    op.execute(_MOVE_STORYLINES)
    with _altering("event_storylines") as storylines:
        storylines.create_foreign_key(
            _STORYLINES_OWNER, "projects", ["project_id"], ["id"], ondelete="CASCADE"
        )
    op.drop_table("event_projects")


def _create_counters(connection: sa.Connection) -> None:
    """Each kind goes on from the last number that it gave out, though that project may be deleted."""
    counters = op.create_table(
        "project_counters",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("last_number", sa.Integer, nullable=False),
    )
    last_id = sa.text(
        "SELECT seq FROM sqlite_sequence WHERE name = :table"
        if connection.dialect.name == "sqlite"
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id')::regclass)"
    )
    for kind, table in _EARLIER_TABLES.items():
        last_number = connection.scalar(last_id, {"table": table}) or 0
        connection.execute(counters.insert().values(kind=kind, last_number=last_number))


def _widen_review_projects() -> None:
    op.rename_table("review_projects", "projects")
    op.add_column("projects", sa.Column("kind", sa.Text))
    op.add_column("projects", sa.Column("number", sa.Integer))
    op.add_column("projects", sa.Column("rule", sa.Text, nullable=False, server_default="paper"))
    op.add_column("projects", sa.Column("notices", sa.Text, nullable=False, server_default="[]"))
    op.execute("UPDATE projects SET kind = 'review', number = id")
    with _altering("projects") as projects:
        projects.alter_column("kind", nullable=False)
        projects.alter_column("number", nullable=False)
        projects.create_index("projects_by_address", ["kind", "number"], unique=True)


def _altering(table: str) -> AbstractContextManager[BatchOperations]:
    """SQLite rebuilds the table. Its foreign keys have no names, so they get those that PostgreSQL gives."""
    return op.batch_alter_table(
        table,
        table_kwargs={"sqlite_autoincrement": True},
        naming_convention={"fk": "%(table_name)s_%(column_0_name)s_fkey"},
    )
