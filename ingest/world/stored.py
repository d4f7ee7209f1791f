"""What the world's index holds ready for an ingest.

An ingest never makes that index, since it would cost more than it saves. It does without, to the same effect.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from geolinker.errors import GazetteerError
from geolinker.gazetteer.schema import ARCHIVE, Columns
from geolinker.gazetteer.world import World
from geolinker.ingest.elements import ELEMENT
from geolinker.ingest.packing import pack, unpack
from geolinker.ingest.world.sketches import Sketch, share_divisions

BLOCKS = ARCHIVE.of("base")  # a row for each block of the world's file, with the sketches of its places
_LAYOUT = repr((Sketch.__struct_fields__, ELEMENT.descr))
_decode_sketches = msgspec.msgpack.Decoder(list[Sketch]).decode


def readable_index() -> Path | None:
    with suppress(GazetteerError, sqlite3.Error):
        index = Path(World().location).resolve()
        if rows_of(index, f"SELECT source FROM {BLOCKS.name} LIMIT 1") == [(_LAYOUT,)]:
            return index
    return None


def rows_of(index: Path, query: str, *arguments: object) -> list[Any]:
    with closing(_opened(index)) as connection:
        return connection.execute(query, arguments).fetchall()


def block_columns(blocks: dict[int, list[Sketch]]) -> Columns:
    contents = [pack(msgspec.msgpack.encode(sketches), "lz4") for sketches in blocks.values()]
    return {"id": list(blocks), "source": [_LAYOUT] * len(blocks), "content": contents}


def stored_blocks(index: Path, blocks: Iterable[int]) -> Iterator[Sequence[Sketch]]:
    with closing(_opened(index)) as connection:
        for block in blocks:
            ((content,),) = connection.execute(f"SELECT content FROM {BLOCKS.name} WHERE id = ?", [block])
            yield share_divisions(_decode_sketches(unpack(content)))


def _opened(index: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)
