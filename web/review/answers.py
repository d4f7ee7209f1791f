"""From a person's answer to a link that stands on its own, whatever later becomes of the gazetteer."""

from urllib.parse import urlsplit

from msgspec.structs import replace

from geolinker.documents.model import Link, Review
from geolinker.documents.urls import canonical_url, is_web_url, source_of
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Place, Point
from geolinker.web.places import PlaceReference, places_at
from geolinker.web.review.actions import Answer

_OSM_SITES = ("openstreetmap.org", "osm.org")


def link_for(answer: Answer, review: Review, shown: Link | None, gazetteer: Gazetteer) -> Link:
    """The link for this answer. `shown` is the cluster's link so far, whose candidates are kept."""
    candidates = shown.candidates if shown else None
    if answer.tag == "NOT_FOUND":
        if answer.url or answer.other_urls:
            raise InputError("NOT_FOUND takes no URL.")
        return Link(tag="NOT_FOUND", candidates=candidates, review=review)
    if not answer.url:
        raise InputError(f"{answer.tag} needs a URL.")
    best = _snapshot(_address(answer.url), answer.point and Point(*answer.point), shown, gazetteer)
    others = [_snapshot(_address(url), None, shown, gazetteer) for url in answer.other_urls]
    _check_distinct([best, *others])
    other_urls = [other.best_url for other in others if other.best_url]
    return replace(best, tag=answer.tag, other_urls=other_urls, candidates=candidates, review=review)


def _address(typed: str) -> str:
    """The URL to store. Other sites' URLs stay as typed, since they may need their exact spelling."""
    as_typed = source_of(typed) == "web" and is_web_url(typed.strip())
    url = typed.strip() if as_typed else canonical_url(typed)
    if not is_web_url(url):
        raise InputError(f"{typed[:100]!r} is not an http or https address.")
    if source_of(url) != "osm" and urlsplit(canonical_url(url)).hostname in _OSM_SITES:
        raise InputError("That OpenStreetMap address shows a map. Use that of a node, way or relation.")
    return url


def with_place(link: Link, place: Place) -> Link:
    """The link with what the gazetteer knows of its URL."""
    group = (place.url, *place.same_urls)
    same_urls = [member for member in group if member != link.best_url] if link.best_url in group else []
    return replace(link, same_urls=same_urls, lat=place.lat, lon=place.lon, place=place.summary())


def _snapshot(url: str, point: Point | None, shown: Link | None, gazetteer: Gazetteer) -> Link:
    """What is known of the place: as the person saw it, else from the gazetteer, else only its URL."""
    if shown and shown.best_url == url and point in (None, (shown.lat, shown.lon)):
        return replace(shown, confidence=None, reason=None)
    link = Link(tag="MATCH", source=source_of(url), best_url=url)
    (place,) = places_at(gazetteer, [PlaceReference(url, point)])
    if place:
        return with_place(link, place)
    for candidate in (shown and shown.candidates) or ():
        if candidate.url == url and point in (None, (candidate.lat, candidate.lon)):
            return replace(link, lat=candidate.lat, lon=candidate.lon, place=candidate.place)
    return link


def _check_distinct(links: list[Link]) -> None:
    seen: set[str] = set()
    for link in links:
        group = {canonical_url(url) for url in (link.best_url, *link.same_urls) if url}
        if group & seen:
            raise InputError("BEST_URL and each of OTHER_URLS must be different places.")
        seen |= group
