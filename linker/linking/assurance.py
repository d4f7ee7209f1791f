"""Keep the ranker from doubting a name that is famous or well supported.

Training has no such name that is NOT_FOUND, so nothing in it keeps a network from doubting one in a context
unlike any that it has seen.
"""

import numpy as np

from geolinker.arrays import Floats, among
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.linking.candidates import Candidates
from geolinker.linking.features import Features
from geolinker.names.readings import Cut, Form

_PLAIN_FORMS = frozenset({Form.EXACT, Form.ALIAS})
_FOR_LEAD, _AGAINST_OUTVOTED = 2.5, 3.5  # weights of "lead beyond doubt" and of "behind on the odds"
_SLIGHT_SUPPORT, _TELLING_SUPPORT = 1, 7  # log odds
_LIKELY = 0.5


def assurance(features: Features, candidates: Candidates) -> Floats:
    """Log odds to add to a ranker's, for the places of the world that bear the name just as it is written."""
    matches = candidates.matches
    is_plain = among(matches["form"], _PLAIN_FORMS) & (matches["cut"] == Cut.NOTHING) & ~matches["is_core"]
    is_plain &= has_trait(candidates.entries, Trait.WORLD) & ~matches["is_generic"]
    is_plain &= features["wrong class"] + features["cue wrong"] == 0
    # Lying in a great city says little: a parish of Lisbon does not take São Paulo's name.
    is_outvoted = (matches["local_support"] > _SLIGHT_SUPPORT) & (matches["local_support"] < _TELLING_SUPPORT)
    is_outvoted &= features.get("inside what follows", 0) < _LIKELY
    against = _AGAINST_OUTVOTED * features["behind on the odds"] * is_outvoted
    return np.asarray((_FOR_LEAD - against) * features["lead beyond doubt"] * is_plain)
