"""A set of ids that is asked about far more ids than it has."""

import numpy as np

from geolinker.arrays import Indexes, Mask, distinct, positions_in

_SLOTS_AN_ID, _MOST_SLOTS = 256, 2**23


class IdSet:
    """Says of many ids at once whether it has them. A table of their last bits rules most out unsearched."""

    def __init__(self, ids: Indexes) -> None:
        self.ids = distinct(ids)
        self._last_bits = min(2 ** (len(self.ids) * _SLOTS_AN_ID).bit_length(), _MOST_SLOTS) - 1
        self._is_taken = np.zeros(self._last_bits + 1, bool)
        self._is_taken[ids & self._last_bits] = True

    def has(self, ids: Indexes) -> Mask:
        is_held = self._is_taken.take(ids & self._last_bits)
        likely = np.flatnonzero(is_held)
        is_held[likely] = positions_in(self.ids, ids[likely])[0]
        return is_held
