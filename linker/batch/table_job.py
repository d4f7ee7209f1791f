"""Linking a column of one table, or of several with the same header."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

import msgspec

from geolinker.batch.job import Target, count_lines, cut
from geolinker.batch.options import Columns
from geolinker.batch.rows import Layout, Query, layout_of
from geolinker.batch.worker import Part, Report, Worker
from geolinker.documents import files
from geolinker.documents.codec import to_json_line
from geolinker.documents.credit import credited
from geolinker.documents.geofiles import Geometries
from geolinker.documents.model import Document, Link
from geolinker.documents.sheets import LinkedRow, Sheet, distinct_titles
from geolinker.documents.spreadsheets import separated_header, separated_rows, spelt
from geolinker.documents.tables import Row, Table, open_table
from geolinker.documents.writing import LINE_FORMATS, SHEET_FORMATS, write_documents, write_sheet
from geolinker.errors import GeolinkerError, InputError

CHUNK_ROWS = 1_000
T = TypeVar("T")
Entry = tuple[int, str, Row]  # the row's number among all rows, and its file
Group = list[Entry]
_decode_staged = msgspec.json.Decoder(tuple[int, Link | None]).decode


@dataclass(frozen=True)
class TableTask:
    header: list[str]
    layout: Layout
    target: Target | None  # without one, a part has a line for each row: its number and its link

    def __call__(self, worker: Worker, chunk: tuple[bool, list[Group]]) -> Part:
        first, groups = chunk
        queries = [[self._query(row) for _, _, row in group] for group in groups]
        found = worker.rows.link(
            [[query for query in group if isinstance(query, Query)] for group in queries]
        )
        report = Report()
        linked: list[tuple[int, LinkedRow]] = []
        for group, its_queries, links in zip(groups, queries, found, strict=True):
            for (number, file, row), query in zip(group, its_queries, strict=True):
                result = links[query] if isinstance(query, Query) else query
                link = result if isinstance(result, Link) else None
                if link is None:
                    report.errors.append(f"{file}, line {row.line}: {result}")
                linked.append((number, LinkedRow(row.cells, link, row.formats)))
        report.done = len(linked)
        report.tags = Counter(row.link.tag for _, row in linked if row.link)
        if self.target is None:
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
        sheet = Sheet(self.header, map(itemgetter(1), rows), original=True)
        if first:
            yield separated_header(sheet, format)
        yield from separated_rows(sheet, format)

    def documents(self, rows: Iterable[tuple[int, LinkedRow]]) -> Iterator[Document]:
        """Each row as a document of one cluster, with its cells under `row`."""
        titles = distinct_titles(self.header)
        for number, row in rows:
            clusters = []
            if row.link:
                clusters = [self.layout.query(row.cells).cluster("c1")]
                clusters[0].link = row.link
            cells = (
                cell if isinstance(cell, str | int | float | None) else spelt(cell)
                for cell in row.typed_cells()
            )
            extra = {"row": dict(zip(titles, cells, strict=True))}
            yield credited(Document(str(number), clusters=clusters, extra=extra))


class TableJob:
    def __init__(
        self, sources: Sequence[tuple[Path, str]], columns: Columns, target: Target, encoding: str | None
    ) -> None:
        """Each source is a file that can be read twice, and what messages call it."""
        self._sources = sources
        self._columns = columns
        self._target = target
        self._encoding = encoding
        self._stamps = self._stamp()
        with self._open(*sources[0]) as table:
            layout = layout_of(columns, lambda name: table.index(str(name)))
            self._header, self._types = table.header, table.types
        self.is_direct = target.format in LINE_FORMATS and layout.group is None
        self.task = TableTask(self._header, layout, target if self.is_direct else None)

    def chunks(self) -> Iterator[tuple[bool, list[Group]]]:
        return cut(self._groups(), _weight, CHUNK_ROWS)

    def expected(self) -> int | None:
        if all(files.suffix_of(path) in (".csv", ".tsv") for path, _ in self._sources):
            return sum(count_lines(path) - 1 for path, _ in self._sources)
        return None

    def finish(self, parts: Path, output: Path | None, geometries: Geometries) -> None:
        format = self._target.format
        rows = self._linked_rows(parts)
        if format in SHEET_FORMATS:
            sheet = Sheet(self._header, map(itemgetter(1), rows), original=True, types=self._types)
            write_sheet(sheet, output, format=format, geometries=geometries)
        else:
            write_documents(self.task.documents(rows), output, format=format, geometries=geometries)

    def _open(self, path: Path, file: str) -> AbstractContextManager[Table]:
        column, sheet = str(self._columns.name), self._columns.sheet
        return open_table(path, [column], sheet=sheet, encoding=self._encoding, keep_faulty=True, name=file)

    def _stamp(self) -> list[tuple[int, int]]:
        return [(path.stat().st_size, path.stat().st_mtime_ns) for path, _ in self._sources]

    def _entries(self) -> Iterator[Entry]:
        number = 0
        for path, file in self._sources:
            with self._open(path, file) as table:
                if not table.has_header(self._header) or table.types != self._types:
                    raise InputError(
                        f"its columns are not those of {self._sources[0][1]}; link it alone", file
                    )
                for row in table.rows:
                    number += 1
                    yield number, file, row

    def _groups(self) -> Iterator[Group]:
        layout = self.task.layout
        if layout.group is None:
            return ([entry] for entry in self._entries())
        keyed = ((layout.group_of(entry[2].cells) or entry[0], entry) for entry in self._entries())
        return ([entry for _, entry in group] for _, group in groupby(_sorted_on_disk(keyed), itemgetter(0)))

    def _linked_rows(self, parts: Path) -> Iterator[tuple[int, LinkedRow]]:
        with parts.open("rb") as lines:
            ordered: Iterable[bytes] = lines
            if self.task.layout.group is not None:
                numbered = ((int(line[1 : line.index(b",")]), line) for line in lines)
                ordered = map(itemgetter(1), _sorted_on_disk(numbered))
            for (number, _, row), line in zip(self._entries(), ordered, strict=False):
                yield number, LinkedRow(row.cells, _decode_staged(line)[1], row.formats)
        if self._stamp() != self._stamps:
            raise InputError("the table changed while it was being linked; run the command again")


def _weight(group: Group) -> int:
    """Long rows count for more, so that a chunk is never large."""
    return sum(1 + len(repr(row.cells)) // 4000 for _, _, row in group)


def _sorted_on_disk(pairs: Iterable[tuple[str | int, T]]) -> Iterator[tuple[str | int, T]]:
    """A stable sort by key in constant memory, through a private database that vanishes with the process."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE pairs (key, value)")
            db.executemany("INSERT INTO pairs VALUES (?, ?)", ((key, pickle.dumps(v)) for key, v in pairs))
            for key, value in db.execute("SELECT key, value FROM pairs ORDER BY key, rowid"):
                yield key, pickle.loads(value)
    except sqlite3.OperationalError as error:
        raise GeolinkerError(f"could not sort the rows in the temporary folder: {error}") from None
