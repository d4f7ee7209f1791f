"""The default resolver.

One small network scores each pair, and a second weighs it against the others. Two such scorers, which see
different features, are averaged, and the mentions are then grouped.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geolinker.arrays import Floats
from geolinker.disk.model_files import save_arrays
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.network import Network, fit_network, mean_of, probabilities
from geolinker.events.resolvers.base import (
    Labels,
    article_numbers,
    best_threshold,
    check_trainable,
    labels_of,
    with_pairs,
)
from geolinker.events.resolvers.contexts import ArticleContexts, contexts_of
from geolinker.events.resolvers.features import PairTable, agreement_features, text_features
from geolinker.events.resolvers.grouping import grouped_scores
from geolinker.events.resolvers.in_context import VectorSpace, neighbour_features, similarity_features
from geolinker.events.resolvers.vectors import MentionVectors

KIND = "default"

_SCORER_PREFIXES = ("neighbours.", "kinds.")  # of their arrays in a model file
_BLOCK = 4096  # pairs
_FOLDS = 4
_PLACE_FEATURES = 5
_EXCERPT_SIZES = (2, 2, 3, 4)
_EXCERPT_WEIGHT = 0.6
# The best threshold for F1 is half the F1 that is reached, if the probabilities are right.
_THRESHOLDS = np.arange(20, 41) / 100


class PairScorer(NamedTuple):
    first: Network
    second: Network

    def probabilities(self, table: PairTable, view: Sequence[Floats]) -> Floats:
        # The view's parts are joined a block at a time, since a copy of the whole may be gigabytes.
        blocks = (slice(start, start + _BLOCK) for start in range(0, len(view[0]), _BLOCK))
        logits = [self.first.logits(np.hstack([part[rows] for part in view])) for rows in blocks]
        agreement = table.columns(agreement_features(table, np.concatenate(logits)))
        # New features come last, so a model of 0.1.0 reads the columns that it knows.
        return probabilities(self.second.logits(agreement[:, : len(self.second.hidden)]))


class DefaultResolver(NamedTuple):
    """`groups` says that it learnt from clusters, and so makes its links transitive too."""

    scorers: list[PairScorer]
    space: VectorSpace | None  # a model of 0.1.0 has none
    threshold: float
    groups: bool

    def scores(self, storyline: Storyline) -> Floats:
        article_numbers(storyline)  # refuses a storyline that is too large
        table = PairTable(list(map(contexts_of, storyline.articles)))
        views = zip(self.scorers, _views(table, self.space), strict=True)
        return self.combined(table, [scorer.probabilities(table, view) for scorer, view in views])

    def combined(self, table: PairTable, predictions: Sequence[Floats]) -> Floats:
        mean: Floats = np.mean(predictions, axis=0)
        return grouped_scores(table, mean) if self.groups else mean

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"threshold": self.threshold, "groups": self.groups}
        for prefix, scorer in zip(_SCORER_PREFIXES, self.scorers, strict=False):
            arrays |= scorer.first.arrays(f"{prefix}first") | scorer.second.arrays(f"{prefix}second")
        save_arrays(path, KIND, arrays | (self.space._asdict() if self.space else {}))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "DefaultResolver":
        def scorer(prefix: str) -> PairScorer:
            return PairScorer(*(Network.from_arrays(arrays, prefix + name) for name in PairScorer._fields))

        threshold = float(arrays["threshold"])
        if "axes" in arrays:
            space = VectorSpace(MentionVectors(*arrays["centre"]), arrays["axes"])
            return cls(list(map(scorer, _SCORER_PREFIXES)), space, threshold, bool(arrays["groups"]))
        first, second = scorer("")  # a model of 0.1.0, whose last features were of places
        first = first._replace(hidden=first.hidden[:-_PLACE_FEATURES])
        return cls([PairScorer(first, second)], None, threshold, groups=False)


class _Example(NamedTuple):
    """A storyline, or an excerpt of one, ready to train on."""

    table: PairTable
    labels: Labels
    weight: float
    fold: int


def train_default(train: Corpus, dev: Corpus | None, seed: int) -> DefaultResolver:
    """The threshold is chosen on dev, or on held-out scores where there is no dev."""
    check_trainable(train)
    storylines, chooser = with_pairs(train), random.Random(seed)
    folds = min(_FOLDS, len(storylines))
    contexts = {
        article.id: contexts_of(article) for storyline in storylines for article in storyline.articles
    }
    space = VectorSpace.of([vectors for article in contexts.values() for vectors in article.vectors])
    examples = [
        example
        for number, storyline in enumerate(storylines)
        for example in _examples(storyline, train, contexts, number * folds // len(storylines), chooser)
    ]
    views = zip(*(map(np.hstack, _views(example.table, space)) for example in examples), strict=True)
    scorers, predictions = zip(*(_fit_scorer(examples, view, seed) for view in views), strict=True)
    resolver = DefaultResolver(list(scorers), space, 0.5, groups=train.clusters is not None)
    if dev and dev.gold():
        scored = [(resolver.scores(storyline), labels_of(storyline, dev)) for storyline in with_pairs(dev)]
    else:
        scored = [
            (resolver.combined(example.table, held_out), example.labels)
            for example, *held_out in zip(examples, *predictions, strict=True)
        ]
    return resolver._replace(threshold=best_threshold(scored, _THRESHOLDS))


def _views(table: PairTable, space: VectorSpace | None) -> Iterator[list[Floats]]:
    """The features of each scorer in turn, as groups of columns."""
    if space is None:
        yield [table.columns(text_features(table))]
        return
    vectors = space.centred(table)
    shared = table.columns(chain(text_features(table), similarity_features(table, vectors)))
    for own in (neighbour_features(table, vectors), space.kind_features(vectors)):
        yield [shared, table.columns(own)]


def _examples(
    storyline: Storyline,
    corpus: Corpus,
    contexts: Mapping[str, ArticleContexts],
    fold: int,
    chooser: random.Random,
) -> Iterator[_Example]:
    """The whole storyline, and excerpts of a few articles, so that the model suits short storylines too."""
    articles = [article for article in storyline.articles if article.mentions]
    whole = range(len(articles))
    excerpts = [
        (sorted(chooser.sample(whole, chooser.choice(_EXCERPT_SIZES))), _EXCERPT_WEIGHT)
        for _ in range(len(articles) if len(articles) > max(_EXCERPT_SIZES) else 0)
    ]
    for chosen, weight in [(list(whole), 1.0), *excerpts]:
        labels = labels_of(Storyline(storyline.id, tuple(articles[at] for at in chosen)), corpus)
        table = PairTable([contexts[articles[at].id] for at in chosen])
        # A storyline counts by the square root of its pairs, or the few largest would decide everything.
        yield _Example(table, labels, weight / len(labels.linked) ** 0.5, fold)


def _fit_scorer(
    examples: list[_Example], features: Sequence[Floats], seed: int
) -> tuple[PairScorer, list[Floats]]:
    """With its held-out probabilities. The second network learns from the first's held-out scores."""
    firsts = _fit_folds(examples, features, seed)
    agreements = [
        example.table.columns(agreement_features(example.table, firsts[example.fold].logits(its)))
        for example, its in zip(examples, features, strict=True)
    ]
    seconds = _fit_folds(examples, agreements, seed)
    held_out = [
        probabilities(seconds[example.fold].logits(its))
        for example, its in zip(examples, agreements, strict=True)
    ]
    return PairScorer(mean_of(firsts), mean_of(seconds)), held_out


def _fit_folds(examples: list[_Example], features: Sequence[Floats], seed: int) -> list[Network]:
    """For each fold, a network fitted to the others, or to the only one."""
    table = np.ascontiguousarray(np.vstack(features))
    linked = np.concatenate([example.labels.linked for example in examples])
    weights = np.concatenate([example.labels.judged * np.float32(example.weight) for example in examples])
    fold_of = np.repeat([example.fold for example in examples], list(map(len, features)))
    folds, networks = examples[-1].fold + 1, []
    for fold in range(folds):
        rows = ((fold_of != fold) | (folds == 1)) & (weights > 0)
        networks.append(
            fit_network(
                table[rows],
                linked[rows],
                weights[rows],
                width=32,
                epochs=2,
                decay=5e-3,
                seed=seed * folds + fold,
            )
        )
    return networks
