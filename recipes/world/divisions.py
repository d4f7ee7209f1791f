"""GeoNames' states and counties, with the outlines and names of the Natural Earth units that they are."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import shapely

from geolinker.documents.urls import geonames_url, wikidata_url
from geolinker.kinds import Kind
from recipes.world.land import Land
from recipes.world.names import are_alike, key_of
from recipes.world.place_builder import PlaceBuilder, natural_earth_names
from recipes.world.settlements import Settlement, local_languages, points_of
from recipes.world.shapes import mean_point, middle, polygons, reach_km
from recipes.world.sources import Row, Sources
from recipes.world.usual_names import make_official, own_languages

_SMALLEST_RADIUS_KM = 8
_SOME_OVERLAP, _SAME_OUTLINE_OVERLAP, _MUCH_OVERLAP = 0.25, 0.5, 0.6  # see `_overlap`
_MAJORITY = 0.7  # of some settlements
_BESIDE_DEGREES, _TOWNS_TRIED = 0.15, 50
_KNOWN_BY_POSTAL_CODE = frozenset({"US", "CA", "AU", "BR"})


@dataclass(eq=False)
class Division:
    place: PlaceBuilder
    code: str  # GeoNames': "US.IL" or "US.IL.031"
    iso: str = ""
    clues: list[str] = field(default_factory=list)  # names to recognise it by, which are not all shipped
    towns: list[Settlement] = field(default_factory=list)
    unit: Row | None = None

    @property
    def country(self) -> str:
        return self.code.partition(".")[0]

    @property
    def state(self) -> str:
        return ".".join(self.code.split(".")[:2])


class _Pair(NamedTuple):
    score: float  # their overlap, and a little for each clue and for a state, to break ties
    unit: Row
    division: Division


def read_divisions(sources: Sources, land: Land, countries: dict[str, PlaceBuilder]) -> dict[str, Division]:
    """Also tells each settlement its divisions, and marks each unit that was used with its `division`."""
    divisions = _listed(sources, countries)
    for town in land.settlements:
        for code in (town.state, town.county):
            if code in divisions:
                divisions[code].towns.append(town)
    for unit in land.units:
        unit["towns"] = [land.settlements[number] for number in land.towns_in(unit["geometry"])]
    _match_units(land.units, divisions)
    _join_units(land.units, divisions)
    items = {
        alias: f["properties"]["wikidata"] for f in land.coder for alias in f["properties"].get("aliases", ())
    }
    about = sources.json("geonames", "countries.json")
    for division in sorted(divisions.values(), key=lambda division: division.code.count(".")):
        place, country = division.place, countries[division.country]
        if "name:en" in place.names:  # of the sources' English names, only Natural Earth's is surely in use
            place.put_first("name:en", (division.unit and division.unit["name_en"]) or place.name)
        make_official(place, own_languages(about[division.country], division.state))
        if division.iso in items and not division.unit:
            place.urls.append(wikidata_url(items[division.iso]))
        state = divisions.get(division.state) if place.kind is Kind.COUNTY else None
        place.divisions = [
            *country.divisions,
            country,
            *([state.place] if state and state.place.name else []),
        ]
        place.also_in |= country.also_in
        _locate(division)
        _estimate_size(division, country)
    divisions = {code: division for code, division in divisions.items() if division.place.name}
    for town in land.settlements:
        country = countries[town.country]
        own = [divisions[code].place for code in (town.state, town.county) if code in divisions]
        town.place.divisions = [*country.divisions, country, *own]
        town.place.also_in |= country.also_in.union(*(division.also_in for division in own))
    return divisions


def _listed(sources: Sources, countries: dict[str, PlaceBuilder]) -> dict[str, Division]:
    cldr, translations = sources.division_names(), sources.translations()
    about = sources.json("geonames", "countries.json")
    divisions = {}
    for row in sources.table("divisions", "subdivisions/subdivisions.tsv", "name iso code id"):
        code, iso, country = row["code"], row["iso"], row["code"].partition(".")[0]
        if country not in countries:
            continue
        in_geonames, in_cldr = translations.get(code, {}), cldr.get(iso.replace("-", "").lower(), {})
        # Countries renumber their divisions, so a code can be another division's in an older list.
        in_geonames, in_cldr = (
            names if are_alike([row["name"]], names.values()) else {} for names in (in_geonames, in_cldr)
        )
        # The package's name for a division with an ISO code comes from an LGPL list, so it is only a clue.
        name = _usual_name(in_cldr.get("en", ""), in_geonames.get("en", "")) if iso else row["name"]
        kind = Kind.STATE if code.count(".") == 1 else Kind.COUNTY
        place = PlaceBuilder(
            name, kind, [geonames_url(row["id"])], country=country, languages=len(in_cldr | in_geonames)
        )
        for names in (in_cldr, in_geonames):
            place.translate(names, local_languages(about[country]))
        if in_cldr:
            place.tags["ISO3166-2"] = iso
        divisions[code] = Division(place, code, iso, [row["name"], name, in_geonames.get("en", "")])
    return divisions


def _usual_name(in_cldr: str, in_geonames: str) -> str:
    """GeoNames knows the English names better, but adds "Province" or "Region" to many."""
    in_cldr = in_cldr.partition(" (")[0]
    return in_cldr if in_cldr and (key_of(in_cldr) in key_of(in_geonames) or not in_geonames) else in_geonames


def _overlap(division: Division, towns: list[Settlement]) -> float:
    """The share of all their settlements that both have."""
    shared = sum(division.code in (town.state, town.county) for town in towns)
    return shared / max(1, len(division.towns) + len(towns) - shared)


def _match_units(units: list[Row], divisions: dict[str, Division]) -> None:
    """A unit is the division, of either level, that agrees with it in name or id and holds the same towns."""
    by_clue = defaultdict(list)
    for division in divisions.values():
        for clue in {division.place.urls[0], division.iso, *map(key_of, division.clues)} - {""}:
            by_clue[division.place.country, clue].append(division)
    uses = Counter(unit["wikidataid"] for unit in units)
    pairs = []
    for unit in units:
        if uses[unit["wikidataid"]] > 1:
            _forget_item(unit)
        names = [unit["name"], unit["name_en"]]
        ids = (geonames_url(int(unit["gn_id"] or 0)), unit["iso_3166_2"])
        clues = Counter(
            d for clue in (*ids, *map(key_of, names)) for d in by_clue.get((unit["country"], clue), ())
        )
        commonest = Counter(
            code for town in unit["towns"] for code in (town.state, town.county) if code in divisions
        )
        for division in dict.fromkeys([*clues, *(divisions[code] for code, _ in commonest.most_common(3))]):
            if division.place.country != unit["country"]:
                continue
            overlap, is_alike = _overlap(division, unit["towns"]), are_alike(names, division.clues)
            evidence = clues[division] + is_alike
            is_beside = evidence >= 2 and _is_beside(division, unit)
            if (
                (overlap >= _SOME_OVERLAP and is_alike)
                or (overlap >= _MUCH_OVERLAP and evidence)
                or is_beside
            ):
                score = overlap + evidence / 10 + (division.place.kind is Kind.STATE) / 20
                pairs.append(_Pair(score, unit, division))
    for _, unit, division in sorted(pairs, key=lambda pair: -pair.score):
        if not division.unit and "division" not in unit:
            _take_unit(division, unit)


def _forget_item(unit: Row) -> None:
    """And the names that came with it."""
    translations = (f"name_{language}" for language in natural_earth_names(unit))
    unit.update(dict.fromkeys(("wikidataid", "name_zht", *translations), ""))


def _is_beside(division: Division, unit: Row) -> bool:
    """For those with too few settlements to compare."""
    if not division.towns:
        return division.place.kind is Kind.STATE or division.iso == unit["iso_3166_2"]
    is_near = shapely.dwithin(
        unit["geometry"], shapely.points(points_of(division.towns[:_TOWNS_TRIED])), _BESIDE_DEGREES
    )
    return is_near.mean() >= _MAJORITY and len(unit["towns"]) <= 4 * len(division.towns) + 4


def _take_unit(division: Division, unit: Row) -> None:
    place = division.place
    division.unit, unit["division"] = unit, division
    if not are_alike([unit["name"], *division.clues], natural_earth_names(unit).values()):
        _forget_item(unit)  # it is another place's: Genoa has Liguria's
    place.name = place.name or unit["name_en"] or unit["name"]
    place.take_natural_earth(unit)
    if are_alike([unit["name"]], [*division.clues, *natural_earth_names(unit).values()]):
        place.add("alt_name", unit["name"])
    place.languages = max(place.languages, len(natural_earth_names(unit)))
    if division.iso and division.iso == unit["iso_3166_2"]:
        place.tags["ISO3166-2"] = division.iso
    if place.country in _KNOWN_BY_POSTAL_CODE and place.kind is Kind.STATE:
        place.tags["ref"] = unit["iso_3166_2"].partition("-")[2]
        if "." in unit["abbrev"]:
            place.add("short_name", unit["abbrev"])
    if unit["drawn_in"].isalpha():
        place.also_in.add(unit["drawn_in"])
    if _overlap(division, unit["towns"]) >= _SAME_OUTLINE_OVERLAP or _is_beside(
        division, unit
    ):  # else it was since redrawn
        place.shape = unit["geometry"]


def _join_units(units: list[Row], divisions: dict[str, Division]) -> None:
    """Where Natural Earth draws smaller units than states, as in France, a state is their union."""
    parts = defaultdict(list)
    for unit in units:
        votes = Counter(town.state for town in unit["towns"])
        if "division" in unit:
            parts[unit["division"].state].append(unit)
        elif votes:
            [(code, count)] = votes.most_common(1)
            if count >= _MAJORITY * votes.total():
                parts[code].append(unit)
    for code, members in parts.items():
        if state := divisions.get(code):
            joined = _overlap(state, [town for unit in members for town in unit["towns"]])
            alone = _overlap(state, state.unit["towns"]) if state.unit and state.place.shape else 0
            if joined >= _MUCH_OVERLAP and joined > alone:
                state.place.shape = polygons(shapely.union_all([unit["geometry"] for unit in members]))
            for unit in members:
                unit["state"] = state


def _locate(division: Division) -> None:
    place = division.place
    if place.shape:
        place.lon, place.lat = middle(place.shape)
        place.radius_km = reach_km(place.lon, place.lat, shapely.get_coordinates(place.shape))
    elif division.towns:
        points = points_of(division.towns)
        place.lon, place.lat = mean_point(points)
        place.radius_km = max(reach_km(place.lon, place.lat, points), _SMALLEST_RADIUS_KM)
    else:  # all that is known is that it lies somewhere in its parent
        parent = place.divisions[-1]
        place.lon, place.lat = parent.lon, parent.lat
        place.radius_km = parent.radius_km
        place.tags["source:position"] = "parent"


def _estimate_size(division: Division, country: PlaceBuilder) -> None:
    place = division.place
    people = sum(town.place.population for town in division.towns if town.place.kind is not Kind.SUBURB)
    place.population = min(people, country.population or people)
    # The lists translate obscure divisions as fully as famous ones, which mappers do not.
    size = (math.log10(people + 1) - 4.5) / 2
    place.languages = round(max(place.languages * min(max(size, 0.15), 1.3), 10 * size))
