"""Turn a ranking into links."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import Floats, best_in_groups, is_first, reduce_runs
from geolinker.documents.model import Candidate, Link, Tag
from geolinker.documents.urls import source_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Place
from geolinker.linking.geometry import radius_m
from geolinker.linking.queries import UNIDENTIFIED, Queries, Query
from geolinker.linking.ranking import Ranking
from geolinker.linking.reasons import explain

_MOST_OTHER_URLS = 2
_POSSIBLE = 0.05  # the probability from which a rival is listed among the other URLs
LEAST_NOT_FOUND = 0.5  # from here, it outweighs all candidates together
# Among many namesakes none is likely, yet one of them is meant, so to beat the best alone it must reach this.
_CONTENDING_NOT_FOUND = 0.3
_HIGHEST_CONFIDENCE = 0.999


class Absence(StrEnum):
    """Why nothing was found. For each, a ranker knows how often the place was there all the same."""

    NO_NAME = UNIDENTIFIED
    NO_CANDIDATE = "no candidate"
    NO_FIT = "candidates that do not fit"

    @classmethod
    def of(cls, query: Query, has_candidates: bool) -> "Absence":
        if all(name.is_generic for name in query.parsed):
            return cls.NO_NAME
        return cls.NO_FIT if has_candidates else cls.NO_CANDIDATE


class _Choice(NamedTuple):
    place: Place
    tag: Tag
    probability: float
    reason: str
    radius_m: float


class _Doubt(NamedTuple):
    is_place: float
    not_found: float  # if it is a place
    has_candidates: bool


def decide(
    gazetteer: Gazetteer,
    queries: Queries,
    ranking: Ranking,
    is_place: Floats,
    miss_rates: Mapping[str, float],
    candidates: int,
) -> Iterator[Link]:
    """A link for each query, listing up to `candidates` of its candidates.

    `is_place` is the probability that each query's words name a place, which the ranking takes for granted.
    """
    owners = ranking.candidates.queries
    probability = ranking.probability * is_place[owners]
    counts = np.bincount(owners, minlength=len(queries))
    contending = np.maximum(reduce_runs(np.maximum, probability, counts), _CONTENDING_NOT_FOUND)
    contending[queries.traits["mentions"] == 0] = LEAST_NOT_FOUND  # a cell is there to be placed
    is_found = 1 - is_place * (1 - ranking.not_found) < np.minimum(contending, LEAST_NOT_FOUND)
    rows = best_in_groups(owners, ranking.probability, max(candidates, 1 + _MOST_OTHER_URLS))
    if not candidates:
        rows = rows[is_found[owners[rows]] & (is_first(owners[rows]) | (probability[rows] >= _POSSIBLE))]

    ids = ranking.candidates.entries["place"][rows].tolist()
    places = _as_called(gazetteer, ids, [queries.items[owner].language for owner in owners[rows].tolist()])
    columns = (
        places,
        ranking.candidates.is_part_of[rows].tolist(),
        probability[rows].tolist(),
        explain(ranking, rows),
        radius_m(ranking.candidates.entries[rows]),
    )
    choices = [
        _Choice(place, "PART_OF" if is_part else "MATCH", chance, reason, radius)
        for place, is_part, chance, reason, radius in zip(*columns, strict=True)
    ]
    bounds = pairwise(owners[rows].searchsorted(np.arange(len(queries) + 1)).tolist())
    doubts = map(_Doubt, is_place.tolist(), ranking.not_found.tolist(), (counts > 0).tolist())
    for query, (start, end), has_answer, doubt in zip(queries.items, bounds, is_found, doubts, strict=True):
        link = _found(choices[start:end]) if has_answer else _not_found(query, doubt, miss_rates)
        if candidates:
            link.candidates = [_candidate(choice) for choice in choices[start:end][:candidates]]
        yield link


def _as_called(gazetteer: Gazetteer, ids: Sequence[int], languages: Sequence[str]) -> list[Place]:
    """Each place, under its name in the language beside it where it has one."""
    places = gazetteer.places(ids)
    wanted = list(zip(ids, languages, strict=True))
    names = {
        language: gazetteer.names_in(language, {place for place, its in wanted if its == language})
        for language in set(languages) - {""}
    }
    return [
        replace(places[place], name=name)
        if language and (name := names[language].get(place))
        else places[place]
        for place, language in wanted
    ]


def _found(choices: list[_Choice]) -> Link:
    best, *rivals = choices
    place = best.place
    others = [
        other.place.url
        for other in rivals[:_MOST_OTHER_URLS]
        if other.probability >= _POSSIBLE and other.tag == best.tag and other.place.url != place.url
    ]
    return Link(
        best.tag,
        source_of(place.url),
        place.url,
        other_urls=list(dict.fromkeys(others)),
        same_urls=list(place.same_urls),
        lat=place.lat,
        lon=place.lon,
        radius_m=best.radius_m,
        confidence=_rounded(best.probability),
        reason=best.reason,
        place=place.summary(),
    )


def _not_found(query: Query, doubt: _Doubt, miss_rates: Mapping[str, float]) -> Link:
    absence = Absence.of(query, doubt.has_candidates)
    is_there = 1 - doubt.not_found * (1 - miss_rates[absence])
    is_doubted = doubt.not_found < min(1 - doubt.is_place, LEAST_NOT_FOUND)
    reason = query.obstacle or ("the words may not name a place" if is_doubted else absence.value)
    return Link("NOT_FOUND", confidence=_rounded(1 - doubt.is_place * is_there), reason=reason)


def _candidate(choice: _Choice) -> Candidate:
    place = choice.place
    return Candidate(
        url=place.url,
        score=_rounded(choice.probability),
        tag=choice.tag,
        same_urls=list(place.same_urls),
        lat=place.lat,
        lon=place.lon,
        reason=choice.reason,
        place=place.summary(),
    )


def _rounded(probability: float) -> float:
    return min(round(probability, 3), _HIGHEST_CONFIDENCE)
