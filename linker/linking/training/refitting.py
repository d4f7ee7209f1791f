"""Adapt a ranker to a user's own gold."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geolinker.arrays import reduce_runs, softmax_runs
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.ranker import Ranker, shipped_ranker
from geolinker.linking.training.fitting import Schedule, fit
from geolinker.linking.training.lessons import Lessons, gather_lessons

_LEAST_STEPS = 150


class Refit(NamedTuple):
    """`before` and `after` are the mean probability of the right answer, on the gold that was fitted."""

    ranker: Ranker
    clusters: int
    before: float
    after: float


def refit(gold: Iterable[Document], gazetteer: Gazetteer, start: Ranker | None = None) -> Refit:
    """Begin from the shipped ranker and stay near it, so that a little gold cannot undo what it knows."""
    start = start or shipped_ranker()
    parts = [part for part in gather_lessons(gold, gazetteer, start) if len(part.counts)]
    if not parts:
        raise InputError(
            "There is nothing to learn from. Training needs clusters with a link that a person made or"
            " reviewed, and with candidates in this gazetteer."
        )
    lessons = Lessons.join(parts)
    clusters = len(lessons.counts)
    epochs = max(6, min(_LEAST_STEPS, _LEAST_STEPS * 256 // clusters))
    ranker = fit(start, lessons, Schedule(epochs, rate=1e-3, decay=80 / clusters**0.5, stay_close=True))
    return Refit(ranker, clusters, _mean_right(start, lessons), _mean_right(ranker, lessons))


def _mean_right(ranker: Ranker, lessons: Lessons) -> float:
    features = dict(zip(ranker.inputs, lessons.features.T, strict=True))
    probability, not_found = softmax_runs(ranker.score(features, len(lessons.is_right)), lessons.counts)
    right = reduce_runs(np.add, probability * lessons.is_right, lessons.counts)
    return float(np.where(right > 0, right, not_found).mean())
