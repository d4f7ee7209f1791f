"""The learned ranker: a small network that scores each candidate against NOT_FOUND, which scores 0."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from geolinker.arrays import Floats, Mask
from geolinker.disk.model_files import load_arrays, save_arrays

_KIND = "ranker"
SHIPPED = Path(__file__).with_name("data") / "ranker.npz"

# Inputs and weights are kept on grids so coarse that every sum is exact in 32 bits. The order of the
# additions then cannot matter, and a cluster scores the same in any batch.
_INPUT_STEPS = 32
_WEIGHT_STEPS = 1024
_ROWS_AT_ONCE = 512  # few enough for the processor's cache
# These bypass the network, which learns what to add to them. Where it has seen few examples, they decide.
_DIRECT = {"log odds": 3.5, "inside what follows": 3.0}


class Layer(NamedTuple):
    weights: Floats  # a row an output
    bias: Floats  # one column


class Calibration(NamedTuple):
    """What turns a ranking into confidences. A user's training leaves it as it is."""

    miss_rates: Mapping[str, float]  # for each Absence, how often the place was there after all
    place_weights: Floats  # see place_odds.py


_UNCALIBRATED = Calibration({}, np.empty(0))


class Ranker:
    """It knows its inputs by name, and ignores any others, so a saved ranker outlives new features."""

    def __init__(
        self, inputs: Sequence[str], layers: Sequence[Layer], calibration: Calibration = _UNCALIBRATED
    ) -> None:
        self.calibration = calibration
        self.inputs = tuple(inputs)
        self.direct = np.array([_DIRECT.get(name, 0) for name in inputs], np.float32)
        self.layers = [
            Layer(*(_on_grid(part.astype(np.float32), _WEIGHT_STEPS) for part in layer)) for layer in layers
        ]

    def score(self, features: Mapping[str, Floats | Mask], count: int) -> Floats:
        # Most inputs are rare, and one that is 0 for every candidate adds nothing.
        used = [
            n for n, name in enumerate(self.inputs) if name in features and np.count_nonzero(features[name])
        ]
        matrix = feature_matrix(features, [self.inputs[number] for number in used], count)
        first, *later = self.layers
        # Hidden values are counted in steps of their grid, so that rounding puts them on it.
        *hidden, last = (
            Layer(first.weights[:, used] * _INPUT_STEPS, first.bias * _INPUT_STEPS),
            *(Layer(weights, bias * _INPUT_STEPS) for weights, bias in later),
        )
        scores = np.empty(count, np.float32)
        for rows in (slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)):
            values = matrix[:, rows].T
            for weights, bias in hidden:
                values = values @ weights.T
                values += bias.T
                np.rint(np.maximum(values, 0, out=values), out=values)
            scores[rows] = values @ last.weights[0] + last.bias[0]
        return scores / _INPUT_STEPS + self.direct[used] @ matrix

    def save(self, path: Path) -> None:
        arrays = {f"layer{n}": np.hstack(layer) for n, layer in enumerate(self.layers)}
        miss_rates, place_weights = self.calibration
        calibration: dict[str, Any] = {
            "absences": list(miss_rates),
            "miss_rates": list(miss_rates.values()),
            "place_weights": place_weights,
        }
        save_arrays(path, _KIND, {"inputs": self.inputs, **arrays, **calibration})


def feature_matrix(features: Mapping[str, Floats | Mask], inputs: Sequence[str], count: int) -> Floats:
    """A row an input and a column a candidate. An absent feature is 0."""
    matrix = np.zeros((len(inputs), count), np.float32)
    for row, name in zip(matrix, inputs, strict=True):
        values = features.get(name)
        if values is not None:
            row[:] = values
            if values.dtype != bool:
                _on_grid(row, _INPUT_STEPS)
    return matrix


def load_ranker(path: Path) -> Ranker:
    arrays = load_arrays(path, _KIND)
    stored = [arrays[name] for name in sorted(arrays) if name.startswith("layer")]
    layers = [Layer(layer[:, :-1], layer[:, -1:]) for layer in stored]
    if "miss_rates" not in arrays:  # a ranker of release 0.1.0
        return Ranker(arrays["inputs"].tolist(), layers, shipped_ranker().calibration)
    rates = dict(zip(arrays["absences"].tolist(), arrays["miss_rates"].tolist(), strict=True))
    return Ranker(arrays["inputs"].tolist(), layers, Calibration(rates, arrays["place_weights"]))


@cache
def shipped_ranker() -> Ranker:
    return load_ranker(SHIPPED)


def _on_grid(values: Floats, steps: int) -> Floats:
    values *= steps
    np.rint(values, out=values)
    values *= 1 / steps
    return values
