"""The gazetteer's shapes, in the form that the map writers ask for."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from geolinker.documents.geofiles import Geometries
from geolinker.gazetteer.gazetteer import Gazetteer

if TYPE_CHECKING:
    from shapely import Geometry


def geometries_in(gazetteer: Gazetteer) -> Geometries:
    def by_url(urls: Collection[str]) -> dict[str, "Geometry"]:
        with gazetteer.snapshot():
            places = gazetteer.places_by_url(list(urls))
            shapes = gazetteer.geometries([place.id for place in places.values()])
        return {url: shapes[place.id] for url, place in places.items() if place.id in shapes}

    return by_url
