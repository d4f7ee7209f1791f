"""Doubtful names go to the linker as provisional clusters, and stay only if it finds their place."""

from collections.abc import Container, Iterator, Sequence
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


def with_provisional_of(earlier: Document, document: Document) -> Document:
    """With the doubtful names of an earlier reading of its raw text, where no mention has taken
    their place."""
    taken = {offset for mention in document.mentions or () for offset in mention.offsets}
    doubtful = (mention for mention in earlier.mentions or () if mention.id.startswith(_MARK))
    return with_provisional(document, [mention for mention in doubtful if taken.isdisjoint(mention.offsets)])


def with_provisional_settled(document: Document) -> Document:
    """Without the doubtful names that are NOT_FOUND.

    The others take free ids, and their place in the text.
    """
    clusters = [cluster for cluster in document.clusters or () if not cluster.id.startswith(_MARK)]
    if len(clusters) == len(document.clusters or ()):
        return document
    by_id = document.mentions_by_id()
    mentions = [mention for mention in by_id.values() if not mention.id.startswith(_MARK)]
    mention_ids, cluster_ids = _free_ids("m", by_id), _free_ids("c", {cluster.id for cluster in clusters})
    for cluster in document.clusters or ():
        link = cluster.link
        if cluster.id.startswith(_MARK) and link and (link.tag == "MATCH" or link.review):
            own = [replace(by_id[member], id=next(mention_ids)) for member in cluster.mentions]
            mentions += own
            clusters.append(replace(cluster, id=next(cluster_ids), mentions=[m.id for m in own]))
    starts = {mention.id: mention.start or 0 for mention in mentions}
    return replace(
        document,
        mentions=sorted(mentions, key=lambda mention: starts[mention.id]),
        clusters=sorted(clusters, key=lambda cluster: min(starts[member] for member in cluster.mentions)),
    )


def _free_ids(prefix: str, taken: Container[str]) -> Iterator[str]:
    return (id for number in count(1) if (id := f"{prefix}{number}") not in taken)
