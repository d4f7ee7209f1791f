"""The keys of elements, in buckets by their ids, so that they can be indexed a bucket at a time."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from geolinker.arrays import Indexes, Mask, run_starts, take
from geolinker.gazetteer.grams import name_ids_of
from geolinker.ingest.elements import NAME, Table
from geolinker.names.index_keys import Keys, bare_texts

IDS_A_BUCKET = 2**23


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


def name_table(elements: Indexes, keys: Keys) -> Table:
    """`elements` has the id of each owner."""
    rows = np.empty(len(keys.owners), NAME)
    rows["id"] = name_ids_of(bare_texts(keys))
    rows["element"] = elements[keys.owners]
    rows["role"], rows["generic"], rows["spelling"] = keys.roles, keys.generics, keys.spellings
    return rows


def bucketed(elements: Indexes, keys: Keys) -> dict[int, Names]:
    rows = name_table(elements, keys)
    order = np.argsort(rows["id"])
    rows, lines = take(rows, order), keys.texts[order].tolist()
    buckets = rows["id"] // IDS_A_BUCKET
    return {
        int(buckets[start]): Names(rows[start:end].tobytes(), "\n".join([*lines[start:end], ""]).encode())
        for start, end in pairwise([*run_starts(buckets).tolist(), len(rows)])
    }
