"""Recall of fuzzy search among millions of names, beside a full scan's: `python -m bench.name_recall`.

The names of a test extract are copied and varied as `bench/tile.py` does, and only their index is built.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from random import Random

import click
import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from bench.common import data_option, misspelt
from bench.gazetteers import cache_option, gazetteer_of
from bench.lookup import FOUND, is_long_enough
from bench.tile import _WORD, _variation
from geolinker.arrays import is_first, lengths_of, run_starts
from geolinker.cli.terminal import print_table
from geolinker.gazetteer.fuzzy_search import FuzzySearch
from geolinker.gazetteer.grams import grams_of, name_id
from geolinker.gazetteer.schema import GRAM, NAME, PLACE, decode_entries, encode_name_ids
from geolinker.gazetteer.sqlite import SqliteQueries
from geolinker.names.folding import compact, fold_lowered

_PLACES_SAMPLED = 160_000  # as in bench/lookup.py, whose queries are their distinct names
_QUERIES = 2000
_SHORT = 3  # characters: with a typo, such a name is as close to dozens of others
_COMMON = 5  # a name with so many bearers stays as it is in every copy


@click.command(help=__doc__)
@data_option
@cache_option
@click.option("--region", type=click.Choice(["japan", "world"]), default="japan", show_default=True)
@click.option("--copies", default=21, show_default=True, help="So many of japan make 5 million places.")
def main(data: Path, cache: Path, region: str, copies: int) -> None:
    chance = Random(0)
    names, main_names = _copied_names(gazetteer_of(region, data, cache), copies)
    distinct = dict.fromkeys(chance.sample(main_names, min(_PLACES_SAMPLED, len(main_names))))
    meant = chance.sample([key for key in distinct if is_long_enough(key, 1)], _QUERIES)
    asked = [misspelt(key, 1, chance) for key in meant]
    by_id = defaultdict(list)
    for name in names:
        by_id[name_id(name)].append(name)
    with closing(_gram_index(names)) as index:
        start = time.process_time()
        shortlists = FuzzySearch("base", len(names)).shortlists(SqliteQueries(index, "grams"), asked, FOUND)
        speed = f"{len(asked) / (time.process_time() - start):,.0f}"
    listed = [[name for id in set(ids) for name in by_id[id]] for ids in shortlists]
    rows = [
        ("The index", *_recalls(asked, meant, listed), speed),
        ("Every name within one edit", *_recalls(asked, meant, _within_one_edit(asked, names)), ""),
    ]
    print_table(
        [
            f"{len(names):,} names",
            f"Recall in {FOUND}",
            f"Of names over {_SHORT} characters",
            "Shortlists a CPU second",
        ],
        rows,
    )


def _copied_names(db: Path, copies: int) -> tuple[list[str], list[str]]:
    """The distinct whole names of all copies without their spaces, and each copy's main names."""
    with closing(sqlite3.connect(db)) as connection:
        store = SqliteQueries(connection, str(db))
        main_keys = {key for (key,) in store.rows(PLACE.of("base"), ["main_key"])}
        rows = store.rows(NAME.of("base"), ["keys", "entries"])
    whole = {
        key: len(its) for key, entries in rows if not (its := decode_entries([entries]))["generic"].all()
    }
    whole = {key: bearers for key, bearers in whole.items() if "\n" not in key}
    originals = keys = list(whole)
    rare = [key for key in whole if whole[key] < _COMMON]
    for number in range(1, copies):
        keys = keys + _WORD.sub(_variation(number), "\n".join(rare)).split("\n")
        originals = originals + rare
    bares = [compact(fold_lowered(key)) for key in keys]
    main_names = [bare for bare, original in zip(bares, originals, strict=True) if original in main_keys]
    return list(dict.fromkeys(bares)), main_names


def _gram_index(names: Sequence[str]) -> sqlite3.Connection:
    names = sorted(names, key=name_id)
    owners, grams = grams_of(names)
    order = np.lexsort((owners, grams))
    grams, ids = grams[order], np.array(list(map(name_id, names)))[owners[order]]
    is_new = is_first(grams) | is_first(ids)
    grams, ids = grams[is_new], ids[is_new]
    starts = run_starts(grams)
    columns = grams[starts].tolist(), np.diff(starts, append=len(ids)).tolist(), encode_name_ids(ids, starts)
    index, table = sqlite3.connect(":memory:"), GRAM.of("base").name
    index.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, size, names)")
    index.executemany(f"INSERT INTO {table} (id, size, names) VALUES (?, ?, ?)", zip(*columns, strict=True))
    return index


def _within_one_edit(asked: Sequence[str], names: Sequence[str]) -> list[list[str]]:
    found: dict[str, list[str]] = {}
    by_length = defaultdict(list)
    for name in names:
        by_length[len(name)].append(name)
    for length in set(map(len, asked)):
        keys = [key for key in asked if len(key) == length]
        near = list(chain.from_iterable(by_length[other] for other in range(length - 1, length + 2)))
        edits = process.cdist(keys, near, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
        found |= {
            key: [near[at] for at in np.flatnonzero(row <= 1)] for key, row in zip(keys, edits, strict=True)
        }
    return [found[key] for key in asked]


def _recalls(asked: Sequence[str], meant: Sequence[str], listed: Sequence[list[str]]) -> list[str]:
    """Of all names, and of the longer ones. Ties fall to the id, as they do in a gazetteer."""
    closest = (
        [
            name
            for name, _, _ in process.extract(key, sorted(names, key=name_id), scorer=fuzz.ratio, limit=FOUND)
        ]
        for key, names in zip(asked, listed, strict=True)
    )
    is_found = np.array([name in names for name, names in zip(meant, closest, strict=True)])
    return [f"{some.mean():.3f}" for some in (is_found, is_found[lengths_of(meant) > _SHORT])]


if __name__ == "__main__":
    main()
