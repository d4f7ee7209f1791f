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
    names_in: str | None = None
    corrections: tuple[Path, ...] = ()  # tables of them, of which the later ones lead
    encoding: str | None = None  # of inputs and corrections that are not Unicode

    @property
    def files(self) -> list[Path]:
        """Those that each worker reads, besides the gazetteer."""
        return [*filter(None, [self.model]), *self.corrections]


class Columns(NamedTuple):
    """Which of a table's columns say what. Each is a title, or a number from 1."""

    name: Hashable | list[Hashable] = None  # several are joined; with none, the obvious one is taken
    within: Sequence[Hashable] = ()  # hard limits, such as a country and a region
    type: Hashable = None  # LOC, FAC, LINE, or a kind in any words
    lat: Hashable = None
    lon: Hashable = None
    group_by: Hashable = None  # rows with one value here are each other's context
    sheet: str | None = None
    point: Hashable = None  # a latitude and a longitude in one cell
    text: Hashable = None  # raw texts, in place of names
    header_row: int | None = None  # its line, or NO_HEADER; unset, it is found

    @property
    def names(self) -> list[Hashable]:
        return self.name if isinstance(self.name, list) else [] if self.name is None else [self.name]

    @property
    def wanted(self) -> list[Hashable]:
        others = (self.text, *self.within, self.type, self.lat, self.lon, self.point, self.group_by)
        return [*self.names, *(column for column in others if column is not None)]
