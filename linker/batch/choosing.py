"""Which job some inputs call for: documents, a table's column of names, or its column of texts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from geolinker.batch.document_job import files_job
from geolinker.batch.job import Job, Target
from geolinker.batch.options import Columns
from geolinker.batch.table_job import TableJob
from geolinker.batch.table_source import TableFile, TableSource
from geolinker.batch.text_column_job import text_column_job
from geolinker.disk import files
from geolinker.documents.formats.tables import NO_HEADER, TABLE_SUFFIXES, UNREAD_TABLE_SUFFIXES
from geolinker.documents.formats.tables.lists import first_line_of_list
from geolinker.documents.formats.tables.titles import is_place_title
from geolinker.documents.reading import ReadOptions, format_of_input
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.notices import notify

_TEXT_MARKUP = ("brat", "conll")


@contextmanager
def job_for(
    inputs: list[Path],
    columns: Columns | None,
    target: Target,
    reading: ReadOptions,
    gazetteer: Gazetteer,
    *,
    raw_text: bool,
) -> Iterator[Job]:
    if columns is None and any(map(_is_table, inputs)):
        columns = Columns()
    if columns is None and not raw_text and target.format not in _TEXT_MARKUP:
        columns = _columns_of_lists(inputs, reading.encoding)
    if columns is None:
        yield files_job(inputs, target, reading)
        return
    if target.format in _TEXT_MARKUP and columns.text is None:
        raise InputError(f"{target.format} marks up a text, and a table has none")
    paths = files.expand_inputs(inputs, TABLE_SUFFIXES)
    if document := next((path for path in paths if format_of_input(path) not in (None, "text")), None):
        raise InputError("a document is no table; link documents and tables apart", files.name_of(document))
    files.notify_of_left_out(inputs, paths, "tables")
    with ExitStack() as stack:
        tables = [
            TableFile(stack.enter_context(files.rereadable(path)), files.name_of(path)) for path in paths
        ]
        source = TableSource(tables, columns, reading.encoding)
        yield (TableJob if columns.text is None else text_column_job)(source, target, gazetteer)


def _is_table(path: Path) -> bool:
    """Whether it is a table, or a folder with tables and no documents."""
    if path.is_dir():
        held = files.files_under(path)
        return any(map(_is_table, held)) and not any(map(format_of_input, held))
    return files.suffix_of(path) in (*TABLE_SUFFIXES, *UNREAD_TABLE_SUFFIXES)


def _columns_of_lists(inputs: list[Path], encoding: str | None) -> Columns | None:
    """How to read the inputs as tables, if each is a text file that lists names, one a line."""
    first_lines = set()
    for path in inputs:
        if (line := first_line_of_list(path, encoding)) is None:
            return None
        first_lines.add(line)
    for path in inputs:
        notify(f"{files.name_of(path)}: read as a list of names. If it is running text, give --raw-text.")
    if any("\t" in line for line in first_lines):
        return Columns()
    title = first_lines.pop() if len(first_lines) == 1 else None
    return Columns(title) if is_place_title(title) else Columns("1", header_row=NO_HEADER)
