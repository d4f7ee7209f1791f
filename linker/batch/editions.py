"""From what an edition's register says of a place to the gazetteer's entry for it."""

from collections.abc import Sequence

from msgspec.structs import replace

from geolinker.distance import distance_km
from geolinker.documents.formats.registers import BY_REF, BY_REGISTER
from geolinker.documents.model import Cluster, Document, Link
from geolinker.documents.urls import source_of
from geolinker.kinds import LARGE_DIVISIONS, LOCATIONS, kinds
from geolinker.linking.linker import Linker

# How far the editors' point and the gazetteer's may lie apart for one place.
_WIDE_KM, _TOWN_KM, _BUILDING_KM = 300, 5, 0.5
_WIDE = {kind.label for kind in LARGE_DIVISIONS | kinds("region sea")}
_LOCATIONS = {kind.label for kind in LOCATIONS}
_LEAST_CONFIDENCE = 0.5


def with_gazetteer_entries(linker: Linker, documents: Sequence[Document]) -> list[Document]:
    """Give the places that a register or a `ref` decided their entries. The editors' point stays.

    The entry is the one that an `idno` names, or else one of that name at that point.
    """
    decided = [
        cluster
        for document in documents
        for cluster in document.clusters or ()
        if cluster.link and cluster.link.review and cluster.link.review.who in (BY_REGISTER, BY_REF)
    ]
    if not decided:
        return list(documents)
    places = linker.gazetteer.places_by_url({url for cluster in decided for url in _urls(cluster)})
    links: dict[int, Link] = {}  # by the identity of the cluster
    unknown = []
    for cluster in decided:
        place = next((places[url] for url in _urls(cluster) if url in places), None)
        if place:
            entry = Link("MATCH", best_url=place.url, same_urls=list(place.same_urls), place=place.summary())
            links[id(cluster)] = _joined(cluster, replace(entry, lat=place.lat, lon=place.lon))
        elif cluster.near and cluster.names:
            unknown.append(cluster)
    searches = (
        Document("entry", clusters=[Cluster("c1", names=each.names, near=each.near)]) for each in unknown
    )
    for cluster, searched in zip(unknown, linker.link_all(searches), strict=True):
        found = (searched.clusters or [])[0].link
        if found and _is_there(found, cluster):
            links[id(cluster)] = replace(_joined(cluster, found), confidence=found.confidence)
    return [
        replace(
            each,
            clusters=each.clusters and [replace(c, link=links.get(id(c), c.link)) for c in each.clusters],
        )
        for each in documents
    ]


def _urls(cluster: Cluster) -> list[str]:
    return list(filter(None, [cluster.link.best_url, *cluster.link.same_urls])) if cluster.link else []


def _joined(cluster: Cluster, entry: Link) -> Link:
    """The editors' link, with the gazetteer's entry. A URL that the text's own `ref` gives stays first."""
    link = replace(cluster.link or entry, place=entry.place)
    if link.lat is None:
        link.lat, link.lon = entry.lat, entry.lon
    if link.review and link.review.who == BY_REGISTER and entry.best_url:
        link.best_url, link.source = entry.best_url, source_of(entry.best_url)
    urls = dict.fromkeys(filter(None, [*_urls(cluster), entry.best_url, *entry.same_urls]))
    link.same_urls = [url for url in urls if url != link.best_url]
    return link


def _is_there(link: Link, cluster: Cluster) -> bool:
    if link.tag != "MATCH" or link.lat is None or link.lon is None or not (link.place and cluster.near):
        return False
    kind = link.place.kind
    reach = _WIDE_KM if kind in _WIDE else _TOWN_KM if kind in _LOCATIONS else _BUILDING_KM
    is_near = distance_km(link.lat, link.lon, *cluster.near) <= reach
    return bool(is_near) and (link.confidence or 0) >= _LEAST_CONFIDENCE
