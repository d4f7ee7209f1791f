"""One layer of a gazetteer, which knows nothing of the others."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geolinker.arrays import Indexes, run_starts
from geolinker.gazetteer.cache import RowCache
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.manifest import LayerInfo, LayerName
from geolinker.gazetteer.name_search import FuzzySearch, find_entries
from geolinker.gazetteer.records import Box, Circle, Entries, Place, Point
from geolinker.gazetteer.schema import (
    ADDRESS,
    PLACE,
    REFERENCE,
    TWIN,
    PlaceRow,
    decode_entries,
    decode_ids,
    decode_place,
)
from geolinker.gazetteer.spatial_search import Nearby, find_nearest, windows_of
from geolinker.gazetteer.store import Queries
from geolinker.gazetteer.word_search import WordQuery, WordSearch
from geolinker.kinds import Kind

if TYPE_CHECKING:
    from shapely import Geometry

_CACHE_BYTES = 32 * 2**20
_BYTES_PER_ENTRY = 200
_BYTES_PER_CORNER = 100  # of a prepared shape


class Twins(NamedTuple):
    """The places that a layer shares with the built-in world, as parallel arrays sorted by `in_world`."""

    in_world: Indexes
    in_layer: Indexes


class LayerMemory:
    """What has been read of one generation of a layer. Threads may share it."""

    def __init__(self, name: LayerName, info: LayerInfo) -> None:
        self.name, self.info = name, info
        self.fuzzy = FuzzySearch(name, info.names)
        self.words = WordSearch(name)
        self.entries: RowCache[bytes] = RowCache(_CACHE_BYTES, lambda _: _BYTES_PER_ENTRY)
        self.areas: RowCache[Geometry] = RowCache(_CACHE_BYTES, _size_of_shape)
        self.houses: RowCache[Houses] = RowCache(4 * _CACHE_BYTES, lambda of: _BYTES_PER_ENTRY * len(of))
        self.twins: Twins | None = None


class Layer:
    """Mappings leave out what the layer does not have."""

    def __init__(self, store: Queries, memory: LayerMemory) -> None:
        self._store, self._memory = store, memory
        self.name, self.info = memory.name, memory.info
        self._places = PLACE.of(self.name)

    def entries(self, keys: Sequence[str]) -> tuple[Entries, Indexes]:
        return find_entries(self._store, self.name, keys)

    def similar_names(self, keys: Sequence[str], limit: int) -> list[list[str]]:
        return self._memory.fuzzy.similar(self._store, keys, limit)

    def names_with_words(self, queries: Sequence[WordQuery], limit: int) -> list[list[str]]:
        return self._memory.words.names(self._store, queries, limit)

    def term_frequencies(self, terms: Sequence[str]) -> list[int]:
        return self._memory.words.frequencies(self._store, terms)

    def around(self, circles: Sequence[Circle], limit: int) -> Nearby:
        if not self.info.extent:
            return Nearby.join([])
        return find_nearest(self._store, self._places, circles, self.info.extent, limit)

    def in_box(self, box: Box, kinds: Sequence[Kind], limit: int) -> Entries:
        return decode_entries(self._store.most_prominent(self._places, windows_of(box, kinds), limit))

    def shapes_in(self, box: Box, kinds: Sequence[Kind], limit: int) -> list[bytes]:
        """The geometries, as WKB, of the most prominent places whose extent meets the box."""
        ids = self._store.most_prominent_shapes(self._places, windows_of(box, kinds), limit)
        shapes = self.column("geometry", ids)
        return [shapes[place] for place in ids]

    def holding(self, points: Sequence[Point], kinds: Collection[Kind]) -> tuple[Indexes, Entries]:
        """Each pair of a point and an area of these kinds that holds it.

        The point's position, and the area.
        """
        import shapely

        pairs = np.array(self._store.shapes_at(self._places, points, kinds), np.int64).reshape(-1, 2)
        numbers, places = pairs[np.lexsort(pairs.T)].T
        lat, lon = np.array(points, float).reshape(-1, 2)[numbers].T
        starts = run_starts(places)
        shapes = self._memory.areas.holding(places[starts].tolist(), self._load_areas)
        is_held = np.zeros(len(places), bool)
        for place, rows in zip(
            places[starts].tolist(), np.split(np.arange(len(places)), starts[1:]), strict=False
        ):
            is_held[rows] = shapely.intersects_xy(shapes[place], lon[rows], lat[rows])
        held = places[is_held].tolist()
        entries = self.packed_entries(held)
        return numbers[is_held], decode_entries(entries[place] for place in held)

    def houses(self, streets: Collection[int]) -> dict[int, Houses]:
        def load(new: list[int]) -> dict[int, Houses]:
            rows = self._store.rows(ADDRESS.of(self.name), ("id", "houses"), new)
            return {street: Houses.decode(content) for street, content in rows}

        known = self._memory.houses.holding(streets, load) if self.info.addresses else {}
        return {street: known[street] for street in streets if street in known}

    def places(self, ids: Collection[int]) -> dict[int, Place]:
        rows = map(PlaceRow._make, self._store.rows(self._places, PlaceRow._fields, ids))
        return {row.id: decode_place(row) for row in rows}

    def column(self, name: str, ids: Collection[int]) -> dict[int, Any]:
        return dict(self._store.rows(self._places, ("id", name), ids))

    def packed_entries(self, ids: Collection[int]) -> dict[int, bytes]:
        """Each place's entry under its main name, for `decode_entries`."""
        known = self._memory.entries.holding(
            ids, lambda new: dict.fromkeys(new, b"") | self.column("entry", new)
        )
        return {place: known[place] for place in ids if known[place]}

    def referred(self, ids: Collection[int]) -> dict[int, list[int]]:
        """The places that each id stands for, most prominent first.

        Its own, or a member's, page's or code's.
        """
        rows = self._store.rows(REFERENCE.of(self.name), ("id", "places"), ids)
        found = {key: decode_ids(places) for key, places in rows}
        return found | {place: [place] for place in self.packed_entries(ids)}

    @property
    def twins(self) -> Twins:
        if self._memory.twins is None:
            rows = sorted(self._store.rows(TWIN.of(self.name), ("id", "place")))
            self._memory.twins = Twins(*np.array(rows, np.int64).reshape(-1, 2).T.copy())
        return self._memory.twins

    def _load_areas(self, ids: list[int]) -> dict[int, "Geometry"]:
        import shapely

        areas = {}
        for place, wkb in self.column("geometry", ids).items():
            parts = shapely.get_parts(shapely.get_parts(shapely.from_wkb(wkb)))
            areas[place] = shapely.MultiPolygon(list(parts[shapely.get_dimensions(parts) == 2]))
            shapely.prepare(areas[place])
        return areas


def _size_of_shape(shape: "Geometry") -> int:
    import shapely

    return _BYTES_PER_CORNER * (1 + int(shapely.get_num_coordinates(shape)))
