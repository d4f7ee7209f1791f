"""Rank a batch's clusters together: each alone, then twice more in the light of the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, reduce_runs, softmax_runs
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.assurance import assurance, far_namesakes, without_upsets
from geolinker.linking.candidates import Candidates
from geolinker.linking.context import Anchors, context_features, find_anchors
from geolinker.linking.features import Features, candidate_features
from geolinker.linking.name_search import NameSearch
from geolinker.linking.neighbours import find_neighbours
from geolinker.linking.parts import places_just_named
from geolinker.linking.queries import Queries
from geolinker.linking.ranker import Ranker, shipped_ranker
from geolinker.linking.rivalry import without_shadowed
from geolinker.linking.spatial_search import nearest_namesakes, places_around, words_around

_HOPELESS = 0.9


class Ranking(NamedTuple):
    """`features` and `probability` run parallel to the candidates, which are sorted by query."""

    candidates: Candidates
    features: Features
    probability: Floats
    not_found: Floats  # for each query

    def certainty(self) -> Floats:
        """For each query, the probability of its best candidate."""
        counts = np.bincount(self.candidates.queries, minlength=len(self.not_found))
        return reduce_runs(np.maximum, self.probability, counts)


def rank(gazetteer: Gazetteer, ranker: Ranker, queries: Queries) -> Iterator[Ranking]:
    """The ranking after each round. The last is the answer; training learns from them all."""

    def score(candidates: Candidates, anchors: Anchors | None) -> Ranking:
        features = candidate_features(queries, candidates) | context_features(queries, candidates, anchors)
        counts = np.bincount(candidates.queries, minlength=len(queries))
        scores: Floats = ranker.score(features, len(candidates)) + assurance(features, candidates)
        if ranker is shipped_ranker():  # a user's own may have learnt a habit that goes against the odds
            scores = without_upsets(scores, features, candidates) - far_namesakes(features, candidates)
        return Ranking(candidates, features, *softmax_runs(scores, counts))

    search = NameSearch(gazetteer, queries)
    alone = score(search.find(), None)
    yield alone
    if not len(queries.occurrences) and not queries.hints:
        # With no context, only a name that says its own town can gain candidates.
        if len(in_town := places_around(gazetteer, search, queries, None, alone.certainty())):
            yield score(_joined(queries, alone.candidates, in_town), None)
        return

    is_located = alone.not_found < _HOPELESS
    is_located[list(queries.decided)] = True
    listed = alone.candidates.queries[alone.candidates.matches["is_peer"]]
    neighbours = find_neighbours(queries, is_located, listed)
    anchors = find_anchors(queries, neighbours, alone.candidates, alone.probability)
    candidates = Candidates.join([alone.candidates, nearest_namesakes(search, queries, anchors)]).distinct()
    together = score(candidates, anchors)
    yield together

    anchors = find_anchors(queries, neighbours, candidates, together.probability)
    certainty = together.certainty()
    around = places_around(gazetteer, search, queries, anchors, certainty)
    by_words = words_around(gazetteer, search, queries, anchors, certainty)
    just_named = places_just_named(queries, candidates, together.probability, certainty)
    yield score(_joined(queries, candidates, around, by_words, just_named), anchors)


def _joined(queries: Queries, *parts: Candidates) -> Candidates:
    return without_shadowed(Candidates.join(parts).distinct(), queries)
