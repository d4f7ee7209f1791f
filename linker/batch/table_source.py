"""The user's tables as one stream of rows, which can be read as often as a job needs."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from geolinker.batch.job import count_lines
from geolinker.batch.options import Columns
from geolinker.disk import files
from geolinker.documents.formats.sheets import LinkedRow
from geolinker.documents.formats.spreadsheets import spelt
from geolinker.documents.formats.tables import NO_HEADER, Row, Table, open_table
from geolinker.documents.formats.tables.titles import PLACE_TITLES, is_place_title, obvious_place_column
from geolinker.errors import InputError
from geolinker.notices import listening, notify, quoted


class TableFile(NamedTuple):
    path: Path  # one that can be read twice
    name: str  # what messages call it


class Entry(NamedTuple):
    number: int  # among all rows, from 1
    file: str
    row: Row

    @property
    def where(self) -> str:
        return self.row.where(self.file)


class TableSource:
    """Tables with the same header. Where `columns` names none to link, it finds the obvious one."""

    def __init__(self, tables: Sequence[TableFile], columns: Columns, encoding: str | None) -> None:
        self._tables = tables
        self._encoding = encoding
        self._stamps = self._stamp()
        self.columns = columns
        if not columns.names and columns.text is None:
            self.columns = columns._replace(name=self._obvious_column())
        with self._open(tables[0]) as self.first:
            pass  # its header and types outlive its rows

    def position(self, column: object) -> int:
        return self.first.index(str(column))

    def entries(self) -> Generator[Entry, None, None]:
        number = 0
        for each in self._tables:
            with self._open(each) as table:
                if not table.has_header(self.first.header) or table.types != self.first.types:
                    raise InputError(
                        f"its columns are not those of {self.first.file}; link it alone", each.name
                    )
                for row in table.rows:
                    number += 1
                    yield Entry(number, each.name, row)

    def expected(self) -> int | None:
        if all(files.suffix_of(each.path) in (".csv", ".tsv", ".txt") for each in self._tables):
            return sum(count_lines(each.path) - 1 for each in self._tables)
        return None

    def check_unchanged(self) -> None:
        if self._stamp() != self._stamps:
            raise InputError("the table changed while it was being linked; run the command again")

    def _obvious_column(self) -> str | None:
        """None for a table that has only positions."""
        with listening(lambda _: None), self._open(self._tables[0]) as table:  # the next reading tells of it
            if self.columns.header_row == NO_HEADER and len(table.header) == 1:
                return "1"
            column = obvious_place_column(table.header)
            if column is None and (len(table.header) == 1 or table.lone_title):
                # A lone cell may be a title above the header, or a sheet of notes before the table.
                with self._open(self._tables[0], sorted(PLACE_TITLES)) as searched:
                    column = obvious_place_column(searched.header)
            if column is None and is_place_title(table.lone_title):
                column = table.lone_title
        if column is None and (self.columns.lat, self.columns.point) != (None, None):
            notify(f"{table.file}: finding the place at each position. To link names, give --column.")
            return None
        if column is None:
            advice = "If its first row is no header, give the column's number"
            raise InputError(
                f"say which column to link with --column; {table.list_columns()}. {advice}", table.file
            )
        notify(f"{table.file}: linking the column {quoted(column)}. For another, give --column.")
        return column

    def _open(self, table: TableFile, sought: Sequence[str] = ()) -> AbstractContextManager[Table]:
        return open_table(
            table.path,
            [*map(str, self.columns.wanted), *sought],
            sheet=self.columns.sheet,
            header_row=self.columns.header_row,
            encoding=self._encoding,
            keep_faulty=True,
            name=table.name,
            advises=True,
        )

    def _stamp(self) -> list[tuple[int, int]]:
        return [(each.path.stat().st_size, each.path.stat().st_mtime_ns) for each in self._tables]


def cells_by_title(titles: list[str], row: LinkedRow) -> dict[str, object]:
    """A row's cells as JSON can hold them."""
    cells = (
        cell if isinstance(cell, str | int | float | None) else spelt(cell) for cell in row.typed_cells()
    )
    return dict(zip(titles, cells, strict=True))
