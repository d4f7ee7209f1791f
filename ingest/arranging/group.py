"""URL groups: which elements are practically the same place."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask
from geolinker.documents.distance import KM_PER_DEGREE
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.ids import HASHED
from geolinker.ingest.arranging.nearby import Pairs, meeting, widened
from geolinker.ingest.elements import Mark, Table, Tie
from geolinker.ingest.reading.classify import is_nondescript


class _Rule(NamedTuple):
    """Elements of these kinds are one place if they agree in this column and come within this reach."""

    column: str
    km: float
    kinds: Iterable[Kind]


def _span(first: Kind, last: Kind) -> list[Kind]:
    return [kind for kind in Kind if first <= kind <= last]


_SETTLEMENTS = _span(Kind.MUNICIPALITY, Kind.HAMLET)
_VAGUE = [Kind.BUILDING, Kind.OTHER_FACILITY, Kind.OTHER_AREA]
_SIGHTS = [Kind.ATTRACTION, Kind.HISTORIC]
_BUSINESSES = [Kind.HOTEL, Kind.RESTAURANT, Kind.SHOP, Kind.OFFICE]
_LANDMARKS = [*_span(Kind.SHRINE, Kind.PARK), *_span(Kind.CEMETERY, Kind.BATH), Kind.TOWER, Kind.DAM]
_LANDMARKS += [*_span(Kind.MARKET, Kind.GOVERNMENT), Kind.INDUSTRY]
_ROADS = [Kind.STREET, Kind.HIGHWAY, Kind.PATH, Kind.SQUARE, Kind.OTHER_LINE]
_NATURE = _span(Kind.REGION, Kind.LANDFORM)
_RULES = [
    _Rule("name", 1, _SETTLEMENTS),
    _Rule("name", 0.4, [Kind.SUBURB, Kind.NEIGHBOURHOOD, Kind.LOCALITY, Kind.OTHER_AREA]),
    *(_Rule("name", 0.5, [kind]) for kind in [*_span(Kind.CONTINENT, Kind.COUNTY), *_NATURE]),
    _Rule("name", 0.1, [Kind.PARK, Kind.FOREST, Kind.NATURE_RESERVE]),
    _Rule("core", 0.4, [Kind.STATION]),
    _Rule("name", 0.3, [Kind.STOP, Kind.BUS_STATION]),
    _Rule("name", 2, [Kind.AIRPORT]),
    _Rule("name", 1, [Kind.JUNCTION]),
    *(_Rule("name", 0.2, [kind]) for kind in (Kind.PORT, Kind.REST_AREA, Kind.PARKING, Kind.UNIVERSITY)),
    _Rule("name", 0.1, _LANDMARKS + _VAGUE),
    _Rule("name", 0.03, _BUSINESSES + _VAGUE),
    *(_Rule("name", 0.05, [kind]) for kind in (Kind.ENTRANCE, Kind.SIGN)),
    _Rule("name", 2.5, [Kind.RIVER]),
    _Rule("name", 0.3, _ROADS),
    _Rule("name", 2, [Kind.HIGHWAY]),
    _Rule("name", 0.1, [Kind.BRIDGE, Kind.TUNNEL]),
    _Rule("name", 2, [Kind.RAILWAY]),
    *(_Rule("name", 0.5, [kind]) for kind in (Kind.BUS_ROUTE, Kind.FERRY_ROUTE, Kind.CABLEWAY)),
    # Branches are often given their brand's item, so even an item needs a reach.
    _Rule("wikidata", 10, _span(Kind.MUNICIPALITY, Kind.LOCALITY)),
    _Rule("wikidata", 100, _NATURE),
    _Rule("wikidata", 0.5, [Kind.STATION, Kind.BUS_STATION]),
    _Rule("wikidata", 1, [*_LANDMARKS, *_VAGUE, Kind.AIRPORT, Kind.PORT, Kind.SQUARE, Kind.BRIDGE]),
    _Rule("wikidata", 0.05, _BUSINESSES + _VAGUE + _SIGHTS),
    _Rule("wikidata", 10, _ROADS),
    *(_Rule("wikidata", 500, [kind]) for kind in (Kind.RIVER, Kind.RAILWAY, Kind.HIGHWAY, Kind.TUNNEL)),
]
# The kinds of place=* element that a boundary of each kind may be the boundary of.
_BOUNDED = {
    Kind.COUNTRY: [Kind.COUNTRY],
    Kind.REGION: [Kind.STATE, Kind.REGION],
    Kind.STATE: [Kind.STATE, Kind.REGION],
    Kind.COUNTY: [Kind.STATE, Kind.COUNTY, Kind.REGION],
    Kind.ISLAND: [Kind.ISLAND],
    **dict.fromkeys(_SETTLEMENTS, _SETTLEMENTS),
    **dict.fromkeys([Kind.SUBURB, Kind.NEIGHBOURHOOD], _span(Kind.TOWN, Kind.LOCALITY)),
}
_BOXES_AT_ONCE = 500_000


def group(elements: Table, memberships: Table) -> Indexes:
    """For each element, the position of the first element of its group. `elements` is sorted by id."""
    members = np.searchsorted(elements["id"], memberships["member"]).clip(max=len(elements) - 1)
    is_named = elements["id"][members] == memberships["member"]
    ties = memberships["element"][is_named].astype(np.intp), members[is_named], memberships["tie"][is_named]
    kinds = np.where(elements["marks"] & Mark.OF_STATION, Kind.STATION, elements["kind"]).astype(np.uint8)
    kinds[(kinds == Kind.WATERFALL) & (elements["marks"] & Mark.PART > 0)] = Kind.RIVER
    pairs = list(_members_of_the_same_place(elements, kinds, *ties))
    is_free = (elements["marks"] & Mark.BOUNDARY == 0) & (elements["id"] % 4 != HASHED)
    for rule in _RULES:
        pairs += _namesakes(elements, np.flatnonzero(_among(kinds, rule.kinds) & is_free), rule)
    pairs.append(_boundaries_and_settlements(elements, *_pairs_to_consider(elements, *ties)))
    return _components(len(elements), *map(np.concatenate, zip(*pairs, strict=True)))


def _among(kinds: npt.NDArray[np.uint8], wanted: Iterable[Kind]) -> Mask:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table[kinds]


def _share_a_name(elements: Table, first: Indexes, second: Indexes) -> Mask:
    columns = elements["name"], elements["core"]
    shared: Mask = np.any([one[first] == other[second] for one in columns for other in columns], axis=0)
    return shared


def _members_of_the_same_place(
    elements: Table,
    kinds: npt.NDArray[np.uint8],
    relations: Indexes,
    members: Indexes,
    ties: npt.NDArray[np.uint8],
) -> Iterator[Pairs]:
    """Also makes the stop area of a station a station in `kinds`."""
    is_namesake = _share_a_name(elements, relations, members)
    is_vague = np.array([is_nondescript(kind) for kind in range(256)])
    alike = (kinds[relations] == kinds[members]) | is_vague[kinds[members]] | is_vague[kinds[relations]]
    is_free = (elements["marks"][relations] | elements["marks"][members]) & Mark.BOUNDARY == 0
    same = alike & is_free & ((ties == Tie.SAME) | ((ties != Tie.STOP) & is_namesake))
    yield relations[same], members[same]

    # A stop area holds the station and the bus stops outside it, and these stay apart.
    in_stop_area = ties == Tie.STOP
    kinds[relations[in_stop_area & (kinds[members] == Kind.STATION)]] = Kind.STATION
    by_rail = (kinds[relations] == Kind.STATION) & (kinds[members] == Kind.STATION)
    by_road = _among(kinds[relations], [Kind.STOP]) & _among(kinds[members], [Kind.STOP, Kind.BUS_STATION])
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
        spots = np.c_[its_keys, np.floor(boxes * (8 * KM_PER_DEGREE / rule.km))]
        order = np.lexsort(spots.T)
        repeated = np.r_[False, (spots[order[1:]] == spots[order[:-1]]).all(axis=1)][: len(order)]
        yield these[order[repeated]], these[order[np.flatnonzero(repeated) - 1]]
        distinct = order[~repeated]
        side = its_keys[distinct], widened(boxes[distinct], rule.km / 2)
        first, second = meeting(*side, *side)
        yield these[distinct[first[first != second]]], these[distinct[second[first != second]]]


def _pairs_to_consider(
    elements: Table, relations: Indexes, members: Indexes, ties: npt.NDArray[np.uint8]
) -> tuple[Indexes, Indexes, Mask]:
    """Boundaries, their labels, centres and nearby namesakes among place=* elements, and which are labels."""
    is_boundary = elements["marks"] & Mark.BOUNDARY > 0
    is_settlement = (elements["marks"] & Mark.SETTLEMENT > 0) | _among(
        elements["kind"], [Kind.REGION, Kind.ISLAND]
    )
    is_settlement &= ~is_boundary & (elements["id"] % 4 != HASHED)
    is_tied = np.isin(ties, [Tie.LABEL, Tie.CENTRE]) & is_boundary[relations] & is_settlement[members]
    found = [(relations[is_tied], members[is_tied], ties[is_tied] == Tie.LABEL)]
    boundaries = np.flatnonzero(is_boundary)
    for column, km in (("wikidata", 50), ("name", 1), ("core", 1)):
        keys = elements[column]
        near = np.flatnonzero(is_settlement & (keys != 0) & np.isin(keys, keys[boundaries]))
        boxes = widened(elements["box"][boundaries].astype(float), km)
        first, second = meeting(keys[boundaries], boxes, keys[near], elements["box"][near].astype(float))
        found.append((boundaries[first], near[second], np.zeros(len(first), bool)))
    boundary, settlement, is_label = map(np.concatenate, zip(*found, strict=True))
    return boundary, settlement, is_label


def _boundaries_and_settlements(
    elements: Table, boundary: Indexes, settlement: Indexes, is_label: Mask
) -> Pairs:
    """Each boundary with the one place=* element, if any, that is the same place."""
    kinds, levels, items = (elements[column] for column in ("kind", "level", "wikidata"))
    same_name = _share_a_name(elements, boundary, settlement)
    same_item = (items[boundary] == items[settlement]) & (items[boundary] != 0)
    other_item = (items[boundary] != items[settlement]) & (items[boundary] != 0) & (items[settlement] != 0)
    fits = np.zeros((256, 256), bool)
    for kind, bounded in _BOUNDED.items():
        fits[kind, bounded] = True
    is_alike = fits[kinds[boundary], kinds[settlement]]
    # A city may be a county or a state by itself, but only its item tells that from a namesake capital.
    by_item = same_item & (
        is_alike | (same_name & (kinds[boundary] > Kind.COUNTRY) & (kinds[settlement] > Kind.COUNTRY))
    )
    by_label = is_label & (is_alike | (same_name & (levels[boundary] > 6))) & (same_name | ~other_item)
    by_name = same_name & is_alike & ~(other_item & (levels[boundary] < 8))
    gap = np.hypot(*(elements[axis][boundary] - elements[axis][settlement] for axis in ("lat", "lon")))
    evidence = np.select([by_item & same_name, by_label, by_name], [0, 1, 2], 3)
    # The best evidence chooses first, then the lowest division, then the nearest.
    order = np.lexsort((settlement, boundary, kinds[settlement], gap.round(2), ~levels[boundary], evidence))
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
    """The lowest member of each one's connected component."""
    roots = np.arange(count)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        first, second = roots[first], roots[second]
        first, second = first[first != second], second[first != second]
    return roots
