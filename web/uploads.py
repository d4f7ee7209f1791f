"""Uploaded files as documents, read by the same code as files on the command line."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace
from werkzeug.datastructures import FileStorage

from geolinker.disk.files import suffix_of
from geolinker.documents.formats.tables import NO_HEADER, TABLE_SUFFIXES
from geolinker.documents.formats.tables.lists import first_line_of_list
from geolinker.documents.formats.tables.titles import is_place_title
from geolinker.documents.model import Document
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from geolinker.notices import listening, notify
from geolinker.web.context import services
from geolinker.web.table_files import TableChoice, TableFile, documents_of, with_column_settled

_MAX_FILE_NAME_BYTES = 255
# The readers' advice names options of the command line, which in a page are fields.
_OPTION = re.compile(r"(give|with) --(header-row|sheet|encoding)(?: 1)?")
_FIELD_VERBS = {"give": "set", "with": "under"}


class Upload(NamedTuple):
    documents: Iterable[Document]  # read as they are taken
    tables: list[TableFile]
    notices: list[str]  # what was guessed or left out, so far


@contextmanager
def uploaded(files: Sequence[FileStorage], choice: TableChoice) -> Iterator[Upload]:
    with received(files) as (paths, notices):
        tables = list(map(with_column_settled, table_files(paths, choice)))
        others = [path for path in paths if all(path.name != table.name for table in tables)]
        texts = read_documents(others, encoding=choice.encoding or None)
        rows = (documents_of(table, services().linker.gazetteer) for table in tables)
        yield Upload(chain(texts, *rows), tables, notices)


@contextmanager
def received(files: Sequence[FileStorage]) -> Iterator[tuple[list[Path], list[str]]]:
    """The files in a temporary folder, and the notices of reading them, worded for whoever sent them."""
    with TemporaryDirectory() as folder:

        def reworded(message: str) -> str:
            message = message.replace(folder + os.sep, "")
            return _OPTION.sub(
                lambda found: f"{_FIELD_VERBS[found[1]]} “{found[2].replace('-', ' ').capitalize()}”", message
            )

        paths = [_save(file, Path(folder)) for file in files if file.filename]
        if not paths:
            raise InputError("Choose at least one file, in the form field `files`.")
        notices: list[str] = []
        try:
            with listening(lambda notice: notices.append(reworded(notice))):
                yield paths, notices
        except InputError as error:
            raise InputError(reworded(str(error))) from None


def table_files(paths: Sequence[Path], choice: TableChoice) -> list[TableFile]:
    """The tables among the files. A text that comes alone is one too, if it lists names."""
    tables = [path for path in paths if suffix_of(path) in TABLE_SUFFIXES]
    if len(paths) == 1 and (first_line := first_line_of_list(paths[0], choice.encoding or None)):
        notify(f"{paths[0].name}: read as a list of names. If it is running text, save it as .md.")
        tables = list(paths)
        if choice.header_row is None and "\t" not in first_line:
            choice = replace(choice, header_row=1 if is_place_title(first_line) else NO_HEADER)
    return [TableFile(path.name, path.read_bytes(), choice) for path in tables]


def _save(file: FileStorage, folder: Path) -> Path:
    name = PureWindowsPath(file.filename or "").name  # drops folders, whichever slash they use
    if name in ("", "..") or "\0" in name or len(name.encode()) > _MAX_FILE_NAME_BYTES:
        raise InputError(f"{name[:80]!r} cannot be the name of a file.")
    path = folder / name
    if path.exists():
        raise InputError(f"Two files are named {name!r}.")
    file.save(path)
    return path
