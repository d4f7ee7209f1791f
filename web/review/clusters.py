"""Small questions about a document's clusters."""

from collections.abc import Mapping, Sequence
from unicodedata import east_asian_width

from msgspec.structs import replace

from geolinker.agreement.disagreements import Excerpt
from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.errors import InputError


def decision_of(cluster: Cluster) -> Link | None:
    """Its link, if a person made it."""
    return cluster.link if cluster.link and cluster.link.review else None


def find_cluster(document: Document, cluster_id: str) -> Cluster:
    for cluster in document.clusters or ():
        if cluster.id == cluster_id:
            return cluster
    raise InputError(f"The document has no cluster {cluster_id!r}.")


def with_cluster(document: Document, changed: Cluster) -> Document:
    clusters = [changed if cluster.id == changed.id else cluster for cluster in document.clusters or ()]
    return replace(document, clusters=clusters)


def without_candidates(document: Document) -> Document:
    clusters = [
        replace(cluster, link=cluster.link and replace(cluster.link, candidates=None))
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def without_suggestions(document: Document) -> Document:
    """With only the links that a person made."""
    clusters = [
        cluster if cluster.link is None or cluster.link.review else replace(cluster, link=None)
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def label_of(cluster: Cluster, document: Document, mentions: Mapping[str, Mention]) -> str:
    """What to call it in a list."""
    words = (document.text_of(mentions[member]) for member in cluster.mentions)
    return next(filter(None, cluster.names), None) or next(filter(None, words), cluster.id)


def excerpt_of(
    document: Document, mentions: Sequence[Mention], cluster: Cluster | None, columns: int = 32
) -> Excerpt:
    """The first name among these mentions, in its text. Without a text, the cluster's label alone."""
    shown = min(mentions, key=lambda mention: not mention.is_name, default=None)
    if document.text and shown and shown.start is not None and shown.end is not None:
        text, start, end = document.text, shown.start, shown.end
        is_wide = any(east_asian_width(letter) == "W" for letter in text[start:end])
        return Excerpt.of(text, start, end, reach=columns // 2 if is_wide else columns)
    if cluster:
        return Excerpt("", label_of(cluster, document, {mention.id: mention for mention in mentions}), "")
    return Excerpt("", (shown.text or shown.id) if shown else "", "")
