"""The tables of a gazetteer, the same in both stores, and how each packed column is written and read.

Every table has an integer key called `id`. Each layer has its own copy of the tables in `LAYER_TABLES`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.gazetteer.ids import element_url
from geolinker.gazetteer.manifest import LayerName
from geolinker.gazetteer.records import ENTRY, Entries, Place
from geolinker.kinds import Kind

Columns = Mapping[str, Sequence[Any]]  # rows to write, as a list of values for each column


class Type(Enum):
    ID = auto()
    INTEGER = auto()
    REAL = auto()
    TEXT = auto()
    BYTES = auto()
    GEOMETRY = auto()  # WKB in SQLite, and a geometry in PostGIS; longitude and latitude in WGS 84


class Table(NamedTuple):
    name: str
    columns: Mapping[str, Type]

    def of(self, layer: LayerName) -> "Table":
        return self._replace(name=f"{layer}_{self.name}")


def _table(table: str, /, **columns: Type) -> Table:
    return Table(table, {"id": Type.ID, **columns})


# One row, which holds the GazetteerInfo as JSON.
MANIFEST = _table("manifest", content=Type.TEXT)

# A URL group, under the id of its URL. Long columns come last, since SQLite reads a row from its start.
PLACE = _table(
    "place",
    kind=Type.INTEGER,
    lat=Type.REAL,
    lon=Type.REAL,
    prominence=Type.REAL,
    entry=Type.BYTES,  # `encode_entries`, under its main name
    main_key=Type.TEXT,  # the main name, folded
    name=Type.TEXT,
    country_code=Type.TEXT,
    divisions=Type.TEXT,  # `encode_lines`, smallest first
    wikidata=Type.TEXT,
    url=Type.TEXT,  # empty for an OSM element, whose id says it
    same_urls=Type.TEXT,  # `encode_lines`, of the URLs that are not OSM's
    members=Type.BYTES,  # `encode_ids`, of the group's other OSM elements
    tags=Type.TEXT,  # `encode_tags`
    geometry=Type.GEOMETRY,
)

# The folded names that share a `name_id`, nearly always one, with an entry for each place of that name.
NAME = _table(
    "name",
    keys=Type.TEXT,  # `encode_lines`
    counts=Type.TEXT,  # where there are several keys: how many of the entries each has
    entries=Type.BYTES,
)

# The names that have one gram, for fuzzy search.
GRAM = _table("gram", size=Type.INTEGER, names=Type.BYTES)

# The names that have one term, with where their places are, for search by words.
WORD = _table("word", size=Type.INTEGER, sightings=Type.BYTES)
SIGHTING = np.dtype([("name", "<u4"), ("lat", "<i2"), ("lon", "<i2")])
SIGHTING_STEPS_PER_DEGREE = 20

# The places that an id other than their own stands for: a member's, a web page's or an ISO 3166 code's.
REFERENCE = _table("reference", places=Type.BYTES)

# Under the id of a place of the built-in world, the place of this layer that is the same.
TWIN = _table("twin", place=Type.ID)

# The house numbers of all streets of one name, under its `street_id`. See houses.py.
ADDRESS = _table("address", houses=Type.BYTES)

# The data of the layer's sources, in numbered pieces. `source` is the checksum that the manifest lists.
ARCHIVE = _table("archive", source=Type.TEXT, content=Type.BYTES)

LAYER_TABLES = (PLACE, NAME, GRAM, WORD, REFERENCE, TWIN, ADDRESS, ARCHIVE)

# These two serve updates, which only the extracts get. See ingest/updating/state.py.
# The records of the elements of each place that has several.
MEMBER = _table("member", records=Type.BYTES).of("base")
# The columns that the last build computed, in pieces.
STATE = _table("state", content=Type.BYTES).of("base")
UPDATE_TABLES = (MEMBER, STATE)

_KINDS = {kind.value: kind for kind in Kind}
_PLAIN_KEY = re.compile(r"[\w:@.-]+")
_SORTED_JSON = msgspec.json.Encoder(order="sorted")


def encode_lines(lines: Iterable[str]) -> str | None:
    return "\n".join(lines) or None


def decode_lines(text: str | None) -> list[str]:
    return text.split("\n") if text else []


def encode_ids(ids: npt.ArrayLike) -> bytes:
    return np.asarray(ids, "<i8").tobytes()


def decode_ids(content: bytes | None) -> list[int]:
    return np.frombuffer(content, "<i8").tolist() if content else []


def encode_tags(tags: Mapping[str, str]) -> str:
    return _SORTED_JSON.encode(tags).decode()


def decode_tags(text: str) -> dict[str, str]:
    return msgspec.json.decode(text, type=dict[str, str])


def decode_one_tag(texts: Mapping[int, str], key: str) -> dict[int, str]:
    """Its value in each of these sets of tags that has it.

    This is many times faster than reading them all.
    """
    if not _PLAIN_KEY.fullmatch(key):
        return {}
    decode = _decoder_of_tag(key).decode
    return {place: value for place, text in texts.items() if (value := decode(text).value) is not None}


@lru_cache(maxsize=64)
def _decoder_of_tag(key: str) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(
        msgspec.defstruct("Tag", [("value", str | None, None)], rename={"value": key})
    )


def encode_runs(records: npt.NDArray[Any], starts: npt.NDArray[np.int64]) -> list[bytes]:
    """The bytes of each run of an array. The runs begin at `starts`, and the last reaches the end."""
    content = records.tobytes()
    return [
        content[start:end] for start, end in pairwise([*(starts * records.itemsize).tolist(), len(content)])
    ]


def encode_entries(entries: Entries) -> list[bytes]:
    """Each entry by itself."""
    return encode_runs(entries, np.arange(len(entries)))


def decode_entries(contents: Iterable[bytes]) -> Entries:
    return np.frombuffer(bytearray().join(contents), ENTRY)


def encode_name_ids(ids: npt.NDArray[np.integer], starts: npt.NDArray[np.int64]) -> list[bytes]:
    """The sorted name ids of each gram."""
    return encode_runs(ids.astype("<u4"), starts)


def decode_name_ids(content: bytes) -> npt.NDArray[np.uint32]:
    return np.frombuffer(content, "<u4")


def encode_sightings(sightings: npt.NDArray[np.void], starts: npt.NDArray[np.int64]) -> list[bytes]:
    """Those of each term, sorted by name."""
    return encode_runs(sightings[list(SIGHTING.names or ())].astype(SIGHTING), starts)


def decode_sightings(content: bytes) -> npt.NDArray[np.void]:
    return np.frombuffer(content, SIGHTING)


class SharedName(NamedTuple):
    """The columns of a row of NAME that holds several keys."""

    keys: str
    counts: str
    entries: bytes


def encode_shared_name(entries_by_key: Mapping[str, bytes]) -> SharedName:
    keys = sorted(entries_by_key)
    return SharedName(
        keys="\n".join(keys),
        counts=" ".join(str(len(entries_by_key[key]) // ENTRY.itemsize) for key in keys),
        entries=b"".join(entries_by_key[key] for key in keys),
    )


def decode_shared_name(row: SharedName) -> dict[str, bytes]:
    bounds = pairwise(accumulate((int(count) * ENTRY.itemsize for count in row.counts.split()), initial=0))
    return {
        key: row.entries[start:end] for key, (start, end) in zip(decode_lines(row.keys), bounds, strict=True)
    }


class PlaceRow(NamedTuple):
    """The columns of PLACE that make a Place."""

    id: int
    url: str | None
    same_urls: str | None
    members: bytes | None
    name: str
    kind: int
    lat: float
    lon: float
    country_code: str | None
    divisions: str | None
    wikidata: str | None


def decode_place(row: PlaceRow) -> Place:
    return Place(
        id=row.id,
        url=row.url or element_url(row.id),
        same_urls=(*map(element_url, decode_ids(row.members)), *decode_lines(row.same_urls)),
        name=row.name,
        kind=_KINDS[row.kind],
        lat=row.lat,
        lon=row.lon,
        country_code=row.country_code,
        divisions=tuple(decode_lines(row.divisions)),
        wikidata=row.wikidata,
    )
