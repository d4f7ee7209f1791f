"""How far annotators agree on links."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import msgspec
import numpy as np

from geolinker.agreement.alpha import krippendorff_alpha
from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.labels import VIEWS, Labeller, LinkScores, score_labels
from geolinker.agreement.pairing import PairBy, pair_clusters
from geolinker.agreement.scores import Estimate, Sample
from geolinker.documents.model import Document, Link


class LinkAgreement(msgspec.Struct, frozen=True):
    """`unaided` and `aided` hold a row for each of `labels.VIEWS`."""

    paired: int
    unpaired: tuple[int, int]  # each annotator's clusters that the other lacks
    undecided: int  # pairs left out, since an annotator gave no link
    unreviewed: int  # pairs left out, since a link is a suggestion that nobody reviewed
    unaided: list[LinkScores]
    aided: list[LinkScores]  # pairs that an annotator decided with a suggestion in view


class LinkAlpha(msgspec.Struct, frozen=True):
    urls: str
    databases: str
    alpha: Estimate


def score_links(
    pairs: Sequence[tuple[Document, Document]], groups: UrlGroups, pair_by: PairBy, resamples: int = 0
) -> LinkAgreement:
    """Compare two annotators' versions of each document."""
    standings: Counter[str] = Counter()
    decided: dict[str, list[tuple[int, Link | None, Link | None]]] = {"unaided": [], "aided": []}
    for number, (first, second) in enumerate(pairs):
        for ours, theirs in pair_clusters(first, second, pair_by):
            kind = _standing(ours.link, theirs.link)
            standings[kind] += 1
            if kind in decided:
                decided[kind].append((number, ours.link, theirs.link))

    labeller, sample = Labeller(groups), Sample(len(pairs), resamples)
    scores = {}
    for name, rows in decided.items():
        documents = np.array([number for number, _, _ in rows], np.int64)
        key = labeller.label([link for _, link, _ in rows])
        response = labeller.label([link for _, _, link in rows])
        scores[name] = [score_labels(view, key[view], response[view], documents, sample) for view in VIEWS]
    paired = standings.total()
    first_total, second_total = (sum(len(pair[side].clusters or ()) for pair in pairs) for side in (0, 1))
    unpaired = (first_total - paired, second_total - paired)
    return LinkAgreement(paired, unpaired, standings["undecided"], standings["unreviewed"], **scores)


def _standing(*links: Link | None) -> Literal["undecided", "unreviewed", "aided", "unaided"]:
    """What these links together can say about how people decide."""
    if any(link and link.is_suggestion for link in links):
        return "unreviewed"
    if not all(links):
        return "undecided"
    return (
        "aided" if any(link and link.review and link.review.suggestion_shown for link in links) else "unaided"
    )


def link_alphas(
    documents: Sequence[Sequence[Document]], groups: UrlGroups, pair_by: PairBy, resamples: int = 0
) -> list[LinkAlpha]:
    """Krippendorff's α over unaided links, from all the annotators' versions of each document."""
    annotators = max(map(len, documents))
    links: list[Link | None] = []
    numbers = []
    for number, versions in enumerate(documents):
        for unit in _units(versions, pair_by):
            links += [*unit, *[None] * (annotators - len(unit))]
            numbers.append(number)
    labels, sample = Labeller(groups).label(links), Sample(len(documents), resamples)
    owners = np.array(numbers, np.int64)
    return [
        LinkAlpha(*view, krippendorff_alpha(labels[view].reshape(-1, annotators), owners, sample))
        for view in VIEWS
    ]


def _units(versions: Sequence[Document], pair_by: PairBy) -> list[list[Link | None]]:
    """For each cluster that several versions have, their unaided links."""
    unit_of: dict[tuple[int, str], dict[int, Link | None]] = {}
    units = []
    for first, second in combinations(range(len(versions)), 2):
        for ours, theirs in pair_clusters(versions[first], versions[second], pair_by):
            if (second, theirs.id) not in unit_of:
                if (first, ours.id) not in unit_of:
                    units.append(unit_of.setdefault((first, ours.id), {first: ours.link}))
                unit = unit_of[second, theirs.id] = unit_of[first, ours.id]
                unit.setdefault(second, theirs.link)
    return [[link for link in unit.values() if _standing(link) == "unaided"] for unit in units]
