"""The gazetteer's shapes, in the form that the map writers ask for."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from geolinker.documents.formats.geofiles import Geometries
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.maps.basemaps import Basemap, View

if TYPE_CHECKING:
    from shapely import Geometry


class _Shapes:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer

    def __call__(self, urls: Collection[str]) -> dict[str, "Geometry"]:
        with self._gazetteer.snapshot():
            places = self._gazetteer.places_by_url(list(urls))
            shapes = self._gazetteer.geometries([place.id for place in places.values()])
        return {url: shapes[place.id] for url, place in places.items() if place.id in shapes}

    def basemap(self, view: View) -> Basemap:
        from geolinker.gazetteer.basemap import basemap

        return basemap(self._gazetteer, view)


def geometries_in(gazetteer: Gazetteer) -> Geometries:
    """The places' shapes by URL. It is also `HasBasemap`, for a page to draw under them."""
    return _Shapes(gazetteer)
