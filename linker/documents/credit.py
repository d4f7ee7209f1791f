"""The credits that go with every export, for the sources whose data it holds."""

from collections.abc import Iterable, Set

from msgspec.structs import replace

from geolinker.documents.model import Document, Link, Source
from geolinker.documents.urls import source_of

COPYRIGHT_URL = "https://www.openstreetmap.org/copyright"
CREDIT = f"© OpenStreetMap contributors, under the Open Database License (ODbL): {COPYRIGHT_URL}"
WORLD_CREDIT = (
    "World places from GeoNames (CC BY 4.0, https://www.geonames.org), Natural Earth, Unicode CLDR,"
    " mledoze/countries (ODbL) and airportsdata"
)
ALL_CREDITS = f"{CREDIT}. {WORLD_CREDIT}"

_WORLD_SOURCES = ("geonames", "wikidata", "wikipedia")


def credit_for(links: Iterable[Link | None]) -> str | None:
    """The credits of the sources that these links and their candidates draw on, if they draw on any."""
    sources: set[Source | None] = set()
    for link in filter(None, links):
        others = [*link.other_urls, *(candidate.url for candidate in link.candidates or ())]
        sources.update([link.source, *map(source_of, others)])
    return _credit_for_sources(sources)


def credit_for_urls(urls: Iterable[str]) -> str | None:
    return _credit_for_sources(set(map(source_of, urls)))


def _credit_for_sources(sources: Set[Source | None]) -> str | None:
    has_world = not sources.isdisjoint(_WORLD_SOURCES)
    if "osm" in sources:
        return ALL_CREDITS if has_world else CREDIT
    return WORLD_CREDIT if has_world else None


def credited(document: Document) -> Document:
    """The document with its credits as its `attribution`. One that is the user's own stays."""
    extra = dict(document.extra)
    if extra.get("attribution") in (CREDIT, WORLD_CREDIT, ALL_CREDITS):
        del extra["attribution"]
    credit = credit_for(cluster.link for cluster in document.clusters or ())
    return replace(document, extra={"attribution": credit} | extra if credit else extra)
