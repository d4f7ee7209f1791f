"""Fit the tagger's network with PyTorch, as a conditional random field that accepts partial labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.errors import needs_extra
from geolinker.mentions.lexicon import Arrays
from geolinker.mentions.network import CLASSES, FIRST, INNER, LAST, ONLY, STATES

with needs_extra("neural", "Training the mention tagger"):
    import torch
    from torch import nn
    from torch.nn import functional

_ROWS, _COLUMNS = 16, 64  # of tokens in a batch
_STYLES = 4


class Settings(NamedTuple):
    epochs: int
    width: int = 96
    dilations: tuple[int, ...] = (1, 2, 4, 1)  # how far each layer looks
    feature_width: int = 24
    dropout: float = 0.2
    word_dropout: float = 0.3  # of a word's own feature, which is its first
    feature_dropout: float = 0.1
    learning_rate: float = 0.004
    weight_decay: float = 0.1
    seed: int = 0


class _Model(nn.Module):
    """network.Network, with dropout and with a learned offset for each corpus's style."""

    def __init__(self, data: Arrays, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.vectors = torch.tensor(data["vectors"])
        self.word_features = torch.tensor(data["word_features"]).long()
        self.word_rows = torch.tensor(data["word_rows"]).long()
        width = settings.width
        self.features = nn.Embedding(int(self.word_features.max()) + 1, settings.feature_width, padding_idx=0)
        self.styles = nn.Embedding(_STYLES, width, padding_idx=0)
        self.features.weight.data *= 0.1
        self.styles.weight.data *= 0.1
        self.input = nn.Linear(settings.feature_width + 2 * self.vectors.shape[1], width)
        self.layers = nn.ModuleList(nn.Linear(width, 3 * width) for _ in settings.dilations)
        self.output = nn.Linear(width, STATES + len(CLASSES))

    def forward(self, words: torch.Tensor, styles: torch.Tensor) -> torch.Tensor:
        settings = self.settings
        features, rows = self.word_features[words], self.word_rows[words]
        dropped = torch.full(features.shape[1:], settings.feature_dropout)
        dropped[0] = settings.word_dropout
        features = features * (torch.rand(features.shape) > dropped)
        rows = rows * (torch.rand(len(rows), 1) > settings.feature_dropout)
        known = torch.cat([self.features(features).sum(1), self.vectors[rows].flatten(1)], 1)
        hidden = self.input(self._drop(known, 0.5)) + self.styles(styles)
        for layer, step in zip(self.layers, settings.dilations, strict=True):
            scaled = hidden * torch.rsqrt(hidden.square().mean(1, keepdim=True) + 1e-5)
            before, here, after = layer(self._drop(scaled)).chunk(3, 1)
            hidden = hidden + functional.relu(here + before.roll(step, 0) + after.roll(-step, 0))
        scores: torch.Tensor = self.output(self._drop(hidden))
        return scores

    def _drop(self, values: torch.Tensor, share: float = 1.0) -> torch.Tensor:
        rate = self.settings.dropout * share
        return values * ((torch.rand(values.shape) > rate) / (1 - rate))  # quicker on a CPU than nn.Dropout


def transitions() -> npt.NDArray[np.float32]:
    """1 where the column's state may follow the row's."""
    label, position = np.divmod(np.arange(STATES) - 1, 4)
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


def _bits(masks: npt.NDArray[Any], count: int) -> npt.NDArray[np.bool_]:
    return np.asarray(masks[:, None] >> np.arange(count) & 1, bool)


def _loss(scores: torch.Tensor, batch: npt.NDArray[np.int32]) -> torch.Tensor:
    """Has the gradient of the negative log probability of all the paths that agree with the labels."""
    states, classes = scores[:, :STATES], scores[:, STATES:]
    potentials = states.detach().softmax(1).cpu().numpy() + 1e-9
    both = np.stack([potentials, potentials * _bits(batch[:, 1], STATES)])
    by_token = np.ascontiguousarray(both.reshape(2 * _ROWS, _COLUMNS, STATES).swapaxes(0, 1))
    expected, wanted = state_marginals(by_token).swapaxes(0, 1).reshape(2, -1, STATES)
    possible = _bits(batch[:, 2], len(CLASSES)) | (batch[:, 2:3] == 0)
    right = (classes.softmax(1) * torch.tensor(possible)).sum(1)
    return ((states * torch.tensor(expected - wanted)).sum() - 0.3 * (right + 1e-9).log().sum()) / len(batch)


def _batches(data: Arrays, settings: Settings) -> Iterator[npt.NDArray[np.int32]]:
    random = np.random.default_rng(settings.seed)
    sentences = np.split(data["tokens"], data["lengths"].cumsum()[:-1])
    size = _ROWS * _COLUMNS
    for _ in range(settings.epochs):
        chosen = random.permutation(np.flatnonzero(random.random(len(sentences)) < data["weights"]))
        stream = np.concatenate([sentences[index] for index in chosen])
        yield from np.resize(stream, (-(-len(stream) // size), size, stream.shape[1]))


def fit(data: Arrays, settings: Settings) -> Arrays:
    """The arrays of a network.Network, from those of encoding.encode."""
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        return _stored(_trained(data, settings), data)


def _trained(data: Arrays, settings: Settings) -> _Model:
    torch.manual_seed(settings.seed)
    model = _Model(data, settings)
    batches = list(_batches(data, settings))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=settings.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for batch in batches:
        optimiser.zero_grad()
        _loss(model(torch.tensor(batch[:, 0]).long(), torch.tensor(batch[:, 3]).long()), batch).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimiser.step()
        schedule.step()
    return model


def _stored(model: _Model, data: Arrays) -> Arrays:
    weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    features = weights.pop("features.weight")
    del weights["styles.weight"]
    step = features.std() / 4
    return {
        "features": data["features"],
        "dilations": np.array(model.settings.dilations),
        "feature_steps": np.round(features / step).clip(-127, 127).astype(np.int8),
        "feature_step": np.array(step),
        **{name: array.astype(np.float16) for name, array in weights.items()},
    }
