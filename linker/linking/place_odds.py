"""Whether the words that a mention finder marked name a place, judged again in the light of their linking.

A word that is exactly the name of a town beside the text's other places is more surely a place than
the mention finder could tell.
"""

import numpy as np

from geolinker.arrays import Floats, Mask, best_in_groups
from geolinker.linking.queries import Queries
from geolinker.linking.ranking import Ranking
from geolinker.mentions.odds import log_odds

_SUREST = 0.998  # a higher probability from the mention finder says no more
STATED = "stated odds"
_FEATURES_OF_BEST = (
    "log odds", "local support", "state support", "country support", "inside what follows", "same place",
    "has wiki",
)  # fmt: skip
SIGNS = ("constant", STATED, *_FEATURES_OF_BEST, "support in doubt")


def is_in_doubt(queries: Queries) -> Mask:
    """The names that were found, and not marked by someone."""
    traits = queries.traits
    return np.asarray((traits["place_probability"] < 1) & ~traits["is_nominal"])


def evidence(queries: Queries, ranking: Ranking) -> Floats:
    """A row of SIGNS for each query. Times a ranker's `place_weights`, it is the log odds of a place."""
    traits, owners = queries.traits, ranking.candidates.queries
    stated = np.minimum(traits["place_probability"], _SUREST).tolist()
    signs = {"constant": np.ones(len(queries)), STATED: np.array(list(map(log_odds, stated)))}
    best = best_in_groups(owners, ranking.probability, 1)
    for name in _FEATURES_OF_BEST:
        signs[name] = np.zeros(len(queries))
        if name in ranking.features:
            signs[name][owners[best]] = ranking.features[name][best] * ranking.probability[best]
    doubt = 1 - traits["place_probability"]
    signs["support in doubt"] = doubt * (signs["local support"] + signs["state support"])
    return np.column_stack([signs[name] for name in SIGNS])


def place_probabilities(queries: Queries, ranking: Ranking, weights: Floats) -> Floats:
    stated = queries.traits["place_probability"]
    if not len(weights) or not (doubted := is_in_doubt(queries)).any():
        return stated
    # Summed row by row, so that a cluster gets the same in any batch.
    odds = np.exp((evidence(queries, ranking) * weights).sum(axis=1))
    return np.where(doubted, odds / (1 + odds), stated)
