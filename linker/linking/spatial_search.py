"""Find candidates by position, around the document's other places."""

from collections.abc import Iterator
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from rapidfuzz import fuzz, process

from geolinker.arrays import (
    Floats,
    Indexes,
    Mask,
    best_in_groups,
    joined,
    ranges,
    reduce_runs,
    starts_of,
    take,
)
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Circle, Entries, Trait, has_trait
from geolinker.kinds import (
    DIVISIONS,
    SETTLEMENTS,
)
from geolinker.linking.admission import admit
from geolinker.linking.candidates import Candidates, Request, matches_of
from geolinker.linking.context import Anchors
from geolinker.linking.geometry import between, positions, radius_km
from geolinker.linking.kind_fit import IS_LANDMARK
from geolinker.linking.name_search import NameSearch
from geolinker.linking.qualifiers import Qualifiers, places_called
from geolinker.linking.queries import Queries, Query
from geolinker.linking.word_search import Wanted, by_words, circles_around
from geolinker.names.comparison import compare
from geolinker.names.folding import fold
from geolinker.names.generics import Sense, split_generic
from geolinker.names.readings import (
    PART_CUTS,
    Form,
    Reading,
)
from geolinker.names.words import principal_places

_NEAREST_NAMESAKES = 6
_PULLING_ANCHORS = 6
_HINT_PULL = 3
_SHARE_OF_RADIUS, _LEAST_KM = 0.4, 3  # together, the distance within which an anchor pulls evenly
_NAME_COST_PER_LOG_PULL = 10
_LEAST_RATIO, _NAMES_COMPARED = 50, 3
_SETTLED = 0.85
_TRUSTED = 0.5
_LARGEST_CENTRE_KM = 30
_NAMED_REACH_KM = 10
_UNNAMED_REACH_KM = 2
_MOST_AROUND = 24
_MOST_UNNAMED = 3


def nearest_namesakes(search: NameSearch, queries: Queries, anchors: Anchors) -> Candidates:
    """Of the candidates that were passed over for more prominent ones, those nearest to their context."""
    pull = _Pull(queries, anchors)
    members: dict[Qualifiers | None, list[Candidates]] = {}
    for common in sorted(search.common_names, key=lambda common: int(common.match["query"][0])):
        owners = common.match["query"].repeat(len(common.entries))
        if pull.counts[owners[0]]:
            best = search.thinned(common, pull.on(common.entries, owners), 2 * _NEAREST_NAMESAKES)
            members.setdefault(common.qualifiers, []).append(
                Candidates(take(common.entries, best), common.match.repeat(len(best)))
            )
    admitted = (admit(Candidates.join(parts), queries, qualifiers) for qualifiers, parts in members.items())
    found = Candidates.join([search.reserve, *admitted])
    found = found[pull.counts[found.queries] > 0]
    promise = np.log(pull.on(found.entries, found.queries)) - found.name_cost() / _NAME_COST_PER_LOG_PULL
    return found[best_in_groups(found.queries, promise, _NEAREST_NAMESAKES)]


class _Pull:
    """How strongly a query's hint and its weightiest anchors draw it to a position."""

    def __init__(self, queries: Queries, anchors: Anchors) -> None:
        owners = np.concatenate([anchors.query, np.array(list(queries.hints), np.int64)])
        strength = np.concatenate(
            [anchors.weight * anchors.probability, np.full(len(queries.hints), _HINT_PULL)]
        )
        chosen = best_in_groups(owners, strength, _PULLING_ANCHORS)
        entries = take(joined([anchors.entries, *queries.hints.values()], ENTRY), chosen)
        self._sites, self._spread = positions(entries), _SHARE_OF_RADIUS * radius_km(entries) + _LEAST_KM
        self._strength = strength[chosen]
        self.counts = np.bincount(owners[chosen], minlength=len(queries))
        self._starts = starts_of(self.counts)

    def on(self, entries: Entries, owners: Indexes) -> Floats:
        counts = self.counts[owners]
        pairs = ranges(self._starts[owners], counts)
        km = between(positions(entries).repeat(counts, axis=1), self._sites.take(pairs, axis=1))
        return reduce_runs(np.add, self._strength[pairs] / (km + self._spread[pairs]), counts)


class _Search(NamedTuple):
    query: int
    circle: Circle
    head: Reading | None  # None where any name will do
    nearness: float
    only_principal: bool = False


class _Centres(NamedTuple):
    """The places around which to search for some queries, in parallel."""

    queries: list[int]
    entries: Entries
    nearness: list[float]  # of each in the text


def places_around(
    gazetteer: Gazetteer, by_name: NameSearch, queries: Queries, anchors: Anchors | None, certainty: Floats
) -> Candidates:
    """For each unsettled query that says its kind, places of that kind near its surest neighbour."""
    is_unsettled = certainty < _SETTLED
    searches = [
        *(_near_neighbours(queries, anchors, is_unsettled & ~by_name.is_exhausted) if anchors else ()),
        *_in_own_town(gazetteer, queries, is_unsettled),
    ]
    if not searches:
        return Candidates.join([])
    slots = {circle: slot for slot, circle in enumerate(dict.fromkeys(search.circle for search in searches))}
    entries, counts, keys = gazetteer.around(list(slots), _MOST_AROUND)
    is_noted = has_trait(entries, Trait.WIKI)
    starts, sizes = starts_of(counts).tolist(), counts.tolist()
    rows, requests, nearnesses = [], [], []
    for search in sorted(searches, key=attrgetter("query")):
        slot, item = slots[search.circle], queries.items[search.query]
        own = slice(starts[slot], starts[slot] + sizes[slot])
        if search.head:
            found = _named(search.head, keys[own])
        else:
            found = _unnamed(item, keys[own], is_noted[own], search.only_principal)
        for position, reading in found:
            rows.append(own.start + position)
            requests.append(Request(search.query, 0, replace(reading, qualifiers=())))
            nearnesses.append(search.nearness)
    matches = matches_of(requests)
    matches["nearness"] = nearnesses
    return admit(Candidates(take(entries, np.array(rows, np.int64)), matches), queries)


def _near_neighbours(queries: Queries, anchors: Anchors, is_unsettled: Mask) -> Iterator[_Search]:
    centres = _centres(queries, anchors, is_unsettled)
    for query, centre, nearness in zip(
        centres.queries, _circles_in_towns(centres.entries), centres.nearness, strict=True
    ):
        item, traits = queries.items[query], queries.traits[query]
        if item.sense is None or item.obstacle or item.sense.kinds <= DIVISIONS:
            continue
        head = item.parsed[0].head if item.parsed and not traits["is_generic"] else None
        if head:
            yield _Search(query, _of_kind(centre._replace(km=_NAMED_REACH_KM), item.sense), head, 0)
        elif traits["is_definite"] and IS_LANDMARK[item.sense.main_kind]:
            yield _Search(query, _of_kind(centre, item.sense), None, nearness)


def _in_own_town(gazetteer: Gazetteer, queries: Queries, is_unsettled: Mask) -> Iterator[_Search]:
    """For a name such as "Vaduz Cathedral", which means the town's cathedral, whatever that is called."""
    wanted = []
    for query in np.flatnonzero(is_unsettled).tolist() if queries.has_own_layers else ():
        head = queries.items[query].parsed[0].head if queries.items[query].parsed else None
        if head and principal_places(head.key):
            town, sense = split_generic(head.key)
            wanted += [(query, town, sense)] if town and sense else []
    if wanted:
        towns, counts = places_called(gazetteer, [town for _, town, _ in wanted], most=1)
        for (query, _, sense), kind, circle in zip(
            compress(wanted, counts), towns["kind"].tolist(), _circles_in_towns(towns), strict=True
        ):
            if kind in SETTLEMENTS:
                yield _Search(query, _of_kind(circle, sense), None, 1, only_principal=True)


def _circles_in_towns(centres: Entries) -> Iterator[Circle]:
    reach = _UNNAMED_REACH_KM + radius_km(centres).astype(float) / 2
    return map(Circle, centres["lat"].tolist(), centres["lon"].tolist(), reach.tolist())


def _of_kind(circle: Circle, sense: Sense) -> Circle:
    return circle._replace(kinds=tuple(sorted(sense.kinds)))


def words_around(
    gazetteer: Gazetteer, search: NameSearch, queries: Queries, anchors: Anchors, certainty: Floats
) -> Candidates:
    """For each unsettled name, the places near its surest neighbour that have its words."""
    centres = _centres(queries, anchors, certainty < _SETTLED)
    wanted = [
        Wanted(query, 0, queries.items[query].parsed[0], circle)
        for query, circle in zip(centres.queries, circles_around(centres.entries), strict=True)
        if queries.items[query].parsed
    ]
    found = search.look_up(list(by_words(gazetteer, wanted)))
    if not len(found):
        return found
    pull = _Pull(queries, anchors).on(found.entries, found.queries)
    return found[
        best_in_groups(
            found.queries, np.log(pull) - found.name_cost() / _NAME_COST_PER_LOG_PULL, _NEAREST_NAMESAKES
        )
    ]


def _centres(queries: Queries, anchors: Anchors, is_unsettled: Mask) -> _Centres:
    """Each unsettled query's hint, or else the weightiest of its anchors that are sure and small."""
    is_usable = is_unsettled[anchors.query] & (anchors.probability > _TRUSTED)
    usable = (is_usable & (radius_km(anchors.entries) < _LARGEST_CENTRE_KM)).nonzero()[0]
    hinted = [query for query in queries.hints if is_unsettled[query]]
    owners = np.concatenate([np.array(hinted, np.int64), anchors.query[usable]])
    entries = joined([*(queries.hints[query] for query in hinted), take(anchors.entries, usable)], ENTRY)
    nearness = np.concatenate([np.ones(len(hinted)), anchors.weight[usable]])
    chosen, firsts = np.unique(owners, return_index=True)
    return _Centres(chosen.tolist(), take(entries, firsts), nearness[firsts].tolist())


def _named(head: Reading, keys: list[str]) -> Iterator[tuple[int, Reading]]:
    if head.cut not in PART_CUTS and not head.qualifiers:
        for key, _, position in process.extract(
            head.key, keys, scorer=fuzz.ratio, score_cutoff=_LEAST_RATIO, limit=_NAMES_COMPARED
        ):
            if reading := compare(head, key):
                yield position, reading


def _unnamed(
    item: Query, keys: list[str], is_noted: Mask, only_principal: bool
) -> Iterator[tuple[int, Reading]]:
    """All of a few places. Of many, those with the query's word for a town's chief one: "cathedral"."""
    positions = list(range(len(keys)))
    if only_principal or len(positions) > _MOST_UNNAMED:
        meant = principal_places(fold(item.cell))
        positions = [position for position in positions if meant & principal_places(keys[position])]
        positions = [position for position in positions if is_noted[position]] or positions
    for rank, position in enumerate(positions if len(positions) <= _MOST_UNNAMED else ()):
        yield position, Reading("", Form.UNNAMED, sense=item.sense, edits=rank)
