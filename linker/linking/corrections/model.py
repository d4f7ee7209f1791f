"""One correction, and the link that it stands for."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from geolinker.documents.formats.link_checks import LinkCheck, document_check
from geolinker.documents.model import Document, Link, PlaceSummary, Review, Tag
from geolinker.documents.urls import source_of
from geolinker.gazetteer.records import Place

BY_CORRECTIONS = "corrections"
CORRECTED = "corrected"
NOT_A_PLACE = "not a place"


class Answer(NamedTuple):
    tag: Tag
    url: str | None = None
    point: tuple[float, float] | None = None  # latitude, longitude; without it, the gazetteer's
    is_no_place: bool = False

    def link(self, name: str, places: Mapping[str, Place]) -> Link:
        """`places` are the gazetteer's, by URL."""
        reason = f"{CORRECTED}: {NOT_A_PLACE}" if self.is_no_place else CORRECTED
        link = Link(self.tag, confidence=1.0, reason=reason, review=Review(who=BY_CORRECTIONS))
        if self.tag == "NOT_FOUND":
            return link
        link.best_url, link.place = self.url, PlaceSummary(name)
        if place := places.get(self.url or ""):
            link.best_url, link.same_urls, link.place = place.url, list(place.same_urls), place.summary()
            link.lat, link.lon = place.lat, place.lon
        if self.point:
            link.lat, link.lon = self.point
        link.source = source_of(link.best_url) if link.best_url else None
        return link


class Correction(NamedTuple):
    name: str
    answer: Answer
    within: tuple[str, ...] = ()
    document: str | None = None  # the `document_check` of the one where it holds
    replaces: LinkCheck | None = None  # if given, it holds only where the linker gives this answer
    where: str = ""  # the file and line

    def holds_in(self, document: Document) -> bool:
        return self.document is None or self.document == document_check(document.id)

    @property
    def narrowness(self) -> tuple[bool, int, bool]:
        """Of the corrections that hold, the narrowest decides."""
        return self.document is not None, len(self.within), self.replaces is not None


def with_candidate(link: Link) -> Link:
    """A corrected link as a search lists it: its place is the only candidate."""
    return replace(link, candidates=[link.as_candidate()] if link.best_url else [])


def is_corrected(link: Link | None) -> bool:
    return bool(link and link.review and link.review.who == BY_CORRECTIONS)
