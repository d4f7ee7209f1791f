"""The names of the world's places around a layer.

Working them out is the dearest part of finding twins. The world's index has done it, so a large extract
takes them from there.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from geolinker.arrays import IdMap, Indexes, Mask, joined, positions_in, ranges, take
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.elements import NAME, Table
from geolinker.ingest.reading.names import name_table
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.world.stored import readable_index, stored_names
from geolinker.names.columns import TagTable
from geolinker.names.index_keys import index_keys

NameFinder = Callable[
    [Indexes], Table
]  # from sorted ids to their NAME rows, whose elements are the world's rows

INDEXED_FROM_PLACES = 5000
_PLACES_A_TASK = 1000


def name_finder(world: Surroundings, is_kind_wanted: Mask, workspace: Workspace) -> NameFinder:
    rows = np.flatnonzero(is_kind_wanted[world.columns["kind"]])
    if len(rows) >= INDEXED_FROM_PLACES and (index := readable_index()):
        return partial(_looked_up, index, IdMap(world.columns["id"][rows], rows))
    tasks = np.split(rows, range(_PLACES_A_TASK, len(rows), _PLACES_A_TASK))
    names = joined(list(workspace.mapped(partial(_worked_out, world), tasks)), NAME)
    names = take(names, names["id"].argsort())
    return partial(_picked, names, names["id"].copy())


def _picked(names: Table, their_ids: Indexes, ids: Indexes) -> Table:
    starts = their_ids.searchsorted(ids)
    return take(names, ranges(starts, their_ids.searchsorted(ids, "right") - starts))


def _worked_out(world: Surroundings, rows: Indexes) -> Table:
    tags = TagTable([world.places.tags(row) for row in rows.tolist()])
    return name_table(rows, index_keys(tags, world.columns["kind"][rows]))


def _looked_up(index: Path, row_of: IdMap, ids: Indexes) -> Table:
    names = stored_names(index, ids)
    names = take(names, positions_in(ids, names["id"])[0])
    is_around, rows = row_of.look_up(names["element"])
    names = take(names, is_around)
    names["element"] = rows
    return names
