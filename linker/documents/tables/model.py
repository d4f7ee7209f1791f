"""A table as its readers give it: a header and a stream of rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from geolinker.documents.validation import quoted
from geolinker.errors import InputError

MAX_SHEET_ROWS = 1_048_576  # Excel's own, as is the next
MAX_COLUMNS = 16_384
_DEGREES = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:E[-+]?\d+)?) ?°? ?([NSEW]?)")
_AXES = {"latitude": (90, "NS"), "longitude": (180, "EW")}


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[Any]  # one for each column of the header: text from CSV, typed values otherwise
    formats: list[str] | None = None  # a spreadsheet's number formats
    fault: str | None = None  # why the cells cannot be trusted to be in their columns


@dataclass
class Table:
    file: str
    header: list[str]
    rows: Iterator[Row]
    types: list[Any] | None = None  # Parquet's own, as Arrow types
    lone_title: str | None = None  # a single cell above the header, which may be a one-column table's own

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has, whatever its case and spacing."""
        for name in names:
            exact = [index for index, title in enumerate(self.header) if title == name]
            found = exact or [
                index for index, title in enumerate(self.header) if title_key(title) == title_key(name)
            ]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are called {quoted(name)}; rename one", self.file)
            if found:
                return found[0]
        return None

    def index(self, *names: str) -> int:
        """Like `find`, for a column that has to be there."""
        index = self.find(*names)
        if index is None:
            raise InputError(f"no column is called {quoted(names[0])}; {self.list_columns()}", self.file)
        return index

    def has_header(self, header: list[str]) -> bool:
        return list(map(title_key, self.header)) == list(map(title_key, header))

    def list_columns(self) -> str:
        other = f", or else only {quoted(self.lone_title)}" if self.lone_title else ""
        return f"the columns are {', '.join(map(quoted, self.header[:40]))}{other}"

    def where(self, row: Row) -> str:
        return f"{self.file}, line {row.line}"


def cell_text(cell: object) -> str:
    """A cell as a person reads it: no "None" for an empty one, and no ".0" on a whole number."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:  # NaN is how frames leave a cell empty
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def cell_degrees(cell: object, axis: Literal["latitude", "longitude"]) -> float | None:
    """Decimal degrees as people write them, or None for an empty cell, "N/A", "#DIV/0!" and the like."""
    text = normalize("NFKC", cell_text(cell)).replace("−", "-")
    if text.startswith("#") or not any(map(str.isdigit, text)):
        return None
    limit, hemispheres = _AXES[axis]
    parts = _DEGREES.fullmatch(text.upper())
    if parts and parts[2] in hemispheres:
        degrees = float(parts[1].replace(",", "."))
        if abs(degrees) <= limit:
            return -abs(degrees) if parts[2] == hemispheres[1] else degrees
    raise InputError(f"{quoted(text)} is not a {axis} in decimal degrees")


def title_key(title: object) -> str:
    """What is left of a column's name without its case, width and spacing."""
    return "".join(normalize("NFKC", cell_text(title)).casefold().replace("_", " ").split())
