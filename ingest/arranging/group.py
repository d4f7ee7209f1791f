"""URL groups: which elements are practically the same place."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Indexes, Mask, among, joined, positions_in, take
from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.ids import HASHED, type_of
from geolinker.ingest.arranging.nearby import Pairs, distinct_rows, meeting, meeting_one_another, widened
from geolinker.ingest.arranging.places import COUNTY_LEVEL, MUNICIPAL_LEVEL, SIZE_RANK, has_mark
from geolinker.ingest.elements import ELEMENT, NONE, Mark, Table, Tie
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.classify import is_nondescript
from geolinker.kinds import (
    LARGE_DIVISIONS,
    LOCAL_DIVISIONS,
    NATURE,
    QUARTERS,
    ROADS,
    SETTLEMENTS,
    Kind,
    kinds,
)


class _Rule(NamedTuple):
    """Elements of these kinds are one place if they agree in this column and come within this reach."""

    column: str
    km: float
    kinds: frozenset[Kind]


class _Tied(NamedTuple):
    """The positions of relations and of their named members, and the Tie of each pair."""

    relations: Indexes
    members: Indexes
    ties: npt.NDArray[np.uint8]


def _rule(column: str, km: float, *sets: Iterable[Kind]) -> _Rule:
    return _Rule(column, km, frozenset().union(*sets))


_SETTLEMENTS = SETTLEMENTS | {Kind.HAMLET}
_VAGUE = kinds("building other_facility other_area")
_SIGHTS = kinds("attraction historic")
_BUSINESSES = kinds("hotel restaurant shop office")
_LANDMARKS = kinds(
    "shrine temple church worship castle monument historic museum zoo attraction park cemetery sport theatre"
    " bath market school university library hospital government industry tower dam"
)
_ROADS = ROADS | {Kind.OTHER_LINE}
_RULES = [
    _rule("name", 1, _SETTLEMENTS),
    _rule("name", 0.4, QUARTERS, kinds("locality other_area")),
    *(_rule("name", 0.5, [kind]) for kind in LARGE_DIVISIONS | NATURE),
    _rule("name", 0.1, kinds("park forest nature_reserve")),
    _rule("core", 0.4, [Kind.STATION]),
    _rule("name", 0.3, kinds("stop bus_station")),
    _rule("name", 2, [Kind.AIRPORT]),
    _rule("name", 1, [Kind.JUNCTION]),
    *(_rule("name", 0.2, [kind]) for kind in kinds("port rest_area parking university")),
    _rule("name", 0.1, _LANDMARKS, _VAGUE),
    _rule("name", 0.03, _BUSINESSES, _VAGUE),
    *(_rule("name", 0.05, [kind]) for kind in kinds("entrance sign")),
    _rule("name", 2.5, [Kind.RIVER]),
    _rule("name", 0.3, _ROADS),
    _rule("name", 2, [Kind.HIGHWAY]),
    _rule("name", 0.1, kinds("bridge tunnel")),
    _rule("name", 2, [Kind.RAILWAY]),
    *(_rule("name", 0.5, [kind]) for kind in kinds("bus_route ferry_route cableway")),
    # Branches are often given their brand's item, so even an item needs a reach.
    _rule("wikidata", 10, LOCAL_DIVISIONS),
    _rule("wikidata", 100, NATURE),
    _rule("wikidata", 0.5, kinds("station bus_station")),
    _rule("wikidata", 1, _LANDMARKS, _VAGUE, kinds("airport port square bridge")),
    _rule("wikidata", 0.05, _BUSINESSES, _VAGUE, _SIGHTS),
    _rule("wikidata", 10, _ROADS),
    *(_rule("wikidata", 500, [kind]) for kind in kinds("river railway highway tunnel")),
]
# The kinds of place=* element that a boundary of each kind may be the boundary of.
_BOUNDED = {
    Kind.COUNTRY: kinds("country"),
    Kind.REGION: kinds("state region"),
    Kind.STATE: kinds("state region"),
    Kind.COUNTY: kinds("state county region"),
    Kind.ISLAND: kinds("island"),
    **dict.fromkeys(_SETTLEMENTS, _SETTLEMENTS),
    **dict.fromkeys(QUARTERS, LOCAL_DIVISIONS - kinds("municipality city")),
}
_KM_FROM_A_BOUNDARY = {"wikidata": 50, "name": 1, "core": 1}  # to its place=* element, by what they share
_NONDESCRIPT = frozenset(filter(is_nondescript, Kind))
_BOXES_AT_ONCE = 500_000
_SPOTS_PER_REACH = 8


def group(catalogue: Catalogue, standing: Indexes | None = None) -> Indexes:
    """For each element, the number of its group.

    `standing` comes from `standing_groups`. Those groups stay whole, and only the *loose* elements, which are
    in none of them, are compared.
    """
    elements, memberships = catalogue.elements, catalogue.memberships
    if standing is None:
        groups, loose = np.arange(len(elements)), np.arange(len(elements))
    else:
        groups, loose = _numbered(standing), np.flatnonzero(standing == NONE)
        loose_ids = IdSet(catalogue.ids[loose])
        is_needed = loose_ids.has(memberships["element"]) | loose_ids.has(memberships["member"])
        memberships = take(memberships, is_needed | (memberships["tie"] == Tie.STOP))
    is_named, members = positions_in(catalogue.ids, memberships["member"])
    tied = _Tied(catalogue.positions(memberships["element"][is_named]), members, memberships["tie"][is_named])
    marks = elements["marks"].copy()
    kind_of = np.where(marks & Mark.OF_STATION, Kind.STATION, elements["kind"]).astype(np.uint8)
    kind_of[(kind_of == Kind.WATERFALL) & (marks & Mark.PART > 0)] = Kind.RIVER
    pairs = list(_members_of_the_same_place(elements, kind_of, tied))
    free = loose[(marks[loose] & Mark.BOUNDARY == 0) & (type_of(catalogue.ids[loose]) != HASHED)]
    free_kinds = kind_of[free]
    for rule in _RULES:
        pairs += _namesakes(elements, free[among(free_kinds, rule.kinds)], rule)
    pairs.append(_boundaries_and_settlements(elements, *_pairs_to_consider(elements, tied)))
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    return merged(groups, (first, second))


def standing_groups(catalogue: Catalogue, former: Indexes, touched: Table, broken: Indexes) -> Indexes:
    """The `former` group of each element, or NONE if a change may have parted it from its fellows.

    `touched` has the rows that the touched elements had and have, and `broken` the groups that they were in.
    """
    elements, memberships = catalogue.elements, catalogue.memberships
    # A stop area takes its kind from its members.
    stops = take(memberships, memberships["tie"] == Tie.STOP)
    stop_areas = catalogue.positions(stops["element"][IdSet(touched["id"]).has(stops["member"])])
    touched = joined([touched, take(elements, stop_areas)], ELEMENT)
    names = IdSet(np.r_[touched["name"], touched["core"]].astype(np.int64))
    items = IdSet(touched["wikidata"][touched["wikidata"] != 0].astype(np.int64))
    is_shaken = names.has(elements["name"]) | names.has(elements["core"]) | items.has(elements["wikidata"])
    # Boundaries compete for the settlements, so one change may alter the choice of any.
    is_shaken |= has_mark(elements, Mark.BOUNDARY)
    return np.where(IdSet(np.r_[broken, former[is_shaken]]).has(former), NONE, former)


def _numbered(standing: Indexes) -> Indexes:
    """Each group by the position of one of its members. An element that has none is a group by itself."""
    positions = np.arange(len(standing))
    any_member = np.zeros(standing.max(initial=0) + 1, np.int64)
    any_member[standing[standing != NONE]] = positions[standing != NONE]
    return np.where(standing == NONE, positions, any_member[standing])


def merged(groups: Indexes, same: Pairs) -> Indexes:
    """The groups, with those of each pair of elements as one."""
    first, second = same
    return _components(len(groups), groups[first], groups[second])[groups] if len(first) else groups


def _share_a_name(elements: Table, first: Indexes, second: Indexes) -> Mask:
    columns = elements["name"], elements["core"]
    shared: Mask = np.any([one[first] == other[second] for one in columns for other in columns], axis=0)
    return shared


def _members_of_the_same_place(
    elements: Table,
    kind_of: npt.NDArray[np.uint8],
    tied: _Tied,
) -> Iterator[Pairs]:
    """Also makes the stop area of a station a station in `kind_of`."""
    relations, members, ties = tied
    is_namesake = _share_a_name(elements, relations, members)
    is_vague = among(kind_of, _NONDESCRIPT)
    alike = (kind_of[relations] == kind_of[members]) | is_vague[members] | is_vague[relations]
    is_free = (elements["marks"][relations] | elements["marks"][members]) & Mark.BOUNDARY == 0
    same = alike & is_free & ((ties == Tie.SAME) | ((ties != Tie.STOP) & is_namesake))
    yield relations[same], members[same]

    # A stop area holds the station and the bus stops outside it, and these stay apart.
    in_stop_area = ties == Tie.STOP
    kind_of[relations[in_stop_area & (kind_of[members] == Kind.STATION)]] = Kind.STATION
    by_rail = (kind_of[relations] == Kind.STATION) & (kind_of[members] == Kind.STATION)
    by_road = (kind_of[relations] == Kind.STOP) & among(kind_of[members], kinds("stop bus_station"))
    same = in_stop_area & is_namesake & (by_rail | by_road)
    yield relations[same], members[same]


def _namesakes(elements: Table, chosen: Indexes, rule: _Rule) -> Iterator[Pairs]:
    keys = elements[rule.column][chosen]
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    shared = (counts[numbers] > 1) & (keys != 0)
    chosen, keys = chosen[shared], keys[shared]
    parts = len(chosen) // _BOXES_AT_ONCE + 1
    for part in range(parts if len(chosen) else 0):
        these = chosen[keys % parts == part]
        its_keys, boxes = elements[rule.column][these], elements["box"][these].astype(float)
        # Namesakes on one spot are joined at once, so that a heap of them does not make every pair.
        spots = np.floor(boxes * (_SPOTS_PER_REACH * KM_PER_DEGREE / rule.km)).astype(np.int64)
        firsts, spot = distinct_rows(np.c_[its_keys, spots])
        is_repeat = firsts[spot] != np.arange(len(these))
        yield these[is_repeat], these[firsts[spot[is_repeat]]]
        first, second = meeting_one_another(its_keys[firsts], widened(boxes[firsts], rule.km / 2))
        yield these[firsts[first]], these[firsts[second]]


def _pairs_to_consider(elements: Table, tied: _Tied) -> tuple[Indexes, Indexes, Mask]:
    """Boundaries, their labels, centres and nearby namesakes among place=* elements, and which are labels."""
    relations, members, ties = tied
    is_boundary = elements["marks"] & Mark.BOUNDARY > 0
    is_settlement = (elements["marks"] & Mark.SETTLEMENT > 0) | among(
        elements["kind"], kinds("region island")
    )
    is_settlement &= ~is_boundary & (type_of(elements["id"]) != HASHED)
    is_tied = np.isin(ties, [Tie.LABEL, Tie.CENTRE]) & is_boundary[relations] & is_settlement[members]
    found = [(relations[is_tied], members[is_tied], ties[is_tied] == Tie.LABEL)]
    boundaries = np.flatnonzero(is_boundary)
    for column, km in _KM_FROM_A_BOUNDARY.items():
        keys = elements[column]
        near = np.flatnonzero(is_settlement & (keys != 0))
        near = near[np.isin(keys[near], keys[boundaries])]
        boxes = widened(elements["box"][boundaries].astype(float), km)
        first, second = meeting(keys[boundaries], boxes, keys[near], elements["box"][near].astype(float))
        found.append((boundaries[first], near[second], np.zeros(len(first), bool)))
    boundary, settlement, is_label = map(np.concatenate, zip(*found, strict=True))
    return boundary, settlement, is_label


def _boundaries_and_settlements(
    elements: Table, boundary: Indexes, settlement: Indexes, is_label: Mask
) -> Pairs:
    """Each boundary with the one place=* element, if any, that is the same place."""
    kind_of, levels, items = (elements[column] for column in ("kind", "level", "wikidata"))
    same_name = _share_a_name(elements, boundary, settlement)
    same_item = (items[boundary] == items[settlement]) & (items[boundary] != 0)
    other_item = (items[boundary] != items[settlement]) & (items[boundary] != 0) & (items[settlement] != 0)
    fits = np.zeros((BYTE_VALUES, BYTE_VALUES), bool)
    for kind, bounded in _BOUNDED.items():
        fits[kind, list(bounded)] = True
    is_alike = fits[kind_of[boundary], kind_of[settlement]]
    # A city may be a county or a state by itself, but only its item tells that from a namesake capital.
    is_subnational = ~among(kind_of, kinds("continent country"))
    by_item = same_item & (is_alike | (same_name & is_subnational[boundary] & is_subnational[settlement]))
    by_label = (
        is_label & (is_alike | (same_name & (levels[boundary] > COUNTY_LEVEL))) & (same_name | ~other_item)
    )
    by_name = same_name & is_alike & ~(other_item & (levels[boundary] < MUNICIPAL_LEVEL))
    gap = np.hypot(*(elements[axis][boundary] - elements[axis][settlement] for axis in ("lat", "lon")))
    evidence = np.select([by_item & same_name, by_label, by_name], [0, 1, 2], 3)
    # The best evidence chooses first, then the lowest division, then the nearest.
    order = np.lexsort(
        (
            settlement,
            boundary,
            SIZE_RANK[kind_of[settlement]],
            gap.round(2),
            -levels[boundary].astype(int),
            evidence,
        )
    )
    order = order[(by_item | by_label | by_name)[order]]

    taken: set[int] = set()
    chosen = []
    for pair in zip(boundary[order].tolist(), settlement[order].tolist(), strict=True):
        if taken.isdisjoint(pair):
            taken.update(pair)
            chosen.append(pair)
    first, second = np.array(chosen, np.intp).reshape(-1, 2).T
    return first, second


def _components(count: int, first: Indexes, second: Indexes) -> Indexes:
    """The number of each one's connected component."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and a list of own places needs no groups

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1], np.int64)
