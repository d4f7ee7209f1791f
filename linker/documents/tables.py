"""Reading a user's table, as it was saved: CSV, TSV, XLSX or Parquet."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from geolinker.documents import files
from geolinker.documents.validation import quoted
from geolinker.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet")
MAX_ROW_CHARACTERS = 10_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own, as is the next
MAX_COLUMNS = 16_384
HEAD_ROWS = 50  # the header is among the first of these
_SEPARATORS = "\t,;|"
_PARQUET_BATCH = 1024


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

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has, whatever its case and spacing."""
        for name in names:
            exact = [index for index, title in enumerate(self.header) if title == name]
            found = exact or [index for index, title in enumerate(self.header) if _key(title) == _key(name)]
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
        return list(map(_key, self.header)) == list(map(_key, header))

    def list_columns(self) -> str:
        return f"the columns are {', '.join(map(quoted, self.header[:40]))}"

    def where(self, row: Row) -> str:
        return f"{self.file}, line {row.line}"


@contextmanager
def open_table(
    path: str | Path,
    columns: Collection[str] = (),
    *,
    sheet: str | None = None,
    keep_faulty: bool = False,
    name: str | None = None,
) -> Iterator[Table]:
    """Stream a table's rows, less the empty ones.

    The header is the first row that has one of `columns`. A row with more cells than the header raises
    InputError, or with `keep_faulty` comes with its `fault`. `name` is what messages call the file.
    """
    path = Path(path)
    file = name or files.name_of(path)
    with files.rereadable(path) as source, _open(source, file, {*map(_key, columns)}, sheet) as table:
        if not keep_faulty:
            table.rows = _sound_rows(table, table.rows)
        yield table


def cell_text(cell: object) -> str:
    """A cell as a person reads it: no "None" for an empty one, and no ".0" on a whole number."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:  # NaN is how frames leave a cell empty
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _key(title: object) -> str:
    return "".join(normalize("NFKC", cell_text(title)).casefold().replace("_", " ").split())


def _sound_rows(table: Table, rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if row.fault:
            raise InputError(row.fault, table.where(row))
        yield row


def _open(path: Path, file: str, keys: set[str], sheet: str | None) -> AbstractContextManager[Table]:
    with files.open_binary(path) as stream:
        magic = stream.read(8)
    if magic.startswith(b"PK\x03\x04"):
        return _open_workbook(path, file, keys, sheet)
    if magic.startswith(b"PAR1\x15") or files.suffix_of(path) == ".parquet":
        return _open_parquet(path, file)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old .xls file, or a workbook with a password; save it as plain .xlsx", file)
    return _open_separated(path, file, keys)


def _header_fit(row: Row, keys: set[str]) -> tuple[bool, int]:
    """A header names a wanted column, and a title above it has fewer cells."""
    filled = [cell for cell in row.cells[:MAX_COLUMNS] if cell_text(cell)]
    if not keys.isdisjoint(map(_key, filled)):
        return True, min(len(filled), 2)
    return False, len(filled)


def _best_reading(readings: Iterable[Callable[[], Iterator[Row]]], keys: set[str]) -> Iterator[Row]:
    """Of a file's sheets, or of its possible separators, the first that shows the best header."""

    def fit(reading: Callable[[], Iterator[Row]]) -> tuple[bool, int]:
        best = (False, 0)
        try:
            for row in islice(reading(), HEAD_ROWS):
                best = max(best, _header_fit(row, keys))
        except InputError:
            pass  # it comes again, in its place, if this reading wins
        return best

    return max(readings, key=fit)()


def _below_header(rows: Iterator[Row], file: str, keys: set[str], *, gridded: bool) -> Table:
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError("the table is empty", file)
    header, *body = head[head.index(max(head, key=lambda row: _header_fit(row, keys))) :]
    # In a grid a cell cannot have slipped, so a column may do without a title.
    width = max(_filled_width(row.cells) for row in [header, *body]) if gridded else len(header.cells)
    if width > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns", file)
    titles = [cell if isinstance(cell, str) else cell_text(cell) for cell in _fitted(header, width).cells]
    return Table(file, titles, (_fitted(row, width) for row in chain(body, rows)))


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


@contextmanager
def _open_separated(path: Path, file: str, keys: set[str]) -> Iterator[Table]:
    with files.open_binary(path) as stream:
        encoding = files.encoding_of(stream, file)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    readings = (partial(_separated_rows, path, file, encoding, separator) for separator in _SEPARATORS)
    yield _below_header(_best_reading(readings, keys), file, keys, gridded=False)


def _separated_rows(path: Path, file: str, encoding: str, separator: str) -> Iterator[Row]:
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
                raise InputError(f"not valid {error.encoding}", f"{file}, from line {number} on") from None
            if cells is None:
                return
            if any(map(str.strip, cells)) or cells == [""]:
                yield Row(number, cells)
            number += len(lines)
            lines.clear()


@contextmanager
def _open_workbook(path: Path, file: str, keys: set[str], sheet: str | None) -> Iterator[Table]:
    from geolinker.documents.workbooks import open_sheets

    with open_sheets(path, file, sheet) as sheets:
        yield _below_header(_best_reading(sheets, keys), file, keys, gridded=True)


@contextmanager
def _open_parquet(path: Path, file: str) -> Iterator[Table]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    @contextmanager
    def naming_damage() -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"not a readable Parquet file ({error})", file) from None

    def rows() -> Iterator[Row]:
        with naming_damage():
            batches = parquet.iter_batches(_PARQUET_BATCH, use_threads=False)
            columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
            cells = chain.from_iterable(zip(*batch, strict=True) for batch in columns)
            for number, row in enumerate(cells, 1):
                yield Row(number, list(row))

    with naming_damage():
        parquet = ParquetFile(path, pre_buffer=False)
        schema = parquet.schema_arrow
        table = Table(file, schema.names, rows(), schema.types)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        files.refuse_bomb(path.stat().st_size, sum(group.total_byte_size for group in groups), file)
    with parquet:
        yield table
