"""What is known of words before any training: a small number for each key, and word vectors."""

import zlib
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]
Arrays = Mapping[str, npt.NDArray[Any]]

_VECTOR_STEPS = 4  # to one standard deviation; coarse numbers compress well


def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


class Lexicon:
    """Keys are kept as hashes. Row 0 of `vectors` is zero, for the words that have none."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.vectors: Floats = np.divide(arrays["vectors"], _VECTOR_STEPS, dtype=np.float32)
        # The gaps between sorted hashes, a byte plane at a time, compress better than the hashes do.
        gaps = np.ascontiguousarray(arrays["gaps"].T).view("<u4").ravel()
        self._hashes = np.cumsum(gaps, dtype=np.uint32).data
        self._values = arrays["values"].data

    @classmethod
    def of(cls, values: Mapping[str, int], vectors: Floats) -> Self:
        """`vectors` are rows 1 and up, scaled to a standard deviation of about one."""
        hashed = dict(sorted((_hash(key), value) for key, value in values.items()))
        gaps = np.diff(list(hashed), prepend=0).astype("<u4")
        steps = np.round(vectors * _VECTOR_STEPS).clip(-127, 127).astype(np.int8)
        return cls(
            {
                "gaps": gaps.view(np.uint8).reshape(-1, 4).T.copy(),
                "values": np.array(list(hashed.values()), np.uint16),
                "vectors": np.vstack([np.zeros_like(steps[:1]), steps]),
            }
        )

    def __getitem__(self, key: str) -> int:
        """The key's number, or 0."""
        hashed = _hash(key)
        position = bisect_left(self._hashes, hashed)
        found = position < len(self._hashes) and self._hashes[position] == hashed
        return self._values[position] if found else 0
