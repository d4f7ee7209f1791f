"""The part of the built-in world that lies around a layer's elements."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, Self

import msgspec
import numpy as np
import shapely

from geolinker.arrays import Floats, Indexes, Mask, among
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.gazetteer.world import world_generation
from geolinker.ingest.arranging.nearby import grid_cells, widened, wrapped
from geolinker.ingest.arranging.places import is_clipped
from geolinker.ingest.elements import Table
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.world.borders import states_at
from geolinker.ingest.world.places import BoxSearch, numbered, read_block
from geolinker.ingest.world.sketches import Sketch, columns_of, has_point, references_of, sketched
from geolinker.ingest.world.stored import readable_index, stored_blocks
from geolinker.kinds import LARGE_DIVISIONS, NATURE, SETTLEMENTS, Kind, kinds

_CELL_DEGREES = 0.2
_MARGIN_KM = 25
_WIDE_MARGIN_KM = 100  # around a large place, whose point in the world may be far from its point here
_SEARCHES_KM = (100, 500)  # for a state that has no outline, and so is found only by its point
_FILING_PARENTS = kinds("country state")
_ELEMENTS_AT_ONCE = 2**20
_MOST_SAMPLED = 50_000  # places; an extract with more around it is so large that reading them costs little


class WorldSample(msgspec.Struct):
    """The boxes of the world that a build has read, and the places in them, so that an update need not."""

    release: str = ""
    boxes: set[tuple[float, ...]] = set()
    places: dict[int, Sketch] = {}


class _Findings(NamedTuple):
    """What a search found in one block."""

    places: dict[int, Sketch]
    has_all_unplaced: bool  # of the block's places that have no true point


class WorldReader:
    def __init__(self, known: WorldSample, workspace: Workspace) -> None:
        self._read, self._workspace = WorldSample(world_generation()), workspace
        self._known = known if known.release == self._read.release else WorldSample()
        self._with_unplaced_read: set[int] = set()  # blocks

    def within(self, boxes: Floats) -> list[Sketch]:
        return self._search(boxes, self._known.places, set())

    def unplaced_within(self, boxes: Floats) -> list[Sketch]:
        """Those that have no true point. The sample may lack the other places of these boxes."""
        held = chain(self._known.places.items(), self._read.places.items())
        unplaced = {number: place for number, place in held if not place.has_point}
        return [
            place for place in self._search(boxes, unplaced, self._with_unplaced_read) if not place.has_point
        ]

    def sample(self) -> WorldSample:
        return self._read if len(self._read.places) <= _MOST_SAMPLED else WorldSample()

    def _search(self, boxes: Floats, held: dict[int, Sketch], skipped_blocks: set[int]) -> list[Sketch]:
        boxes = wrapped(boxes)[1].astype(np.float64)
        listed = list(map(tuple, boxes.tolist()))
        found = BoxSearch(boxes).among(held) if held and listed else {}
        if any(is_unknown := [box not in self._known.boxes for box in listed]):
            search = BoxSearch(boxes[is_unknown])
            blocks = [block for block in search.blocks() if block not in skipped_blocks]
            for block, findings in zip(blocks, self._findings(search, blocks), strict=True):
                found |= findings.places
                if findings.has_all_unplaced:
                    self._with_unplaced_read.add(block)
        self._read.boxes.update(listed)
        self._read.places |= found
        return [found[number] for number in sorted(found)]

    def _findings(self, search: BoxSearch, blocks: list[int]) -> Iterator[_Findings]:
        if blocks and (index := readable_index()):
            return map(partial(_among_sketches, search), map(numbered, blocks, stored_blocks(index, blocks)))
        return self._workspace.mapped(partial(_in_file, search), blocks)


def _among_sketches(search: BoxSearch, sketches: dict[int, Sketch]) -> _Findings:
    found = search.among(sketches)
    return _Findings(found, all(sketches[number].has_point for number in sketches.keys() - found.keys()))


def _in_file(search: BoxSearch, block: int) -> _Findings:
    places = numbered(block, read_block(block))
    found = search.among(places)
    return _Findings(
        places=dict(zip(found, sketched(list(found.values())), strict=True)) if found else {},
        has_all_unplaced=all(has_point(places[number]) for number in places.keys() - found.keys()),
    )


class Surroundings:
    """Places of the world, as parallel arrays. A place's *row* is its position in them."""

    def __init__(self, places: list[Sketch]) -> None:
        self.places = places
        self.columns = columns_of(places)
        self.references = references_of(places)
        self.outlines = shapely.from_wkb(np.array([place.wkb for place in places], object))
        self.row_of = {place.url: row for row, place in enumerate(places)}
        self.has_point: Mask = np.array([place.has_point for place in places], bool)
        self.is_state: Mask = self.columns["kind"] == Kind.STATE
        for row, place in enumerate(places):
            if place.has_state_code and place.kind in SETTLEMENTS:
                self.is_state[row] = self._is_city_state(place)

    @classmethod
    def of(cls, elements: Table, reader: WorldReader) -> Self:
        is_placed = ~has_trait(elements, Trait.ALIAS)
        is_wide = among(elements["kind"], LARGE_DIVISIONS) | (
            among(elements["kind"], NATURE) & is_clipped(elements)
        )
        cells, wide = _cells_of(elements, is_placed), _cells_of(elements, is_placed & is_wide)
        found = _by_url(reader.within(np.r_[widened(cells, _MARGIN_KM), widened(wide, _WIDE_MARGIN_KM)]))
        _add_states(found, cells, reader)
        if among(elements["kind"], kinds("county municipality")).any():
            _add_unplaced_divisions(found, reader)
        return cls(list(found.values()))

    def divisions_of(self, row: int) -> list[int]:
        """The rows of the places that contain one, largest first."""
        return [self.row_of[url] for url in self.places[row].divisions if url in self.row_of]

    @cached_property
    def placed_by(self) -> Indexes:
        """For each place, the row that locates it: its own or, if it has no true point, its parent's."""
        rows = np.arange(len(self.places))
        for row in np.flatnonzero(~self.has_point).tolist():
            rows[row] = (self.divisions_of(row) or [row])[-1]
        return rows

    def country_rows(self) -> dict[bytes, int]:
        """The first country of each code."""
        rows = np.flatnonzero((self.columns["kind"] == Kind.COUNTRY) & (self.columns["country"] != b""))[::-1]
        return dict(zip(self.columns["country"][rows].tolist(), rows.tolist(), strict=True))

    def _is_city_state(self, place: Sketch) -> bool:
        """A city that is its own state has a town's kind, a state's code, and only countries above it."""
        above = (self.row_of.get(url) for url in place.divisions)
        return all(row is not None and self.places[row].kind == Kind.COUNTRY for row in above)


def _cells_of(elements: Table, is_chosen: Mask) -> Floats:
    chosen = np.flatnonzero(is_chosen)
    parts = np.split(chosen, range(_ELEMENTS_AT_ONCE, len(chosen), _ELEMENTS_AT_ONCE))
    cells = [grid_cells(elements["lon"][rows], elements["lat"][rows], _CELL_DEGREES)[0] for rows in parts]
    return np.unique(np.concatenate(cells), axis=0) if len(cells) > 1 else cells[0]


def _by_url(places: Iterable[Sketch]) -> dict[str, Sketch]:
    return {place.url: place for place in places}


def _add_states(found: dict[str, Sketch], cells: Floats, reader: WorldReader) -> None:
    """Add the states that these cells lie in, and their countries, where the margin did not reach them."""
    states = states_at(cells[:, 0::2].mean(axis=1), cells[:, 1::2].mean(axis=1), known=found).tolist()
    for km in _SEARCHES_KM:
        lacking = [cell for cell, url in enumerate(states) if url and url not in found]
        around = reader.within(widened(cells[lacking], km))
        wanted = {states[cell] for cell in lacking}
        found |= _by_url(place for place in around if place.kind == Kind.COUNTRY or place.url in wanted)


def _add_unplaced_divisions(found: dict[str, Sketch], reader: WorldReader) -> None:
    """A division with no true point is filed at its parent's, which may be far away."""
    parents = [(place.lon, place.lat) for place in found.values() if place.kind in _FILING_PARENTS]
    around = reader.unplaced_within(widened(np.tile(np.reshape(parents, (-1, 2)), 2), 1))
    found |= _by_url(place for place in around if place.divisions[-1] in found)
