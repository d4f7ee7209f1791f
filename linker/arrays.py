"""Array operations over groups of unequal size, so that a batch needs no Python loop."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt

Indexes = npt.NDArray[np.int64]
Floats = npt.NDArray[np.floating[Any]]
Mask = npt.NDArray[np.bool_]
Records = npt.NDArray[np.void]

BYTE_VALUES = 256  # kinds and other small enumerations are stored in one byte


def among(values: npt.NDArray[np.integer], members: frozenset[int]) -> Mask:
    """`np.isin` for the members of a small enumeration, at the cost of one look-up."""
    is_member: Mask = _membership(members)[values]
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


def take(records: Records, chosen: Indexes | Mask) -> Records:
    return _without_fields(records)[chosen].view(records.dtype)


def joined(parts: Sequence[Records], dtype: np.dtype[np.void]) -> Records:
    return (
        np.concatenate([_without_fields(part) for part in parts]).view(dtype) if parts else np.empty(0, dtype)
    )


def _without_fields(records: Records) -> Records:
    """numpy copies these many times faster."""
    return records.view(f"V{records.dtype.itemsize}")


def ranges(starts: Indexes, counts: Indexes) -> Indexes:
    """All of `range(start, start + count)`, one after another."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - starts_of(counts), counts))


def starts_of(counts: Indexes) -> Indexes:
    return np.asarray(counts.cumsum() - counts)


def owners_of(counts: Indexes) -> Indexes:
    """For each member of consecutive runs of these lengths, the number of its run."""
    return np.arange(len(counts)).repeat(counts)


def is_first(groups: npt.NDArray[Any]) -> Mask:
    """Whether each value begins a run of equal values."""
    first = np.ones(len(groups), bool)
    first[1:] = groups[1:] != groups[:-1]
    return first


def run_starts(groups: npt.NDArray[Any]) -> Indexes:
    """Where each run of equal values begins."""
    return np.flatnonzero(is_first(groups))


def best_in_groups(groups: Indexes, scores: Floats, most: int) -> Indexes:
    """The positions of each group's highest scores, by group and then best first. Ties keep their order."""
    order = np.lexsort((-scores, groups))
    positions = np.arange(len(order))
    firsts = np.maximum.accumulate(positions * is_first(groups[order]))
    return order[positions - firsts < most]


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
