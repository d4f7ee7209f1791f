"""Uploaded files as documents, read by the same code as files on the command line."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from werkzeug.datastructures import FileStorage

from geolinker.documents.files import suffix_of
from geolinker.documents.model import Document
from geolinker.documents.notices import listening
from geolinker.documents.reading import read_documents
from geolinker.documents.tables import TABLE_SUFFIXES
from geolinker.errors import InputError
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
        tables = [with_column_settled(table_file(path, choice)) for path in paths if is_table(path)]
        texts = read_documents(
            [path for path in paths if not is_table(path)], encoding=choice.encoding or None
        )
        yield Upload(chain(texts, *map(documents_of, tables)), tables, notices)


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


def is_table(path: Path) -> bool:
    return suffix_of(path) in TABLE_SUFFIXES


def table_file(path: Path, choice: TableChoice) -> TableFile:
    return TableFile(path.name, path.read_bytes(), choice)


def _save(file: FileStorage, folder: Path) -> Path:
    name = PureWindowsPath(file.filename or "").name  # drops folders, whichever slash they use
    if name in ("", "..") or "\0" in name or len(name.encode()) > _MAX_FILE_NAME_BYTES:
        raise InputError(f"{name[:80]!r} cannot be the name of a file.")
    path = folder / name
    if path.exists():
        raise InputError(f"Two files are named {name!r}.")
    file.save(path)
    return path
