"""The tables of the projects database. Their history is in `migrations/projects`."""

from datetime import UTC, datetime

import msgspec
from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()


def now() -> str:
    """The present, as the tables and the document format write it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def owned_by(parent: str) -> ForeignKey:
    return ForeignKey(parent, ondelete="CASCADE")


accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
    Column("created_at", Text, nullable=False),
)

tokens = Table(
    "account_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("account", Text, owned_by("accounts.name"), nullable=False),
    Column("purpose", Text, nullable=False),
    Column("created_at", Text, nullable=False),
)

projects = Table(
    "projects",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),  # projects.ProjectKind
    Column("number", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("team", Text, nullable=False),  # JSON: projects.Team
    # Of link review:
    Column("within", Text),
    Column("frozen", Boolean, nullable=False),
    Column("hide_suggestions", Boolean, nullable=False),
    # Of event annotation:
    Column("rule", Text, nullable=False, server_default="paper"),  # events.annotation.labels.Rule
    Column("notices", Text, nullable=False, server_default="[]"),  # JSON
    Index("projects_by_address", "kind", "number", unique=True),
    sqlite_autoincrement=True,
)

# No number is given out twice: a tab left open on a deleted project must not find another at its address.
project_counters = Table(
    "project_counters",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("last_number", Integer, nullable=False),
)

documents = Table(
    "review_documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer, owned_by("projects.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("body", Text, nullable=False),  # JSON: the document without its mentions and clusters
    Index("review_documents_by_project", "project_id"),
    sqlite_autoincrement=True,
)

# A table as it was uploaded, so that an export can give it back with nothing but the links added.
table_files = Table(
    "review_table_files",
    metadata,
    Column("project_id", Integer, owned_by("projects.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("choice", Text, nullable=False),  # JSON: table_files.TableChoice
    Column("content", LargeBinary, nullable=False),
)

# One annotator's own copy of a document's mentions and, in the next table, of its clusters.
copies = Table(
    "review_copies",
    metadata,
    Column("document_id", Integer, owned_by("review_documents.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("mentions", Text, nullable=False),  # JSON
    # It came with no cluster, and its annotator has yet to mark one or to confirm that there is none.
    Column("unread", Boolean, nullable=False, server_default=false()),
    Index("review_copies_unread", "annotator", "unread"),
)

clusters = Table(
    "review_clusters",
    metadata,
    Column("document_id", Integer, owned_by("review_documents.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),  # JSON: the cluster with its link, which holds URLs and no row id
    # The rest is derived, for the queue and for finding a name's other occurrences.
    Column("project_id", Integer, nullable=False),
    Column("folded_name", Text, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("decided", Boolean, nullable=False),
    Index("review_clusters_queue", "project_id", "annotator", "decided", "confidence"),
    Index("review_clusters_by_name", "project_id", "annotator", "folded_name"),
)

edits = Table(
    "review_edits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project_id", Integer, owned_by("projects.id"), nullable=False),
    Column("document_id", Integer, nullable=False),
    Column("who", Text, nullable=False),
    Column("made_at", Text, nullable=False),
    Column("action", Text, nullable=False),  # JSON: what was asked
    Column("reversal", Text, nullable=False),  # JSON: what undoes it
    Column("undone_at", Text),
    Index("review_edits_by_annotator", "project_id", "who", "id"),
)

# An adjudicator's answer for one case. Rows are only ever added: the newest of a key counts.
rulings = Table(
    "review_rulings",
    metadata,
    Column("document_id", Integer, owned_by("review_documents.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("made_at", Text, nullable=False),
    Column("body", Text, nullable=False),  # JSON: adjudication.Ruling, or null to withdraw one
)
