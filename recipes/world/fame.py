"""Setting a place's fame by the standing that the linker will give it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geolinker.gazetteer.records import ENTRY, Entries, population_level
from geolinker.ingest.reading.tags import traits
from geolinker.kinds import Kind, kinds
from geolinker.linking.standing import INHABITED, log_interest
from geolinker.names.columns import TagTable
from recipes.world.names import key_of
from recipes.world.place_builder import MOST_LANGUAGES, PlaceBuilder
from recipes.world.twins import are_close


class Grade(NamedTuple):
    interest: float  # the `log_interest` to reach
    most_languages: int  # what it may take to get there


# As well known as a town of 25,000 people, a city of 100,000, one of 300,000 and one of a million.
GRADES = {"1": Grade(1.4, 15), "2": Grade(2.1, 30), "3": Grade(2.8, 60), "4": Grade(3.4, 150)}
_FEWEST_LANGUAGES = 3
_INHABITED_FACTOR = 3  # they start lower, since an article counts for nothing with them

_DERIVED = re.compile(
    r"(?:Gulf|Bay|Strait|Isthmus) of (.+)"
    r"|(.+?)(?: River)? (?:Delta|Estuary|Strait|Range|Basin|Plateau|Peninsula|Gulf|Bay|Valley|Plain|Lowland)"
)
_GIVERS_OF_NAMES = kinds("river country state island")
_LESSER_BY = 0.5
_BESIDE_KM = 100


def interests(places: Sequence[PlaceBuilder]) -> list[float]:
    return [float(value) for value in log_interest(_entries(places))]


def raise_fame(place: PlaceBuilder, grade: Grade) -> None:
    most = grade.most_languages * (_INHABITED_FACTOR if place.kind in INHABITED else 1)
    needed = min(_languages_for(place, grade.interest), most)
    place.languages = max(place.languages, needed, _FEWEST_LANGUAGES)


def rank_below_namesakes(features: Sequence[PlaceBuilder], places: Sequence[PlaceBuilder]) -> None:
    """A delta, a strait or a range is less known than the river or the land that it is named after."""
    givers = defaultdict(list)
    for place in places:
        if place.kind in _GIVERS_OF_NAMES:
            givers[key_of(place.name.removesuffix(" River"))].append(place)
    for feature in features:
        match = feature.kind is not Kind.RIVER and _DERIVED.fullmatch(feature.name)
        if not match:
            continue
        core = key_of(match[1] or match[2])
        if beside := [giver for giver in givers[core] if are_close(feature, giver, _BESIDE_KM)]:
            most = _languages_for(feature, max(interests(beside)) - _LESSER_BY)
            feature.languages = min(feature.languages, most)
            feature.drop_names(core)  # Polish calls the Alaska Range "Alaska"


def _languages_for(place: PlaceBuilder, interest: float) -> int:
    """The fewest languages that give it this standing, or else the most that there can be."""
    entries = _entries([place]).repeat(MOST_LANGUAGES)
    entries["languages"] = np.arange(MOST_LANGUAGES)
    return int(np.searchsorted(log_interest(entries), interest))


def _entries(places: Sequence[PlaceBuilder]) -> Entries:
    entries = np.zeros(len(places), ENTRY)
    entries["kind"] = [place.kind for place in places]
    entries["population"] = [population_level(place.population) for place in places]
    entries["languages"] = [min(place.languages, MOST_LANGUAGES) for place in places]
    entries["flags"] = traits(TagTable([place.tags | place.item_tag() for place in places]), entries["kind"])
    return entries
