"""The part of the built-in world that lies around a layer's elements."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import compress, count
from typing import NamedTuple, Self

import msgspec
import numpy as np
import shapely

from geolinker.arrays import Floats, Indexes, Mask, among, positions_in
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.gazetteer.world import world_generation
from geolinker.ingest.arranging.nearby import grid_cells, point_boxes, widened, wrapped
from geolinker.ingest.arranging.places import is_clipped
from geolinker.ingest.elements import NONE, Table
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.world.borders import states_at
from geolinker.ingest.world.places import BoxSearch, numbers_in, read_block
from geolinker.ingest.world.sketches import Sketches, has_point
from geolinker.ingest.world.stored import readable_index, stored_blocks
from geolinker.kinds import LARGE_DIVISIONS, NATURE, SETTLEMENTS, Kind, kinds
from geolinker.names.columns import numbered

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
    sketches: bytes = b""  # encoded


class _Findings(NamedTuple):
    """What a search found in one block."""

    places: Sketches
    has_all_unplaced: bool  # of the block's places that have no true point


class WorldReader:
    def __init__(self, known: WorldSample, workspace: Workspace) -> None:
        self._workspace = workspace
        is_known = known.release == world_generation()
        self._known_boxes = known.boxes if is_known else set()
        self._known = Sketches.decode(known.sketches) if is_known else Sketches.of()
        self._boxes: list[Floats] = []
        self._read: list[Sketches] = []
        self._with_unplaced_read: set[int] = set()  # blocks

    def within(self, boxes: Floats) -> Sketches:
        return self._search(boxes, self._known, set())

    def unplaced_within(self, boxes: Floats) -> Sketches:
        """Those that have no true point. The sample may lack the other places of these boxes."""
        held = Sketches.join(list(map(_unplaced, [self._known, *self._read])))
        return _unplaced(self._search(boxes, held, self._with_unplaced_read))

    def sample(self) -> WorldSample:
        if max(map(len, self._read), default=0) > _MOST_SAMPLED:
            return WorldSample()
        boxes = {tuple(box) for some in self._boxes for box in some.tolist()}
        return WorldSample(world_generation(), boxes, Sketches.join(self._read).in_order().encode())

    def _search(self, boxes: Floats, held: Sketches, skipped_blocks: set[int]) -> Sketches:
        boxes = wrapped(boxes)[1].astype(np.float64)
        found = [_among(BoxSearch(boxes), held).places] if len(held) and len(boxes) else []
        self._boxes.append(boxes)
        if self._known_boxes:
            boxes = boxes[[tuple(box) not in self._known_boxes for box in boxes.tolist()]]
        if len(boxes):
            search = BoxSearch(boxes)
            blocks = [block for block in search.blocks() if block not in skipped_blocks]
            for block, findings in zip(blocks, self._findings(search, blocks), strict=True):
                found.append(findings.places)
                if findings.has_all_unplaced:
                    self._with_unplaced_read.add(block)
        self._read.append(Sketches.join(found).in_order())
        return self._read[-1]

    def _findings(self, search: BoxSearch, blocks: list[int]) -> Iterator[_Findings]:
        if blocks and (index := readable_index()):
            return map(partial(_among, search), stored_blocks(index, blocks))
        return self._workspace.mapped(partial(_in_file, search), blocks)


def _unplaced(places: Sketches) -> Sketches:
    return places.take(~places.facts["has_point"])


def _among(search: BoxSearch, places: Sketches) -> _Findings:
    is_found = search.among(places.columns["lon"], places.columns["lat"], places.wkbs)
    return _Findings(places.take(is_found), bool(places.facts["has_point"][~is_found].all()))


def _in_file(search: BoxSearch, block: int) -> _Findings:
    places = read_block(block)
    is_found = search.among_places(places)
    return _Findings(
        places=Sketches.of(list(compress(places, is_found)), numbers_in(block, np.flatnonzero(is_found))),
        has_all_unplaced=all(map(has_point, compress(places, ~is_found))),
    )


class Surroundings:
    """Places of the world, as parallel arrays. A place's *row* is its position in them."""

    def __init__(self, places: Sketches) -> None:
        self.places, self.columns, self.references = places, places.columns, places.reference_table()
        self.outlines = shapely.from_wkb(places.wkbs)
        self.has_point: Mask = places.facts["has_point"].copy()
        self._chains, self._chain_of = numbered(places.divisions.tolist())
        self.row_of: dict[str, int] = dict(zip(places.urls.tolist(), count()))
        self.is_state: Mask = self.columns["kind"] == Kind.STATE
        for row in np.flatnonzero(
            places.facts["has_state_code"] & among(self.columns["kind"], SETTLEMENTS)
        ).tolist():
            self.is_state[row] = self._is_city_state(row)

    @classmethod
    def of(cls, elements: Table, reader: WorldReader) -> Self:
        is_placed = ~has_trait(elements, Trait.ALIAS)
        is_wide = among(elements["kind"], LARGE_DIVISIONS) | (
            among(elements["kind"], NATURE) & is_clipped(elements)
        )
        cells, wide = _cells_of(elements, is_placed), _cells_of(elements, is_placed & is_wide)
        found = reader.within(np.r_[widened(cells, _MARGIN_KM), widened(wide, _WIDE_MARGIN_KM)])
        found = _with_states(found, cells, reader)
        if among(elements["kind"], kinds("county municipality")).any():
            found = _with_unplaced_divisions(found, reader)
        return cls(found)

    def divisions_of(self, row: int) -> list[int]:
        """The rows of the places that contain one, largest first."""
        return [self.row_of[url] for url in self.places.divisions[row] if url in self.row_of]

    @cached_property
    def smallest_divisions(self) -> Indexes:
        """For each place, the last of its `divisions_of`, or NONE."""
        row_of = self.row_of
        rows = [
            next((row_of[url] for url in reversed(chain) if url in row_of), NONE) for chain in self._chains
        ]
        return np.array(rows, np.int64)[self._chain_of]

    @cached_property
    def placed_by(self) -> Indexes:
        """For each place, the row that locates it: its own or, if it has no true point, its parent's."""
        is_own = self.has_point | (self.smallest_divisions == NONE)
        return np.where(is_own, np.arange(len(is_own)), self.smallest_divisions)

    def country_rows(self) -> dict[bytes, int]:
        """The first country of each code."""
        rows = np.flatnonzero((self.columns["kind"] == Kind.COUNTRY) & (self.columns["country"] != b""))[::-1]
        return dict(zip(self.columns["country"][rows].tolist(), rows.tolist(), strict=True))

    def _is_city_state(self, city: int) -> bool:
        """A city that is its own state has a town's kind, a state's code, and only countries above it."""
        above = (self.row_of.get(url) for url in self.places.divisions[city])
        return all(row is not None and self.columns["kind"][row] == Kind.COUNTRY for row in above)


def _cells_of(elements: Table, is_chosen: Mask) -> Floats:
    chosen = np.flatnonzero(is_chosen)
    parts = np.split(chosen, range(_ELEMENTS_AT_ONCE, len(chosen), _ELEMENTS_AT_ONCE))
    cells = [grid_cells(elements["lon"][rows], elements["lat"][rows], _CELL_DEGREES)[0] for rows in parts]
    return np.unique(np.concatenate(cells), axis=0) if len(cells) > 1 else cells[0]


def _extended(found: Sketches, more: Sketches) -> Sketches:
    is_new = ~positions_in(np.sort(found.facts["number"]), more.facts["number"])[0]
    return Sketches.join([found, more.take(is_new)]) if is_new.any() else found


def _with_states(found: Sketches, cells: Floats, reader: WorldReader) -> Sketches:
    """With the states that these cells lie in, and their countries, where the margin did not reach them."""
    urls = set(found.urls.tolist())
    states = states_at(cells[:, 0::2].mean(axis=1), cells[:, 1::2].mean(axis=1), known=urls).tolist()
    for km in _SEARCHES_KM:
        lacking = [cell for cell, url in enumerate(states) if url and url not in urls]
        around = reader.within(widened(cells[lacking], km))
        wanted = {states[cell] for cell in lacking}
        is_wanted = np.array([url in wanted for url in around.urls], bool)
        around = around.take(is_wanted | (around.columns["kind"] == Kind.COUNTRY))
        found = _extended(found, around)
        urls.update(around.urls)
    return found


def _with_unplaced_divisions(found: Sketches, reader: WorldReader) -> Sketches:
    """A division with no true point is filed at its parent's, which may be far away."""
    parents = np.flatnonzero(among(found.columns["kind"], _FILING_PARENTS))
    around = reader.unplaced_within(widened(point_boxes(found.columns, parents), 1))
    held = {chain[-1] for chain in around.divisions}.intersection(found.urls.tolist())
    return _extended(found, around.take(np.array([chain[-1] in held for chain in around.divisions], bool)))
