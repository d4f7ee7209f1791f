"""One table from the sheets of a workbook, whatever its format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from geolinker.documents.formats.tables.header import HeaderClues, Reading, best_reading, table_of
from geolinker.documents.formats.tables.model import Notice, Row, Table, distinct_titles, title_key
from geolinker.errors import InputError
from geolinker.notices import counted, named, quoted


class Worksheet(NamedTuple):
    title: str
    is_visible: bool
    reading: Reading


class MergedCells(NamedTuple):
    top: int  # rows count from 1
    bottom: int
    column: int  # the leftmost, from 0


def table_of_sheets(sheets: Sequence[Worksheet], file: str, clues: HeaderClues, name: str | None) -> Table:
    """The named sheet, or else every visible one that has the wanted columns."""
    if name is None:
        chosen = [sheet for sheet in sheets if sheet.is_visible]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
    if not chosen:
        titles = ", ".join(quoted(sheet.title) for sheet in sheets)
        raise InputError(f"no sheet is called {quoted(name or '')}; the sheets are {titles}", file)
    tables = {
        sheet.title: table
        for sheet in chosen
        if (table := table_of(sheet.reading(), file, clues, gridded=True))
    }
    if not tables:
        raise InputError("the table is empty", file)
    taken = _alike(tables, [sheet for sheet in chosen if sheet.title in tables], clues)
    table = _stacked(taken, file) if len(taken) > 1 else next(iter(taken.values()))
    table.sheets = [sheet.title for sheet in sheets]
    others = [sheet for sheet in sheets if name is None and sheet.title not in taken]
    left_out = [quoted(sheet.title) for sheet in others if sheet.title in tables or not sheet.is_visible]
    if left_out:
        fact = f"left out {counted(len(left_out), 'sheet')}, hidden or without the columns: {named(left_out)}"
        table.notices.append(Notice(fact, "To read one, give --sheet"))
    return table


def _alike(tables: dict[str, Table], sheets: list[Worksheet], clues: HeaderClues) -> dict[str, Table]:
    """The sheet with the best header, and those that have its wanted columns, or else all of its columns."""
    keys = {title: set(map(title_key, table.header)) for title, table in tables.items()}
    best = max(tables, key=lambda title: len(keys[title] & clues.keys))
    if len(sheets) > 1 and not keys[best] & clues.keys and not clues.needs_no_titles:
        titles = {sheet.reading: sheet.title for sheet in sheets}
        best = titles[best_reading(titles, clues)]
    if wanted := keys[best] & clues.keys:
        return {title: table for title, table in tables.items() if wanted <= keys[title]}
    return {title: table for title, table in tables.items() if table.has_header(tables[best].header)}


def _stacked(tables: dict[str, Table], file: str) -> Table:
    """The sheets' rows one after another, under all their columns and one that names the sheet."""
    header: dict[str, str] = {}
    keys = {}
    for sheet, table in tables.items():
        keys[sheet] = list(map(title_key, distinct_titles(table.header)))
        for key, title in zip(keys[sheet], table.header, strict=True):
            header.setdefault(key, title)

    def rows() -> Iterator[Row]:
        for sheet, table in tables.items():
            sources = [keys[sheet].index(key) if key in keys[sheet] else None for key in header]
            for row in table.rows:
                cells = [None if at is None else row.cells[at] for at in sources]
                formats = ["General" if at is None or not row.formats else row.formats[at] for at in sources]
                yield Row(row.line, [*cells, sheet], [*formats, "General"], row.fault, sheet)

    titles = [*header.values(), distinct_titles([*header.values(), "sheet"])[-1]]
    notices = [Notice(f"read {len(tables)} sheets as one table: {named(list(map(quoted, tables)))}")]
    notices += [
        notice._replace(fact=f"in {quoted(sheet)}, {notice.fact}")
        for sheet, table in tables.items()
        for notice in table.notices
    ]
    return Table(file, titles, rows(), is_typed=True, notices=notices)


def with_merges_filled(
    rows: Iterable[Row], merges: Iterable[MergedCells], clues: HeaderClues
) -> Iterator[Row]:
    """A cell that is merged down several rows, such as their day or country, belongs to each of them."""
    starting: dict[int, list[MergedCells]] = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    reaching: dict[MergedCells, tuple[Any, str]] = {}  # each with its value and number format
    for row in rows:
        cells, formats = row.cells, row.formats or []
        reaching = {merge: content for merge, content in reaching.items() if merge.bottom >= row.line}
        for merge, content in reaching.items():
            cells += [None] * (merge.column + 1 - len(cells))
            formats += ["General"] * (merge.column + 1 - len(formats))
            cells[merge.column], formats[merge.column] = content
        if row.line in starting and not clues.are_in(cells):  # a tall header's titles are no data
            for merge in starting[row.line]:
                if merge.column < len(cells):
                    reaching[merge] = cells[merge.column], formats[merge.column]
        yield row
