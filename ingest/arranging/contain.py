"""Which divisions contain each place: by their polygons or, lacking those, by what its tags say."""

import numpy as np
import shapely

from geolinker.arrays import Indexes, among
from geolinker.distance import KM_PER_DEGREE, distance_km
from geolinker.gazetteer.records import Trait
from geolinker.ingest.arranging import countries
from geolinker.ingest.arranging.lies_in import NamedDivisions
from geolinker.ingest.arranging.nearby import PointIndex, widened
from geolinker.ingest.arranging.places import DISTRICT_LEVEL, MUNICIPAL_LEVEL, Places, has_mark, is_located
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, Fault, Mark, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.classify import LOWEST_LEVEL, NO_DIVISION
from geolinker.kinds import LARGE_DIVISIONS, SETTLEMENTS, Kind

_AROUND_A_CENTRE_KM = 5
_LONE_CENTRE_KM = 50  # with another of its level so near, a centre does not say which a place is in
_MOST_CENTRES = 100  # more such boundaries mean that the file was filtered, and say nothing
_WIDEST_IN_RADII = 3  # a sea or a long river is not in the parish where its point happens to be
_SMALLEST_RADIUS_KM = 0.015  # a smaller ring only marks a spot, and is no outline
_ROUNDING_KM = 0.01  # by which an element's box may be too small


def no_parents(count: int) -> Parents:
    return np.full((count, LOWEST_LEVEL - COUNTRY_LEVEL + 1), NONE, np.int32)


def contain(catalogue: Catalogue, places: Places, parents: Parents) -> None:
    """Complete the parents that polygons gave.

    Also gives the places the country codes of tags and polygons.
    """
    columns = places.columns
    _promote_districts(columns, parents)
    countries.code_by_states(columns, parents)
    named = NamedDivisions(catalogue, places)
    countries.code_by_polygons(columns, parents, named.countries)
    named.fill(parents)
    _around_centres(columns, parents)
    inherit(parents)


def mark_divisions(columns: Table, parents: Parents) -> None:
    """`parents` may go on to places that are not among these columns."""
    is_division = np.zeros(len(parents), bool)
    for level in parents.T:
        is_division[level[level != NONE]] = True
    is_division = is_division[: len(columns)] | has_mark(columns, Mark.BOUNDARY)
    is_division |= among(columns["kind"], LARGE_DIVISIONS | {Kind.MUNICIPALITY})
    columns["flags"][is_division] |= np.uint16(Trait.DIVISION)


def by_polygons(catalogue: Catalogue, places: Places, rows: Indexes | None = None) -> Parents:
    """The divisions whose polygons hold each place, or each of these."""
    elements, columns = catalogue.elements, places.columns
    parents, is_asked = no_parents(len(columns)), is_located(places, elements)
    areas = np.flatnonzero(
        (elements["marks"] & (Mark.POLYGON | Mark.FORMER) == Mark.POLYGON)
        & (elements["level"] >= COUNTRY_LEVEL)
        & (elements["level"] < NO_DIVISION)
        & (elements["radius"] >= _SMALLEST_RADIUS_KM)
    )
    if not len(areas):
        return parents
    index = PointIndex(columns, np.flatnonzero(is_asked) if rows is None else rows[is_asked[rows]])
    areas = areas[index.may_be_in(widened(elements["box"][areas].astype(float), _ROUNDING_KM))]
    # Of two areas at one level, the later wins: the official one, and then the smaller.
    areas = areas[np.lexsort((-elements["radius"][areas], elements["marks"][areas] & Mark.BOUNDARY))]
    lon, lat, level, radius = (columns[column].copy() for column in ("lon", "lat", "level", "radius"))
    for division, record in zip(places.of_element[areas].tolist(), catalogue.records(areas), strict=True):
        its_level = min(level[division], LOWEST_LEVEL)
        widest = np.inf if its_level == COUNTRY_LEVEL else _WIDEST_IN_RADII * radius[division] + 1
        shape = shapely.from_wkb(record.wkb)
        near = np.concatenate(
            [index.around(box) for box in shapely.bounds(shapely.get_parts(shape)).tolist()]
        )
        near = near[(level[near] > its_level) & (radius[near] <= widest)]
        if len(near):
            shapely.prepare(shape)
            inside = near[shapely.intersects_xy(shape, lon[near], lat[near])]
            parents[inside, its_level - COUNTRY_LEVEL] = division
    return parents


def _promote_districts(columns: Table, parents: Parents) -> None:
    """Level 7 is the municipality in some countries. In others it holds several, and is a kind of county."""
    is_municipal = (columns["level"] == MUNICIPAL_LEVEL) & among(columns["kind"], SETTLEMENTS)
    above = parents[is_municipal, DISTRICT_LEVEL - COUNTRY_LEVEL]
    holds_several = np.bincount(above[above != NONE], minlength=len(columns)) > 1
    columns["kind"][holds_several & (columns["kind"] == Kind.MUNICIPALITY)] = Kind.COUNTY


def _around_centres(columns: Table, parents: Parents) -> None:
    """An extract that has a city's centre, but none of its boundary, was cut from inside that city."""
    is_all_around = (columns["fault"] == Fault.NO_OUTLINE) & (
        columns["marks"] & (Mark.CENTRED | Mark.POLYGON) == Mark.CENTRED
    )
    divisions = np.flatnonzero(is_all_around & (columns["level"] <= MUNICIPAL_LEVEL))
    latitudes = columns["lat"].copy()
    for division in divisions if len(divisions) <= _MOST_CENTRES else ():
        lat, lon, level = (columns[column][division] for column in ("lat", "lon", "level"))
        peers = divisions[columns["level"][divisions] == level]
        if (distance_km(lat, lon, columns["lat"][peers], columns["lon"][peers]) < _LONE_CENTRE_KM).sum() > 1:
            continue
        near = np.flatnonzero(np.abs(latitudes - lat) * KM_PER_DEGREE < _AROUND_A_CENTRE_KM)
        near = near[distance_km(lat, lon, columns["lat"][near], columns["lon"][near]) < _AROUND_A_CENTRE_KM]
        near = near[(columns["level"][near] > level) & (parents[near, level - COUNTRY_LEVEL] == NONE)]
        parents[near, level - COUNTRY_LEVEL] = division


def inherit(parents: Parents) -> None:
    """What lies in a division lies in that division's divisions."""
    for slot in range(1, parents.shape[1]):
        inside = np.flatnonzero(parents[:, slot] != NONE)
        for above in range(slot):
            lacking = inside[parents[inside, above] == NONE]
            parents[lacking, above] = parents[parents[lacking, slot], above]
