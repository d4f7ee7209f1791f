"""Layers read as one. A place that is in several is one answer, from the highest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from geolinker.arrays import (
    IdMap,
    Indexes,
    Mask,
    distinct,
    is_first,
    joined,
    lengths_of,
    owners_of,
    put,
    take,
)
from geolinker.gazetteer.grams import name_ids_of
from geolinker.gazetteer.ids import HASHED, type_of
from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import ENTRY, NAME_FIELDS, PARENT_SLOTS, Entries, Point, Trait, has_trait
from geolinker.gazetteer.schema import decode_entries
from geolinker.kinds import DIVISIONS
from geolinker.names.folding import compact
from geolinker.names.indexing import indirectness


class Located(NamedTuple):
    """A place, and the layer that answers for it."""

    layer: Layer
    place: int


class _Answers(NamedTuple):
    """Of some places: those that one layer answers for, and its own id for each of those."""

    layer: Layer
    is_answered: Mask
    places: Indexes


class Stack:
    """Own places lie over extracts, and extracts over the world. Among equals, the first given is highest."""

    def __init__(self, own: Sequence[Layer], extracts: Sequence[Layer], world: Layer | None) -> None:
        self.own, self.extracts, self.world = own, extracts, world
        self.layers = [*own, *extracts, *filter(None, [world])]
        # A row of a user's list that has the URL of an extract's entry only gives names to that entry.
        self.by_authority = [*extracts, *own, *filter(None, [world])]

    def entries(self, keys: Sequence[str]) -> tuple[Entries, Indexes]:
        bares = list(map(compact, keys))
        name_ids = distinct(name_ids_of(bares).astype(np.int64)).tolist()
        found = [layer.entries(bares, name_ids) for layer in self.layers]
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
        heights = owners_of(lengths_of(by_layer))
        for height, layer in enumerate(self.layers):
            rows = np.flatnonzero(heights == height)
            for answering, is_answered, places in self._answers_for(layer, take(entries, rows)):
                its_height, answered = self.layers.index(answering), rows[is_answered]
                facts = _facts(answering, places, by_layer[its_height])
                for field in NAME_FIELDS:  # they keep the names that they were found by
                    facts[field] = entries[field][answered]
                put(entries, answered, facts)
                heights[answered] = its_height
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
        twins = {
            in_world: Located(layer, place)
            for layer, has_twin, places in self._twins_of(np.array(of_world, np.int64))
            for in_world, place in zip(compress(of_world, has_twin), places.tolist(), strict=True)
        }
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

    def _answers_for(self, layer: Layer, entries: Entries) -> Iterator[_Answers]:
        """Those of a layer's places for which another answers. Of two answers, the later stands."""
        ids = entries["place"]
        if layer is self.world:
            return self._twins_of(ids)
        if layer.name == "own":
            aliases = set(ids[has_trait(entries, Trait.ALIAS)].tolist())
            located = {key: found[0] for key, found in self.locate(set(ids.tolist())).items()}
            return _by_layer(
                ids,
                {key: one for key, one in located.items() if key in aliases or one.layer in self.extracts},
            )
        answers: dict[int, Located] = {}
        for higher in reversed(self.extracts[: self.extracts.index(layer)]):
            shared = set(ids[_may_hold(higher, entries)].tolist())
            answers |= {key: Located(higher, places[0]) for key, places in higher.referred(shared).items()}
        return _by_layer(ids, answers)

    def _twins_of(self, world_ids: Indexes) -> Iterator[_Answers]:
        """The lowest layer's first."""
        for layer in reversed([*self.own, *self.extracts]) if len(world_ids) else ():
            has_twin, twins = layer.twin_maps.from_world.look_up(world_ids)
            if not len(twins):
                continue
            yield _Answers(layer, has_twin, twins)
            if layer.name == "own":
                # A row that only gives names to an extract's entry does not stand in for that entry.
                mapped = _referred(self.extracts, set(twins.tolist()))
                pairs = zip(world_ids[has_twin].tolist(), twins.tolist(), strict=True)
                yield from _by_layer(world_ids, {key: mapped[own][0] for key, own in pairs if own in mapped})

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


def _by_layer(ids: Indexes, answers: Mapping[int, Located]) -> Iterator[_Answers]:
    for layer in dict.fromkeys(answer.layer for answer in answers.values()):
        own = np.array([(key, one.place) for key, one in answers.items() if one.layer is layer], np.int64)
        yield _Answers(layer, *IdMap(*own.T).look_up(ids))


def _facts(layer: Layer, places: Indexes, at_hand: Entries) -> Entries:
    """An entry of each of a layer's places. Most were found under the same name, and need not be read."""
    rows = np.flatnonzero(~has_trait(at_hand, Trait.ALIAS))
    is_at_hand, rows = IdMap(at_hand["place"][rows], rows).look_up(places)
    missing = places[~is_at_hand].tolist()
    packed = layer.packed_entries(missing)
    facts = np.empty(len(places), ENTRY)
    put(facts, is_at_hand, take(at_hand, rows))
    put(facts, ~is_at_hand, decode_entries(map(packed.__getitem__, missing)))
    return facts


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
