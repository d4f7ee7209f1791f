"""Finding a table's header among titles, sheets and possible separators."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from geolinker.documents.tables.model import MAX_COLUMNS, Row, Table, cell_text, title_key
from geolinker.errors import InputError

HEAD_ROWS = 50  # the header is among the first of these

# Starts on the rows of one sheet, or of a file as one separator cuts it.
Reading = Callable[[], Iterator[Row]]


def best_table(readings: Iterable[Reading], file: str, keys: set[str], *, gridded: bool) -> Table:
    """The first reading that shows the best header. `keys` are the `title_key`s of the wanted columns."""
    rows = max(readings, key=lambda reading: _best_fit(reading, keys))()
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError("the table is empty", file)
    position = head.index(max(head, key=lambda row: _header_fit(row, keys)))
    header, *body = head[position:]
    # In a grid a cell cannot have slipped, so a column may do without a title.
    width = max(_filled_width(row.cells) for row in [header, *body]) if gridded else len(header.cells)
    if width > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns", file)
    titles = [cell if isinstance(cell, str) else cell_text(cell) for cell in _fitted(header, width).cells]
    table = Table(file, titles, (_fitted(row, width) for row in chain(body, rows)))
    if position and not gridded and len(head[0].cells) == 1:
        table.lone_title = cell_text(head[0].cells[0])
    return table


def _best_fit(reading: Reading, keys: set[str]) -> tuple[bool, int]:
    best = (False, 0)
    try:
        for row in islice(reading(), HEAD_ROWS):
            best = max(best, _header_fit(row, keys))
    except InputError:
        pass  # it comes again, in its place, if this reading wins
    return best


def _header_fit(row: Row, keys: set[str]) -> tuple[bool, int]:
    """A header names a wanted column. Failing that, it has more words than the titles and rows round it."""
    texts = list(filter(None, map(cell_text, row.cells[:MAX_COLUMNS])))
    if not keys.isdisjoint(map(title_key, texts)):
        return True, min(len(texts), 2)
    return False, sum(text[0].isalpha() for text in texts)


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
