"""Texts as bags of weighted terms, and how alike they are."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from geolinker.arrays import Floats
from geolinker.events.english.lexicon import Word, lexicon

Bag = Mapping[Any, float]

_COMMONEST_RANK = 1_800  # the ranks below belong to symbols


def rarity(word: Word) -> float:
    """Near 0 for the commonest words of English, and 1 for the rarest and the unknown."""
    return _rarities()[word.row]


@cache
def _rarities() -> list[float]:
    ranks = np.maximum(lexicon().entries["rank"].astype(float) - _COMMONEST_RANK, 200) / 100
    return list((np.log(ranks) / math.log(ranks.max())).tolist())


def matrix_of(bags: Sequence[Bag]) -> csr_array:
    """A row a bag, and a column a term."""
    columns: dict[Hashable, int] = {}
    indices = [columns.setdefault(term, len(columns)) for bag in bags for term in bag]
    weights = np.array([weight for bag in bags for weight in bag.values()], np.float32)
    starts = np.cumsum([0, *map(len, bags)])
    return csr_array((weights, np.array(indices, int), starts), (len(bags), len(columns) + 1))


def products(bags: Sequence[Bag]) -> Floats:
    """The inner product of every two bags."""
    matrix = matrix_of(bags)
    result: Floats = (matrix @ matrix.T).toarray()
    return result


def cosines(bags: Sequence[Bag]) -> Floats:
    """The cosine of every two bags, which is 0 where one is empty."""
    result = products(bags)
    lengths = np.sqrt(np.maximum(result.diagonal(), 1e-12))
    result /= lengths
    result /= lengths[:, None]
    return result
