"""A table as its readers give it: a header and a stream of rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from geolinker.errors import InputError
from geolinker.notices import quoted

MAX_SHEET_ROWS = 1_048_576  # Excel's own, as is the next
MAX_COLUMNS = 16_384
_COLUMN_NUMBER = re.compile("[1-9][0-9]{0,2}")  # a longer one is a title, such as a year


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[Any]  # one for each column of the header: text from CSV, typed values otherwise
    formats: list[str] | None = None  # a spreadsheet's number formats
    fault: str | None = None  # why the cells cannot be trusted to be in their columns
    sheet: str | None = None  # where the table is made of several

    def where(self, file: str) -> str:
        return (
            f"{file}, sheet {quoted(self.sheet)}, line {self.line}"
            if self.sheet
            else f"{file}, line {self.line}"
        )


class Notice(NamedTuple):
    """What a reader guessed or left out."""

    fact: str
    advice: str = ""  # the option that overrules it


NO_ROWS = Notice("it has a header, but no rows")


@dataclass
class Table:
    file: str
    header: list[str]
    rows: Iterator[Row]
    types: list[Any] | None = None  # Parquet's own, as Arrow types
    lone_title: str | None = None  # a single cell above the header, which may be a one-column table's own
    is_typed: bool = False  # whether its format tells text from numbers and formulas, as CSV does not
    sheets: list[str] = field(default_factory=list)  # the titles of all that its workbook has
    notices: list[Notice] = field(default_factory=list)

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
        """Like `find`, for a column that has to be there. It may be given by its number, from 1."""
        index = self.find(*names)
        if index is None and (number := column_number(names[0])) and number <= len(self.header):
            return number - 1
        if index is None:
            raise InputError(f"no column is called {quoted(names[0])}; {self.list_columns()}", self.file)
        return index

    def has_header(self, header: list[str]) -> bool:
        return list(map(title_key, self.header)) == list(map(title_key, header))

    def list_columns(self) -> str:
        other = f", or else only {quoted(self.lone_title)}" if self.lone_title else ""
        return f"the columns are {', '.join(map(quoted, self.header[:40]))}{other}"

    def where(self, row: Row) -> str:
        return row.where(self.file)


def cell_text(cell: object) -> str:
    """A cell as a person reads it: no "None" for an empty one, and no ".0" on a whole number."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:  # NaN is how frames leave a cell empty
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def column_number(name: str) -> int | None:
    return int(name) if _COLUMN_NUMBER.fullmatch(name) else None


def distinct_titles(titles: Iterable[str]) -> list[str]:
    """For formats that need each column to have a name of its own, whatever the case."""
    distinct: dict[str, str] = {}
    for position, title in enumerate(titles, 1):
        title = title or f"column_{position}"
        while title.casefold() in distinct:
            title += f"_{position}"
        distinct[title.casefold()] = title
    return list(distinct.values())


def title_key(title: object) -> str:
    """What is left of a column's name without its case, width and spacing."""
    return "".join(normalize("NFKC", cell_text(title)).casefold().replace("_", " ").split())
