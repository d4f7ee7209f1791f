"""Whether the words that a mention finder marked name a place, judged again in the light of their linking.

A word that is exactly the name of a town beside the text's other places is more surely a place than it
looked.
"""

import numpy as np

from geolinker.arrays import Floats, Mask, best_in_groups
from geolinker.linking.queries import Queries
from geolinker.linking.ranking import Ranking

_LEAST_DOUBT = 0.002
_SIGNS_OF_BEST = ("log odds", "local support", "state support", "country support", "inside what follows")


def is_in_doubt(queries: Queries) -> Mask:
    """The names that were found, and not marked by someone."""
    traits = queries.traits
    return np.asarray((traits["place_probability"] < 1) & ~traits["is_nominal"])


def evidence(queries: Queries, ranking: Ranking) -> Floats:
    """A row for each query, whose product with a ranker's `place_weights` is the log odds of a place."""
    traits, owners = queries.traits, ranking.candidates.queries
    best = best_in_groups(owners, ranking.probability, 1)
    of_best = np.zeros((len(_SIGNS_OF_BEST), len(queries)))
    for row, sign in zip(of_best, _SIGNS_OF_BEST, strict=True):
        if sign in ranking.features:
            row[owners[best]] = ranking.features[sign][best] * ranking.probability[best]
    columns = [
        np.ones(len(queries)),
        _log_odds(traits["place_probability"]),
        _log_odds(traits["best_place_probability"]),
        np.log(np.maximum(traits["mentions"], 1)),
        1 - ranking.not_found,
        *of_best,
    ]
    return np.column_stack(columns)


def place_probabilities(queries: Queries, ranking: Ranking, weights: Floats) -> Floats:
    stated = queries.traits["place_probability"]
    if not len(weights) or not (doubted := is_in_doubt(queries)).any():
        return stated
    # Summed row by row, so that a cluster gets the same in any batch.
    log_odds = (evidence(queries, ranking) * weights).sum(axis=1)
    return np.where(doubted, 1 / (1 + np.exp(-log_odds)), stated)


def _log_odds(probability: Floats) -> Floats:
    bounded = np.clip(probability, _LEAST_DOUBT, 1 - _LEAST_DOUBT)
    return np.asarray(np.log(bounded / (1 - bounded)))
