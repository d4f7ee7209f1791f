"""The gazetteer's places as GeoJSON, and the places around a point."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
import shapely

from geolinker.distance import distance_km
from geolinker.documents.credit import credit_for_urls
from geolinker.documents.model import Candidate, PlaceSummary
from geolinker.documents.urls import source_of
from geolinker.gazetteer.basemap import credit_of, geojson
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Circle, Place, Point

_SKETCH_STEPS = 2_000  # across a place, which is finer than a screen that shows all of it
_SAME_POINT_KM = 0.01
_MOST_AT_A_POINT = 100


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
    attribution: str


class PlaceReference(NamedTuple):
    url: str
    point: Point | None = None  # tells apart a user's own places that share the URL


def places_at(gazetteer: Gazetteer, references: Sequence[PlaceReference]) -> list[Place | None]:
    """For each reference, the place with its URL. Of several, the one at its point."""
    with gazetteer.snapshot():
        by_url = gazetteer.places_by_url(url for url, _ in references)
        return [by_url.get(url) or (point and _branch_at(gazetteer, url, point)) for url, point in references]


def _branch_at(gazetteer: Gazetteer, url: str, point: Point) -> Place | None:
    """Of a user's own places that share a web site, the one at this point."""
    if source_of(url) != "web":
        return None
    there = gazetteer.around([Circle(*point, _SAME_POINT_KM)], _MOST_AT_A_POINT)[0]["place"].tolist()
    places = gazetteer.places(there)
    return next((places[id] for id in there if places[id].url == url), None)


def attribution_of(gazetteer: Gazetteer, urls: Iterable[str]) -> str:
    """The credits of the sources of these entries, or else those of the whole gazetteer."""
    return credit_for_urls(urls) or credit_of(gazetteer)


def features(
    gazetteer: Gazetteer, references: Sequence[PlaceReference], *, sketch: bool = False
) -> list[PlaceFeature]:
    """The features of those that the gazetteer has. `sketch` drops detail that a map would not show."""
    with gazetteer.snapshot():
        found = zip(references, places_at(gazetteer, references), strict=True)
        places = dict.fromkeys((url, place) for (url, _), place in found if place)
        ids = [place.id for _, place in places]
        geometries, tags = gazetteer.geometries(ids), gazetteer.tags(ids)
    return [
        PlaceFeature(
            id=url,
            properties=PlaceProperties(
                place.url, list(place.same_urls), place.lat, place.lon, place.summary(), tags[place.id]
            ),
            geometry=geojson(_sketched(geometries[place.id]) if sketch else geometries[place.id]),
            attribution=attribution_of(gazetteer, [place.url]),
        )
        for url, place in places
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


def _sketched(geometry: shapely.Geometry) -> shapely.Geometry:
    """The largest part sets the detail, since outlying islands would make a place seem huge."""
    bounds = shapely.bounds(shapely.get_parts(shapely.get_parts(geometry)))
    step = (bounds[:, 2:] - bounds[:, :2]).max(initial=0) / _SKETCH_STEPS
    return geometry.simplify(step, preserve_topology=False) or geometry
