"""Places that the edge of an extract cuts, which take their position from the world where they can."""

import numpy as np

from geolinker.arrays import Indexes, Mask
from geolinker.distance import distance_km
from geolinker.gazetteer.ids import NODE, type_of
from geolinker.gazetteer.records import Trait
from geolinker.ingest.arranging.nearby import PointIndex, point_boxes, widened
from geolinker.ingest.arranging.places import Places, has_mark, is_clipped, is_fragment
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.twins import Twinning
from geolinker.ingest.elements import NONE, Mark, Parents, Table

_RIGHT_BY_KM = 0.3
_MIDDLE_SHARE = 0.25  # of a radius
_MOST_OF_IT = 0.5  # the share of the world's radius from which a clipped line or area speaks for itself
_CENTRAL_KM = 5  # a division's centre that is so near to the world's point is the more exact of the two


def take_from_twins(
    places: Places, elements: Table, parents: Parents, world: Surroundings, twinning: Twinning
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

    if moves.any():
        is_held = _holds_middles(columns, np.flatnonzero(~is_cut & ~is_open), theirs, is_centred)
        columns["flags"][rows[moves & ~is_held]] |= np.uint16(Trait.OUTSIDE)
    return is_moved


def _holds_middles(columns: Table, whole: Indexes, twins: Table, has_centre: Mask) -> Mask:
    """Whether whole places lie right by each twin's point or, if its seat is here, anywhere in its middle."""
    km = np.maximum(has_centre * twins["radius"] * _MIDDLE_SHARE, _RIGHT_BY_KM)
    held, _ = PointIndex(columns, whole).within(widened(point_boxes(twins, np.arange(len(twins))), km))
    return np.isin(np.arange(len(twins)), held)
