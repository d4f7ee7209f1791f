"""What a run is asked to do. These values travel to its workers."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from geolinker.gazetteer.database import Locations


class LinkOptions(NamedTuple):
    """How to link. Most fields are those of `Linker` and `Linker.link`."""

    db: Locations = None
    model: Path | None = None
    tagger: str | None = None
    fallback: Literal["wikidata"] | None = None
    near: str | None = None
    within: str | None = None
    candidates: int = 0
    lang: str | None = None  # of the documents that state none
    relink: bool = False  # whether reviewed links are replaced too
    world: bool | None = None


class Columns(NamedTuple):
    """Which of a table's columns say what."""

    name: Hashable
    within: Sequence[Hashable] = ()  # hard limits, such as a country and a region
    type: Hashable = None  # LOC, FAC, LINE, or a kind in any words
    lat: Hashable = None
    lon: Hashable = None
    group_by: Hashable = None  # rows with one value here are each other's context
    sheet: str | None = None
