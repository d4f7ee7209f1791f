"""The probability of each span, from the network's scores for the tokens' states."""

from bisect import bisect_left, bisect_right
from math import exp, log1p
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats
from geolinker.mentions.tagging.network import FIRST, INNER, LABELS, LAST, ONLY, POSITIONS

_LONGEST_SPAN = 14  # tokens
_LEAST_ODDS = -7.0  # spans below these log odds, against their tokens being outside any, are left out
_IMPOSSIBLE = -1e4
# A state far below its token's best is in no likely reading.
_HOPELESS = 11.0


class Spans(NamedTuple):
    """Parallel arrays. `first` and `last` are positions of tokens, and `label` one in LABELS."""

    first: npt.NDArray[np.intp]
    last: npt.NDArray[np.intp]
    label: npt.NDArray[np.intp]
    probability: npt.NDArray[np.float64]


def likely_spans(states: Floats, boundaries: npt.NDArray[np.bool_], least: float) -> Spans:
    """Every span within one sentence whose probability is above `least`, by last token."""
    gains = (states[:, 1:] - states[:, :1]).astype(np.float64).reshape(-1, len(LABELS), len(POSITIONS))
    gains[states[:, 1:].reshape(gains.shape) < states.max(1)[:, None, None] - _HOPELESS] = _IMPOSSIBLE
    gains[boundaries] = _IMPOSSIBLE
    inner = gains[:, :, INNER].cumsum(0)
    opening = gains[:, :, FIRST] - inner
    ends, labels = np.nonzero(gains[:, :, (LAST, ONLY)].max(2) > _IMPOSSIBLE)
    starts = (ends[:, None] - np.arange(_LONGEST_SPAN)).clip(0)  # token 0 is a boundary
    closing = gains[ends, labels, LAST] + inner[ends - 1, labels]
    odds = opening[starts, labels[:, None]] + closing[:, None]
    odds[:, 0] = gains[ends, labels, ONLY]
    which, reach = np.nonzero(odds > _LEAST_ODDS)
    first, last = starts[which, reach], ends[which]
    probability = np.array(_marginals(first.tolist(), last.tolist(), odds[which, reach].tolist()))
    kept = probability > least
    return Spans(first[kept], last[kept], labels[which][kept], probability[kept])


def _marginals(firsts: list[int], lasts: list[int], odds: list[float]) -> list[float]:
    """Each span's share of all the sets of spans without overlaps. They come sorted by last token."""
    before = [0.0]  # the logarithm of the total weight of the sets among the first n spans
    earlier = [bisect_left(lasts, first) for first in firsts]
    for own, count in zip(odds, earlier, strict=True):
        before.append(_log_sum(before[-1], own + before[count]))
    backwards = sorted(range(len(odds)), key=firsts.__getitem__, reverse=True)
    starts = sorted(firsts)
    later = [len(starts) - bisect_right(starts, last) for last in lasts]
    after = [0.0]
    for span in backwards:
        after.append(_log_sum(after[-1], odds[span] + after[later[span]]))
    return [
        exp(before[left] + own + after[right] - before[-1])
        for own, left, right in zip(odds, earlier, later, strict=True)
    ]


def _log_sum(first: float, second: float) -> float:
    return (first if first > second else second) + log1p(exp(-abs(first - second)))
