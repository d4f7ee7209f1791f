"""Doubtful names go to the linker as provisional clusters, and stay only if it finds their place."""

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Mention, merged_type

_MARK = "?"  # begins the ids of provisional mentions and clusters


def with_provisional(document: Document, doubtful: Sequence[Mention]) -> Document:
    by_words: dict[str, list[Mention]] = {}
    for number, mention in enumerate(doubtful):
        by_words.setdefault(mention.text or "", []).append(replace(mention, id=f"{_MARK}{number}"))
    clusters = [
        Cluster(f"{_MARK}{number}", [mention.id for mention in own], [words], merged_type(own))
        for number, (words, own) in enumerate(by_words.items())
    ]
    return replace(
        document,
        mentions=[*(document.mentions or ()), *(mention for own in by_words.values() for mention in own)],
        clusters=[*(document.clusters or ()), *clusters],
    )


def with_provisional_settled(document: Document) -> Document:
    """Without the doubtful names that are NOT_FOUND. The others take the next free ids."""
    clusters = [cluster for cluster in document.clusters or () if not cluster.id.startswith(_MARK)]
    if len(clusters) == len(document.clusters or ()):
        return document
    by_id = document.mentions_by_id()
    mentions = [mention for mention in by_id.values() if not mention.id.startswith(_MARK)]
    free_ids = (f"m{number}" for number in count(len(mentions) + 1))
    for cluster in document.clusters or ():
        link = cluster.link
        if cluster.id.startswith(_MARK) and link and (link.tag == "MATCH" or link.review):
            own = [replace(by_id[member], id=next(free_ids)) for member in cluster.mentions]
            mentions += own
            clusters.append(replace(cluster, id=f"c{len(clusters) + 1}", mentions=[m.id for m in own]))
    return replace(document, mentions=sorted(mentions, key=lambda m: m.start or 0), clusters=clusters)
