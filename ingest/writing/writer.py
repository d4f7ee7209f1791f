"""A generation that is being written. Nobody sees it until it is whole."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats, Indexes
from geolinker.errors import GazetteerError
from geolinker.gazetteer.schema import Columns, Table
from geolinker.gazetteer.store import Queries, without_password

# What a gazetteer of format 1 held besides its manifest. An upgrade may drop these, and no table of a user's.
FORMAT_1_TABLES = ("archive", "place", "reference", "name", "gram", "tile", "tile_content", "tile_box")


class BusyError(GazetteerError):
    def __init__(self, db: str | Path) -> None:
        super().__init__(
            f"Another ingest or update is writing {without_password(db)}. Try again when it ends."
        )


class Footprints(NamedTuple):
    """Where the places of a layer are, as parallel arrays."""

    ids: Indexes
    kinds: npt.NDArray[np.uint8]
    boxes: Floats  # rows of west, south, east and north, around each one's shape and point


class Writer(Protocol):
    scratch: Path  # an empty folder, removed afterwards

    def start_empty(self) -> None:
        """Begin a generation whose tables are all empty."""

    def start_with_base(self) -> None:
        """Begin a generation that has the current one's base layer, and nothing else."""

    def write(self, table: Table, columns: Columns) -> None: ...

    def index(self, places: Table, footprints: Footprints) -> None:
        """Complete the indexes of a PLACE table, once its rows are written."""

    def written(self) -> Queries:
        """Reads the generation as far as it has been written."""

    def publish(self) -> None:
        """Make this the current generation."""


@contextmanager
def held_folder(folder: Path) -> Iterator[Path]:
    """Hold a scratch folder, emptied of what a killed ingest left in it, and then remove it.

    Raises BlockingIOError or FileNotFoundError if another process holds it.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise BlockingIOError  # its holder removed it, and a third process has made it anew
        try:
            for left in folder.iterdir():
                left.unlink()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.close(descriptor)
