"""The linker's part in a review: suggestions for the clusters that nobody has decided."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document
from geolinker.linking.corrections import is_corrected
from geolinker.linking.linker import Linker
from geolinker.web.review.clusters import decision_of
from geolinker.web.review.rows import FRAMES, frames_in

CANDIDATES = 6


def suggest(
    linker: Linker, documents: Iterable[Document], within: str | None, near: str | None = None
) -> Iterator[Document]:
    """With fresh suggestions. The linker leaves decisions alone, and ranks the rest in their light."""
    for field, alike in groupby(documents, lambda document: document.extra.get(FRAMES)):
        frames = frames_in(field)
        for linked in linker.link_all(alike, near=near, within=within, candidates=CANDIDATES, frames=frames):
            clusters = [_slimmed(cluster) for cluster in linked.clusters or ()]
            yield replace(linked, mentions=linked.mentions or [], clusters=clusters)


def _slimmed(cluster: Cluster) -> Cluster:
    """Without its candidates' URL groups, which for a river run to hundreds of entries."""
    if cluster.link and is_corrected(cluster.link):  # by the server's table, and so by no annotator
        cluster = replace(cluster, link=replace(cluster.link, review=None))
    if cluster.link is None or decision_of(cluster):
        return cluster
    candidates = [replace(candidate, same_urls=[]) for candidate in cluster.link.candidates or ()]
    return replace(cluster, link=replace(cluster.link, candidates=candidates))
