"""Turn a ranking into links."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geolinker.arrays import best_in_groups
from geolinker.documents.model import Candidate, Link, Source, Tag
from geolinker.documents.urls import source_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Place
from geolinker.linking.queries import UNIDENTIFIED, Queries, Query
from geolinker.linking.ranking import Ranking
from geolinker.linking.reasons import explain

_MOST_OTHER_URLS = 2
_POSSIBLE = 0.05
# Among many namesakes none is likely, yet one of them is meant, so NOT_FOUND has to outweigh them all.
_LEAST_NOT_FOUND = 0.5
# Where no candidate was found, the ranker has no say. A name may still be mapped under other words.
_SURE_WITHOUT_CANDIDATES = 0.95
_SURE_WITHOUT_NAME = 0.97
_OSM = "https://www.openstreetmap.org/"


class _Choice(NamedTuple):
    place: Place
    tag: Tag
    probability: float
    reason: str


def decide(gazetteer: Gazetteer, queries: Queries, ranking: Ranking, candidates: int) -> Iterator[Link]:
    """A link for each query, listing up to `candidates` of its candidates."""
    owners, probability = ranking.candidates.queries, ranking.probability
    rows = best_in_groups(owners, probability, max(candidates, 1 + _MOST_OTHER_URLS))
    has_candidates = np.bincount(owners, minlength=len(queries)) > 0
    if not candidates:
        leads = np.diff(owners[rows], prepend=-1) > 0
        is_open = ranking.not_found[owners[rows]] < _LEAST_NOT_FOUND
        rows = rows[is_open & (leads | (probability[rows] >= _POSSIBLE))]

    ids = ranking.candidates.entries["place"][rows].tolist()
    places = gazetteer.places(ids)
    columns = (
        ids,
        ranking.candidates.is_part_of[rows].tolist(),
        probability[rows].tolist(),
        explain(ranking, rows),
    )
    choices = [
        _Choice(places[place], "PART_OF" if is_part else "MATCH", chance, reason)
        for place, is_part, chance, reason in zip(*columns, strict=True)
    ]
    bounds = pairwise(owners[rows].searchsorted(np.arange(len(queries) + 1)).tolist())
    for query, (start, end), not_found, any_found in zip(
        queries.items, bounds, ranking.not_found.tolist(), has_candidates.tolist(), strict=True
    ):
        own = choices[start:end]
        link = _found(own) if not_found < _LEAST_NOT_FOUND else _not_found(query, not_found, any_found)
        if candidates:
            link.candidates = [_candidate(choice) for choice in own[:candidates]]
        yield link


def _found(choices: list[_Choice]) -> Link:
    place, tag, probability, reason = choices[0]
    source: Source = "osm" if place.url.startswith(_OSM) else source_of(place.url)
    others = [
        other.place.url
        for other in choices[1 : 1 + _MOST_OTHER_URLS]
        if other.probability >= _POSSIBLE and other.tag == tag
    ]
    return Link(
        tag,
        source,
        place.url,
        other_urls=others,
        same_urls=list(place.same_urls),
        lat=place.lat,
        lon=place.lon,
        confidence=_rounded(probability),
        reason=reason,
        place=place.summary(),
    )


def _not_found(query: Query, probability: float, has_candidates: bool) -> Link:
    if query.obstacle:
        return Link("NOT_FOUND", confidence=_SURE_WITHOUT_NAME, reason=query.obstacle)
    if all(name.is_generic for name in query.parsed):
        return Link(
            "NOT_FOUND",
            confidence=_rounded(probability * _SURE_WITHOUT_NAME),
            reason=UNIDENTIFIED,
        )
    reason = "candidates that do not fit" if has_candidates else "no candidate"
    return Link("NOT_FOUND", confidence=_rounded(probability * _SURE_WITHOUT_CANDIDATES), reason=reason)


def _candidate(choice: _Choice) -> Candidate:
    place, tag, probability, reason = choice
    return Candidate(
        place.url,
        _rounded(probability),
        tag,
        list(place.same_urls),
        place.lat,
        place.lon,
        reason,
        place.summary(),
    )


def _rounded(probability: float) -> float:
    return min(round(probability, 3), 0.999)
