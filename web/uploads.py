"""Uploaded files as documents, read by the same code as files on the command line."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from msgspec import Struct
from werkzeug.datastructures import FileStorage

from geolinker.batch.options import Columns
from geolinker.batch.rows import layout_of
from geolinker.documents.charsets import check_encoding
from geolinker.documents.files import suffix_of
from geolinker.documents.model import Cluster, Document
from geolinker.documents.reading import read_documents
from geolinker.documents.spreadsheets import spelt
from geolinker.documents.tables import TABLE_SUFFIXES, Table, open_table
from geolinker.documents.tables.model import distinct_titles
from geolinker.errors import InputError

_MAX_FILE_NAME_BYTES = 255


class ColumnChoice(Struct):
    """Which columns of an uploaded table say what."""

    column: str = ""
    within_column: str = ""
    type_column: str = ""
    group_by: str = ""
    encoding: str = ""  # of any upload that is not Unicode


@contextmanager
def uploaded_documents(uploads: Sequence[FileStorage], choice: ColumnChoice) -> Iterator[Iterator[Document]]:
    with TemporaryDirectory() as folder:
        paths = [_save(upload, Path(folder)) for upload in uploads if upload.filename]
        if not paths:
            raise InputError("Choose at least one file, in the form field `files`.")
        try:
            yield _documents(paths, choice)
        except InputError as error:  # the user knows the files by their own names
            raise InputError(str(error).replace(folder + os.sep, "")) from None


def column_titles(upload: FileStorage) -> list[str]:
    with TemporaryDirectory() as folder:
        path = _save(upload, Path(folder))
        with open_table(path, name=path.name) as table:
            return table.header


def _save(upload: FileStorage, folder: Path) -> Path:
    name = PureWindowsPath(upload.filename or "").name  # drops folders, whichever slash they use
    if name in ("", "..") or "\0" in name or len(name.encode()) > _MAX_FILE_NAME_BYTES:
        raise InputError(f"{name[:80]!r} cannot be the name of a file.")
    path = folder / name
    if path.exists():
        raise InputError(f"Two files are named {name!r}.")
    upload.save(path)
    return path


def _documents(paths: list[Path], choice: ColumnChoice) -> Iterator[Document]:
    tables = [path for path in paths if suffix_of(path) in TABLE_SUFFIXES]
    encoding = check_encoding(choice.encoding) if choice.encoding else None
    yield from read_documents([path for path in paths if path not in tables], encoding=encoding)
    for path in tables:
        with open_table(path, [choice.column] if choice.column else [], encoding=encoding) as table:
            yield from _table_documents(table, path.name, choice)


def _table_documents(table: Table, file: str, choice: ColumnChoice) -> Iterator[Document]:
    """A document for each row or group of rows. A row is a cluster, which keeps its cells under `row`."""
    if not choice.column and len(table.header) > 1:
        raise InputError(f"say which column holds the place names; {table.list_columns()}", file)
    columns = Columns(
        name=choice.column or table.header[0],
        within=[choice.within_column] if choice.within_column else [],
        type=choice.type_column or None,
        group_by=choice.group_by or None,
    )
    layout, titles = layout_of(columns, lambda name: table.index(str(name))), distinct_titles(table.header)
    groups: dict[str, list[Cluster]] = {}
    for row in table.rows:
        try:
            cluster = layout.query(row.cells).cluster(f"line {row.line}")
        except InputError as error:
            raise InputError(error.cause, table.where(row)) from None
        cells = ("" if cell is None else spelt(cell) for cell in row.cells)
        cluster.extra = {"row": dict(zip(titles, cells, strict=True))}
        if group := layout.group_of(row.cells):
            groups.setdefault(group, []).append(cluster)
        else:
            yield Document(f"{file}, {cluster.id}", clusters=[cluster])
    for group, clusters in groups.items():
        yield Document(f"{file}: {group}", clusters=clusters)
