"""Which clusters to look up outside, and which hit, if any, to believe."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from geolinker.distance import distance_km
from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary, merged_type
from geolinker.documents.urls import source_of
from geolinker.gazetteer.records import Circle, Place, Point
from geolinker.kinds import kinds
from geolinker.linking.fallback.mediawiki import MediaWiki
from geolinker.linking.fallback.wikidata import Hit, search_wikidata
from geolinker.linking.fallback.wikipedia import search_wikipedia
from geolinker.linking.geometry import point_entry, radius_km
from geolinker.linking.queries import UNIDENTIFIED
from geolinker.mentions.clustering.naming import cluster_names
from geolinker.mentions.languages.language import language_code
from geolinker.names.parsing import parse_name

if TYPE_CHECKING:
    from geolinker.gazetteer.gazetteer import Gazetteer

# Whether the cluster may lie at this latitude and longitude.
Allowed = Callable[[Cluster, float, float], bool]

NEAR_KM = 100  # from one of the document's places
WIDELY_KNOWN = 50  # articles: such a place is mentioned from anywhere
_WIDE_DIVISIONS = kinds("country state county")
_MOST_NAMES = 3
_LONGEST_NAME = 100  # characters; anything longer is a piece of the text, which must not be sent
_ANCHOR_CONFIDENCE = 0.5
_HIGHEST_CONFIDENCE = 0.8
_HALF_WEIGHT_KM, _FAR_KM = 10, 1000  # from the document's places; beyond the second, all are alike
_BEYOND_EXTRACTS_RATIO = 5  # how many times less likely a hit is outside the loaded area
_PLAUSIBLE_RATIO = 5  # a rival that is no more times less likely than the best is listed
_MOST_OTHER_URLS = 2
_LANGUAGE = re.compile("[a-z]{2}")  # it becomes part of a host name
_LANGUAGE_OF_SCRIPT = {
    "ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "zh": "[\u4e00-\u9fff]", "ru": "[\u0400-\u04ff]",
    "ar": "[\u0600-\u06ff]", "he": "[\u0590-\u05ff]", "el": "[\u0370-\u03ff]", "th": "[\u0e00-\u0e7f]",
    "hi": "[\u0900-\u097f]",
}  # fmt: skip


class _Option(NamedTuple):
    weight: float
    link: Link


class WikidataFallback:
    """Looks names up in Wikidata and then Wikipedia. It sends out names, and nothing else of a document.

    Threads may share it. An outage raises ServiceError. `interactive` says that a person is waiting.
    """

    def __init__(self, *, interactive: bool = False) -> None:
        self._api = MediaWiki(interactive=interactive)

    def close(self) -> None:
        self._api.close()

    def resolve(
        self,
        document: Document,
        gazetteer: "Gazetteer",
        allowed: Allowed | None = None,
        near: tuple[float, float] | None = None,
    ) -> Document:
        """Replace the unreviewed NOT_FOUND and PART_OF links of named clusters whose place is found.

        `near` is a latitude and longitude that counts as one more of the document's places.
        """
        if not document.clusters:
            return document
        judge = _Judge(document, gazetteer, allowed, Point(*near) if near else None)
        mentions = document.mentions_by_id()
        clusters = []
        for cluster in document.clusters:
            members = [mentions[member] for member in cluster.mentions]
            searches = self._searches(_names_to_send(document, cluster, members), document)
            links = (judge.best_link(cluster, members, hits) for hits in searches)
            link = next(filter(None, links), None)
            clusters.append(msgspec.structs.replace(cluster, link=link) if link else cluster)
        return msgspec.structs.replace(document, clusters=clusters)

    def _searches(self, names: list[str], document: Document) -> Iterator[list[Hit]]:
        for search in (search_wikidata, search_wikipedia):
            for name in names:
                for language in _languages(name, document):
                    yield search(self._api, name, language)


def _names_to_send(document: Document, cluster: Cluster, members: list[Mention]) -> list[str]:
    link = cluster.link
    if not link or link.review or link.tag == "MATCH" or (link.reason or "").startswith(UNIDENTIFIED):
        return []
    if members and not any(mention.is_name for mention in members):
        return []
    names = cluster.names or cluster_names(document, [mention for mention in members if mention.is_name])
    return list(filter(_is_proper_name, names))[:_MOST_NAMES]


def _is_proper_name(name: str) -> bool:
    """A street address can be someone's home, and no encyclopaedia has it anyway."""
    parsed = parse_name(name)
    return (
        len(name) <= _LONGEST_NAME
        and parsed.head is not None
        and not (parsed.is_generic or parsed.is_address)
    )


def _languages(name: str, document: Document) -> list[str]:
    if stated := _LANGUAGE.fullmatch(language_code(document.lang) or ""):
        return [stated[0]]
    found = next((code for code, script in _LANGUAGE_OF_SCRIPT.items() if re.search(script, name)), "en")
    return ["ja", "zh"] if found == "zh" else [found]  # both write names in Han characters alone


class _Judge:
    """Weighs hits against what one document says of where it is."""

    def __init__(
        self, document: Document, gazetteer: "Gazetteer", allowed: Allowed | None, near: Point | None
    ) -> None:
        self._gazetteer = gazetteer
        self._allowed = allowed
        links = [cluster.link for cluster in document.clusters or () if cluster.link]
        trusted = [
            link for link in links if not link.is_suggestion or (link.confidence or 0) >= _ANCHOR_CONFIDENCE
        ]
        self._radii = _radii(gazetteer, [link.best_url for link in links if link.best_url])
        self._anchors = self._areas(trusted) + ([Circle(*near, 0)] if near else [])

    def _areas(self, links: list[Link]) -> list[Circle]:
        located = ((link.best_url or "", _point_of(link)) for link in links)
        return [Circle(*point, self._radii.get(url, 0)) for url, point in located if point]

    def best_link(self, cluster: Cluster, members: list[Mention], hits: list[Hit]) -> Link | None:
        is_settlement_possible = (cluster.type or merged_type(members)) not in ("FAC", "LINE")
        hits = [hit for hit in hits if not hit.is_other and (is_settlement_possible or not hit.is_populated)]
        places = self._gazetteer.places_by_url([url for hit in hits for url in (hit.url, *hit.aliases)])
        options: dict[str | None, _Option] = {}
        for hit in hits:
            place = next((places[url] for url in (hit.url, *hit.aliases) if url in places), None)
            link = _link_to(hit, place)
            if weight := self._weight(cluster, link, hit):
                options.setdefault(link.best_url, _Option(weight, link))
        if not options:
            return None
        best, *others = sorted(options.values(), key=lambda option: -option.weight)
        share = best.weight / sum(option.weight for option in options.values())
        best.link.confidence = round(_HIGHEST_CONFIDENCE * share, 3)
        plausible = (
            option.link.best_url
            for option in others[:_MOST_OTHER_URLS]
            if option.weight >= best.weight / _PLAUSIBLE_RATIO
        )
        best.link.other_urls = list(filter(None, plausible))
        best.link.candidates = cluster.link.candidates if cluster.link else None
        return best.link

    def _weight(self, cluster: Cluster, link: Link, hit: Hit) -> float:
        """How likely the hit is, beside its namesakes: 0 if it is no place or does not fit."""
        point = _point_of(link)
        if point is None or (self._allowed and not self._allowed(cluster, *point)):
            return 0
        weight = 1.0 + hit.articles
        if cluster.link and cluster.link.tag == "PART_OF":
            container = self._areas([cluster.link])
            is_inside = container and _nearest_km(point, container) <= NEAR_KM
            return weight if is_inside and not _is_same_place(link, cluster.link) else 0
        anchors = [Circle(*cluster.near, 0)] if cluster.near else self._anchors
        if not anchors:
            extent = self._gazetteer.extent
            return (
                weight
                if not extent or extent.holds(point_entry(*point))[0]
                else weight / _BEYOND_EXTRACTS_RATIO
            )
        distance = _nearest_km(point, anchors)
        if distance > NEAR_KM and hit.articles < WIDELY_KNOWN:
            return 0
        return weight / (1 + min(distance, _FAR_KM) / _HALF_WEIGHT_KM)


def _link_to(hit: Hit, place: Place | None) -> Link:
    found_in = "Wikidata" if source_of(hit.url) == "wikidata" else "Wikipedia"
    about = f": {hit.description}" if hit.description else ""
    if place:
        return Link(
            "MATCH",
            source_of(place.url),
            place.url,
            same_urls=list(place.same_urls),
            lat=place.lat,
            lon=place.lon,
            reason=f"{found_in} knows this entry by the name{about}",
            place=place.summary(),
        )
    lat, lon = hit.point or (None, None)
    reason = f"not in the gazetteer; {found_in} has a place of the name{about}"
    summary = PlaceSummary(hit.name, wikidata=hit.item)
    return Link("MATCH", source_of(hit.url), hit.url, lat=lat, lon=lon, reason=reason, place=summary)


def _is_same_place(first: Link, second: Link) -> bool:
    item, other = (link.place.wikidata if link.place else None for link in (first, second))
    return first.best_url == second.best_url or (item is not None and item == other)


def _point_of(link: Link) -> Point | None:
    return None if link.lat is None or link.lon is None else Point(link.lat, link.lon)


def _radii(gazetteer: "Gazetteer", urls: list[str]) -> dict[str, float]:
    """How far each of these that is a country, state or county reaches from its point, in km."""
    with gazetteer.snapshot():
        large = {url: p.id for url, p in gazetteer.places_by_url(urls).items() if p.kind in _WIDE_DIVISIONS}
        radii = radius_km(gazetteer.main_entries(list(large.values())))
    return dict(zip(large, radii.tolist(), strict=True))


def _nearest_km(point: Point, areas: list[Circle]) -> float:
    lat, lon, reach = np.array([(area.lat, area.lon, area.km) for area in areas]).T
    return float((distance_km(*point, lat, lon) - reach).clip(0).min())
