"""What an output shows of the links, whatever its format."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Link

Per = Literal["cluster", "mention", "place"]
EDITION_CONFIDENCE = 0.5  # a guess that is more likely wrong than right stays out of an edition
WITHHELD = "below the least confidence"


class OutputOptions(NamedTuple):
    per: Per = "cluster"  # what a row or a feature stands for
    min_confidence: float | None = None  # unset, it is 0, or EDITION_CONFIDENCE in TEI
    adjectival: bool = False  # whether "German" counts as a mention of Germany
    outlines: bool = False  # whether a map's rows get their place's shape, as places always do
    new_marks: bool = False  # whether an edition that marks its places gets marks round further names

    def least_confidence(self, format: str) -> float:
        if self.min_confidence is None:
            return EDITION_CONFIDENCE if format == "tei" else 0
        return self.min_confidence


def link_above(link: Link, least: float) -> Link:
    """The link, or NOT_FOUND in place of a suggestion that is less sure than this."""
    confidence = link.confidence or 0
    if link.tag == "NOT_FOUND" or not link.is_suggestion or confidence >= least:
        return link
    reason = f"{WITHHELD}: the best candidate has {confidence:g}"
    return Link("NOT_FOUND", confidence=round(1 - confidence, 3), reason=reason, candidates=link.candidates)


def with_links_above(document: Document, least: float) -> Document:
    if not least or not document.clusters:
        return document
    clusters = [replace(each, link=each.link and link_above(each.link, least)) for each in document.clusters]
    return replace(document, clusters=clusters)


def without_unfound_nouns(document: Document) -> Document:
    """The document less the common nouns, such as "a shop", for which linking found nothing."""
    clusters = document.clusters or ()
    if not document.mentions or not any(each.link and each.link.is_suggestion for each in clusters):
        return document
    names = {mention.id for mention in document.mentions if mention.is_name}

    def is_unfound_noun(cluster: Cluster) -> bool:
        is_unfound = cluster.link and cluster.link.tag == "NOT_FOUND" and cluster.link.is_suggestion
        return bool(is_unfound and cluster.mentions) and names.isdisjoint(cluster.mentions)

    kept = [cluster for cluster in clusters if not is_unfound_noun(cluster)]
    shown = names.union(*(cluster.mentions for cluster in kept))
    return replace(document, clusters=kept, mentions=[each for each in document.mentions if each.id in shown])
