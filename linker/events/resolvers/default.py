"""The default resolver. One small network scores each pair, and a second weighs it against the others."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geolinker.documents.model_files import save_arrays
from geolinker.events.arrays import Array, Floats
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.network import Network, fit_network, mean_of, probabilities
from geolinker.events.places import Place, places_of
from geolinker.events.resolvers.base import (
    Labels,
    article_numbers,
    best_threshold,
    check_trainable,
    labels_of,
    with_pairs,
)
from geolinker.events.resolvers.clues import ArticleClues, clues_of
from geolinker.events.resolvers.features import PairTable, agreement_features, place_features, text_features

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

KIND = "default"

_FOLDS = 4
_EXCERPT_SIZES = (2, 2, 3, 4)
_EXCERPT_WEIGHT = 0.3
# The best threshold for F1 is half the F1 that is reached, if the probabilities are right.
_THRESHOLDS = np.arange(20, 41) / 100


class DefaultResolver(NamedTuple):
    """With a linker, it compares places too."""

    first: Network
    second: Network
    threshold: float
    linker: "Linker | None" = None

    def scores(self, storyline: Storyline) -> Floats:
        article_numbers(storyline)  # refuses a storyline that is too large
        table = PairTable(list(map(clues_of, storyline.articles)))
        logits = self.first.logits(_pair_features(table, places_of(storyline.articles, self.linker)))
        return probabilities(self.second.logits(table.columns(agreement_features(table, logits))))

    def save(self, path: Path) -> None:
        arrays = {**self.first.arrays("first"), **self.second.arrays("second")}
        save_arrays(path, KIND, {**arrays, "threshold": self.threshold})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], linker: "Linker | None") -> "DefaultResolver":
        first, second = (Network.from_arrays(arrays, name) for name in ("first", "second"))
        return cls(first, second, float(arrays["threshold"]), linker)


class _Lesson(NamedTuple):
    """A storyline, or an excerpt of one, ready to train on."""

    table: PairTable
    features: Floats
    labels: Labels
    weight: float
    fold: int


def train_default(
    train: Corpus, dev: Corpus | None, seed: int, linker: "Linker | None" = None
) -> DefaultResolver:
    """Fit both networks fold by fold, so that the second learns from the first's held-out scores.

    The threshold is chosen on dev, or on those held-out scores where there is no dev.
    """
    check_trainable(train)
    storylines, chooser = with_pairs(train), random.Random(seed)
    folds = min(_FOLDS, len(storylines))
    examples = [
        lesson
        for number, storyline in enumerate(storylines)
        for lesson in _examples(storyline, train, number * folds // len(storylines), chooser, linker)
    ]
    firsts = _fit_folds(examples, folds, seed)
    for number, (table, features, _, _, fold) in enumerate(examples):
        agreement = table.columns(agreement_features(table, firsts[fold].logits(features)))
        examples[number] = examples[number]._replace(features=agreement)
    seconds = _fit_folds(examples, folds, seed)
    resolver = DefaultResolver(mean_of(firsts), mean_of(seconds), 0.5, linker)
    if dev and dev.gold():
        scored = [(resolver.scores(storyline), labels_of(storyline, dev)) for storyline in with_pairs(dev)]
    else:
        scored = [(probabilities(seconds[each.fold].logits(each.features)), each.labels) for each in examples]
    return resolver._replace(threshold=best_threshold(scored, _THRESHOLDS))


def _pair_features(table: PairTable, places: Sequence[list[list[Place]]]) -> Floats:
    return table.columns(chain(text_features(table), place_features(list(chain.from_iterable(places)))))


def _examples(
    storyline: Storyline, corpus: Corpus, fold: int, chooser: random.Random, linker: "Linker | None"
) -> Iterator[_Lesson]:
    """The whole storyline, and excerpts of a few articles, so that the model suits short storylines too.

    Every other lesson goes without places, so that one model serves with a gazetteer and without.
    """
    articles = [article for article in storyline.articles if article.mentions]
    clues: list[ArticleClues] = list(map(clues_of, articles))
    places = (places_of(articles, linker), places_of(articles, None))
    whole = range(len(articles))
    excerpts = [
        (sorted(chooser.sample(whole, chooser.choice(_EXCERPT_SIZES))), _EXCERPT_WEIGHT)
        for _ in range(2 * len(articles) if len(articles) > max(_EXCERPT_SIZES) else 0)
    ]
    wholes = [(list(whole), 0.5)] * 2 if linker else [(list(whole), 1.0)]
    for number, (chosen, weight) in enumerate(wholes + excerpts):
        labels = labels_of(Storyline(storyline.id, tuple(articles[at] for at in chosen)), corpus)
        table = PairTable([clues[at] for at in chosen])
        features = _pair_features(table, [places[number % 2][at] for at in chosen])
        # A storyline counts by the square root of its pairs, or the few largest would decide everything.
        yield _Lesson(table, features, labels, weight / len(features) ** 0.5, fold)


def _fit_folds(examples: list[_Lesson], folds: int, seed: int) -> list[Network]:
    """For each fold, a network fitted to the others, or to the only one."""
    features = np.ascontiguousarray(np.vstack([lesson.features for lesson in examples]))
    linked = np.concatenate([lesson.labels.linked for lesson in examples])
    weights = np.concatenate([lesson.labels.judged * np.float32(lesson.weight) for lesson in examples])
    fold_of = np.repeat([lesson.fold for lesson in examples], [len(lesson.features) for lesson in examples])
    networks = []
    for fold in range(folds):
        rows = ((fold_of != fold) | (folds == 1)) & (weights > 0)
        networks.append(
            fit_network(
                features[rows],
                linked[rows],
                weights[rows],
                width=32,
                epochs=4,
                decay=3e-3,
                seed=seed * folds + fold,
            )
        )
    return networks
