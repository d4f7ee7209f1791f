"""A gazetteer's places, to draw from as a writer would, and the same gazetteer with gaps."""

import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import numpy.typing as npt
from scipy.spatial import KDTree

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Box, Circle, Entries, Place, Trait
from geolinker.linking.geometry import positions
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.indexing import IndexName, Role, index_names

# How often a text mentions a place of each kind, and how many people live in it where no tag says.
_INTEREST = {
    Kind.STATION: 5, Kind.AIRPORT: 10, Kind.CASTLE: 6, Kind.MUSEUM: 4, Kind.ZOO: 6, Kind.ATTRACTION: 3,
    Kind.TEMPLE: 2, Kind.SHRINE: 1, Kind.CHURCH: 2, Kind.UNIVERSITY: 4, Kind.SQUARE: 3, Kind.ISLAND: 6,
    Kind.LAKE: 3, Kind.MOUNTAIN: 2, Kind.RIVER: 3, Kind.SEA: 30, Kind.REGION: 10, Kind.CONTINENT: 3000,
    Kind.BEACH: 3, Kind.RAILWAY: 2, Kind.HOTEL: 1.5, Kind.RESTAURANT: 0.4, Kind.SHOP: 0.3, Kind.OFFICE: 0.3,
    Kind.STOP: 0.08, Kind.PARKING: 0.05, Kind.ENTRANCE: 0.03, Kind.SIGN: 0.02, Kind.JUNCTION: 0.1,
    Kind.BUS_ROUTE: 0.1, Kind.OTHER_AREA: 0.2, Kind.OTHER_LINE: 0.1, Kind.LOCALITY: 0.4,
}  # fmt: skip
_USUAL_POPULATION = {
    Kind.COUNTRY: 5e6, Kind.STATE: 1e6, Kind.COUNTY: 2e4, Kind.MUNICIPALITY: 1e4, Kind.CITY: 1e5,
    Kind.TOWN: 1e4, Kind.VILLAGE: 1500, Kind.SUBURB: 5000, Kind.NEIGHBOURHOOD: 400, Kind.HAMLET: 300,
}  # fmt: skip
_SETTLEMENTS = (Kind.MUNICIPALITY, Kind.CITY, Kind.TOWN, Kind.VILLAGE)


class Region:
    def __init__(self, db: Path) -> None:
        self.db = db
        with Gazetteer(db) as gazetteer:
            self.places = gazetteer.in_box(Box(-180, -90, 180, 90), limit=10**7)
            self.tags = gazetteer.tags(place.id for place in self.places)
        self._interest = np.array([self._interest_in(place) for place in self.places])
        # A writer's home town is less often a famous one than the places that are named in passing.
        self._cumulative = {
            power: list(accumulate((self._interest**power).tolist())) for power in (0.5, 0.7, 1, 1.4)
        }
        self._tree = KDTree(_positions(self.places))
        self._namesakes: dict[str, list[Place]] = defaultdict(list)
        for place in self.places:
            self._namesakes[core_of(place.name)].append(place)

    def population(self, place: Place) -> float:
        stated = self.tags[place.id].get("population", "")
        return float(stated) if stated.isdigit() and int(stated) else _USUAL_POPULATION.get(place.kind, 0)

    def keys_of(self, place: Place) -> list[IndexName]:
        return [key for key in index_names(self.tags[place.id], place.kind) if not key.generic]

    @cached_property
    def places_by_role(self) -> dict[Role, list[Place]]:
        """A sample of the places that have a name of each of the rarer roles."""
        found: dict[Role, list[Place]] = defaultdict(list)
        for place in self.places[:: 1 + len(self.places) // 60_000]:
            for role in {Role(key.role) for key in self.keys_of(place)}:
                if Role.TRANSLATION <= role <= Role.CODE:
                    found[role].append(place)
        return {role: found[role] for role in sorted(found)}

    @cached_property
    def named_after_towns(self) -> list[Place]:
        things = (place for place in self.places if place.kind >= Kind.STATION)
        return [
            place for place in things if not split_generic(fold(place.name))[1] and self.lower_namesake(place)
        ]

    def draw(self, random: Random, power: float = 1) -> Place:
        return random.choices(self.places, cum_weights=self._cumulative[power])[0]

    def draw_near(self, random: Random, centre: Place, among: int, count: int) -> list[Place]:
        _, nearest = self._tree.query(_positions([centre])[0], k=min(among, len(self.places)))
        chosen = random.choices(nearest.tolist(), self._interest[nearest].tolist(), k=count)
        return [self.places[index] for index in dict.fromkeys(chosen)]

    def km_to(self, place: Place) -> float:
        return float(self._tree.query(_positions([place])[0])[0])

    def divisions_of(self, place: Place) -> list[Place]:
        found = []
        for depth, name in enumerate(place.divisions, 1):
            outer = place.divisions[depth:]
            found += [
                p for p in self._namesakes.get(core_of(name), ()) if p.name == name and p.divisions == outer
            ][:1]
        return found

    def lower_namesake(self, place: Place) -> Place | None:
        """The town that the bare name of a division or a facility means, as "Nara" means the city."""
        if place.kind >= Kind.STATION:
            towns = [
                town
                for town in self._beside(core_of(place.name), place)
                if Kind.MUNICIPALITY <= town.kind <= Kind.NEIGHBOURHOOD
            ]
            return max(towns, key=self.population, default=None)
        if not Kind.STATE <= place.kind <= Kind.MUNICIPALITY:
            return None
        least = self.population(place) * (0.1 if place.kind == Kind.STATE else 0.01)
        towns = [
            town
            for town in self._namesakes[core_of(place.name)]
            if town.kind in _SETTLEMENTS and place.name in town.divisions and self.population(town) >= least
        ]
        return max(towns, key=self.population, default=None)

    def fitting_namesake(self, place: Place) -> Place | None:
        """The park that "Stanley Park" means, rather than the district or the stop of that name."""
        core, sense = split_generic(fold(place.name))
        if not sense or place.kind in sense.kinds | sense.loose_kinds or place.kind in (Kind.CITY, Kind.TOWN):
            return None
        return next(
            (other for other in self._beside(core, place) if other.kind in sense.kinds | sense.loose_kinds),
            None,
        )

    def has_place_like(self, name: str) -> bool:
        """Whether a made-up name happens to be a real one."""
        core, sense = split_generic(fold(name))
        kinds = sense.kinds | sense.loose_kinds if sense else ()
        return any(place.kind in kinds for place in self._namesakes.get(core, ()))

    def _beside(self, core: str, place: Place) -> list[Place]:
        namesakes = self._namesakes.get(core, ())
        return [
            other for other in namesakes if abs(other.lat - place.lat) + abs(other.lon - place.lon) < 0.15
        ]

    def _interest_in(self, place: Place) -> float:
        tags = self.tags[place.id]
        if place.kind in _USUAL_POPULATION:
            return float((self.population(place) / 1000) ** 0.8 * (0.3 if place.kind == Kind.COUNTY else 1))
        return _INTEREST.get(place.kind, 1) * (6 if "wikidata" in tags or "wikipedia" in tags else 1)


def core_of(name: str) -> str:
    return split_generic(fold(name))[0]


def _positions(places: Sequence[Place]) -> npt.NDArray[np.float32]:
    entries = np.zeros(len(places), ENTRY)
    entries["lat"], entries["lon"] = [place.lat for place in places], [place.lon for place in places]
    return positions(entries).T.astype(np.float32)


class Gaps:
    """Which places are removed, which keep only their main name, and which lose all signs of prominence."""

    def __init__(self, region: Region, seed: int) -> None:
        self.removed: set[int] = set()
        self.renamed: set[int] = set()
        self.bare: set[int] = set()
        for place in region.places:
            # A place and its twin on the same spot go together, or the twin would be a right answer.
            cell = round(place.lat * 4), round(place.lon * 4)
            spot = f"{seed} {core_of(place.name)} {place.kind.place_class} {cell[0]} {cell[1]}"
            draw = zlib.crc32(spot.encode()) * 2654435761 % 2**32 / 2**32
            size = math.log10(max(region.population(place), 1000))
            if draw < (max(0.15 - 0.05 * (size - 3), 0.02) if place.kind.place_class == "LOC" else 0.28):
                self.removed.add(place.id)
            elif draw > 0.85 and size < 5:
                self.renamed.add(place.id)
            elif draw > 0.7:
                self.bare.add(place.id)


class GazetteerWithGaps(Gazetteer):
    def __init__(self, db: Path, gaps: Gaps) -> None:
        super().__init__(db)
        self._removed, self._renamed, self._bare = (
            np.array(sorted(ids | {2**62})) for ids in (gaps.removed, gaps.renamed, gaps.bare)
        )

    def entries(self, keys: Sequence[str]) -> tuple[Entries, npt.NDArray[np.int64]]:
        entries, counts = super().entries(keys)
        is_bare = _among(self._bare, entries)
        entries["population"][is_bare] = entries["languages"][is_bare] = 0
        entries["flags"][is_bare] &= Trait.DIVISION.value
        entries["parents"][is_bare & (entries["place"] % 7 < 4)] = 0  # as in an extract without boundaries
        kept, counts = self._kept(entries, counts)
        return entries[kept], counts

    def around(
        self, circles: Sequence[Circle], limit: int
    ) -> tuple[Entries, npt.NDArray[np.int64], list[str]]:
        entries, counts, keys = super().around(circles, limit)
        kept, counts = self._kept(entries, counts)
        return entries[kept], counts, [keys[row] for row in kept]

    def _kept(
        self, entries: Entries, counts: npt.NDArray[np.int64]
    ) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.int64]]:
        removed, renamed = _among(self._removed, entries), _among(self._renamed, entries)
        kept = (~removed & ~(renamed & (entries["role"] != Role.MAIN))).nonzero()[0]
        return kept, np.bincount(np.arange(len(counts)).repeat(counts)[kept], minlength=len(counts))


def _among(sorted_ids: npt.NDArray[np.int64], entries: Entries) -> npt.NDArray[np.bool_]:
    return np.asarray(sorted_ids[sorted_ids.searchsorted(entries["place"])] == entries["place"])
