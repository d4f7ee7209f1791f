"""How much of one extract another has, judged by a sample."""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats, Mask, positions_in
from geolinker.gazetteer.ids import NODE, WAY
from geolinker.ingest.storing.copies import Copy
from geolinker.ingest.storing.data import OsmData, Span
from geolinker.ingest.storing.pages import NOWHERE, Flag, Page

_SAMPLED_SECTIONS = 24  # of each type
_SECTION_BYTES = 2**16
_MOST = 0.6  # of the elements, which a cut still has after some years of edits
_FEW, _FEW_SHARE = 5, 0.01


class Overlap(NamedTuple):
    """Of the nodes and ways of one extract, in another."""

    share: float = 0  # of all, that the other has
    named_share: float = 0
    is_in_area: bool = False  # whether all but a few of the nodes lie in the other's area
    lacking: int = 0  # nodes that the other lacks though they lie in its area
    lead: int = 0  # how many more are newer here than are newer there

    @property
    def is_covered(self) -> bool:
        """Whether the other has as much of it as a cut of its whole area from another date would."""
        return min(self.share, self.named_share) >= _MOST and self.is_in_area


def overlap(one: Copy, other: Copy) -> Overlap:
    if not one.area.meets(other.area):
        return Overlap()
    ours, theirs = OsmData([one], with_deleted=True), OsmData([other], with_deleted=True)
    lead, is_shared, is_named = 0, {}, []
    samples = {element_type: _sample(ours, element_type) for element_type in (NODE, WAY)}
    for element_type, page in samples.items():
        held = theirs.with_ids(element_type, page.ids)
        is_held, _ = positions_in(held.ids, page.ids)
        ages = _ages(page)[is_held], _ages(held)
        lead += int(np.sign(ages[0] - ages[1])[(ages[0] > 0) & (ages[1] > 0)].sum())
        is_held[is_held] = ~held.has(Flag.DELETED)
        is_live = ~page.has(Flag.DELETED)
        is_shared[element_type] = is_held[is_live]
        is_named.append(page.has(Flag.NAMED)[is_live])
    nodes, shared = (
        samples[NODE].take(~samples[NODE].has(Flag.DELETED)),
        np.concatenate(list(is_shared.values())),
    )
    is_in_area = other.area.holds(nodes)
    return Overlap(
        share=_share(shared),
        named_share=_share(shared[np.concatenate(is_named)]),
        is_in_area=bool((~is_in_area & (nodes.lon != NOWHERE)).sum() <= max(_FEW, _FEW_SHARE * len(nodes))),
        lacking=int((is_in_area & ~is_shared[NODE]).sum()),
        lead=lead,
    )


def have_clashing_nodes(one: Copy, other: Copy) -> bool:
    """Whether the two give one negative id to different nodes, as two files from an editor may."""
    ours, theirs = (OsmData([copy]).within(NODE, Span(np.iinfo(np.int64).min, -1)) for copy in (one, other))
    ours, theirs = ours.with_ids(theirs.ids), theirs.with_ids(ours.ids)
    return bool(((ours.lon != theirs.lon) | (ours.lat != theirs.lat)).any())


def _sample(data: OsmData, element_type: int) -> Page:
    sections = data.sections(element_type, _SECTION_BYTES)
    chosen = np.unique(np.linspace(0, len(sections) - 1, _SAMPLED_SECTIONS).astype(int))
    return Page.join([data.within(element_type, sections[number]) for number in chosen])


def _ages(page: Page) -> Floats:
    """A deletion may bear the version that it deletes. 0 is that of a file without versions."""
    return np.asarray(page.versions + page.has(Flag.DELETED) / 2)


def _share(is_counted: Mask) -> float:
    return float(is_counted.mean()) if len(is_counted) else 1
