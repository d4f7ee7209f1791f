"""Turn gold links into lists of candidates with the right ones marked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, Indexes, Mask, Records, starts_of
from geolinker.documents.model import Document, Link
from geolinker.documents.urls import urls_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.linking.areas import AreaFinder
from geolinker.linking.candidates import Candidates
from geolinker.linking.decision import LEAST_NOT_FOUND, Absence
from geolinker.linking.geometry import between, point_entry, positions, radius_km
from geolinker.linking.linker import in_batches
from geolinker.linking.queries import Scope, build_queries
from geolinker.linking.ranker import Ranker, feature_matrix
from geolinker.linking.ranking import rank

_NEAR_ENOUGH_KM = 25
ABSENCE = np.dtype([("reason", "u1"), ("was_missed", "?"), ("weight", "f4")])


class Examples(NamedTuple):
    """One example for each gold cluster that has candidates. Where none is right, NOT_FOUND is."""

    features: Floats  # a row a candidate
    is_right: Mask
    counts: Indexes  # candidates in each example
    weights: Floats
    absences: Records  # an ABSENCE for each gold cluster that was not found, with or without candidates

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls._make(np.concatenate(columns) for columns in zip(*parts, strict=True))


def gather_examples(
    documents: Iterable[Document],
    gazetteer: Gazetteer,
    ranker: Ranker,
    weight: float = 1,
    *,
    is_whole_truth: bool = False,
) -> list[Examples]:
    """Link the documents without their links, and see what the ranker is shown in its last round.

    Links that geolinker suggested and nobody reviewed teach nothing, and are left out. NOT_FOUND in gold
    says that the loaded OSM lacks the place, and nothing of the world, unless `is_whole_truth`.
    """
    finder = AreaFinder(gazetteer)
    with gazetteer.snapshot():
        return [
            _examples(batch, gazetteer, finder, ranker, weight, is_whole_truth)
            for batch in in_batches(documents)
        ]


def _examples(
    documents: list[Document],
    gazetteer: Gazetteer,
    finder: AreaFinder,
    ranker: Ranker,
    weight: float,
    is_whole_truth: bool,
) -> Examples:
    queries = build_queries([document.without_links() for document in documents], gazetteer, finder, Scope())
    *_, ranking = rank(gazetteer, ranker, queries)
    candidates = ranking.candidates
    counts = np.bincount(candidates.queries, minlength=len(queries))
    starts = starts_of(counts)
    gold = {
        number: cluster.link
        for document, first in zip(documents, queries.firsts, strict=True)
        for number, cluster in enumerate(document.clusters or (), first)
        if cluster.link and not cluster.link.is_suggestion
    }
    places = gazetteer.places_by_url(url for link in gold.values() for url in urls_of(link) + link.same_urls)
    is_right, is_taught = np.zeros((2, len(candidates)), bool)
    absences = []
    for number, link in gold.items():
        rows = np.arange(starts[number], starts[number] + counts[number])
        ids = [places[url].id for url in urls_of(link) + link.same_urls if url in places]
        is_right[rows], is_taught[rows] = _right_ones(candidates[rows], link, ids), True
        if not is_whole_truth and not _is_settled_for_the_world(link, ids):
            is_taught[rows] = is_right[rows] | ~has_trait(candidates.entries[rows], Trait.WORLD)
        if (
            ranking.not_found[number] >= LEAST_NOT_FOUND
            and not is_right[rows].any()
            and (ids or link.lat is None)
        ):
            reason = Absence.of(queries.items[number], bool(len(rows)))
            absences.append((list(Absence).index(reason), bool(ids), weight))
    counts = np.bincount(candidates.queries[is_taught], minlength=len(queries))
    features = feature_matrix(ranking.features, ranker.inputs, len(candidates)).T[is_taught]
    return Examples(
        features=features.astype(np.float16),
        is_right=is_right[is_taught],
        counts=counts[counts > 0],
        weights=np.full(np.count_nonzero(counts), weight),
        absences=np.array(absences, ABSENCE),
    )


def miss_rates(examples: Examples) -> dict[str, float]:
    """For each reason of NOT_FOUND, how often the gazetteer had the place, though it was no candidate."""
    absences = examples.absences
    missed, total = (
        np.bincount(absences["reason"], absences["weight"] * counted, len(Absence))
        for counted in (absences["was_missed"], 1)
    )
    rates = (missed + 1) / (total + 2)  # Laplace's rule of succession
    return {absence.value: rate for absence, rate in zip(Absence, rates.tolist(), strict=True)}


def _is_settled_for_the_world(link: Link, ids: list[int]) -> bool:
    """Whether gold says where the place is, by an entry of the gazetteer or by a point alone."""
    return bool(ids) or (link.tag != "NOT_FOUND" and link.best_url is None)


def _right_ones(candidates: Candidates, link: Link, ids: list[int]) -> Mask:
    if link.best_url is None and link.lat is not None and link.lon is not None and link.tag != "NOT_FOUND":
        km = between(positions(candidates.entries), positions(point_entry(link.lat, link.lon)))
        return km <= _NEAR_ENOUGH_KM + radius_km(candidates.entries)
    return np.asarray(
        np.isin(candidates.entries["place"], ids) & (candidates.is_part_of == (link.tag == "PART_OF"))
    )
