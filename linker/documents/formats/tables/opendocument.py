"""What an ODS file says of its cells besides their values, which is all that calamine reads."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from geolinker.documents.formats.tables.worksheets import MergedCells

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_ZERO_PADDED = re.compile("0[0-9]+")


@dataclass
class Looks:
    """How one sheet shows its cells."""

    merges: list[MergedCells] = field(default_factory=list)
    # By line and column from 0, the number format of a code that is shown with leading zeros: "00000".
    formats: dict[tuple[int, int], str] = field(default_factory=dict)


def looks_of_sheets(path: Path) -> dict[str, Looks]:
    """By the sheets' titles. Empty for a workbook of another format."""
    looks: dict[str, Looks] = defaultdict(Looks)
    if not zipfile.is_zipfile(path):
        return looks
    with zipfile.ZipFile(path) as archive:
        if "content.xml" not in archive.namelist():
            return looks
        with archive.open("content.xml") as xml:
            tags = (f"{_TABLE}table", f"{_TABLE}table-row")
            sheet, line = Looks(), 1
            for _, element in etree.iterparse(xml, tag=tags, resolve_entities=False, recover=True):
                if element.tag == f"{_TABLE}table":
                    looks[element.get(f"{_TABLE}name")], sheet, line = sheet, Looks(), 1
                else:
                    _note_cells(element, line, sheet)
                    line += _count(element, "rows-repeated")
                element.clear()
    return looks


def _note_cells(row: Any, line: int, sheet: Looks) -> None:
    column = 0
    for cell in row.iterchildren(*_CELLS):
        if (height := _count(cell, "rows-spanned")) > 1:
            sheet.merges.append(MergedCells(line, line + height - 1, column))
        if _ZERO_PADDED.fullmatch(shown := cell.findtext("{*}p") or ""):
            sheet.formats[line, column] = "0" * len(shown)
        column += _count(cell, "columns-repeated")


def _count(element: Any, what: str) -> int:
    written = element.get(f"{_TABLE}number-{what}", "")
    return int(written) if written.isdecimal() else 1
