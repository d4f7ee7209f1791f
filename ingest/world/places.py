"""The places of the built-in world, and the file that holds them.

The file is an archive of *blocks* of neighbouring places, with an index of the boxes that each block covers.
A block is stored column by column, which compresses far better than row by row.
"""

from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import numpy.typing as npt
import shapely

from geolinker.arrays import Indexes, Mask, distinct, objects, positions_in
from geolinker.gazetteer.records import Box
from geolinker.ingest.world.archive import DATA, read_member, write_archive
from geolinker.kinds import Kind

WORLD_FILE = DATA / "places.zip"

_BLOCK_BYTES = 400_000  # before compression; about 2,000 settlements
_OUTLINE_BLOCK_BYTES = 150_000  # smaller, since a town lies in the boxes of many outlines
_PART_BYTES = 1_000_000
_CELL_DEGREES, _CELLS_A_COLUMN = 0.2, 2**16
_KINDS = {kind.value: kind for kind in Kind}  # quicker than calling Kind


class WorldPlace(msgspec.Struct):
    url: str
    same_urls: list[str]  # its other identifiers
    kind: Kind
    lat: float
    lon: float
    radius_km: float  # from the point, covering most of it; 0 for a settlement that is no division
    country_code: str | None  # None for what spans countries
    divisions: list[str]  # the URLs of the places that contain it, largest first
    population: int  # 0 if unknown
    languages: int  # a sign of fame, on the scale of the number of OpenStreetMap's `name:xx` tags
    tags: dict[str, str]
    wkb: bytes | None  # its outline or line; None for a point


class _Index(msgspec.Struct):
    parts: list[list[int]]  # the numbers of each part's blocks
    boxes: list[tuple[float, float, float, float, int]]  # west, south, east, north and a block's number


def read_world(box: Box | None = None, path: Path = WORLD_FILE) -> Iterator[WorldPlace]:
    """Every place, or those whose point or outline meets the box."""
    if box is not None:
        yield from read_within(np.array(box.halves(), float), path)
        return
    for blocks in world_parts(path):
        for block in blocks:
            yield from read_block(block, path)


def read_within(boxes: npt.NDArray[np.float64], path: Path = WORLD_FILE) -> Iterator[WorldPlace]:
    """Each place whose point or outline meets any of these rows of west, south, east and north, once."""
    search = BoxSearch(boxes, path)
    for block in search.blocks():
        places = read_block(block, path)
        yield from compress(places, search.among_places(places))


def numbers_in(block: int, rows: Indexes) -> Indexes:
    """Of these places of a block. They give the order of all places in the file."""
    return block * _BLOCK_BYTES + rows


class BoxSearch:
    """Finds the places whose point or outline meets any of some boxes."""

    def __init__(self, boxes: npt.NDArray[np.float64], path: Path = WORLD_FILE) -> None:
        self._areas = shapely.STRtree(shapely.box(*boxes.T))  # it tests the outlines themselves
        self._path = path
        # A point in one of these cells needs no test. A wide box covers the cell of its middle.
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        room = (boxes[:, 2:] - middles).min(axis=1)
        self._covered = distinct(_cells_of(middles[room > _CELL_DEGREES]))

    def blocks(self) -> list[int]:
        covered = np.array(read_member(self._path, "index", _Index).boxes).reshape(-1, 5)
        near, _ = self._areas.query(shapely.box(*covered[:, :-1].T))
        blocks: list[int] = np.unique(covered[near, -1]).astype(int).tolist()
        return blocks

    def among(self, lon: npt.ArrayLike, lat: npt.ArrayLike, wkbs: npt.NDArray[np.object_]) -> Mask:
        points = np.column_stack([lon, lat])
        is_found = positions_in(self._covered, _cells_of(points))[0]
        rest = np.flatnonzero(~is_found)
        is_found[rest[self._areas.query(shapely.points(points[rest]))[0]]] = True
        rest = np.flatnonzero(~is_found)
        is_found[rest[self._areas.query(shapely.from_wkb(wkbs[rest]), "intersects")[0]]] = True
        return is_found

    def among_places(self, places: list[WorldPlace]) -> Mask:
        lon, lat = [place.lon for place in places], [place.lat for place in places]
        return self.among(lon, lat, objects([place.wkb for place in places]))


def _cells_of(points: npt.NDArray[np.float64]) -> Indexes:
    columns, rows = np.floor(points / _CELL_DEGREES).astype(np.int64).T
    return np.asarray(columns * _CELLS_A_COLUMN + rows)


def world_parts(path: Path = WORLD_FILE) -> list[list[int]]:
    """The numbers of all blocks, in runs that are a task's worth of work."""
    return read_member(path, "index", _Index).parts


def write_world(places: Iterable[WorldPlace], path: Path) -> None:
    places = list(places)
    blocks = [
        *_cut([place for place in places if place.wkb], _OUTLINE_BLOCK_BYTES),
        *_cut([place for place in places if not place.wkb], _BLOCK_BYTES),
    ]
    index, part_bytes = _Index([], []), _PART_BYTES
    for number, block in enumerate(blocks):
        if part_bytes >= _PART_BYTES:
            index.parts.append([])
            part_bytes = 0
        index.parts[-1].append(number)
        part_bytes += _sizes(block).sum()
        index.boxes += [(*box, number) for box in _boxes(block)]
    members = [(f"blocks/{number}", _columns(block)) for number, block in enumerate(blocks)]
    write_archive(path, [("index", index), *members])


def _columns(block: list[WorldPlace]) -> dict[str, list[Any]]:
    block = sorted(block, key=lambda place: (place.divisions, place.url))
    return {field: [getattr(place, field) for place in block] for field in WorldPlace.__struct_fields__}


def read_block(number: int, path: Path = WORLD_FILE) -> list[WorldPlace]:
    columns = read_member(path, f"blocks/{number}", dict[str, list[Any]])
    columns["kind"] = list(map(_KINDS.__getitem__, columns["kind"]))
    return list(map(WorldPlace, *(columns[field] for field in WorldPlace.__struct_fields__)))


def _sizes(places: list[WorldPlace]) -> npt.NDArray[np.int64]:
    return np.array([len(msgspec.msgpack.encode(msgspec.structs.astuple(place))) for place in places])


def _cut(places: list[WorldPlace], most_bytes: int) -> Iterator[list[WorldPlace]]:
    """Halves the places across their longer side until each block is small enough."""
    points, sizes = np.array([(place.lon, place.lat) for place in places]), _sizes(places)
    waiting = [np.arange(len(places))] if places else []
    while waiting:
        rows = waiting.pop()
        if len(rows) == 1 or sizes[rows].sum() <= most_bytes:
            yield [places[row] for row in rows]
        else:
            longer_side = np.ptp(points[rows], axis=0).argmax()
            waiting += np.array_split(rows[points[rows, longer_side].argsort(kind="stable")], 2)


def _boxes(block: list[WorldPlace]) -> Iterator[tuple[float, float, float, float]]:
    """One box for each hemisphere, so that a block across the antimeridian does not circle the globe."""
    outlines = shapely.get_parts([shapely.from_wkb(place.wkb) for place in block])
    points = shapely.points([(place.lon, place.lat) for place in block])
    bounds = shapely.bounds(np.concatenate([outlines, points]))
    is_western = bounds[:, 0] < 0
    for half in (bounds[is_western], bounds[~is_western]):
        if len(half):
            west, south, _, _ = half.min(axis=0).tolist()
            _, _, east, north = half.max(axis=0).tolist()
            yield west, south, east, north
