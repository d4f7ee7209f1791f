"""The links that uploaded documents come with. A person's stay as decisions, unless the sender says not."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Link, Review
from geolinker.documents.urls import source_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.corrections import is_corrected
from geolinker.notices import counted, notify
from geolinker.web.review.answers import with_place
from geolinker.web.store.tables import now

Treatment = Literal["keep", "replace"]

IMPORTED = "(imported)"  # who decided a link that names nobody; no account can have this name


def with_links_treated(
    documents: Sequence[Document], treatment: Treatment, gazetteer: Gazetteer
) -> list[Document]:
    """Each link becomes a decision, or is left for a suggestion to replace. Both are told of."""
    links = [cluster.link for document in documents for cluster in document.clusters or () if cluster.link]
    kept = [link for link in links if treatment == "keep" and not link.is_suggestion]
    if kept:
        notify(f"Kept {counted(len(kept), 'link')} from the files as decided.")
    if replaced := len(links) - len(kept):
        which = "unreviewed suggestion" if treatment == "keep" else "link"
        notify(f"Replaced {counted(replaced, which)} from the files with new suggestions.")
    if treatment == "replace":
        return [document.without_links() for document in documents]
    if not kept:
        return list(documents)
    places = gazetteer.places_by_url({link.best_url for link in kept if link.best_url and link.lat is None})
    review = Review(who=IMPORTED, when=now())

    def decision(link: Link) -> Link:
        if link.review is None or is_corrected(link):
            link = replace(link, review=review)
        if link.best_url in places and link.lat is None:  # so that the map can show it
            known = with_place(link, places[link.best_url])
            source = link.source or source_of(link.best_url)
            return replace(known, source=source, same_urls=link.same_urls or known.same_urls)
        return link

    def treated(cluster: Cluster) -> Cluster:
        is_kept = cluster.link and not cluster.link.is_suggestion
        return replace(cluster, link=decision(cluster.link)) if cluster.link and is_kept else cluster

    return [replace(each, clusters=each.clusters and list(map(treated, each.clusters))) for each in documents]
