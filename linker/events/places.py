"""The places named beside each event, found and linked by geolinker's own linker."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geolinker.documents.distance import distance_km
from geolinker.documents.model import Document
from geolinker.events.arrays import Array
from geolinker.events.corpus import Article

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

FAR_KM = 100
_LEAST_CONFIDENCE = 0.5
# "in Nicaragua" says where something happened, and "United States forecasters" does not.
_LOCATIVE = re.compile(r"\b(?:in|at|on|off|of|near|over|across|outside)\s(?:the\s)?\Z", re.IGNORECASE)


class Place(NamedTuple):
    url: str
    name: str
    lat: float
    lon: float
    country_code: str | None
    divisions: tuple[str, ...]  # names, smallest first
    kind: str | None = None


def places_of(articles: Sequence[Article], linker: "Linker | None") -> list[list[list[Place]]]:
    """For each mention of each article, the places of its sentence, likeliest first."""
    if linker is None:
        return [[[] for _ in article.mentions or ()] for article in articles]
    documents = linker.link_all(Document(article.id, "en", text=article.text) for article in articles)
    return [_by_mention(article, document) for article, document in zip(articles, documents, strict=True)]


def relations(places: Sequence[Place]) -> tuple[Array, Array, Array]:
    """For every two places: whether they are the same, one holds the other, or they are far apart."""
    same = np.eye(len(places), dtype=bool)
    inside = np.array([[_holds(outer, inner) for outer in places] for inner in places], bool).reshape(
        same.shape
    )
    nested = (inside | inside.T) & ~same
    lat, lon = np.array([(place.lat, place.lon) for place in places]).reshape(-1, 2).T
    return same, nested, (distance_km(lat[:, None], lon[:, None], lat, lon) > FAR_KM) & ~nested


def _holds(outer: Place, inner: Place) -> bool:
    """By name, with the divisions above it, so that Georgia the country does not hold Atlanta."""
    chain = (outer.name, *outer.divisions)
    return outer.country_code == inner.country_code and inner.divisions[-len(chain) :] == chain


def _by_mention(article: Article, document: Document) -> list[list[Place]]:
    named = sorted(_named_places(document), key=itemgetter(0))
    places = []
    for start, end in article.mentions or ():
        before, _, after = article.context(start, end)
        first, last = (
            bisect_left(named, at, key=itemgetter(0)) for at in (start - len(before), end + len(after))
        )
        ranked = sorted(
            (not _LOCATIVE.search(article.text, max(offset - 12, 0), offset), abs(offset - start), at)
            for at, (offset, _) in enumerate(named[first:last], first)
        )
        places.append([named[at][1] for *_, at in ranked])
    return places


def _named_places(document: Document) -> Iterator[tuple[int, Place]]:
    mentions = document.mentions_by_id()
    for cluster in document.clusters or ():
        link = cluster.link
        if not (link and link.best_url and link.place) or link.lat is None or link.lon is None:
            continue
        if (link.confidence or 0) >= _LEAST_CONFIDENCE:
            about = link.place
            place = Place(
                link.best_url,
                about.name or "",
                link.lat,
                link.lon,
                about.country_code,
                tuple(about.divisions),
                about.kind,
            )
            yield from ((mentions[id].start or 0, place) for id in cluster.mentions)
