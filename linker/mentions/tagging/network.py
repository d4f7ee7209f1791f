"""The tagger's network, in NumPy: word encodings and a stack of convolutions.

recipes/mentions/fitting.py builds the same network in PyTorch, as a conditional random field.
"""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats
from geolinker.mentions.tagging.lexicon import Arrays
from geolinker.mentions.tagging.phrases import STRONGEST
from geolinker.mentions.tagging.tokens import Word

NAME, NOMINAL, PERSON, ORGANISATION = "NAME", "NOM", "PERSON", "ORGANISATION"
LABELS = (NAME, NOMINAL, "TRANS_NAME", "TRANS_NOM", PERSON, ORGANISATION)
# A token's states are "outside", then these four for each label.
FIRST, INNER, LAST, ONLY = POSITIONS = range(4)
STATES = 1 + len(POSITIONS) * len(LABELS)
CLASSES = ("LOC", "FAC", "LINE")
BOUNDARY = Word(features=("boundary",), rows=(0, 0, 0, 0), letters="¶")  # stands between sentences

# A phrase mark is read as whether it reaches each of some strengths.
MARK_STEPS = (np.arange(STRONGEST + 1)[:, None] >= np.array([1, 3, 5, 7])).astype(np.float32)
NORM_FLOOR = 1e-5


class Network:
    def __init__(self, arrays: Arrays, vectors: Sequence[npt.NDArray[np.int8]]) -> None:
        names = arrays["features"].tobytes().decode().split("\0")
        self._numbers = {name: number for number, name in enumerate(names)}
        self._features = arrays["feature_steps"]
        self._weights = {  # transposed, as they are multiplied
            name: np.ascontiguousarray(array.T, np.float32)
            for name, array in arrays.items()
            if name.endswith((".weight", ".bias"))
        }
        self._vectors = vectors
        self._dilations = arrays["dilations"].tolist()
        offsets = arrays["language_offsets"].astype(np.float32)
        self._languages = dict(zip(arrays["languages"].tolist(), offsets, strict=True))

    def encode(self, words: Sequence[Word], language: str) -> Floats:
        """The first layer, which needs no context and so can be cached.

        It multiplies small whole numbers by weights on a grid. That is exact, so a word's encoding does not
        depend on which others are encoded with it.
        """
        numbers = np.zeros((len(words), max(len(word.features) for word in words)), np.intp)
        for row, word in zip(numbers, words, strict=True):
            row[: len(word.features)] = [self._numbers.get(name, 0) for name in word.features]
        rows = np.array([word.rows for word in words]).T
        known = [self._features[numbers].sum(1, dtype=np.int16)]
        known += [vectors[own] for vectors, own in zip(self._vectors, rows, strict=True)]
        encoded = self._layer("input", np.hstack(known, dtype=np.float32))
        encoded += self._languages.get(language, 0)
        return encoded

    def scores(self, encoded: Floats, marks: npt.NDArray[np.uint8]) -> tuple[Floats, Floats]:
        """Each token's scores for the states and for the classes."""
        hidden = encoded + self._layer("marks", MARK_STEPS.take(marks, 0).reshape(len(marks), -1))
        count, width = hidden.shape
        for depth, step in enumerate(self._dilations):
            scale = (np.einsum("ij,ij->i", hidden, hidden) / width + NORM_FLOOR) ** -0.5
            # Each token between those a step before and after it.
            window = np.zeros((count, 3, width), np.float32)
            np.multiply(hidden, scale[:, None], out=window[:, 1])
            window[step:, 0] = window[:-step, 1]
            window[:-step, 2] = window[step:, 1]
            change = self._layer(f"layers.{depth}", window.reshape(count, -1))
            hidden += np.maximum(change, 0, out=change)
        output = self._layer("output", hidden)
        return output[:, :STATES], output[:, STATES:]

    def _layer(self, name: str, values: Floats) -> Floats:
        result: Floats = values @ self._weights[f"{name}.weight"]
        result += self._weights[f"{name}.bias"]
        return result
