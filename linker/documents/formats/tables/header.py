"""Finding a table's header among titles and possible separators, or finding that it has none."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from geolinker.documents.formats.tables.model import (
    MAX_COLUMNS,
    NO_ROWS,
    Notice,
    Row,
    Table,
    cell_text,
    column_number,
    title_key,
)
from geolinker.documents.formats.tables.titles import is_place_title
from geolinker.errors import InputError
from geolinker.notices import counted, quoted

HEAD_ROWS = 50  # the header is among the first of these
NO_HEADER = 0
_MOST_PREAMBLE_ROWS = 10
_LEAST_SHARE_SPLIT = 0.8  # of a headerless file's rows, for a character to be its separator

# Starts on the rows of one sheet, or of a file as one separator cuts it.
Reading = Callable[[], Iterator[Row]]


class HeaderClues(NamedTuple):
    """What a caller knows of the header."""

    keys: frozenset[str] = frozenset()  # the `title_key`s of the wanted columns
    numbers: tuple[int, ...] = ()  # of the columns that are wanted by number, from 1
    line: int | None = None  # the header's own, or NO_HEADER

    @classmethod
    def of(cls, columns: Iterable[str], line: int | None) -> "HeaderClues":
        numbers = {column: column_number(column) for column in columns}
        keys = frozenset(title_key(column) for column, number in numbers.items() if not number)
        return cls(keys, tuple(filter(None, numbers.values())), line)

    @property
    def needs_no_titles(self) -> bool:
        return self.line == NO_HEADER or (self.line is None and bool(self.numbers) and not self.keys)

    def are_in(self, cells: Sequence[object]) -> bool:
        return not self.keys.isdisjoint(map(title_key, cells[:MAX_COLUMNS]))


def best_reading(readings: Iterable[Reading], clues: HeaderClues) -> Reading:
    """The first reading that shows the best header or, where none is needed, the most even rows."""

    def fit(reading: Reading) -> tuple[bool, int]:
        head: list[Row] = []
        with suppress(InputError):  # it comes again, in its place, if this reading wins
            for row in islice(_from_header_line(reading(), clues), 1 if clues.line else HEAD_ROWS):
                head.append(row)  # noqa: PERF402 - the rows before a fault count
        if clues.needs_no_titles:
            split = sum(len(row.cells) > 1 for row in head)
            return False, split if split >= _LEAST_SHARE_SPLIT * len(head) else 0
        return max((_header_fit(row, clues) for row in head), default=(False, 0))

    return max(readings, key=fit)


def table_of(rows: Iterator[Row], file: str, clues: HeaderClues, *, gridded: bool) -> Table | None:
    """The rows below the header, each as wide as it is. None if there are no rows at all."""
    head = list(islice(_from_header_line(rows, clues), HEAD_ROWS))
    if not head:
        return None
    position = _header_position(head, clues)
    header = Row(0, []) if position is None else head[position]
    body = head if position is None else head[position + 1 :]
    # In a grid a cell cannot have slipped, so a column may do without a title.
    by_cells = gridded or position is None
    width = max(_filled_width(row.cells) for row in [header, *body]) if by_cells else len(header.cells)
    if width > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns", file)
    titles = [cell if isinstance(cell, str) else cell_text(cell) for cell in _fitted(header, width).cells]
    table = Table(file, titles, (_fitted(row, width) for row in chain(body, rows)), is_typed=gridded)
    if position is None:
        table.header = [f"column_{number}" for number in range(1, max(width, 1) + 1)]
        if clues.line is None:
            table.notices.append(Notice("line 1 is read as data", "If it is a header, give --header-row 1"))
    elif position:
        first = next(filter(None, map(cell_text, head[0].cells)), "")
        above = f"Left out above it: {counted(position, 'row')}, from {quoted(first)} on"
        advice = "To choose another, give --header-row"
        table.notices.append(Notice(f"the header is line {header.line}. {above}", advice))
        if not gridded and len(head[0].cells) == 1:
            table.lone_title = first
    if not body and len(head) < HEAD_ROWS:
        table.notices.append(NO_ROWS)
    return table


def _from_header_line(rows: Iterator[Row], clues: HeaderClues) -> Iterator[Row]:
    return (row for row in rows if row.line >= (clues.line or 0))


def _header_position(head: list[Row], clues: HeaderClues) -> int | None:
    if clues.line is not None:
        return None if clues.line == NO_HEADER else 0
    if clues.needs_no_titles:
        wanted = (head[0].cells[number - 1] for number in clues.numbers if number <= len(head[0].cells))
        return 0 if any(map(is_place_title, wanted)) else None
    naming = [position for position, row in enumerate(head) if clues.are_in(row.cells)]
    if not naming:
        widths = Counter(_filled_width(row.cells) for row in head)
        usual = max(widths, key=lambda width: (widths[width], width))
        wide = next(position for position, row in enumerate(head) if _filled_width(row.cells) >= usual)
        # The first full row is data if it has numbers and the row above it has only words.
        is_data = wide and not _has_only_words(head[wide]) and _has_only_words(head[wide - 1])
        return wide - 1 if is_data and len(_texts(head[wide - 1])) > 1 else wide
    best = naming[0]
    for later in naming[1:]:
        if _is_preamble(head, best, later):
            best = later
    return best


def _is_preamble(head: list[Row], earlier: int, later: int) -> bool:
    """Whether a row that names a wanted column is a title or a label, as in "Location, Finland"."""
    above, below = _texts(head[earlier]), _texts(head[later])
    if len(above) == 1:
        return len(below) > 1
    if not _has_only_words(head[later]) or title_key(above[0]) == title_key(below[0]):
        return len(above) == 2 < len(below) and not any(text[0].isdigit() for text in below)
    follows_a_gap = head[later].line > head[later - 1].line + 1 and later <= _MOST_PREAMBLE_ROWS
    repeats_the_label = title_key(above[0]) in map(title_key, below)
    return len(below) > len(above) or (len(above) == len(below) == 2 and follows_a_gap and repeats_the_label)


def _header_fit(row: Row, clues: HeaderClues) -> tuple[bool, int]:
    """A header names a wanted column. Failing that, it has more words than the titles and rows round it."""
    texts = _texts(row)
    if clues.are_in(texts):
        return True, min(len(texts), 2)
    return False, sum(text[0].isalpha() for text in texts)


def _has_only_words(row: Row) -> bool:
    return all(text[0].isalpha() for text in _texts(row))


def _texts(row: Row) -> list[str]:
    return list(filter(None, map(cell_text, row.cells[:MAX_COLUMNS])))


def _filled_width(cells: Sequence[object]) -> int:
    return next((width for width in range(len(cells), 0, -1) if cell_text(cells[width - 1])), 0)


def _fitted(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    cells = row.cells[:width] + [None if row.formats else ""] * (width - len(row.cells))
    formats = row.formats and (row.formats + ["General"] * width)[:width]
    filled = _filled_width(row.cells)
    if filled <= width:
        return Row(row.line, cells, formats)
    cells[-1] = ",".join("" if cell is None else str(cell) for cell in row.cells[width - 1 : filled])
    fault = f"the row has {filled} cells and the header {width}; a cell that holds the separator needs quotes"
    return Row(row.line, cells, formats, fault)
