"""The tables of event annotation. Their history is in `migrations/projects`."""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from geolinker.web.store.tables import metadata, owned_by

storylines = Table(
    "event_storylines",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer, owned_by("projects.id"), nullable=False),
    Column("body", Text, nullable=False),  # JSON: events.corpus.Storyline
    Index("event_storylines_by_project", "project_id"),
    sqlite_autoincrement=True,
)

# Two articles of a storyline, by their positions in it.
tasks = Table(
    "event_tasks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("storyline_id", Integer, owned_by("event_storylines.id"), nullable=False),
    Column("left_article", Integer, nullable=False),
    Column("right_article", Integer, nullable=False),
    Column("title", Text, nullable=False),
    Index("event_tasks_by_storyline", "storyline_id"),
    sqlite_autoincrement=True,
)

# One annotator's work on a task. It counts as votes once it is finished. At revision 0 it has no body.
sheets = Table(
    "event_sheets",
    metadata,
    Column("task_id", Integer, owned_by("event_tasks.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("body", Text, nullable=False),  # JSON: events.annotation.votes.Task
    Column("saved_at", Text, nullable=False),
)

# Rows are only ever added: the newest on a pair counts.
rulings = Table(
    "event_rulings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("task_id", Integer, owned_by("event_tasks.id"), nullable=False),
    Column("body", Text, nullable=False),  # JSON: events.annotation.votes.Ruling
    Column("made_at", Text, nullable=False),
    Index("event_rulings_by_task", "task_id"),
)
