"""Reading CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from geolinker.documents import charsets, files
from geolinker.documents.tables.header import best_table
from geolinker.documents.tables.model import Row, Table
from geolinker.errors import InputError

MAX_ROW_CHARACTERS = 10_000_000
_SEPARATORS = "\t,;|"


def read_separated(path: Path, file: str, keys: set[str], legacy_encoding: str | None) -> Table:
    with files.open_binary(path) as stream:
        encoding = charsets.encoding_of(stream, file, legacy_encoding)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    readings = (partial(_rows, path, file, encoding, separator) for separator in _SEPARATORS)
    return best_table(readings, file, keys, gridded=False)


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
                cells = lines[0].rstrip("\r\n").split(separator)  # "Grand" Hotel: the quotes are its own
            except UnicodeDecodeError as error:
                cause = f"not valid {error.encoding}; {charsets.ADVICE}"
                raise InputError(cause, f"{file}, from line {number} on") from None
            if cells is None:
                return
            if any(map(str.strip, cells)) or cells == [""]:
                yield Row(number, cells)
            number += len(lines)
            lines.clear()
