"""The rows of the name index, in the layout that gazetteer/name_search.py reads."""

from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from geolinker.gazetteer.grams import grams_of
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.ingest.elements import Table, run_starts
from geolinker.names.indexing import Role

_SHARD_SHIFT = 32 + 25  # postings are spooled by the top bits of their grams, to be sorted a shard at a time


def name_rows(
    names: Table, keys: list[str], entries: Entries
) -> tuple[list[tuple[Any, ...]], dict[int, bytes]]:
    """From NAME rows, each with its key and its place's entry: the rows of `name`, and postings by shard."""
    if not keys:
        return [], {}
    bares = "\n".join(keys).replace(" ", "").split("\n")
    numbers = dict(zip(bares, range(len(bares)), strict=True))
    texts = np.fromiter(map(numbers.__getitem__, bares), np.int64, len(bares))
    texts |= names["id"].astype(np.int64) << 32

    # Members of a group may share a key. The most direct one is kept, as among one element's names.
    roles, generics = names["role"], names["generic"]
    directness = (roles > Role.FORMER) * 2**17 + (generics > 0) * 2**16 + roles.astype(int) * 2**8 + generics
    order = np.lexsort((directness, entries["place"], texts))
    is_first = np.r_[True, (np.diff(texts[order]) != 0) | (np.diff(entries["place"][order]) != 0)]
    order = order[is_first]
    entries = entries.take(order)
    for column in ("role", "generic", "spelling"):
        entries[column] = names[column][order]

    starts = run_starts(texts[order])
    firsts, ids = order[starts], names["id"][order[starts]]
    packed = entries.tobytes()
    blobs = [packed[start:end] for start, end in pairwise([*(starts * ENTRY.itemsize).tolist(), len(packed)])]
    rows = list(
        zip(ids.tolist(), map(keys.__getitem__, firsts.tolist()), [None] * len(ids), blobs, strict=True)
    )
    if (ids[1:] == ids[:-1]).any():
        rows = [_shared_row(list(sharing)) for _, sharing in groupby(rows, itemgetter(0))]

    is_whole = np.minimum.reduceat(entries["generic"], starts) == 0
    owners, grams = grams_of([bares[first] for first in firsts[is_whole].tolist()])
    postings = np.sort(grams.astype(np.int64) << 32 | ids[is_whole][owners])
    postings = postings[run_starts(postings)]
    shards = np.split(postings, run_starts(postings >> _SHARD_SHIFT)[1:])
    return rows, {int(shard[0] >> _SHARD_SHIFT): shard.tobytes() for shard in shards if len(shard)}


def _shared_row(rows: list[tuple[Any, ...]]) -> Any:
    if len(rows) == 1:
        return rows[0]
    ids, keys, _, blobs = zip(*sorted(rows), strict=True)
    starts = accumulate((len(blob) // ENTRY.itemsize for blob in blobs[:-1]), initial=0)
    return ids[0], "\n".join(keys), " ".join(map(str, starts)), b"".join(blobs)


def gram_rows(shard: bytearray) -> list[tuple[Any, ...]]:
    postings = np.sort(np.frombuffer(shard, np.int64))
    starts = run_starts(postings >> 32)
    packed = postings.astype("<u4").tobytes()
    spans = pairwise([*starts.tolist(), len(postings)])
    return [
        (gram, end - start, packed[4 * start : 4 * end])
        for gram, (start, end) in zip((postings[starts] >> 32).tolist(), spans, strict=True)
    ]
