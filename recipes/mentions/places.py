"""The place names that the lexicon holds, and that fill invented sentences."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from geolinker.ingest.world.places import WorldPlace, read_world
from geolinker.kinds import LOCAL_DIVISIONS, Kind
from geolinker.mentions.ranks import (
    CITY_RANK,
    COUNTRY_RANK,
    LEAST_PEOPLE,
    METROPOLIS_RANK,
    TOWN_RANK,
    VILLAGE_RANK,
)

Tags = Mapping[str, str]

LANDMARK_RANK, _LEAST_STATE_RANK, _MOST_COUNTY_RANK = CITY_RANK, TOWN_RANK, TOWN_RANK
_RANK_WITH_OTHER_NAMES = TOWN_RANK
_LONGEST_CODE = 4
_SHORT_COUNTRIES = """
US, USA, UK, UAE, USSR, Britain, Great Britain, England, Scotland, Wales, America, Holland,
Soviet Union, EEUU, EUA, URSS, UdSSR, DDR, Großbritannien, Gran Bretaña, Inglaterra, Holanda, Grã-Bretanha,
Angleterre, Grande-Bretagne, США, СССР, РФ, Англия, 苏联, 미국, 한국, 북한, 米国, 英国, アメリカ, ソ連"""


class Named(NamedTuple):
    """`rank` is on the scale of `geolinker.mentions.ranks`."""

    name: str
    rank: int


@cache
def world() -> list[WorldPlace]:
    return list(read_world())


def named_elements(extract: Path) -> list[Tags]:
    import osmium

    named = osmium.FileProcessor(extract).with_filter(osmium.filter.KeyFilter("name"))
    return [dict(element.tags) for element in named]


def name_in(place: WorldPlace, language: str) -> str:
    return place.tags.get(f"name:{language}", place.tags["name"]).partition(";")[0]


def _rank_by_people(people: int) -> int:
    return sum(people >= least for least in LEAST_PEOPLE.values())


def _rank(place: WorldPlace) -> int:
    rank = _rank_by_people(place.population)
    by_kind = {
        Kind.COUNTRY: COUNTRY_RANK,
        Kind.CONTINENT: COUNTRY_RANK,
        Kind.STATE: max(rank, _LEAST_STATE_RANK),
        Kind.COUNTY: min(rank, _MOST_COUNTY_RANK),
    }
    return by_kind.get(place.kind, rank if place.kind in LOCAL_DIVISIONS else LANDMARK_RANK)


def world_names(languages: list[str]) -> Iterator[Named]:
    """Each place's names in these languages, and the other names of all but the small, but no codes."""
    keys = ("name", *(f"name:{code}" for code in languages))
    for place in world():
        rank = _rank(place)
        yield from (Named(name, rank) for key in keys for name in place.tags.get(key, "").split(";") if name)
        if rank >= _RANK_WITH_OTHER_NAMES:
            for name in place.tags.get("alt_name", "").split(";"):
                is_code = name.isupper() and len(name) <= _LONGEST_CODE
                if name and not is_code and not name.islower():
                    yield Named(name, rank - 1)
    yield from (Named(name.strip(), COUNTRY_RANK) for name in _SHORT_COUNTRIES.split(","))


def japanese_divisions(japan: list[Tags]) -> Iterator[Named]:
    """With and without their generic word, as 奈良市 and 奈良."""
    for tags in japan:
        is_prefecture = tags.get("admin_level") == "4"
        if is_prefecture or tags.get("place") in ("city", "town", "village", "suburb"):
            people = int(tags["population"]) if tags.get("population", "").isdigit() else 0
            rank = METROPOLIS_RANK if is_prefecture else _rank_by_people(people)
            yield Named(tags["name"], rank)
            if len(tags["name"]) > 2 and tags["name"][-1] in "都府県市町村区":
                yield Named(tags["name"][:-1], max(VILLAGE_RANK, rank - 1))
