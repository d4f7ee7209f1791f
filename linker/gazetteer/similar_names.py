"""The stored names that are closest to a key, from the shortlists of all layers."""

from collections.abc import Collection, Sequence
from itertools import chain

from rapidfuzz import fuzz, process

from geolinker.gazetteer.stack import Stack
from geolinker.names.folding import compact


def similar_names(stack: Stack, keys: Sequence[str], limit: int, local: Collection[str]) -> list[list[str]]:
    """See `Gazetteer.similar_names`."""
    listed: dict[str, dict[int, str]] = {key: {} for key in keys}  # the lines of stored keys, by name id
    for layer in stack.layers:
        is_spared = layer is stack.world and len(stack.layers) > 1
        asked = [key for key in listed if not (is_spared and key in local)]
        shortlists = zip(asked, layer.shortlists(list(map(compact, asked)), limit), strict=True)
        # A name has the same id in every layer, so it is read once.
        new = {key: [name for name in names if name not in listed[key]] for key, names in shortlists}
        stored = layer.keys(set(chain.from_iterable(new.values())))
        for key, names in new.items():
            listed[key] |= {name: stored[name] for name in names if name in stored}
    return [_closest(key, "\n".join(listed[key].values()), limit) if listed[key] else [] for key in keys]


def _closest(key: str, lines: str, limit: int) -> list[str]:
    keys = lines.split("\n")
    matches = process.extract(compact(key), compact(lines).split("\n"), scorer=fuzz.ratio, limit=limit)
    return [keys[index] for _, _, index in matches]
