"""Many texts, or the tags of many places, as columns, so that a question is answered for all at once."""

import re
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, in_runs, lengths_of, objects, owners_of, starts_of

Value = TypeVar("Value")
Objects = npt.NDArray[np.object_]

_CODE_POINTS = "utf-32-le", "surrogatepass"
_END, _DROPPED = "\n", "\0"  # of a text that is translated, and a character that it loses


def numbered(values: Sequence[Value]) -> tuple[list[Value], Indexes]:
    """The distinct values in the order in which they come, and the position of each value among those."""
    firsts: dict[Value, int] = {}
    first_rows = np.fromiter(map(firsts.setdefault, values, count()), np.int64, len(values))
    return list(firsts), np.asarray(np.cumsum(first_rows == np.arange(len(values))) - 1)[first_rows]


def checksums(texts: Sequence[str], errors: str = "strict") -> Indexes:
    """The CRC-32 of each in UTF-8."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat(errors))
    return np.fromiter(map(zlib.crc32, encoded), np.int64, len(texts))


class Texts:
    """A rule about characters is applied once to each distinct one."""

    def __init__(self, texts: Sequence[str]) -> None:
        sizes = lengths_of(texts) + len(_END)
        self._starts, self._ends = starts_of(sizes), sizes.cumsum() - 1
        codes = _codes_of(_END.join([*texts, ""])).astype(np.int64)
        is_used = np.zeros(codes.max(initial=0) + 1, bool)
        is_used[codes] = True
        used, positions = np.flatnonzero(is_used), np.empty(len(is_used), np.int64)
        positions[used] = np.arange(len(used))
        self._alphabet, self._letters = "".join(map(chr, used.tolist())), positions[codes]

    def has(self, *characters: re.Pattern[str]) -> Mask:
        """Which have a character that one of these patterns matches. Each matches single characters."""
        is_wanted = np.zeros(len(self._alphabet), bool)
        is_wanted[[found.start() for one in characters for found in one.finditer(self._alphabet)]] = True
        return self._having(is_wanted)

    def translated(self, table: Mapping[int, str]) -> tuple[list[str], Mask]:
        """`str.translate`, by a table that gives no line ends or nulls.

        Also returns which texts are wrong, since the table gives several characters for one of theirs.
        """
        written = [table[ord(character)] for character in self._alphabet]
        codes = _codes_of("".join([one[:1] or _DROPPED for one in written]))[self._letters]
        codes[self._ends] = ord(_END)
        text = codes[codes != ord(_DROPPED)].tobytes().decode(*_CODE_POINTS)
        return text.split(_END)[:-1], self._having(lengths_of(written) > 1)

    def _having(self, is_wanted: Mask) -> Mask:
        has = np.zeros(len(self._starts), bool)
        if is_wanted.any():
            is_found = is_wanted[self._letters]
            is_found[self._ends] = False
            has = np.logical_or.reduceat(is_found, self._starts)
        return has


def _codes_of(text: str) -> npt.NDArray[np.uint32]:
    return np.frombuffer(text.encode(*_CODE_POINTS), np.uint32)


class TagTable:
    """A row for each tag of some places. A tag's *owner* is the position of its place."""

    def __init__(self, places: Sequence[dict[str, str]]) -> None:
        self.places = places
        self.owners = owners_of(lengths_of(places))
        self._keys, self._key_numbers = numbered(list(chain.from_iterable(places)))
        self.values = np.fromiter(chain.from_iterable(map(dict.values, places)), object, len(self.owners))

    def by_key(self, function: Callable[[str], object], dtype: npt.DTypeLike = bool) -> npt.NDArray[Any]:
        """Its result for each row's key."""
        return np.array(list(map(function, self._keys)), dtype)[self._key_numbers]

    def owning(self, rows: Indexes | Mask) -> Mask:
        """Which places have any of these rows."""
        owns = np.zeros(len(self.places), bool)
        owns[self.owners[rows]] = True
        return owns

    def has(self, *keys: str) -> Mask:
        """Which places have any of these keys."""
        return self.owning(self.by_key(frozenset(keys).__contains__))

    def has_value(self, key: str, *values: str) -> Mask:
        rows = np.flatnonzero(self.by_key(key.__eq__))
        return self.owning(rows[np.fromiter(map(values.__contains__, self.values[rows]), bool, len(rows))])

    def column(self, key: str) -> tuple[Indexes, Objects]:
        """The places that have this key, and its value in each."""
        rows = np.flatnonzero(self.by_key(key.__eq__))
        return self.owners[rows], self.values[rows]

    def combinations(self, keys: Collection[str]) -> tuple[list[dict[str, str]], Indexes]:
        """The distinct sets of tags with only these keys, and the position of each place's among those."""
        rows = np.flatnonzero(self.by_key(keys.__contains__))
        tags = np.c_[objects(self._keys)[self._key_numbers[rows]], self.values[rows]]
        counts = np.bincount(self.owners[rows], minlength=len(self.places))
        runs, which = numbered(in_runs(tuple(tags.ravel().tolist()), 2 * counts))
        return [dict(zip(run[::2], run[1::2], strict=True)) for run in runs], which
