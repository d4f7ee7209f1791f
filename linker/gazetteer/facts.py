"""What is known of places by their ids.

Each from the layer that has it, with what its twin in the world adds.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from geolinker.gazetteer.layer import Layer
from geolinker.gazetteer.records import Entries, Place, Point, Trait, has_trait
from geolinker.gazetteer.schema import decode_entries, decode_one_tag, decode_tags
from geolinker.gazetteer.stack import Stack
from geolinker.names.indexing import is_name_key

Value = TypeVar("Value")


def main_entries(stack: Stack, ids: Sequence[int]) -> Entries:
    packed = _from_layers(stack, Layer.packed_entries, ids)
    return decode_entries(packed[place] for place in ids)


def places(stack: Stack, ids: Iterable[int]) -> dict[int, Place]:
    found = _from_layers(stack, Layer.places, ids)
    return _in_own_areas(stack, found) if stack.own else found


def shapes(stack: Stack, ids: Iterable[int]) -> dict[int, bytes]:
    """As WKB."""
    found = _column(stack, "geometry", ids)
    entries = main_entries(stack, list(found))
    return found | _of_twins(stack, "geometry", entries["place"][has_trait(entries, Trait.OUTSIDE)])


def tags(stack: Stack, ids: Iterable[int]) -> dict[int, dict[str, str]]:
    found = {place: decode_tags(text) for place, text in _column(stack, "tags", ids).items()}
    for place, text in _of_twins(stack, "tags", found).items():
        names = {key: value for key, value in decode_tags(text).items() if is_name_key(key)}
        found[place] = names | found[place]
    return found


def names_in(stack: Stack, language: str, ids: Iterable[int]) -> dict[int, str]:
    key, own_tags = f"name:{language}", _column(stack, "tags", ids)
    names = decode_one_tag(own_tags, key)
    names |= decode_one_tag(_of_twins(stack, "tags", own_tags.keys() - names.keys()), key)
    return {place: first for place, name in names.items() if (first := name.partition(";")[0].strip())}


def _column(stack: Stack, name: str, ids: Iterable[int]) -> dict[int, Any]:
    return _from_layers(stack, lambda layer, wanted: layer.column(name, wanted), ids)


def _from_layers(
    stack: Stack, read: Callable[[Layer, Collection[int]], dict[int, Value]], ids: Iterable[int]
) -> dict[int, Value]:
    missing = set(map(int, ids))
    found: dict[int, Value] = {}
    for layer in stack.by_authority:
        if missing:
            found |= read(layer, missing)
            missing -= found.keys()
    return found


def _of_twins(stack: Stack, column: str, ids: Iterable[int]) -> dict[int, Any]:
    """A column of the world's twin of each of these places that has one."""
    wanted = np.fromiter(ids, np.int64)
    if not (stack.world and len(wanted)):
        return {}
    twins: dict[int, int] = {}
    for layer in (*stack.extracts, *stack.own):
        has_twin, in_world = layer.twin_maps.to_world.look_up(wanted)
        twins |= zip(wanted[has_twin].tolist(), in_world.tolist(), strict=True)
    values = stack.world.column(column, set(twins.values())) if twins else {}
    return {place: values[twin] for place, twin in twins.items() if twin in values}


def _in_own_areas(stack: Stack, found: dict[int, Place]) -> dict[int, Place]:
    """Other layers were built without the user's divisions, so those are added to their places here."""
    ids = list(found)
    holders = stack.own_areas_at([Point(place.lat, place.lon) for place in found.values()])
    if holders:
        entries = main_entries(stack, ids)
        areas = _from_layers(stack, Layer.places, (area["place"][0] for _, area in holders))
        for number, area in holders:
            if entries["radius"][number] < area["radius"][0] and not entries["flags"][number] & Trait.OWN:
                place = found[ids[number]]
                found[place.id] = replace(place, divisions=(areas[area["place"][0]].name, *place.divisions))
    return found
