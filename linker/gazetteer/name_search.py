"""Exact and fuzzy search in the name index of one layer."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from rapidfuzz import fuzz, process

from geolinker.arrays import Indexes
from geolinker.gazetteer.cache import RowCache
from geolinker.gazetteer.grams import LENGTH_SHIFT, LONGEST, grams_of, name_id
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.gazetteer.schema import (
    GRAM,
    NAME,
    SharedName,
    decode_entries,
    decode_name_ids,
    decode_shared_name,
)
from geolinker.gazetteer.store import Queries

NameIds = npt.NDArray[np.uint32]

_FIRST_ID_OF_LENGTH = np.arange(LONGEST + 1, dtype=np.uint32) << LENGTH_SHIFT
_SPARE_CANDIDATES = 14  # compared in full, beyond those asked for
_ENOUGH_REPEATS = 100
_KEYS_AT_ONCE = 256
_CACHE_BYTES = 128 * 2**20


class _Postings(NamedTuple):
    ids: NameIds
    starts: list[int]  # where the names of each length begin


def find_entries(store: Queries, layer: LayerName, keys: Sequence[str]) -> tuple[Entries, Indexes]:
    """The entries of each key, and how many each has."""
    bares = [key.replace(" ", "") for key in keys]
    # Found by their text, so that a collision of ids is never taken for a hit.
    found: dict[str, bytes] = {}
    for stored, counts, entries in store.rows(
        NAME.of(layer), SharedName._fields, set(map(name_id, set(bares)))
    ):
        if counts is None:
            found[stored.replace(" ", "")] = entries
        else:
            found |= decode_shared_name(SharedName(stored.replace(" ", ""), counts, entries))
    contents = [found.get(bare, b"") for bare in bares]
    return decode_entries(contents), np.fromiter(
        map(len, contents), np.int64, len(contents)
    ) // ENTRY.itemsize


class FuzzySearch:
    """Fuzzy search in one generation of `name_count` names, with its caches."""

    def __init__(self, layer: LayerName, name_count: int) -> None:
        self._names, self._grams = NAME.of(layer), GRAM.of(layer)
        # A fixed budget would lose recall as gazetteers grow.
        self._budget = int(max(10_000, 24 * name_count**0.5))
        self._sizes: RowCache[int] = RowCache(_CACHE_BYTES // 4, lambda _: 100)
        self._postings: RowCache[_Postings] = RowCache(_CACHE_BYTES, lambda found: found.ids.nbytes + 800)

    def similar(self, store: Queries, keys: Sequence[str], limit: int) -> list[list[str]]:
        bares = [key.replace(" ", "") for key in keys]
        distinct = list(dict.fromkeys(bares))
        found: dict[str, list[str]] = {}
        for start in range(0, len(distinct), _KEYS_AT_ONCE):
            batch = distinct[start : start + _KEYS_AT_ONCE]
            found.update(zip(batch, self._similar(store, batch, limit), strict=True))
        return [list(found[bare]) for bare in bares]

    def _similar(self, store: Queries, bares: list[str], limit: int) -> list[list[str]]:
        grams = self._rarest_grams(store, bares)
        postings = self._postings.holding(
            chain.from_iterable(grams), lambda ids: self._load_postings(store, ids)
        )
        found = [
            _likely_names(bare, [postings[gram] for gram in its])
            for bare, its in zip(bares, grams, strict=True)
        ]
        shortlists = _sharing_most_grams(bares, found, limit + _SPARE_CANDIDATES)
        stored = dict(store.rows(self._names, ("id", "keys"), set(chain.from_iterable(shortlists))))
        return [
            _closest(bare, "\n".join([stored[name] for name in shortlist]), limit) if shortlist else []
            for bare, shortlist in zip(bares, shortlists, strict=True)
        ]

    def _rarest_grams(self, store: Queries, bares: list[str]) -> list[list[int]]:
        """Each name's grams that the index has, rarest first, as many as the budget of postings allows."""
        owners, grams = grams_of(bares)
        pairs = np.unique(owners << 32 | grams)
        owners, wanted = pairs >> 32, (pairs & 0xFFFFFFFF).tolist()
        known = self._sizes.holding(
            wanted, lambda ids: dict.fromkeys(ids, 0) | dict(store.rows(self._grams, ("id", "size"), ids))
        )
        sizes = np.array([known[gram] for gram in wanted], np.int64)
        order = np.lexsort((sizes, owners))
        order = order[sizes[order] > 0]
        owners, sizes = owners[order], sizes[order]
        spent = np.cumsum(sizes) - sizes
        first = np.searchsorted(owners, owners)
        rank = np.arange(len(order)) - first
        affordable = (spent + sizes - spent[first] <= self._budget) | (rank < 3)
        chosen = (pairs[order[affordable]] & 0xFFFFFFFF).tolist()
        bounds = np.searchsorted(owners[affordable], np.arange(len(bares) + 1)).tolist()
        return [chosen[start:end] for start, end in pairwise(bounds)]

    def _load_postings(self, store: Queries, grams: list[int]) -> dict[int, _Postings]:
        loaded = {}
        for gram, content in store.rows(self._grams, ("id", "names"), grams):
            ids = decode_name_ids(content)
            loaded[gram] = _Postings(ids, ids.searchsorted(_FIRST_ID_OF_LENGTH).tolist())
        return loaded


def _likely_names(bare: str, postings: list[_Postings]) -> NameIds:
    """The sorted ids in these lists, each as often as it is there, or once less if that leaves enough."""
    if not postings:
        return np.empty(0, np.uint32)
    # Words that are written without spaces may hold a whole name that is much shorter.
    shortest = min(max(len(bare) - 3, 0), LONGEST) if bare < "\u3040" else 0
    ids = np.concatenate([found.ids[found.starts[shortest] :] for found in postings])
    ids.sort()
    # Most of the postings are names with one gram in common, which seldom win.
    repeats = ids[1:][ids[1:] == ids[:-1]]
    return repeats if len(repeats) >= _ENOUGH_REPEATS or (len(postings) > 4 and len(repeats)) else ids


def _sharing_most_grams(bares: list[str], found: list[NameIds], limit: int) -> list[list[int]]:
    """For each name, the ids that it found most often. Ties go to the nearer length, and then to the id."""
    pairs = np.repeat(np.arange(len(bares)) << 40, list(map(len, found))) | np.concatenate(found)
    edges = np.flatnonzero(np.r_[True, pairs[1:] != pairs[:-1], True][: 2 * len(pairs)])
    pairs = pairs[edges[:-1]]
    lengths = np.minimum(list(map(len, bares)), LONGEST)
    # Each character of difference costs a quarter of a gram.
    gaps = np.minimum(np.abs(lengths[pairs >> 40] - (pairs >> LENGTH_SHIFT & LONGEST)), 12)
    ranked = np.sort(pairs | np.maximum(240 + gaps - 4 * np.diff(edges), 0) << 32)
    starts = np.searchsorted(ranked, np.arange(len(bares) + 1) << 40).tolist()
    ids = ranked.astype(np.uint32)
    return [ids[start : min(start + limit, end)].tolist() for start, end in pairwise(starts)]


def _closest(bare: str, lines: str, limit: int) -> list[str]:
    keys = lines.split("\n")
    matches = process.extract(bare, lines.replace(" ", "").split("\n"), scorer=fuzz.ratio, limit=limit)
    return [keys[index] for _, _, index in matches]
