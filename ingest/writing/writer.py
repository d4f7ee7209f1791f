"""A generation that is being written. Nobody sees it until it is whole."""

from collections.abc import Sequence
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
Parcel = Columns | Path  # rows to write, or a working file that holds them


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
    scratch: Path  # a working folder: see `held_folder`

    def prepare_empty(self) -> None:
        """Do the slow part of `start_empty` ahead of it. This may run in a fork."""

    def start_empty(self) -> None:
        """Begin a generation whose tables are all empty."""

    def prepare_copy(self) -> None:
        """Do the slow part of `start_with_base` ahead of it. This may run in a fork."""

    def start_with_base(self) -> None:
        """Begin a generation that has the current one's base layer, and nothing else."""

    def parcel(self, table: Table, columns: Columns) -> Parcel:
        """Do the slow part of `write` ahead of it. This may run in a fork."""

    def write(self, table: Table, columns: Parcel) -> None: ...

    def delete(self, table: Table, ids: Sequence[int] | None) -> None:
        """The rows with these ids, or else all."""

    def index(self, places: Table, footprints: Footprints) -> None:
        """Complete the indexes of a PLACE table, once these places' rows are written."""

    def unindex(self, places: Table, ids: Sequence[int]) -> None:
        """Take places out of those indexes, since they are gone. `index` moves those that stay."""

    def written(self) -> Queries:
        """Reads the generation as far as it has been written."""

    def publish(self) -> None:
        """Make this the current generation."""
