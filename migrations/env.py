"""What Alembic runs for `geolinker.migrations.upgrade`."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table=f"alembic_{context.config.attributes['history']}",
)
with context.begin_transaction():
    context.run_migrations()
