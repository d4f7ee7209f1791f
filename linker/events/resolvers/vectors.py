"""What the encoder makes of each mention in its sentence."""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats
from geolinker.events.corpus import Article
from geolinker.events.english.encoder import Encoded, encoder

_DECAY = 0.8  # the weight that a piece keeps for each piece between it and the trigger
_LONGEST_SIDE = 400  # characters read on each side, which bounds the work on a text without full stops
_TINY = 1e-6


class MentionVectors(NamedTuple):
    trigger: Floats
    sentence: Floats
    nearby: Floats  # the words around the trigger, the nearest counting most


def mention_vectors(article: Article) -> list[MentionVectors]:
    contexts = [article.context(start, end) for start, end in article.mentions or ()]
    contexts = [(before[-_LONGEST_SIDE:], words, after[:_LONGEST_SIDE]) for before, words, after in contexts]
    sentences = list(dict.fromkeys(map("".join, contexts)))
    encoded = dict(zip(sentences, encoder().encode(sentences), strict=True))
    return [
        _pooled(encoded[before + words + after], len(before), len(before + words))
        for before, words, after in contexts
    ]


def _pooled(encoded: Encoded, start: int, end: int) -> MentionVectors:
    in_trigger = np.array([first < end and last > start for first, last in encoded.spans], bool)
    positions = np.arange(len(in_trigger))
    distances = np.abs(positions[:, None] - positions[in_trigger]).min(1, initial=len(positions))

    def mean(weights: Floats) -> Floats:
        return np.asarray(weights @ encoded.vectors / (weights.sum() + _TINY), np.float32)

    return MentionVectors(
        trigger=mean(1.0 * in_trigger),
        sentence=mean(np.ones(len(positions))),
        nearby=mean(_DECAY**distances * ~in_trigger),
    )
