"""The keys of elements, in buckets by their ids, so that they can be indexed a bucket at a time."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from geolinker.arrays import Indexes, Mask, lengths_of, run_starts, take
from geolinker.gazetteer.grams import name_id
from geolinker.ingest.elements import NAME, Table
from geolinker.names.indexing import IndexName

_IDS_A_BUCKET = 2**23


class Names(NamedTuple):
    """Held as bytes, which pass between processes fastest."""

    packed_rows: bytes
    packed_keys: bytes  # a line each

    @property
    def rows(self) -> Table:
        return np.frombuffer(self.packed_rows, NAME)

    def keys(self) -> list[str]:
        return self.packed_keys.decode().split("\n")[:-1]

    def where(self, is_kept: Mask) -> Self:
        text = np.frombuffer(self.packed_keys, np.uint8)
        lengths = np.diff(np.flatnonzero(text == ord("\n")), prepend=-1)
        return type(self)(take(self.rows, is_kept).tobytes(), text[is_kept.repeat(lengths)].tobytes())

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(b"".join(part.packed_rows for part in parts), b"".join(part.packed_keys for part in parts))


def bucketed(elements: Indexes, names: list[list[IndexName]]) -> dict[int, Names]:
    """Of the ids of some elements, and the names of each."""
    flat = list(chain.from_iterable(names))
    if not flat:
        return {}
    keys, roles, generics, spellings = zip(*flat, strict=True)
    rows = np.empty(len(flat), NAME)
    rows["id"] = list(map(name_id, "\n".join(keys).replace(" ", "").split("\n")))
    rows["element"] = elements.repeat(lengths_of(names))
    rows["role"], rows["generic"], rows["spelling"] = roles, generics, spellings
    order = np.argsort(rows["id"])
    rows, lines = take(rows, order), np.array(keys, object)[order].tolist()
    buckets = rows["id"] // _IDS_A_BUCKET
    return {
        int(buckets[start]): Names(rows[start:end].tobytes(), "\n".join([*lines[start:end], ""]).encode())
        for start, end in pairwise([*run_starts(buckets).tolist(), len(rows)])
    }
