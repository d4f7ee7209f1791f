"""One place from each URL group: which member gives its URL, its kind and its point, and what they pool."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Indexes, Mask, among, owners_of, put, run_starts, take
from geolinker.distance import distance_km
from geolinker.gazetteer.ids import NODE, RELATION, type_of
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.ingest.elements import Fault, Mark, Table
from geolinker.ingest.reading.classify import is_nondescript, vagueness
from geolinker.kinds import DIVISIONS, LINES, LOCATIONS, Kind, kinds

_VAGUENESS = np.array([vagueness(kind) for kind in range(BYTE_VALUES)], np.uint8)
_UNTAGGED = frozenset(kind for kind in Kind if is_nondescript(kind) and kind != Kind.BUILDING)
_WIDE_AREAS = kinds("region sea cape other_area")  # a closed ring of a clipped one may be a mere islet of it
_COVERED_SHARE = 0.8  # of the distance to a member, that a place's radius covers
# Of the place=* elements of one group, the first in this order gives the kind and the point.
_BY_SIZE = (
    "continent country state county municipality city town village hamlet suburb neighbourhood locality"
)
SIZE_RANK = np.zeros(BYTE_VALUES, np.uint8)
SIZE_RANK[[Kind[label.upper()] for label in _BY_SIZE.split()]] = np.arange(len(DIVISIONS)) + 1
STATE_LEVEL, COUNTY_LEVEL, DISTRICT_LEVEL, MUNICIPAL_LEVEL = 4, 6, 7, 8  # the usual values of admin_level


class Places(NamedTuple):
    columns: Table  # ELEMENT rows, sorted by id
    members: Indexes  # positions of elements, place by place; each place's most telling member is first
    starts: Indexes  # where each place's members begin, and the last ones end
    of_element: Indexes
    anchors: Indexes  # the element that gave each place its point


def is_state_in(columns: Table) -> Mask:
    """Which places are first-level divisions. A city may be one."""
    is_state: Mask = (columns["kind"] == Kind.STATE) | (columns["level"] == STATE_LEVEL)
    return is_state


def is_clipped(table: Table) -> Mask:
    return among(table["fault"], frozenset({Fault.CLIPPED, Fault.NO_OUTLINE}))


def has_mark(table: Table, marks: int) -> Mask:
    """Which rows have any of these Marks."""
    return np.asarray(table["marks"] & marks > 0)


def is_fragment(places: Places, elements: Table) -> Mask:
    """Which places are areas known only from a stretch of their outline. Their point is not inside them."""
    is_open = ~has_mark(elements, Mark.POLYGON)
    is_area = (type_of(elements["id"]) == RELATION) & among(elements["kind"], LOCATIONS)
    is_wide = among(elements["kind"], _WIDE_AREAS) & ~has_mark(elements, Mark.BOUNDARY)
    is_piece = is_area & is_clipped(elements) & (is_open | is_wide)
    is_piece |= is_open & has_mark(elements, Mark.BOUNDARY)
    return np.asarray((is_piece & ~has_mark(elements, Mark.CENTRED))[places.anchors])


def is_located(places: Places, elements: Table) -> Mask:
    """Which places have a point that says where they lie."""
    return ~is_fragment(places, elements) & ~has_trait(places.columns, Trait.ALIAS)


def form_places(elements: Table, groups: Indexes) -> Places:
    """Most elements are places by themselves, and need no more than copying."""
    has_fellows = np.bincount(groups)[groups] > 1
    shared, alone = np.flatnonzero(has_fellows), np.flatnonzero(~has_fellows)
    of_groups = _form_groups(take(elements, shared), groups[shared])
    is_leader = ~has_fellows
    is_leader[shared[elements["id"][shared].searchsorted(of_groups.columns["id"])]] = True
    leaders = np.flatnonzero(is_leader)
    is_group = has_fellows[leaders]
    rows = np.flatnonzero(is_group)

    columns, anchors, sizes = take(elements, leaders), leaders.copy(), np.ones(len(leaders), np.intp)
    put(columns, rows, of_groups.columns)
    anchors[rows], sizes[rows] = shared[of_groups.anchors], np.diff(of_groups.starts)
    members, of_element = np.empty((2, len(elements)), np.intp)
    members[has_several := is_group.repeat(sizes)], members[~has_several] = shared[of_groups.members], alone
    of_element[members] = owners_of(sizes)
    return Places(columns, members, np.r_[0, sizes.cumsum()], of_element, anchors)


def _form_groups(elements: Table, groups: Indexes) -> Places:
    kind, ids = elements["kind"], elements["id"]
    is_minor = has_mark(elements, Mark.PART | Mark.FORMER)
    is_settlement, is_boundary = has_mark(elements, Mark.SETTLEMENT), has_mark(elements, Mark.BOUNDARY)
    lacks_item = elements["wikidata"] == 0

    def ranked(*keys: npt.NDArray[Any]) -> Indexes:
        """Elements group by group, by these keys and then by id."""
        return np.lexsort([*reversed(keys), groups])

    # A relation stands for the whole, but a station's own element comes before its stop area and building.
    is_weak = (is_minor | among(kind, _UNTAGGED)) & ~is_boundary
    # The stations of a complex differ in name, and the best known stands for them all.
    fame = (kind == Kind.STATION) * (elements["languages"] + BYTE_VALUES * ~lacks_item)
    fame, types = fame.astype(np.int16), type_of(ids).astype(np.int8)  # which sort faster
    order = ranked(
        is_weak, ~is_boundary, -fame, -types, lacks_item, is_clipped(elements), -elements["radius"]
    )
    starts = run_starts(groups[order])
    leaders = order[starts]
    of_element = np.empty(len(elements), np.intp)
    # Places are numbered in the order of their leaders, which is that of their ids.
    of_element[order] = np.repeat(np.argsort(np.argsort(leaders)), np.diff(starts, append=len(order)))
    groups, leaders = of_element, np.sort(leaders)

    is_follower = np.ones(len(elements), bool)
    is_follower[leaders] = False
    members = ranked(is_minor, _VAGUENESS[kind], is_boundary, is_settlement * SIZE_RANK[kind], is_follower)
    starts = run_starts(groups[members])
    columns = take(elements, members[starts])
    columns["id"] = ids[leaders]
    if not len(columns):
        return Places(columns, members, np.zeros(1, np.intp), of_element, anchors=members)
    _pool(columns, elements, members, starts)

    # The point is a settlement's node, or else that of the main member nearest to the middle.
    middle = [np.bincount(groups, elements[axis]) / np.bincount(groups) for axis in ("lat", "lon")]
    off_centre = np.hypot(elements["lat"] - middle[0][groups], elements["lon"] - middle[1][groups])
    is_label = is_settlement & (types == NODE)
    is_beside = is_follower & ~among(kind, LINES)
    anchors = ranked(~is_label, is_label * SIZE_RANK[kind], is_beside, off_centre.astype(np.float32))[starts]
    columns["lat"], columns["lon"] = elements["lat"][anchors], elements["lon"][anchors]
    _spread(columns, elements, groups)
    return Places(columns, members, np.r_[starts, len(members)], of_element, anchors)


def _pool(columns: Table, elements: Table, members: Indexes, starts: Indexes) -> None:
    def reduced(function: np.ufunc, values: npt.NDArray[Any]) -> npt.NDArray[Any]:
        return function.reduceat(values[members], starts)

    for column in ("population", "languages", "lies_in"):
        columns[column] = reduced(np.maximum, elements[column])
    columns["marks"] = reduced(np.bitwise_or, elements["marks"])
    is_former = reduced(np.minimum, elements["marks"] & Mark.FORMER) > 0
    columns["flags"] = reduced(np.bitwise_or, elements["flags"]) & ~np.uint16(Trait.FORMER)
    columns["flags"][is_former] |= np.uint16(Trait.FORMER)
    level = reduced(np.maximum, elements["level"] * (elements["marks"] & Mark.BOUNDARY > 0))
    columns["level"] = np.where(level, level, columns["level"])
    columns["fault"] = reduced(np.maximum, elements["fault"])
    codes = np.ascontiguousarray(elements["country"]).view(np.uint16)
    certain_code = reduced(np.maximum, codes * has_mark(elements, Mark.CERTAIN_COUNTRY))
    columns["country"] = np.where(certain_code, certain_code, reduced(np.maximum, codes)).view("S2")


def _spread(columns: Table, elements: Table, groups: Indexes) -> None:
    """Widen each radius to cover most of the other members too."""
    gap = distance_km(columns["lat"][groups], columns["lon"][groups], elements["lat"], elements["lon"])
    reach = np.zeros(len(columns))
    np.maximum.at(reach, groups, np.maximum(elements["radius"], _COVERED_SHARE * gap))
    columns["radius"] = np.maximum(columns["radius"], reach)
