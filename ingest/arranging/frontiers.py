"""Countries by the world's borders, where the whole boundaries of an extract do not say, and on a border."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import shapely

from geolinker.arrays import Floats, Indexes, Mask, among
from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.ingest.arranging.countries import Codes, code_by_divisions, is_coded
from geolinker.ingest.arranging.nearby import grid_cells, ring_around, widened
from geolinker.ingest.arranging.places import STATE_LEVEL, Places, has_mark, is_fragment
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import Twinning
from geolinker.ingest.elements import Mark, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.world.borders import countries_at, km_to_border
from geolinker.kinds import DIVISIONS, Kind, kinds

_DOUBTFUL_KM = 4  # from a border of the world, within which other evidence is better than its outlines
_COARSE_KM = 1.5  # how far those outlines are usually off
_ON_THE_LINE_KM = 0.05  # for a summit that is mapped beside the boundary
_SEARCH_RINGS_KM = (0, 0.5, 1, 2, 4)
_CELL_DEGREES = 0.02  # away from borders, the places of a cell share one look-up
_WIDEST_FRAGMENT_KM = 20  # of an area that is no division, and so may span countries
_STATELESS = kinds("continent country sea")  # their point does not give them a country


class _Outline(NamedTuple):
    """The whole boundary of a country or a state, as the extract has it."""

    code: bytes
    area: shapely.Geometry
    is_country: bool


class Bearings(NamedTuple):
    """For each place, its country by the world's outlines, and how far it is from a border."""

    country: Codes
    km: Floats

    @classmethod
    def of(cls, columns: Table, left: Mask) -> Self:
        country, km = np.zeros(len(columns), "S2"), np.full(len(columns), np.inf)
        rows = np.flatnonzero(~left & ~has_trait(columns, Trait.ALIAS))
        cells, which = grid_cells(columns["lon"][rows], columns["lat"][rows], _CELL_DEGREES)
        middles = (cells[:, :2] + cells[:, 2:]).T / 2
        country[rows] = countries_at(*middles)[which]
        km[rows] = km_to_border(*middles, within=2 * _DOUBTFUL_KM)[which]
        # These may reach a border from further off, at least once they have their twins' radius.
        is_wide = (
            (columns["radius"] > _DOUBTFUL_KM) | (columns["fault"] > 0) | has_mark(columns, Mark.BOUNDARY)
        )[rows]
        km[rows[is_wide]] = km_to_border(*middles[:, which[is_wide]])
        near = np.flatnonzero(km <= 2 * _DOUBTFUL_KM)
        km[near] = km_to_border(columns["lon"][near], columns["lat"][near])
        return cls(country, km)


class Frontiers:
    """Completes the `country` column and fills `other_country`, except for the places that are `left`."""

    def __init__(
        self, catalogue: Catalogue, places: Places, parents: Parents, left: Mask, bearings: Bearings
    ) -> None:
        self._catalogue, self._places, self._parents = catalogue, places, parents
        self._columns = columns = places.columns
        self._is_wanted = ~left & ~has_trait(columns, Trait.ALIAS)
        self._is_fragment = is_fragment(places, catalogue.elements)
        self._by_world, self._km = bearings
        self.other_country: Codes = np.zeros(len(columns), "S2")
        self._is_near = self._km <= _DOUBTFUL_KM

    def settle(self, world: Surroundings, twinning: Twinning, is_moved: Mask) -> None:
        """Those that were moved to their twins have their countries already."""
        self._is_wanted &= ~is_moved
        columns, codes = self._columns, self._columns["country"]
        is_close = (
            self._is_wanted
            & (self._km <= _DOUBTFUL_KM + columns["radius"])
            & ~among(columns["kind"], _STATELESS)
        )
        outlines = list(self._outlines()) if is_close.any() else []
        is_sure = is_coded(columns, self._parents) | (has_trait(columns, Trait.OWN) & (codes != b""))
        is_sure |= self._code_by_twins(~is_sure, world, twinning)
        is_wide = among(columns["kind"], kinds("region cape")) | (columns["radius"] > _WIDEST_FRAGMENT_KM)
        may_span = self._is_fragment & ~has_mark(columns, Mark.BOUNDARY) & is_wide
        asks = self._is_wanted & ~is_sure & ~may_span & ~among(columns["kind"], _STATELESS)

        is_inland = asks & ~self._is_near & (self._by_world != b"")
        codes[is_inland] = self._by_world[is_inland]
        code_by_divisions(columns, self._parents)
        is_close &= ~among(columns["kind"], DIVISIONS) | (self._is_fragment & asks)
        along = np.flatnonzero(is_close[self._places.of_element])
        boxes = widened(self._catalogue.elements["box"][along].astype(float), _ON_THE_LINE_KM)
        for outline in outlines:
            west, south, east, north = outline.area.bounds
            is_beside = (
                (boxes[:, 0] <= east)
                & (boxes[:, 1] <= north)
                & (boxes[:, 2] >= west)
                & (boxes[:, 3] >= south)
            )
            if is_beside.any():
                self._code_along(outline, asks, along[is_beside], boxes[is_beside])
        # What no whole outline of a country holds is not in that country.
        outlined = [outline.code for outline in outlines if outline.is_country]
        guessed = np.flatnonzero(asks & self._is_near & ~self._is_fragment & (codes == b""))
        codes[guessed] = self._nearest_country(guessed, outlined)
        if not outlined:
            unsure = guessed[self._km[guessed] <= _COARSE_KM]
            self._add_other(unsure, self._nearest_country(unsure, []))

        # In a territory or a disputed area, the extract and the world may name different countries.
        disputed = np.flatnonzero(
            is_sure
            & self._is_wanted
            & ~self._is_near
            & ~self._is_fragment
            & ~among(columns["kind"], _STATELESS)
        )
        disputed = disputed[~has_trait(columns, Trait.OWN)[disputed]]
        self._add_other(disputed, self._by_world[disputed])

    def add_claims(self, parents: Parents, world: Surroundings, twinning: Twinning) -> None:
        """A place has the other country of its twin, or of a country or state above it."""
        claims = world.places.other_countries.tolist()
        rows = np.flatnonzero(np.array([*map(bool, claims), False])[twinning.in_world])
        # Of the many countries of a river or a range, that of the extract's own part matters most.
        chosen = [
            here if here in claims[twin] else claims[twin][0]
            for twin, here in zip(
                twinning.in_world[rows].tolist(), self._by_world[rows].astype(str), strict=True
            )
        ]
        self._add_other(rows, np.array(chosen, "S2"))
        passes_on = world.is_state | (world.columns["kind"] == Kind.COUNTRY)
        of_world = np.array([codes[0] if codes else "" for codes in claims], "S2")
        of_world = np.r_[np.where(passes_on, of_world, b""), [b""]]
        of_divisions = np.r_[of_world[twinning.in_world], of_world]
        for level in parents[: len(self._columns)].T if (of_world != b"").any() else ():
            rows = np.flatnonzero(of_divisions[level] != b"")
            self._add_other(rows, of_divisions[level[rows]])

    def _add_other(self, rows: Indexes, codes: Codes) -> None:
        is_new = (self.other_country[rows] == b"") & (codes != self._columns["country"][rows])
        self.other_country[rows[is_new]] = codes[is_new]

    def _code_by_twins(self, is_unsure: Mask, world: Surroundings, twinning: Twinning) -> Mask:
        """Give a twin's country to its place and, near a border, to what that holds. Returns to which."""
        columns = self._columns
        theirs = np.r_[world.columns["country"], [b""]][twinning.in_world]
        is_given = is_unsure & self._is_wanted & (theirs != b"")
        columns["country"][is_given] = theirs[is_given]
        vouches = np.r_[is_given & has_mark(columns, Mark.POLYGON), False]
        for level in self._parents.T if vouches.any() else ():
            inside = is_unsure & ~is_given & self._is_near & vouches[level]
            columns["country"][inside] = columns["country"][level[inside]]
            is_given |= inside
        return np.asarray(is_given)

    def _outlines(self) -> Iterator[_Outline]:
        elements, columns, of_element = self._catalogue.elements, self._columns, self._places.of_element
        is_coded_area = has_mark(columns, Mark.CERTAIN_COUNTRY) & ~has_trait(columns, Trait.OUTSIDE)
        is_outermost = ~np.r_[has_mark(columns, Mark.POLYGON), False][self._parents[:, 0]]
        is_large = (columns["level"] <= STATE_LEVEL) & among(columns["kind"], DIVISIONS)
        chosen = np.flatnonzero(
            has_mark(elements, Mark.POLYGON) & (is_coded_area & is_outermost & is_large)[of_element]
        )
        for place, record in zip(columns[of_element[chosen]], self._catalogue.records(chosen), strict=True):
            yield _Outline(place["country"], shapely.from_wkb(record.wkb), place["kind"] == Kind.COUNTRY)

    def _code_along(self, outline: _Outline, asks: Mask, members: Indexes, boxes: Floats) -> None:
        """What lies on this boundary, where that is a border, is within both sides. A division is on one.

        `members` are the elements that may, and `boxes` are a little wider than theirs.
        """
        columns, codes = self._columns, self._columns["country"]
        line = outline.area.boundary
        shapely.prepare([line, outline.area])
        members = members[shapely.intersects(line, shapely.box(*boxes.T))]
        shapes = shapely.from_wkb(
            np.array([record.wkb for record in self._catalogue.records(members)], object)
        )
        touches = shapely.dwithin(line, shapes, _ON_THE_LINE_KM / KM_PER_DEGREE)
        rows, shapes = self._places.of_element[members[touches]], shapes[touches]
        contacts = shapely.get_coordinates(shapely.get_point(shapely.shortest_line(line, shapes), 0))
        across = _nearest_country(contacts[:, 0], contacts[:, 1], np.full(len(rows), outline.code), [])
        across[km_to_border(*contacts.T) > _DOUBTFUL_KM] = b""

        # The extract holds all that is inside a whole outline, so an area that it cuts there is a neighbour.
        corners, owners = shapely.get_coordinates(shapes, return_index=True)
        is_inside = np.bincount(owners, shapely.contains_xy(outline.area, *corners.T), len(rows)) > 0
        is_blank, is_cut = asks[rows] & (codes[rows] == b""), self._is_fragment[rows]
        is_neighbour = is_blank & is_cut & has_mark(columns, Mark.BOUNDARY)[rows] & outline.is_country
        codes[rows[is_neighbour]] = np.where(is_inside, outline.code, across)[is_neighbour]
        is_speck = columns["radius"][rows] <= _ON_THE_LINE_KM
        codes[rows[is_blank & ~is_cut & is_speck]] = outline.code
        is_astride = ~is_cut & (across != b"")
        self._add_other(
            rows[is_astride], np.where(codes[rows] == outline.code, across, outline.code)[is_astride]
        )

    def _nearest_country(self, rows: Indexes, excluded: list[bytes]) -> Codes:
        columns = self._columns
        return _nearest_country(
            columns["lon"][rows], columns["lat"][rows], columns["country"][rows], excluded
        )


def _nearest_country(lon: Floats, lat: Floats, own: Codes, excluded: list[bytes]) -> Codes:
    """For each point, the nearest country but its own and the excluded. None where two are equally near."""
    found, waiting = np.zeros(len(lon), "S2"), np.arange(len(lon))
    for km in _SEARCH_RINGS_KM:
        x, y = ring_around(lon[waiting], lat[waiting], km)
        codes = countries_at(x.ravel(), y.ravel()).reshape(x.shape)
        codes[(codes == own[waiting, None]) | np.isin(codes, np.array(excluded, "S2"))] = b""
        last = np.sort(codes)[:, -1]
        is_sole = ((codes == last[:, None]) | (codes == b"")).all(axis=1)
        found[waiting[is_sole]] = last[is_sole]
        waiting = waiting[last == b""]
    return found
