"""How an ingest or an update tells what it is doing, and what it did."""

from collections.abc import Callable
from typing import NamedTuple

from geolinker.gazetteer.manifest import GazetteerInfo

# Called with what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]


class Summary(NamedTuple):
    """The gazetteer after an ingest or update, whether it changed, and what else its user should know."""

    info: GazetteerInfo
    changed: bool
    notes: list[str]
