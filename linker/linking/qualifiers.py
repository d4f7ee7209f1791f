"""Whether a candidate is where its query says: the "Texas" of "Paris, Texas"."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import numpy.typing as npt

from geolinker.arrays import (
    Floats,
    Indexes,
    Mask,
    among,
    best_in_groups,
    ranges,
    reduce_runs,
    starts_of,
)
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Entries, Point, Trait, has_trait, prominence
from geolinker.kinds import LARGE_DIVISIONS, Kind, kinds
from geolinker.linking.fields import is_in_no_division, states_of
from geolinker.linking.geometry import POINT_KM, between, in_country, lies_in, positions, radius_km
from geolinker.linking.kind_fit import (
    IS_DIVISION,
    IS_DIVISION_OF_NOTE,
    IS_LARGE_DIVISION,
    IS_LINE,
    IS_LOC,
    SENSE_FIT,
    Fit,
)
from geolinker.names.readings import Form, plain_readings

NO_QUALIFIER = -1
_NEAR_KM = 6


class Verdict(IntEnum):
    ELSEWHERE = -2  # not in the country, state or city that was named
    DOUBTFUL = -1  # not near the lesser place that was named
    UNKNOWN = 0
    NEAR = 1
    INSIDE = 2


def places_called(gazetteer: Gazetteer, keys: Sequence[str], most: int = 12) -> tuple[Entries, Indexes]:
    """The most prominent places that each key plainly names, and how many each has."""
    readings = [(owner, reading) for owner, key in enumerate(keys) if key for reading in plain_readings(key)]
    entries, counts = gazetteer.entries([reading.key for _, reading in readings])
    described = [
        (owner, r.sense.number if r.sense and (r.is_core or r.form == Form.ALIAS) else 0)
        for owner, r in readings
    ]
    owners, senses = np.array(described, np.int64).reshape(-1, 2).repeat(counts, axis=0).T
    kind = entries["kind"]
    fitting = among(SENSE_FIT[senses, kind], frozenset({Fit.UNSAID, Fit.NAMED, Fit.LOOSE})) & (
        (entries["generic"] == 0) | IS_LOC[kind]
    )
    entries, owners = entries[fitting], owners[fitting]
    best = best_in_groups(owners, prominence(entries) - entries["role"], most)
    return entries[best], np.bincount(owners[best], minlength=len(keys))


class Qualifiers:
    """The places that some qualifiers may mean. A qualifier is known by its position among `keys`."""

    def __init__(self, gazetteer: Gazetteer, keys: Sequence[str]) -> None:
        self._gazetteer = gazetteer
        self._places, self._counts = places_called(gazetteer, keys)
        self._starts = starts_of(self._counts)

    def judge(self, entries: Entries, qualifiers: Indexes) -> npt.NDArray[np.int8]:
        """A Verdict on each entry, by its own qualifier."""
        verdicts = np.zeros(len(entries), np.int8)
        asked = (qualifiers != NO_QUALIFIER).nonzero()[0]
        if len(asked):
            verdicts[asked] = self._judge(entries[asked], qualifiers[asked])
        return verdicts

    def attraction(self, entries: Entries, qualifier: int) -> Floats:
        """A quick guess at which of very many entries deserve to be judged: up to 2 for the likeliest."""
        places = self._places[self._starts[qualifier] :][: self._counts[qualifier]]
        km = between(positions(entries)[:, None], positions(places)[:, :, None]) - radius_km(places)[:, None]
        is_inside = lies_in(entries, places[:, None]).any(axis=0)
        return np.asarray(is_inside + 1 / (1 + np.maximum(km, 0).min(axis=0, initial=np.inf) / _NEAR_KM))

    def _judge(self, entries: Entries, qualifiers: Indexes) -> npt.NDArray[np.int64]:
        counts = self._counts[qualifiers]
        inner, outer = entries.repeat(counts), self._places[ranges(self._starts[qualifiers], counts)]
        kind = outer["kind"]
        # Being near a state is not being in it, unless nothing is known of what the entry is in.
        goes_by_distance = ~IS_LARGE_DIVISION[kind] | is_in_no_division(inner) | IS_LINE[inner["kind"]]
        # A city that is in no state may yet be said to be in the one around it.
        is_stateless = (inner["kind"] == Kind.CITY) & (states_of(inner) == 0) & has_trait(inner, Trait.WORLD)
        goes_by_distance |= is_stateless & (kind == Kind.STATE) & in_country(outer, inner["country"])
        reach = radius_km(outer) + radius_km(inner) * ~IS_LARGE_DIVISION[inner["kind"]] + _NEAR_KM
        km = between(positions(inner), positions(outer))
        # A town that is mapped as a point holds the lesser things around it.
        is_point = IS_DIVISION[kind] & ~IS_LARGE_DIVISION[kind] & (outer["radius"] < POINT_KM)
        signs = [
            self._lies_in(inner, outer, km)
            | (is_point & ~IS_DIVISION_OF_NOTE[inner["kind"]] & (km <= radius_km(outer))),
            goes_by_distance & (km <= reach),
            among(kind, kinds("country state city")),
            IS_DIVISION[kind],
        ]
        inside, near, major, division = reduce_runs(np.maximum, np.array(signs, np.float32), counts) > 0
        return np.select(
            [inside, near, major, division],
            [Verdict.INSIDE, Verdict.NEAR, Verdict.ELSEWHERE, Verdict.DOUBTFUL],
        )

    def _lies_in(self, inner: Entries, outer: Entries, km: Floats) -> Mask:
        """The extract of a city lacks its state, so for its places the world's outlines have to tell."""
        inside = lies_in(inner, outer) | self._is_on_continent(inner, outer)
        is_beyond = has_trait(outer, Trait.WORLD | Trait.OUTSIDE) & IS_LARGE_DIVISION[outer["kind"]]
        is_open = is_beyond & ~inside & ~has_trait(inner, Trait.WORLD) & ~IS_LARGE_DIVISION[inner["kind"]]
        rows = np.flatnonzero(is_open & (km <= 2 * radius_km(outer)))
        if len(rows):
            points = list(map(Point, inner["lat"][rows].tolist(), inner["lon"][rows].tolist()))
            holders, counts = self._gazetteer.holding(points, LARGE_DIVISIONS)
            asked = rows.repeat(counts)
            is_same_land = (inner["country"][asked] == b"") | in_country(inner[asked], holders["country"])
            inside[asked[(holders["identity"] == outer["identity"][asked]) & is_same_land]] = True
        return inside

    def _is_on_continent(self, inner: Entries, outer: Entries) -> Mask:
        """No place has a continent among its divisions, but each continent lists its countries."""
        inside = np.zeros(len(inner), bool)
        continents = set(outer["place"][outer["kind"] == Kind.CONTINENT].tolist())
        for continent, tags in self._gazetteer.tags(continents).items() if continents else ():
            countries = np.array(tags.get("also_in", "").split(";"), "S2")
            inside |= (outer["place"] == continent) & np.isin(inner["country"], countries[countries != b""])
        return inside
