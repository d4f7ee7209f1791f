"""The world's places as the columns that an ingest computes with."""

from collections.abc import Sequence

import numpy as np
import shapely

from geolinker.arrays import joined
from geolinker.gazetteer.ids import url_id
from geolinker.gazetteer.records import Trait, population_level
from geolinker.ingest.elements import ELEMENT, REFERENCE, Table
from geolinker.ingest.reading.tags import MOST_LANGUAGES, references, traits, wikidata_items
from geolinker.ingest.world.places import WorldPlace
from geolinker.names.columns import TagTable


def world_columns(places: Sequence[WorldPlace], tags: TagTable) -> Table:
    columns = np.zeros(len(places), ELEMENT)
    columns["id"] = [url_id(place.url) for place in places]
    columns["kind"] = [place.kind for place in places]
    columns["radius"] = [place.radius_km for place in places]
    columns["country"] = [place.country_code or "" for place in places]
    columns["population"] = [population_level(place.population) for place in places]
    columns["languages"] = [min(place.languages, MOST_LANGUAGES) for place in places]
    columns["flags"] = traits(tags, columns["kind"]) | Trait.WORLD.value
    columns["wikidata"] = wikidata_items(tags)[1]
    locate(columns, places)
    return columns


def locate(columns: Table, places: Sequence[WorldPlace]) -> None:
    columns["lat"], columns["lon"] = [place.lat for place in places], [place.lon for place in places]
    columns["box"] = np.tile(np.c_[columns["lon"], columns["lat"]], 2)
    if drawn := [row for row, place in enumerate(places) if place.wkb]:
        columns["box"][drawn] = shapely.bounds(shapely.from_wkb([places[row].wkb for row in drawn]))


def world_references(places: Sequence[WorldPlace], tags: TagTable) -> Table:
    """The id of each page and code that stands for a place, with that place's position."""
    by_tags = references(tags, np.array([place.kind for place in places], np.uint8))
    by_urls = [(url_id(url), row) for row, place in enumerate(places) for url in place.same_urls]
    return joined([by_tags, np.array(by_urls, REFERENCE)], REFERENCE)


def other_countries(place: WorldPlace) -> list[str]:
    """The countries that it reaches into besides its own, its sovereign, or a claimant."""
    return place.tags["also_in"].split(";") if "also_in" in place.tags else []
