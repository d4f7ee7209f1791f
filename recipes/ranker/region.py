"""A gazetteer's places, to draw from as a writer would."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import numpy.typing as npt
from scipy.spatial import KDTree

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, EVERYWHERE, LEVELS_PER_TENFOLD, Place, Trait, has_trait
from geolinker.kinds import FACILITIES, LOCAL_DIVISIONS, LOCATIONS, SETTLEMENTS, Kind, kinds
from geolinker.linking.geometry import positions
from geolinker.linking.plain_odds import LEAST_SHARE_OF_COUNTY, LEAST_SHARE_OF_STATE
from geolinker.linking.standing import log_interest, population_levels
from geolinker.names.characters import UNSPACED
from geolinker.names.columns import TagTable
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.index_keys import IndexName, Keys, index_keys
from geolinker.names.indexing import Role

# How far, in powers of ten, the true interest in a place strays from what its entry suggests.
_SPREAD_OF_INTEREST = 0.4
_RARER_ROLES = frozenset(Role) - {Role.MAIN, Role.ENGLISH, Role.OFFICIAL, Role.INITIALS}
_WELL_KNOWN = 2  # `log_interest`: about that of a city of 100,000
_BESIDE_DEGREES = 0.15
_ALL_PLACES, _ROLE_SAMPLE = 10**7, 30_000
_INTEREST_AT_THE_EDGE = 0.1
_NEARBY_POWER = 0.85  # see `draw`


class Region:
    """The places of one extract, or of the built-in world if there is no `db`."""

    def __init__(self, db: Path | None) -> None:
        self.db = [db] if db else []
        with Gazetteer(self.db, world=not db) as gazetteer:
            self.places = gazetteer.in_box(EVERYWHERE, limit=_ALL_PLACES)
            ids = [place.id for place in self.places]
            self.tags, self.entries = gazetteer.tags(ids), gazetteer.main_entries(ids)
        self._row_of = {place: row for row, place in enumerate(ids)}
        noise = np.random.default_rng(0).normal(0, _SPREAD_OF_INTEREST, len(ids))
        self._interest = 10 ** (log_interest(self.entries) + noise)
        # An extract is about its own area, and not the countries at its edge.
        self._interest[has_trait(self.entries, Trait.OUTSIDE)] = _INTEREST_AT_THE_EDGE
        levels = population_levels(self.entries).astype(float)
        self._population = dict(
            zip(ids, ((levels > 0) * 10 ** (levels / LEVELS_PER_TENFOLD)).tolist(), strict=True)
        )
        self._pool = cache(self._weighed_places)
        self._tree = KDTree(_positions(self.places))
        self.is_japanese = bool(db and UNSPACED.search(self.places[0].name))
        self.is_detailed = bool(db) and not self.is_japanese and Kind.STREET in self.entries["kind"]
        self.cores = [core_of(place.name) for place in self.places]
        self._namesakes: dict[str, list[Place]] = defaultdict(list)
        for core, place in zip(self.cores, self.places, strict=True):
            self._namesakes[core].append(place)

    def population(self, place: Place) -> float:
        return self._population[place.id]

    def has_namesakes(self, place: Place) -> bool:
        return (
            sum(
                state_and_country(other) != state_and_country(place)
                for other in self._namesakes[core_of(place.name)]
            )
            > 1
        )

    def keys_of(self, place: Place) -> list[IndexName]:
        return [key for key in self._keys.of(self._row_of[place.id]) if not key.generic]

    @cached_property
    def _keys(self) -> Keys:
        return index_keys(TagTable([self.tags[place.id] for place in self.places]), self.entries["kind"])

    @cached_property
    def places_by_role(self) -> dict[Role, list[Place]]:
        """A sample of the places that have a name of each of the rarer roles."""
        found: dict[Role, list[Place]] = defaultdict(list)
        for place in self.places[:: 1 + len(self.places) // _ROLE_SAMPLE]:
            for role in _RARER_ROLES.intersection(key.role for key in self.keys_of(place)):
                found[Role(role)].append(place)
        return {role: found[role] for role in sorted(found)}

    @cached_property
    def named_after_towns(self) -> list[Place]:
        things = (place for place in self.places if place.kind not in LOCATIONS)
        return [
            place for place in things if not split_generic(fold(place.name))[1] and self.lower_namesake(place)
        ]

    def draw(self, random: Random, power: float = 1, countries: str = "") -> Place:
        """The higher the power, the more the famous are favoured. `countries` has codes between spaces."""
        places, weights = self._pool(power, countries)
        return random.choices(places, cum_weights=weights)[0]

    def _weighed_places(self, power: float, countries: str) -> tuple[list[Place], list[float]]:
        """With their cumulative weights."""
        is_held = np.isin(self.entries["country"], np.array(countries.split(), "S2"))
        rows = np.flatnonzero(is_held) if countries and is_held.any() else np.arange(len(self.places))
        weights = list(accumulate((self._interest[rows] ** power).tolist()))
        return [self.places[row] for row in rows.tolist()], weights

    def draw_near(self, random: Random, centre: Place, among: int, count: int) -> list[Place]:
        _, nearest = self._tree.query(_positions([centre])[0], k=min(among, len(self.places)))
        chosen = random.choices(
            nearest.tolist(), (self._interest[nearest] ** _NEARBY_POWER).tolist(), k=count
        )
        return [self.places[index] for index in dict.fromkeys(chosen)]

    @cached_property
    def sights(self) -> list[Place]:
        is_noted = has_trait(self.entries, Trait.WIKI | Trait.NOTED).tolist()
        return [p for p, noted in zip(self.places, is_noted, strict=True) if noted and p.kind in FACILITIES]

    def lesser_namesakes(self, place: Place, countries: str) -> list[Place]:
        """The smaller settlements elsewhere that have its name, in these countries if any are given."""
        return [
            other
            for other in self._namesakes[core_of(place.name)]
            if other.kind in SETTLEMENTS
            and state_and_country(other) != state_and_country(place)
            and self.population(other) < self.population(place) / 3
            and (not countries or other.country_code in countries.split())
        ]

    def has_location_like(self, name: str) -> bool:
        return any(place.kind in LOCATIONS for place in self._namesakes.get(core_of(name), ()))

    def is_well_known(self, name: str) -> bool:
        return fold(name) in self._well_known_names

    @cached_property
    def _well_known_names(self) -> set[str]:
        known = [self.places[row] for row in np.flatnonzero(log_interest(self.entries) >= _WELL_KNOWN)]
        return {
            fold(name) for place in known for name in (place.name, self.tags[place.id].get("name:en", ""))
        }

    def divisions_of(self, place: Place) -> list[Place]:
        found = []
        for depth, name in enumerate(place.divisions, 1):
            outer = place.divisions[depth:]
            found += [
                p for p in self._namesakes.get(core_of(name), ()) if p.name == name and p.divisions == outer
            ][:1]
        return found

    def meaning_of_bare_name(self, place: Place, random: Random) -> Place:
        """A capital that has its country's name is mostly called a city, as Mexico City is."""
        country = next((d for d in self.divisions_of(place) if d.kind == Kind.COUNTRY), None)
        if country and core_of(country.name) == core_of(place.name) and random.random() < 0.9:
            return country
        if place.kind == Kind.RIVER and random.random() < 0.8:  # and the Ohio is mostly called a river
            namesakes = self._namesakes[core_of(place.name)]
            place = next((other for other in namesakes if other.kind in kinds("state country")), place)
        return self.lower_namesake(place) or place

    def lower_namesake(self, place: Place) -> Place | None:
        """The town that the bare name of a division or a facility means, as "Nara" means the city."""
        if place.kind not in LOCATIONS:
            towns = [
                t
                for t in self._beside(core_of(place.name), place)
                if t.kind in LOCAL_DIVISIONS - {Kind.LOCALITY}
            ]
            return max(towns, key=self.population, default=None)
        if place.kind not in kinds("state county municipality"):
            return None
        least = self.population(place) * (
            LEAST_SHARE_OF_STATE if place.kind == Kind.STATE else LEAST_SHARE_OF_COUNTY
        )
        towns = [
            town
            for town in self._namesakes[core_of(place.name)]
            if town.kind in SETTLEMENTS and place.name in town.divisions and self.population(town) >= least
        ]
        return max(towns, key=self.population, default=None)

    def fitting_namesake(self, place: Place) -> Place | None:
        """The park that "Stanley Park" means, rather than the district or the stop of that name."""
        core, sense = split_generic(fold(place.name))
        if not sense or place.kind in sense.kinds | sense.loose_kinds or place.kind in kinds("city town"):
            return None
        return next(
            (other for other in self._beside(core, place) if other.kind in sense.kinds | sense.loose_kinds),
            None,
        )

    def has_place_like(self, name: str) -> bool:
        """Whether a made-up name happens to be a real one."""
        core, sense = split_generic(fold(name))
        fitting = sense.kinds | sense.loose_kinds if sense else frozenset(Kind)
        return any(place.kind in fitting for place in self._namesakes.get(core, ()))

    def _beside(self, core: str, place: Place) -> list[Place]:
        namesakes = self._namesakes.get(core, ())
        return [o for o in namesakes if abs(o.lat - place.lat) + abs(o.lon - place.lon) < _BESIDE_DEGREES]


def state_and_country(place: Place) -> tuple[str, ...]:
    return place.divisions[-2:]


def core_of(name: str) -> str:
    return split_generic(fold(name))[0]


def _positions(places: Sequence[Place]) -> npt.NDArray[np.float32]:
    entries = np.zeros(len(places), ENTRY)
    entries["lat"], entries["lon"] = [place.lat for place in places], [place.lon for place in places]
    return positions(entries).T.astype(np.float32)
