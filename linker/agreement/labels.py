"""Links as labels that are equal or not, and the scores of two columns of them."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.scores import Estimate, Sample, Score, ratio
from geolinker.arrays import Floats, Indexes, Mask
from geolinker.documents.model import Link
from geolinker.documents.urls import canonical_url, source_of, urls_of

NEAR_KM = 161  # 100 miles, the usual threshold in toponym resolution

ABSENT = 0  # there is no link
NOT_FOUND = 1  # every greater label is a place


class View(NamedTuple):
    """One way to compare links. With `databases="osm"`, a link to anything else counts as NOT_FOUND."""

    urls: Literal["original", "grouped"]
    databases: Literal["osm", "any"]


ORIGINAL = View("original", "any")
GROUPED = View("grouped", "any")
VIEWS = (View("original", "osm"), ORIGINAL, View("grouped", "osm"), GROUPED)


class LinkScores(msgspec.Struct, frozen=True):
    urls: str
    databases: str
    clusters: int
    in_db: Score
    oo_db: Score
    kappa: Estimate


class Labeller:
    """Numbers links so that two get one number where they agree. PART_OF is part of the label."""

    def __init__(self, groups: UrlGroups) -> None:
        self._groups = groups
        self._numbers: dict[Hashable, int] = {}

    def label(self, links: Sequence[Link | None]) -> dict[View, Indexes]:
        table = np.array([self._labels(link) for link in links], np.int64).reshape(-1, len(VIEWS))
        return dict(zip(VIEWS, table.T, strict=True))

    def agree(self, first: Link, second: Link, view: View) -> bool:
        return self._labels(first)[VIEWS.index(view)] == self._labels(second)[VIEWS.index(view)]

    def _labels(self, link: Link | None) -> tuple[int, ...]:
        if link is None or link.tag == "NOT_FOUND":
            return (NOT_FOUND if link else ABSENT,) * len(VIEWS)
        urls = frozenset(map(canonical_url, urls_of(link)))
        groups = frozenset(map(self._groups.group_of, urls))
        original, grouped = (
            self._numbers.setdefault((link.tag, entries or (link.lat, link.lon)), len(self._numbers) + 2)
            for entries in (urls, groups)
        )
        if any(source_of(url) == "osm" for url in urls):
            return original, original, grouped, grouped
        return NOT_FOUND, original, NOT_FOUND, grouped


def is_only_a_point(link: Link | None) -> bool:
    """Whether it is gold with no URL, which an answer that is near enough matches."""
    return link is not None and link.tag != "NOT_FOUND" and not link.best_url


def score_labels(
    view: View, key: Indexes, response: Indexes, documents: Indexes, sample: Sample
) -> LinkScores:
    """Compare two labels of each cluster. `documents` holds the number of each cluster's document."""
    equal = key == response

    def score(in_key: Mask, in_response: Mask) -> Score:
        columns = (in_key & equal, in_key, in_response & equal, in_response)
        return sample.score(np.column_stack([sample.totals(documents, column) for column in columns]))

    labels = int(max(key.max(initial=0), response.max(initial=0))) + 1

    def kappa(document_weights: Floats) -> float | None:
        weights = document_weights[documents]
        total = weights.sum()
        by_chance = np.bincount(key, weights, labels) @ np.bincount(response, weights, labels)
        return ratio(total * (weights @ equal) - by_chance, total * total - by_chance)

    return LinkScores(
        *view,
        clusters=len(key),
        in_db=score(key > NOT_FOUND, response > NOT_FOUND),
        oo_db=score(key == NOT_FOUND, response == NOT_FOUND),
        kappa=sample.estimate(kappa, len(key)),
    )
