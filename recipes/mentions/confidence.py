"""Fit the weights that turn a candidate's signs into probabilities, on text that the taggers never saw."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.special import expit

from geolinker.documents.model import Document
from geolinker.mentions.detection.detector import sections_of
from geolinker.mentions.detection.plausibility import plausible
from geolinker.mentions.detection.selection import Weights, weigh
from geolinker.mentions.detection.signs import OWN_ODDS, WORD_ODDS, Signs, candidates_of, probability_of
from geolinker.mentions.tagging.lexicon import Lexicon
from geolinker.mentions.tagging.prose import as_prose
from geolinker.mentions.tagging.tagger import Tagger
from recipes.mentions.corpora import Corpus
from recipes.mentions.examples import UNSURE, marks_of

_PENALTY = 2.0  # for a weight that departs from simply trusting the tagger
_LEAST_SPAN_PROBABILITY = 0.15  # a mention's confidence is learned from the candidates that might be chosen


class Judged(NamedTuple):
    signs: Signs
    is_exact: bool
    is_place: bool


def fit_weights(tagger: Tagger, lexicon: Lexicon, corpora: Iterable[Corpus], data: Path) -> Weights:
    judged = [
        candidate
        for corpus in corpora
        if corpus.is_gold
        for document in corpus.held_out(data)
        for candidate in _judged(tagger, lexicon, corpus, document)
    ]
    span = _logistic([one.signs for one in judged], [one.is_exact for one in judged], OWN_ODDS)
    likely = [one for one in judged if probability_of(weigh(one.signs, span)) > _LEAST_SPAN_PROBABILITY]
    return Weights(
        span, _logistic([one.signs for one in likely], [one.is_place for one in likely], WORD_ODDS)
    )


def _judged(tagger: Tagger, lexicon: Lexicon, corpus: Corpus, document: Document) -> Iterator[Judged]:
    text, marks = as_prose(document.text or ""), marks_of(corpus, document, lexicon)
    labels = {offset: mark.label for mark in marks for offset in range(mark.start, mark.end)}
    exact = {(mark.start, mark.end, mark.label) for mark in marks}
    for language, passages in sections_of(Document(document.id, text=document.text), text, corpus.language):
        if language.code == corpus.language:
            proposals = list(plausible(text, language, tagger.propose(text, passages, language)))
            for (start, end, label, *_), signs, _ in candidates_of(text, passages, language, proposals, None):
                under = {labels.get(offset) for offset in range(start, end)}
                if label not in corpus.unlabelled and UNSURE not in under:
                    yield Judged(signs, (start, end, label) in exact, label in under)


def _logistic(rows: Sequence[Signs], truths: Sequence[bool], trusted: str) -> dict[str, float]:
    names = sorted({name for signs in rows for name, value in signs.items() if value})
    matrix = np.array([[signs.get(name, 0) for name in names] for signs in rows], float)
    prior = np.array([name == trusted for name in names], float)

    def loss(weights: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
        odds, departure = matrix @ weights, weights - prior
        value = (np.logaddexp(0, odds) - odds * truths).sum() + _PENALTY * departure @ departure
        return value, matrix.T @ (expit(odds) - truths) + 2 * _PENALTY * departure

    fitted = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return {name: round(weight, 3) for name, weight in zip(names, fitted.tolist(), strict=True)}
