"""GeoNames' settlements of 500 people and more."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from geolinker.arrays import Floats
from geolinker.documents.urls import geonames_url
from geolinker.kinds import Kind
from recipes.world.names import (
    clean_alternates,
    count_scripts,
    is_variant,
    key_of,
    real_names,
    without_declensions,
)
from recipes.world.place_builder import PlaceBuilder
from recipes.world.shapes import km_between
from recipes.world.sources import Row, Sources
from recipes.world.usual_names import make_official, own_languages

_CAPITAL_OF = {"PPLC": "yes", "PPLA": "4", "PPLA2": "6"}
_KIND_OF = {
    "PPLX": Kind.SUBURB,
    "PPLC": Kind.CITY,
    "PPLH": Kind.LOCALITY,
    "PPLQ": Kind.LOCALITY,
    "PPLW": Kind.LOCALITY,
}
_CITY_PEOPLE, _TOWN_PEOPLE = 100_000, 10_000
_LANGUAGES_PER_SPELLING, _MORE_PER_TENFOLD = 0.7, 0.8  # the second for each tenfold of a city's people
_MOST_LOCAL_LANGUAGES = 4
_TWIN_KM = 2
_FAR_LARGER = 20
_SCRIPTS_OF_A_TOWN = 4  # a seat of unknown size that is written in as many is no village


@dataclass(slots=True)
class Settlement:
    place: PlaceBuilder
    state: str  # GeoNames' codes: "US.IL" and "US.IL.031"
    county: str

    @property
    def country(self) -> str:
        return self.state.partition(".")[0]


def points_of(settlements: list[Settlement]) -> Floats:
    return np.array([(town.place.lon, town.place.lat) for town in settlements]).reshape(-1, 2)


def local_languages(country: Row) -> set[str]:
    return {
        language.partition("-")[0] for language in country["languages"].split(",")[:_MOST_LOCAL_LANGUAGES]
    }


def read_settlements(sources: Sources) -> list[Settlement]:
    columns = "id name ascii alternates lat lon class code country countries state county"
    older = {row["id"]: row for row in sources.table("feature-codes", "cities500.txt", columns)}
    counties, translations = _counties(sources), sources.translations()
    countries = sources.json("geonames", "countries.json")
    languages = {code: local_languages(country) for code, country in countries.items()}
    settlements = []
    for geonames_id, row in sources.json("geonames", "cities500.json").items():
        old, country = older.get(geonames_id, {}), row["countrycode"]
        place = _place(row, old.get("code", ""), translations.get(geonames_id, {}), languages[country])
        state = f"{country}.{row['admin1code']}"
        make_official(place, own_languages(countries[country], state))
        county = counties.get(geonames_id, f"{country}.{old.get('state')}.{old.get('county')}")
        settlements.append(Settlement(place, state, county if county.startswith(f"{state}.") else ""))
    drop_borrowed_names([town.place for town in settlements], [row["name"] for row in countries.values()])
    return without_twins(settlements)


def drop_borrowed_names(places: list[PlaceBuilder], countries: list[str]) -> None:
    """Many a small town was once called Paris or nicknamed after a country, and no text means it so."""
    owners = dict.fromkeys(map(key_of, countries), math.inf)
    for place in sorted(places, key=lambda place: -place.population):
        if place.population >= _CITY_PEOPLE:
            owners.setdefault(key_of(place.name), place.population)
    for place in places:
        alternates = place.names.pop("alt_name", [])
        for name in alternates:
            if owners.get(key_of(name), 0) <= _FAR_LARGER * place.population or is_variant(place.name, name):
                place.add("alt_name", name)


def without_twins(settlements: list[Settlement]) -> list[Settlement]:
    """GeoNames has some towns twice. The more populous entry stands for both."""
    namesakes: dict[tuple[str, str], list[PlaceBuilder]] = defaultdict(list)
    for town in sorted(settlements, key=lambda town: -town.place.population):
        place = town.place
        others = namesakes[town.state, key_of(place.name)]
        twin = next((o for o in others if km_between(o.lon, o.lat, place.lon, place.lat) < _TWIN_KM), None)
        if twin:
            twin.absorb(place)
        else:
            others.append(place)
    return [town for town in settlements if not town.place.merged_into]


def _counties(sources: Sources) -> dict[str, str]:
    """The code of each settlement's county. The table refers to divisions by their line numbers."""
    codes = [
        row["code"] for row in sources.table("divisions", "subdivisions/subdivisions.tsv", "name iso code")
    ]
    return {
        row["id"]: code
        for row in sources.table("divisions", "cities/cities.tsv", "name id lines")
        for line in row["lines"].split("|")
        if line and (code := codes[int(line) - 1]).count(".") == 2
    }


def _place(row: Row, code: str, translations: dict[str, str], local: set[str]) -> PlaceBuilder:
    people, country = row["population"], row["countrycode"]
    by_size = Kind.CITY if people >= _CITY_PEOPLE else Kind.TOWN if people >= _TOWN_PEOPLE else Kind.VILLAGE
    alternates = real_names(row["alternatenames"])
    if not people and count_scripts(alternates) >= _SCRIPTS_OF_A_TOWN:
        by_size = Kind.TOWN
    if code == "PPLC" and not people:  # an abandoned capital
        code = ""
    urls = [geonames_url(row["geonameid"])]
    place = PlaceBuilder(
        row["name"], _KIND_OF.get(code, by_size), urls, row["longitude"], row["latitude"], country, people
    )
    if code in _CAPITAL_OF:
        place.tags["capital"] = _CAPITAL_OF[code]
    place.translate(translations, local)
    known = [name for names in place.names.values() for name in names]
    plain = without_declensions(place.name, alternates, translations, local)
    place.add("alt_name", *clean_alternates(place.name, plain, known, country))
    # Many languages share a spelling, and the more so the better known the place is.
    spellings = len({key_of(name) for name in alternates} - {key_of(place.name)})
    tenfolds = max(0, math.log10(people + 1) - math.log10(_CITY_PEOPLE))
    shared = _LANGUAGES_PER_SPELLING + _MORE_PER_TENFOLD * tenfolds + (code == "PPLC")
    place.languages = round(spellings * shared)
    return place
