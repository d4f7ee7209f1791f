"""Linking a column of one table, or of several with the same header."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

import msgspec

from geolinker.batch.first_pass import with_frames
from geolinker.batch.job import Target, cut
from geolinker.batch.rows import Layout, Query, layout_of
from geolinker.batch.table_source import Entry, TableSource, cells_by_title
from geolinker.batch.worker import Part, Report, Worker
from geolinker.documents.codec import to_json_line
from geolinker.documents.credit import credited
from geolinker.documents.formats.geofiles import Geometries
from geolinker.documents.formats.output_options import link_above
from geolinker.documents.formats.sheets import LinkedRow, Sheet
from geolinker.documents.formats.spreadsheets import separated_header, separated_rows
from geolinker.documents.formats.tables import Row
from geolinker.documents.formats.tables.model import distinct_titles
from geolinker.documents.model import Document, Link
from geolinker.documents.writing import SHEET_FORMATS, write_documents, write_sheet
from geolinker.errors import GeolinkerError, InputError
from geolinker.gazetteer.gazetteer import Gazetteer

CHUNK_ROWS = 4_000
T = TypeVar("T")
Group = list[Entry]
_decode_staged = msgspec.json.Decoder(tuple[int, Link | None]).decode


@dataclass(frozen=True)
class TableTask:
    sheet: Sheet  # with no rows
    layout: Layout
    target: Target
    is_direct: bool  # if not, a part has a line for each row: its number and its link

    def __call__(self, worker: Worker, chunk: tuple[bool, list[Group]]) -> Part:
        first, groups = chunk
        queries = [[self._query(entry.row) for entry in group] for group in groups]
        found = worker.rows.link(
            [[query for query in group if isinstance(query, Query)] for group in queries], self.layout.frames
        )
        report, least = Report(), self.target.least_confidence
        linked: list[tuple[int, LinkedRow]] = []
        for group, its_queries, links in zip(groups, queries, found, strict=True):
            for entry, query in zip(group, its_queries, strict=True):
                result = links[query] if isinstance(query, Query) else query
                link = link_above(result, least) if isinstance(result, Link) else None
                if link is None:
                    report.errors.append(f"{entry.where}: {result}")
                parts = query.parts if isinstance(query, Query) else ()
                linked.append((entry.number, LinkedRow(entry.row.cells, link, entry.row.formats, parts)))
        report.done = len(linked)
        report.count(row.link for _, row in linked)
        if not self.is_direct:
            return Part(b"".join(msgspec.json.encode((n, row.link)) + b"\n" for n, row in linked), report)
        return Part(self.target.pack(b"".join(self._encode(linked, self.target.format, first))), report)

    def _query(self, row: Row) -> Query | InputError:
        try:
            return InputError(row.fault) if row.fault else self.layout.query(row.cells)
        except InputError as error:
            return error

    def _encode(self, rows: list[tuple[int, LinkedRow]], format: str, first: bool) -> Iterator[bytes]:
        if format == "jsonl":
            yield from map(to_json_line, self.documents(rows))
            return
        sheet = self.sheet._replace(rows=(row for _, row in rows))
        if first:
            yield separated_header(sheet, format)
        yield from separated_rows(sheet, format)

    def documents(self, rows: Iterable[tuple[int, LinkedRow]]) -> Iterator[Document]:
        """Each row as a document of one cluster, with its cells under `row`."""
        titles = distinct_titles(self.sheet.header)
        for number, row in rows:
            clusters = []
            if row.link:
                clusters = [self.layout.query(row.cells).cluster("c1")]
                clusters[0].link = row.link
            yield credited(
                Document(str(number), clusters=clusters, extra={"row": cells_by_title(titles, row)})
            )


class TableJob:
    units = "rows"

    def __init__(self, source: TableSource, target: Target, gazetteer: Gazetteer) -> None:
        self._source = source
        self.expected = source.expected
        table, layout = source.first, settled_layout(source, gazetteer)
        sheet = Sheet(table.header, (), original=True, types=table.types, is_typed=table.is_typed)
        self.is_direct = target.is_written_as_it_comes and layout.group is None
        self.task = TableTask(sheet, layout, target, self.is_direct)

    def chunks(self) -> Iterator[tuple[bool, list[Group]]]:
        return cut(self._groups(), _weight, CHUNK_ROWS)

    def finish(self, parts: Path, output: Path | None, geometries: Geometries) -> None:
        format, options = self.task.target.format, self.task.target.options
        rows = self._linked_rows(parts)
        if format in SHEET_FORMATS and options.per != "place":
            sheet = self.task.sheet._replace(rows=(row for _, row in rows))
            write_sheet(sheet, output, format=format, geometries=geometries if options.outlines else None)
        else:
            documents = self.task.documents(rows)
            write_documents(documents, output, format=format, geometries=geometries, options=options)

    def _groups(self) -> Iterator[Group]:
        layout, entries = self.task.layout, self._source.entries()
        if layout.group is None:
            return ([entry] for entry in entries)
        keyed = ((layout.group_of(entry.row.cells) or entry.number, entry) for entry in entries)
        return ([entry for _, entry in group] for _, group in groupby(_sorted_on_disk(keyed), itemgetter(0)))

    def _linked_rows(self, parts: Path) -> Iterator[tuple[int, LinkedRow]]:
        with parts.open("rb") as lines:
            ordered: Iterable[bytes] = lines
            if self.task.layout.group is not None:
                numbered = ((int(line[1 : line.index(b",")]), line) for line in lines)
                ordered = map(itemgetter(1), _sorted_on_disk(numbered))
            for (number, _, row), line in zip(self._source.entries(), ordered, strict=False):
                _, link = _decode_staged(line)
                query = self.task.layout.query(row.cells).parts if link else ()
                yield number, LinkedRow(row.cells, link, row.formats, query)
        self._source.check_unchanged()


def settled_layout(source: TableSource, gazetteer: Gazetteer) -> Layout:
    """All that is decided about the table as a whole, before any row is linked.

    Whatever needs a first pass belongs here: `source.entries()` starts anew at each call, and the layout
    travels to the workers and is part of what a resumed run has to match.
    """
    layout = layout_of(source.columns, source.position)
    with closing(source.entries()) as entries:
        rows = (entry.row.cells for entry in entries if not entry.row.fault)
        return with_frames(layout, rows, source.first.header, gazetteer)


def _weight(group: Group) -> int:
    """Long rows count for more, so that a chunk is never large."""
    return sum(1 + len(repr(entry.row.cells)) // 4000 for entry in group)


def _sorted_on_disk(pairs: Iterable[tuple[str | int, T]]) -> Iterator[tuple[str | int, T]]:
    """A stable sort by key in constant memory, through a private database that vanishes with the process."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE pairs (key, value)")
            pickled = ((key, pickle.dumps(value)) for key, value in pairs)
            db.executemany("INSERT INTO pairs (key, value) VALUES (?, ?)", pickled)
            for key, value in db.execute("SELECT key, value FROM pairs ORDER BY key, rowid"):
                yield key, pickle.loads(value)
    except sqlite3.OperationalError as error:
        raise GeolinkerError(f"could not sort the rows in the temporary folder: {error}") from None
