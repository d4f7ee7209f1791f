"""One layer of a gazetteer, which knows nothing of the others."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geolinker.arrays import IdMap, Indexes
from geolinker.gazetteer.cache import MEBIBYTE, RowCache
from geolinker.gazetteer.fuzzy_search import FuzzySearch
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.manifest import LayerInfo, LayerName
from geolinker.gazetteer.name_search import find_entries
from geolinker.gazetteer.records import Box, Circle, Entries, Place, Point
from geolinker.gazetteer.schema import (
    ADDRESS,
    NAME,
    PLACE,
    REFERENCE,
    TWIN,
    PlaceRow,
    decode_entries,
    decode_ids,
    decode_place,
)
from geolinker.gazetteer.spatial_search import Nearby, find_near_shapes, find_nearest, windows_of
from geolinker.gazetteer.store import Queries
from geolinker.gazetteer.word_search import WordQuery, WordSearch
from geolinker.kinds import Kind

if TYPE_CHECKING:
    from shapely import Geometry

_BYTES_PER_HOUSE = 200
_BYTES_PER_CORNER = 100  # of a prepared shape


class Twins(NamedTuple):
    """The places that a layer shares with the built-in world, as parallel arrays sorted by `in_world`."""

    in_world: Indexes
    in_layer: Indexes


class TwinMaps(NamedTuple):
    from_world: IdMap
    to_world: IdMap


class LayerMemory:
    """What has been read of one generation of a layer. Threads may share it."""

    def __init__(self, name: LayerName, info: LayerInfo) -> None:
        self.name, self.info = name, info
        self.fuzzy = FuzzySearch(name, info.names)
        self.words = WordSearch(name)
        self.entries: RowCache[bytes] = RowCache(48 * MEBIBYTE)
        self.areas: RowCache[Geometry] = RowCache(32 * MEBIBYTE, _size_of_shape)
        self.houses: RowCache[Houses] = RowCache(128 * MEBIBYTE, lambda of: _BYTES_PER_HOUSE * len(of))
        self.twin_maps: TwinMaps | None = None


class Layer:
    """Mappings leave out what the layer does not have."""

    def __init__(self, store: Queries, memory: LayerMemory) -> None:
        self._store, self._memory = store, memory
        self.name, self.info = memory.name, memory.info
        self._places = PLACE.of(self.name)

    def entries(self, bares: Sequence[str], name_ids: Collection[int]) -> tuple[Entries, Indexes]:
        return find_entries(self._store, self.name, bares, name_ids)

    def shortlists(self, bares: Sequence[str], limit: int) -> list[list[int]]:
        return self._memory.fuzzy.shortlists(self._store, bares, limit)

    def keys(self, name_ids: Collection[int]) -> dict[int, str]:
        """The keys that have each id, as lines."""
        return dict(self._store.rows(NAME.of(self.name), ("id", "keys"), name_ids))

    def names_with_words(self, queries: Sequence[WordQuery], limit: int) -> list[list[str]]:
        return self._memory.words.names(self._store, queries, limit)

    def term_frequencies(self, terms: Sequence[str]) -> list[int]:
        return self._memory.words.frequencies(self._store, terms)

    def around(self, circles: Sequence[Circle], limit: int) -> Nearby:
        return find_nearest(self._store, self._places, circles, self.info, limit)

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
        lat, lon = np.array(points, float).reshape(-1, 2).T
        numbers, places = find_near_shapes(self._store, self._places, lat, lon, kinds)
        if not len(places):
            return numbers, decode_entries([])
        import shapely

        order = np.lexsort((numbers, places))
        numbers, places = numbers[order], places[order]
        distinct, which = np.unique(places, return_inverse=True)
        areas = self._memory.areas.read(distinct.tolist(), self._load_areas)
        shapes = np.array([areas[place] for place in distinct.tolist()], object)
        is_held = shapely.intersects_xy(shapes[which], lon[numbers], lat[numbers])
        held = places[is_held].tolist()
        return numbers[is_held], decode_entries(map(self.packed_entries(held).__getitem__, held))

    def houses(self, streets: Collection[int]) -> dict[int, Houses]:
        def load(new: set[int]) -> dict[int, Houses]:
            rows = self._store.rows(ADDRESS.of(self.name), ("id", "houses"), new)
            return {street: Houses.decode(content) for street, content in rows}

        return self._memory.houses.read(streets, load) if self.info.addresses else {}

    def places(self, ids: Collection[int]) -> dict[int, Place]:
        rows = map(PlaceRow._make, self._store.rows(self._places, PlaceRow._fields, ids))
        return {row.id: decode_place(row) for row in rows}

    def column(self, name: str, ids: Collection[int]) -> dict[int, Any]:
        return dict(self._store.rows(self._places, ("id", name), ids))

    def packed_entries(self, ids: Collection[int]) -> dict[int, bytes]:
        """Each place's entry under its main name, for `decode_entries`."""
        known = self._memory.entries.read(
            ids, lambda new: dict.fromkeys(new, b"") | self.column("entry", new)
        )
        return {place: entry for place, entry in known.items() if entry}

    def referred(self, ids: Collection[int]) -> dict[int, list[int]]:
        """The places that each id stands for, most prominent first.

        Its own, or a member's, page's or code's.
        """
        rows = self._store.rows(REFERENCE.of(self.name), ("id", "places"), ids)
        found = {key: decode_ids(places) for key, places in rows}
        return found | {place: [place] for place in self.packed_entries(ids)}

    @property
    def twin_maps(self) -> TwinMaps:
        if self._memory.twin_maps is None:
            rows = self._store.rows(TWIN.of(self.name), ("id", "place"))
            in_world, in_layer = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
            self._memory.twin_maps = TwinMaps(IdMap(in_world, in_layer), IdMap(in_layer, in_world))
        return self._memory.twin_maps

    def _load_areas(self, ids: set[int]) -> dict[int, "Geometry"]:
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
