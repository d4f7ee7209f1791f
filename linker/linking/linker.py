"""The linker: documents in, linked documents out."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self, cast, get_args

from cachetools import LRUCache, cachedmethod
from msgspec.structs import replace

from geolinker.collector import seldom_collecting
from geolinker.documents.model import Candidate, Cluster, ClusterType, Document, Link
from geolinker.errors import InputError
from geolinker.gazetteer.database import Locations
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.addresses.locator import Locator
from geolinker.linking.areas import Area, AreaFinder, within_all
from geolinker.linking.decision import decide
from geolinker.linking.doubts import with_doubts
from geolinker.linking.geometry import point_entry
from geolinker.linking.place_odds import place_probabilities
from geolinker.linking.queries import Queries, Query, Scope, build_queries, kind_hint
from geolinker.linking.ranker import load_ranker, shipped_ranker
from geolinker.linking.ranking import rank
from geolinker.mentions.clustering.merging import merge_same_matches
from geolinker.mentions.clustering.provisional import with_provisional_settled
from geolinker.threads import one_blas_thread

if TYPE_CHECKING:
    from geolinker.linking.corrections import Corrections
    from geolinker.linking.frames import Frame
    from geolinker.mentions.finder import MentionFinder

_CLUSTERS_AT_ONCE = 4000
_FINDERS_KEPT = 4
_CHARACTERS_PER_CLUSTER = 150


class Fallback(Protocol):
    """Looks elsewhere for what OpenStreetMap lacks."""

    def resolve(
        self,
        document: Document,
        gazetteer: Gazetteer,
        allowed: Callable[[Cluster, float, float], bool] | None = None,
        near: tuple[float, float] | None = None,
    ) -> Document: ...


class Linker:
    """Links places to a gazetteer. Threads may share it.

    `db` is a file or a postgresql:// URL, or a list of them with the highest first. It defaults to
    $GEOLINKER_DB, or else geolinker.db if there is one. `world=False` leaves out the built-in world.
    `model` is a ranker made by `geolinker train`, and `tagger` a Hugging Face token classifier.
    Places are named in the language `names_in` where they have such a name, or else in the text's.
    `corrections` is a table of them, or an output table with edited link cells.
    In every method, `near` is a hint (a name or "LAT,LON"), `within` a hard limit (a name, an ISO 3166 code
    or "WEST,SOUTH,EAST,NORTH"), and `candidates` how many ranked candidates each link should list.
    """

    def __init__(
        self,
        db: Locations = None,
        *,
        world: bool | None = None,
        model: str | Path | None = None,
        fallback: Fallback | None = None,
        tagger: str | None = None,
        names_in: str | None = None,
        corrections: "str | Path | Corrections | None" = None,
    ) -> None:
        self._ranker = load_ranker(Path(model)) if model else shipped_ranker()
        self._fallback = fallback
        self._tagger, self._names_in = tagger, names_in
        self._finders: LRUCache[object, AreaFinder] = LRUCache(_FINDERS_KEPT)
        self._lock = threading.Lock()
        if isinstance(corrections, str | Path):
            from geolinker.linking.corrections import Corrections

            corrections = Corrections([corrections])
        self._corrections = corrections
        self.gazetteer = Gazetteer(db, world=world)
        if self._corrections:
            with self.gazetteer.snapshot():
                self._corrections.check(self.gazetteer, self._area_finder())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.gazetteer.close()

    def link(
        self, document: Document, *, near: str | None = None, within: str | None = None, candidates: int = 0
    ) -> Document:
        """A copy with every cluster linked. Missing mentions and clusters are found; reviewed links stay."""
        return self._link_batch([document], Scope(near, within, self._names_in), candidates)[0]

    def link_all(
        self,
        documents: Iterable[Document],
        *,
        near: str | None = None,
        within: str | None = None,
        candidates: int = 0,
        frames: "tuple[Frame, ...] | None" = None,
    ) -> Iterator[Document]:
        """`link` for a stream of documents, with the same results and many times the speed.

        With `frames`, the clusters' own limits are read as the cells of a table's columns.
        """
        for batch in in_batches(documents):
            yield from self._link_batch(batch, Scope(near, within, self._names_in, frames), candidates)

    def link_text(
        self,
        text: str,
        *,
        lang: str | None = None,
        near: str | None = None,
        within: str | None = None,
        candidates: int = 0,
    ) -> Document:
        """Find the places of a text, and link them."""
        return self.link(Document("text", lang, text=text), near=near, within=within, candidates=candidates)

    def link_name(
        self,
        name: str,
        *,
        type: str | None = None,
        near: str | None = None,
        within: str | None = None,
        candidates: int = 0,
    ) -> Link:
        """Link one name. `type` is LOC, FAC or LINE, or a word for a kind of place, such as "station"."""
        document = Document("name", clusters=[_lone_cluster(name, type)])
        clusters = self.link(document, near=near, within=within, candidates=candidates).clusters or []
        return cast(Link, clusters[0].link)

    def search(
        self,
        name: str,
        *,
        type: str | None = None,
        near: str | None = None,
        within: str | None = None,
        limit: int = 10,
    ) -> list[Candidate]:
        """The candidates for one name, most probable first."""
        return self.link_name(name, type=type, near=near, within=within, candidates=limit).candidates or []

    def area(self, within: str) -> Area:
        """What a `within` value means here. Raises InputError where it means nothing."""
        with self.gazetteer.snapshot():
            return self._area_finder().areas((within,))[0]

    @cached_property
    def _mention_finder(self) -> "MentionFinder":
        from geolinker.mentions.finder import MentionFinder

        return MentionFinder(self.gazetteer, self._tagger)

    def _area_finder(self, frames: "tuple[Frame, ...] | None" = None) -> AreaFinder:
        return self._area_finder_of(self.gazetteer.generation, frames)

    @cachedmethod(attrgetter("_finders"), lock=attrgetter("_lock"))
    def _area_finder_of(self, generation: str, frames: "tuple[Frame, ...] | None") -> AreaFinder:
        if frames is None:
            return AreaFinder(self.gazetteer)
        from geolinker.linking.columns import ColumnFinder

        return ColumnFinder(self.gazetteer, frames)

    @seldom_collecting()
    @one_blas_thread()
    def _link_batch(self, documents: Sequence[Document], scope: Scope, candidates: int) -> list[Document]:
        with self.gazetteer.snapshot():
            complete = self._completed(documents) if any(map(_is_raw, documents)) else documents
            if self._corrections:
                uncorrected = partial(self._ranked_links, scope=scope)
                complete = self._corrections.applied(
                    complete,
                    self.gazetteer,
                    self._area_finder(scope.frames),
                    scope,
                    uncorrected,
                    lists_candidates=candidates > 0,
                )
            queries, links = self._decided(complete, scope, candidates)
        linked = []
        for given, document, first in zip(documents, complete, queries.firsts, strict=True):
            clusters = [
                _with_link(cluster, queries.items[number], links[number])
                for number, cluster in enumerate(document.clusters or (), first)
            ]
            result = document if document.clusters is None else replace(document, clusters=clusters)
            if given.mentions is None and given.clusters is None:
                result = with_provisional_settled(result)
            if self._fallback:
                result = self._fall_back(self._fallback, result, scope)
            if _is_raw(given):
                result = merge_same_matches(result, {cluster.id for cluster in given.clusters or ()})
            linked.append(result)
        if not (self._fallback or self._corrections):
            return linked
        from geolinker.linking.radii import with_radii

        return with_radii(self.gazetteer, linked)

    def _completed(self, documents: Sequence[Document]) -> list[Document]:
        complete = partial(self._mention_finder.complete, for_linking=True)
        return self._corrections.completed(documents, complete) if self._corrections else complete(documents)

    def _ranked_links(self, document: Document, scope: Scope) -> list[Link]:
        return self._decided([document], scope, 0)[1][: len(document.clusters or ())]

    def _decided(
        self, documents: Sequence[Document], scope: Scope, candidates: int
    ) -> tuple[Queries, list[Link]]:
        queries = build_queries(documents, self.gazetteer, self._area_finder(scope.frames), scope)
        locator = Locator(self.gazetteer, queries, candidates)
        *_, ranking = rank(self.gazetteer, self._ranker, queries)
        is_place = place_probabilities(queries, ranking, self._ranker.calibration.place_weights)
        links = list(
            decide(
                self.gazetteer, queries, ranking, is_place, self._ranker.calibration.miss_rates, candidates
            )
        )
        links = locator.completed(
            links, documents, lambda others: self._decided(others, scope, candidates)[1]
        )
        for number, limits in queries.loose_limits.items():
            links[number] = with_doubts(links[number], limits)
        return queries, links

    def _fall_back(self, fallback: Fallback, document: Document, scope: Scope) -> Document:
        finder, typed = self._area_finder(scope.frames), (scope.within,) if scope.within else ()

        def allowed(cluster: Cluster, lat: float, lon: float) -> bool:
            try:
                areas = finder.limits(typed, tuple(cluster.within), "".join(cluster.names[:1])).areas
            except InputError:
                return False
            return bool(within_all(areas, point_entry(lat, lon))[0])

        hint = self._area_finder().hint(scope.near)[0] if scope.near else None
        near = None if hint is None else (float(hint["lat"]), float(hint["lon"]))
        return fallback.resolve(document, self.gazetteer, allowed, near)


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Runs of documents that are worth linking at once."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.clusters or ()) or 1 + len(document.text or "") // _CHARACTERS_PER_CLUSTER
        if size >= _CLUSTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_raw(document: Document) -> bool:
    return document.clusters is None or document.partly_marked


def _with_link(cluster: Cluster, query: Query, link: Link) -> Cluster:
    if cluster.link and cluster.link.review:
        return cluster
    return replace(cluster, names=query.names, type=query.type, link=link)


def _lone_cluster(name: str, type: str | None) -> Cluster:
    if type and type.upper() in get_args(ClusterType):
        return Cluster("c1", names=[name], type=cast(ClusterType, type.upper()))
    if type and not kind_hint(type):
        raise InputError(
            f"'{type}' is not a type. Give LOC, FAC, LINE, or a kind of place such as 'station'."
        )
    return Cluster("c1", names=[name], kind=type)
