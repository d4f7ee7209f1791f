"""Comparing a way of training over folds and seeds."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean, stdev

import msgspec

from geolinker.errors import InputError
from geolinker.events.corpus import Corpus
from geolinker.events.resolvers.base import Trainer, resolve
from geolinker.events.scoring import EventScores, score_links


class Run(msgspec.Struct, frozen=True):
    seed: int
    fold: int
    scores: EventScores


class Validation(msgspec.Struct, frozen=True):
    """Means over folds and seeds. `f1_deviation` is that of the seeds' own means."""

    precision: float
    recall: float
    f1: float
    f1_deviation: float | None
    runs: list[Run]


def folds_of(corpus: Corpus, count: int) -> Iterator[tuple[Corpus, Corpus]]:
    """Training and held-out parts. As in the paper, a fold is a block of consecutive storylines."""
    storylines = corpus.storylines
    if not 2 <= count <= len(storylines):
        raise InputError(f"cannot make {count} folds of {len(storylines)} storylines")
    for start, end in pairwise(len(storylines) * fold // count for fold in range(count + 1)):
        yield corpus.part(storylines[:start] + storylines[end:]), corpus.part(storylines[start:end])


def cross_validate(
    corpus: Corpus, trainer: Trainer, *, folds: int = 5, seeds: Iterable[int] = (0,)
) -> Validation:
    """The held-out fold is never shown to the trainer, not even to choose a threshold."""
    runs = [
        Run(seed, fold, score_links(held_out, resolve(held_out, trainer(train, None, seed)).gold()))
        for seed in seeds
        for fold, (train, held_out) in enumerate(folds_of(corpus, folds), 1)
    ]
    by_seed = [
        fmean(run.scores.f1 for run in runs[start : start + folds]) for start in range(0, len(runs), folds)
    ]
    return Validation(
        fmean(run.scores.precision for run in runs),
        fmean(run.scores.recall for run in runs),
        fmean(by_seed),
        stdev(by_seed) if len(by_seed) > 1 else None,
        runs,
    )
