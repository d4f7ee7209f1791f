"""Arrange a catalogue that differs little from the last, and keep what cannot have changed.

The outcome is that of arranging it afresh. See `batches.py` for the frame and the leaves.
"""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, Records, is_equal, joined, positions_in, take
from geolinker.gazetteer.world import is_world_wanted, world_generation
from geolinker.ingest.arranging.arrange import (
    Setting,
    WorldNotes,
    arrange_all,
    arrange_some,
    set_in_world,
    world_around,
)
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.arranging.batches import assembled, is_in_frame
from geolinker.ingest.arranging.group import group, standing_groups
from geolinker.ingest.arranging.likeness import LIKENESS, likenesses
from geolinker.ingest.arranging.nearby import distinct_rows
from geolinker.ingest.arranging.surroundings import Surroundings, WorldReader
from geolinker.ingest.elements import ELEMENT, NONE
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.workspace import Workspace


class Revision(NamedTuple):
    """A catalogue, and how it came from the last."""

    old: Catalogue
    new: Catalogue
    fresh: Catalogue  # of the elements that were read anew
    moves: Indexes  # the new position of each old element, or NONE if it was touched

    def carried(self, of_old: Indexes) -> Indexes:
        """For each new element, the value that it had, or NONE if it is fresh."""
        of_new = np.full(len(self.new.ids) + 1, NONE)  # the last is NONE's
        of_new[self.moves] = of_old
        return of_new[:-1]


def rearrange(
    revision: Revision, last: Arrangement, notes: WorldNotes, workspace: Workspace
) -> tuple[Arrangement, WorldNotes]:
    workspace.report("Arranging")
    catalogue, reader = revision.new, WorldReader(notes.sample, workspace)
    world = world_around(catalogue, reader)
    is_same_world = notes.generation == world_generation() and np.array_equal(notes.ids, world.columns["id"])
    alike = (
        _revised_likenesses(revision, notes.alike, world, workspace)
        if is_same_world
        else likenesses(catalogue, world, workspace)
    )
    former = revision.carried(last.of_element)
    is_touched = revision.moves == NONE
    touched = joined([take(revision.old.elements, is_touched), revision.fresh.elements], ELEMENT)
    standing = standing_groups(catalogue, former, touched, last.of_element[is_touched])
    setting = set_in_world(catalogue, group(catalogue, standing), world, alike)
    # Without the world's borders, a place takes its country from all its neighbours.
    may_keep = is_same_world and is_world_wanted()
    arrangement = _with_new_leaves(revision, last, former, notes, setting, workspace) if may_keep else None
    return arrangement or arrange_all(catalogue, setting, workspace), WorldNotes.of(reader, setting)


def _revised_likenesses(
    revision: Revision, old: Records, world: Surroundings, workspace: Workspace
) -> Records:
    """A likeness depends on no other element than its own."""
    kept = take(old, revision.moves[old["element"]] != NONE)
    fresh = likenesses(revision.fresh, world, workspace)
    kept["element"] = revision.moves[kept["element"]]
    fresh["element"] = revision.new.positions(revision.fresh.ids[fresh["element"]])
    alike = joined([kept, fresh], LIKENESS)
    return take(alike, np.lexsort((alike["element"], alike["world"])))


def _with_new_leaves(
    revision: Revision,
    last: Arrangement,
    former: Indexes,
    notes: WorldNotes,
    setting: Setting,
    workspace: Workspace,
) -> Arrangement | None:
    """Only the leaves that changed are arranged, with the frame. None if the frame has changed too.

    `former` is the place that each element was in, or NONE if it is fresh.
    """
    catalogue, groups = revision.new, setting.groups
    was_frame = is_in_frame(revision.old.elements, last.of_element, notes.alike["element"])
    if (revision.moves[was_frame] == NONE).any():
        return None
    is_frame = is_in_frame(catalogue.elements, groups, setting.alike["element"])
    is_frame[revision.moves[was_frame]] = True  # a town that no tag names any more may cease to be a division
    is_kept = _is_in_the_same_group(groups, former, np.diff(last.starts))
    if not is_kept[is_frame].all():
        return None

    is_kept_place, is_frame_place = np.zeros((2, len(last.entries)), bool)
    is_kept_place[former[is_kept & ~is_frame]], is_frame_place[former[is_frame]] = True, True
    is_kept_place[_witnesses(last, np.flatnonzero(is_kept_place))] = False
    is_redone = ~np.r_[is_kept_place, False][former]  # the last is NONE's
    part = arrange_some(catalogue, np.flatnonzero(is_redone), setting)
    # The leaves may alter the frame, as when the first to lie in a town makes it a division.
    frame = take(last.entries, is_frame_place)
    is_there, rows = positions_in(part.entries["place"].copy(), frame["place"])
    if not (is_there.all() and is_equal(take(part.entries, rows), frame).all()):
        return None
    kept = last.only(is_kept_place)
    return assembled([kept._replace(members=revision.moves[kept.members]), part], len(groups), workspace)


def _is_in_the_same_group(groups: Indexes, former: Indexes, former_sizes: Indexes) -> Mask:
    """Which elements are in a group of just the members that their former place had, all untouched."""
    of_any_member = np.zeros_like(former)
    of_any_member[groups] = former
    is_changed = np.bincount(groups, minlength=len(groups)) != np.r_[former_sizes, 0][of_any_member]
    is_changed[groups[(former == NONE) | (former != of_any_member[groups])]] = True
    return np.asarray(~is_changed[groups])


def _witnesses(arrangement: Arrangement, rows: Indexes) -> Indexes:
    """One of these places for each set of divisions. A town is only a division while something lies in it."""
    divisions = np.c_[arrangement.sites["chain"], arrangement.entries["parents"]]
    return rows[distinct_rows(divisions[rows])[0]]
