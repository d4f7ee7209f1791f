"""An event project keeps its rule for partial links, and what its import left out."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("event_projects", sa.Column("rule", sa.Text, nullable=False, server_default="paper"))
    op.add_column("event_projects", sa.Column("notices", sa.Text, nullable=False, server_default="[]"))
