"""Which divisions contain each place: by their polygons or, lacking those, by what its tags say."""

import numpy as np
import shapely

from geolinker.documents.distance import distance_km
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.records import Trait
from geolinker.ingest.arranging import countries
from geolinker.ingest.arranging.lies_in import NamedDivisions
from geolinker.ingest.arranging.places import Places, is_located
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, Fault, Mark, Parents, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.classify import LOWEST_LEVEL, NO_DIVISION

_AROUND_A_CENTRE_KM = 5
_SMALLEST_RADIUS_KM = 0.015  # a smaller ring only marks a spot, and is no outline


def contain(catalogue: Catalogue, places: Places) -> Parents:
    """Also completes the places' country codes, and marks those that are divisions."""
    columns = places.columns
    parents = np.full((len(columns), LOWEST_LEVEL - COUNTRY_LEVEL + 1), NONE, np.int32)
    _by_polygons(catalogue, places, parents)
    _promote_districts(columns, parents)
    countries.code_by_states(columns, parents)
    named = NamedDivisions(catalogue, places)
    countries.code_by_polygons(columns, parents, named.countries)
    named.fill(parents)
    _around_centres(columns, parents)
    _inherit(parents)
    countries.code_by_neighbours(columns, parents)
    countries.place_by_codes(columns, parents)

    is_division = (columns["marks"] & Mark.BOUNDARY > 0) | (columns["kind"] <= Kind.MUNICIPALITY)
    for level in parents.T:
        is_division[level[level != NONE]] = True
    columns["flags"][is_division] |= np.uint16(Trait.DIVISION)
    return parents


def _by_polygons(catalogue: Catalogue, places: Places, parents: Parents) -> None:
    elements, columns = catalogue.elements, places.columns
    areas = np.flatnonzero(
        (elements["marks"] & (Mark.POLYGON | Mark.FORMER) == Mark.POLYGON)
        & (elements["level"] >= COUNTRY_LEVEL)
        & (elements["level"] < NO_DIVISION)
        & (elements["radius"] >= _SMALLEST_RADIUS_KM)
    )
    # Of two areas at one level, the later wins: the official one, and then the smaller.
    areas = areas[np.lexsort((-elements["radius"][areas], elements["marks"][areas] & Mark.BOUNDARY))]
    eastwards = np.flatnonzero(is_located(columns))
    eastwards = eastwards[np.argsort(columns["lon"][eastwards])]
    lon, lat, level, radius = (columns[column][eastwards] for column in ("lon", "lat", "level", "radius"))
    for division, record in zip(places.of_element[areas], catalogue.records(areas), strict=True):
        its_level = min(columns["level"][division], LOWEST_LEVEL)
        # A sea or a long river is not in the parish where its point happens to be.
        widest = np.inf if its_level == COUNTRY_LEVEL else 3 * columns["radius"][division] + 1
        parts = shapely.get_parts(shapely.from_wkb(record.wkb))
        for part, (west, south, east, north) in zip(parts, shapely.bounds(parts).tolist(), strict=True):
            start, end = lon.searchsorted(west), lon.searchsorted(east, "right")
            near = start + np.flatnonzero((lat[start:end] >= south) & (lat[start:end] <= north))
            near = near[(level[near] > its_level) & (radius[near] <= widest)]
            if len(near):
                shapely.prepare(part)
                inside = near[shapely.intersects_xy(part, lon[near], lat[near])]
                parents[eastwards[inside], its_level - COUNTRY_LEVEL] = division


def _promote_districts(columns: Table, parents: Parents) -> None:
    """Level 7 is the municipality in some countries. In others it holds several, and is a kind of county."""
    is_municipal = (
        (columns["level"] == 8) & (columns["kind"] >= Kind.MUNICIPALITY) & (columns["kind"] <= Kind.VILLAGE)
    )
    above = parents[is_municipal, 7 - COUNTRY_LEVEL]
    holds_several = np.bincount(above[above != NONE], minlength=len(columns)) > 1
    columns["kind"][holds_several & (columns["kind"] == Kind.MUNICIPALITY)] = Kind.COUNTY


def _around_centres(columns: Table, parents: Parents) -> None:
    """An extract that has a city's centre, but none of its boundary, was cut from inside that city."""
    is_all_around = (columns["fault"] == Fault.NO_OUTLINE) & (
        columns["marks"] & (Mark.CENTRED | Mark.POLYGON) == Mark.CENTRED
    )
    divisions = np.flatnonzero(is_all_around & (columns["level"] <= 8))
    # Many such boundaries mean that the file was filtered, and say nothing.
    for division in divisions if len(divisions) <= 100 else ():
        lat, lon, level = (columns[column][division] for column in ("lat", "lon", "level"))
        peers = divisions[columns["level"][divisions] == level]
        if (
            distance_km(lat, lon, columns["lat"][peers], columns["lon"][peers]) < 10 * _AROUND_A_CENTRE_KM
        ).sum() > 1:
            continue
        near = np.flatnonzero(np.abs(columns["lat"] - lat) < 0.1)
        near = near[distance_km(lat, lon, columns["lat"][near], columns["lon"][near]) < _AROUND_A_CENTRE_KM]
        near = near[(columns["level"][near] > level) & (parents[near, level - COUNTRY_LEVEL] == NONE)]
        parents[near, level - COUNTRY_LEVEL] = division


def _inherit(parents: Parents) -> None:
    """What lies in a division lies in that division's divisions."""
    for slot in range(1, parents.shape[1]):
        inside = np.flatnonzero(parents[:, slot] != NONE)
        for above in range(slot):
            lacking = inside[parents[inside, above] == NONE]
            parents[lacking, above] = parents[parents[lacking, slot], above]
