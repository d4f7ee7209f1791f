"""Arranging a large layer in batches, which bounds its memory and uses every core.

Most places are *leaves*: their divisions and country depend on other places, but no other place depends on
them. The rest is the *frame*. Each batch is the whole frame and the leaves of one band of longitude.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, among, distinct, put, ranges, take
from geolinker.gazetteer.records import ENTRY
from geolinker.ingest.arranging.arrangement import SITE, Arrangement
from geolinker.ingest.arranging.places import has_mark
from geolinker.ingest.elements import TIERS, Mark, Table
from geolinker.ingest.reading.classify import NO_DIVISION
from geolinker.ingest.workspace import Workspace
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, Kind
from geolinker.processes import fork_count

# Of the leaves' elements in a batch. It is never much smaller than the frame, which each batch repeats.
FEWEST_LEAVES, MOST_LEAVES = 50_000, 400_000
_MOST_IN_MEMORY = 1_500_000  # elements, whose batches are joined without passing through the disk


class Batches(NamedTuple):
    """Sorted positions of elements. A group is never divided."""

    frame: Indexes
    leaves: list[Indexes]


def is_in_frame(elements: Table, groups: Indexes, may_have_twin: Indexes) -> Mask:
    is_division = elements["level"] < NO_DIVISION
    may_hold = has_mark(elements, Mark.BOUNDARY | Mark.CERTAIN_COUNTRY) | (
        is_division & has_mark(elements, Mark.POLYGON)
    )
    may_hold |= among(elements["kind"], LARGE_DIVISIONS | {Kind.MUNICIPALITY}) | _is_named_by_tags(elements)
    may_hold[may_have_twin] = True
    is_frame = np.zeros(len(elements), bool)
    is_frame[groups[may_hold]] = True
    return is_frame[groups]


def in_batches(elements: Table, groups: Indexes, may_have_twin: Indexes) -> Batches:
    is_frame = is_in_frame(elements, groups, may_have_twin)
    frame, leaves = np.flatnonzero(is_frame), np.flatnonzero(~is_frame)
    count = max(
        math.ceil(len(leaves) / max(MOST_LEAVES, len(frame))),
        min(fork_count(), len(leaves) // max(FEWEST_LEAVES, len(frame))),
    )
    if count <= 1:
        return Batches(frame, [leaves])
    if count > fork_count() > 0:
        count = math.ceil(count / fork_count()) * fork_count()  # or cores would idle during the last
    lon_of_group = np.zeros(len(elements), np.float32)
    lon_of_group[groups] = elements["lon"]
    lon = lon_of_group[groups[leaves]]
    bands = np.quantile(lon, np.arange(1, count) / count).searchsorted(lon)
    return Batches(frame, [leaves[bands == band] for band in range(count)])


def _is_named_by_tags(elements: Table) -> Mask:
    tiers = (elements["lies_in"][:, tier] for tier in range(len(TIERS)))
    stated = np.concatenate([distinct(names[names != 0]) for names in tiers])
    is_named = among(elements["kind"], DIVISIONS)
    is_named[is_named] = np.isin(elements["name"][is_named], stated) | np.isin(
        elements["core"][is_named], stated
    )
    return is_named


class _Spilled:
    """Arrangements that wait on the disk."""

    def __init__(self, parts: Iterable[Arrangement], workspace: Workspace) -> None:
        self.spill = workspace.spill({number: part} for number, part in enumerate(parts))

    def __iter__(self) -> Iterator[Arrangement]:
        return (part for number in self.spill.buckets() for part in self.spill.get(number))


def assembled(parts: Iterable[Arrangement], element_count: int, workspace: Workspace) -> Arrangement:
    """One arrangement of those of all batches, whose `members` are positions among all elements."""
    if element_count <= _MOST_IN_MEMORY:
        return _joined(list(parts), element_count, workspace)
    arrangement = _joined(spilled := _Spilled(parts, workspace), element_count, workspace)
    spilled.spill.remove()
    return arrangement


def _joined(parts: Iterable[Arrangement], element_count: int, workspace: Workspace) -> Arrangement:
    """It goes through the parts twice."""
    ids, sizes = zip(*((part.entries["place"].copy(), np.diff(part.starts)) for part in parts), strict=True)
    places = distinct(np.concatenate(ids))
    starts = workspace.array(len(places) + 1, np.int64)
    for its_ids, its_sizes in zip(ids, sizes, strict=True):
        starts[places.searchsorted(its_ids) + 1] = its_sizes
    starts.cumsum(out=starts)
    del ids, sizes

    entries, sites = workspace.array(len(places), ENTRY), workspace.array(len(places), SITE)
    members, of_element = workspace.array(element_count, np.int64), workspace.array(element_count, np.int64)
    chains: dict[tuple[str, ...], int] = {}
    for part in parts:
        rows, its_sizes = places.searchsorted(part.entries["place"]), np.diff(part.starts)
        # A place of the frame is a division if anything lies in it, in any batch.
        part.entries["flags"] |= take(entries, rows)["flags"]
        numbers = np.array([chains.setdefault(chain, len(chains)) for chain in part.chains])
        part.sites["chain"] = numbers[part.sites["chain"]]
        put(entries, rows, part.entries)
        put(sites, rows, part.sites)
        members[ranges(starts[rows], its_sizes)] = part.members
        of_element[part.members] = rows.repeat(its_sizes)
    return Arrangement(entries, sites, list(chains), part.twins, members, starts, of_element)
