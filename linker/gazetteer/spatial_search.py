"""Search by position.

Places are stored in tiles of a few hundred neighbours. The database's spatial index finds the tiles, and
the rest is settled here, so both stores give the same answers.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.documents.distance import EARTH_RADIUS_KM
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.cache import RowCache
from geolinker.gazetteer.records import ENTRY, Box, Circle, Entries, prominence
from geolinker.gazetteer.store import Reader

Floats = npt.NDArray[np.float64]
Indexes = npt.NDArray[np.intp]

KM_PER_DEGREE = math.radians(EARTH_RADIUS_KM)
_HALF_RADIAN = math.pi / 360
_RAW_ENTRY = np.dtype(f"V{ENTRY.itemsize}")  # copied many times faster than ENTRY
_CIRCLES_AT_ONCE = 256


class _Tile(NamedTuple):
    entries: Entries  # as _RAW_ENTRY
    keys: list[str]


class _Headers(NamedTuple):
    ids: npt.NDArray[np.int64]
    west: Floats
    south: Floats
    east: Floats
    north: Floats
    stretch: Floats  # the least cosine of its latitudes
    prominence: Floats  # of the tile's most prominent place
    kinds: npt.NDArray[np.bool_]  # a row a tile, a column a kind


# A search yields the ids of the tiles that it needs next, so that many searches can share one query.
_Search = Generator[list[int], dict[int, _Tile], _Tile]


class SpatialSearch:
    """Spatial search in one generation, with its cache."""

    def __init__(self) -> None:
        self._tiles: RowCache[_Tile] = RowCache(96 * 2**20, lambda tile: 3 * tile.entries.nbytes)

    def around(
        self, reader: Reader, circles: Sequence[Circle], limit: int
    ) -> tuple[Entries, npt.NDArray[np.int64], list[str]]:
        found: list[_Tile] = []
        for start in range(0, len(circles), _CIRCLES_AT_ONCE):
            batch = circles[start : start + _CIRCLES_AT_ONCE]
            headers = _headers(reader, [part for circle in batch for part in _halves(_bounds(circle))])
            found += self._run(reader, [_nearest(headers, circle, limit) for circle in batch])
        counts = np.array([len(tile.keys) for tile in found], np.int64)
        return _joined(found), counts, [key for tile in found for key in tile.keys]

    def in_box(self, reader: Reader, box: Box, kinds: Sequence[Kind], limit: int) -> list[int]:
        headers = _headers(reader, _halves(box))

        def cost(entries: Entries) -> Floats:
            inside = np.zeros(len(entries), bool)
            lat, lon = entries["lat"], entries["lon"]
            for west, south, east, north in np.array(_halves(box), np.float32):
                inside |= (lon >= west) & (lon <= east) & (lat >= south) & (lat <= north)
            return np.where(inside, -prominence(entries), np.inf)

        found = self._run(reader, [_best_first(headers, -headers.prominence, cost, kinds, limit)])
        ids: list[int] = _joined(found)["place"].tolist()
        return ids

    def _run(self, reader: Reader, searches: list[_Search]) -> list[_Tile]:
        def load(ids: list[int]) -> dict[int, _Tile]:
            rows = reader.rows("tile_content", "id, entries, keys", ids)
            return {row[0]: _Tile(np.frombuffer(row[1], _RAW_ENTRY), row[2].split("\n")) for row in rows}

        waiting = {index: next(search) for index, search in enumerate(searches)}
        results = {}
        while waiting:
            tiles = self._tiles.holding((tile for wanted in waiting.values() for tile in wanted), load)
            for index in list(waiting):
                try:
                    waiting[index] = searches[index].send(tiles)
                except StopIteration as finished:
                    results[index] = finished.value
                    del waiting[index]
        return [results[index] for index in range(len(searches))]


def _nearest(headers: _Headers, circle: Circle, limit: int) -> _Search:
    """Costs are haversines of angles, which order as distances do."""
    lat, lon = float(circle.lat), float(circle.lon)
    reach = math.sin(min(circle.km / EARTH_RADIUS_KM, math.pi) / 2) ** 2
    stretch = math.cos(math.radians(lat))

    def haversine(lat_gap: Floats, lon_gap: Floats, other_stretch: Floats) -> Floats:
        cost: Floats = np.sin(lat_gap * _HALF_RADIAN) ** 2
        cost += np.sin(lon_gap * _HALF_RADIAN) ** 2 * other_stretch * stretch
        cost[cost > reach] = np.inf
        return cost

    def cost(entries: Entries) -> Floats:
        lats = entries["lat"].astype(float)
        return haversine(lats - lat, entries["lon"].astype(float) - lon, np.cos(np.radians(lats)))

    direct = np.maximum(np.maximum(headers.west - lon, lon - headers.east), 0)
    round_the_back = 360 - np.maximum(headers.east - lon, lon - headers.west)
    lat_gap = np.maximum(np.maximum(headers.south - lat, lat - headers.north), 0)
    bounds = haversine(lat_gap, np.minimum(direct, round_the_back), headers.stretch)
    return _best_first(headers, bounds, cost, circle.kinds, limit)


def _best_first(
    headers: _Headers, bounds: Floats, cost: Callable[[Entries], Floats], kinds: Sequence[Kind], limit: int
) -> _Search:
    """The `limit` places of least finite cost, then of least id. None costs less than its tile's bound."""
    queue = (bounds < np.inf).nonzero()[0]
    is_wanted = np.zeros(256, bool)
    if kinds:
        is_wanted[list(kinds)] = True
        queue = queue[headers.kinds[queue][:, is_wanted].any(axis=1)]
    queue = queue[bounds[queue].argsort()]
    best = _Tile(np.empty(0, _RAW_ENTRY), [])
    step = 3 + limit // 64
    while True:
        wanted, queue = headers.ids[queue[:step]].tolist(), queue[step:]
        tiles = yield wanted
        parts = [best, *(tiles[tile] for tile in wanted)]
        entries = _joined(parts)
        costs = cost(entries)
        if kinds:
            costs[~is_wanted[entries["kind"]]] = np.inf
        cut = np.partition(costs, limit - 1)[limit - 1] if len(costs) >= limit > 0 else np.inf
        chosen = (costs <= cut if cut < np.inf else costs < cut).nonzero()[0]
        chosen = chosen[np.lexsort((entries["place"][chosen], costs[chosen]))[:limit]]
        keys: list[str] = []
        for part in parts:
            keys += part.keys
        best = _Tile(entries.view(_RAW_ENTRY)[chosen], [keys[index] for index in chosen.tolist()])
        queue = queue[bounds[queue] <= cut]
        if not len(queue) or limit < 1:
            return best
        step *= 2


def _joined(tiles: Sequence[_Tile]) -> Entries:
    return np.frombuffer(bytearray().join([tile.entries.data for tile in tiles]), ENTRY)


def _headers(reader: Reader, boxes: list[Box]) -> _Headers:
    rows = reader.tiles(boxes)
    west, south, east, north, top = np.array([row[1:6] for row in rows], float).reshape(-1, 5).T.copy()
    kinds = np.unpackbits(np.frombuffer(b"".join([row[6] for row in rows]), np.uint8)).reshape(-1, 256)
    stretch = np.cos(np.radians(np.maximum(north, -south)))
    return _Headers(
        np.array([row[0] for row in rows], np.int64), west, south, east, north, stretch, top, kinds.view(bool)
    )


def _bounds(circle: Circle) -> Box:
    lat, lon = float(circle.lat), float(circle.lon)
    height = float(circle.km) / KM_PER_DEGREE + 1e-4
    if abs(lat) + height >= 90:
        return Box(-180, lat - height, 180, lat + height)
    width = math.degrees(math.asin(math.sin(math.radians(height)) / math.cos(math.radians(lat))))
    return Box((lon - width + 180) % 360 - 180, lat - height, (lon + width + 180) % 360 - 180, lat + height)


def _halves(box: Box) -> list[Box]:
    """The box, or its two parts if it crosses the antimeridian, rounded as entries' positions are."""
    west, south, east, north = np.array(box, np.float32).tolist()
    if west <= east:
        return [Box(west, south, east, north)]
    return [Box(west, south, 180, north), Box(-180, south, east, north)]
