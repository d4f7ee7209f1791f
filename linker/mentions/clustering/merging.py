"""Merge inferred clusters that linking has shown to be one place."""

from collections.abc import Container, Hashable

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, merged_type
from geolinker.mentions.clustering.naming import cluster_names, distinct_names


def merge_same_matches(document: Document, supplied: Container[str] = ()) -> Document:
    """Make one cluster of those that MATCH the same entry. Two parts of one place stay two.

    The clusters whose ids are in `supplied` are a user's own, and stay as they are.
    """
    groups: dict[Hashable, list[Cluster]] = {}
    for position, cluster in enumerate(document.clusters or ()):
        link = cluster.link
        matched = link and link.tag == "MATCH" and link.best_url and (link.best_url, *link.joint_urls)
        if link and matched and link.source == "web":  # a user's branches may share one site
            matched = (*matched, str(link.lat), str(link.lon))
        groups.setdefault(position if cluster.id in supplied else matched or position, []).append(cluster)
    if len(groups) == len(document.clusters or ()):
        return document
    order = {mention.id: position for position, mention in enumerate(document.mentions or ())}
    return replace(document, clusters=[_merged(document, group, order) for group in groups.values()])


def _merged(document: Document, group: list[Cluster], order: dict[str, int]) -> Cluster:
    """Has the first cluster's id and the surest link."""
    if len(group) == 1:
        return group[0]
    positions = sorted(order[mention_id] for cluster in group for mention_id in cluster.mentions)
    mentions = [(document.mentions or [])[position] for position in positions]
    links = [cluster.link for cluster in group if cluster.link]
    name_ids = {mention.id for mention in mentions if mention.is_name}
    named = [cluster for cluster in group if not name_ids.isdisjoint(cluster.mentions)]
    names = distinct_names(name for cluster in named for name in cluster.names)  # these are uninflected
    return replace(
        group[0],
        mentions=[mention.id for mention in mentions],
        names=names or cluster_names(document, mentions),
        type=merged_type(mentions),
        attributive_pairs=[pair for cluster in group for pair in cluster.attributive_pairs],
        link=max(links, key=lambda link: link.confidence or 0),
    )
