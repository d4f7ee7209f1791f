"""Reading a user's table, as it was saved: CSV, TSV, a workbook or Parquet."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from geolinker.disk import files
from geolinker.documents.formats.tables.degrees import cell_degrees, cell_point
from geolinker.documents.formats.tables.header import NO_HEADER, HeaderClues
from geolinker.documents.formats.tables.model import Row, Table, cell_text
from geolinker.documents.formats.tables.separated import read_separated
from geolinker.errors import InputError
from geolinker.notices import notify

__all__ = [
    "NO_HEADER",
    "TABLE_SUFFIXES",
    "UNREAD_TABLE_SUFFIXES",
    "Row",
    "Table",
    "cell_degrees",
    "cell_point",
    "cell_text",
    "open_table",
]

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet")
UNREAD_TABLE_SUFFIXES = (".numbers",)


@contextmanager
def open_table(
    path: str | Path,
    columns: Collection[str] = (),
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    keep_faulty: bool = False,
    name: str | None = None,
    advises: bool = False,
) -> Iterator[Table]:
    """Stream a table's rows, less the empty ones.

    `columns` are the wanted ones, by title or by number from 1. They tell which row is the header, unless
    `header_row` gives its line or is NO_HEADER, and which sheets are read, unless `sheet` names one.
    A row with more cells than the header raises InputError, or with `keep_faulty` comes with its `fault`.
    `name` is what messages call the file. Guesses, and what is left out, go to `notices`.
    With `advises`, they say how to choose another header or sheet, for a caller whose user can.
    """
    path = Path(path)
    file = name or files.name_of(path)
    if (suffix := files.suffix_of(path)) in UNREAD_TABLE_SUFFIXES:
        raise InputError(f"{suffix} files are not read; save it as .xlsx or .csv", file)
    clues = HeaderClues.of(columns, header_row)
    with files.rereadable(path) as source, _open(source, file, clues, sheet, encoding) as table:
        for fact, advice in table.notices:
            notify(f"{file}: {fact}. {advice}." if advises and advice else f"{file}: {fact}.")
        if not keep_faulty:
            table.rows = _sound_rows(table, table.rows)
        yield table


def _sound_rows(table: Table, rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if row.fault:
            raise InputError(row.fault, table.where(row))
        yield row


def _open(
    path: Path, file: str, clues: HeaderClues, sheet: str | None, encoding: str | None
) -> AbstractContextManager[Table]:
    with files.open_binary(path) as stream:
        magic = stream.read(8)
    is_zip = magic.startswith(b"PK\x03\x04")
    if is_zip and _is_xlsx(path, file):
        from geolinker.documents.formats.tables.workbooks import open_workbook

        return open_workbook(path, file, clues, sheet)
    if is_zip or magic.startswith(b"\xd0\xcf\x11\xe0"):
        from geolinker.documents.formats.tables.other_workbooks import open_other_workbook

        return open_other_workbook(path, file, clues, sheet)
    if magic.startswith(b"PAR1\x15") or files.suffix_of(path) == ".parquet":
        from geolinker.documents.formats.tables.parquet import open_parquet

        return open_parquet(path, file)
    return nullcontext(read_separated(path, file, clues, encoding))


def _is_xlsx(path: Path, file: str) -> bool:
    """Whether a zipped workbook is XLSX. Raises if it would not fit in memory."""
    with path.open("rb") as stream:
        sizes = files.sizes_in_zip(stream, file, "Excel workbook")
    is_xlsx = not {"content.xml", "xl/workbook.bin"} & sizes.keys()
    held = (size for part, size in sizes.items() if not (is_xlsx and "worksheets/" in part))  # those stream
    if sum(held) > files.MAX_WHOLE_BYTES:
        raise InputError(f"its texts and styles are {files.TOO_LARGE}; save it as CSV", file)
    return is_xlsx
