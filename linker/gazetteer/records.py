"""The values that a gazetteer hands out."""

from enum import IntFlag
from typing import NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.documents.kinds import Kind
from geolinker.documents.model import PlaceSummary

PARENT_SLOTS = 5

# One name of one place, with all that ranking needs, so that only the winners' rows are ever fetched.
ENTRY = np.dtype(
    [
        ("place", "<i8"),  # Place.id
        ("lat", "<f4"),
        ("lon", "<f4"),
        ("radius", "<f2"),  # km from the point that cover most of the place; 0 for a node
        ("country", "S2"),  # ISO 3166-1 alpha-2, or empty
        ("parents", "<u4", (PARENT_SLOTS,)),  # `short_id` of its divisions, largest first, padded with 0
        ("kind", "u1"),
        ("population", "u1"),  # round(10 * log10(population)), or 0
        ("languages", "u1"),  # how many languages name it
        ("flags", "u1"),  # Trait
        ("role", "u1"),  # these three are those of the IndexName
        ("generic", "u1"),
        ("spelling", "<u2"),
    ]
)
Entries = npt.NDArray[np.void]


class Trait(IntFlag):
    WIKI = 1  # it has a wikidata or wikipedia tag of its own
    CAPITAL = 2  # of a country or a first-level division
    DIVISION = 4  # other places may lie in it
    FORMER = 8  # disused, demolished or only planned
    OWN = 16  # from the user's own list
    CHAIN = 32  # a branch of a brand
    NOTED = 64  # also tagged as an attraction or as heritage


def short_id(place_ids: npt.NDArray[np.int64]) -> npt.NDArray[np.uint32]:
    """The form in which `ENTRY["parents"]` holds a place's id."""
    return (place_ids % 4294967291 + 1).astype(np.uint32)


_KIND_PROMINENCE = np.full(256, 10.0)
_KIND_PROMINENCE[: Kind.STATION] = 25
_KIND_PROMINENCE[Kind.CONTINENT : Kind.HAMLET] = 110, 100, 70, 50, 45, 65, 50, 35
_KIND_PROMINENCE[[Kind.STATION, Kind.AIRPORT, Kind.CASTLE, Kind.MUSEUM, Kind.UNIVERSITY, Kind.RIVER]] = 25
_KIND_PROMINENCE[[Kind.STOP, Kind.PARKING, Kind.ENTRANCE, Kind.SIGN, Kind.OTHER_AREA, Kind.OTHER_LINE]] = 0


def prominence(entries: Entries) -> npt.NDArray[np.float64]:
    """A rough order of how well known places are, for listing them. Ranking weighs these signs itself."""
    flags = entries["flags"]
    signs = 15 * (flags & Trait.WIKI > 0) + 10 * (flags & (Trait.CAPITAL | Trait.NOTED) > 0)
    score: npt.NDArray[np.float64] = _KIND_PROMINENCE[entries["kind"]] + signs
    score += entries["population"] / 2 + np.minimum(entries["languages"], 20)
    return score


class Place(msgspec.Struct, frozen=True):
    """One real place: a URL group. Its id derives from `url`, so it is the same in every build."""

    id: int
    url: str
    same_urls: tuple[str, ...]
    name: str
    kind: Kind
    lat: float
    lon: float
    country_code: str | None
    divisions: tuple[str, ...]  # names, smallest first
    wikidata: str | None

    def summary(self) -> PlaceSummary:
        return PlaceSummary(
            self.name, self.kind.label, self.country_code, list(self.divisions), self.wikidata
        )


class Box(NamedTuple):
    """In degrees. Across the antimeridian, `west` is greater than `east`."""

    west: float
    south: float
    east: float
    north: float


class Circle(NamedTuple):
    """An area to search, for places of these kinds, or of any kind if there are none."""

    lat: float
    lon: float
    km: float
    kinds: tuple[Kind, ...] = ()
