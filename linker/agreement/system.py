"""A system's links against gold."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from geolinker.agreement.breakdown import SUBSETS, classify
from geolinker.agreement.disagreements import LinkDisagreement, link_disagreements
from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.labels import (
    GROUPED,
    NEAR_KM,
    VIEWS,
    Labeller,
    LinkScores,
    View,
    is_only_a_point,
    score_labels,
)
from geolinker.agreement.pairing import Corpus, PairBy, by_id, common_ids, pair_clusters
from geolinker.agreement.scores import Estimate, Sample, ratio
from geolinker.arrays import Floats, Indexes, Mask
from geolinker.distance import distance_km
from geolinker.documents.model import Document, Link
from geolinker.documents.urls import urls_of

if TYPE_CHECKING:
    from geolinker.gazetteer.gazetteer import Gazetteer

RANKS = (1, 3, 10)
CALIBRATION_BINS = 10


class SystemScores(msgspec.Struct, frozen=True):
    """`subsets` is for grouped URLs in any database, under "all", "named", "unnamed" and each type."""

    documents: int
    missing_documents: int  # gold documents that the system left out
    clusters: int  # gold clusters that were scored
    unanswered: int  # of those, the ones that the system left out or gave no link
    copied: int  # of those, the ones whose answer is the gold's own reviewed link
    unlinked_gold: int  # not scored: gold clusters with no link
    unreviewed_gold: int  # not scored: suggestions in the gold that nobody reviewed
    unpaired_predictions: int  # not scored: the system's clusters that the gold lacks
    links: list[LinkScores]
    subsets: dict[str, LinkScores]
    has_candidates: bool  # if not, `recall_at` ranks BEST_URL and OTHER_URLS alone
    recall_at: dict[int, Estimate]
    within_161_km: Estimate
    mentions_within_161_km: Estimate
    near_km: float  # the distance that was asked for, which the next two and the calibration use
    within_distance: Estimate
    mentions_within_distance: Estimate
    median_error_km: Estimate
    calibration_error: Estimate
    brier: Estimate
    disagreements: list[LinkDisagreement]  # where asked for


class _Case(NamedTuple):
    document: int
    gold: Link
    answer: Link | None
    mentions: int
    subsets: tuple[str, ...]


def score_system(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    groups: Iterable[Iterable[str]] = (),
    gazetteer: "Gazetteer | None" = None,
    pair_by: PairBy = "members",
    resamples: int = 0,
    list_disagreements: bool = False,
    near_km: float = NEAR_KM,
) -> SystemScores:
    """Score every gold cluster that has a link.

    URL groups come from `groups`, the gold's `same_urls` and the gazetteer, never from the system. Gold with
    coordinates and no URL is right within `near_km`. `resamples` asks for bootstrap intervals.
    """
    key, response = by_id(gold, "the gold"), by_id(predicted, "the predictions")
    common = common_ids({"the gold": key, "the predictions": response})
    cases, unpaired = _pair(key, response, pair_by)
    url_groups = _groups(cases, groups, gazetteer)
    sample = Sample(len(key), resamples)
    documents = np.array([case.document for case in cases], np.int64)

    labeller = Labeller(url_groups)
    expected = labeller.label([case.gold for case in cases])
    given = labeller.label([case.answer for case in cases])
    by_url = np.array([not is_only_a_point(case.gold) for case in cases], bool)

    def link_scores(view: View, subset: str = "all") -> LinkScores:
        chosen = by_url & np.array([subset in case.subsets for case in cases], bool)
        return score_labels(view, expected[view][chosen], given[view][chosen], documents[chosen], sample)

    errors = _errors_km(cases, url_groups)
    located, near = ~np.isnan(errors), (errors <= near_km).astype(float)
    mentions = np.array([case.mentions for case in cases], np.int64)[located]

    def within(km: float, weights: Indexes | int = 1) -> Estimate:
        return sample.mean(
            documents[located].repeat(weights), (errors[located] <= km).astype(float).repeat(weights)
        )

    right = np.where(by_url, expected[GROUPED] == given[GROUPED], near)
    is_judged = (by_url | located) & ~np.array(list(map(_is_beyond_the_gold, cases)), bool)
    calibration_error, brier = _calibration(cases, right, is_judged, documents, sample)
    gold_links = [cluster.link for document in key.values() for cluster in document.clusters or ()]
    return SystemScores(
        documents=len(key),
        missing_documents=len(key) - len(common),
        clusters=len(cases),
        unanswered=sum(case.answer is None for case in cases),
        copied=sum(case.gold.review is not None and case.answer == case.gold for case in cases),
        unlinked_gold=sum(link is None for link in gold_links),
        unreviewed_gold=sum(link is not None and link.is_suggestion for link in gold_links),
        unpaired_predictions=unpaired,
        links=[link_scores(view) for view in VIEWS],
        subsets={subset: link_scores(GROUPED, subset) for subset in SUBSETS},
        has_candidates=any(case.answer and case.answer.candidates is not None for case in cases),
        recall_at=_recall_at(cases, url_groups, sample),
        within_161_km=within(NEAR_KM),
        mentions_within_161_km=within(NEAR_KM, mentions),
        near_km=near_km,
        within_distance=within(near_km),
        mentions_within_distance=within(near_km, mentions),
        median_error_km=_median(errors[np.isfinite(errors)], documents[np.isfinite(errors)], sample),
        calibration_error=calibration_error,
        brier=brier,
        disagreements=_disagreements(key, response, url_groups, pair_by, near_km)
        if list_disagreements
        else [],
    )


def _is_beyond_the_gold(case: _Case) -> bool:
    """NOT_FOUND in gold says that the loaded OSM lacks the place, and not that the world does."""
    if is_only_a_point(case.gold) or case.answer is None or case.answer.tag == "NOT_FOUND":
        return False
    return case.gold.tag == "NOT_FOUND" and case.answer.source in ("geonames", "wikidata", "wikipedia")


def _pair(key: Corpus, response: Corpus, pair_by: PairBy) -> tuple[list[_Case], int]:
    """The gold clusters to score, and how many of the system's clusters have no partner."""
    cases = []
    unpaired = sum(len(document.clusters or ()) for document in response.values())
    for number, document_id in enumerate(sorted(key)):
        document = key[document_id]
        pairs = pair_clusters(document, response[document_id], pair_by) if document_id in response else []
        unpaired -= len(pairs)
        answers = {ours.id: theirs.link for ours, theirs in pairs}
        mentions = document.mentions_by_id()
        for cluster in document.clusters or ():
            if cluster.link and not cluster.link.is_suggestion:
                size, subsets = len(cluster.mentions) or 1, classify(cluster, mentions).subsets
                cases.append(_Case(number, cluster.link, answers.get(cluster.id), size, subsets))
    return cases, unpaired


def _groups(cases: list[_Case], given: Iterable[Iterable[str]], gazetteer: "Gazetteer | None") -> UrlGroups:
    groups = UrlGroups(given)
    groups.join_same_urls(case.gold for case in cases)
    if gazetteer:
        links = [link for case in cases for link in (case.gold, case.answer) if link]
        groups.join_by_gazetteer(gazetteer, (url for link in links for url in urls_of(link) + _ranking(link)))
    return groups


def _disagreements(
    key: Corpus, response: Corpus, groups: UrlGroups, pair_by: PairBy, near_km: float
) -> list[LinkDisagreement]:
    pairs = ((key[id], response.get(id) or Document(id)) for id in sorted(key))
    found = (
        case
        for pair in pairs
        for case in link_disagreements(*pair, groups, pair_by, is_system=True, near_km=near_km)
    )
    return [case for case in found if case.cause != "same group"]


def _ranking(link: Link | None) -> list[str]:
    if link is None:
        return []
    if link.candidates:
        return [candidate.url for candidate in link.candidates]
    return urls_of(link)[:1] + link.other_urls


def _recall_at(cases: list[_Case], groups: UrlGroups, sample: Sample) -> dict[int, Estimate]:
    documents, ranks = [], []
    for case in cases:
        if wanted := set(map(groups.group_of, urls_of(case.gold))):
            ranking = enumerate(_ranking(case.answer)[: max(RANKS)], 1)
            ranks.append(next((rank for rank, url in ranking if groups.group_of(url) in wanted), np.inf))
            documents.append(case.document)
    return {
        k: sample.mean(np.array(documents, np.int64), (np.array(ranks) <= k).astype(float)) for k in RANKS
    }


def _errors_km(cases: Sequence[_Case], groups: UrlGroups) -> Floats:
    """NaN where the gold has no point, and infinite where only the answer has none."""
    points = np.full((len(cases), 4), np.nan)
    for row, case in zip(points, cases, strict=True):
        row[:2] = groups.point_of(case.gold) or np.nan
        row[2:] = (case.answer and groups.point_of(case.answer)) or np.nan
    errors = distance_km(*points.T)
    errors[~np.isnan(points[:, 0]) & np.isnan(points[:, 2])] = np.inf
    return errors


def _median(values: Floats, documents: Indexes, sample: Sample) -> Estimate:
    def median(weights: Floats) -> float | None:
        drawn = values.repeat(weights[documents].astype(np.int64))
        return float(np.median(drawn)) if len(drawn) else None

    return sample.estimate(median, len(values))


def _calibration(
    cases: Sequence[_Case], right: Floats, judged: Mask, documents: Indexes, sample: Sample
) -> tuple[Estimate, Estimate]:
    """The expected calibration error over bins of equal width, and the Brier score."""
    confidence = np.array([case.answer.confidence if case.answer else None for case in cases], float)
    stated = judged & ~np.isnan(confidence)
    confidence, documents = confidence[stated], documents[stated]
    excess = confidence - right[stated]
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)

    def calibration_error(document_weights: Floats) -> float | None:
        weights = document_weights[documents]
        return ratio(np.abs(np.bincount(bins, weights * excess)).sum(), weights.sum())

    return sample.estimate(calibration_error, len(excess)), sample.mean(documents, excess**2)
