"""What the world's index holds ready for an ingest.

An ingest never makes that index, since it would cost more than it saves. It does without, to the same effect.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from geolinker.arrays import Indexes, distinct, take
from geolinker.errors import GazetteerError
from geolinker.gazetteer.schema import ARCHIVE, Columns
from geolinker.gazetteer.world import World
from geolinker.ingest.elements import NAME, Table
from geolinker.ingest.packing import pack, unpack
from geolinker.ingest.reading.names import IDS_A_BUCKET
from geolinker.ingest.world.sketches import LAYOUT, Sketches

# From 0 up, a row has the sketches of a block of the world's file. Below, it has a bucket of NAME rows.
PIECES = ARCHIVE.of("base")
_LAYOUT = repr((LAYOUT, NAME.descr, IDS_A_BUCKET))


def readable_index() -> Path | None:
    with suppress(GazetteerError, sqlite3.Error):
        index = Path(World().location).resolve()
        with closing(_opened(index)) as connection:
            layouts = connection.execute(f"SELECT source FROM {PIECES.name} LIMIT 1").fetchall()
        return index if layouts == [(_LAYOUT,)] else None
    return None


def block_columns(blocks: dict[int, Sketches]) -> Columns:
    return _columns({block: sketches.encode() for block, sketches in blocks.items()})


def bucket_columns(bucket: int, names: Table) -> Columns:
    return _columns({_piece_of(bucket): take(names, names["id"].argsort()).tobytes()})


def stored_blocks(index: Path, blocks: Iterable[int]) -> Iterator[Sketches]:
    return map(Sketches.decode, _contents(index, blocks))


def stored_names(index: Path, ids: Indexes) -> Table:
    """The NAME rows of the buckets that these ids fall in, sorted by id."""
    buckets = distinct(ids // IDS_A_BUCKET).tolist()
    return np.frombuffer(b"".join(_contents(index, map(_piece_of, buckets))), NAME)


def _piece_of(bucket: int) -> int:
    return -1 - bucket


def _columns(pieces: dict[int, bytes]) -> Columns:
    contents = [pack(content, "lz4") for content in pieces.values()]
    return {"id": list(pieces), "source": [_LAYOUT] * len(pieces), "content": contents}


def _contents(index: Path, pieces: Iterable[int]) -> Iterator[bytes]:
    with closing(_opened(index)) as connection:
        for piece in pieces:
            for (content,) in connection.execute(f"SELECT content FROM {PIECES.name} WHERE id = ?", [piece]):
                yield unpack(content)


def _opened(index: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)
