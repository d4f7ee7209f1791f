"""Reading the sheets of an Excel workbook."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.cell import range_boundaries

from geolinker.documents import files
from geolinker.documents.tables.header import best_table
from geolinker.documents.tables.model import MAX_SHEET_ROWS, Row, Table, cell_text, title_key
from geolinker.documents.validation import quoted
from geolinker.errors import InputError

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # how the format spells a carriage return
_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")


@contextmanager
def open_workbook(path: Path, file: str, keys: set[str], name: str | None) -> Iterator[Table]:
    """The named sheet, or else the visible one that shows the best header."""
    with _naming_damage(file), zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    files.refuse_bomb(path.stat().st_size, sum(part.file_size for part in parts), file)
    # Only the sheets are streamed.
    if sum(part.file_size for part in parts if "worksheets/" not in part.filename) > files.MAX_WHOLE_BYTES:
        raise InputError(f"its texts and styles are {files.TOO_LARGE}; save it as CSV", file)
    with path.open("rb") as stream:
        load = partial(_load, stream, file)
        sheets = load(data_only=True).worksheets
        if name is None:
            chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        else:
            chosen = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
        if not chosen:
            titles = ", ".join(quoted(sheet.title) for sheet in sheets)
            raise InputError(f"no sheet is called {quoted(name or '')}; the sheets are {titles}", file)
        readings = [partial(_rows, sheet, load, file, keys) for sheet in chosen]
        yield best_table(readings, file, keys, gridded=True)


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


def _rows(sheet: Any, load: Callable[..., Any], file: str, keys: set[str]) -> Iterator[Row]:
    formulas = _numbered_rows(lambda: load(data_only=False)[sheet.title])
    with _naming_damage(file):
        merges = _Merges(sheet, keys)
        for number, cells in _numbered_rows(lambda: sheet):
            if number > MAX_SHEET_ROWS:
                raise InputError(f"has more than a sheet's limit of {MAX_SHEET_ROWS:,} rows", file)
            values = [_unescaped(cell.value) for cell in cells]
            if any(cell.value is None and cell is not EMPTY_CELL and cell.data_type == "n" for cell in cells):
                # A formula that no spreadsheet has worked out yet has no value, so its text stands in.
                written = next(row for at, row in formulas if at == number)
                values = [new.value if old is None else old for old, new in zip(values, written, strict=True)]
            if any(map(cell_text, values)):
                yield merges.filled(Row(number, values, [cell.number_format or "General" for cell in cells]))


class _Merges:
    """A cell that is merged down several rows, such as their day or country, belongs to each of them."""

    def __init__(self, sheet: Any, keys: set[str]) -> None:
        self._keys = keys
        self._starting: dict[int, dict[int, int]] = defaultdict(dict)  # by first row and column, the last row
        self._open: dict[int, tuple[int, Any, str]] = {}  # by column: the last row, the value and its format
        # They are listed after the rows, and openpyxl gives them only by loading the whole sheet.
        with sheet._get_source() as xml:
            tail = b""
            while block := xml.read(2**20):
                for cells in _MERGED_RANGE.findall(tail + block):
                    left, top, _, bottom = range_boundaries(cells.decode())
                    self._starting[top][left - 1] = bottom
                tail = block[-100:]

    def filled(self, row: Row) -> Row:
        cells, formats = row.cells, row.formats or []
        self._open = {column: merge for column, merge in self._open.items() if merge[0] >= row.line}
        for column, (_, value, format) in self._open.items():
            cells += [None] * (column + 1 - len(cells))
            formats += ["General"] * (column + 1 - len(formats))
            cells[column], formats[column] = value, format
        starting = self._starting.get(row.line)
        if starting and self._keys.isdisjoint(map(title_key, cells)):  # a tall header's titles are no data
            for column in starting.keys() & range(len(cells)):
                self._open[column] = starting[column], cells[column], formats[column]
        return row


def _numbered_rows(get_sheet: Callable[[], Any]) -> Iterator[tuple[int, Any]]:
    sheet = get_sheet()
    sheet.reset_dimensions()  # many programs write wrong ones
    yield from enumerate(sheet.iter_rows(), 1)


def _unescaped(value: object) -> object:
    return (
        _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if isinstance(value, str) else value
    )
