"""Writing CSV, TSV and XLSX, with no cell of ours that a spreadsheet would run."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any

import msgspec

from geolinker.documents.formats.sheets import LinkedRow, Sheet, UsedCredits, link_cells, link_columns
from geolinker.documents.formats.tables.model import MAX_COLUMNS, MAX_SHEET_ROWS
from geolinker.errors import InputError

SEPARATORS = {"csv": ",", "tsv": "\t"}
_FORMULA_STARTS = frozenset("=+-@＝＋－＠\t\r\n")
_PLAIN_NUMBER = re.compile(r"-[0-9]*(?:[.,][0-9]+)?")  # a lone minus is harmless too
_MAX_CELL_CHARACTERS = 32_767
_DATE_FORMATS = (
    (datetime, "yyyy-mm-dd hh:mm:ss"), (date, "yyyy-mm-dd"), (time, "hh:mm:ss"), (timedelta, "[h]:mm:ss"),
)  # fmt: skip


def separated_header(sheet: Sheet, format: str) -> bytes:
    """The first line. Without the BOM, Excel would not read the file as UTF-8."""
    header = sheet.header if sheet.original and not sheet.is_typed else _defused(sheet.header)
    return BOM_UTF8 + _separated([[*header, *link_columns(sheet.header)]], format)


def separated_rows(sheet: Sheet, format: str) -> Iterator[bytes]:
    def own(row: LinkedRow) -> list[object]:
        if not sheet.original:
            return _defused(row.cells)
        # What was text in a workbook has to stay text. What came from a CSV is no worse than it was.
        return _as_saved(row._replace(cells=_defused(row.cells)) if sheet.is_typed else row)

    rows = (own(row) + _defused(link_cells(row)) for row in sheet.rows)
    while block := _separated(islice(rows, 1000), format):
        yield block


def plain_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A small table of ours that has no link columns."""
    return BOM_UTF8 + _separated([header, *map(_defused, rows)], "csv")


def without_guard(cell: str) -> str:
    """A cell that we wrote to CSV, less the mark that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and cell[1:].lstrip(" ")[:1] in _FORMULA_STARTS else cell


def _separated(rows: Iterable[Sequence[object]], format: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=SEPARATORS[format]).writerows(rows)
    return text.getvalue().encode()


def _defused(cells: Iterable[object]) -> list[object]:
    return [
        f"'{cell}"
        if type(cell) is str and cell.lstrip(" ")[:1] in _FORMULA_STARTS and not _PLAIN_NUMBER.fullmatch(cell)
        else cell
        for cell in cells
    ]


def _as_saved(row: LinkedRow) -> list[object]:
    if row.formats:
        return [spelt(cell, format) for cell, format in zip(row.typed_cells(), row.formats, strict=True)]
    return [cell if type(cell) is str else spelt(cell) for cell in row.cells]


def spelt(cell: object, number_format: str = "General") -> str:
    """A typed cell as text, with nothing rounded away."""
    match cell:
        case None:
            return ""
        case datetime() if cell.time() == time() and "h" not in number_format.lower() and not cell.tzinfo:
            return cell.date().isoformat() if number_format != "General" else str(cell)
        case bytes():
            return cell.hex()
        case list() | dict():
            return msgspec.json.encode(cell, enc_hook=str).decode()
    return str(cell)


def write_xlsx(sheet: Sheet, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    credits = UsedCredits()
    page = book.add_worksheet(sheet.name.title())
    page.freeze_panes(1, 0)
    titles = [*sheet.header, *link_columns(sheet.header)]
    page.set_column(0, len(titles) - 1, 18)
    style = cache(lambda number_format: book.add_format({"num_format": number_format}))
    bold = book.add_format({"bold": True})
    for column, title in enumerate(titles):
        _write_text(page, 0, column, title, bold)
    for number, row in enumerate(sheet.rows, 1):
        credits.add(row.link)
        formats = row.formats or []
        for column, cell in enumerate([*row.cells, *link_cells(row)]):
            if cell is not None and cell != "":
                _write_cell(
                    page, number, column, cell, formats[column] if column < len(formats) else "", style
                )
    # With the date fixed, the same links give the same bytes.
    book.set_properties({"comments": str(credits), "created": datetime(2000, 1, 1)})
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk


def _write_cell(page: Any, row: int, column: int, cell: Any, number_format: str, style: Any) -> None:
    if row >= MAX_SHEET_ROWS or column >= MAX_COLUMNS:
        raise InputError(
            f"a sheet holds {MAX_SHEET_ROWS:,} rows and {MAX_COLUMNS:,} columns; write CSV instead"
        )
    if isinstance(cell, bool):
        page.write_boolean(row, column, cell)
    elif isinstance(cell, int | float | Decimal) and _fits_a_number(cell):
        page.write_number(row, column, cell, style(number_format or "General"))
    elif isinstance(cell, date | time | timedelta) and _fits_a_date(cell):
        default = next(format for kind, format in _DATE_FORMATS if isinstance(cell, kind))
        page.write_datetime(
            row, column, cell, style(default if number_format in ("", "General") else number_format)
        )
    else:
        _write_text(page, row, column, spelt(cell), style(number_format or "General"))


def _fits_a_number(cell: float | Decimal) -> bool:
    """Excel keeps 15 digits, so a longer id or amount has to be text."""
    return isfinite(cell) if isinstance(cell, float) else len(Decimal(cell).as_tuple().digits) <= 15


def _fits_a_date(cell: date | time | timedelta) -> bool:
    return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > _MAX_CELL_CHARACTERS:
        cause = f"row {row + 1} has a cell of over {_MAX_CELL_CHARACTERS:,} characters, which no sheet holds"
        raise InputError(f"{cause}; write CSV instead")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        page.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        page.write_string(row, column, text, style)
