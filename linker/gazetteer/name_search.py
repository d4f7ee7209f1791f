"""Exact search in the name index of one layer."""

from collections.abc import Collection, Sequence

from geolinker.arrays import Indexes, lengths_of
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.gazetteer.schema import NAME, SharedName, decode_entries, decode_shared_name
from geolinker.gazetteer.store import Queries


def find_entries(
    store: Queries, layer: LayerName, bares: Sequence[str], name_ids: Collection[int]
) -> tuple[Entries, Indexes]:
    """The entries of each key without its spaces, and how many each has. `name_ids` are those of the keys."""
    # Found by their text, so that a collision of ids is never taken for a hit.
    found: dict[str, bytes] = {}
    for stored, counts, entries in store.rows(NAME.of(layer), SharedName._fields, name_ids):
        if counts is None:
            found[stored.replace(" ", "")] = entries
        else:
            found |= decode_shared_name(SharedName(stored.replace(" ", ""), counts, entries))
    contents = [found.get(bare, b"") for bare in bares]
    return decode_entries(contents), lengths_of(contents) // ENTRY.itemsize
