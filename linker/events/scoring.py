"""Predicted links against a corpus's labels."""

from typing import TYPE_CHECKING

import msgspec

from geolinker.agreement.scores import Counts, ratio
from geolinker.events.corpus import Corpus, Links, Split, close_links

if TYPE_CHECKING:
    from geolinker.agreement.coreference import CoreferenceScores


class EventScores(msgspec.Struct, frozen=True):
    """Of the coreference label, over every cross-document pair of judged mentions in a storyline."""

    precision: float
    recall: float
    f1: float
    pairs: int
    positives: int
    predicted: int
    correct: int
    ignored: int  # predictions that are not such a pair
    partial_positives: int
    partial_recall: float | None
    clusters: "CoreferenceScores | None" = None


def score_links(corpus: Corpus, predictions: Links) -> EventScores:
    """For cluster scores alone, the predictions are closed and set against the corpus's whole clusters."""
    gold, predicted = corpus.gold(), corpus.comparable(predictions)
    correct = gold.keys() & predicted.keys()
    partial = {pair for pair, link in gold.items() if link.identity == "partial"}
    counts = Counts(len(correct), len(gold), len(correct), len(predicted))
    clusters = None
    if corpus.clusters is not None:
        from geolinker.agreement.coreference import score_coreference

        clusters = score_coreference(
            corpus.clusters, close_links(sorted(corpus.mentions() - corpus.unjudged), predicted)
        )
    return EventScores(
        precision=counts.precision or 0.0,
        recall=counts.recall or 0.0,
        f1=counts.f1 or 0.0,
        pairs=corpus.pair_count(),
        positives=len(gold),
        predicted=len(predicted),
        correct=len(correct),
        ignored=len(predictions) - len(predicted),
        partial_positives=len(partial),
        partial_recall=ratio(len(partial & correct), len(partial)),
        clusters=clusters,
    )


def splits_without_links(corpus: Corpus, predictions: Links) -> list[Split]:
    """The splits that the predictions leave untouched, which suggests that they were made for another."""
    linked = {one.article for one, _ in predictions}
    touched = {
        each.split for each in corpus.storylines if any(article.id in linked for article in each.articles)
    }
    return sorted(corpus.splits() - touched)
