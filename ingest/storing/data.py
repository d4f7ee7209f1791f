"""The copies of several extracts, with their changes, read as one set of elements."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, is_first, joined, lengths_of, owners_of, run_starts
from geolinker.gazetteer.ids import OSM_TYPES
from geolinker.ingest.storing.copies import PAGE, Copy, Run, encoded, run_of
from geolinker.ingest.storing.pages import Flag, Page
from geolinker.ingest.workspace import Workspace

SECTION_BYTES = 4 * 2**20  # of stored pages, for work that does little with each element
_MOST_SECTIONS = 2000  # a join passes something between each pair of sections
_ID_LIMITS = np.iinfo(np.int64)


class Span(NamedTuple):
    """A range of ids."""

    first: int
    last: int

    def of(self, ids: Indexes) -> Indexes:
        """Those of these sorted ids that are in it."""
        return ids[ids.searchsorted(self.first) : ids.searchsorted(self.last, "right")]


class OsmData:
    """Of each element, the newest version that any copy has. `_winners` chooses among equal versions."""

    def __init__(
        self, copies: Sequence[Copy], *, with_deleted: bool = False, with_shapes: bool = True
    ) -> None:
        """Without positions and members, pages are read in half the time."""
        self._with_deleted, self._with_shapes = with_deleted, with_shapes
        self._runs = [run for copy in copies for run in copy.runs]
        self._pages = joined([run.pages for run in self._runs], PAGE)
        self._run_of_page = owners_of(lengths_of([run.pages for run in self._runs]))
        self._copy_of_page = owners_of(lengths_of([copy.runs for copy in copies]))[self._run_of_page]

    def sections(self, element_type: int, size: int = SECTION_BYTES) -> list[Span]:
        """Spans that together cover all ids, with about this many stored bytes in each."""
        pages = self._pages[self._pages["type"] == element_type]
        pages = pages[pages["first"].argsort()]
        before = pages["bytes"].cumsum(dtype=np.int64) - pages["bytes"]
        starts = run_starts(before // max(size, before.max(initial=0) // _MOST_SECTIONS))
        bounds = [_ID_LIMITS.min, *np.unique(pages["first"][starts[1:]]).tolist(), _ID_LIMITS.max]
        return [Span(first, end - 1) for first, end in pairwise(bounds)]

    def within(self, element_type: int, span: Span, *, details: bool = False) -> Page:
        def clipped(page: Page) -> Page:
            is_inside = (page.ids >= span.first) & (page.ids <= span.last)
            return page if is_inside.all() else page.take(is_inside)

        is_met = (self._pages["last"] >= span.first) & (self._pages["first"] <= span.last)
        return self._read(element_type, is_met, clipped, details)

    def with_ids(self, element_type: int, ids: Indexes, *, details: bool = False) -> Page:
        """Those of these sorted ids that it has."""
        is_met = ids.searchsorted(self._pages["last"], "right") > ids.searchsorted(self._pages["first"])
        return self._read(element_type, is_met, lambda page: page.with_ids(ids), details)

    def found(self, element_type: int, ids: Indexes, workspace: Workspace) -> Page:
        """`with_ids`, on every core."""
        parts = [part for span in self.sections(element_type) if len(part := span.of(ids))]
        return Page.join(list(workspace.mapped(lambda part: self.with_ids(element_type, part), parts)))

    def every_version(self, element_type: int, span: Span) -> Iterator[Page]:
        """The pages that begin in this span, as they are stored."""
        is_met = (self._pages["first"] >= span.first) & (self._pages["first"] <= span.last)
        for number in np.flatnonzero(is_met & (self._pages["type"] == element_type)).tolist():
            yield self._page(number, details=False)

    def _page(self, number: int, *, details: bool) -> Page:
        shelf = self._runs[self._run_of_page[number]].shelf
        return Page.decode(
            shelf.page(int(self._pages["key"][number])), shapes=self._with_shapes, details=details
        )

    def _read(self, element_type: int, is_met: Mask, narrow: Callable[[Page], Page], details: bool) -> Page:
        numbers = np.flatnonzero(is_met & (self._pages["type"] == element_type))
        parts = [narrow(self._page(number, details=details)) for number in numbers.tolist()]
        page = Page.join(parts)
        if not (page.ids[1:] > page.ids[:-1]).all():
            page = page.take(_winners(page, self._copy_of_page[numbers].repeat(lengths_of(parts))))
        is_deleted = page.has(Flag.DELETED)
        return page.take(~is_deleted) if is_deleted.any() and not self._with_deleted else page


def _winners(page: Page, copies: Indexes) -> Indexes:
    """The row of each element that counts, in the order of their ids."""
    order = page.ids.argsort(kind="stable")
    is_repeat = ~is_first(page.ids[order])
    rivals = order[is_repeat | np.r_[is_repeat[1:], False]]
    is_deleted, is_kept = page.has(Flag.DELETED), np.ones(len(page), bool)
    is_kept[rivals] = False
    # Within a copy, the last run counts, since a change is only stored if it is news.
    rivals = rivals[::-1]
    rivals = rivals[is_first(page.ids[rivals]) | is_first(copies[rivals])]
    # A deletion that bears the version which it deletes may only mean that the element has left one extract.
    # A filtered file may list an element without its tags, as a mere member.
    is_described = page.has(Flag.NAMED | Flag.HOUSE)
    keys = copies, is_described, ~is_deleted, page.versions, page.ids
    rivals = rivals[np.lexsort([key[rivals] for key in keys])][::-1]
    is_kept[rivals[is_first(page.ids[rivals])]] = True
    return order[is_kept[order]]


def with_run(copy: Copy, run: Run, workspace: Workspace) -> Copy:
    """The copy with a further run.

    Runs of like size are merged, so there are few, and each is seldom written.
    """
    runs, newest = list(copy.runs), [run]
    while runs and runs[-1].size <= 2 * sum(one.size for one in newest):
        newest.insert(0, runs.pop())
    if len(newest) > 1:
        data = OsmData([copy._replace(runs=newest)], with_deleted=True)
        tasks = [(element_type, span) for element_type in OSM_TYPES for span in data.sections(element_type)]
        parts = workspace.mapped(lambda task: encoded([(task[0], data.within(*task, details=True))]), tasks)
        run = run_of(parts, workspace)
    return copy._replace(runs=[*runs, run])
