"""The world's country, state, county and city as the divisions of places whose own layer lacks them."""

from itertools import zip_longest

import numpy as np
import shapely

from geolinker.arrays import Indexes, Mask, among, distinct, without
from geolinker.distance import KM_PER_DEGREE, distance_km
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.ingest.arranging.contain import inherit
from geolinker.ingest.arranging.nearby import PointIndex, grid_cells, point_boxes, ring_around, widened
from geolinker.ingest.arranging.places import (
    COUNTY_LEVEL,
    MUNICIPAL_LEVEL,
    STATE_LEVEL,
    has_mark,
    is_state_in,
)
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import Twinning
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, Mark, Parents, Table
from geolinker.ingest.world.borders import states_at
from geolinker.kinds import SETTLEMENTS, Kind

_TERRITORY_LEVEL = COUNTRY_LEVEL + 1
_SAFE_KM = 2  # inside one of the world's coarse outlines
_CELL_DEGREES = 0.01
_LEAST_CITY = 100_000  # people
_DENSEST = 30_000  # people per km²: a city is at least as large as its people would fill at this density
_WIDEST_CORE_KM = 5
_WIDEST_CITY_KM = 15


class WorldParents:
    """`parents` has a row for each place, and then one for each row of the world, which it numbers so too.

    A division of the world that has a twin is always given as that twin.
    """

    def __init__(
        self, columns: Table, parents: Parents, world: Surroundings, twinning: Twinning, is_located: Mask
    ) -> None:
        """Where a place is located, a whole polygon of the layer that does not hold it has the last word."""
        self._is_located = is_located
        self._columns, self._world, self._twinning = columns, world, twinning
        self.parents: Parents = np.r_[
            parents, np.full((len(world.places), parents.shape[1]), NONE, parents.dtype)
        ]
        kind = world.columns["kind"]
        is_territory = (kind == Kind.COUNTRY) & world.places.divisions.astype(bool)
        self._world_levels = np.select(
            [is_territory, kind == Kind.COUNTRY, world.is_state, kind == Kind.COUNTY],
            [_TERRITORY_LEVEL, COUNTRY_LEVEL, STATE_LEVEL, COUNTY_LEVEL],
            MUNICIPAL_LEVEL,
        )
        self._levels = np.r_[columns["level"], self._world_levels]
        self._numbers = np.where(
            twinning.in_layer != NONE, twinning.in_layer, len(columns) + np.arange(len(kind))
        )
        # These have a last value for NONE.
        self._kinds = np.r_[columns["kind"], kind, 0]
        is_whole = has_mark(columns, Mark.POLYGON) & ~has_trait(columns, Trait.OUTSIDE)
        self._is_whole = np.r_[is_whole, np.zeros(len(kind) + 1, bool)]
        self._is_state = np.r_[is_state_in(columns), np.zeros(len(kind) + 1, bool)]
        self._is_state[self._numbers[world.is_state]] = True

    def state_ranks(self) -> Indexes:
        """2 for a state of the world, 1 for one of the layer alone, and else 0. The last is NONE's."""
        ranks = self._is_state.astype(np.int64)
        ranks[self._numbers[self._world.is_state]] += 1
        return np.asarray(ranks)

    def fill(self, is_wanted: Mask) -> None:
        columns = self._columns
        self._by_codes(np.flatnonzero(is_wanted))
        self._by_twins(np.flatnonzero(is_wanted & (self._twinning.in_world != NONE)))
        inherit(self.parents)
        is_placed = is_wanted & (columns["country"] != b"")
        self._by_city_centres(self._lacking(is_placed, among(self._kinds, SETTLEMENTS), MUNICIPAL_LEVEL))
        self._by_state_outlines(self._lacking(is_placed, self._is_state, STATE_LEVEL))
        self._by_county_outlines(self._lacking(is_placed, self._kinds == Kind.COUNTY, COUNTY_LEVEL))

    def _lacking(self, is_chosen: Mask, is_of_tier: Mask, level: int) -> Indexes:
        count = len(self._columns)
        rows = np.flatnonzero(is_chosen & ~is_of_tier[:count] & (self._columns["level"] > level))
        return rows[~is_of_tier[self.parents[rows]].any(axis=1)]

    def _put_each(self, rows: Indexes, divisions: Indexes) -> None:
        """Put each place in its division of the world, if any, and in those above that."""
        world = self._world
        rows, divisions = rows[divisions != NONE], divisions[divisions != NONE]
        is_at_home = self._columns["country"][rows] == world.columns["country"][divisions]
        rows, (smallest, which) = rows[is_at_home], np.unique(divisions[is_at_home], return_inverse=True)
        chains = ([*world.divisions_of(division), division] for division in smallest.tolist())
        for step in zip_longest(*chains, fillvalue=NONE):
            divisions = np.array(step)[which]
            self._put(rows[divisions != NONE], divisions[divisions != NONE])

    def _put(self, rows: Indexes, divisions: Indexes) -> None:
        """Put each place in its division of the world, if it lacks that tier."""
        slots = self._levels[self._numbers[divisions]] - COUNTRY_LEVEL
        has_slot = slots < self.parents.shape[1]  # or else its twin is no division
        rows, divisions, slots = rows[has_slot], divisions[has_slot], slots[has_slot]
        numbers = self._numbers[divisions]
        is_free = (self.parents[rows, slots] == NONE) & (rows != numbers)
        is_free &= self._columns["level"][rows] > self._levels[numbers]
        is_free &= ~(self._world.is_state[divisions] & self._is_state[self.parents[rows]].any(axis=1))
        is_free &= ~(
            self._is_whole[numbers] & (self._kinds[numbers] != Kind.COUNTRY) & self._is_located[rows]
        )
        self.parents[rows[is_free], slots[is_free]] = numbers[is_free]

    def _by_codes(self, rows: Indexes) -> None:
        rows = rows[self.parents[rows, 0] == NONE]
        codes, which = np.unique(self._columns["country"][rows], return_inverse=True)
        countries = self._world.country_rows()
        self._put_each(
            rows, np.array([countries.get(code, NONE) for code in codes.tolist()], np.int64)[which]
        )

    def _by_twins(self, rows: Indexes) -> None:
        self._put_each(rows, self._world.smallest_divisions[self._twinning.in_world[rows]])

    def _by_city_centres(self, rows: Indexes) -> None:
        """The world has no outlines of cities, but the very centre of a large one is surely in it."""
        theirs, columns = self._world.columns, self._columns
        people = self._world.places.facts["population"]
        cities = np.flatnonzero((theirs["kind"] == Kind.CITY) & (people >= _LEAST_CITY))
        core = np.minimum(np.sqrt(people[cities] / _DENSEST / np.pi), _WIDEST_CORE_KM)
        city, rows = PointIndex(columns, rows).within(widened(point_boxes(theirs, cities), core))
        cities, core = cities[city], core[city]
        km = distance_km(
            columns["lat"][rows], columns["lon"][rows], theirs["lat"][cities], theirs["lon"][cities]
        )
        is_inside = (km <= core) & (columns["radius"][rows] <= core)
        is_sole = np.bincount(rows[is_inside], minlength=len(columns))[rows] == 1
        self._put_each(rows[is_inside & is_sole], cities[is_inside & is_sole])

    def _by_state_outlines(self, rows: Indexes) -> None:
        """A state is safe if no other of the place's country is near."""
        world, columns = self._world, self._columns
        # A city that is its own state, and has no outline, is a hole in the state around it.
        holes = np.flatnonzero(
            world.is_state & among(world.columns["kind"], SETTLEMENTS) & shapely.is_missing(world.outlines)
        )
        if len(holes):
            cities = widened(point_boxes(world.columns, holes), _WIDEST_CITY_KM)
            rows = without(rows, distinct(PointIndex(columns, rows).within(cities)[1]))
        cells, which = grid_cells(columns["lon"][rows], columns["lat"][rows], _CELL_DEGREES)
        lon, lat = (cells[:, :2] + cells[:, 2:]).T / 2
        x, y = ring_around(lon, lat, _SAFE_KM)
        states = np.array([world.row_of.get(url, NONE) for url in states_at(x.ravel(), y.ravel())], np.int64)
        states = states.reshape(x.shape)[which]
        states[np.r_[world.columns["country"], [b""]][states] != columns["country"][rows, None]] = NONE
        state = states.max(axis=1)
        is_safe = ((states == state[:, None]) | (states == NONE)).all(axis=1)
        is_safe &= columns["radius"][rows] <= np.r_[world.columns["radius"], 0][state] / 2
        self._put_each(rows[is_safe], state[is_safe])

    def _by_county_outlines(self, rows: Indexes) -> None:
        world, columns = self._world, self._columns
        counties = np.flatnonzero(
            (world.columns["kind"] == Kind.COUNTY) & ~shapely.is_missing(world.outlines)
        )
        if not len(counties):
            return
        index = PointIndex(columns, rows)
        for county in counties.tolist():
            _, near = index.within(world.columns["box"][[county]])
            near = near[columns["radius"][near] <= world.columns["radius"][county] / 2]
            if len(near):
                inner = world.outlines[county].buffer(-_SAFE_KM / KM_PER_DEGREE)
                shapely.prepare(inner)
                inside = near[shapely.intersects_xy(inner, columns["lon"][near], columns["lat"][near])]
                self._put_each(inside, np.full(len(inside), county))
