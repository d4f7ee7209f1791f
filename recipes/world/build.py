"""From the sources to the two files."""

import logging
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from geolinker.ingest.world.borders import BORDERS_FILE, Zone, countries_at, states_at, write_borders
from geolinker.ingest.world.places import WORLD_FILE, write_world
from geolinker.kinds import Kind
from recipes.world.airports import read_airports
from recipes.world.borrowed_names import demote_borrowed_names
from recipes.world.city_states import merge_city_states
from recipes.world.countries import read_countries, read_groups
from recipes.world.divisions import Division, read_divisions
from recipes.world.fame import rank_below_namesakes
from recipes.world.former_names import add_former_names
from recipes.world.land import Land
from recipes.world.landmarks import add_landmark, read_landmarks
from recipes.world.natural_earth import other_units, read_features
from recipes.world.place_builder import PlaceBuilder
from recipes.world.settlements import read_settlements
from recipes.world.shapes import on_grid, reach_km, samples
from recipes.world.sources import Sources
from recipes.world.twins import Places
from recipes.world.usual_names import put_usual_english_first

log = logging.getLogger(__name__)

_WATERS = frozenset({Kind.SEA, Kind.BAY})
# Shares of a feature: to be partly in a country, to be in one country, and to be in one state.
_LEAST_SHARE, _COUNTRY_SHARE, _WHOLE_SHARE = 0.003, 0.985, 0.9
_UNDRAWN_COUNTRY_KM = 10
_STATE_DETAIL_DEGREES = 0.004
_WIDE_KM = 50  # a landmark wider than this has no one state, nor one country if it lists several


class Inhabited(NamedTuple):
    """The countries, divisions and settlements, which everything else is placed among."""

    land: Land
    countries: dict[str, PlaceBuilder]
    groups: list[PlaceBuilder]
    divisions: dict[str, Division]
    towns: list[PlaceBuilder]


def build(sources: Sources, landmarks: Path, folder: Path) -> None:
    places = all_places(sources, read_inhabited(sources), landmarks, folder / BORDERS_FILE.name)
    write_world((place.finished() for place in places), folder / WORLD_FILE.name)
    log.info("Wrote %d places to %s", len(places), folder)


def read_inhabited(sources: Sources) -> Inhabited:
    settlements = read_settlements(sources)
    log.info("%d settlements", len(settlements))
    land = Land(sources, settlements)
    countries = read_countries(sources, land)
    for country in countries.values():
        country.radius_km = (
            reach_km(country.lon, country.lat, samples(country.shape))
            if country.shape
            else _UNDRAWN_COUNTRY_KM
        )
    groups = read_groups(sources, land, countries)
    divisions = read_divisions(sources, land, countries)
    merge_city_states(countries, divisions, settlements)
    log.info("%d countries, %d groups, %d divisions", len(countries), len(groups), len(divisions))
    return Inhabited(land, countries, groups, divisions, [town.place for town in settlements])


def all_places(sources: Sources, inhabited: Inhabited, landmarks: Path, borders: Path) -> list[PlaceBuilder]:
    """Also writes the borders, which it needs itself."""
    land, countries, groups, divisions, towns = inhabited
    listed = [*countries.values(), *groups, *(division.place for division in divisions.values()), *towns]
    _drop_shared_urls(listed)
    for row in add_former_names(listed):
        log.warning("No place is called %s, so its former names are left out", row)
    places = Places(listed)
    added = [
        place
        for place in (*other_units(land), *read_features(sources), *read_airports(sources))
        if places.add(place) is place
    ]
    zones, lines = land.zones(), land.border_lines()
    write_borders(zones, [], lines, borders)
    log.info("%d features and airports", len(added))
    marks = read_landmarks(landmarks, towns, borders)
    for mark in marks:
        if (whole := add_landmark(mark, places)) is mark.place:
            added.append(whole)
        else:
            log.debug("The landmark %s is the %s %s", mark.place.name, whole.kind.label, whole.name)
    known = sum(bool(mark.place.merged_into) for mark in marks)
    log.info("%d landmarks, of which %d were known", len(marks), known)
    rank_below_namesakes(added, places.all)
    for place in places.all:
        put_usual_english_first(place)
    demote_borrowed_names(places.all)
    write_borders(zones, _state_zones(land, divisions), lines, borders)
    _situate(added, countries, places, borders)
    return places.all


def _drop_shared_urls(places: list[PlaceBuilder]) -> None:
    """An identifier that two places claim stays with the first, which is the larger."""
    seen: set[str] = set()
    for place in places:
        if not place.merged_into:
            place.urls = [url for url in place.urls if url not in seen]
            seen.update(place.urls)


def _state_zones(land: Land, divisions: dict[str, Division]) -> list[Zone]:
    """States' outlines, then the land that has no state's outline, lest it go to the nearest that has."""
    states = [division.place for division in divisions.values() if division.place.kind is Kind.STATE]
    drawn = [state for state in states if state.shape and state.whole.kind is not Kind.COUNTRY]
    zones = [
        Zone(state.country or "", state.shape, state.whole.url)
        for state in sorted(drawn, key=lambda s: s.shape.area)
    ]
    for unit in land.units:
        state = unit.get("state")
        if not (
            state and state.place.shape and state.place.shape.intersects(unit["geometry"].point_on_surface())
        ):
            zones.append(Zone(unit["country"], unit["geometry"]))
    return [zone._replace(shape=on_grid(zone.shape.simplify(_STATE_DETAIL_DEGREES))) for zone in zones]


def _situate(
    added: list[PlaceBuilder], countries: dict[str, PlaceBuilder], places: Places, borders: Path
) -> None:
    """Finds the country and state of each place from points spread over it."""
    spread = [_spread(place) for place in added]
    lon, lat = np.concatenate(spread).T
    cuts = np.cumsum([len(points) for points in spread])[:-1]
    codes = np.split(countries_at(lon, lat, borders), cuts)
    states = np.split(states_at(lon, lat, borders), cuts)
    for place, own_codes, own_states in zip(added, codes, states, strict=True):
        is_wide = not place.shape and place.radius_km > _WIDE_KM
        if place.shape:
            votes = Counter(code.decode() for code in own_codes if code)
            place.also_in = {code for code, count in votes.items() if count >= _LEAST_SHARE * votes.total()}
            is_open_sea = place.kind is Kind.SEA and votes.total() < _WHOLE_SHARE * len(own_codes)
            place.country = None if is_open_sea else _main_country(votes)
        elif is_wide and len(place.also_in) > 1:
            place.country = None
        if country := countries.get(place.country or ""):
            place.divisions = [*country.divisions, country]
            place.also_in |= country.also_in
            url, count = Counter(own_states).most_common(1)[0]
            if url and count >= _WHOLE_SHARE * len(own_states) and not is_wide:
                state = places.by_url[url]
                if state.country == place.country and state.radius_km >= place.radius_km:
                    place.divisions.append(state)
        else:
            place.country = None


def _main_country(votes: Counter[str]) -> str | None:
    return next((code for code, count in votes.items() if count >= _COUNTRY_SHARE * votes.total()), None)


def _spread(place: PlaceBuilder) -> np.ndarray:
    if not place.shape:
        return np.array([[place.lon, place.lat]])
    return samples(shapely.boundary(place.shape) if place.kind in _WATERS else place.shape)
