"""The stored copy of one extract: a run of pages for the file, and further runs for the changes since."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Records, distinct, joined, lengths_of, run_starts, take
from geolinker.gazetteer.ids import NODE, OSM_TYPES, RELATION, WAY
from geolinker.ingest.spill import Spill
from geolinker.ingest.storing import pbf
from geolinker.ingest.storing.area import Area
from geolinker.ingest.storing.osm_files import OsmFile, naming_damage
from geolinker.ingest.storing.pages import Flag, Page
from geolinker.ingest.workspace import Workspace

# What is known of a page without reading it. `first` and `last` are ids.
PAGE = np.dtype(
    [("key", "<i8"), ("first", "<i8"), ("last", "<i8"), ("count", "<i4"), ("bytes", "<i4"), ("type", "u1")]
)
# How many elements and members a page has together. A relation's members take far more work than a way's.
PAGE_SIZES = {NODE: 2**13, WAY: 2**17, RELATION: 2**13}
_BYTES_A_TASK = 2**19
_SORTED_AT_ONCE = 2**22  # bytes of stored pages
_IDS_A_SAMPLE = 2**8


class Shelf(Protocol):
    def page(self, key: int) -> bytes: ...


class Run(NamedTuple):
    """Pages that were written together. Each is sorted by id, and those of one type follow one another."""

    pages: Records  # of PAGE
    shelf: Shelf

    @property
    def size(self) -> int:
        return int(self.pages["bytes"].sum(dtype=np.int64))

    def of_type(self, element_type: int) -> Records:
        return take(self.pages, self.pages["type"] == element_type)


class Copy(NamedTuple):
    runs: list[Run]  # oldest first
    area: Area  # of the file, which changes never widen

    @property
    def size(self) -> int:
        return sum(run.size for run in self.runs)


class Encoded(NamedTuple):
    """Pages as they are stored."""

    pages: Records  # of PAGE, without their keys
    contents: list[bytes]


class _SpilledShelf(NamedTuple):
    spill: Spill[bytes]

    def page(self, key: int) -> bytes:
        return self.spill.get(key)[0]


def copy_of(file: OsmFile, workspace: Workspace) -> Copy:
    def convert(blobs: list[pbf.Blob]) -> tuple[Encoded, Area]:
        blocks = [pbf.read_block(file.path, blob, is_history=is_history) for blob in blobs]
        pages = [typed for block in blocks for typed in block.pages]
        pages += [(NODE, page) for block in blocks for page in block.way_nodes]
        area = Area.union(Area.of(page) for element_type, page in pages if element_type == NODE)
        return encoded((element_type, _fullest(page)) for element_type, page in pages), area

    def noting_areas(converted: Iterable[tuple[Encoded, Area]]) -> Iterator[Encoded]:
        for pages, area in converted:
            areas[:] = [Area.union([*areas, area])]
            yield pages

    areas: list[Area] = []
    is_history = file.header().has_multiple_object_versions
    with naming_damage(file.name):
        tasks: dict[int, list[pbf.Blob]] = {}
        for blob in pbf.blobs_of(file.path):
            tasks.setdefault(blob.offset // _BYTES_A_TASK, []).append(blob)
        run = run_of(noting_areas(workspace.mapped(convert, list(tasks.values()), "Copying")), workspace)
    if not all(map(_follow_one_another, (run.of_type(element_type) for element_type in OSM_TYPES))):
        workspace.report("Sorting")
        parts = (_sorted(run, element_type, workspace) for element_type in OSM_TYPES)
        run = run_of(chain.from_iterable(parts), workspace)
    return Copy([run], Area.union(areas))


def _follow_one_another(pages: Records) -> bool:
    return bool((pages["first"][1:] > pages["last"][:-1]).all())


def _sorted(run: Run, element_type: int, workspace: Workspace) -> Iterator[Encoded]:
    """Deal the elements into ranges of ids on the disk, and sort each range."""

    def read(keys: Any, *, details: bool) -> Page:
        return Page.join([Page.decode(run.shelf.page(key), details=details) for key in keys.tolist()])

    def dealt(keys: Any) -> dict[int, Page]:
        page = _fullest(read(keys, details=True))
        parts = np.split(np.arange(len(page)), page.ids.searchsorted(bounds))
        return {number: page.take(rows) for number, rows in enumerate(parts) if len(rows)}

    if not len(pages := run.of_type(element_type)):
        return
    tasks = np.split(pages["key"], run_starts(pages["bytes"].cumsum(dtype=np.int64) // _SORTED_AT_ONCE)[1:])
    samples = workspace.mapped(lambda keys: read(keys, details=False).ids[::_IDS_A_SAMPLE].copy(), tasks)
    sample = distinct(np.concatenate(list(samples)))
    bounds = sample[np.arange(1, len(tasks)) * len(sample) // len(tasks)]
    ranges = workspace.spill(workspace.mapped(dealt, tasks))
    yield from workspace.mapped(
        lambda number: encoded([(element_type, _fullest(Page.join(ranges.get(number))))]), ranges.buckets()
    )
    ranges.remove()


def changes_in(file: OsmFile) -> tuple[list[tuple[int, Page]], str | None]:
    """Its pages with their types, and the time of its last change, if it says."""
    with naming_damage(file.name):
        blocks = [pbf.read_block(file.path, blob, is_history=True) for blob in pbf.blobs_of(file.path)]
    seconds = max((block.newest for block in blocks), default=0)
    return [typed for block in blocks for typed in block.pages], timestamp(seconds) if seconds else None


def timestamp(seconds: float) -> str:
    """As OpenStreetMap writes it."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def newest(page: Page, *merits: npt.NDArray[Any]) -> Page:
    """Sorted by id, with the newest version of each element.

    Of equal versions, that with the highest of each of `merits` in turn, or else the last.
    """
    if (page.ids[1:] > page.ids[:-1]).all():
        return page
    order = np.lexsort((*reversed(merits), page.versions, page.ids))
    return page.take(order[np.r_[np.diff(page.ids[order]) != 0, True]])


def _fullest(page: Page) -> Page:
    """`newest`, in an extract. Overpass lists an element once more, without its tags, if it is a member."""
    is_detailed, fullness = page.has(Flag.DETAILED), np.zeros(len(page), np.int64)
    fullness[is_detailed] = lengths_of(page.details[is_detailed].tolist())
    return newest(page, page.has(Flag.DELETED), fullness)


def encoded(pages: Iterable[tuple[int, Page]]) -> Encoded:
    """Of sorted pages of any size, each with its type."""
    pieces = [
        (element_type, piece) for element_type, page in pages for piece in page.cut(PAGE_SIZES[element_type])
    ]
    contents = [piece.encode() for _, piece in pieces]
    table = np.zeros(len(pieces), PAGE)
    table["type"], table["bytes"] = [element_type for element_type, _ in pieces], list(map(len, contents))
    table["first"], table["last"] = ([piece.ids[end] for _, piece in pieces] for end in (0, -1))
    table["count"] = [len(piece) for _, piece in pieces]
    return Encoded(table, contents)


def run_of(parts: Iterable[Encoded], workspace: Workspace) -> Run:
    spill: Spill[bytes] = workspace.spill()
    tables, count = [], 0
    for part in parts:
        spill.put(dict(enumerate(part.contents, count)))
        tables.append(part.pages)
        count += len(part.pages)
    pages = joined(tables, PAGE)
    pages["key"] = np.arange(count)
    return Run(pages, _SpilledShelf(spill))
