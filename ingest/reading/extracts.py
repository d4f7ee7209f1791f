"""Read the named elements and the houses of OSM data: all of them for an ingest, and some for an update."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from geolinker.arrays import Indexes, joined
from geolinker.gazetteer.ids import NODE, RELATION, WAY, type_of
from geolinker.ingest.elements import Batch, Table
from geolinker.ingest.reading.catalogue import Catalogue, catalogue_of
from geolinker.ingest.reading.describe import Described, describe
from geolinker.ingest.reading.houses import ADDRESSED, FoundHouses, corners_of, find_houses
from geolinker.ingest.reading.joins import fetch
from geolinker.ingest.reading.relations import outlines_of, parts_of
from geolinker.ingest.reading.tags import is_named
from geolinker.ingest.reading.ways import degrees_of, lines_of, located
from geolinker.ingest.spill import Spill
from geolinker.ingest.storing.data import OsmData, Span
from geolinker.ingest.storing.pages import NOWHERE, Flag, Page, decode_details
from geolinker.ingest.workspace import Workspace

# How much one task takes: stored bytes, or else chosen elements. The first tasks should be short, and so
# should the last.
_BYTES_A_TASK = {WAY: 2**18, RELATION: 2**16, NODE: 2**18}
_ELEMENTS_A_TASK = {WAY: 2000, RELATION: 300, NODE: 2000}
_WANTED = Flag.NAMED | Flag.HOUSE


class Selection(NamedTuple):
    """The elements of one task."""

    type: int
    ids: Span | Indexes


class Addresses(NamedTuple):
    addressed: Table  # of ADDRESSED
    streets: Spill[bytes]  # the buckets of FoundHouses


class _Chosen(NamedTuple):
    """The named elements and houses of a selection, and the relations that are part of those."""

    elements: Page
    parts: Page

    def members(self, member_type: int) -> Indexes:
        members = np.r_[self.elements.members, self.parts.members]
        return np.asarray(members[type_of(members) == member_type])


def everything(data: OsmData) -> list[Selection]:
    return [
        Selection(element_type, span)
        for element_type, size in _BYTES_A_TASK.items()
        for span in data.sections(element_type, size)
    ]


def selections_of(ids: Indexes) -> list[Selection]:
    """Of sorted ids."""
    return [
        Selection(element_type, of_type[start : start + size])
        for element_type, size in _ELEMENTS_A_TASK.items()
        for of_type in [ids[type_of(ids) == element_type]]
        for start in range(0, len(of_type), size)
    ]


def read_elements(
    data: OsmData, selections: Sequence[Selection], workspace: Workspace
) -> tuple[Catalogue, Addresses]:
    workspace.report("Reading")
    streets: Spill[bytes] = workspace.spill()
    addressed = []

    def described() -> Iterator[Described]:
        for batch, houses in _findings(data, selections, workspace):
            addressed.append(houses.addressed)
            streets.put(houses.buckets)
            yield batch

    return catalogue_of(described(), workspace), Addresses(joined(addressed, ADDRESSED), streets)


def _findings(
    data: OsmData, selections: Sequence[Selection], workspace: Workspace
) -> Iterator[tuple[Described, FoundHouses]]:
    tasks = range(len(selections))
    shaped = [task for task in tasks if selections[task].type != NODE]
    chosen = workspace.spill(workspace.mapped(lambda task: {task: _choose(data, selections[task])}, shaped))

    def wanted_ways(task: int) -> Indexes:
        return chosen.get(task)[0].members(WAY)

    def wanted_nodes(task: int) -> Indexes:
        (own,) = chosen.get(task)
        if selections[task].type == RELATION:
            return np.asarray(np.r_[own.members(NODE), Page.join(ways.get(task)).members])
        has_name = own.elements.has(Flag.NAMED)
        return np.asarray(
            np.r_[own.elements.take(has_name).members, corners_of(own.elements)[~has_name].ravel()]
        )

    def read(task: int) -> tuple[Described, FoundHouses]:
        selection = selections[task]
        (own,) = chosen.get(task) or [_choose(data, selection)]
        its_nodes = own.elements if selection.type == NODE else Page.join(nodes.get(task))
        return _read(selection.type, own, Page.join(ways.get(task)), located(its_nodes))

    ways = fetch(
        data, WAY, [task for task in shaped if selections[task].type == RELATION], wanted_ways, workspace
    )
    nodes = fetch(data, NODE, shaped, wanted_nodes, workspace)
    yield from workspace.mapped(read, tasks, "Reading", is_slow=True)
    for spill in (chosen, ways, nodes):
        spill.remove()


def _choose(data: OsmData, selection: Selection) -> _Chosen:
    if isinstance(selection.ids, Span):
        page = data.within(selection.type, selection.ids, details=True)
    else:
        page = data.with_ids(selection.type, selection.ids, details=True)
    page = page.take(page.has(_WANTED))
    return _Chosen(page, parts_of(page, data) if selection.type == RELATION else Page())


def _read(element_type: int, chosen: _Chosen, ways: Page, nodes: Page) -> tuple[Described, FoundHouses]:
    named, houses = (chosen.elements.take(chosen.elements.has(flag)) for flag in (Flag.NAMED, Flag.HOUSE))
    tags = [decode_details(details).tags for details in named.details]
    for its_tags in tags:
        is_named(its_tags)  # which gives a numbered road its name
    shapes: list[Any]
    if element_type == NODE:
        is_lost = (named.lon == NOWHERE).tolist()
        shapes = [
            None if lost else point for point, lost in zip(degrees_of(named).tolist(), is_lost, strict=True)
        ]
    elif element_type == WAY:
        shapes = lines_of(named, nodes)
    else:
        shapes = list(outlines_of(named, chosen.parts, ways, nodes))
    return describe(Batch(element_type, named.ids.tolist(), tags, shapes)), find_houses(
        element_type, houses, ways, nodes
    )
