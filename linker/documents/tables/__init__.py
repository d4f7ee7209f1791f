"""Reading a user's table, as it was saved: CSV, TSV, XLSX or Parquet."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from geolinker.documents import files
from geolinker.documents.tables.model import Row, Table, cell_degrees, cell_text, title_key
from geolinker.documents.tables.separated import read_separated
from geolinker.errors import InputError

__all__ = [
    "TABLE_SUFFIXES",
    "UNREAD_TABLE_SUFFIXES",
    "Row",
    "Table",
    "cell_degrees",
    "cell_text",
    "open_table",
]

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet")
UNREAD_TABLE_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")


@contextmanager
def open_table(
    path: str | Path,
    columns: Collection[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    keep_faulty: bool = False,
    name: str | None = None,
) -> Iterator[Table]:
    """Stream a table's rows, less the empty ones.

    The header is the first row that has one of `columns`. A row with more cells than the header raises
    InputError, or with `keep_faulty` comes with its `fault`. `name` is what messages call the file.
    """
    path = Path(path)
    file = name or files.name_of(path)
    if (suffix := files.suffix_of(path)) in UNREAD_TABLE_SUFFIXES:
        raise InputError(f"{suffix} files are not read; save it as .xlsx or .csv", file)
    keys = set(map(title_key, columns))
    with files.rereadable(path) as source, _open(source, file, keys, sheet, encoding) as table:
        if not keep_faulty:
            table.rows = _sound_rows(table, table.rows)
        yield table


def _sound_rows(table: Table, rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if row.fault:
            raise InputError(row.fault, table.where(row))
        yield row


def _open(
    path: Path, file: str, keys: set[str], sheet: str | None, encoding: str | None
) -> AbstractContextManager[Table]:
    with files.open_binary(path) as stream:
        magic = stream.read(8)
    if magic.startswith(b"PK\x03\x04"):
        from geolinker.documents.tables.workbooks import open_workbook

        return open_workbook(path, file, keys, sheet)
    if magic.startswith(b"PAR1\x15") or files.suffix_of(path) == ".parquet":
        from geolinker.documents.tables.parquet import open_parquet

        return open_parquet(path, file)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old .xls file, or a workbook with a password; save it as plain .xlsx", file)
    return nullcontext(read_separated(path, file, keys, encoding))
