"""Reading the workbooks that are not XLSX: Excel's older and binary ones, and OpenDocument."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from geolinker.documents.formats.tables.header import HeaderClues
from geolinker.documents.formats.tables.model import Row, Table, cell_text
from geolinker.documents.formats.tables.opendocument import Looks, looks_of_sheets
from geolinker.documents.formats.tables.worksheets import (
    MergedCells,
    Worksheet,
    table_of_sheets,
    with_merges_filled,
)
from geolinker.errors import InputError

_LARGEST_EXACT_INTEGER = 2**53


@contextmanager
def open_other_workbook(path: Path, file: str, clues: HeaderClues, name: str | None) -> Iterator[Table]:
    with _naming_damage(file), path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)  # by its content, since extensions often lie
        looks = looks_of_sheets(path)
    load = cache(partial(book.get_sheet_by_name, load_merged_cells=not looks))  # calamine has none for ODS

    def rows(title: str) -> Iterator[Row]:
        with _naming_damage(file):
            sheet = load(title)
        return with_merges_filled(
            _filled_rows(sheet, looks[title]), _merges(sheet) + looks[title].merges, clues
        )

    with book:
        sheets = [
            Worksheet(sheet.name, sheet.visible == SheetVisibleEnum.Visible, partial(rows, sheet.name))
            for sheet in book.sheets_metadata
        ]
        yield table_of_sheets(sheets, file, clues, name)


def _filled_rows(sheet: Any, looks: Looks) -> Iterator[Row]:
    for number, cells in enumerate(sheet.to_python(skip_empty_area=False), 1):
        if any(map(cell_text, cells)):
            formats = [looks.formats.get((number, column), "General") for column in range(len(cells))]
            yield Row(number, list(map(_value, cells)), formats)


def _merges(sheet: Any) -> list[MergedCells]:
    try:
        ranges = sheet.merged_cell_ranges or ()
    except MergedCellsNotSupported:  # in ODS and XLSB
        return []
    return [MergedCells(top + 1, bottom + 1, left) for (top, left), (bottom, _) in ranges]


def _value(cell: object) -> object:
    """These formats store every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT_INTEGER:
        return int(cell)
    return None if cell == "" else cell


@contextmanager
def _naming_damage(file: str) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError("the workbook has a password; save it without one", file) from None
    except (CalamineError, OSError, SyntaxError, BadZipFile) as error:
        cause = f"not a readable workbook, or one with a password ({error})"
        raise InputError(cause[:300], file) from None
