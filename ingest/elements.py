"""The values that pass between the steps of an ingest.

What the later steps compute with is held in columns, about a hundred bytes an element. The rest of an element
is its Record, which stays on disk until its place is written.
"""

import struct
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

Table = npt.NDArray[np.void]
# A row a place and a column a level, from COUNTRY_LEVEL down: the position of its division, or NONE.
Parents = npt.NDArray[np.int32]

NONE = -1
COUNTRY_LEVEL = 2
LITTLE_ENDIAN = 1  # the first byte of WKB. The second is then its WkbType.
_POINT_WKB = struct.Struct("<BIdd")


class WkbType:
    POINT = 1
    LINE = 2
    POINTS = 4
    LINES = 5
    COLLECTION = 7


class Mark:
    """Bits of ELEMENT["marks"]. Plain integers, since arithmetic on an IntFlag is slow."""

    BOUNDARY = 1  # an administrative boundary
    SETTLEMENT = 2  # a place=* element, up to a continent
    PART = 4  # a platform, stop position, rapids or the like, which never leads its group
    OF_STATION = 8
    FORMER = 16
    POLYGON = 32
    CERTAIN_COUNTRY = 64  # by an ISO 3166 code of its own
    CENTRED = 128  # a boundary that does not close, whose point is its label or centre


class Fault(IntEnum):
    """Why an element was left out, or its geometry is not as mapped."""

    NONE = 0
    NO_LOCATION = 1
    NOT_A_PLACE = 2
    BORDER_LINE = 3
    NO_USABLE_NAME = 4
    CLIPPED = 6
    BROKEN_AREA = 7
    NO_OUTLINE = 8


SKIPPING_FAULTS = frozenset({Fault.NO_LOCATION, Fault.NOT_A_PLACE, Fault.BORDER_LINE, Fault.NO_USABLE_NAME})
FAULT_LABELS = {
    Fault.NO_LOCATION: "no coordinates in the extract",
    Fault.NOT_A_PLACE: "not a place",
    Fault.BORDER_LINE: "a stretch of border",
    Fault.NO_USABLE_NAME: "no letter or digit in the name",
    Fault.CLIPPED: "clipped: the part in the extract is kept",
    Fault.BROKEN_AREA: "broken polygon",
    Fault.NO_OUTLINE: "no outline in the extract: placed by a member node",
}
TIERS = ("country", "state", "county", "city", "suburb")

ELEMENT = np.dtype(
    [
        ("id", "i8"),  # see gazetteer.ids
        ("lat", "f8"),
        ("lon", "f8"),
        ("box", "f4", (4,)),  # west, south, east, north
        ("radius", "f4"),
        ("name", "u4"),  # hashes of the main name's key, and of that without a generic word
        ("core", "u4"),
        ("wikidata", "u4"),  # the item's number, or 0
        ("lies_in", "u4", (len(TIERS),)),  # hashes of the divisions that its tags name, or 0
        ("spelling", "u2"),
        ("country", "S2"),
        ("kind", "u1"),
        ("level", "u1"),
        ("marks", "u1"),
        ("fault", "u1"),
        ("population", "u1"),
        ("languages", "u1"),
        ("flags", "u2"),
    ]
)
# In these, `element` and `member` are ids.
NAME = np.dtype([("id", "u4"), ("element", "i8"), ("role", "u1"), ("generic", "u1"), ("spelling", "u2")])
REFERENCE = np.dtype([("id", "i8"), ("element", "i8")])
MEMBERSHIP = np.dtype([("element", "i8"), ("member", "i8"), ("tie", "u1")])
SKIPPED = np.dtype([("element", "i8"), ("fault", "u1")])


class Tie(IntEnum):
    """What a member is to its relation."""

    SAME = 1  # the same place, whatever its name
    NAMESAKE = 2  # the same place if it has the same name
    LABEL = 3
    CENTRE = 4
    STOP = 5


class MemberLine(msgspec.Struct, gc=False):
    wkb: bytes
    role: str


class MemberPoint(NamedTuple):
    lon: float
    lat: float
    role: str


class Outline(NamedTuple):
    """What the extracts hold of a relation's members."""

    lines: list[MemberLine]
    points: list[MemberPoint]
    is_whole: bool
    ties: dict[int, Tie]  # by a member's id


class Batch(NamedTuple):
    """Named elements of one type, as parallel lists.

    A shape is a longitude and a latitude for a node, an Outline for a relation, and otherwise WKB. It is None
    where the element has no location.
    """

    type: int
    ids: list[int]
    tags: list[dict[str, str]]
    shapes: list[Any]


class Record(msgspec.Struct, array_like=True, gc=False, kw_only=True):
    name: str = ""
    key: str = ""  # of the main name
    wikidata: str | None = None
    url: str | None = None  # of what is no OSM element
    same_urls: tuple[str, ...] = ()
    tags: str = ""  # JSON
    wkb: bytes = b""


def point_wkb(lon: float, lat: float) -> bytes:
    return _POINT_WKB.pack(LITTLE_ENDIAN, WkbType.POINT, lon, lat)
