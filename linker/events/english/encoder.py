"""Vectors of words in their sentences, from a compressed MiniLM that runs on NumPy."""

import math
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from anyascii import anyascii

from geolinker.arrays import Floats
from geolinker.disk.model_files import load_arrays
from geolinker.documents.model import Span
from geolinker.events.shipped import SHIPPED

KIND = "event encoder"
MAX_PIECES = 128  # read together; a longer text is read in runs of this length
WORDS = "embeddings.word_embeddings.weight"

_WORD = re.compile(r"[^\W_]+|\S")
_LONGEST_WORD = 40  # characters
_PIECES_A_BATCH = 512
_GELU_SCALE = math.sqrt(2 / math.pi)
_GELU_CUBIC = 0.044715


class Encoded(NamedTuple):
    """A text's word pieces: the span of the word that each is from, and its vector."""

    spans: list[Span]
    vectors: Floats


class Encoder:
    """BERT's forward pass. The weights have the names that they have in `transformers`."""

    def __init__(self, arrays: Mapping[str, npt.NDArray[Any]]) -> None:
        self._numbers = {piece: number for number, piece in enumerate(arrays["pieces"].item().split())}
        self._heads, self._layers = int(arrays["heads"]), int(arrays["layers"])
        self._weights = {
            name: _expanded(arrays, name) for name in arrays if name.endswith(("weight", "bias"))
        }
        self._width = self._weights[WORDS].shape[1]

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        pieces = [list(self._pieces(text)) for text in texts]
        first, last = self._numbers[b"[CLS]"], self._numbers[b"[SEP]"]
        runs_by_text = [
            [
                (first, *(number for _, number in its[start : start + MAX_PIECES]), last)
                for start in range(0, max(len(its), 1), MAX_PIECES)
            ]
            for its in pieces
        ]
        vectors: dict[tuple[int, ...], Floats] = {}
        for batch in _batches(
            sorted({run for runs in runs_by_text for run in runs}, key=lambda run: (len(run), run))
        ):
            vectors.update(zip(batch, self._forward(batch), strict=True))
        return [
            Encoded([span for span, _ in its], np.vstack([vectors[run][1:-1] for run in runs]))
            for its, runs in zip(pieces, runs_by_text, strict=True)
        ]

    def _pieces(self, text: str) -> Iterator[tuple[Span, int]]:
        """WordPiece: each word is cut into the longest known pieces, from the left."""
        for match in _WORD.finditer(text):
            rest, mark = anyascii(match[0]).lower().encode()[:_LONGEST_WORD], b""
            while rest:
                ends = range(len(rest), 1, -1)
                end = next((end for end in ends if mark + rest[:end] in self._numbers), 1)
                yield match.span(), self._numbers.get(mark + rest[:end], self._numbers[b"[UNK]"])
                rest, mark = rest[end:], b"##"

    def _forward(self, runs: list[tuple[int, ...]]) -> list[Floats]:
        """The runs lie end to end, a row a piece, so that nothing is spent on padding."""
        lengths = list(map(len, runs))
        positions = np.concatenate(list(map(np.arange, lengths)))
        states = self._weights[WORDS][np.concatenate(runs)]
        states += self._weights["embeddings.position_embeddings.weight"][positions]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(states, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attended(states, lengths, f"{layer}.attention.self")
            states += self._linear(attended, f"{layer}.attention.output.dense")
            states = self._normalised(states, f"{layer}.attention.output")
            inner = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states += self._linear(inner, f"{layer}.output.dense")
            states = self._normalised(states, f"{layer}.output")
        return np.split(states, np.cumsum(lengths[:-1]))

    def _attended(self, states: Floats, lengths: list[int], name: str) -> Floats:
        projected = [self._linear(states, f"{name}.{part}") for part in ("query", "key", "value")]
        head_width, start, attended = self._width // self._heads, 0, []
        for length, alike in groupby(lengths):
            rows = slice(start, start := start + length * len(list(alike)))
            queries, keys, values = (
                part[rows].reshape(-1, length, self._heads, head_width).swapaxes(1, 2) for part in projected
            )
            # A column for each query, since NumPy is slow to reduce short rows.
            scores = keys @ queries.swapaxes(2, 3)
            scores -= scores.max(2, keepdims=True)
            scores /= head_width**0.5
            weights = np.exp(scores, out=scores)
            weights /= weights.sum(2, keepdims=True)
            mixed = weights.swapaxes(2, 3) @ values
            attended.append(mixed.swapaxes(1, 2).reshape(-1, self._width))
        return np.vstack(attended)

    def _linear(self, states: Floats, name: str) -> Floats:
        result: Floats = states @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalised(self, states: Floats, name: str) -> Floats:
        """In place."""
        states -= states.mean(1, keepdims=True)
        states /= np.sqrt(np.einsum("ij,ij->i", states, states) / self._width)[:, None]
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


@cache
def encoder() -> Encoder:
    return Encoder(load_arrays(SHIPPED / "encoder.npz", KIND))


def _expanded(arrays: Mapping[str, npt.NDArray[Any]], name: str) -> Floats:
    """A large matrix is stored as deflated whole numbers, with the step of each row."""
    if f"{name}.steps" not in arrays:
        return arrays[name].astype(np.float32)
    steps = arrays[f"{name}.steps"].astype(np.float32)
    levels = np.frombuffer(zlib.decompress(arrays[name].tobytes()), np.int8)
    return levels.reshape(len(steps), -1) * steps[:, None]


def _batches(runs: list[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    totals = np.cumsum(list(map(len, runs))) // _PIECES_A_BATCH
    for _, members in groupby(zip(totals, runs, strict=True), key=lambda member: member[0]):
        yield [run for _, run in members]


def _gelu(values: Floats) -> Floats:
    """By the usual approximation with tanh."""
    result: Floats = values * values
    result *= _GELU_CUBIC * _GELU_SCALE
    result += _GELU_SCALE
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result /= 2
    return result
