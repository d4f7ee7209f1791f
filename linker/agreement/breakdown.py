"""The classes of cluster that scores and statistics are broken down by."""

from typing import NamedTuple, get_args

from geolinker.documents.model import Cluster, ClusterType, Mention, merged_type

SUBSETS: tuple[str, ...] = ("all", "named", "unnamed", *get_args(ClusterType))


class ClusterClass(NamedTuple):
    named: bool
    type: ClusterType

    @property
    def subsets(self) -> tuple[str, str, str]:
        return "all", "named" if self.named else "unnamed", self.type


def classify(cluster: Cluster, mentions: dict[str, Mention]) -> ClusterClass:
    """A cluster is named if a NAME mention is in it, or if it is names alone."""
    members = [mentions[mention] for mention in cluster.mentions if mention in mentions]
    named = any(mention.is_name for mention in members) if members else bool(cluster.names)
    return ClusterClass(named, cluster.type or merged_type(members))
