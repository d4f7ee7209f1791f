"""Reading the sheets of an XLSX workbook."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.cell import range_boundaries

from geolinker.documents.formats.tables.header import HeaderClues
from geolinker.documents.formats.tables.model import MAX_SHEET_ROWS, Row, Table, cell_text
from geolinker.documents.formats.tables.worksheets import (
    MergedCells,
    Worksheet,
    table_of_sheets,
    with_merges_filled,
)
from geolinker.errors import InputError

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # how the format spells a carriage return
_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")


@contextmanager
def open_workbook(path: Path, file: str, clues: HeaderClues, name: str | None) -> Iterator[Table]:
    with path.open("rb") as stream:
        load = partial(_load, stream, file)
        sheets = [
            Worksheet(sheet.title, sheet.sheet_state == "visible", partial(_rows, sheet, load, file, clues))
            for sheet in load(data_only=True).worksheets
        ]
        yield table_of_sheets(sheets, file, clues, name)


@contextmanager
def _naming_damage(file: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"not a readable Excel workbook ({error.__cause__ or error})"[:300], file) from None


def _load(stream: Any, file: str, *, data_only: bool) -> Any:
    with _naming_damage(file), warnings.catch_warnings(action="ignore"):
        return load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)


def _rows(sheet: Any, load: Callable[..., Any], file: str, clues: HeaderClues) -> Iterator[Row]:
    with _naming_damage(file):
        yield from with_merges_filled(_filled_rows(sheet, load, file), _merges(sheet), clues)


def _filled_rows(sheet: Any, load: Callable[..., Any], file: str) -> Iterator[Row]:
    formulas = _numbered_rows(lambda: load(data_only=False)[sheet.title])
    for number, cells in _numbered_rows(lambda: sheet):
        if number > MAX_SHEET_ROWS:
            raise InputError(f"has more than a sheet's limit of {MAX_SHEET_ROWS:,} rows", file)
        values = [_unescaped(cell.value) for cell in cells]
        if any(cell.value is None and cell is not EMPTY_CELL and cell.data_type == "n" for cell in cells):
            # A formula that no spreadsheet has worked out yet has no value, so its text stands in.
            written = next(row for at, row in formulas if at == number)
            values = [new.value if old is None else old for old, new in zip(values, written, strict=True)]
        if any(map(cell_text, values)):
            yield Row(number, values, [cell.number_format or "General" for cell in cells])


def _merges(sheet: Any) -> set[MergedCells]:
    """They are listed after the rows, and openpyxl gives them only by loading the whole sheet."""
    merges = set()
    with sheet._get_source() as xml:
        tail = b""
        while block := xml.read(2**20):
            for cells in _MERGED_RANGE.findall(tail + block):
                left, top, _, bottom = range_boundaries(cells.decode())
                merges.add(MergedCells(top, bottom, left - 1))
            tail = block[-100:]
    return merges


def _numbered_rows(get_sheet: Callable[[], Any]) -> Iterator[tuple[int, Any]]:
    sheet = get_sheet()
    sheet.reset_dimensions()  # many programs write wrong ones
    yield from enumerate(sheet.iter_rows(), 1)


def _unescaped(value: object) -> object:
    return (
        _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if isinstance(value, str) else value
    )
