"""The classes of cluster and mention that scores and statistics are broken down by."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from geolinker.documents.formats.atd import stated_has_name
from geolinker.documents.model import Cluster, ClusterType, Mention, MentionType, merged_type

FORMS = ("NAME", "NOM")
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
    stated = stated_has_name(cluster)
    return ClusterClass(named if stated is None else stated, cluster.type or merged_type(members))


def tag_of(mention: Mention) -> str:
    """Its type, or else whatever another scheme calls it."""
    return mention.type or str(mention.extra.get("label") or mention.form or "untyped")


def form_of(mention: Mention) -> str | None:
    """NAME or NOM, where the mention says that it is one."""
    form = mention.type.rpartition("_")[2] if mention.type else mention.form
    return form if form in FORMS else None


def in_tag_order(tags: Iterable[str]) -> list[str]:
    """The annotation scheme's tags in its order, and then any others."""
    rank = {tag: number for number, tag in enumerate(get_args(MentionType))}
    return sorted(set(tags), key=lambda tag: (rank.get(tag, len(rank)), tag))
