"""Alembic migrations, for the gazetteer and for review projects."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script.revision import ResolutionError
from alembic.util import CommandError
from sqlalchemy import Connection

from geolinker.errors import GeolinkerError

_FOLDER = Path(__file__).parent
_ONE_AT_A_TIME = threading.Lock()  # Alembic's `op` and `context` are globals


def upgrade(connection: Connection, history: str) -> None:
    """Apply the revisions in the folder named `history` that the database lacks. The caller commits.

    Each history has its own version table, `alembic_<history>`, so that two can share a database.
    """
    config = Config(attributes={"connection": connection, "history": history})
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    config.set_main_option("version_locations", str(_FOLDER / history).replace("%", "%%"))
    try:
        with _ONE_AT_A_TIME:
            command.upgrade(config, "head")
    except CommandError as error:
        if isinstance(error.__cause__, ResolutionError):
            message = (
                f"The {history} database was written by a newer release of geolinker. Upgrade geolinker."
            )
            raise GeolinkerError(message) from error
        raise
