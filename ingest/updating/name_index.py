"""Patch the name index: make the rows of some names again, and move them in the lists of grams and terms."""

from collections.abc import Callable, Mapping
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import distinct, joined, lengths_of, positions_in, take
from geolinker.gazetteer import schema
from geolinker.ingest.archive import Current
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.names import Names
from geolinker.ingest.spill import Spill
from geolinker.ingest.updating.catalogue import with_names
from geolinker.ingest.updating.edits import Edit, apply_edits
from geolinker.ingest.updating.places import Difference
from geolinker.ingest.updating.state import edit_of_names
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import Layout, index_rows
from geolinker.ingest.writing.name_index import NAME_IDS, TERM_SIGHTING, gram_columns, word_columns
from geolinker.ingest.writing.writer import Writer

_BUCKETS_AT_ONCE = 16
_NO_NAMES = Names(b"", b"")


class _Moves(NamedTuple):
    """The postings or sightings of one shard that go, and that come."""

    removed: bytes
    added: bytes


class _Renaming(NamedTuple):
    """What changes in one bucket: all bearers of the names whose rows do, before and after."""

    stale: Names
    fresh: Names
    state: list[Edit]  # of the bucket's own rows, if a name came or went


class _Reindexed(NamedTuple):
    names: Edit
    state: list[Edit]
    postings: dict[int, _Moves]  # by shard
    sightings: dict[int, _Moves]


def patch_names(
    writer: Writer,
    current: Current,
    old: Layout,
    new: Layout,
    fresh: Catalogue,
    differing: Difference,
    workspace: Workspace,
) -> int:
    """`fresh` has what is left of the touched elements. Returns by how many the names have grown."""
    fresh_buckets = set(fresh.names.buckets())

    def renaming(bucket: int) -> _Renaming:
        added = fresh.names_in(bucket) if bucket in fresh_buckets else _NO_NAMES
        return _renaming(bucket, old.catalogue.names_in(bucket), added, differing)

    def reindexed(buckets: list[int]) -> _Reindexed:
        renamings = list(map(renaming, buckets))
        before = index_rows(old, Names.join([one.stale for one in renamings]))
        after = index_rows(new, Names.join([one.fresh for one in renamings]))
        return _Reindexed(
            names=Edit(schema.NAME.of("base"), before.columns["id"], after.columns),
            state=[edit for one in renamings for edit in one.state],
            postings=_moves(before.postings, after.postings, np.dtype(np.int64)),
            sightings=_moves(before.sightings, after.sightings, TERM_SIGHTING),
        )

    postings: Spill[_Moves] = workspace.spill()
    sightings: Spill[_Moves] = workspace.spill()
    buckets, growth = new.catalogue.names.buckets(), 0
    tasks = [buckets[start : start + _BUCKETS_AT_ONCE] for start in range(0, len(buckets), _BUCKETS_AT_ONCE)]
    for found in workspace.mapped(reindexed, tasks, "Indexing"):
        apply_edits(writer, [found.names, *found.state])
        growth += len(found.names.columns["id"]) - len(found.names.stale)
        postings.put(found.postings)
        sightings.put(found.sightings)
    shards = [
        partial(_patch_shard, patch, current, moves, shard)
        for moves, patch in ((postings, _patch_grams), (sightings, _patch_words))
        for shard in moves.buckets()
    ]
    apply_edits(writer, workspace.mapped(call, shards))
    return growth


def _renaming(bucket: int, before: Names, added: Names, differing: Difference) -> _Renaming:
    def described(names: Names) -> set[tuple[int, object, str]]:
        return set(zip(names.rows["id"].tolist(), names.rows.tolist(), names.keys(), strict=True))

    ids, elements = before.rows["id"], before.rows["element"].copy()
    is_touched = differing.touched.has(elements)
    removed = before.where(is_touched) if is_touched.any() else _NO_NAMES
    renamed = np.array([name for name, _, _ in described(removed) ^ described(added)], np.int64)
    changing = IdSet(np.r_[renamed, ids[differing.restated.has(elements)]])
    if not len(changing.ids):
        return _Renaming(_NO_NAMES, _NO_NAMES, [])
    stale = before.where(changing.has(ids))
    return _Renaming(
        stale=stale,
        fresh=with_names(stale, differing.touched, added.where(changing.has(added.rows["id"]))),
        state=[edit_of_names(bucket, with_names(before, differing.touched, added))] if len(renamed) else [],
    )


def _moves(
    before: Mapping[int, bytes], after: Mapping[int, bytes], dtype: np.dtype[Any]
) -> dict[int, _Moves]:
    moves = {}
    for shard in before.keys() | after.keys():
        old, new = (
            set(np.frombuffer(side.get(shard, b""), f"V{dtype.itemsize}").tolist())
            for side in (before, after)
        )
        if old != new:
            moves[shard] = _Moves(b"".join(old - new), b"".join(new - old))
    return moves


def _patch_shard(
    patch: Callable[[Current, _Moves], Edit], current: Current, moves: Spill[_Moves], shard: int
) -> Edit:
    return patch(current, _Moves(*map(b"".join, zip(*moves.get(shard), strict=True))))


def _patch_grams(current: Current, moves: _Moves) -> Edit:
    removed, added = (np.sort(np.frombuffer(postings, np.int64)) for postings in moves)
    grams = distinct(np.r_[removed, added] // NAME_IDS).tolist()
    rows = dict(sorted(current.rows(schema.GRAM.of("base"), ("id", "names"), grams)))
    names = list(map(schema.decode_name_ids, rows.values()))
    postings = np.array(list(rows), np.int64).repeat(lengths_of(names)) * NAME_IDS + np.concatenate(
        [added[:0], *names]
    )
    postings = np.r_[np.delete(postings, positions_in(postings, removed)[1]), added]
    return Edit(
        schema.GRAM.of("base"), grams, gram_columns(postings.tobytes()) if len(postings) else {"id": []}
    )


def _patch_words(current: Current, moves: _Moves) -> Edit:
    removed, added = (np.frombuffer(sightings, TERM_SIGHTING) for sightings in moves)
    terms = distinct(np.r_[removed["term"], added["term"]]).tolist()
    rows = dict(current.rows(schema.WORD.of("base"), ("id", "sightings"), terms))
    lists = list(map(schema.decode_sightings, rows.values()))
    held = joined(lists, schema.SIGHTING)
    sightings = np.empty(len(held), TERM_SIGHTING)
    sightings["term"] = np.array(list(rows), np.int64).repeat(lengths_of(lists))
    sightings[list(schema.SIGHTING.names or ())] = held
    is_removed = IdSet(removed["name"].astype(np.int64)).has(sightings["name"])
    gone = set(_each(removed))
    is_removed[is_removed] = [sighting in gone for sighting in _each(take(sightings, is_removed))]
    content = take(sightings, ~is_removed).tobytes() + moves.added
    return Edit(schema.WORD.of("base"), terms, word_columns(content) if content else {"id": []})


def _each(records: npt.NDArray[np.void]) -> list[bytes]:
    each: list[bytes] = records.view(f"V{records.itemsize}").tolist()
    return each
