"""The cell that lets a table be given back as corrections: it tells which link cells a person has edited."""

from itertools import product
from typing import NamedTuple
from zlib import crc32

QUERY_SEPARATOR = " | "  # in `link_query`, between a name and the areas that it lies within
_DECIMALS = 4
_ROUNDING = (0, -1e-6, 1e-6)  # a spreadsheet may save fewer digits than it read


class LinkCheck(NamedTuple):
    """What a link's cells were when they were written. It begins with a letter, so that it stays text."""

    tag: str  # its initial
    url: str  # these two are checksums
    point: str
    document: str = ""  # the `document_check` of the row's document, if it has one

    @classmethod
    def of(cls, tag: str, url: str | None, lat: float | None, lon: float | None) -> "LinkCheck":
        return cls(tag[:1], f"{crc32((url or '').encode()):08x}", _point_checksum(lat, lon))

    @classmethod
    def parse(cls, cell: str) -> "LinkCheck | None":
        parts = cell.split("-")
        return cls(*parts) if len(cls._fields) - len(parts) in (0, 1) else None

    def __str__(self) -> str:
        return "-".join(filter(None, self))

    def is_answer(self, tag: str, url: str | None) -> bool:
        other = self.of(tag, url, None, None)
        return (self.tag, self.url) == (other.tag, other.url)

    def has_point(self, lat: float | None, lon: float | None) -> bool:
        if lat is None or lon is None:
            return self.point == _point_checksum(None, None)
        nudges = product(_ROUNDING, repeat=2)
        return any(self.point == _point_checksum(lat + north, lon + east) for north, east in nudges)


def document_check(id: str) -> str:
    """Stands for an id, since a spreadsheet saves one such as "007" or "1893-05-04" in its own way."""
    return f"{crc32(id.encode(errors='replace')):08x}"


def _point_checksum(lat: float | None, lon: float | None) -> str:
    point = "" if lat is None or lon is None else f"{lat:z.{_DECIMALS}f} {lon:z.{_DECIMALS}f}"
    return f"{crc32(point.encode()):08x}"[:4]
