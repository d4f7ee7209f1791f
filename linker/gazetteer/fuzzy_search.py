"""Fuzzy search in one layer: a shortlist of the names that share the most grams with a key."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from geolinker.arrays import Indexes, best_in_groups, in_runs, is_first, lengths_of, starts_of
from geolinker.gazetteer.cache import MEBIBYTE, RowCache
from geolinker.gazetteer.grams import IDS_PER_LENGTH, LONGEST, NameIds, grams_of, length_of, name_id
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.schema import GRAM, decode_name_ids
from geolinker.gazetteer.store import Queries
from geolinker.names.characters import is_unspaced

# A search reads so many postings. A fixed budget would lose recall as gazetteers grow.
_LEAST_BUDGET = 10_000
_BUDGET_PER_ROOT_OF_NAMES = 24
_FEWEST_GRAMS = 3  # are read whatever they cost
_USUAL_GRAMS, _OVERDRAFT = 6, 2  # are worth so many budgets, since the four rarest may all be a typo's
_LEAST_SHARE = 0.4  # of the grams that were read, for a name to be on a shortlist
_MOST_LETTERS_FEWER = 3
_FEW_GRAMS = 4  # of so few, a typo may leave only one
_SHORT_UNSPACED = 2  # characters, which are one gram of a name that has them in its middle
_ENOUGH_NAMES = 100  # with two of so few grams, for those with one to be passed over
_LETTERS_PER_GRAM = 2  # so many letters of difference in length count as one gram fewer in common
_MOST_LETTERS_COUNTED = 3
# A shortlist holds more names than were asked for, and the more so where each has many near twins.
_FEWEST_SPARES, _MOST_SPARES = 6, 100
_NAMES_WITHOUT_MORE_SPARES, _NAMES_PER_SPARE = 1_000_000, 50_000
_CROWDED = 5  # characters, or fewer
_KEYS_AT_ONCE = 256
_NO_NAMES: NameIds = np.empty(0, np.uint32)
_FEW_NAMES = 2_000_000  # in a layer with no more, a gram's postings cost hardly more to read than their count


class FuzzySearch:
    """The search in one generation of `name_count` names, with its caches."""

    def __init__(self, layer: LayerName, name_count: int) -> None:
        self._grams = GRAM.of(layer)
        self._budget = max(_LEAST_BUDGET, int(_BUDGET_PER_ROOT_OF_NAMES * math.sqrt(name_count)))
        more_spares = max(name_count - _NAMES_WITHOUT_MORE_SPARES, 0) // _NAMES_PER_SPARE
        self._spares = min(_FEWEST_SPARES + more_spares, _MOST_SPARES)
        self._is_small = name_count <= _FEW_NAMES
        self._sizes: RowCache[int] = RowCache(32 * MEBIBYTE)
        self._postings: RowCache[NameIds] = RowCache(128 * MEBIBYTE, lambda ids: ids.nbytes)

    def shortlists(self, store: Queries, bares: Sequence[str], limit: int) -> list[list[int]]:
        """For each key without its spaces, ids among which those of its `limit` closest names should be.

        The layer may lack a few of them.
        """
        batches = (bares[start : start + _KEYS_AT_ONCE] for start in range(0, len(bares), _KEYS_AT_ONCE))
        return [shortlist for batch in batches for shortlist in self._shortlists(store, batch, limit)]

    def _shortlists(self, store: Queries, bares: Sequence[str], limit: int) -> list[list[int]]:
        owners, grams = grams_of(bares)
        wanted = grams.tolist()
        if self._is_small:
            postings = self._postings_of(store, wanted)
            sizes = lengths_of([postings[gram] for gram in wanted])
            rarest = self._rarest_grams(owners, grams, sizes, len(bares))
        else:
            rarest = self._rarest_grams(owners, grams, self._sizes_of(store, wanted), len(bares))
            postings = self._postings_of(store, chain.from_iterable(rarest))
        found = [
            _likely_names(bare, [postings[gram] for gram in its])
            for bare, its in zip(bares, rarest, strict=True)
        ]
        listed = _sharing_most_grams(bares, found, limit + self._spares)
        if self._is_small:
            return listed
        return [[*its, *_one_shorter(bare)] for bare, its in zip(bares, listed, strict=True)]

    def _rarest_grams(self, owners: Indexes, grams: NameIds, sizes: Indexes, keys: int) -> list[list[int]]:
        """Each key's grams that the index has, rarest first, as many as the budget of postings allows."""
        order = np.lexsort((grams, sizes, owners))
        order = order[(sizes[order] > 0) & (is_first(owners[order]) | is_first(grams[order]))]
        owners, grams, sizes = owners[order], grams[order], sizes[order]
        firsts = owners.searchsorted(owners)
        spent = sizes.cumsum() - starts_of(sizes)[firsts]
        rank = np.arange(len(owners)) - firsts
        is_read = (spent <= np.where(rank < _USUAL_GRAMS, _OVERDRAFT, 1) * self._budget) | (
            rank < _FEWEST_GRAMS
        )
        return in_runs(grams[is_read].tolist(), np.bincount(owners[is_read], minlength=keys))

    def _sizes_of(self, store: Queries, grams: list[int]) -> Indexes:
        known = self._sizes.read(
            grams, lambda new: dict.fromkeys(new, 0) | dict(store.rows(self._grams, ("id", "size"), new))
        )
        return np.fromiter(map(known.__getitem__, grams), np.int64, len(grams))

    def _postings_of(self, store: Queries, grams: Iterable[int]) -> dict[int, NameIds]:
        def load(new: set[int]) -> dict[int, NameIds]:
            rows = store.rows(self._grams, ("id", "names"), new)
            return dict.fromkeys(new, _NO_NAMES) | {gram: decode_name_ids(names) for gram, names in rows}

        return self._postings.read(grams, load)


def _one_shorter(bare: str) -> list[int]:
    """The ids of a short key less each of its characters. Among millions, such names are crowded out."""
    return [name_id(bare[:at] + bare[at + 1 :]) for at in range(len(bare))] if len(bare) <= _CROWDED else []


def _likely_names(bare: str, postings: list[NameIds]) -> NameIds:
    """The sorted ids that are in enough of these lists.

    Each is repeated for every further list that has it.
    """
    if not postings:
        return _NO_NAMES
    shortest = min(len(bare), LONGEST) - _MOST_LETTERS_FEWER
    # Words that are written without spaces may hold a whole name that is much shorter.
    if shortest > 1 and not is_unspaced(bare):
        first = np.uint32(shortest * IDS_PER_LENGTH)
        postings = [ids[ids.searchsorted(first) :] for ids in postings]
    ids = np.concatenate(postings)
    ids.sort()
    # Most of the postings are names with one gram in common, which seldom win.
    repeats = max(int(len(postings) * _LEAST_SHARE), 2) - 1
    likely: NameIds = ids.take((ids[repeats:] == ids[:-repeats]).nonzero()[0])
    is_one_enough = len(bare) <= _SHORT_UNSPACED if is_unspaced(bare) else len(postings) <= _FEW_GRAMS
    return ids if is_one_enough and len(likely) < _ENOUGH_NAMES else likely


def _sharing_most_grams(bares: Sequence[str], found: list[NameIds], limit: int) -> list[list[int]]:
    """For each key, the ids that it found most often and that are nearest in length. Ties go to the lower."""
    # Small integers are sorted many times faster.
    owners, ids = np.arange(len(bares), dtype=np.int16).repeat(lengths_of(found)), np.concatenate(found)
    starts = np.flatnonzero(is_first(ids) | is_first(owners))
    shared = np.diff(starts, append=len(ids)).astype(np.int16)
    owners, ids = owners[starts], ids[starts]
    lengths = np.minimum(lengths_of(bares), LONGEST).astype(np.int16)
    gaps = np.minimum(np.abs(lengths[owners] - length_of(ids).astype(np.int16)), _MOST_LETTERS_COUNTED)
    best = best_in_groups(owners, _LETTERS_PER_GRAM * shared - gaps, limit)
    return in_runs(ids[best].tolist(), np.bincount(owners[best], minlength=len(bares)))
