"""An uploaded table: its rows as documents to review, and the table itself again with their links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from geolinker.batch.first_pass import with_frames
from geolinker.batch.options import Columns
from geolinker.batch.rows import Layout, layout_of
from geolinker.disk.charsets import check_encoding
from geolinker.documents.formats.sheets import LinkedRow, Sheet
from geolinker.documents.formats.spreadsheets import spelt
from geolinker.documents.formats.tables import Row, Table, open_table
from geolinker.documents.formats.tables.model import MAX_SHEET_ROWS, distinct_titles
from geolinker.documents.formats.tables.titles import obvious_place_column
from geolinker.documents.model import Cluster, Document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.notices import listening, notify, quoted
from geolinker.web.progress import tracked
from geolinker.web.review.rows import FRAMES, ROW
from geolinker.web.store.tables import as_json

_TABLE = "table"  # the field of a document that names the file whose rows it holds
_ROW_ID = re.compile(r"(?:.*, )?line (\d+)")
_ROWS_DOCUMENT_ID = re.compile(r"(.*?)(?:, (?:.*, )?line \d+|: .*)", re.DOTALL)


class TableChoice(Struct, omit_defaults=True):
    """How to read a table. Columns go by title, or by number from 1. The encoding holds for texts too."""

    column: str = ""
    within_column: str = ""
    type_column: str = ""
    group_by: str = ""
    sheet: str = ""  # unset, every sheet that has the columns
    header_row: Annotated[int, Meta(ge=0, le=MAX_SHEET_ROWS)] | None = None  # 0 for none; unset, it is found
    encoding: str = ""  # unset, it is guessed

    def __post_init__(self) -> None:
        if self.encoding:
            check_encoding(self.encoding)

    @property
    def columns(self) -> Columns:
        within = [self.within_column] if self.within_column else []
        return Columns(self.column or None, within, self.type_column or None, group_by=self.group_by or None)


class TableFile(NamedTuple):
    name: str
    content: bytes
    choice: TableChoice

    @contextmanager
    def opened(self) -> Iterator[Table]:
        """A row whose cells have slipped comes with its `fault`."""
        choice = self.choice
        with TemporaryDirectory() as folder:
            path = Path(folder, self.name)
            path.write_bytes(self.content)
            with open_table(
                path,
                list(map(str, choice.columns.wanted)),
                sheet=choice.sheet or None,
                header_row=choice.header_row,
                encoding=choice.encoding or None,
                keep_faulty=True,
                name=self.name,
                advises=True,
            ) as table:
                yield table


def place_column(table: Table) -> str | None:
    """The one that needs no asking for."""
    return table.header[0] or "1" if len(table.header) == 1 else obvious_place_column(table.header)


def with_column_settled(file: TableFile) -> TableFile:
    """With its obvious column chosen, if none was, so that every later reading takes the same."""
    if file.choice.column:
        return file
    with listening(lambda _: None), file.opened() as table:
        column = place_column(table)
        if column is None:
            raise InputError(f"say which column holds the place names; {table.list_columns()}", file.name)
    notify(f"{file.name}: the column {quoted(column)} is linked.")
    return file._replace(choice=replace(file.choice, column=column))


def documents_of(file: TableFile, gazetteer: Gazetteer) -> Iterator[Document]:
    """A document for each row or group of rows. A row is a cluster, which keeps its cells as text."""
    groups: dict[str, list[Cluster]] = {}
    with file.opened() as table:
        sound = (row.cells for row in table.rows if not row.fault)
        layout = with_frames(_layout(file, table), sound, table.header, gazetteer)
    extra = {_TABLE: file.name, FRAMES: as_json(layout.frames)}
    with file.opened() as table:
        titles = distinct_titles(table.header)
        for row in table.rows:
            try:
                if row.fault:
                    raise InputError(row.fault)
                cluster = layout.query(row.cells).cluster(_id_of(row))
            except InputError as error:
                raise InputError(error.cause, table.where(row)) from None
            cluster.extra = {ROW: dict(zip(titles, shown_cells(row), strict=True))}
            if group := layout.group_of(row.cells):
                groups.setdefault(group, []).append(cluster)
            else:
                yield Document(f"{file.name}, {cluster.id}", clusters=[cluster], extra=extra)
    for group, clusters in groups.items():
        title = group.removesuffix(" 00:00:00")  # a spreadsheet's days are midnights
        yield Document(f"{file.name}: {title}", clusters=clusters, extra=extra)


def shown_cells(row: Row) -> list[str]:
    """As its spreadsheet shows them: a code keeps its leading zeros, and a day gains no time."""
    cells = LinkedRow(row.cells, None, row.formats).typed_cells()
    return list(map(spelt, cells, row.formats) if row.formats else map(spelt, cells))


def table_of(document: Document) -> object:
    """The name of the file whose rows it holds, if it holds any."""
    return document.extra.get(_TABLE)


class LinkedTable(NamedTuple):
    sheet: Sheet
    clusters: list[Cluster | None]  # one for each row; None where the documents lack it


def linked_table(files: Sequence[TableFile], documents: Sequence[Document]) -> LinkedTable | None:
    """The user's table as `geolinker link` would return it. None unless the documents are rows of one."""
    if not files:
        return _table_of_cells(documents)
    if not all(table_of(document) in [file.name for file in files] for document in documents):
        return None
    by_row = {(table_of(each), cluster.id): cluster for each in documents for cluster in each.clusters or ()}
    first, rows, clusters = None, [], []
    for file in files:
        with listening(lambda _: None), file.opened() as table:  # the import told of its guesses
            first = first or table
            if not table.has_header(first.header) or table.types != first.types:
                return None
            layout = _layout(file, table)
            for row in tracked(table.rows, f"Reading {file.name}"):
                cluster = by_row.pop((file.name, _id_of(row)), None)
                link = cluster.link if cluster else None
                rows.append(LinkedRow(row.cells, link, row.formats, layout.query(row.cells).parts))
                clusters.append(cluster)
    if first is None or by_row:  # a decision is never left out because its row was not found
        return None
    sheet = Sheet(first.header, rows, original=True, types=first.types, is_typed=first.is_typed)
    return LinkedTable(sheet, clusters)


def _table_of_cells(documents: Iterable[Document]) -> LinkedTable | None:
    """From the cells that the clusters hold, where the file was not kept."""
    placed = []
    for document in documents:
        file = _ROWS_DOCUMENT_ID.fullmatch(document.id)
        for cluster in document.clusters or ():
            line = _ROW_ID.fullmatch(cluster.id)
            if not (file and line and isinstance(cluster.extra.get(ROW), dict)):
                return None
            placed.append((file[1], int(line[1]), cluster))
    clusters = [cluster for _, _, cluster in sorted(placed, key=lambda each: each[:2])]
    header = list(dict.fromkeys(title for cluster in clusters for title in cluster.extra[ROW]))
    rows = [
        LinkedRow(list(map(each.extra[ROW].get, header)), each.link, query=[*each.names[:1], *each.within])
        for each in clusters
    ]
    return LinkedTable(Sheet(header, rows, original=True, is_typed=True), [*clusters]) if rows else None


def _layout(file: TableFile, table: Table) -> Layout:
    return layout_of(file.choice.columns, lambda name: table.index(str(name)))


def _id_of(row: Row) -> str:
    return f"{row.sheet}, line {row.line}" if row.sheet else f"line {row.line}"
