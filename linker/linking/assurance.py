"""Keep the ranker from straying far from the plain odds where it has no reason to.

A network extrapolates wildly in a context unlike any that it has seen. It may then doubt a famous name, or
prefer a far lesser namesake that nothing in the text speaks for.
"""

import numpy as np

from geolinker.arrays import Floats, among, best_in_groups, is_first
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.kinds import LOCAL_DIVISIONS, Kind, kinds
from geolinker.linking.candidates import Candidates
from geolinker.linking.features import BEHIND_UNIT, Features
from geolinker.linking.kind_fit import IS_LOC
from geolinker.linking.plain_odds import TAKES_ARTICLE
from geolinker.names.readings import Cut, Form

_FOR_LEAD, _AGAINST_OUTVOTED = 2.5, 3.5  # weights of "lead beyond doubt" and of "behind on the odds"
_SLIGHT_SUPPORT, _TELLING_SUPPORT = 1, 7  # log odds
_LIKELY = 0.5
_GREAT_PLACES = kinds("country state city")
_FOR_QUALIFIER, _FOR_ARTICLE = 3, 4  # log odds
_FOR_ITS_TOWN, _FOR_PRINCIPAL, _FOR_SAME_GENERIC = 1.5, 5, 1.5  # log odds
_AGAINST_FAR = 1.0  # log odds
_WORLD_FAMOUS = 2.7  # `log_interest`: about that of a city of 300,000
_MOST_GAIN, _MOST_GAIN_IN_A_CELL = 2.5, 1  # log odds
_REASONS = ("local support", "state support", "cue named", "sense named")
_NO_BETTER = 0.3  # in the units of those features


def without_upsets(scores: Floats, features: Features, candidates: Candidates) -> Floats:
    """A location gains only so much on the likeliest one of its name, unless its context is the better.

    The candidates are sorted by query.
    """
    matches = candidates.matches
    behind = np.where(features["found by its setting"], np.inf, BEHIND_UNIT * features["behind on the odds"])
    leader = best_in_groups(candidates.queries, -behind, 1)[np.cumsum(is_first(candidates.queries)) - 1]
    is_plain = candidates.is_plainly_named & np.isfinite(behind)
    is_plain &= IS_LOC[candidates.entries["kind"]] & (features.get("hint", 0) == 0)
    is_upset = is_plain & is_plain[leader] & (features.get("inside what follows", 0) < _LIKELY)
    is_upset &= scores[leader] > 0  # or the ranker has a reason against the leader itself
    for name in _REASONS:
        sign = features[name].astype(float)
        is_upset &= sign <= sign[leader] + _NO_BETTER
    # In a list of states, the others are no reason for a town that lies in one of them.
    is_upset |= matches["is_peer"][leader] & ~matches["is_peer"] & (scores[leader] > 0) & np.isfinite(behind)
    most_gain = np.where(features["in a text"], _MOST_GAIN, _MOST_GAIN_IN_A_CELL)
    # Among places abroad, a capital stands for its government: Washington is then no state.
    is_abroad = (features.get("context", 0) > 0) & (features.get("same country", 0) < _LIKELY)
    is_capital = has_trait(candidates.entries, Trait.NATIONAL_CAPITAL)
    most_gain[is_abroad & is_capital[leader] & (candidates.entries["kind"] == Kind.STATE)] = 0
    return np.where(is_upset, np.minimum(scores, scores[leader] - behind + most_gain), scores)


def far_namesakes(features: Features, candidates: Candidates) -> Floats:
    """Log odds to take from a place of no great fame, in a land that none of the text's other places is in.

    A Scottish letter's Abbotsford is a house that no layer has, and not the city in Canada.
    """
    is_lesser = has_trait(candidates.entries, Trait.WORLD) & (candidates.log_interest < _WORLD_FAMOUS)
    is_lesser &= among(candidates.entries["kind"], LOCAL_DIVISIONS | {Kind.COUNTY})
    is_abroad = features.get("same country", 0) < _LIKELY
    return np.asarray(_AGAINST_FAR * np.minimum(features.get("context", 0), 1) * is_abroad * is_lesser)


def assurance(features: Features, candidates: Candidates) -> Floats:
    """Log odds to add to a ranker's."""
    return _for_plain_names(features, candidates) + _for_sights(features, candidates)


def _for_plain_names(features: Features, candidates: Candidates) -> Floats:
    """For the great places, and those of the world, that bear the name just as it is written."""
    matches = candidates.matches
    is_plain = candidates.is_plainly_named & ~matches["is_core"]
    is_plain &= has_trait(candidates.entries, Trait.WORLD) | among(candidates.entries["kind"], _GREAT_PLACES)
    is_plain &= ~matches["is_generic"]
    is_plain &= features["wrong class"] + features["cue wrong"] == 0
    # Lying in a great city says little: a parish of Lisbon does not take São Paulo's name.
    is_outvoted = (matches["local_support"] > _SLIGHT_SUPPORT) & (matches["local_support"] < _TELLING_SUPPORT)
    is_outvoted &= features.get("inside what follows", 0) < _LIKELY
    against = _AGAINST_OUTVOTED * features["behind on the odds"] * is_outvoted
    qualified = _FOR_QUALIFIER * features.get("inside what follows", 0)  # "Holland, Michigan"
    is_water = among(candidates.entries["kind"], TAKES_ARTICLE)  # "the Jordan"
    articled = _FOR_ARTICLE * features["with an article"] * is_water * features["prior"]
    return np.asarray(
        ((_FOR_LEAD - against) * features["lead beyond doubt"] + qualified + articled) * is_plain
    )


def _for_sights(features: Features, candidates: Candidates) -> Floats:
    """For ways to name a sight that are safe, but too rare in training for the network to trust them."""
    matches = candidates.matches
    # "City Hall" is Vancouver City Hall in a text that names Vancouver.
    is_trimmed = (matches["form"] == Form.TRIMMED) * features["qualifier inside"]
    in_its_town = is_trimmed * features.get("inside a neighbour", 0)
    # "Vaduz Cathedral" is the town's one noted cathedral, whatever that is called.
    is_principal = (matches["form"] == Form.UNNAMED) & (matches["cut"] == Cut.NOTHING)
    is_principal &= features["is generic"] + features["is nominal"] == 0
    # "Seiran Temple" is Seiran-ji: only the generic word is in another language.
    is_core = (matches["form"] == Form.EXACT) & matches["is_core"] & ~matches["is_unspaced"]
    is_reworded = is_core * features["same generic"] * features["the very kind"]
    return np.asarray(
        _FOR_ITS_TOWN * in_its_town + _FOR_PRINCIPAL * is_principal + _FOR_SAME_GENERIC * is_reworded
    )
