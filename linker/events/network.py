"""A classifier with one hidden layer. It is a few kilobytes, and runs wherever NumPy does."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geolinker.arrays import Floats, Mask

_BATCH = 512
_BLOCK = 4096  # rows scored at once
_LEAST_STEPS = 400  # so that a small corpus is learnt too
_LEARNING_RATE = 0.01


class Network(NamedTuple):
    hidden: Floats  # a row a feature
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def logits(self, features: Floats) -> Floats:
        blocks = (features[start : start + _BLOCK] for start in range(0, len(features), _BLOCK))
        return np.concatenate([self.activations(block) @ self.output + self.output_bias for block in blocks])

    def activations(self, features: Floats) -> Floats:
        return np.maximum(features @ self.hidden + self.hidden_bias, 0)

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}.{field}": value for field, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> "Network":
        return cls(*(arrays[f"{name}.{field}"] for field in cls._fields))


def probabilities(logits: Floats) -> Floats:
    result: Floats = (1 + np.tanh(logits / 2)) / 2
    return result


def mean_of(networks: Sequence[Network]) -> Network:
    """One wider network whose logit is the mean of theirs."""
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    return Network(
        np.hstack(hidden), np.hstack(hidden_bias), np.hstack(output) / len(networks), np.mean(output_bias, 0)
    )


def fit_network(
    features: Floats, labels: Mask, weights: Floats, *, width: int, epochs: int, decay: float, seed: int
) -> Network:
    """Minimise weighted log loss by Adam, with `decay` as the L2 penalty."""
    random = np.random.default_rng(seed)
    # The floor keeps a feature that hardly varies in training from being blown up elsewhere.
    centre, scale = features.mean(0), np.maximum(features.std(0), 0.1)
    weights = weights / weights.mean()
    inputs = features.shape[1]
    network = Network(
        (random.normal(size=(inputs, width)) / inputs**0.5).astype(np.float32),
        np.zeros(width, np.float32),
        (random.normal(size=width) / width**0.5).astype(np.float32),
        np.zeros(1, np.float32),
    )
    means, squares = ([np.zeros_like(part) for part in network] for _ in range(2))
    steps = max(epochs * len(labels) // _BATCH, _LEAST_STEPS)
    for step in range(1, steps + 1):
        rows = random.integers(len(labels), size=_BATCH)
        batch = (features[rows] - centre) / scale
        active = network.activations(batch)
        errors = (
            (probabilities(active @ network.output + network.output_bias) - labels[rows])
            * weights[rows]
            / _BATCH
        )
        back = np.outer(errors, network.output) * (active > 0)
        gradients = (
            batch.T @ back + decay * network.hidden,
            back.sum(0),
            errors @ active + decay * network.output,
            errors.sum(keepdims=True),
        )
        rate = _LEARNING_RATE * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for part, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
            part[np.abs(part) < 1e-9] = 0  # subnormal weights would slow every product
    hidden = network.hidden / scale[:, None]
    return network._replace(hidden=hidden, hidden_bias=network.hidden_bias - centre @ hidden)
