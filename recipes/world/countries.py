"""Countries and territories, continents, and groups of countries."""

import re

import shapely

from geolinker.documents.urls import geonames_url, wikidata_url
from geolinker.kinds import Kind
from recipes.world.land import Land
from recipes.world.place_builder import PlaceBuilder
from recipes.world.settlements import local_languages
from recipes.world.shapes import middle
from recipes.world.sources import Row, Sources

# Whole territories that texts also write under a claimant, which no source states.
_CLAIMED_BY = {"XK": "RS", "TW": "CN", "EH": "MA", "FK": "AR", "PS": "IL"}
_SOVEREIGN_FAME, _TERRITORY_FAME, _GROUP_FAME = 220, 110, 60
# Of a country in a group. Less than the first is only the misfit of two sets of borders.
_MISFIT_SHARE, _WHOLE_SHARE = 0.15, 0.9
_SPECKS = 5000  # an island that fits this often into a group is not drawn
_NOT_PLACES = ("world", "unitedNations")

Names = dict[str, dict[str, str]]


def read_countries(sources: Sources, land: Land) -> dict[str, PlaceBuilder]:
    cldr = sources.territory_names()
    official = {row["cca2"]: row for row in sources.json("official-names", "countries.json")}
    coder = {about["iso1A2"]: about for f in land.coder if "iso1A2" in (about := f["properties"])}
    drawn = {row["iso_a2_eh"]: row for row in sorted(land.countries, key=lambda row: row["geometry"].area)}
    countries = {}
    for code, row in sources.json("geonames", "countries.json").items():
        if code not in official:  # dissolved
            continue
        names = official[code]
        place = PlaceBuilder(
            names["name"]["common"], Kind.COUNTRY, [], country=code, population=row["population"]
        )
        place.shape = land.outlines.get(code)
        place.tags = {"ISO3166-1:alpha2": code, "ISO3166-1:alpha3": row["iso3"]}
        place.translate(cldr[code], cldr[code])
        if code in drawn:
            place.take_natural_earth(drawn[code])
            place.add("official_name", *(drawn[code][key] for key in ("name_long", "formal_en", "name_sort")))
        place.urls += [wikidata_url(coder[code]["wikidata"]), geonames_url(row["geonameid"])]
        place.add("official_name", row["name"].strip())
        _add_official_names(place, names, cldr, local_languages(row))
        place.lat, place.lon = names["latlng"]
        if place.shape and not place.shape.intersects(shapely.Point(place.lon, place.lat)):
            place.lon, place.lat = middle(place.shape)
        countries[code] = place
    for code, place in countries.items():
        sovereign = countries.get(coder[code].get("country", ""))
        place.divisions = [sovereign] if sovereign else []
        place.also_in = {other for other in (sovereign and sovereign.country, _CLAIMED_BY.get(code)) if other}
        place.languages = _TERRITORY_FAME if sovereign else _SOVEREIGN_FAME
    return countries


def _add_official_names(place: PlaceBuilder, names: Row, cldr: Names, local: set[str]) -> None:
    for variant in ("short", "variant"):
        place.translate(cldr.get(f"{place.country}-alt-{variant}", {}), local)
    place.add("official_name", names["name"]["official"])
    for forms in (*names["name"]["native"].values(), *names["translations"].values()):
        place.add("official_name", forms["official"])
    for spelling in names["altSpellings"][1:]:  # the first is its ISO code
        place.add("official_name" if "," in spelling else "alt_name", spelling)
    # ISO and the UN invert an official name as "Bolivia, Plurinational State of" or with brackets.
    for name in list(place.names.get("official_name", ())):
        if match := re.fullmatch(r"(?:The )?(.*(?:Republic|State|States|Kingdom) of(?: the)?) ([^,]+)", name):
            place.add("official_name", f"{match[2]}, {match[1]}")
    place.add("name:en", *(name.replace(" & ", " and ") for name in place.names.get("name:en", ())))


def read_groups(sources: Sources, land: Land, countries: dict[str, PlaceBuilder]) -> list[PlaceBuilder]:
    """Continents, the UN's regions and the European Union."""
    cldr = sources.territory_names()
    continents = {row["name"]: row for row in sources.json("geonames", "continents.json").values()}
    members = [feature for feature in land.coder if feature["geometry"]]
    groups = []
    for about in (feature["properties"] for feature in land.coder if not feature["geometry"]):
        code = about.get("m49") or (about.get("level") == "union" and about["iso1A2"])
        if not code or about.get("level") in _NOT_PLACES:
            continue
        place = PlaceBuilder(
            about["nameEn"], Kind.REGION, [wikidata_url(about["wikidata"])], languages=_GROUP_FAME
        )
        place.translate(cldr.get(code, {}))
        if code.isalpha():
            place.add("short_name", code)
        inside = [
            shapely.geometry.shape(f["geometry"])
            for f in members
            if code in f["properties"].get("groups", ())
        ]
        if not inside:
            continue
        _outline(place, shapely.union_all(shapely.make_valid(inside)), countries)
        if row := continents.get(place.name):
            _make_continent(place, row)
        groups.append(place)
    for place in countries.values():
        if row := continents.get(place.name):  # Antarctica has a country code
            _make_continent(place, row)
    return groups


def _outline(group: PlaceBuilder, area: shapely.Geometry, countries: dict[str, PlaceBuilder]) -> None:
    shapely.prepare(area)
    pieces = []
    for code, country in countries.items():
        if country.shape and area.intersects(country.shape):
            piece = country.shape if area.covers(country.shape) else country.shape.intersection(area)
            share = piece.area / country.shape.area
            if share > _MISFIT_SHARE:
                pieces.append(country.shape if share > _WHOLE_SHARE else piece)
                group.also_in.add(code)
                group.population += round(country.population * share)
    parts = shapely.get_parts(shapely.union_all(pieces))
    areas = shapely.area(parts)
    group.shape = shapely.multipolygons(parts[areas > areas.sum() / _SPECKS]).simplify(
        min(0.1, areas.sum() ** 0.5 / 300)
    )
    group.lon, group.lat = middle(group.shape)


def _make_continent(place: PlaceBuilder, row: Row) -> None:
    place.kind, place.languages, place.population = Kind.CONTINENT, _SOVEREIGN_FAME, row["population"]
    place.lon, place.lat = float(row["lng"]), float(row["lat"])
    place.urls.append(geonames_url(row["geonameId"]))
