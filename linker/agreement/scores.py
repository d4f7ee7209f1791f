"""Precision, recall and F1 from counts, and their intervals. An undefined figure is None."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats, Indexes

Interval = tuple[float, float]


class Counts(NamedTuple):
    """What one side has, and how much of it the other side matches. Counts of documents add up."""

    key_matched: float
    key: float
    response_matched: float
    response: float

    @property
    def recall(self) -> float | None:
        return ratio(self.key_matched, self.key)

    @property
    def precision(self) -> float | None:
        return ratio(self.response_matched, self.response)

    @property
    def f1(self) -> float | None:
        """Undefined only where neither side has anything: missing all of one side scores 0."""
        if not self.key and not self.response:
            return None
        precision, recall = self.precision or 0.0, self.recall or 0.0
        return ratio(2 * precision * recall, precision + recall) or 0.0


class Score(msgspec.Struct, frozen=True):
    """The key is the gold or the first annotator. `matched` counts on the key's side."""

    precision: float | None
    recall: float | None
    f1: float | None
    key: float
    response: float
    matched: float
    interval: Interval | None = None  # of F1


class Estimate(msgspec.Struct, frozen=True):
    """A figure, and how many instances it rests on."""

    value: float | None
    count: int
    interval: Interval | None = None


class Sample:
    """The documents under comparison, with any number of bootstrap resamples of them.

    A statistic is a function of a weight for each document: how often the resample drew it.
    """

    def __init__(self, documents: int, resamples: int = 0) -> None:
        self.documents = documents
        random = np.random.default_rng(0)
        self._resamples = [
            np.bincount(random.integers(documents, size=documents), minlength=documents).astype(np.uint8)
            for _ in range(resamples if documents > 1 else 0)
        ]

    def estimate(self, statistic: Callable[[Floats], float | None], count: int) -> Estimate:
        value = statistic(np.ones(self.documents))
        return Estimate(value, count, None if value is None else self._interval(statistic))

    def score(self, counts: Floats) -> Score:
        """From the `Counts` of each document, a row each."""
        total = Counts(*counts.sum(axis=0).tolist())
        interval = self._interval(lambda weights: Counts(*(weights @ counts).tolist()).f1)
        sizes = (_whole(total.key), _whole(total.response), _whole(total.key_matched))
        return Score(total.precision, total.recall, total.f1, *sizes, interval)

    def mean(self, documents: Indexes, values: Floats) -> Estimate:
        """The mean of values, each of which belongs to the document of that number."""
        sums, sizes = self.totals(documents, values), self.totals(documents, np.ones(len(values)))
        return self.estimate(
            lambda weights: ratio(np.dot(weights, sums), np.dot(weights, sizes)), len(values)
        )

    def totals(self, documents: Indexes, values: npt.ArrayLike) -> Floats:
        """The sum of each document's values."""
        return np.bincount(documents, np.asarray(values, float), self.documents).astype(float)

    def _interval(self, statistic: Callable[[Floats], float | None]) -> Interval | None:
        """The central 95% of the statistic over the resamples in which it is defined."""
        values = (statistic(weights.astype(float)) for weights in self._resamples)
        defined = [value for value in values if value is not None]
        if not defined:
            return None
        low, high = np.percentile(defined, [2.5, 97.5]).tolist()
        return low, high


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _whole(count: float) -> float:
    return int(count) if count.is_integer() else count
