"""Reading the sheets of an Excel workbook."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL

from geolinker.documents import files
from geolinker.documents.tables import MAX_SHEET_ROWS, Row, cell_text
from geolinker.documents.validation import quoted
from geolinker.errors import InputError

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")  # how the format spells a carriage return


@contextmanager
def open_sheets(path: Path, file: str, name: str | None) -> Iterator[list[Callable[[], Iterator[Row]]]]:
    """For the named sheet, or for each visible one, a function that starts reading its rows."""
    with _naming_damage(file), zipfile.ZipFile(path) as archive:
        files.refuse_bomb(path.stat().st_size, sum(part.file_size for part in archive.infolist()), file)
        # Only the sheets are streamed.
        if (
            sum(p.file_size for p in archive.infolist() if "worksheets/" not in p.filename)
            > files.MAX_WHOLE_BYTES
        ):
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
        yield [partial(_rows, sheet, load, file) for sheet in chosen]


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


def _rows(sheet: Any, load: Callable[..., Any], file: str) -> Iterator[Row]:
    formulas = _numbered_rows(lambda: load(data_only=False)[sheet.title])
    with _naming_damage(file):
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


def _numbered_rows(get_sheet: Callable[[], Any]) -> Iterator[tuple[int, Any]]:
    sheet = get_sheet()
    sheet.reset_dimensions()  # many programs write wrong ones
    yield from enumerate(sheet.iter_rows(), 1)


def _unescaped(value: object) -> object:
    return (
        _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if isinstance(value, str) else value
    )
