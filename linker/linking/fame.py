"""Which names are known the world over.

An extract cannot say that "Canada" is first of all a country, and only then its local restaurant.
"""

import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import numpy.typing as npt

from geolinker.documents.model_files import load_arrays, save_arrays
from geolinker.names.folding import compact

# The most populous bearer of a name. `population` is on the scale of a gazetteer's entries.
BEARER = np.dtype([("population", "u1"), ("kind", "u1"), ("country", "S2")])
FILE = Path(__file__).with_name("data") / "fame.npz"
_KIND = "fame"


def _hashes(keys: Iterable[str]) -> npt.NDArray[np.uint64]:
    """40 bits, which makes a false hit about one in ten million."""
    encoded = [compact(key).encode() for key in keys]
    return np.array([zlib.crc32(key) << 8 | zlib.crc32(key[::-1]) & 255 for key in encoded], np.uint64)


@cache
def _table() -> tuple[npt.NDArray[np.uint64], npt.NDArray[np.void]]:
    arrays = load_arrays(FILE, _KIND)
    return arrays["steps"].cumsum(dtype=np.uint64), arrays["bearers"]


def famous_bearers(keys: Iterable[str]) -> npt.NDArray[np.void]:
    """A BEARER for each key: all zeros where the name is not famous."""
    known, bearers = _table()
    wanted = _hashes(keys)
    found = np.minimum(known.searchsorted(wanted), len(known) - 1)
    result = bearers[found]
    result[known[found] != wanted] = np.zeros((), BEARER)
    return result


def save_fame(bearers: Mapping[str, tuple[int, int, bytes]]) -> None:
    hashes, first = np.unique(_hashes(bearers), return_index=True)
    steps = np.diff(hashes, prepend=np.uint64(0)).astype(np.uint32)
    save_arrays(FILE, _KIND, {"steps": steps, "bearers": np.array(list(bearers.values()), BEARER)[first]})
    _table.cache_clear()
