"""The stored names that are closest to a key, from the shortlists of all layers."""

from collections.abc import Collection, Sequence
from itertools import chain

from rapidfuzz import fuzz, process

from geolinker.gazetteer.stack import Stack


def similar_names(stack: Stack, keys: Sequence[str], limit: int, local: Collection[str]) -> list[list[str]]:
    """See `Gazetteer.similar_names`."""
    shortlists: dict[str, dict[int, str]] = {key: {} for key in keys}  # the lines of keys, by name id
    for layer in stack.layers:
        is_spared = layer is stack.world and len(stack.layers) > 1
        asked = [key for key in shortlists if not (is_spared and key in local)]
        found = layer.shortlists([key.replace(" ", "") for key in asked], limit)
        # A name has the same id in every layer, so it is read once.
        new = [
            [name for name in its if name not in shortlists[key]]
            for key, its in zip(asked, found, strict=True)
        ]
        stored = layer.keys(set(chain.from_iterable(new)))
        for key, names in zip(asked, new, strict=True):
            shortlists[key] |= {name: stored[name] for name in names}
    return [_closest(key, shortlists[key].values(), limit) for key in keys]


def _closest(key: str, shortlist: Collection[str], limit: int) -> list[str]:
    if not shortlist:
        return []
    lines = "\n".join(shortlist)
    keys, bares = lines.split("\n"), lines.replace(" ", "").split("\n")
    matches = process.extract(key.replace(" ", ""), bares, scorer=fuzz.ratio, limit=limit)
    return [keys[index] for _, _, index in matches]
