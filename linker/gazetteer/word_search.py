"""Search by words in one layer: the names that share the rarest terms with a query, near a place."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import (
    Records,
    best_in_groups,
    is_first,
    joined,
    lengths_of,
    order_in_groups,
    owners_of,
    take,
)
from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.cache import MEBIBYTE, RowCache
from geolinker.gazetteer.grams import length_of
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import Circle
from geolinker.gazetteer.schema import (
    NAME,
    SIGHTING,
    SIGHTING_STEPS_PER_DEGREE,
    WORD,
    decode_lines,
    decode_sightings,
)
from geolinker.gazetteer.store import Queries
from geolinker.names.words import term_id

_COMMONEST_READ = 20_000  # names of one term; a commoner one is only compared afterwards
_COMMONEST_ANYWHERE = 400  # with no place to narrow it, a commoner term tells too little
_LENGTH_COST = 0.01  # of each letter, so that ties go to the shorter name


class WordQuery(NamedTuple):
    weights: Mapping[str, float]  # of its terms
    least_share: float  # of their sum, which a name has to have
    around: Circle | None


class _Term(NamedTuple):
    """One whose sightings are read for a query."""

    query: int
    id: int
    size: int
    weight: float
    needed: float  # the weight that a name has to share with the query, among the terms that are read


class WordSearch:
    """The search in one generation of a layer, with its caches."""

    def __init__(self, layer: LayerName) -> None:
        self._words, self._names = WORD.of(layer), NAME.of(layer)
        self._sizes: RowCache[int] = RowCache(16 * MEBIBYTE)
        self._sightings: RowCache[Records] = RowCache(64 * MEBIBYTE, lambda found: found.nbytes)

    def frequencies(self, store: Queries, terms: Sequence[str]) -> list[int]:
        """How many names have each term."""
        ids = list(map(term_id, terms))
        known = self._sizes.read(
            ids, lambda new: dict.fromkeys(new, 0) | dict(store.rows(self._words, ("id", "size"), new))
        )
        return [known[term] for term in ids]

    def names(self, store: Queries, queries: Sequence[WordQuery], limit: int) -> list[list[str]]:
        """For each query, stored keys, best first."""
        terms = self._terms_to_read(store, queries)
        found: list[list[str]] = [[] for _ in queries]
        if not terms:
            return found
        known = self._sightings.read((term.id for term in terms), lambda new: self._load(store, new))
        lists = [_narrowed(known[term.id], queries[term.query].around) for term in terms]
        term_of, names = owners_of(lengths_of(lists)), joined(lists, SIGHTING)["name"]
        is_new = is_first(names) | is_first(term_of)  # a name may be sighted in several places
        if not is_new.any():
            return found
        term_of, names = term_of[is_new], names[is_new]
        owners = np.array([term.query for term in terms])[term_of]
        order = order_in_groups(owners, names.astype(np.int64))
        starts = np.flatnonzero(is_first(names[order]) | is_first(owners[order]))
        term_of, owners, names = term_of[order], owners[order][starts], names[order][starts]

        rarity = np.log(2 * _COMMONEST_READ / np.array([term.size for term in terms]))
        scores = np.add.reduceat(rarity[term_of], starts) - _LENGTH_COST * length_of(names)
        shared = np.add.reduceat(np.array([term.weight for term in terms])[term_of], starts)
        needed = np.array([term.needed for term in terms])[term_of[starts]]
        best = best_in_groups(owners, scores, limit)
        best = best[shared[best] >= needed[best]]
        keys = dict(store.rows(self._names, ("id", "keys"), set(names[best].tolist())))
        for owner, name in zip(owners[best].tolist(), names[best].tolist(), strict=True):
            found[owner] += decode_lines(keys[name])
        return found

    def _terms_to_read(self, store: Queries, queries: Sequence[WordQuery]) -> list[_Term]:
        distinct = list({term for query in queries for term in query.weights})
        sizes = dict(zip(distinct, self.frequencies(store, distinct), strict=True))
        terms = []
        for number, (weights, least_share, around) in enumerate(queries):
            commonest = _COMMONEST_READ if around else _COMMONEST_ANYWHERE
            read = {term: weight for term, weight in weights.items() if 0 < sizes[term] <= commonest}
            if not read:
                continue
            unread = sum(weight for term, weight in weights.items() if sizes[term] > commonest)
            needed = least_share * sum(weights.values()) - unread  # a name may have those too
            if sum(read.values()) >= needed:
                terms += [
                    _Term(number, term_id(term), sizes[term], its, needed) for term, its in read.items()
                ]
        return terms

    def _load(self, store: Queries, terms: set[int]) -> dict[int, Records]:
        rows = store.rows(self._words, ("id", "sightings"), terms)
        return {term: decode_sightings(content) for term, content in rows}


def _narrowed(sightings: Records, around: Circle | None) -> Records:
    if around is None:
        return sightings
    reach = around.km / KM_PER_DEGREE * SIGHTING_STEPS_PER_DEGREE + 1  # in steps
    middle, lat = around.lat * SIGHTING_STEPS_PER_DEGREE, sightings["lat"]
    near = take(sightings, (lat >= math.ceil(middle - reach)) & (lat <= math.floor(middle + reach)))
    if not len(near):
        return near
    east = (near["lon"] / SIGHTING_STEPS_PER_DEGREE - around.lon + 180) % 360 - 180
    return take(
        near, np.abs(east) * (math.cos(math.radians(around.lat)) * SIGHTING_STEPS_PER_DEGREE) <= reach
    )
