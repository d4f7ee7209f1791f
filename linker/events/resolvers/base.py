"""What every resolver does, and what follows from that alone."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from geolinker.arrays import Floats, Indexes, Mask
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, EventLink, Links, Storyline, pair_of
from geolinker.events.triggers import with_mentions

MAX_MENTIONS = 4_000  # in a storyline, whose pairs are all held at once


class Resolver(Protocol):
    """Scores pairs from a storyline's texts and spans, which hold no label."""

    @property
    def threshold(self) -> float:
        """The least score of a link."""

    def scores(self, storyline: Storyline) -> Floats:
        """A score from 0 to 1 for each of `pair_numbers(storyline)`, of which there is at least one."""

    def save(self, path: Path) -> None: ...


# Fits a resolver to a training corpus, given a dev corpus or none, and a seed.
Trainer = Callable[[Corpus, Corpus | None, int], Resolver]


class Labels(NamedTuple):
    """For each pair of a storyline."""

    linked: Mask
    judged: Mask


def article_numbers(storyline: Storyline) -> Indexes:
    """For each of `storyline.mentions()`, the number of its article."""
    sizes = [len(article.mentions or ()) for article in storyline.articles]
    if sum(sizes) > MAX_MENTIONS:
        raise InputError(
            f"storyline {storyline.id!r} has more than the limit of {MAX_MENTIONS:,} event mentions"
        )
    return np.repeat(np.arange(len(sizes)), sizes)


def pair_numbers(storyline: Storyline) -> tuple[Indexes, Indexes]:
    """The cross-document pairs, as two columns of positions in `storyline.mentions()`."""
    articles = article_numbers(storyline)
    one, other = np.nonzero(articles[:, None] < articles)
    return one, other


def with_pairs(corpus: Corpus) -> list[Storyline]:
    return [storyline for storyline in corpus.storylines if storyline.pair_count()]


def labels_of(storyline: Storyline, corpus: Corpus) -> Labels:
    mentions, links = storyline.mentions(), corpus.gold()
    one, other = pair_numbers(storyline)
    pairs = [pair_of(mentions[i], mentions[j]) for i, j in zip(one.tolist(), other.tolist(), strict=True)]
    linked, vague = (np.fromiter(map(held.__contains__, pairs), bool) for held in (links, corpus.vague))
    judged = np.array([mention not in corpus.unjudged for mention in mentions])
    return Labels(linked, judged[one] & judged[other] & ~vague)


def check_trainable(corpus: Corpus) -> None:
    if not 0 < len(corpus.gold()) < corpus.pair_count():
        raise InputError("training needs both linked and unlinked cross-document pairs")


def best_threshold(scored: list[tuple[Floats, Labels]], thresholds: Floats) -> float:
    """The threshold with the greatest F1 over the judged pairs."""
    scores = np.concatenate([scores[labels.judged] for scores, labels in scored])
    linked = np.concatenate([labels.linked[labels.judged] for _, labels in scored])

    def f1(threshold: float) -> float:
        predicted = scores >= threshold
        return float(2 * (predicted & linked).sum() / max(predicted.sum() + linked.sum(), 1))

    return float(max(thresholds.tolist(), key=f1))


def resolve(corpus: Corpus, resolver: Resolver) -> Corpus:
    """The corpus with the resolver's links in place of any labels. Missing mentions are found first."""
    corpus = with_mentions(Corpus(corpus.storylines))
    links: Links = {}
    for storyline in with_pairs(corpus):
        mentions = storyline.mentions()
        one, other = pair_numbers(storyline)
        scores = resolver.scores(storyline)
        linked = scores >= resolver.threshold
        for i, j, score in zip(
            one[linked].tolist(), other[linked].tolist(), scores[linked].tolist(), strict=True
        ):
            links[pair_of(mentions[i], mentions[j])] = EventLink(score=round(score, 3))
    return Corpus(corpus.storylines, links)
