"""The values that a gazetteer hands out."""

import math
from enum import IntFlag
from typing import NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Mask
from geolinker.documents.model import PlaceSummary
from geolinker.kinds import LOCATIONS, Kind, kinds

PARENT_SLOTS = 5

# One name of one place, with all that ranking needs, so that only the winners' rows are ever fetched.
ENTRY = np.dtype(
    [
        ("place", "<i8"),  # Place.id
        ("lat", "<f4"),
        ("lon", "<f4"),
        ("identity", "<u4"),  # the same in every layer that has the place: see `identity_of`
        ("parents", "<u4", (PARENT_SLOTS,)),  # the identities of its divisions, largest first, padded with 0
        ("radius", "<f2"),  # km from the point that cover most of the place; 0 for a node
        ("country", "S2"),  # ISO 3166-1 alpha-2, or empty
        ("other_country", "S2"),  # one across the border that it lies on, its sovereign, or a claimant
        ("flags", "<u2"),  # Trait
        ("kind", "u1"),
        ("population", "u1"),  # see `population_level`
        ("languages", "u1"),  # how many languages name it
        ("role", "u1"),  # these three are those of the IndexName
        ("spelling", "<u2"),
        ("generic", "u1"),
        ("padding", "u1"),
    ]
)
NAME_FIELDS = ("role", "spelling", "generic")
Entries = npt.NDArray[np.void]

_LARGEST_32_BIT_PRIME = 4_294_967_291
LEVELS_PER_TENFOLD = 10


class Trait(IntFlag):
    WIKI = 1  # it has a wikidata or wikipedia tag of its own
    CAPITAL = 2  # of a country or a first-level division
    DIVISION = 4  # other places may lie in it
    FORMER = 8  # disused, demolished or only planned
    OWN = 16  # from the user's own list
    CHAIN = 32  # a branch of a brand
    NOTED = 64  # also tagged as an attraction or as heritage
    WORLD = 128  # from the built-in world
    ALIAS = 256  # only a name that the user gave to the place with this id, which another layer may have
    OUTSIDE = 512  # its extract holds no more than its edge, and its point is the world's
    NATIONAL_CAPITAL = 1024
    ADRIFT = 2048  # known only from a stretch of its outline, so that nothing says where it lies


def has_trait(entries: Entries, traits: Trait) -> Mask:
    """Which entries have any of these traits."""
    return np.asarray(entries["flags"] & traits.value > 0)


def identity_of(place_ids: npt.NDArray[np.int64]) -> npt.NDArray[np.uint32]:
    """A short form of each id, which is never 0. The twin of a place of the world takes that place's."""
    return (place_ids % _LARGEST_32_BIT_PRIME + 1).astype(np.uint32)


def population_level(people: float) -> int:
    """A population on the logarithmic scale of an entry, where 0 means unknown."""
    return round(LEVELS_PER_TENFOLD * math.log10(max(people, 1)))


def _prominence_of_kinds() -> npt.NDArray[np.float64]:
    by_kind = (
        dict.fromkeys(Kind, 10)
        | dict.fromkeys(LOCATIONS | kinds("station airport castle museum university river"), 25)
        | dict.fromkeys(kinds("stop parking entrance sign other_area other_line"), 0)
        | {Kind.CONTINENT: 110, Kind.COUNTRY: 100, Kind.STATE: 70, Kind.COUNTY: 50}
        | {Kind.MUNICIPALITY: 45, Kind.CITY: 65, Kind.TOWN: 50, Kind.VILLAGE: 35}
    )
    table = np.zeros(BYTE_VALUES)
    table[list(by_kind)] = list(by_kind.values())
    return table


_KIND_PROMINENCE = _prominence_of_kinds()


def prominence(entries: Entries) -> npt.NDArray[np.float64]:
    """A rough order of how well known places are, for listing them. Ranking weighs these signs itself."""
    signs = 15 * has_trait(entries, Trait.WIKI) + 10 * has_trait(entries, Trait.CAPITAL | Trait.NOTED)
    score: npt.NDArray[np.float64] = _KIND_PROMINENCE[entries["kind"]] + signs
    score += entries["population"] / 2 + np.minimum(entries["languages"], 20)
    return score


class Place(msgspec.Struct, frozen=True):
    """One real place: a URL group. Its id derives from its data, so it is the same in every build."""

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

    def halves(self) -> list["Box"]:
        """The box, or its two parts if it crosses the antimeridian."""
        return [self] if self.west <= self.east else [self._replace(east=180), self._replace(west=-180)]

    def holds(self, entries: Entries) -> Mask:
        west, south, east, north = np.array(self, entries["lat"].dtype)
        lat, lon = entries["lat"], entries["lon"]
        across = (lon >= west) & (lon <= east) if west <= east else (lon >= west) | (lon <= east)
        return np.asarray(across & (lat >= south) & (lat <= north))


EVERYWHERE = Box(-180, -90, 180, 90)


class Circle(NamedTuple):
    """An area to search, for places of these kinds, or of any kind if there are none."""

    lat: float
    lon: float
    km: float
    kinds: tuple[Kind, ...] = ()


class Point(NamedTuple):
    lat: float
    lon: float
