"""The two baselines: the same head lemma, and that in articles at least δ alike."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geolinker.arrays import Floats, Mask
from geolinker.disk.model_files import save_arrays
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.english.bags import cosines, rarity
from geolinker.events.english.words import head_of, tokens_of
from geolinker.events.resolvers.base import (
    article_numbers,
    best_threshold,
    check_trainable,
    labels_of,
    pair_numbers,
    with_pairs,
)

KIND = "lemma"

_DELTAS = np.arange(100) / 100


class LemmaResolver(NamedTuple):
    """Where `delta` is 0, the articles are not compared."""

    delta: float = 0.0

    @property
    def threshold(self) -> float:
        return 0.5

    def scores(self, storyline: Storyline) -> Floats:
        linked = _similarities(storyline) >= self.delta if self.delta else _same_lemma(storyline)
        return linked.astype(np.float32)

    def save(self, path: Path) -> None:
        save_arrays(path, KIND, {"delta": self.delta})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "LemmaResolver":
        return cls(float(arrays["delta"]))


def train_lemma_delta(train: Corpus, dev: Corpus | None, seed: int) -> LemmaResolver:
    """Choose δ on dev, or on train where there is no dev."""
    corpus = dev or train
    check_trainable(corpus)
    scored = [(_similarities(storyline), labels_of(storyline, corpus)) for storyline in with_pairs(corpus)]
    return LemmaResolver(best_threshold(scored, _DELTAS))


def _same_lemma(storyline: Storyline) -> Mask:
    lemmas = [
        head_of(article.text[start:end]).word.lemma
        for article in storyline.articles
        for start, end in article.mentions or ()
    ]
    numbers = np.unique(lemmas, return_inverse=True)[1]
    one, other = pair_numbers(storyline)
    same: Mask = numbers[one] == numbers[other]
    return same


def _similarities(storyline: Storyline) -> Floats:
    """The cosine of the two articles' words, weighted by count and rarity, or -1 where the lemmas differ."""
    counts = (
        Counter(token.word for token in tokens_of(article.text) if token.is_content)
        for article in storyline.articles
    )
    similarity = cosines([{word: count * rarity(word) for word, count in bag.items()} for bag in counts])
    articles = article_numbers(storyline)
    one, other = pair_numbers(storyline)
    return np.where(_same_lemma(storyline), similarity[articles[one], articles[other]], np.float32(-1))
