"""What a corpus holds."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

import msgspec

from geolinker.agreement.breakdown import SUBSETS, classify, in_tag_order, tag_of
from geolinker.agreement.scores import ratio
from geolinker.documents.formats.atd import merged_clusters
from geolinker.documents.model import ClusterType, Document, Link, Specificity
from geolinker.documents.segments import paragraphs_of, sentences_of
from geolinker.documents.urls import source_of, urls_of

_LARGEST_SIZE = 7  # stands for that many mentions or more


class SizeStatistics(msgspec.Struct, frozen=True):
    clusters: int
    mean_distinct_strings: float | None  # over the clusters whose mentions have text


class Coverage(msgspec.Struct):
    """Of the clusters that have a link, NOT_FOUND included, how many have each sort of URL."""

    clusters: int = 0
    any_url: int = 0
    any_url_without_part_of: int = 0
    osm_url: int = 0
    osm_url_without_part_of: int = 0
    not_found: int = 0

    def add(self, link: Link) -> None:
        # ATD-MCL counts a union of other clusters as linked, though not to an OSM entry.
        is_merged = bool(merged_clusters(link))
        has_url = is_merged or bool(urls_of(link))
        in_osm = not is_merged and any(source_of(url) == "osm" for url in urls_of(link))
        self.clusters += 1
        self.any_url += has_url
        self.any_url_without_part_of += has_url and link.tag == "MATCH"
        self.osm_url += in_osm
        self.osm_url_without_part_of += in_osm and link.tag == "MATCH"
        self.not_found += link.tag == "NOT_FOUND"


class CorpusStatistics(msgspec.Struct, frozen=True):
    documents: int
    documents_with_text: int
    paragraphs: int
    sentences: int
    characters: int | None  # in sentences, so not the spacing between them
    mentions: int
    clusters: int
    clusters_with_several_mentions: int
    mentions_by_tag: dict[str, int]
    mentions_by_class: dict[str, int]  # NAME and NOM together: LOC, FAC, LINE and TRANS
    specificity: dict[str, int]
    clusters_by_size: dict[str, SizeStatistics]
    clusters_by_type: dict[str, int]
    link_coverage: dict[str, Coverage]


def corpus_statistics(documents: Iterable[Document]) -> CorpusStatistics:
    """Count in one pass, holding one document at a time."""
    totals: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    specificity: Counter[str | None] = Counter()
    clusters = _Clusters()
    for document in documents:
        sentences = sentences_of(document)
        totals.update(documents=1, paragraphs=len(paragraphs_of(document)), sentences=len(sentences))
        if document.text is not None:
            totals.update(with_text=1, characters=sum(end - start for start, end in sentences))
        tags.update(map(tag_of, document.mentions or ()))
        specificity.update(mention.specificity for mention in document.mentions or ())
        clusters.add(document)
    return CorpusStatistics(
        documents=totals["documents"],
        documents_with_text=totals["with_text"],
        paragraphs=totals["paragraphs"],
        sentences=totals["sentences"],
        characters=totals["characters"] if totals["with_text"] else None,
        mentions=tags.total(),
        clusters=clusters.sizes.total(),
        clusters_with_several_mentions=sum(count for size, count in clusters.sizes.items() if size > 1),
        mentions_by_tag={tag: tags[tag] for tag in in_tag_order(tags)},
        mentions_by_class={
            name: tags[f"{name}_NAME"] + tags[f"{name}_NOM"] for name in ("LOC", "FAC", "LINE", "TRANS")
        },
        specificity={flag: specificity[flag] for flag in get_args(Specificity)},
        clusters_by_size=clusters.by_size(),
        clusters_by_type={name: clusters.types[name] for name in get_args(ClusterType)},
        link_coverage=clusters.coverage,
    )


class _Clusters:
    def __init__(self) -> None:
        self.sizes: Counter[int] = Counter()
        self.types: Counter[str] = Counter()
        self.coverage = {subset: Coverage() for subset in SUBSETS}
        self._with_text: Counter[int] = Counter()
        self._strings: Counter[int] = Counter()

    def add(self, document: Document) -> None:
        mentions = document.mentions_by_id()
        for cluster in document.clusters or ():
            size = min(len(cluster.mentions), _LARGEST_SIZE)
            cluster_class = classify(cluster, mentions)
            self.sizes[size] += 1
            self.types[cluster_class.type] += 1
            strings = {document.text_of(mentions[member]) for member in cluster.mentions}
            if strings and None not in strings:
                self._with_text[size] += 1
                self._strings[size] += len(strings)
            if cluster.link:
                for subset in cluster_class.subsets:
                    self.coverage[subset].add(cluster.link)

    def by_size(self) -> dict[str, SizeStatistics]:
        return {
            f"{size}+" if size == _LARGEST_SIZE else str(size): SizeStatistics(
                count, ratio(self._strings[size], self._with_text[size])
            )
            for size, count in sorted(self.sizes.items())
        }
