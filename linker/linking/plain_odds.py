"""How often a name is written for each of its bearers, before the text's other places are heard."""

import numpy as np

from geolinker.arrays import Floats, Mask, among
from geolinker.distance import distance_km
from geolinker.gazetteer.records import LEVELS_PER_TENFOLD, Box, Entries, Trait, has_trait
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, LOCAL_DIVISIONS, SETTLEMENTS, Kind, kinds
from geolinker.linking.articles import Article
from geolinker.linking.candidates import Candidates
from geolinker.linking.kind_fit import CLASS_NUMBERS, SENSE_FIT, Fit
from geolinker.linking.queries import ENGLISH, Queries
from geolinker.linking.rivalry import nested_namesakes
from geolinker.linking.standing import fame, population_levels
from geolinker.names.indexing import Role

UNLISTED_INTEREST = 0.3  # of the bearers of any name that no layer has

_COST_PER_TENFOLD = 9  # of `name_cost`, for a name ten times less likely to be written so
_LOADED_FACTOR = 10  # people load the extracts that they write about
_DAY_TRIP_KM = 100
_OTHER_NAMES = frozenset({Role.TRANSLATION, Role.ALTERNATIVE, Role.FORMER})
# How often a place goes by one of the names that other languages gave it. The more it has, the rarer each is.
_FOREIGN_NAME_SHARE = 0.3
_FOREIGN_FAME_POWER = {"english": 1.8, "unknown": 1.2}

TAKES_ARTICLE = kinds("river sea bay")
_GREAT_WATER = 100  # in weight, with its article
# How a name that is written with or without "the" changes the weight of some kinds of place.
_FACTORS_BY_ARTICLE = (
    (Article.WITHOUT, TAKES_ARTICLE, 0.02),
    (Article.UNKNOWN, kinds("river"), 0.3),
    (Article.WITH, frozenset(Kind) - DIVISIONS - kinds("airport"), 10),
    (Article.WITH, SETTLEMENTS, 0.1),
    (Article.WITH, kinds("state county"), 0.1),
)

# A bare name means the town rather than the division around it, if the town has this share of its people.
LEAST_SHARE_OF_STATE, LEAST_SHARE_OF_COUNTY = 0.1, 0.01
_MEANS_THE_DIVISION = 0.02  # the share of its weight that the division then keeps


def plain_weights(found: Candidates, queries: Queries) -> Floats:
    """In units of a village's interest. The candidates are sorted by query."""
    entries, matches = found.entries, found.matches
    kind, owners = entries["kind"], found.queries
    cost = found.name_cost()
    weight = 10.0 ** (found.log_interest - cost / _COST_PER_TENFOLD)
    weight *= _share_of_name(found, queries)
    is_abroad = has_trait(entries, Trait.WORLD | Trait.OUTSIDE)
    weight *= _LOADED_FACTOR ** np.where(is_abroad, nearness(entries, queries.extent), 1)
    cue = queries.traits["cue"][owners]
    # In a text, the words beside a name are only a clue. In a cell, a kind is the user's own word.
    is_stated = queries.traits["mentions"][owners] == 0
    cue_fit = SENSE_FIT[cue, kind]
    is_misfit = is_stated & (cue_fit == Fit.WRONG)
    weight[is_misfit] = np.minimum(weight[is_misfit], UNLISTED_INTEREST)
    is_bare = (matches["sense"] == 0) & (cue == 0)
    articles = queries.traits["article"][owners]
    for article, of_kinds, factor in _FACTORS_BY_ARTICLE:
        weight[is_bare & (articles == article) & among(kind, of_kinds)] *= factor
    # "The Jordan" is the river, however much better known the country is.
    is_water = is_bare & (articles == Article.WITH) & among(kind, TAKES_ARTICLE) & (weight > _GREAT_WATER)
    is_water &= queries.traits["place_class"][owners] != CLASS_NUMBERS["LOC"]
    is_land = np.isin(owners, owners[is_water]) & among(kind, DIVISIONS)
    weight[is_land] = np.minimum(weight[is_land], _GREAT_WATER / 10)
    is_called_so = (SENSE_FIT[matches["sense"], kind] == Fit.NAMED) | (cue_fit == Fit.NAMED)
    return _passed_down(weight, found, cost, is_called_so)


def nearness(entries: Entries, extent: Box | None) -> Floats:
    """1 inside the box, and a half at a day trip's distance."""
    if extent is None:
        return np.zeros(len(entries), np.float32)
    lat, lon = entries["lat"], entries["lon"]
    nearest_lat = np.clip(lat, extent.south, extent.north)
    km = [distance_km(lat, lon, nearest_lat, np.clip(lon, half.west, half.east)) for half in extent.halves()]
    return np.asarray(_DAY_TRIP_KM / (_DAY_TRIP_KM + np.min(km, axis=0)), np.float32)


def _share_of_name(found: Candidates, queries: Queries) -> Floats:
    """The index does not say which language a name is in, so only in English is one known to be foreign."""
    entries, language = found.entries, queries.traits["language"][found.queries]
    is_foreign = has_trait(entries, Trait.WORLD) & among(entries["role"], _OTHER_NAMES)
    is_foreign &= ((language == 0) | (language == ENGLISH)) & ~found.matches["is_unspaced"]
    power = np.where(language == ENGLISH, _FOREIGN_FAME_POWER["english"], _FOREIGN_FAME_POWER["unknown"])
    power = power * (entries["role"] != Role.FORMER)  # a place has few of those, however famous it is
    return np.where(is_foreign, _FOREIGN_NAME_SHARE * 10.0 ** (-power * fame(entries)), 1)


def _passed_down(weight: Floats, found: Candidates, cost: Floats, is_called_so: Mask) -> Floats:
    """Salerno is the city, and its province has to be called one."""
    kind = found.entries["kind"]
    higher, lower = nested_namesakes(found, among(kind, LARGE_DIVISIONS | LOCAL_DIVISIONS))
    levels = population_levels(found.entries).astype(float)
    share = 10 ** ((levels[lower] - levels[higher]) / LEVELS_PER_TENFOLD)
    least = np.where(kind[higher] == Kind.STATE, LEAST_SHARE_OF_STATE, LEAST_SHARE_OF_COUNTY)
    yields = among(kind[higher], kinds("state county municipality")) & among(kind[lower], SETTLEMENTS)
    yields &= ~is_called_so[higher] & (share >= least) & (cost[lower] <= cost[higher] + _COST_PER_TENFOLD / 2)
    higher, lower = higher[yields], lower[yields]
    np.maximum.at(weight, lower, weight[higher])
    weight[higher] *= _MEANS_THE_DIVISION
    return weight
