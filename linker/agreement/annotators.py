"""Two or more annotators against each other, on whichever of mentions, clusters and links they gave."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from geolinker.agreement.alpha import krippendorff_alpha
from geolinker.agreement.breakdown import form_of, tag_of
from geolinker.agreement.coreference import Clustering, CoreferenceScores, score_coreference_parts
from geolinker.agreement.disagreements import (
    LinkDisagreement,
    MentionDisagreement,
    link_disagreements,
    mention_disagreements,
)
from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.labels import ABSENT
from geolinker.agreement.links import LinkAgreement, LinkAlpha, link_alphas, score_links
from geolinker.agreement.mentions import MentionScores, score_mentions
from geolinker.agreement.pairing import (
    Corpus,
    MentionKey,
    PairBy,
    by_id,
    common_ids,
    mention_keys,
    texts_differ,
)
from geolinker.agreement.scores import Estimate, Sample
from geolinker.documents.model import Document
from geolinker.documents.urls import urls_of
from geolinker.errors import InputError

if TYPE_CHECKING:
    from geolinker.gazetteer.gazetteer import Gazetteer

_Pairs = Sequence[tuple[Document, Document]]


class CoreferenceAgreement(msgspec.Struct, frozen=True):
    mentions: str  # "all" or "NAME"
    singletons: bool
    scores: CoreferenceScores


class PairAgreement(msgspec.Struct, frozen=True):
    """Two annotators on the documents that both have. A layer that either lacks altogether is None."""

    annotators: tuple[str, str]
    documents: int
    unshared_documents: tuple[int, int]
    differing_texts: int
    links: LinkAgreement | None
    mentions: dict[str, MentionScores] | None
    coreference: list[CoreferenceAgreement] | None
    link_disagreements: list[LinkDisagreement]  # these two where asked for
    mention_disagreements: list[MentionDisagreement]


class Agreement(msgspec.Struct, frozen=True):
    """Every pair of annotators, and Krippendorff's α over them all."""

    pairs: list[PairAgreement]
    link_alpha: list[LinkAlpha] | None
    mention_alpha: Estimate | None  # of the tag, or its absence, at each span that anyone marked
    unknown_entries: int  # chosen OSM entries that the gazetteer lacks, if one was given


def agree(
    annotations: Mapping[str, Iterable[Document]],
    *,
    groups: Iterable[Iterable[str]] = (),
    gazetteer: "Gazetteer | None" = None,
    pair_by: PairBy = "members",
    resamples: int = 0,
    list_disagreements: bool = False,
    only_links: bool = False,
) -> Agreement:
    """Compare the documents of each named annotator.

    URL groups come from `groups`, the `same_urls` of decided links, and the gazetteer. `resamples` asks for
    bootstrap intervals. `only_links` leaves mentions and coreference unscored.
    """
    if len(annotations) < 2:
        raise InputError("agreement needs at least two annotators")
    corpora = {name: by_id(documents, name) for name, documents in annotations.items()}
    versions = [[corpus[id] for corpus in corpora.values() if id in corpus] for id in common_ids(corpora)]
    url_groups = _groups([document for each in versions for document in each], groups, gazetteer)
    pairs = [
        _compare(corpora, names, url_groups, pair_by, resamples, list_disagreements, only_links)
        for names in combinations(corpora, 2)
    ]
    has_links, has_mentions = any(pair.links for pair in pairs), any(pair.mentions for pair in pairs)
    if not has_links and not has_mentions:
        raise InputError("there is nothing to compare: no two inputs both have mentions or both have links")
    return Agreement(
        pairs,
        link_alphas(versions, url_groups, pair_by, resamples) if has_links else None,
        _mention_alpha(versions, resamples) if has_mentions else None,
        url_groups.unknown_entries,
    )


def _groups(
    documents: list[Document], given: Iterable[Iterable[str]], gazetteer: "Gazetteer | None"
) -> UrlGroups:
    links = [cluster.link for document in documents for cluster in document.clusters or () if cluster.link]
    groups = UrlGroups(given)
    groups.join_same_urls(link for link in links if not link.is_suggestion)
    if gazetteer:
        groups.join_by_gazetteer(gazetteer, (url for link in links for url in urls_of(link)))
    return groups


def _compare(
    corpora: dict[str, Corpus],
    names: tuple[str, str],
    groups: UrlGroups,
    pair_by: PairBy,
    resamples: int,
    list_disagreements: bool,
    only_links: bool,
) -> PairAgreement:
    first, second = corpora[names[0]], corpora[names[1]]
    pairs = [(first[id], second[id]) for id in sorted(first.keys() & second.keys())]
    shared = ([ours for ours, _ in pairs], [theirs for _, theirs in pairs])
    clusters = [[cluster for document in side for cluster in document.clusters or ()] for side in shared]
    has_mentions = not only_links and all(any(document.mentions for document in side) for side in shared)
    has_links = all(any(cluster.link for cluster in side) for side in clusters)
    has_chains = not only_links and all(any(cluster.mentions for cluster in side) for side in clusters)
    listed = pairs if list_disagreements else []
    return PairAgreement(
        annotators=names,
        documents=len(pairs),
        unshared_documents=(len(first) - len(pairs), len(second) - len(pairs)),
        differing_texts=sum(map(texts_differ, pairs)),
        links=score_links(pairs, groups, pair_by, resamples) if has_links else None,
        mentions=score_mentions(pairs, resamples) if has_mentions else None,
        coreference=list(_score_coreference(pairs, resamples)) if has_chains else None,
        link_disagreements=[
            case for pair in listed if all(clusters) for case in link_disagreements(*pair, groups, pair_by)
        ],
        mention_disagreements=[
            case for pair in listed if has_mentions for case in mention_disagreements(*pair)
        ],
    )


def _score_coreference(pairs: _Pairs, resamples: int) -> Iterator[CoreferenceAgreement]:
    keys = [mention_keys(pair) for pair in pairs]
    for mentions in ("all", "NAME"):
        parts = [
            (_chains(first, our_keys, mentions), _chains(second, their_keys, mentions))
            for (first, second), (our_keys, their_keys) in zip(pairs, keys, strict=True)
        ]
        for singletons in (True, False):
            scores = score_coreference_parts(parts, singletons=singletons, resamples=resamples)
            yield CoreferenceAgreement(mentions, singletons, scores)


def _chains(document: Document, keys: dict[str, MentionKey], form: str) -> Clustering:
    mentions = document.mentions or ()
    wanted = {mention.id for mention in mentions if form in ("all", form_of(mention))}
    # In brat, a document whose mentions all stand alone has no mark of coreference at all.
    chains = (
        [[mention.id] for mention in mentions if mention.is_linkable] if document.clusters is None else []
    )
    chains += [cluster.mentions for cluster in document.clusters or ()]
    return [[keys[member] for member in chain if member in wanted] for chain in chains]


def _mention_alpha(documents: Sequence[Sequence[Document]], resamples: int) -> Estimate:
    annotators = max(map(len, documents))
    numbers: dict[Hashable, int] = {}
    labels, owners = [], []
    for number, versions in enumerate(documents):
        tags = [
            {keys[mention.id]: tag_of(mention) for mention in version.mentions or ()}
            for version, keys in zip(versions, mention_keys(versions), strict=True)
        ]
        for span in dict.fromkeys(span for marked in tags for span in marked):
            labels += [numbers.setdefault(marked.get(span), len(numbers) + 1) for marked in tags]
            labels += [ABSENT] * (annotators - len(tags))
            owners.append(number)
    table = np.array(labels, np.int64).reshape(-1, annotators)
    return krippendorff_alpha(table, np.array(owners, np.int64), Sample(len(documents), resamples))
