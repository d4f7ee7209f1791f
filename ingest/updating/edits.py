"""Changes to a table, which any process may work out for the writer to make."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from geolinker.gazetteer.schema import Columns, Table
from geolinker.ingest.writing.writer import Writer


class Edit(NamedTuple):
    table: Table
    stale: Sequence[int]  # the ids of the rows that go
    columns: Columns  # the rows that come


def apply_edits(writer: Writer, edits: Iterable[Edit]) -> None:
    for table, stale, columns in edits:
        writer.delete(table, stale)
        if columns["id"]:
            writer.write(table, columns)
