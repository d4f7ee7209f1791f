"""A city that is its own county, state or country is one place."""

import math
import re
from collections import defaultdict

from geolinker.kinds import Kind
from recipes.world.divisions import Division
from recipes.world.names import are_alike, key_of
from recipes.world.place_builder import PlaceBuilder
from recipes.world.settlements import Settlement
from recipes.world.shapes import area_km2

# Words for the government of one town. "County" and "District" are not among them.
_BEFORE = (
    "(?:City and County|City and Borough|City|Town|Borough|Municipality|Commune) of|Munic[ií]pio(?: de)?"
    "|Gemeente|Comuna|Municipiul|Oraş|Kreisfreie Stadt|Stadtkreis|Grad|Gorod|Kota|Thành [Pp]hố|Ville de"
    "|Obshtina|Općina|Città di"
)
_AFTER = (
    "City|Municipality|Stadt|[Ss]hi|[Ss]i|[Kk]ommune?|[Kk]u|Barrio|Pueblo|Barrio-Pueblo|Municipio"
    "|Town|Borough"
)
_MUNICIPAL = re.compile(f"^(?:{_BEFORE}) |[ -](?:{_AFTER})$")
_CITY_TYPES = re.compile("City|Municipality|Capital|Federal District")
_LARGEST_KM2, _LARGEST_COUNTRY_KM2, _LARGEST_METROPOLIS_KM2 = 2_600, 1_200, 20_000
_METROPOLIS_PEOPLE, _CITY_PEOPLE = 1_000_000, 300_000
_DENSE = 2_000  # people on a square kilometre
_SOLE_COUNTY_SHARE = 0.95  # of its state's settlements
_SOLE_DIVISION_SHARE = 0.9  # of its country's people
_SHARE_OF = {Kind.COUNTRY: 0.5, Kind.STATE: 0.7, Kind.COUNTY: 0.5}


def merge_city_states(
    countries: dict[str, PlaceBuilder], divisions: dict[str, Division], towns: list[Settlement]
) -> None:
    in_state, in_country = defaultdict(list), defaultdict(list)
    for town in towns:
        in_state[town.state, key_of(town.place.name)].append(town)
        in_country[town.country, key_of(town.place.name)].append(town.place)
    for division in divisions.values():
        namesakes = in_state.get((division.state, _core(division.place.name)), [])
        if not division.towns and len(namesakes) == 1 and namesakes[0].county not in divisions:
            _place_at(division, namesakes[0])
        if city := own_city(division):
            city.absorb(division.place)
            if division.place.kind is Kind.STATE:
                city.divisions = division.place.divisions
            city.radius_km = city.radius_km if city.shape or len(division.towns) > 1 else 0
    _merge_sole_counties(divisions)
    _merge_into_countries(countries, divisions, in_country)


def _merge_sole_counties(divisions: dict[str, Division]) -> None:
    for county in divisions.values():
        state = divisions.get(county.state, county)
        is_all = state is not county and len(county.towns) >= max(1, _SOLE_COUNTY_SHARE * len(state.towns))
        if is_all and not county.place.merged_into and are_alike([county.place.name], [state.place.name]):
            state.place.whole.absorb(county.place)


def _merge_into_countries(
    countries: dict[str, PlaceBuilder],
    divisions: dict[str, Division],
    in_country: dict[tuple[str, str], list[PlaceBuilder]],
) -> None:
    for code, country in countries.items():
        if country.shape and area_km2(country.shape) <= _LARGEST_COUNTRY_KM2:
            for city in (
                city for key in sorted(country.name_keys()) for city in in_country.get((code, key), ())
            ):
                if city.population >= _SHARE_OF[Kind.COUNTRY] * country.population:
                    city.tags.clear()
                    country.absorb(city)
    for division in divisions.values():  # the only division of a small country
        place, country = division.place.whole, countries[division.country]
        is_all = division.place.population >= _SOLE_DIVISION_SHARE * country.population or not division.towns
        if place is division.place and is_all and key_of(place.name) in country.name_keys():
            place.tags.clear()
            country.absorb(place)


def own_city(division: Division) -> PlaceBuilder | None:
    """The city that is all but the whole of the division, and has its name."""
    place = division.place
    if not division.towns:
        return None
    city = max(
        (town.place for town in division.towns), key=lambda town: (town.population, town.name == place.name)
    )
    names = {_core(name) for name in (place.name, *(division.clues if division.iso else ())) if name}
    if place.kind is Kind.STATE:
        names.update(map(key_of, place.names.get("name:en", ())))
    if names.isdisjoint(city.name_keys() if place.kind is Kind.STATE else {key_of(city.name)}) and not (
        _MUNICIPAL.search(place.name) and names & city.name_keys()
    ):
        return None
    area = area_km2(place.shape) if place.shape else math.pi * place.radius_km**2
    # A large city's boroughs are listed too, which hides its share.
    if city.population >= _METROPOLIS_PEOPLE or city.population >= max(_CITY_PEOPLE, _DENSE * area):
        is_city_type = division.unit and _CITY_TYPES.search(division.unit["type_en"])
        return city if area <= (_LARGEST_METROPOLIS_KM2 if is_city_type else _LARGEST_KM2) else None
    return (
        city if area <= _LARGEST_KM2 and city.population >= _SHARE_OF[place.kind] * place.population else None
    )


def _core(name: str) -> str:
    return key_of(_MUNICIPAL.sub("", name))


def _place_at(division: Division, town: Settlement) -> None:
    """A county with no settlements of its own is where its state's only town of that name is."""
    place = division.place
    division.towns = [town]
    place.lon, place.lat, place.radius_km = town.place.lon, town.place.lat, 0
    place.tags.pop("source:position", None)
