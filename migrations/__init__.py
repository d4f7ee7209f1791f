"""Alembic migrations, for the gazetteer and for review projects."""
