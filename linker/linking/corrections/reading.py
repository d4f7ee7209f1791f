"""Corrections from a table: a plain one, or an output of `link` whose link cells a person has edited."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast, get_args

from geolinker.documents.formats.link_checks import QUERY_SEPARATOR, LinkCheck, document_check
from geolinker.documents.formats.spreadsheets import without_guard
from geolinker.documents.formats.tables import Row, Table, cell_degrees, cell_text, open_table
from geolinker.documents.formats.tables.model import title_key
from geolinker.documents.model import Tag
from geolinker.documents.urls import canonical_url, is_web_url, source_of
from geolinker.documents.validation import check_name
from geolinker.errors import InputError
from geolinker.linking.corrections.model import CORRECTED, NOT_A_PLACE, Answer, Correction
from geolinker.names.folding import fold
from geolinker.names.parsing import parse_name
from geolinker.notices import quoted

_CHECK_COLUMN = re.compile(r"(link[0-9]*)check")
_NOT_FOUND = "not found"
_NO_PLACE = Answer("NOT_FOUND", is_no_place=True)


class OutputRow(NamedTuple):
    """A row of an output table, and its correction if it was edited."""

    names: list[str]
    within: tuple[str, ...]
    document: str | None  # its `document_check`
    written: LinkCheck
    answer: Answer | None
    where: str


def read_corrections(path: Path, encoding: str | None = None) -> list[Correction]:
    with open_table(path, ["name", "link_check"], encoding=encoding) as table:
        if prefix := link_prefix(table):
            return _generalised(list(output_rows(table, prefix)))
        return _distinct(plain_corrections(table))


def link_prefix(table: Table) -> str | None:
    """How the link columns of an output table begin. If it was linked twice, the later ones count."""
    prefixes = [
        f"{found[1]}_" for title in table.header if (found := _CHECK_COLUMN.fullmatch(title_key(title)))
    ]
    return prefixes[-1] if prefixes else None


def plain_corrections(table: Table) -> Iterator[Correction]:
    if table.find("link_tag") is not None:
        raise InputError(
            "it has no column link_check, which tells the edited rows; link it again", table.file
        )
    table.index("name")
    table.index("url")
    cells = _Cells(table, "")
    for row in table.rows:
        try:
            name = cells.text(row, "name")
            if not fold(name):
                raise InputError("the row has no name")
            check_name(name)
            answer = _answer(cells.text(row, "url"), cells.text(row, "tag"), cells.point(row))
        except InputError as error:
            raise InputError(error.cause, table.where(row)) from None
        within = tuple(filter(None, map(str.strip, cells.text(row, "within").split(QUERY_SEPARATOR.strip()))))
        id = cells.text(row, "document")
        yield Correction(name, answer, within, document_check(id) if id else None, where=table.where(row))


def output_rows(table: Table, prefix: str) -> Iterator[OutputRow]:
    own, link = _Cells(table, ""), _Cells(table, prefix)
    for field in ("tag", "best_url", "query"):
        table.index(prefix + field)
    for row in table.rows:
        try:
            written = LinkCheck.parse(link.text(row, "check"))
            name, *within = link.text(row, "query").split(QUERY_SEPARATOR)
            if written and written.document:
                names = [name, *own.text(row, "names").split("; ")]
            else:  # a row of the user's table has its one name, and a row of a place has none
                names = [name] if name else own.text(row, "spellings").split("; ")
            names = list(filter(str.strip, dict.fromkeys(names)))
            if not (written and names):
                if link.text(row, "best_url") and (not written or _edit(link, row, written)):
                    raise InputError(f"the row has a URL, but no {prefix}query and {prefix}check of its own")
                continue
            answer = _edit(link, row, written)
        except InputError as error:
            raise InputError(error.cause, table.where(row)) from None
        document, written = written.document or None, written._replace(document="")
        yield OutputRow(names, tuple(within), document, written, answer, table.where(row))


class _Cells:
    """A table's cells by their columns' names. A column that it lacks is empty."""

    def __init__(self, table: Table, prefix: str) -> None:
        self._table, self._prefix = table, prefix
        self._positions: dict[str, int | None] = {}

    def text(self, row: Row, column: str) -> str:
        if column not in self._positions:
            self._positions[column] = self._table.find(self._prefix + column)
        position = self._positions[column]
        return "" if position is None else without_guard(cell_text(row.cells[position]))

    def point(self, row: Row) -> tuple[float, float] | None:
        lat = cell_degrees(self.text(row, "lat"), "latitude")
        lon = cell_degrees(self.text(row, "lon"), "longitude")
        if (lat is None) != (lon is None):
            raise InputError("a position needs both a latitude and a longitude")
        return None if lat is None or lon is None else (lat, lon)


def _edit(link: _Cells, row: Row, written: LinkCheck) -> Answer | None:
    """What the edited cells say. The others are left over from the old answer, and say nothing."""
    url, tag, point = link.text(row, "best_url"), link.text(row, "tag"), link.point(row)
    now = LinkCheck.of(tag.upper(), url, None, None)
    is_new_url = now.url != written.url
    is_new_tag = now.tag != written.tag or _words(tag) == NOT_A_PLACE
    new_point = None if written.has_point(*point or (None, None)) else point
    if is_new_tag and tag:
        return _answer(url, tag, new_point)
    if is_new_url or new_point:
        kept_tag = tag if url and not is_new_url else ""
        return _answer(url, kept_tag, new_point) if url or new_point else Answer("NOT_FOUND")
    reason = link.text(row, "reason")
    if reason.startswith(CORRECTED):  # by an earlier table, whose place this one can then take
        is_entry = url and source_of(url) != "web" and link.text(row, "place_kind")
        return _NO_PLACE if reason.endswith(NOT_A_PLACE) else _answer(url, tag, None if is_entry else point)
    return None


def _answer(url: str, tag: str, point: tuple[float, float] | None) -> Answer:
    said = {_words(url), _words(tag)}
    if NOT_A_PLACE in said:
        return _NO_PLACE
    if _NOT_FOUND in said:
        return Answer("NOT_FOUND")
    tag = _words(tag).upper().replace(" ", "_") or "MATCH"
    if tag not in get_args(Tag):
        raise InputError(f"{quoted(tag)} is no tag; write MATCH, PART_OF, NOT_FOUND or '{NOT_A_PLACE}'")
    if not (is_web_url(canonical_url(url)) or (point and not url)):
        raise InputError(
            f"{quoted(url)} is no URL; give a URL, lat and lon, '{_NOT_FOUND}' or '{NOT_A_PLACE}'"
        )
    kept_as_it_is = source_of(url) == "web" and is_web_url(url)
    return Answer(cast(Tag, tag), (url if kept_as_it_is else canonical_url(url)) or None, point)


def _words(cell: str) -> str:
    return " ".join(cell.lower().replace("_", " ").split())


def _generalised(rows: list[OutputRow]) -> list[Correction]:
    """An edit holds for its name everywhere, unless the table shows that the name means several places."""
    by_name: dict[tuple[str, tuple[str, ...]], list[tuple[str, OutputRow]]] = defaultdict(list)
    edited = {name for row in rows if row.answer for name in map(fold, row.names)}
    for row in rows if edited else ():
        for name in row.names:
            if (key := fold(name)) in edited:
                by_name[key, row.within].append((name, row))
    corrections = []
    for namesakes in by_name.values():
        edits = [(name, row, row.answer) for name, row in namesakes if row.answer]
        for name, row, answer in edits:
            correction = Correction(name, answer, row.within, where=row.where)
            if row.document:
                corrections.append(correction._replace(document=row.document))
                if parse_name(name).is_generic:  # "the museum" is another one in each document
                    continue
            rivals = [other for _, other, its_answer in edits if its_answer != answer]
            if row.document and any(other.written == row.written for other in rivals):
                continue
            is_ambiguous = rivals or any(
                other.written != row.written and not other.answer and not _leads_to(other.written, answer)
                for _, other in namesakes
            )
            corrections.append(correction._replace(replaces=row.written if is_ambiguous else None))
    return _distinct(iter(corrections))


def _leads_to(written: LinkCheck, answer: Answer) -> bool:
    return written.is_answer(answer.tag, answer.url)


def _distinct(corrections: Iterator[Correction]) -> list[Correction]:
    """Each once. Raises if two say different things of one name in one scope."""
    by_scope: dict[object, Correction] = {}
    for each in corrections:
        first = by_scope.setdefault((fold(each.name), each.within, each.document, each.replaces), each)
        if first.answer != each.answer:
            cause = f"{quoted(each.name)} has another answer at {first.where}; say `within` what each holds"
            raise InputError(cause, each.where)
    return list(by_scope.values())
