"""Fit the tagger's network with PyTorch, as a conditional random field that accepts partial labels."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import nn
from torch.nn import functional

from geolinker.mentions.tagging.lexicon import Arrays
from geolinker.mentions.tagging.network import (
    CLASSES,
    FIRST,
    INNER,
    LAST,
    MARK_STEPS,
    NORM_FLOOR,
    ONLY,
    POSITIONS,
    STATES,
)
from geolinker.mentions.tagging.phrases import MARKS
from recipes.mentions.corpora import Style
from recipes.mentions.lexicon import VECTOR_STEPS

Vectors = Sequence[npt.NDArray[np.int8]]

_COLUMNS = 64  # tokens that are decoded as one sequence
_CLASS_LOSS_WEIGHT = 0.3
_FEATURE_STEPS = 4  # to one standard deviation, as stored
_WEIGHT_GRID = 2**-12  # see Network.encode
_DROPOUT_POOL = 2**23
_LONGEST_GRADIENT = 0.5

log = logging.getLogger(__name__)


class Settings(NamedTuple):
    epochs: int
    width: int = 160
    dilations: tuple[int, ...] = (1, 2, 1, 4, 1)  # how far each layer looks
    feature_width: int = 48
    batch: int = 32 * _COLUMNS  # tokens
    dropout: float = 0.2
    word_dropout: float = 0.7  # of a word's own feature, which is its first
    feature_dropout: float = 0.2  # of each other feature, of its vectors, and of its language
    learning_rate: float = 0.006
    weight_decay: float = 0.25
    seed: int = 0


class _Dropout:
    """Cuts its masks from one long one, since drawing them would cost as much as the layers do."""

    def __init__(self, rate: float) -> None:
        self._pool = ((torch.rand(_DROPOUT_POOL) > rate) / (1 - rate)).bfloat16()

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        start = int(torch.randint(_DROPOUT_POOL - values.numel(), ()))
        return values * self._pool[start : start + values.numel()].view_as(values)


class _Model(nn.Module):
    """network.Network, with dropout and with a learned offset for each corpus's style."""

    def __init__(self, data: Arrays, vectors: Vectors, settings: Settings) -> None:
        super().__init__()
        self.settings, self.data, self.vectors = settings, data, vectors
        width = settings.width
        self.features = nn.Embedding(
            int(data["word_features"].max()) + 1, settings.feature_width, padding_idx=0
        )
        self.features.weight.data *= 0.1
        self.input = nn.Linear(settings.feature_width + sum(table.shape[1] for table in vectors), width)
        self.marks = nn.Linear(MARKS * MARK_STEPS.shape[1], width)
        self.offsets = nn.Linear(len(data["languages"]) + len(Style), width, bias=False)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in settings.dilations)
        self.output = nn.Linear(width, STATES + len(CLASSES))
        self._drop, self._drop_input = _Dropout(settings.dropout), _Dropout(settings.dropout / 2)
        self._random = np.random.default_rng(settings.seed)

    def forward(self, positions: npt.NDArray[np.intp]) -> torch.Tensor:
        tokens = self.data["tokens"][positions]
        marks = MARK_STEPS.take(self.data["marks"][positions] * self._kept(len(tokens), 1), 0)
        known = torch.cat([self._features(tokens["word"]), self._vectors(tokens["word"])], 1)
        hidden = self.input(self._drop_input(known)) + self.offsets(self._habits(tokens))
        hidden = hidden + self.marks(torch.from_numpy(marks).flatten(1))
        for layer, step in zip(self.layers, self.settings.dilations, strict=True):
            scale = torch.rsqrt((hidden * hidden).mean(1, keepdim=True) + NORM_FLOOR)
            scaled = self._drop(hidden * scale)
            window = torch.cat([scaled.roll(step, 0), scaled, scaled.roll(-step, 0)], 1)
            hidden = hidden + functional.relu(layer(window))
        return self.output(self._drop(hidden)).float()

    def _kept(self, *shape: int) -> npt.NDArray[np.bool_]:
        return self._random.random(shape, np.float32) > self.settings.feature_dropout

    def _features(self, words: npt.NDArray[np.int32]) -> torch.Tensor:
        numbers = self.data["word_features"][words]
        kept = self._kept(*numbers.shape) & (numbers > 0)
        kept[:, 0] &= self._random.random(len(words)) > self.settings.word_dropout
        counts = kept.sum(1)
        bags = (
            torch.from_numpy(numbers[kept]).long(),
            self.features.weight,
            torch.tensor(counts.cumsum() - counts),
        )
        return functional.embedding_bag(*bags, mode="sum").bfloat16()

    def _vectors(self, words: npt.NDArray[np.int32]) -> torch.Tensor:
        rows = self.data["word_rows"][words] * self._kept(len(words), 1)
        steps = np.hstack([table.take(own, 0) for table, own in zip(self.vectors, rows.T, strict=True)])
        return torch.from_numpy(steps).bfloat16() / VECTOR_STEPS

    def _habits(self, tokens: npt.NDArray[np.void]) -> torch.Tensor:
        """One-hot languages and styles. Some sentences lack theirs, as one in an untaught language will."""
        habits = np.zeros((len(tokens), self.offsets.in_features), np.float32)
        sentences, rows = (tokens["word"] == 0).cumsum(), np.arange(len(tokens))
        habits[rows, tokens["language"]] = self._kept(sentences[-1] + 1)[sentences]
        habits[rows, len(self.data["languages"]) + tokens["style"]] = tokens["style"] != Style.WANTED
        return torch.from_numpy(habits)


def transitions() -> npt.NDArray[np.float32]:
    """1 where the column's state may follow the row's."""
    label, position = np.divmod(np.arange(STATES) - 1, len(POSITIONS))
    closed = np.isin(position, (LAST, ONLY)) | (label < 0)
    opens = np.isin(position, (FIRST, ONLY)) | (label < 0)
    goes_on = np.outer(~closed, np.isin(position, (INNER, LAST))) & (label[:, None] == label)
    return np.asarray(np.outer(closed, opens) | goes_on, np.float32)


def state_marginals(potentials: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    """Each state's probability by the forward-backward algorithm. The axes are token, row and state."""
    follows = transitions()
    forward, backward = potentials.copy(), np.ones_like(potentials)
    for step in range(1, len(potentials)):
        forward[step] *= (forward[step - 1] / forward[step - 1].sum(1, keepdims=True)) @ follows + 1e-12
        following = backward[-step] * potentials[-step]
        backward[-step - 1] = (following / following.sum(1, keepdims=True)) @ follows.T + 1e-12
    joint = forward.astype(np.float64) * backward
    return np.asarray(joint / joint.sum(2, keepdims=True), np.float32)


def _loss(scores: torch.Tensor, tokens: npt.NDArray[np.void]) -> torch.Tensor:
    """Has the gradient of the negative log probability of all the paths that agree with the labels."""
    states, classes = scores[:, :STATES], scores[:, STATES:]
    potentials = states.detach().softmax(1).numpy() + 1e-9
    both = np.stack([potentials, potentials * tokens["states"]])
    by_token = np.ascontiguousarray(both.reshape(-1, _COLUMNS, STATES).swapaxes(0, 1))
    expected, wanted = state_marginals(by_token).swapaxes(0, 1).reshape(2, -1, STATES)
    right = (classes.softmax(1) * torch.from_numpy(tokens["classes"].copy())).sum(1)
    class_loss = -(right + 1e-9).log().sum()
    return ((states * torch.tensor(expected - wanted)).sum() + _CLASS_LOSS_WEIGHT * class_loss) / len(tokens)


def _batches(data: Arrays, settings: Settings) -> npt.NDArray[np.int32]:
    """A row of tokens' positions for each step. An epoch has each sentence as often as its weight says."""
    random = np.random.default_rng(settings.seed)
    lengths, epochs = data["lengths"], []
    starts = lengths.cumsum() - lengths
    for _ in range(settings.epochs):
        times = (data["weights"] + random.random(len(lengths))).astype(int)
        chosen = random.permutation(np.repeat(np.arange(len(lengths)), times))
        shifts = starts[chosen] - (lengths[chosen].cumsum() - lengths[chosen])
        epochs.append(
            (np.repeat(shifts, lengths[chosen]) + np.arange(lengths[chosen].sum())).astype(np.int32)
        )
    stream = np.concatenate(epochs)
    return stream[: len(stream) - len(stream) % settings.batch].reshape(-1, settings.batch)


def fit(data: Arrays, vectors: Vectors, settings: Settings) -> Arrays:
    """The arrays of a network.Network, from those of encoding.encode."""
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)  # the tiny gradients of easy tokens would slow the processor
    model = _Model(data, vectors, settings)
    batches = _batches(data, settings)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=settings.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for step, positions in enumerate(batches):
        if step % (len(batches) // settings.epochs or 1) == 0:
            log.info("step %d of %d", step, len(batches))
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16):
            scores = model(positions)
        _loss(scores, data["tokens"][positions]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), _LONGEST_GRADIENT)
        optimiser.step()
        schedule.step()
    torch.set_flush_denormal(False)
    return _stored(model, data)


def _stored(model: _Model, data: Arrays) -> Arrays:
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    features, offsets = weights.pop("features.weight"), weights.pop("offsets.weight")
    step, width = features.std() / _FEATURE_STEPS, features.shape[1]
    by_steps = np.hstack(
        [weights["input.weight"][:, :width] * step, weights["input.weight"][:, width:] / VECTOR_STEPS]
    )
    weights["input.weight"] = np.round(by_steps / _WEIGHT_GRID) * _WEIGHT_GRID
    taught = np.unique(data["tokens"]["language"])
    return {
        "features": data["features"],
        "dilations": np.array(model.settings.dilations),
        "feature_steps": np.round(features / step).clip(-127, 127).astype(np.int8),
        "languages": data["languages"][taught],
        "language_offsets": offsets.T[taught].astype(np.float16),
        **{name: array.astype(np.float16) for name, array in weights.items()},
    }
