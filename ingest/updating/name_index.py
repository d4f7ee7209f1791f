"""Patch the name index: make the rows of some names again, and move them in the lists of grams and terms."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, distinct, joined, lengths_of, positions_in, take
from geolinker.gazetteer import schema
from geolinker.gazetteer.schema import Columns
from geolinker.ingest.archive import Current
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.names import Names
from geolinker.ingest.spill import Spill
from geolinker.ingest.updating.catalogue import Renamed
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import Layout, index_rows
from geolinker.ingest.writing.name_index import NAME_IDS, TERM_SIGHTING, gram_columns, word_columns
from geolinker.ingest.writing.writer import Writer

_BUCKETS_AT_ONCE = 16


class _Moves(NamedTuple):
    """The postings or sightings of one shard that go, and that come."""

    removed: bytes
    added: bytes


class _Rewritten(NamedTuple):
    """The ids of the rows that go, and the rows that come."""

    stale: list[int]
    columns: Columns


def patch_names(
    writer: Writer,
    current: Current,
    old: Layout,
    new: Layout,
    renamed: Renamed,
    restated: Indexes,
    workspace: Workspace,
) -> int:
    """`restated` are ids of elements. Returns by how many the names have grown."""
    renamed_set, restated_set = IdSet(renamed.ids), IdSet(restated)

    def stale_and_fresh(bucket: int) -> tuple[Names, Names]:
        """All bearers of the names whose rows change, before and after."""
        names = new.catalogue.names_in(bucket)
        restated_names = IdSet(names.rows["id"][restated_set.has(names.rows["element"])].astype(np.int64))

        def changing(some: Names) -> Names:
            return some.where(renamed_set.has(some.rows["id"]) | restated_names.has(some.rows["id"]))

        fresh = changing(names)
        return changing(old.catalogue.names_in(bucket)) if bucket in renamed.buckets else fresh, fresh

    def rows_of(buckets: list[int]) -> tuple[_Rewritten, dict[int, _Moves], dict[int, _Moves]]:
        stale, fresh = map(Names.join, zip(*map(stale_and_fresh, buckets), strict=True))
        before, after = index_rows(old, stale), index_rows(new, fresh)
        return (
            _Rewritten(list(before.columns["id"]), after.columns),
            _moves(before.postings, after.postings, np.dtype(np.int64)),
            _moves(before.sightings, after.sightings, TERM_SIGHTING),
        )

    postings: Spill[_Moves] = workspace.spill()
    sightings: Spill[_Moves] = workspace.spill()
    buckets, growth = new.catalogue.names.buckets(), 0
    tasks = [buckets[start : start + _BUCKETS_AT_ONCE] for start in range(0, len(buckets), _BUCKETS_AT_ONCE)]
    for rows, of_grams, of_terms in workspace.mapped(rows_of, tasks, "Indexing"):
        _rewrite(writer, schema.NAME, rows)
        growth += len(rows.columns["id"]) - len(rows.stale)
        postings.put(of_grams)
        sightings.put(of_terms)
    for table, moves, patch in (
        (schema.GRAM, postings, _patch_grams),
        (schema.WORD, sightings, _patch_words),
    ):
        for rows in workspace.mapped(partial(_patch_shard, patch, current, moves), moves.buckets()):
            _rewrite(writer, table, rows)
    return growth


def _rewrite(writer: Writer, table: schema.Table, rows: _Rewritten) -> None:
    writer.delete(table.of("base"), rows.stale)
    if rows.columns["id"]:
        writer.write(table.of("base"), rows.columns)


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
    patch: Callable[[Current, _Moves], _Rewritten], current: Current, moves: Spill[_Moves], shard: int
) -> _Rewritten:
    return patch(current, _Moves(*map(b"".join, zip(*moves.get(shard), strict=True))))


def _patch_grams(current: Current, moves: _Moves) -> _Rewritten:
    removed, added = (np.sort(np.frombuffer(postings, np.int64)) for postings in moves)
    grams = distinct(np.r_[removed, added] // NAME_IDS).tolist()
    rows = dict(current.rows(schema.GRAM.of("base"), ("id", "names"), grams))
    names = list(map(schema.decode_name_ids, rows.values()))
    postings = np.array(list(rows), np.int64).repeat(lengths_of(names)) * NAME_IDS + np.concatenate(
        [added[:0], *names]
    )
    postings = np.r_[postings[~positions_in(removed, postings)[0]], added]
    return _Rewritten(grams, gram_columns(postings.tobytes()) if len(postings) else {"id": []})


def _patch_words(current: Current, moves: _Moves) -> _Rewritten:
    removed, added = (np.frombuffer(sightings, TERM_SIGHTING) for sightings in moves)
    terms = distinct(np.r_[removed["term"], added["term"]]).tolist()
    rows = dict(current.rows(schema.WORD.of("base"), ("id", "sightings"), terms))
    lists = list(map(schema.decode_sightings, rows.values()))
    held = joined(lists, schema.SIGHTING)
    sightings = np.empty(len(held), TERM_SIGHTING)
    sightings["term"] = np.array(list(rows), np.int64).repeat(lengths_of(lists))
    sightings[list(schema.SIGHTING.names or ())] = held
    is_removed = positions_in(distinct(removed["name"]), sightings["name"])[0]
    gone = set(_each(removed))
    is_removed[is_removed] = [sighting in gone for sighting in _each(take(sightings, is_removed))]
    content = take(sightings, ~is_removed).tobytes() + moves.added
    return _Rewritten(terms, word_columns(content) if content else {"id": []})


def _each(records: npt.NDArray[np.void]) -> list[bytes]:
    each: list[bytes] = records.view(f"V{records.itemsize}").tolist()
    return each
