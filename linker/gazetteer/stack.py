"""Layers read as one. A place that is in several is one answer, from the highest."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, is_first, joined, owners_of, positions_in, take
from geolinker.gazetteer.ids import HASHED, type_of
from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import ENTRY, NAME_FIELDS, PARENT_SLOTS, Entries, Point, Trait, has_trait
from geolinker.gazetteer.schema import decode_entries
from geolinker.kinds import DIVISIONS
from geolinker.names.indexing import indirectness


class Located(NamedTuple):
    """A place, and the layer that answers for it."""

    layer: Layer
    place: int


class Stack:
    """Own places lie over extracts, and extracts over the world. Among equals, the first given is highest."""

    def __init__(self, own: Sequence[Layer], extracts: Sequence[Layer], world: Layer | None) -> None:
        self.own, self.extracts, self.world = own, extracts, world
        self.layers = [*own, *extracts, *filter(None, [world])]
        # A row of a user's list that has the URL of an extract's entry only gives names to that entry.
        self.by_authority = [*extracts, *own, *filter(None, [world])]

    def entries(self, keys: Sequence[str]) -> tuple[Entries, Indexes]:
        found = [layer.entries(keys) for layer in self.layers]
        if len(found) == 1 and not self.own:
            return found[0]
        owners = np.concatenate([np.empty(0, np.int64), *(owners_of(counts) for _, counts in found)])
        rows, entries = self.merged([entries for entries, _ in found], owners)
        return entries, np.bincount(owners[rows], minlength=len(keys))

    def merged(self, by_layer: Sequence[Entries], groups: Indexes) -> tuple[Indexes, Entries]:
        """Each place once in each group, as its highest layer has it, and sorted by group.

        `groups` runs parallel to the layers' entries, one layer after another. So do the positions returned.
        """
        entries = joined(by_layer, ENTRY)
        heights = owners_of(np.array(list(map(len, by_layer)), np.int64))
        for height, layer in enumerate(self.layers):
            rows = np.flatnonzero(heights == height)
            self._replace(entries, heights, rows, self._answers_for(layer, take(entries, rows)))
        rows = np.flatnonzero(~has_trait(entries, Trait.ALIAS))
        rank = indirectness(entries["role"][rows], entries["generic"][rows])
        rows = rows[np.lexsort((rank, heights[rows], entries["identity"][rows], groups[rows]))]
        # Within a layer, two places with one identity only have hashes that collide.
        is_other = is_first(entries["place"][rows]) & ~is_first(heights[rows])
        rows = rows[is_first(groups[rows]) | is_first(entries["identity"][rows]) | is_other]
        return rows, self._in_own_areas(take(entries, rows))

    def locate(self, ids: Collection[int]) -> dict[int, list[Located]]:
        """The places that each id stands for: its own, or that of a member, a web page or a code."""
        found = _referred(self.by_authority, ids)
        of_world = [place for places in found.values() for layer, place in places if layer is self.world]
        twins = self._twins_of(np.array(of_world, np.int64))
        return {key: [twins.get(one.place, one) for one in places] for key, places in found.items()}

    def own_areas_at(self, points: Sequence[Point]) -> list[tuple[int, Entries]]:
        """The user's own divisions that hold each point, the largest first: its position, and one entry."""
        found = []
        for layer in self._own_with_divisions():
            numbers, areas = layer.holding(points, DIVISIONS)
            found += [(int(numbers[row]), areas[row : row + 1]) for row in np.argsort(-areas["radius"])]
        return found

    def _own_with_divisions(self) -> list[Layer]:
        return [layer for layer in self.own if any(kind.label in layer.info.kinds for kind in DIVISIONS)]

    def _answers_for(self, layer: Layer, entries: Entries) -> dict[int, Located]:
        """Those of a layer's places for which another answers."""
        if layer is self.world:
            return self._twins_of(entries["place"])
        if layer.name == "own":
            aliases = set(entries["place"][has_trait(entries, Trait.ALIAS)].tolist())
            located = {key: found[0] for key, found in self.locate(set(entries["place"].tolist())).items()}
            return {key: one for key, one in located.items() if key in aliases or one.layer in self.extracts}
        answers: dict[int, Located] = {}
        for higher in reversed(self.extracts[: self.extracts.index(layer)]):
            shared = entries["place"][_may_hold(higher, entries)].tolist()
            answers |= {
                key: Located(higher, places[0]) for key, places in higher.referred(set(shared)).items()
            }
        return answers

    def _twins_of(self, world_ids: Indexes) -> dict[int, Located]:
        twins: dict[int, Located] = {}
        for layer in reversed([*self.own, *self.extracts]) if len(world_ids) else ():
            has_twin, positions = positions_in(layer.twins.in_world, world_ids)
            pairs = zip(world_ids[has_twin].tolist(), layer.twins.in_layer[positions].tolist(), strict=True)
            twins |= {in_world: Located(layer, place) for in_world, place in pairs}
        # A row that only gives names to an extract's entry does not stand in for that entry.
        mapped = _referred(self.extracts, {place for layer, place in twins.values() if layer.name == "own"})
        return {in_world: mapped.get(twin.place, [twin])[0] for in_world, twin in twins.items()}

    def _replace(
        self, entries: Entries, heights: Indexes, rows: Indexes, answers: dict[int, Located]
    ) -> None:
        """Give these entries the facts of the places that answer for them.

        They keep the names they were found by.
        """
        for height, layer in enumerate(self.layers):
            own = {key: place for key, (its_layer, place) in answers.items() if its_layer is layer}
            if not own:
                continue
            replaced = rows[np.isin(entries["place"][rows], list(own))]
            packed = layer.packed_entries(set(own.values()))
            facts = decode_entries(packed[own[key]] for key in entries["place"][replaced].tolist())
            for field in NAME_FIELDS:
                facts[field] = entries[field][replaced]
            entries[replaced], heights[replaced] = facts, height
            rows = np.setdiff1d(rows, replaced, assume_unique=True)

    def _in_own_areas(self, entries: Entries) -> Entries:
        """Other layers were built without the user's divisions, so those are added to their entries here."""
        if not self._own_with_divisions():
            return entries
        rows = np.flatnonzero(~has_trait(entries, Trait.OWN))
        points = list(map(Point, entries["lat"][rows].tolist(), entries["lon"][rows].tolist()))
        for number, area in self.own_areas_at(points):
            entry = entries[rows[number]]
            if entry["radius"] < area["radius"][0] and not entry["flags"] & Trait.OWN:
                slot = min(np.count_nonzero(entry["parents"]), PARENT_SLOTS - 1)
                entry["parents"][slot] = area["identity"][0]
        return entries


def _referred(layers: Sequence[Layer], ids: Collection[int]) -> dict[int, list[Located]]:
    """What each id stands for in the first layer that knows it. Lists that share a site all have a part."""
    found: dict[int, list[Located]] = {}
    for layer in layers:
        asked = [key for key in ids if key not in found or found[key][0].layer.name == layer.name == "own"]
        for key, places in layer.referred(asked).items() if asked else ():
            found.setdefault(key, []).extend(Located(layer, place) for place in places)
    return found


def _may_hold(layer: Layer, entries: Entries) -> Mask:
    is_mapped = type_of(entries["place"]) != HASHED
    return is_mapped & layer.info.extent.holds(entries) if layer.info.extent else np.zeros(len(entries), bool)
