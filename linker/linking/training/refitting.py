"""Adapt a ranker to a user's own gold."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geolinker.arrays import reduce_runs, softmax_runs
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.ranker import Ranker, shipped_ranker
from geolinker.linking.training.examples import Examples, gather_examples
from geolinker.linking.training.fitting import EXAMPLES_PER_STEP, Schedule, fit

_STEPS = 150  # to aim for
_LEAST_EPOCHS = 6
_RATE = 1e-3
_DECAY_FOR_ONE_CLUSTER = 80  # it falls with the square root of their number


class Refit(NamedTuple):
    """`before` and `after` are the mean probability of the right answer, on the gold that was fitted."""

    ranker: Ranker
    clusters: int
    before: float
    after: float


def refit(gold: Iterable[Document], gazetteer: Gazetteer, start: Ranker | None = None) -> Refit:
    """Begin from the shipped ranker and stay near it, so that a little gold cannot undo what it knows."""
    start = start or shipped_ranker()
    parts = [part for part in gather_examples(gold, gazetteer, start) if len(part.counts)]
    if not parts:
        raise InputError(
            "There is nothing to learn from. Training needs clusters with a link that a person made or"
            " reviewed, and with candidates in this gazetteer."
        )
    examples = Examples.join(parts)
    clusters = len(examples.counts)
    epochs = max(_LEAST_EPOCHS, min(_STEPS, _STEPS * EXAMPLES_PER_STEP // clusters))
    schedule = Schedule(epochs, _RATE, decay=_DECAY_FOR_ONE_CLUSTER / clusters**0.5, stay_close=True)
    ranker = fit(start, examples, schedule)
    return Refit(ranker, clusters, _mean_right(start, examples), _mean_right(ranker, examples))


def _mean_right(ranker: Ranker, examples: Examples) -> float:
    features = dict(zip(ranker.inputs, examples.features.T, strict=True))
    probability, not_found = softmax_runs(ranker.score(features, len(examples.is_right)), examples.counts)
    right = reduce_runs(np.add, probability * examples.is_right, examples.counts)
    return float(np.where(right > 0, right, not_found).mean())
