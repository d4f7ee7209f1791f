"""The world's places as the columns that an ingest computes with."""

from collections.abc import Sequence

import numpy as np
import shapely

from geolinker.gazetteer.ids import url_id
from geolinker.gazetteer.records import Trait, population_level
from geolinker.ingest.elements import ELEMENT, Table
from geolinker.ingest.reading.tags import references, traits
from geolinker.ingest.world.places import WorldPlace

_MOST_LANGUAGES = 255


def world_columns(places: Sequence[WorldPlace]) -> Table:
    columns = np.zeros(len(places), ELEMENT)
    columns["id"] = [url_id(place.url) for place in places]
    columns["kind"] = [place.kind for place in places]
    columns["lat"], columns["lon"] = [place.lat for place in places], [place.lon for place in places]
    columns["radius"] = [place.radius_km for place in places]
    columns["country"] = [place.country_code or "" for place in places]
    columns["population"] = [population_level(place.population) for place in places]
    columns["languages"] = [min(place.languages, _MOST_LANGUAGES) for place in places]
    columns["flags"] = [traits(place.tags, place.kind) | Trait.WORLD.value for place in places]
    columns["box"] = np.tile(np.c_[columns["lon"], columns["lat"]], 2)
    if drawn := [row for row, place in enumerate(places) if place.wkb]:
        columns["box"][drawn] = shapely.bounds(shapely.from_wkb([places[row].wkb for row in drawn]))
    return columns


def world_references(places: Sequence[WorldPlace]) -> list[tuple[int, int]]:
    """The id of each page and code that stands for a place, with that place's position."""
    return [
        (key, row)
        for row, place in enumerate(places)
        for key in (*references(place.tags, place.kind), *map(url_id, place.same_urls))
    ]


def other_countries(place: WorldPlace) -> list[str]:
    """The countries that it reaches into besides its own, its sovereign, or a claimant."""
    return place.tags["also_in"].split(";") if "also_in" in place.tags else []
