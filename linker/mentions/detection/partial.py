"""Finding the rest of the mentions in a document where a source, such as a TEI edition, marked some."""

from collections.abc import Callable

from msgspec.structs import replace

from geolinker.documents.model import Document, Mention


def with_the_rest(document: Document, complete: Callable[[Document], Document]) -> Document:
    """Add what `complete` finds in the bare text. The given mentions and clusters stay, and come first."""
    given_clusters = document.clusters or []
    bare = complete(replace(document, mentions=None, clusters=None, partly_marked=False))
    mentions = _combined(document.mentions or [], bare.mentions or [])
    clustered = {member for cluster in given_clusters for member in cluster.mentions}
    loose = complete(replace(bare, mentions=[m for m in mentions if m.id not in clustered], clusters=None))
    taken = {cluster.id for cluster in given_clusters}
    inferred = [replace(cluster, id=_free_id(cluster.id, taken)) for cluster in loose.clusters or ()]
    return replace(bare, mentions=mentions, clusters=given_clusters + inferred)


def _combined(given: list[Mention], found: list[Mention]) -> list[Mention]:
    covered = {offset for mention in given for offset in mention.offsets}
    taken = {mention.id for mention in given}
    added = [replace(m, id=_free_id(m.id, taken)) for m in found if covered.isdisjoint(m.offsets)]
    return sorted(given + added, key=lambda mention: mention.start or 0)


def _free_id(id: str, taken: set[str]) -> str:
    while id in taken:
        id += "+"
    return id
