"""The gazetteer's places as GeoJSON, and the places around a point."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import shapely

from geolinker.documents.credit import CREDIT
from geolinker.documents.distance import distance_km
from geolinker.documents.model import Candidate, PlaceSummary
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Circle

_SKETCH_STEPS = 2_000  # across a place, which is finer than a screen that shows all of it


class PlaceProperties(msgspec.Struct):
    url: str
    same_urls: list[str]
    lat: float
    lon: float
    place: PlaceSummary
    tags: dict[str, str]


class PlaceFeature(msgspec.Struct, kw_only=True):
    """A GeoJSON feature. Its `id` is the URL that was asked for."""

    type: Literal["Feature"] = "Feature"
    id: str
    properties: PlaceProperties
    geometry: dict[str, Any]
    attribution: str = CREDIT


def features(gazetteer: Gazetteer, urls: Sequence[str], *, sketch: bool = False) -> list[PlaceFeature]:
    """The features of the URLs that the gazetteer has. `sketch` drops detail that a map would not show."""
    with gazetteer.snapshot():
        places = gazetteer.places_by_url(urls)
        ids = [place.id for place in places.values()]
        geometries, tags = gazetteer.geometries(ids), gazetteer.tags(ids)
    return [
        PlaceFeature(
            id=url,
            properties=PlaceProperties(
                place.url, list(place.same_urls), place.lat, place.lon, place.summary(), tags[place.id]
            ),
            geometry=geojson(_sketched(geometries[place.id]) if sketch else geometries[place.id]),
        )
        for url, place in places.items()
    ]


def around(gazetteer: Gazetteer, circle: Circle, limit: int) -> list[Candidate]:
    """The nearest places, as candidates with no score."""
    with gazetteer.snapshot():
        ids = gazetteer.around([circle], limit)[0]["place"].tolist()
        places = gazetteer.places(ids)
    return [
        Candidate(
            place.url,
            same_urls=list(place.same_urls),
            lat=place.lat,
            lon=place.lon,
            reason=f"{distance_km(circle.lat, circle.lon, place.lat, place.lon) * 1000:,.0f} m away",
            place=place.summary(),
        )
        for place in map(places.__getitem__, ids)
    ]


def geojson(geometry: shapely.Geometry) -> dict[str, Any]:
    return msgspec.json.decode(shapely.to_geojson(geometry), type=dict[str, Any])


def _sketched(geometry: shapely.Geometry) -> shapely.Geometry:
    """The largest part sets the detail, since outlying islands would make a place seem huge."""
    bounds = shapely.bounds(shapely.get_parts(shapely.get_parts(geometry)))
    step = (bounds[:, 2:] - bounds[:, :2]).max(initial=0) / _SKETCH_STEPS
    return geometry.simplify(step, preserve_topology=False) or geometry
