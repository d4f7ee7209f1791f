"""What a store has to answer, and how a store's location is written."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from geolinker.errors import GazetteerError
from geolinker.gazetteer.manifest import GazetteerInfo
from geolinker.gazetteer.records import Box
from geolinker.gazetteer.schema import Table
from geolinker.kinds import Kind

_URL = re.compile(r"([A-Za-z][\w+]+)://")


class NoGazetteerError(GazetteerError):
    """Nothing has been ingested there yet."""

    def __init__(self, where: str) -> None:
        super().__init__(f"There is no gazetteer at {where}. Make one with `geolinker ingest`, or give --db.")


class Window(NamedTuple):
    """A box that does not cross the antimeridian, and the numbers of the kinds of place to find in it."""

    box: Box
    kinds: range

    def sides(self) -> list[float]:
        """Its extent in the three dimensions of the spatial index."""
        return [*map(float, self.box), self.kinds[0], self.kinds[-1]]


class Queries(Protocol):
    """What can be asked of one generation. `places` is the PLACE table of a layer."""

    def rows(self, table: Table, columns: Sequence[str], ids: Collection[int] | None = None) -> list[Any]:
        """The rows with these ids, or else all rows, in any order."""

    def points_in(self, places: Table, windows: Sequence[Window]) -> list[tuple[int, bytes, str]]:
        """At least each place whose point is in a window.

        The window's position, its entry and its main key.
        """

    def most_prominent(self, places: Table, windows: Sequence[Window], limit: int) -> list[bytes]:
        """The entries of the most prominent places whose point is in any window. Ties go to the lower id."""

    def most_prominent_shapes(self, places: Table, windows: Sequence[Window], limit: int) -> list[int]:
        """The ids of the most prominent places whose extent meets any window. Ties go to the lower id."""

    def shapes_meeting(
        self, places: Table, boxes: Sequence[Box], kinds: Collection[Kind]
    ) -> list[tuple[int, int]]:
        """At least each place of these kinds whose shape meets a box: the box's position, and its id."""


class Reader(Queries, Protocol):
    """One connection, for one thread at a time. Reads between `begin` and `end` see one generation."""

    def begin(self) -> GazetteerInfo: ...

    def end(self) -> None: ...

    def close(self) -> None: ...


def is_postgres(db: str | Path) -> bool:
    scheme = _URL.match(str(db))
    if scheme and scheme[1].partition("+")[0] not in ("postgresql", "postgres"):
        raise GazetteerError(f"A database is a file's path or a postgresql:// URL, not {scheme[0]}")
    return bool(scheme)


def without_password(location: str | Path) -> str:
    """A file's path or any URL, fit to print or store."""
    text = str(location)
    if not _URL.match(text):
        return text
    text = re.sub(r"(?i)([?&]\w*password=)[^&]*", r"\1***", text)
    return re.sub(r"(?s)^([^:]+://[^:/]*:).*@", r"\1***@", text)
