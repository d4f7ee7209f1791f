"""One place from each URL group: which member gives its URL, its kind and its point, and what they pool."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, run_starts
from geolinker.documents.distance import distance_km
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.ids import NODE
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.ingest.elements import Fault, Mark, Table
from geolinker.ingest.reading.classify import is_nondescript, vagueness

_VAGUENESS = np.array([vagueness(kind) for kind in range(256)], np.uint8)
_IS_UNTAGGED = np.array([is_nondescript(kind) and kind != Kind.BUILDING for kind in range(256)])


class Places(NamedTuple):
    columns: Table  # ELEMENT rows, sorted by id
    members: Indexes  # positions of elements, place by place; each place's most telling member is first
    starts: Indexes  # where each place's members begin, and the last ones end
    of_element: Indexes


def is_state_in(columns: Table) -> Mask:
    """Which places are first-level divisions. A city may be one."""
    is_state: Mask = (columns["kind"] == Kind.STATE) | (columns["level"] == 4)
    return is_state


def is_located(columns: Table) -> Mask:
    """A boundary known only from a stretch of its border has its point on that border, not inside it."""
    placing = Mark.BOUNDARY | Mark.POLYGON | Mark.SETTLEMENT | Mark.CENTRED
    located: Mask = (columns["marks"] & placing != Mark.BOUNDARY) & ~has_trait(columns, Trait.ALIAS)
    return located


def form_places(elements: Table, groups: Indexes) -> Places:
    marks, kinds, ids = elements["marks"], elements["kind"], elements["id"]
    is_minor = marks & (Mark.PART | Mark.FORMER) > 0
    is_settlement, is_boundary = marks & Mark.SETTLEMENT > 0, marks & Mark.BOUNDARY > 0
    is_clipped = np.isin(elements["fault"], [Fault.CLIPPED, Fault.NO_OUTLINE])
    lacks_item = elements["wikidata"] == 0

    def ranked(*keys: npt.NDArray[Any]) -> Indexes:
        """Elements group by group, by these keys and then by id."""
        return np.lexsort((*reversed(keys), groups))

    # A relation stands for the whole, but a station's own element comes before its stop area and building.
    is_weak = (is_minor | _IS_UNTAGGED[kinds]) & ~is_boundary
    order = ranked(
        is_weak, ~is_boundary, -(ids % 4).astype(np.int8), lacks_item, is_clipped, -elements["radius"]
    )
    starts = run_starts(groups[order])
    leaders = order[starts]
    of_element = np.empty(len(elements), np.intp)
    # Places are numbered in the order of their leaders, which is that of their ids.
    of_element[order] = np.repeat(np.argsort(np.argsort(leaders)), np.diff(starts, append=len(order)))
    groups, leaders = of_element, np.sort(leaders)

    is_follower = np.ones(len(elements), bool)
    is_follower[leaders] = False
    members = ranked(is_minor, _VAGUENESS[kinds], is_boundary, np.where(is_settlement, kinds, 0), is_follower)
    starts = run_starts(groups[members])
    columns = elements.take(members[starts])
    columns["id"] = ids[leaders]
    if not len(columns):
        return Places(columns, members, np.zeros(1, np.intp), of_element)
    _pool(columns, elements, members, starts)

    # The point is a settlement's node, or else that of the main member nearest to the middle.
    middle = [np.bincount(groups, elements[axis]) / np.bincount(groups) for axis in ("lat", "lon")]
    off_centre = np.hypot(elements["lat"] - middle[0][groups], elements["lon"] - middle[1][groups])
    is_label = is_settlement & (ids % 4 == NODE)
    is_line = kinds >= Kind.RIVER
    points = ranked(~is_label, is_label * kinds, is_follower & ~is_line, off_centre.astype(np.float32))[
        starts
    ]
    columns["lat"], columns["lon"] = elements["lat"][points], elements["lon"][points]
    _spread(columns, elements, groups)
    return Places(columns, members, np.r_[starts, len(members)], of_element)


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
    codes = np.ascontiguousarray(elements["country"]).view("u2").astype(np.uint32)
    certainty = (elements["marks"] & Mark.CERTAIN_COUNTRY).astype(np.uint32) << 16
    columns["country"] = reduced(np.maximum, certainty | codes).astype("u2").view("S2")


def _spread(columns: Table, elements: Table, groups: Indexes) -> None:
    """Widen each radius to cover most of the other members too."""
    shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
    places, radius = groups[shared], elements["radius"][shared]
    gap = distance_km(
        columns["lat"][places], columns["lon"][places], elements["lat"][shared], elements["lon"][shared]
    )
    reach = np.zeros(len(columns))
    np.maximum.at(reach, places, np.maximum(radius, 0.8 * gap))
    columns["radius"] = np.maximum(columns["radius"], reach)
