"""Give a radius to the links that no ranking made: those of corrections and of the fallback."""

from collections.abc import Sequence

from geolinker.documents.model import Document
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.corrections import is_corrected
from geolinker.linking.geometry import radius_m

_BARE_POINT_M = 1000.0  # for a place of which only a point is known, and not even its kind
_GIVEN_POINT_M = 10.0  # for a point that a person gave


def with_radii(gazetteer: Gazetteer, documents: Sequence[Document]) -> list[Document]:
    """The same documents. A link that a person reviewed stays as it is."""
    links = [
        link
        for document in documents
        for cluster in document.clusters or ()
        if (link := cluster.link) and link.lat is not None and link.radius_m is None
        if not link.review or is_corrected(link)
    ]
    with gazetteer.snapshot():
        places = gazetteer.places_by_url({link.best_url for link in links if link.best_url})
        entries = gazetteer.main_entries([place.id for place in places.values()])
    radii = dict(zip(places, radius_m(entries), strict=True))
    for link in links:
        place = places.get(link.best_url or "")
        if place and (place.lat, place.lon) == (link.lat, link.lon):
            link.radius_m = radii[link.best_url or ""]
        else:
            link.radius_m = _GIVEN_POINT_M if link.review else _BARE_POINT_M
    return list(documents)
