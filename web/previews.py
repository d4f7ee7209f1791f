"""The start of an upload as it would be read, so that its sender can set the reading right first."""

from itertools import islice
from pathlib import Path

import msgspec

from geolinker.documents.formats.tables import NO_HEADER, Row
from geolinker.documents.formats.tables.header import HEAD_ROWS
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from geolinker.notices import listening
from geolinker.web.table_files import TableChoice, TableFile, place_column, shown_cells
from geolinker.web.uploads import table_files

_ROWS_SHOWN = 5
_CELL_CHARACTERS = 60
_TEXT_CHARACTERS = 300


class Line(msgspec.Struct):
    number: int
    cells: list[str]


class Preview(msgspec.Struct):
    text: str = ""  # the opening of a document
    is_table: bool = False
    sheets: list[str] = []
    top: list[Line] = []  # the first lines, any of which may be the header
    header: list[str] = []
    rows: list[Line] = []
    place_column: str | None = None  # the obvious one


def preview(paths: list[Path], choice: TableChoice) -> Preview:
    """Of the first table or, with none, of the first document."""
    file = next(iter(table_files(paths, choice)), None)
    if file is None:
        documents = read_documents(paths, encoding=choice.encoding or None)
        return Preview(next((document.text or "" for document in documents), "")[:_TEXT_CHARACTERS])
    with file.opened() as table:
        rows = list(islice(table.rows, _ROWS_SHOWN))
    return Preview(
        is_table=True,
        sheets=table.sheets,
        top=_top_lines(file, choice.sheet or next((row.sheet for row in rows), None) or ""),
        header=table.header,
        rows=list(map(_line, rows)),
        place_column=place_column(table),
    )


def _top_lines(file: TableFile, sheet: str) -> list[Line]:
    unheaded = TableChoice(sheet=sheet, header_row=NO_HEADER, encoding=file.choice.encoding)
    try:
        with listening(lambda _: None), file._replace(choice=unheaded).opened() as table:
            return list(map(_line, islice(table.rows, HEAD_ROWS)))
    except InputError:  # further down than the preview goes; the import will name it
        return []


def _line(row: Row) -> Line:
    return Line(row.line, [cell[:_CELL_CHARACTERS] for cell in shown_cells(row)])
