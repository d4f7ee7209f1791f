"""Small questions about a document's clusters."""

from collections.abc import Mapping

from msgspec.structs import replace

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


def answers_only(cluster: Cluster) -> Cluster:
    """The cluster without anything that the linker suggested."""
    decision = decision_of(cluster)
    return replace(cluster, link=decision and replace(decision, candidates=None))


def label_of(cluster: Cluster, document: Document, mentions: Mapping[str, Mention]) -> str:
    """What to call it in a list."""
    words = (document.text_of(mentions[member]) for member in cluster.mentions)
    return next(filter(None, cluster.names), None) or next(filter(None, words), cluster.id)
