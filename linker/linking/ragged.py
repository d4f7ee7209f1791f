"""Array operations over groups of unequal size, so that a batch of clusters needs no Python loop."""

from typing import Any

import numpy as np
import numpy.typing as npt

Indexes = npt.NDArray[np.int64]
Floats = npt.NDArray[np.floating[Any]]
Mask = npt.NDArray[np.bool_]


def ranges(starts: Indexes, counts: Indexes) -> Indexes:
    """All of `range(start, start + count)`, one after another."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - starts_of(counts), counts))


def starts_of(counts: Indexes) -> Indexes:
    return np.asarray(counts.cumsum() - counts)


def is_first(groups: npt.NDArray[Any]) -> Mask:
    """Where each run of equal values begins."""
    first = np.ones(len(groups), bool)
    first[1:] = groups[1:] != groups[:-1]
    return first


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
