"""The rows of the name index: the entries of each name, and the names of each gram and term."""

from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Records, among, is_first, owners_of, run_starts, take
from geolinker.gazetteer.grams import grams_of
from geolinker.gazetteer.records import NAME_FIELDS, Entries
from geolinker.gazetteer.schema import (
    SIGHTING,
    SIGHTING_STEPS_PER_DEGREE,
    Columns,
    encode_name_ids,
    encode_runs,
    encode_shared_name,
    encode_sightings,
)
from geolinker.kinds import DIVISIONS
from geolinker.names.indexing import CODE_ROLES, indirectness
from geolinker.names.words import term_id, terms_of

# A posting says that a name has a gram. As one integer, postings sort by gram and then by name.
NAME_IDS = 2**32
_POSTINGS_PER_SHARD = 2**25 * NAME_IDS  # they are spilled in shards, to be sorted one at a time
_TERMS_PER_SHARD = 2**27
TERM_SIGHTING = np.dtype([("term", "u4"), *SIGHTING.descr])


class NameRows(NamedTuple):
    columns: Columns
    postings: dict[int, bytes]  # by shard
    sightings: dict[int, bytes]


def name_rows(names: Records, keys: list[str], entries: Entries) -> NameRows:
    """From spilled names, each with its key and its place's entry."""
    bares = "\n".join(keys).replace(" ", "").split("\n")
    numbers = dict(zip(bares, range(len(bares)), strict=True))
    texts = np.fromiter(map(numbers.__getitem__, bares), np.int64, len(bares))

    # Members of a group may share a key. The most direct one is kept, as among one element's names.
    order = np.lexsort((indirectness(names["role"], names["generic"]), entries["place"], texts, names["id"]))
    order = order[is_first(texts[order]) | is_first(entries["place"][order])]
    entries = entries.take(order)
    for field in NAME_FIELDS:
        entries[field] = names[field][order]

    starts = run_starts(texts[order])
    firsts, ids = order[starts], names["id"][order[starts]]
    columns = _columns(ids.tolist(), [keys[first] for first in firsts.tolist()], encode_runs(entries, starts))
    is_whole = np.minimum.reduceat(entries["generic"], starts) == 0
    return NameRows(
        columns=columns,
        postings=_postings([bares[first] for first in firsts[is_whole].tolist()], ids[is_whole]),
        sightings=_sightings(entries, names["id"][order], order, keys),
    )


def gram_columns(shard: bytes) -> Columns:
    grams, names = np.divmod(np.sort(np.frombuffer(shard, np.int64)), NAME_IDS)
    starts = run_starts(grams)
    return {
        "id": grams[starts].tolist(),
        "size": np.diff(starts, append=len(grams)).tolist(),
        "names": encode_name_ids(names, starts),
    }


def word_columns(shard: bytes) -> Columns:
    sightings = np.frombuffer(shard, TERM_SIGHTING)
    sightings = take(sightings, np.lexsort([sightings[field] for field in ("lon", "lat", "name", "term")]))
    sightings = take(sightings, is_first(sightings))
    starts = run_starts(sightings["term"])
    return {
        "id": sightings["term"][starts].tolist(),
        "size": np.diff(starts, append=len(sightings)).tolist(),
        "sightings": encode_sightings(sightings, starts),
    }


def _sightings(entries: Entries, name_ids: Indexes, rows: Indexes, keys: list[str]) -> dict[int, bytes]:
    """Of each whole name's terms. A town is always called by its name, so towns need none."""
    is_left_out = (
        among(entries["kind"], DIVISIONS) | among(entries["role"], CODE_ROLES) | (entries["generic"] > 0)
    )
    chosen = np.flatnonzero(~is_left_out)
    ids_of = cache(lambda key: list(map(term_id, terms_of(key))))  # many places share a name
    terms = [ids_of(keys[row]) for row in rows[chosen].tolist()]
    owners = chosen[owners_of(np.array(list(map(len, terms)), np.int64))]
    sightings = np.empty(len(owners), TERM_SIGHTING)
    sightings["term"], sightings["name"] = [term for own in terms for term in own], name_ids[owners]
    for axis in ("lat", "lon"):
        sightings[axis] = np.rint(entries[axis][owners] * SIGHTING_STEPS_PER_DEGREE)
    sightings = take(sightings, np.argsort(sightings["term"]))
    return _by_shard(sightings, sightings["term"] // _TERMS_PER_SHARD)


def _by_shard(values: npt.NDArray[Any], shards: Indexes) -> dict[int, bytes]:
    starts = run_starts(shards)
    return dict(zip(shards[starts].tolist(), encode_runs(values, starts), strict=True)) if len(starts) else {}


def _columns(ids: list[int], keys: list[str], entries: list[bytes]) -> Columns:
    counts: list[str | None] = [None] * len(ids)
    collisions = np.flatnonzero(~is_first(np.array(ids))).tolist()
    for _, colliding in groupby(((ids[row], row) for row in reversed(collisions)), itemgetter(0)):
        rows = [row for _, row in colliding]
        first, end = rows[-1] - 1, rows[0] + 1
        shared = encode_shared_name(dict(zip(keys[first:end], entries[first:end], strict=True)))
        keys[first:end], counts[first:end], entries[first:end] = (
            [shared.keys],
            [shared.counts],
            [shared.entries],
        )
    return {"id": list(dict.fromkeys(ids)), "keys": keys, "counts": counts, "entries": entries}


def _postings(bares: list[str], ids: Indexes) -> dict[int, bytes]:
    owners, grams = grams_of(bares)
    postings = np.sort(grams.astype(np.int64) * NAME_IDS + ids[owners])
    postings = postings[is_first(postings)]
    return _by_shard(postings, postings // _POSTINGS_PER_SHARD)
