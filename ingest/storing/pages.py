"""OSM elements of one type as columns, in memory and as they are stored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Self

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, objects, positions_in, ranges, run_starts, starts_of
from geolinker.gazetteer.ids import NODE, type_of
from geolinker.ingest.packing import pack, pack_steps, unpack, unpack_array, unpack_steps

Steps = npt.NDArray[np.int32]  # of a degree: see STEPS_PER_DEGREE

NOWHERE = np.iinfo(np.int32).max  # the longitude and latitude of a node that has no valid position
_COLUMNS = {
    "ids": np.int64,
    "versions": np.int32,
    "flags": np.uint8,
    "lon": np.int32,
    "lat": np.int32,
    "sizes": np.int32,
}


class Flag:
    """Bits of Page.flags. Plain integers, since arithmetic on an IntFlag is slow."""

    DELETED = 1
    NAMED = 2
    HOUSE = 4  # it has a house number
    DETAILED = 8  # it has Details


class Details(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """All tags of a named element, or the few that matter of another, and the roles of its members."""

    tags: dict[str, str]
    roles: list[str] = []


decode_details = msgspec.msgpack.Decoder(Details).decode


class _Stored(msgspec.Struct, array_like=True, kw_only=True):
    """Each column is packed. A column that the type of element lacks is empty."""

    ids: bytes
    versions: bytes
    flags: bytes
    lon: bytes
    lat: bytes
    sizes: bytes
    members: bytes
    details: bytes


_decode_stored = msgspec.msgpack.Decoder(_Stored).decode


def _empty(dtype: npt.DTypeLike) -> Callable[[], Any]:
    return partial(np.empty, 0, dtype)


@dataclass
class Page:
    """Ids are those of `gazetteer.ids`. A column that the type lacks, or that was not asked for, is empty."""

    ids: Indexes = field(default_factory=_empty(np.int64))
    versions: npt.NDArray[np.int32] = field(default_factory=_empty(np.int32))
    flags: npt.NDArray[np.uint8] = field(default_factory=_empty(np.uint8))
    lon: Steps = field(default_factory=_empty(np.int32))
    lat: Steps = field(default_factory=_empty(np.int32))
    sizes: npt.NDArray[np.int32] = field(default_factory=_empty(np.int32))  # how many members each has
    members: Indexes = field(
        default_factory=_empty(np.int64)
    )  # the nodes of each way or the members of each relation, in turn
    details: npt.NDArray[np.object_] = field(default_factory=_empty(object))  # encoded Details, or None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def starts(self) -> Indexes:
        """Where each one's members begin."""
        return starts_of(self.sizes.astype(np.int64))

    def has(self, flags: int) -> Mask:
        """Which have any of these Flags."""
        return np.asarray(self.flags & flags > 0)

    def take(self, rows: Indexes | Mask) -> Self:
        columns = {
            name: column[rows] for name in (*_COLUMNS, "details") if len(column := getattr(self, name))
        }
        if len(self.sizes):
            columns["members"] = self.members[ranges(self.starts[rows], columns["sizes"].astype(np.int64))]
        return type(self)(**columns)

    def with_ids(self, ids: Indexes) -> Self:
        """Those of these sorted ids that it has. Its own must be sorted too."""
        near = (
            ids[ids.searchsorted(self.ids[0]) : ids.searchsorted(self.ids[-1], "right")] if len(self) else ids
        )
        return self.take(positions_in(self.ids, near)[1])

    def cut(self, size: int) -> Iterator[Self]:
        """In pieces of about this many elements and members together."""
        before = np.arange(len(self)) + (self.starts if len(self.sizes) else 0)
        for start, end in pairwise([*run_starts(before // size).tolist(), len(self)]):
            yield self if end - start == len(self) else self.take(np.arange(start, end))

    @classmethod
    def join(cls, pages: Sequence[Self]) -> Self:
        pages = [page for page in pages if len(page)]
        if len(pages) < 2:
            return pages[0] if pages else cls()
        names = (*_COLUMNS, "members", "details")
        return cls(**{name: np.concatenate([getattr(page, name) for page in pages]) for name in names})

    def encode(self) -> bytes:
        """An update reads the ids and members of most pages several times, so those get the faster codec."""
        stored = _Stored(
            ids=pack_steps(self.ids, "lz4"),
            versions=pack(self.versions, "zstd"),
            flags=pack(self.flags, "zstd"),
            lon=pack_steps(self.lon, "zstd"),
            lat=pack_steps(self.lat, "zstd"),
            sizes=pack(self.sizes, "zstd"),
            members=pack_steps(self.members, "lz4"),
            details=pack(msgspec.msgpack.encode(self.details[self.has(Flag.DETAILED)].tolist()), "zstd"),
        )
        return msgspec.msgpack.encode(stored)

    @classmethod
    def decode(cls, content: bytes, *, shapes: bool = True, details: bool = False) -> Self:
        """`shapes` are the positions or the members."""
        stored = _decode_stored(content)
        page = cls(
            ids=unpack_steps(stored.ids, np.int64),
            versions=unpack_array(stored.versions, np.int32),
            flags=unpack_array(stored.flags, np.uint8),
        )
        if shapes and type_of(int(page.ids[0])) == NODE:
            page.lon, page.lat = unpack_steps(stored.lon, np.int32), unpack_steps(stored.lat, np.int32)
        elif shapes:
            page.sizes, page.members = (
                unpack_array(stored.sizes, np.int32),
                unpack_steps(stored.members, np.int64),
            )
        if details:
            page.details = np.empty(len(page), object)
            page.details[page.has(Flag.DETAILED)] = objects(msgspec.msgpack.decode(unpack(stored.details)))
        return page
