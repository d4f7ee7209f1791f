"""Backpropagation and Adam for the small networks: the ranker, and those of the event toolkit.

A network is dense layers with a ReLU between each two. Its inputs have a column for each example.
"""

from collections.abc import Sequence

import numpy as np

from geolinker.arrays import Floats
from geolinker.linking.ranker import Layer

_MEAN_DECAY = 0.9  # Adam's β₁


def forward(layers: Sequence[Layer], inputs: Floats) -> tuple[Floats, list[Floats]]:
    """The last layer's one output for each example, and what each layer was given."""
    activations = [inputs]
    for weights, bias in layers[:-1]:
        activations.append(np.maximum(weights @ activations[-1] + bias, 0))
    [outputs] = layers[-1].weights @ activations[-1] + layers[-1].bias
    return outputs, activations


def backward(layers: Sequence[Layer], activations: Sequence[Floats], errors: Floats) -> list[Layer]:
    """The gradient of a loss for each layer, from `errors`, which is its gradient for the outputs."""
    gradients, errors = [], errors[None]
    for layer, inputs in zip(reversed(layers), reversed(activations), strict=True):
        gradients.append(Layer(errors @ inputs.T, errors.sum(axis=1, keepdims=True)))
        if inputs is not activations[0]:
            errors = (layer.weights.T @ errors) * (inputs > 0)
    return gradients[::-1]


def parameters_of(layers: Sequence[Layer]) -> list[Floats]:
    return [parameter for layer in layers for parameter in layer]


class Adam:
    """Kingma and Ba's optimiser, which changes the layers in place. `square_decay` is their β₂."""

    def __init__(self, layers: Sequence[Layer], *, square_decay: float, epsilon: float) -> None:
        self._parameters = parameters_of(layers)
        self._means = list(map(np.zeros_like, self._parameters))
        self._squares = list(map(np.zeros_like, self._parameters))
        self._square_decay, self._epsilon = square_decay, epsilon
        self._steps = 0

    def step(self, gradients: Sequence[Layer], rate: float) -> None:
        self._steps += 1
        mean_correction = 1 - _MEAN_DECAY**self._steps
        square_correction = 1 - self._square_decay**self._steps
        for parameter, gradient, mean, square in zip(
            self._parameters, parameters_of(gradients), self._means, self._squares, strict=True
        ):
            mean += (1 - _MEAN_DECAY) * (gradient - mean)
            square += (1 - self._square_decay) * (gradient**2 - square)
            parameter -= rate * mean / mean_correction / (np.sqrt(square / square_correction) + self._epsilon)


def ensemble(networks: Sequence[Sequence[Layer]]) -> list[Layer]:
    """One wider network that gives the mean output of these, and so does not hang on one's luck."""
    from scipy.linalg import block_diag

    first, *hidden, last = zip(*networks, strict=True)
    return [
        Layer(np.vstack([each.weights for each in first]), np.vstack([each.bias for each in first])),
        *(
            Layer(block_diag(*(each.weights for each in level)), np.vstack([each.bias for each in level]))
            for level in hidden
        ),
        Layer(
            np.hstack([each.weights for each in last]) / len(last), np.mean([each.bias for each in last], 0)
        ),
    ]
