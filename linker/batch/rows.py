"""From the cells of a row to its link."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, cast, get_args

import msgspec
from cachetools import LRUCache

from geolinker.batch.documents import link_each
from geolinker.batch.options import Columns, LinkOptions
from geolinker.documents.formats.tables import cell_degrees, cell_point, cell_text
from geolinker.documents.model import Cluster, Document, Link, PlaceClass
from geolinker.documents.validation import check_name
from geolinker.errors import InputError
from geolinker.linking.frames import Frame
from geolinker.linking.linker import Linker

REMEMBERED_ROWS = 50_000
_CLASSES = get_args(PlaceClass)
_decode_link = msgspec.msgpack.Decoder(Link).decode


class Query(NamedTuple):
    """All that a row says about its place."""

    name: str
    within: tuple[str, ...] = ()
    type: str = ""
    near: tuple[float, float] | None = None  # latitude, longitude

    @property
    def parts(self) -> tuple[str, ...]:
        """The name and its limits, by which a correction finds the row again."""
        return (self.name, *self.within) if self.name else ()

    def cluster(self, id: str) -> Cluster:
        cluster = Cluster(
            id, names=[self.name] if self.name else [], near=self.near, within=list(self.within)
        )
        if self.type.upper() in _CLASSES:
            cluster.type = cast(PlaceClass, self.type.upper())
        elif self.type:
            cluster.kind = self.type
        return cluster


class Layout(NamedTuple):
    """The positions of `Columns` in a row."""

    names: tuple[int, ...]
    within: tuple[int, ...]
    type: int | None
    point: tuple[int, ...]  # of a latitude and a longitude, of one cell with both, or empty
    group: int | None
    frames: tuple[Frame, ...] = ()  # what the columns of areas hold, where a first pass has shown it

    def query(self, cells: Sequence[object]) -> Query:
        """Raises InputError for a cell that cannot be what its column says."""
        name = self.name_of(cells)
        within = tuple(text for at in self.within if (text := cell_text(cells[at])))
        type = "" if self.type is None else cell_text(cells[self.type])
        for text in (name, type, *within):
            check_name(text)
        return Query(name, within, type, _point([cells[at] for at in self.point]) if self.point else None)

    def name_of(self, cells: Sequence[object]) -> str:
        return ", ".join(text for at in self.names if (text := cell_text(cells[at])))

    def group_of(self, cells: Sequence[object]) -> str:
        """Empty for a row that stands alone."""
        return "" if self.group is None else cell_text(cells[self.group])


def layout_of(columns: Columns, position: Callable[[Hashable], int]) -> Layout:
    if (columns.lat is None) != (columns.lon is None):
        raise InputError("a position needs both a latitude column and a longitude column")
    if columns.point is not None and columns.lat is not None:
        raise InputError("a position is either in one column or in two")
    point = dict.fromkeys(each for each in (columns.point, columns.lat, columns.lon) if each is not None)
    return Layout(
        tuple(map(position, columns.names)),
        tuple(map(position, columns.within)),
        None if columns.type is None else position(columns.type),
        tuple(map(position, point)),
        None if columns.group_by is None else position(columns.group_by),
    )


def _point(cells: Sequence[object]) -> tuple[float, float] | None:
    if len(cells) == 1:
        lat, lon = cell_point(cells[0]) or (None, None)
    else:
        lat, lon = cell_degrees(cells[0], "latitude"), cell_degrees(cells[1], "longitude")
    # 0, 0 is how many systems say that they do not know.
    return None if lat is None or lon is None or lat == lon == 0 else (lat, lon)


class RowLinker:
    """Links groups of rows, and remembers the latest lone rows so that a repeated one is resolved once."""

    def __init__(self, linker: Linker, options: LinkOptions) -> None:
        self._linker = linker
        self._options = options
        # Packed, a link takes a fifth of the memory.
        self._remembered: LRUCache[tuple[Query, tuple[Frame, ...]], bytes] = LRUCache(REMEMBERED_ROWS)
        self._lock = threading.Lock()

    def link(
        self, groups: Sequence[Sequence[Query]], frames: tuple[Frame, ...] = ()
    ) -> list[dict[Query, Link | InputError]]:
        """For each group, the link of each of its queries."""
        keys = [tuple(dict.fromkeys(group)) for group in groups]
        results: dict[tuple[Query, ...], dict[Query, Link | InputError]] = {}
        with self._lock:
            for key in set(keys):
                if len(key) == 1 and (packed := self._remembered.get((key[0], frames))):
                    results[key] = {key[0]: _decode_link(packed)}
        missing = [key for key in dict.fromkeys(keys) if key not in results]
        documents = [
            Document("rows", lang=self._options.lang, clusters=[q.cluster(str(n)) for n, q in enumerate(key)])
            for key in missing
        ]
        for key, linked in zip(
            missing, link_each(self._linker, documents, self._options, frames), strict=True
        ):
            if isinstance(linked, Document):
                links = [cast(Link, cluster.link) for cluster in linked.clusters or ()]
                results[key] = dict(zip(key, links, strict=True))
                if len(key) == 1:
                    with self._lock:
                        self._remembered[key[0], frames] = msgspec.msgpack.encode(links[0])
            else:
                results[key] = dict.fromkeys(key, linked)
        return [results[key] for key in keys]
