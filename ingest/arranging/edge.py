"""Places that the edge of an extract cuts, which take their position from the world where they can."""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, Records, distinct
from geolinker.distance import distance_km
from geolinker.gazetteer.ids import NODE, type_of
from geolinker.gazetteer.records import Trait
from geolinker.ingest.arranging.nearby import PointIndex, point_boxes, widened
from geolinker.ingest.arranging.places import Places, has_mark, is_clipped, is_fragment
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import Twinning
from geolinker.ingest.elements import NONE, Mark, Parents, Table

_ELEMENTS_AT_ONCE = 2**20
_RIGHT_BY_KM = 0.3
_MIDDLE_SHARE = 0.25  # of a radius
_MOST_OF_IT = 0.5  # the share of the world's radius from which a clipped line or area speaks for itself
_CENTRAL_KM = 5  # a division's centre that is so near to the world's point is the more exact of the two


class HeldMiddles(NamedTuple):
    """For each row of the world that may be a clipped place's twin: where whole elements of the layer lie."""

    by_point: Mask  # right by its point
    in_middle: Mask  # anywhere in its middle


def held_middles(elements: Table, groups: Indexes, world: Surroundings, alike: Records) -> HeldMiddles:
    is_cut = np.zeros(len(elements), bool)
    is_open = elements["marks"] & (Mark.BOUNDARY | Mark.POLYGON) == Mark.BOUNDARY
    is_cut[groups[is_clipped(elements) | is_open]] = True
    is_cut = is_cut[groups]
    rows = distinct(alike["world"][is_cut[alike["element"]]])
    held = HeldMiddles(np.zeros(len(world.places), bool), np.zeros(len(world.places), bool))
    boxes = point_boxes(world.columns, rows)
    middle_km = np.maximum(world.columns["radius"][rows] * _MIDDLE_SHARE, _RIGHT_BY_KM)
    for start in range(0, len(elements) if len(rows) else 0, _ELEMENTS_AT_ONCE):
        index = PointIndex(elements, start + np.flatnonzero(~is_cut[start : start + _ELEMENTS_AT_ONCE]))
        held.by_point[rows[index.within(widened(boxes, _RIGHT_BY_KM))[0]]] = True
        held.in_middle[rows[index.within(widened(boxes, middle_km))[0]]] = True
    return held


def take_from_twins(
    places: Places,
    elements: Table,
    parents: Parents,
    world: Surroundings,
    twinning: Twinning,
    middles: HeldMiddles,
) -> Mask:
    """Give clipped places their twins' point, radius and country. Returns which have been moved."""
    columns, is_open = places.columns, is_fragment(places, elements)
    is_cut = np.zeros(len(columns), bool)
    is_cut[places.of_element[is_clipped(elements)]] = True
    rows = np.flatnonzero((is_cut | is_open) & (twinning.in_world != NONE))
    rows = rows[world.has_point[twinning.in_world[rows]]]
    ours, theirs = columns[rows], world.columns[twinning.in_world[rows]]
    anchors = elements[places.anchors[rows]]
    is_centred = has_mark(anchors, Mark.CENTRED)
    gap = distance_km(ours["lat"], ours["lon"], theirs["lat"], theirs["lon"])
    is_labelled = (type_of(anchors["id"]) == NODE) | (is_centred & (gap <= _CENTRAL_KM))
    is_mostly_here = ~is_open[rows] & ~is_centred & (ours["radius"] >= _MOST_OF_IT * theirs["radius"])
    moves = ~is_labelled & ~is_mostly_here

    is_resized = ~is_mostly_here & (theirs["radius"] > 0)
    columns["radius"][rows[is_resized]] = theirs["radius"][is_resized]
    is_moved = np.zeros(len(columns), bool)
    is_moved[rows[moves]] = True
    for field in ("lat", "lon", "country"):
        columns[field][is_moved] = theirs[field][moves]
    parents[is_moved] = NONE

    # Where its seat is here, anything in its middle shows that the extract reaches into it.
    twins = twinning.in_world[rows]
    is_held = np.where(is_centred, middles.in_middle[twins], middles.by_point[twins])
    columns["flags"][rows[moves & ~is_held]] |= np.uint16(Trait.OUTSIDE)
    return is_moved
