"""How often people write about a place, which is the best guess at a name when nothing else is known."""

import numpy as np

from geolinker.arrays import BYTE_VALUES, Floats
from geolinker.gazetteer.records import LEVELS_PER_TENFOLD, Entries, Trait, has_trait, population_level
from geolinker.kinds import Kind

_USUAL_POPULATION = {
    Kind.COUNTRY: 5e6, Kind.STATE: 1e6, Kind.COUNTY: 2e4, Kind.MUNICIPALITY: 1e4, Kind.CITY: 1e5,
    Kind.TOWN: 1e4, Kind.VILLAGE: 1500, Kind.SUBURB: 5000, Kind.NEIGHBOURHOOD: 400, Kind.HAMLET: 300,
}  # fmt: skip
# For a place with inhabitants, against a town of its size. For any other, against a village of a thousand.
_INTEREST = {
    Kind.CONTINENT: 1000, Kind.COUNTRY: 4, Kind.STATE: 0.5, Kind.COUNTY: 0.2, Kind.SUBURB: 0.5,
    Kind.STATION: 5, Kind.AIRPORT: 4, Kind.CASTLE: 6, Kind.MUSEUM: 4, Kind.ZOO: 6, Kind.ATTRACTION: 3,
    Kind.TEMPLE: 2, Kind.CHURCH: 2, Kind.UNIVERSITY: 4, Kind.SQUARE: 3, Kind.ISLAND: 6, Kind.GOVERNMENT: 1.5,
    Kind.LAKE: 2, Kind.MOUNTAIN: 2, Kind.RIVER: 1.5, Kind.SEA: 30, Kind.REGION: 10, Kind.PARK: 1.5,
    Kind.BEACH: 3, Kind.RAILWAY: 2, Kind.HOTEL: 1.5, Kind.RESTAURANT: 0.4, Kind.SHOP: 0.3, Kind.OFFICE: 0.3,
    Kind.STOP: 0.08, Kind.PARKING: 0.05, Kind.ENTRANCE: 0.03, Kind.SIGN: 0.02, Kind.JUNCTION: 0.1,
    Kind.BUS_ROUTE: 0.1, Kind.OTHER_AREA: 0.2, Kind.OTHER_LINE: 0.1, Kind.LOCALITY: 0.4,
}  # fmt: skip
_VILLAGE = population_level(1000)
_POPULATION_POWER = 0.8
_ORDINARY_LANGUAGES = 8  # up to about this many says only how diligently an area is mapped
# With no population, fame is all that there is to go by, and it alone tells a great river from a brook.
_FAME_POWER = {"inhabited": 1.1, "other": 1.3, "river": 2.5}
_WIKI_FACTOR = 4  # for having an article in Wikipedia or Wikidata
# A capital also stands for its government.
_CAPITAL_FACTORS = {Trait.CAPITAL: 1.3, Trait.NATIONAL_CAPITAL: 12}


def _by_kind(values: dict[Kind, float], default: float) -> Floats:
    table = np.full(BYTE_VALUES, default, np.float32)
    table[list(values)] = list(values.values())
    return table


_LOG_INTEREST = np.log10(_by_kind(_INTEREST, 1))
_USUAL_LEVEL = _by_kind({kind: population_level(people) for kind, people in _USUAL_POPULATION.items()}, 0)
INHABITED = frozenset(_USUAL_POPULATION)
_IS_INHABITED = _by_kind(dict.fromkeys(INHABITED, 1), 0) > 0


def population_levels(entries: Entries) -> Floats:
    """As stated, or else as is usual for the kind."""
    # The world counts a county's people by its settlements, so one with no count has no settlement.
    is_empty = (entries["kind"] == Kind.COUNTY) & has_trait(entries, Trait.WORLD)
    usual = np.where(is_empty, _VILLAGE, _USUAL_LEVEL[entries["kind"]])
    return np.where(entries["population"] > 0, entries["population"], usual)


def fame(entries: Entries) -> Floats:
    """From 0, by the number of languages that name each place, on a logarithmic scale."""
    return np.asarray(np.log10(1 + entries["languages"] / np.float32(_ORDINARY_LANGUAGES)))


def log_interest(entries: Entries) -> Floats:
    """The common logarithm of how often each is mentioned, against a village of a thousand."""
    is_inhabited = _IS_INHABITED[entries["kind"]]
    renown = fame(entries)
    levels = population_levels(entries)
    # A small country is in the news far more than its size would say.
    levels = np.where(entries["kind"] == Kind.COUNTRY, (levels + _USUAL_LEVEL[Kind.COUNTRY]) / 2, levels)
    by_people = _POPULATION_POWER * (levels - _VILLAGE) / LEVELS_PER_TENFOLD
    by_people += _FAME_POWER["inhabited"] * renown
    for trait, factor in _CAPITAL_FACTORS.items():
        by_people += np.log10(factor) * has_trait(entries, trait)
    power = np.where(entries["kind"] == Kind.RIVER, _FAME_POWER["river"], _FAME_POWER["other"])
    by_fame = np.log10(_WIKI_FACTOR) * has_trait(entries, Trait.WIKI) + power * renown
    return np.asarray(_LOG_INTEREST[entries["kind"]] + np.where(is_inhabited, by_people, by_fame), np.float32)
