"""Fit the weights that turn a candidate's features into probabilities, on text that the taggers never saw."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geolinker.documents.model import Document
from geolinker.mentions.detection.detector import sections_of
from geolinker.mentions.detection.features import OWN_ODDS, WORD_ODDS, Features, candidates_of
from geolinker.mentions.detection.plausibility import plausible
from geolinker.mentions.detection.selection import Weights, weigh
from geolinker.mentions.odds import probability_of
from geolinker.mentions.ranks import (
    CITY_RANK,
)
from geolinker.mentions.tagging.lexicon import Lexicon
from geolinker.mentions.tagging.network import ORGANISATION
from geolinker.mentions.tagging.prose import as_prose
from geolinker.mentions.tagging.tagger import Tagger
from recipes.logistic import fit_logistic
from recipes.mentions.corpora import Corpus
from recipes.mentions.examples import UNSURE, marks_of

_PENALTY = 2.0  # for a weight that departs from simply trusting the tagger
_LEAST_SPAN_PROBABILITY = 0.15  # a mention's confidence is learned from the candidates that might be chosen
_USUAL_MISSES = 0.03  # the share of places that annotators leave unmarked


class Judged(NamedTuple):
    features: Features
    corpus: str
    is_exact: bool
    is_place: bool | None  # None where the corpus does not say


def fit_weights(tagger: Tagger, lexicon: Lexicon, corpora: Iterable[Corpus], data: Path) -> Weights:
    judged = [
        candidate
        for corpus in corpora
        if corpus.is_gold
        for document in corpus.held_out(data)
        for candidate in _judged(tagger, lexicon, corpus, document)
    ]
    span = _logistic(judged, [one.is_exact for one in judged], OWN_ODDS, misses=0)
    likely = [
        one
        for one in judged
        if one.is_place is not None and probability_of(weigh(one.features, span)) > _LEAST_SPAN_PROBABILITY
    ]
    return Weights(span, _logistic(likely, [bool(one.is_place) for one in likely], WORD_ODDS, _USUAL_MISSES))


def _judged(tagger: Tagger, lexicon: Lexicon, corpus: Corpus, document: Document) -> Iterator[Judged]:
    text, marks = as_prose(document.text or ""), marks_of(corpus, document, lexicon)
    labels = {offset: mark.label for mark in marks for offset in range(mark.start, mark.end)}
    exact = {(mark.start, mark.end, mark.label) for mark in marks}
    for language, passages in sections_of(Document(document.id, text=document.text), text, corpus.language):
        if language.code == corpus.language:
            proposals = plausible(text, language, list(tagger.propose(text, passages, language)))
            for proposal, features, name in candidates_of(text, passages, language, proposals, None):
                start, end, label = proposal.start, proposal.end, proposal.label
                under = {labels.get(offset) for offset in range(start, end)}
                if label not in corpus.unlabelled and UNSURE not in under:
                    # The corpora mark no place inside an organisation's name, nor a capital that acts.
                    is_hidden = under == {ORGANISATION} and name and name.rank >= CITY_RANK
                    is_place = None if is_hidden else label in under
                    yield Judged(features, corpus.path, (start, end, label) in exact, is_place)


def _logistic(
    rows: Sequence[Judged], marked: Sequence[bool], trusted: str, misses: float
) -> dict[str, float]:
    names = sorted({name for row in rows for name, value in row.features.items() if value})
    matrix = np.array([[row.features.get(name, 0) for name in names] for row in rows], float)
    prior = np.array([name == trusted for name in names], float)
    fitted = fit_logistic(matrix, marked, [row.corpus for row in rows], prior, _PENALTY, misses)
    return {name: round(weight, 3) for name, weight in zip(names, fitted.tolist(), strict=True)}
