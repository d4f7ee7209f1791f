"""The nodes of a SQLite R*Tree, packed all at once. Inserting the boxes one by one takes ten times as long.

The layout is that of the tables which SQLite keeps for each tree: https://sqlite.org/rtree.html#implementation_details
"""

from collections.abc import Iterator

import numpy as np

from geolinker.arrays import Indexes, Records, run_starts, take
from geolinker.gazetteer.schema import Columns, encode_runs
from geolinker.ingest.writing.writer import Footprints

ROOT = 1  # the number of the root node
_AXES = (("west", "east"), ("south", "north"), ("first_kind", "last_kind"))
_CELL = np.dtype([("id", ">i8"), *((side, ">f4") for axis in _AXES for side in axis)])
_NODE_HEAD = np.dtype([("depth", ">u2"), ("count", ">u2")])
_ROWS_AT_ONCE = 2**16


def tree_rows(footprints: Footprints, node_bytes: int) -> Iterator[tuple[str, Columns]]:
    """The rows of the tree's tables, each with the suffix of its table's name. There must be a place."""
    capacity = (node_bytes - _NODE_HEAD.itemsize) // _CELL.itemsize
    cells = np.empty(len(footprints.ids), _CELL)
    cells["id"], cells["first_kind"], cells["last_kind"] = footprints.ids, footprints.kinds, footprints.kinds
    cells["west"], cells["south"], cells["east"], cells["north"] = footprints.boxes.T
    depth, next_number = 0, ROOT + 1
    while True:
        order = _neighbours_together(cells, capacity)
        starts = np.arange(0, len(cells), capacity)
        numbers = np.arange(len(starts)) + (next_number if len(starts) > 1 else ROOT)
        holders = np.empty(len(cells), np.int64)
        holders[order] = numbers.repeat(capacity)[: len(cells)]
        suffix, key, holder = ("parent", "nodeno", "parentnode") if depth else ("rowid", "rowid", "nodeno")
        for start in range(0, len(cells), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            yield suffix, {key: cells["id"][some].tolist(), holder: holders[some].tolist()}
        cells = take(cells, order)
        yield from _nodes(cells, numbers, capacity, depth if len(starts) == 1 else 0, node_bytes)
        if len(starts) == 1:
            return
        cells, depth, next_number = _around_runs(cells, starts, numbers), depth + 1, int(numbers[-1]) + 1


def _neighbours_together(cells: Records, capacity: int) -> Indexes:
    """Sort-tile-recursive packing: by kind, then in strips of latitude, and along each strip."""
    kinds = cells["first_kind"].astype(np.uint8)
    order = np.argsort(cells["south"] + cells["north"])
    order = order[kinds[order].argsort(kind="stable")]
    lon = cells["west"] + cells["east"]
    for of_kind in np.split(order, run_starts(kinds[order])[1:]):
        strip = capacity * int(np.ceil(np.sqrt(len(of_kind) / capacity)))
        for rows in np.split(of_kind, range(strip, len(of_kind), strip)):
            rows[:] = rows[lon[rows].argsort()]
    return order


def _nodes(
    cells: Records, numbers: Indexes, capacity: int, depth: int, node_bytes: int
) -> Iterator[tuple[str, Columns]]:
    """Only the root states a depth."""
    at_once = _ROWS_AT_ONCE // capacity
    for first in range(0, len(numbers), at_once):
        some = cells[first * capacity : (first + at_once) * capacity]
        data = [
            (np.array((depth, len(run) // _CELL.itemsize), _NODE_HEAD).tobytes() + run).ljust(
                node_bytes, b"\0"
            )
            for run in encode_runs(some, np.arange(0, len(some), capacity))
        ]
        yield "node", {"nodeno": numbers[first : first + at_once].tolist(), "data": data}


def _around_runs(cells: Records, starts: Indexes, numbers: Indexes) -> Records:
    around = np.empty(len(starts), _CELL)
    around["id"] = numbers
    for low, high in _AXES:
        around[low], around[high] = (
            np.minimum.reduceat(cells[low], starts),
            np.maximum.reduceat(cells[high], starts),
        )
    return around
