"""The tagger's network, in NumPy: word encodings, a stack of convolutions, and scores for spans.

training/fitting.py builds the same network in PyTorch, as a conditional random field.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.mentions.lexicon import Arrays, Floats
from geolinker.mentions.tokens import Word

LABELS = ("NAME", "NOM", "TRANS_NAME", "TRANS_NOM")
# A token's states are "outside", then these four for each label.
FIRST, INNER, LAST, ONLY = range(4)
STATES = 1 + 4 * len(LABELS)
CLASSES = ("LOC", "FAC", "LINE", "PERSON", "OTHER")
BOUNDARY = Word(("boundary",), (0, 0))  # stands between sentences

_LONGEST_SPAN = 14  # tokens


class Spans(NamedTuple):
    """Parallel arrays. `odds` are the log odds of the span against its tokens being outside any."""

    first: npt.NDArray[np.intp]
    last: npt.NDArray[np.intp]
    label: npt.NDArray[np.intp]
    odds: npt.NDArray[np.float64]


class Network:
    def __init__(self, arrays: Arrays, vectors: Floats) -> None:
        names = arrays["features"].tobytes().decode().split("\0")
        self._numbers = {name: number for number, name in enumerate(names)}
        self._weights = {
            name: array.astype(np.float32)
            for name, array in arrays.items()
            if name not in ("features", "kind", "version")
        }
        self._features = self._weights["feature_steps"] * self._weights["feature_step"]
        self._vectors = vectors
        self._dilations = arrays["dilations"].tolist()

    def encode(self, word: Word) -> Floats:
        """The first layer, which needs no context and so can be cached."""
        numbers = [self._numbers[name] for name in word.features if name in self._numbers]
        first, second = word.rows
        known = (self._features.take(numbers, 0).sum(0), self._vectors[first], self._vectors[second])
        return self._layer("input", np.concatenate(known))

    def scores(self, encoded: Floats) -> tuple[Floats, Floats]:
        """Each token's scores for the states and for the classes."""
        hidden, width = encoded, encoded.shape[1]
        for depth, step in enumerate(self._dilations):
            scale = (np.einsum("ij,ij->i", hidden, hidden) / width + 1e-5) ** -0.5
            before, here, after = np.hsplit(self._layer(f"layers.{depth}", hidden * scale[:, None]), 3)
            here[step:] += before[:-step]
            here[:-step] += after[step:]
            hidden = hidden + np.maximum(here, 0)
        output = self._layer("output", hidden)
        return output[:, :STATES], output[:, STATES:]

    def _layer(self, name: str, values: Floats) -> Floats:
        result: Floats = values @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result


def likely_spans(states: Floats, boundaries: npt.NDArray[np.bool_], floor: float) -> Spans:
    """Every span within one sentence whose odds are above `floor`."""
    gains = (states[:, 1:] - states[:, :1]).astype(np.float64).reshape(len(states), len(LABELS), 4)
    gains[boundaries] = -1e4
    inner = gains[:, :, INNER].cumsum(0)
    opening = gains[:, :, FIRST] - inner
    closing = gains[:, :, LAST] + inner - gains[:, :, INNER]
    odds = np.full((_LONGEST_SPAN, *inner.shape), -np.inf)
    odds[0] = gains[:, :, ONLY]
    for reach in range(1, min(_LONGEST_SPAN, len(states))):
        np.add(opening[:-reach], closing[reach:], out=odds[reach, :-reach])
    likely = np.flatnonzero(odds > floor)
    reaches, first, label = np.unravel_index(likely, odds.shape)
    return Spans(first, first + reaches, label, odds.ravel()[likely])
