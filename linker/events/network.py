"""A classifier with one hidden layer. It is a few kilobytes, and runs wherever NumPy does."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geolinker.arrays import Floats, Mask
from geolinker.linking.ranker import Layer
from geolinker.linking.training.backpropagation import Adam, backward, ensemble, forward, parameters_of

_BATCH = 512
_BLOCK = 4096  # rows scored at once
_LEAST_STEPS = 400  # so that a small corpus is learnt too
_LEARNING_RATE = 0.01
_LEAST_SPREAD = 0.1  # so that a feature that hardly varies in training is not blown up elsewhere
_LEAST_WEIGHT = 1e-9  # subnormal weights would slow every product


class Network(NamedTuple):
    """Its fields are the arrays of a model file."""

    hidden: Floats  # a row a feature
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def logits(self, features: Floats) -> Floats:
        blocks = (features[start : start + _BLOCK] for start in range(0, len(features), _BLOCK))
        return np.concatenate([forward(self.layers(), block.T)[0] for block in blocks])

    def layers(self) -> list[Layer]:
        """Views of its arrays, so that to train the layers is to train the network."""
        return [
            Layer(self.hidden.T, self.hidden_bias[:, None]),
            Layer(self.output[None], self.output_bias[:, None]),
        ]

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
    hidden, output = ensemble([network.layers() for network in networks])
    return Network(hidden.weights.T, hidden.bias.ravel(), output.weights.ravel(), output.bias.ravel())


def fit_network(
    features: Floats, labels: Mask, weights: Floats, *, width: int, epochs: int, decay: float, seed: int
) -> Network:
    """Minimise weighted log loss by Adam, with `decay` as the L2 penalty."""
    random = np.random.default_rng(seed)
    centre, scale = features.mean(0), np.maximum(features.std(0), _LEAST_SPREAD)
    weights = weights / weights.mean()
    inputs = features.shape[1]
    network = Network(
        (random.normal(size=(inputs, width)) / inputs**0.5).astype(np.float32),
        np.zeros(width, np.float32),
        (random.normal(size=width) / width**0.5).astype(np.float32),
        np.zeros(1, np.float32),
    )
    layers = network.layers()
    optimiser = Adam(layers, square_decay=0.999, epsilon=1e-8)
    steps = max(epochs * len(labels) // _BATCH, _LEAST_STEPS)
    for step in range(1, steps + 1):
        rows = random.integers(len(labels), size=_BATCH)
        logits, activations = forward(layers, ((features[rows] - centre) / scale).T)
        gradients = backward(
            layers, activations, (probabilities(logits) - labels[rows]) * weights[rows] / _BATCH
        )
        for gradient, layer in zip(gradients, layers, strict=True):
            gradient.weights[:] += decay * layer.weights
        optimiser.step(gradients, _LEARNING_RATE * (1 - step / steps))
        for parameter in parameters_of(layers):
            parameter[np.abs(parameter) < _LEAST_WEIGHT] = 0
    hidden = network.hidden / scale[:, None]
    return network._replace(hidden=hidden, hidden_bias=network.hidden_bias - centre @ hidden)
