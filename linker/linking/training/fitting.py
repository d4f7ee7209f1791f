"""Fit the ranker's weights, by Adam on the log probability of the right answers."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, Indexes, ranges, reduce_runs, softmax_runs, starts_of
from geolinker.linking.ranker import Layer, Ranker
from geolinker.linking.training.backpropagation import Adam, backward, ensemble, forward, parameters_of
from geolinker.linking.training.examples import Examples

EXAMPLES_PER_STEP = 256
_WARM_UP_STEPS = 20
_TINY = 1e-30


class Schedule(NamedTuple):
    """`decay` pulls weights towards 0, or towards where they began if `stay_close`."""

    epochs: int
    rate: float
    decay: float
    stay_close: bool = False


def untrained_ranker(inputs: Sequence[str], widths: Sequence[int], seed: int = 0) -> Ranker:
    random = np.random.default_rng(seed)
    layers = [
        Layer(random.normal(0, before**-0.5, (after, before)), np.zeros((after, 1)))
        for before, after in pairwise([len(inputs), *widths, 1])
    ]
    return Ranker(inputs, layers)


def averaged(rankers: Sequence[Ranker]) -> Ranker:
    return Ranker(rankers[0].inputs, ensemble([ranker.layers for ranker in rankers]))


def fit(start: Ranker, examples: Examples, schedule: Schedule, seed: int = 0) -> Ranker:
    random = np.random.default_rng(seed)
    layers = [Layer(weights.copy(), bias.copy()) for weights, bias in start.layers]
    optimiser = Adam(layers, square_decay=0.99, epsilon=1e-4)
    starts = starts_of(examples.counts)
    batches = math.ceil(len(starts) / EXAMPLES_PER_STEP)
    steps = (
        chosen
        for _ in range(schedule.epochs)
        for chosen in np.array_split(random.permutation(len(starts)), batches)
    )
    for step, chosen in enumerate(steps, 1):
        rate = schedule.rate * min(step / _WARM_UP_STEPS, 1 - step / (schedule.epochs * batches + 1))
        rows = ranges(starts[chosen], examples.counts[chosen])
        inputs = examples.features[rows].astype(np.float32).T
        outputs, activations = forward(layers, inputs)
        errors = _errors(outputs + start.direct @ inputs, examples, chosen, rows)
        optimiser.step(backward(layers, activations, errors), rate)
        for parameter, initial in zip(parameters_of(layers), parameters_of(start.layers), strict=True):
            parameter -= rate * schedule.decay * (parameter - initial if schedule.stay_close else parameter)
    return Ranker(start.inputs, layers, start.calibration)


def _errors(scores: Floats, examples: Examples, chosen: Indexes, rows: Indexes) -> Floats:
    """The gradient of the loss for each score. `rows` are the candidates of the chosen examples."""
    counts = examples.counts[chosen]
    probability, _ = softmax_runs(scores, counts)
    # Where several candidates are right, any split of the probability among them is as good as another.
    right = (probability + _TINY) * examples.is_right[rows]
    target = right / np.maximum(reduce_runs(np.add, right, counts), _TINY).repeat(counts)
    weights = (examples.weights[chosen] / len(chosen)).repeat(counts)
    return np.asarray((probability - target) * weights, np.float32)
