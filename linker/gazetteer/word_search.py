"""Search by words in one layer: the names that share the rarest terms with a query, near a place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Records, best_in_groups, is_first, joined, owners_of, run_starts
from geolinker.distance import KM_PER_DEGREE
from geolinker.gazetteer.cache import RowCache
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
_CACHE_BYTES = 64 * 2**20
_ROW_BYTES = 100
_LENGTH_COST = 0.01  # of each letter, so that ties go to the shorter name


class WordQuery(NamedTuple):
    terms: Sequence[str]
    around: Circle | None


class WordSearch:
    """The search in one generation of a layer, with its caches."""

    def __init__(self, layer: LayerName) -> None:
        self._words, self._names = WORD.of(layer), NAME.of(layer)
        self._sizes: RowCache[int] = RowCache(_CACHE_BYTES // 4, lambda _: _ROW_BYTES)
        self._sightings: RowCache[Records] = RowCache(_CACHE_BYTES, lambda found: found.nbytes + _ROW_BYTES)

    def frequencies(self, store: Queries, terms: Sequence[str]) -> list[int]:
        """How many names have each term."""
        ids = list(map(term_id, terms))
        known = self._sizes.holding(
            ids, lambda new: dict.fromkeys(new, 0) | dict(store.rows(self._words, ("id", "size"), new))
        )
        return [known[term] for term in ids]

    def names(self, store: Queries, queries: Sequence[WordQuery], limit: int) -> list[list[str]]:
        """For each query, stored keys, best first."""
        asked = [(number, term) for number, query in enumerate(queries) for term in query.terms]
        sizes = self.frequencies(store, [term for _, term in asked])
        usable = [
            (number, term_id(term))
            for (number, term), size in zip(asked, sizes, strict=True)
            if 0 < size <= (_COMMONEST_READ if queries[number].around else _COMMONEST_ANYWHERE)
        ]
        found: list[list[str]] = [[] for _ in queries]
        if not usable:
            return found
        known = self._sightings.holding((term for _, term in usable), lambda new: self._load(store, new))
        lists = [_narrowed(known[term], queries[number].around) for number, term in usable]
        term_of = owners_of(np.array(list(map(len, lists))))
        names = joined(lists, SIGHTING)["name"]
        is_new = is_first(names) | is_first(term_of)  # a name may be sighted in several places
        term_of, names = term_of[is_new], names[is_new]
        if not len(names):
            return found
        owners = np.array([number for number, _ in usable])[term_of]
        rarity = np.array([math.log(2 * _COMMONEST_READ / len(known[term])) for _, term in usable])[term_of]
        order = np.lexsort((names, owners))
        starts = run_starts(np.cumsum(is_first(names[order]) | is_first(owners[order])))
        owners, names = owners[order][starts], names[order][starts]
        scores = np.add.reduceat(rarity[order], starts) - _LENGTH_COST * length_of(names)
        best = best_in_groups(owners, scores, limit)
        keys = dict(store.rows(self._names, ("id", "keys"), set(names[best].tolist())))
        for owner, name in zip(owners[best].tolist(), names[best].tolist(), strict=True):
            found[owner] += decode_lines(keys[name])
        return found

    def _load(self, store: Queries, terms: list[int]) -> dict[int, Records]:
        rows = store.rows(self._words, ("id", "sightings"), terms)
        return {term: decode_sightings(content) for term, content in rows}


def _narrowed(sightings: Records, around: Circle | None) -> Records:
    if around is None:
        return sightings
    reach = around.km / KM_PER_DEGREE + 1 / SIGHTING_STEPS_PER_DEGREE
    near = sightings[np.abs(sightings["lat"] / SIGHTING_STEPS_PER_DEGREE - around.lat) <= reach]
    east = (near["lon"] / SIGHTING_STEPS_PER_DEGREE - around.lon + 180) % 360 - 180
    narrowed: Records = near[np.abs(east) * math.cos(math.radians(around.lat)) <= reach]
    return narrowed
