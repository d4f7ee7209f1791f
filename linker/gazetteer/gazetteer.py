"""The stored places, and every question that can be asked of them."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.documents.kinds import Kind
from geolinker.errors import GazetteerError
from geolinker.gazetteer.ids import code_id, element_url, url_id
from geolinker.gazetteer.manifest import GazetteerInfo
from geolinker.gazetteer.name_search import FuzzySearch, find_entries
from geolinker.gazetteer.records import Box, Circle, Entries, Place
from geolinker.gazetteer.spatial_search import SpatialSearch
from geolinker.gazetteer.store import Reader, open_reader, without_password
from geolinker.names import indexing

if TYPE_CHECKING:
    from shapely import Geometry

_PLACE_COLUMNS = "id, url, members, name, kind, lat, lon, country_code, divisions, wikidata"
_KINDS = {kind.value: kind for kind in Kind}


class _Generation(NamedTuple):
    info: GazetteerInfo
    fuzzy: FuzzySearch
    spatial: SpatialSearch


class _View(NamedTuple):
    reader: Reader
    generation: _Generation


class Gazetteer:
    """A gazetteer in a SQLite file or at a postgresql:// URL. Threads may share it.

    It sees a new generation at its next read, unless that read is inside a `snapshot`.
    """

    def __init__(self, db: str | Path) -> None:
        self._db = db
        self._idle: dict[int, list[Reader]] = {}  # by process, since a fork must not use its parent's
        self._thread = threading.local()
        self._latest: _Generation | None = None
        self.info()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for reader in self._idle.pop(os.getpid(), []):
            reader.close()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads of this thread inside it see one generation. It may be nested."""
        with self._view():
            yield

    @property
    def generation(self) -> str:
        """Changes when the data does."""
        return self.info().generation

    def info(self) -> GazetteerInfo:
        with self._view() as view:
            return view.generation.info

    def entries(self, keys: Sequence[str]) -> tuple[Entries, npt.NDArray[np.int64]]:
        """Each folded key's entries by place id, and how many each has. Spaces in keys are ignored."""
        with self._view() as view:
            self._check_name_rules(view.generation.info)
            return find_entries(view.reader, keys)

    def similar_names(self, keys: Sequence[str], limit: int) -> list[list[str]]:
        """For each folded key, stored keys that are close to it or contain it, best first."""
        with self._view() as view:
            self._check_name_rules(view.generation.info)
            return view.generation.fuzzy.similar(view.reader, keys, limit)

    def around(
        self, circles: Sequence[Circle], limit: int
    ) -> tuple[Entries, npt.NDArray[np.int64], list[str]]:
        """Each circle's places, nearest first; how many each has; and the key of each place's main name."""
        with self._view() as view:
            return view.generation.spatial.around(view.reader, circles, limit)

    def in_box(self, box: Box, *, kinds: Sequence[Kind] = (), limit: int) -> list[Place]:
        """The places whose point is in the box, most prominent first."""
        with self._view() as view:
            ids = view.generation.spatial.in_box(view.reader, box, kinds, limit)
            places = self.places(ids)
        return [places[place] for place in ids]

    def places(self, ids: Iterable[int]) -> dict[int, Place]:
        """Like the other mappings here, it leaves out what the gazetteer does not have."""
        return {row[0]: _place(*row) for row in self._place_rows(_PLACE_COLUMNS, ids)}

    def places_by_url(self, urls: Iterable[str]) -> dict[str, Place]:
        """By the URL of any member of its group, of its Wikidata or Wikipedia page, or a user's own."""
        keys = {url: url_id(url) for url in urls}
        with self.snapshot():
            referred = self._referred(keys.values())
            ids = {url: referred.get(key, [key])[0] for url, key in keys.items()}
            places = self.places(ids.values())
        return {url: places[place] for url, place in ids.items() if place in places}

    def places_by_code(self, code: str) -> list[Place]:
        """The places with this ISO 3166-1 (alpha-2 or alpha-3) or ISO 3166-2 code, most prominent first."""
        key = code_id(code)
        with self.snapshot():
            ids = self._referred([key]).get(key, [])
            places = self.places(ids)
        return [places[place] for place in ids]

    def geometries(self, ids: Iterable[int]) -> dict[int, "Geometry"]:
        """The geometry of each place's whole group, in longitude and latitude."""
        import shapely

        return {place: shapely.from_wkb(wkb) for place, wkb in self._place_rows("id, geometry", ids)}

    def tags(self, ids: Iterable[int]) -> dict[int, dict[str, str]]:
        """Every name of each place, and the other tags that tell it from its namesakes."""
        return {place: msgspec.json.decode(tags) for place, tags in self._place_rows("id, tags", ids)}

    def _place_rows(self, columns: str, ids: Iterable[int]) -> list[Any]:
        with self._view() as view:
            return view.reader.rows("place", columns, list(set(map(int, ids))))

    def _referred(self, keys: Iterable[int]) -> dict[int, list[int]]:
        with self._view() as view:
            rows = view.reader.rows("reference", "id, places", list(set(keys)))
        return {key: np.frombuffer(places, "<i8").tolist() for key, places in rows}

    def _check_name_rules(self, info: GazetteerInfo) -> None:
        if info.name_rules != indexing.RULES_VERSION:
            raise GazetteerError(
                f"{without_password(self._db)} was indexed by another release's name rules."
                " `geolinker update --reindex` indexes it again from the data that it holds."
            )

    @contextmanager
    def _view(self) -> Iterator[_View]:
        if view := getattr(self._thread, "view", None):
            yield view
            return
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            reader = idle.pop()
        except IndexError:
            reader = open_reader(self._db)
        try:
            info = reader.begin()
        except BaseException:
            reader.close()
            raise
        generation = self._latest
        if generation is None or generation.info.generation != info.generation:
            generation = self._latest = _Generation(info, FuzzySearch(info.names), SpatialSearch())
        self._thread.view = view = _View(reader, generation)
        try:
            yield view
        finally:
            self._thread.view = None
            reader.end()
            idle.append(reader)


def _place(
    place: int,
    own_url: str | None,
    members: bytes | None,
    name: str,
    kind: int,
    lat: float,
    lon: float,
    country_code: str | None,
    divisions: str | None,
    wikidata: str | None,
) -> Place:
    same_urls = tuple(map(element_url, np.frombuffer(members, "<i8").tolist())) if members else ()
    parents = tuple(divisions.split("\n")) if divisions else ()
    url = own_url or element_url(place)
    return Place(place, url, same_urls, name, _KINDS[kind], lat, lon, country_code, parents, wikidata)
