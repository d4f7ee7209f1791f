"""The spots that a cell may mean, and the link that they come to."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from geolinker.distance import distance_km
from geolinker.documents.model import Link
from geolinker.documents.urls import source_of
from geolinker.gazetteer.records import Entries, Place
from geolinker.linking.geometry import as_radius

# How sure a site is, if it has no rival.
CONFIRMED = 0.98  # a town, a postcode or a limit bears it out
UNCONFIRMED = 0.9  # the cell names no place around it
NEARBY = 0.7  # it is only near the place that the cell names
DOUBTED = 0.45  # the cell names a place that the gazetteer lacks

_HINT_KM = 0.3  # nearer than about this, a hint favours no site
_MOST_OTHER_URLS = 2


class Site(NamedTuple):
    link: Link
    certainty: float
    weight: float = 1.0  # against its rivals


def pull_of(hint: Entries | None, lat: float, lon: float) -> float:
    """What a hint multiplies a site's weight by."""
    if hint is None:
        return 1.0
    return float(1 / (_HINT_KM + distance_km(lat, lon, hint["lat"], hint["lon"])[0]) ** 2)


def with_shares(sites: Sequence[Site], unlisted_weight: float = 0) -> list[Link]:
    """Their links, the likeliest first, each with its probability as its confidence."""
    total = sum(site.weight for site in sites) + unlisted_weight
    for site in sites:
        site.link.confidence = round(site.certainty * site.weight / total, 3)
    return sorted((site.link for site in sites), key=lambda link: -(link.confidence or 0))


def part_of(place: Place, lat: float, lon: float, metres: float, reason: str) -> Link:
    return Link(
        "PART_OF",
        source_of(place.url),
        place.url,
        same_urls=list(place.same_urls),
        lat=round(lat, 7),
        lon=round(lon, 7),
        radius_m=as_radius(metres),
        reason=reason,
        place=place.summary(),
    )


def answer(links: Sequence[Link], is_place: float, candidates: int, *, has_rivals: bool = True) -> Link:
    """The first link, with the others as its alternatives. `is_place` is that the words name any place."""
    links = [replace(link, confidence=round((link.confidence or 0) * is_place, 3)) for link in links]
    best = links[0]
    if candidates:
        best.candidates = [link.as_candidate() for link in links[:candidates]]
    rivals = [link.best_url for link in links[1:] if link.tag == best.tag and has_rivals]
    others = (url for url in (*best.other_urls, *rivals) if url and url != best.best_url)
    best.other_urls = list(dict.fromkeys(others))[:_MOST_OTHER_URLS]
    return best
