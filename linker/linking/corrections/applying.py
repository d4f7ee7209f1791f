"""Which correction, if any, holds for each cluster."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from geolinker.disk.files import name_of
from geolinker.documents.model import Cluster, Document, Link, Mention, merged_type
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Entries
from geolinker.linking.areas import AreaFinder, within_all
from geolinker.linking.corrections.finding import ListedNames
from geolinker.linking.corrections.model import Correction, is_corrected, with_candidate
from geolinker.linking.corrections.reading import read_corrections
from geolinker.linking.geometry import point_entry
from geolinker.linking.queries import Scope
from geolinker.mentions.clustering.naming import cluster_names
from geolinker.mentions.clustering.provisional import with_provisional_of
from geolinker.names.folding import fold
from geolinker.notices import counted, named, notify

# The links that a document's clusters get with no correction, in order.
Uncorrected = Callable[[Document], Sequence[Link]]
Complete = Callable[[Sequence[Document]], Sequence[Document]]  # gives documents their mentions and clusters
_SURE = 0.5  # a less sure link does not say where its document is


class Corrections:
    """The corrections of some tables. Of two that are equally narrow, the later table's holds."""

    def __init__(self, paths: Iterable[str | Path], *, encoding: str | None = None) -> None:
        self._by_name: dict[str, list[Correction]] = defaultdict(list)
        for path in map(Path, paths):
            corrections = read_corrections(path, encoding)
            if not corrections:
                notify(f"{name_of(path)}: it holds no correction, and none of its link cells was edited.")
            for correction in corrections:
                self._by_name[fold(correction.name)].insert(0, correction)
        self._all = [each for group in self._by_name.values() for each in group]
        self._listed = ListedNames(self._all)

    def check(self, gazetteer: Gazetteer, areas: AreaFinder) -> None:
        """Tell of the places and areas that the gazetteer lacks, which may be slips of the pen."""
        urls = {each.answer.url for each in self._all if each.answer.url and not each.answer.point}
        if unknown := sorted(urls - gazetteer.places_by_url(urls).keys()):
            notify(
                f"The gazetteer lacks {counted(len(unknown), 'corrected place')}, which will have no "
                f"position unless you give lat and lon: {named(unknown)}"
            )
        for each in self._all:
            try:
                areas.areas(each.within)
            except InputError as error:
                notify(f"{each.where}: {error.cause} It holds only for rows with that very `within`.")

    def completed(self, given: Sequence[Document], complete: Complete) -> list[Document]:
        """The documents as `complete` makes them, and in raw text with the corrected names that it misses."""

        def with_missed(document: Document, found: Document) -> Document:
            marked = document.mentions or []
            is_open = document.partly_marked or (document.mentions is None and document.clusters is None)
            if not (is_open and (missed := self._listed.missed_in(found, marked))):
                return found
            again = complete([replace(document, mentions=marked + missed, partly_marked=True)])[0]
            return again if document.partly_marked else with_provisional_of(found, again)

        return list(map(with_missed, given, complete(given)))

    def applied(
        self,
        documents: Sequence[Document],
        gazetteer: Gazetteer,
        areas: AreaFinder,
        scope: Scope,
        uncorrected: Uncorrected,
        *,
        lists_candidates: bool,
    ) -> list[Document]:
        """The documents with a reviewed link on each corrected cluster, so that it guides the others too."""
        return [
            self._corrected(
                document,
                _Setting(gazetteer, areas, scope, cache(partial(uncorrected, document))),
                lists_candidates,
            )
            for document in documents
        ]

    def _corrected(self, document: Document, setting: "_Setting", lists_candidates: bool) -> Document:
        if not document.clusters:
            return document
        by_id, clusters = document.mentions_by_id(), list(document.clusters)
        for position, cluster in enumerate(clusters):
            if cluster.link and cluster.link.review and not is_corrected(cluster.link):
                continue  # a person decided this very cluster
            mentions = [by_id[member] for member in cluster.mentions if member in by_id]
            names = cluster.names or cluster_names(document, mentions)
            links = (
                setting.link_of(each, cluster, position) for each in self._about(names, document, mentions)
            )
            if link := next(filter(None, links), None):
                link = with_candidate(link) if lists_candidates else link
                clusters[position] = replace(
                    cluster, names=names, type=cluster.type or merged_type(mentions), link=link
                )
        return replace(document, clusters=clusters)

    def _about(self, names: list[str], document: Document, mentions: list[Mention]) -> list[Correction]:
        """The corrections of these names that may hold in this document, the narrowest first."""
        spellings = [document.text_of(mention) or "" for mention in mentions if mention.is_name or not names]
        found = (
            each
            for key in dict.fromkeys(map(fold, [*names, *spellings]))
            for each in self._by_name.get(key, ())
        )
        possible = (each for each in found if each.holds_in(document))
        return sorted(possible, key=lambda each: each.narrowness, reverse=True)


class _Setting:
    """What one document, and the run, say about where its clusters are."""

    def __init__(
        self, gazetteer: Gazetteer, areas: AreaFinder, scope: Scope, uncorrected: Callable[[], Sequence[Link]]
    ) -> None:
        self._gazetteer = gazetteer
        self._areas = areas
        self._scope = scope
        self._uncorrected = uncorrected

    def link_of(self, correction: Correction, cluster: Cluster, position: int) -> Link | None:
        """The correction's link, if it holds for this cluster."""
        if correction.replaces:
            own = self._uncorrected()[position]
            if not correction.replaces.is_answer(own.tag, own.best_url):
                return None
        url = correction.answer.url
        link = correction.answer.link(correction.name, self._gazetteer.places_by_url([url] if url else []))
        # A correction that was made for this row's own limits overrules them. Any other keeps to them.
        given = set(map(fold, correction.within))
        limits = [each for each in (self._scope.within, *cluster.within) if each]
        further = [limit for limit in limits if fold(limit) not in given]
        try:
            is_meant = given <= set(map(fold, limits)) or self._is_set_in(
                correction, cluster, position, limits
            )
        except InputError:  # an area that the gazetteer lacks, of which `check` has told
            return None
        return link if is_meant and self._keeps_to(link, further) else None

    def _keeps_to(self, link: Link, limits: list[str]) -> bool:
        entry = self._entry_of(link) if limits else None
        try:
            return entry is None or bool(within_all(self._areas.areas(tuple(limits)), entry)[0])
        except InputError:  # an unknown area cannot speak against a person's word
            return True

    def _is_set_in(self, correction: Correction, cluster: Cluster, position: int, limits: list[str]) -> bool:
        """Whether the cluster's limit or hint, its own link, or most of its document's lie in the area."""
        area = self._areas.areas(correction.within)

        def holds(entry: Entries | None) -> bool:
            return entry is not None and bool(within_all(area, entry)[0])

        stated = [each.place for each in self._areas.areas(tuple(limits))]
        if cluster.near:
            stated.append(point_entry(*cluster.near))
        elif self._scope.near:
            stated.append(self._areas.hint(self._scope.near))
        if any(map(holds, stated)):
            return True
        links = self._uncorrected()
        others = [
            holds(self._entry_of(link))
            for at, link in enumerate(links)
            if at != position and link.tag != "NOT_FOUND" and (link.confidence or 1) >= _SURE
        ]
        return holds(self._entry_of(links[position])) or 2 * sum(others) > len(others)

    def _entry_of(self, link: Link) -> Entries | None:
        if link.lat is None or link.lon is None:
            return None
        places = self._gazetteer.places_by_url([link.best_url] if link.best_url else []).values()
        there = [place.id for place in places if (place.lat, place.lon) == (link.lat, link.lon)]
        return self._gazetteer.main_entries(there) if there else point_entry(link.lat, link.lon)
