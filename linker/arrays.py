"""Array operations over groups of unequal size, so that a batch needs no Python loop."""

from collections.abc import Sequence, Sized
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

Indexes = npt.NDArray[np.int64]
Integers = npt.NDArray[np.signedinteger[Any]]
Floats = npt.NDArray[np.floating[Any]]
Mask = npt.NDArray[np.bool_]
Records = npt.NDArray[np.void]
Items = TypeVar("Items", bound=Sequence[Any])

BYTE_VALUES = 256  # kinds and other small enumerations are stored in one byte


def among(values: npt.NDArray[np.integer], members: frozenset[int]) -> Mask:
    """`np.isin` for the members of a small enumeration, at the cost of one look-up."""
    is_member: Mask = _membership(members).take(values)
    return is_member


@cache
def _membership(members: frozenset[int]) -> Mask:
    is_member = np.zeros(BYTE_VALUES, bool)
    is_member[list(members)] = True
    return is_member


def positions_in(known: Indexes, wanted: Indexes) -> tuple[Mask, Indexes]:
    """Which of the wanted values the sorted array `known` has, and the positions of those."""
    if not len(known):
        return np.zeros(len(wanted), bool), np.empty(0, np.int64)
    positions = np.minimum(known.searchsorted(wanted), len(known) - 1)
    is_known = known[positions] == wanted
    return is_known, positions[is_known]


class IdMap:
    """A mapping from ids to numbers that answers for a whole array at once."""

    def __init__(self, ids: Indexes, values: Indexes) -> None:
        order = ids.argsort()
        self._ids, self._values = ids[order], values[order]

    def look_up(self, ids: Indexes) -> tuple[Mask, Indexes]:
        """Which of the ids it has, and the values of those."""
        is_known, positions = positions_in(self._ids, ids)
        return is_known, self._values[positions]


def take(records: Records, chosen: Indexes | Mask) -> Records:
    return _without_fields(records)[chosen].view(records.dtype)


def put(records: Records, chosen: Indexes | Mask, values: Records) -> None:
    _without_fields(records)[chosen] = _without_fields(values)


def is_equal(records: Records, others: Records) -> Mask:
    """Row by row, by their bytes."""
    rows, other_rows = (
        table.view(np.uint8).reshape(len(table), table.itemsize) for table in (records, others)
    )
    return np.asarray((rows == other_rows).all(axis=1))


def joined(parts: Sequence[Records], dtype: np.dtype[np.void]) -> Records:
    return (
        np.concatenate([_without_fields(part) for part in parts]).view(dtype) if parts else np.empty(0, dtype)
    )


def _without_fields(records: Records) -> Records:
    """numpy copies these many times faster."""
    return records.view(_plain_type(records.itemsize))


@cache
def _plain_type(size: int) -> np.dtype[np.void]:
    return np.dtype((np.void, size))


def ranges(starts: Indexes, counts: Indexes) -> Indexes:
    """All of `range(start, start + count)`, one after another."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - starts_of(counts), counts))


def lengths_of(items: Sequence[Sized]) -> Indexes:
    return np.fromiter(map(len, items), np.int64, len(items))


def objects(values: Sequence[object]) -> npt.NDArray[np.object_]:
    return np.fromiter(values, object, len(values))


def in_runs(items: Items, counts: Indexes) -> list[Items]:
    """The items, cut into consecutive runs of these lengths."""
    return [items[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()])]  # type: ignore[misc]


def starts_of(counts: Indexes) -> Indexes:
    return np.asarray(counts.cumsum() - counts)


def owners_of(counts: Indexes) -> Indexes:
    """For each member of consecutive runs of these lengths, the number of its run."""
    return np.arange(len(counts)).repeat(counts)


def is_first(groups: npt.NDArray[Any]) -> Mask:
    """Whether each value begins a run of equal values."""
    first = np.empty(len(groups), bool)
    first[:1] = True
    first[1:] = groups[1:] != groups[:-1]
    return first


def run_starts(groups: npt.NDArray[Any]) -> Indexes:
    """Where each run of equal values begins."""
    return is_first(groups).nonzero()[0]


def without(values: Indexes, unwanted: Indexes) -> Indexes:
    """`unwanted` is sorted."""
    return values[~positions_in(unwanted, values)[0]]


def order_in_groups(groups: Integers, values: Floats | Integers) -> Indexes:
    """A stable order by group and then by value."""
    if groups.dtype == values.dtype == np.int16:  # these have a radix sort
        return np.lexsort((values, groups))
    # Complex numbers sort by their two parts in turn. Where the groups are in order, that takes a quarter of
    # the time.
    pairs = np.empty(len(groups), complex)
    pairs.real, pairs.imag = groups, values
    return pairs.argsort(kind="stable")


def distinct(values: Indexes) -> Indexes:
    """Sorted. For integers this is several times faster than `np.unique`."""
    values = np.sort(values)
    return values[is_first(values)]


def best_in_groups(groups: Integers, scores: Floats | Integers, most: int) -> Indexes:
    """The positions of each group's highest scores, by group and then best first. Ties keep their order."""
    order = order_in_groups(groups, -scores)
    starts = run_starts(groups[order])
    return order[ranges(starts, np.minimum(np.diff(starts, append=len(order)), most))]


def reduce_runs(operation: np.ufunc, values: Floats, counts: Indexes) -> Floats:
    """Reduce consecutive runs along the last axis. An empty run gives 0."""
    reduced = np.zeros((*values.shape[:-1], len(counts)), values.dtype)
    filled = counts > 0
    if values.shape[-1]:
        reduced[..., filled] = operation.reduceat(values, starts_of(counts)[filled], axis=-1)
    return reduced


def softmax_runs(scores: Floats, counts: Indexes) -> tuple[Floats, Floats]:
    """Each score's probability in its run, and that of "none of them", which scores 0."""
    odds = np.exp(np.minimum(scores, 60, dtype=np.float64))
    none = 1 / (1 + reduce_runs(np.add, odds, counts))
    return odds * none.repeat(counts), none
