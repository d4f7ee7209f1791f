"""Reading CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from geolinker.disk import charsets, files
from geolinker.documents.formats.tables.header import HeaderClues, best_reading, table_of
from geolinker.documents.formats.tables.model import Row, Table
from geolinker.errors import InputError
from geolinker.notices import listening, notify

MAX_ROW_CHARACTERS = 10_000_000
LIST_SUFFIXES = (".txt", ".text")
_SEPARATORS = "\t,;|"


def read_separated(path: Path, file: str, clues: HeaderClues, legacy_encoding: str | None) -> Table:
    with files.open_binary(path) as stream:
        encoding = charsets.encoding_of(stream, file, legacy_encoding)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    # In a list of names, a comma belongs to the name.
    is_list = clues.needs_no_titles and files.suffix_of(path) in LIST_SUFFIXES
    separators = "\t" if is_list else _SEPARATORS
    with listening(lambda _: None):  # what a wrong separator makes of the quotes is of no interest
        reading = best_reading((partial(_rows, path, file, encoding, each) for each in separators), clues)
    table = table_of(reading(), file, clues, gridded=False)
    if table is None:
        raise InputError("the table is empty", file)
    return table


def _rows(path: Path, file: str, encoding: str, separator: str) -> Iterator[Row]:
    with files.open_binary(path) as stream:
        text = io.TextIOWrapper(stream, encoding, newline="")
        lines: list[str] = []  # those of the row being read
        number = 1

        def read_line() -> str:
            lines.append(text.readline(MAX_ROW_CHARACTERS))
            if len(lines[-1]) == MAX_ROW_CHARACTERS:
                cause = f"longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
                raise InputError(cause, f"{file}, line {number}")
            return lines[-1]

        reader = csv.reader(iter(read_line, ""), delimiter=separator, strict=True)
        while True:
            try:
                cells = next(reader, None)
            except csv.Error:
                if len(lines) > 1:
                    raise InputError("a quote opens and is never closed", f"{file}, line {number}") from None
                cells = _unquoted(lines[0], separator)  # "Grand" Hotel: the quotes are its own
            except UnicodeDecodeError as error:
                cause = f"not valid {error.encoding}; {charsets.ADVICE}"
                raise InputError(cause, f"{file}, from line {number} on") from None
            if cells is None:
                return
            if len(lines) > 1:
                yield from _rows_in_quotes(Row(number, cells), lines, separator, file)
            elif _is_filled(cells):
                yield Row(number, cells)
            number += len(lines)
            lines.clear()


def _rows_in_quotes(row: Row, lines: list[str], separator: str, file: str) -> list[Row]:
    """A row of several lines. It is several rows where two stray quotes or ditto marks enclose whole ones."""
    where = f"{file}, lines {row.line} to {row.line + len(lines) - 1}"
    apart = [Row(number, _unquoted(line, separator)) for number, line in enumerate(lines, row.line)]
    first, *rest = filled = [each for each in apart if _is_filled(each.cells)]
    width = len(first.cells)
    enclosed = "".join(cell for cell in row.cells if "\n" in cell or "\r" in cell)
    is_prose = enclosed.count(separator) == enclosed.count(f"{separator} ")  # a space follows its commas
    whole_rows = sum(len(each.cells) == width for each in rest)
    if width == len(row.cells) == 1:
        notify(f"{where}: quotes make these one cell. If they are several, remove the quotes.")
    elif width >= len(row.cells) and not is_prose and 2 * whole_rows > len(rest):
        notify(f"{where}: quotes enclose what look like whole rows, so they are read as {len(filled)} rows.")
        return filled
    return [row] if _is_filled(row.cells) else []


def _unquoted(line: str, separator: str) -> list[str]:
    return line.rstrip("\r\n").split(separator)


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells)) or cells == [""]
