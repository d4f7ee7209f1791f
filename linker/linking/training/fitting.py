"""Fit the ranker's weights, by Adam on the log probability of the right answers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, Indexes, ranges, reduce_runs, softmax_runs, starts_of
from geolinker.linking.ranker import Layer, Ranker
from geolinker.linking.training.examples import Examples

_EXAMPLES_PER_STEP = 256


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
    """One wider network that gives the mean score of these, and so does not hang on one's luck."""
    from scipy.linalg import block_diag

    first, *hidden, last = zip(*(ranker.layers for ranker in rankers), strict=True)
    layers = [Layer(np.vstack([own.weights for own in first]), np.vstack([own.bias for own in first]))]
    layers += [
        Layer(block_diag(*(own.weights for own in level)), np.vstack([own.bias for own in level]))
        for level in hidden
    ]
    layers.append(
        Layer(
            np.hstack([own.weights for own in last]) / len(last), np.mean([own.bias for own in last], axis=0)
        )
    )
    return Ranker(rankers[0].inputs, layers)


def fit(start: Ranker, examples: Examples, schedule: Schedule, seed: int = 0) -> Ranker:
    random = np.random.default_rng(seed)
    initial = [part for layer in start.layers for part in layer]
    parts = [part.copy() for part in initial]
    momenta, scales = ([np.zeros_like(part) for part in parts] for _ in range(2))
    starts = starts_of(examples.counts)
    batches = -(-len(starts) // _EXAMPLES_PER_STEP)
    steps = (
        chosen
        for _ in range(schedule.epochs)
        for chosen in np.array_split(random.permutation(len(starts)), batches)
    )
    for step, chosen in enumerate(steps, 1):
        rate = schedule.rate * min(step / 20, 1 - step / (schedule.epochs * batches + 1))
        gradients = _gradients(
            parts, start.direct, examples, chosen, ranges(starts[chosen], examples.counts[chosen])
        )
        for part, began, gradient, momentum, scale in zip(
            parts, initial, gradients, momenta, scales, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            scale += 0.01 * (gradient**2 - scale)
            part -= rate * momentum / (1 - 0.9**step) / (np.sqrt(scale / (1 - 0.99**step)) + 1e-4)
            part -= rate * schedule.decay * (part - began if schedule.stay_close else part)
    return Ranker(
        start.inputs, [Layer(*parts[n : n + 2]) for n in range(0, len(parts), 2)], start.calibration
    )


def _gradients(
    parts: list[Floats], direct: Floats, examples: Examples, chosen: Indexes, rows: Indexes
) -> list[Floats]:
    values: list[Floats] = [examples.features[rows].astype(np.float32).T]
    for weights, bias in zip(parts[:-2:2], parts[1:-2:2], strict=True):
        values.append(np.maximum(weights @ values[-1] + bias, 0))
    counts = examples.counts[chosen]
    probability, _ = softmax_runs((parts[-2] @ values[-1] + parts[-1])[0] + direct @ values[0], counts)
    # Where several candidates are right, any split of the probability among them is as good as another.
    right = (probability + 1e-30) * examples.is_right[rows]
    target = right / np.maximum(reduce_runs(np.add, right, counts), 1e-30).repeat(counts)
    error: Floats = ((probability - target) * (examples.weights[chosen] / len(chosen)).repeat(counts)).astype(
        np.float32
    )[None]
    gradients: list[Floats] = []
    for weights, inputs in zip(parts[-2::-2], values[::-1], strict=True):
        gradients = [error @ inputs.T, error.sum(axis=1, keepdims=True), *gradients]
        if inputs is not values[0]:
            error = (weights.T @ error) * (inputs > 0)
    return gradients
