"""The world's places in the form in which an ingest holds them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import msgspec
import numpy as np

from geolinker.arrays import Indexes, Mask, in_runs, joined, lengths_of, objects, owners_of, take
from geolinker.ingest.elements import ELEMENT, REFERENCE, Table
from geolinker.ingest.world.columns import other_countries, world_columns, world_references
from geolinker.ingest.world.places import WorldPlace
from geolinker.names.columns import Objects, TagTable, numbered

# `number` gives the order of the places in the world's file.
FACT = np.dtype([("number", "i8"), ("population", "i8"), ("has_point", "?"), ("has_state_code", "?")])
_TABLES = {"columns": ELEMENT, "facts": FACT}
_OBJECTS: dict[str, Any] = {
    "urls": list[str],
    "wkbs": list[bytes | None],
    "divisions": list[tuple[str, ...]],
    "other_countries": list[tuple[str, ...]],
    "references": list[tuple[int, ...]],
    "packed_tags": list[bytes],
}
LAYOUT = repr(([dtype.descr for dtype in _TABLES.values()], _OBJECTS))  # of what `encode` gives
_decode_parts = msgspec.msgpack.Decoder(tuple[list[bytearray], list[tuple[msgspec.Raw, bytes]]]).decode
_decode_tags = msgspec.msgpack.Decoder(dict[str, str]).decode


@dataclass
class Sketches:
    """WorldPlaces that are described already, as parallel arrays."""

    columns: Table  # of ELEMENT
    facts: Table
    urls: Objects
    wkbs: Objects
    divisions: Objects
    other_countries: Objects
    references: Objects  # the ids of each one's pages and codes
    packed_tags: Objects

    @classmethod
    def of(cls, places: Sequence[WorldPlace] = (), numbers: Indexes | Sequence[int] = ()) -> Self:
        tags = TagTable([place.tags for place in places])
        facts = np.empty(len(places), FACT)
        facts["number"], facts["population"] = numbers, [place.population for place in places]
        facts["has_point"], facts["has_state_code"] = list(map(has_point, places)), tags.has("ISO3166-2")
        references = world_references(places, tags)
        keys = references["id"][references["element"].argsort(kind="stable")].tolist()
        return cls(
            columns=world_columns(places, tags),
            facts=facts,
            urls=objects([place.url for place in places]),
            wkbs=objects([place.wkb for place in places]),
            divisions=objects([tuple(place.divisions) for place in places]),
            other_countries=objects([tuple(other_countries(place)) for place in places]),
            references=objects(
                in_runs(tuple(keys), np.bincount(references["element"], minlength=len(places)))
            ),
            packed_tags=objects(list(map(msgspec.msgpack.encode, tags.places))),
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) < 2:
            return parts[0] if parts else cls.of()
        tables: Iterator[Any] = (
            joined([getattr(part, name) for part in parts], dtype) for name, dtype in _TABLES.items()
        )
        return cls(*tables, *(np.concatenate([getattr(part, name) for part in parts]) for name in _OBJECTS))

    def __len__(self) -> int:
        return len(self.facts)

    def take(self, rows: Indexes | Mask) -> Self:
        tables: Iterator[Any] = (take(getattr(self, name), rows) for name in _TABLES)
        return type(self)(*tables, *(getattr(self, name)[rows] for name in _OBJECTS))

    def in_order(self) -> Self:
        """Each once, as the file has them."""
        numbers = self.facts["number"]
        return (
            self
            if (numbers[1:] > numbers[:-1]).all()
            else self.take(np.unique(numbers, return_index=True)[1])
        )

    def tags(self, row: int) -> dict[str, str]:
        return _decode_tags(self.packed_tags[row])

    def reference_table(self) -> Table:
        """Its elements are rows."""
        keys = self.references.tolist()
        table = np.empty(sum(map(len, keys)), REFERENCE)
        table["id"], table["element"] = list(chain.from_iterable(keys)), owners_of(lengths_of(keys))
        return table

    def encode(self) -> bytes:
        """Neighbours have much in common, which is stored and decoded once."""
        shared = (numbered(getattr(self, name).tolist()) for name in _OBJECTS)
        tables = [getattr(self, name).tobytes() for name in _TABLES]
        return msgspec.msgpack.encode(
            [tables, [(values, which.astype("<i4").tobytes()) for values, which in shared]]
        )

    @classmethod
    def decode(cls, content: bytes) -> Self:
        (columns, facts), shared = _decode_parts(content)
        return cls(
            np.frombuffer(columns, ELEMENT),
            np.frombuffer(facts, FACT),
            *(
                objects(msgspec.msgpack.decode(values, type=value_type))[np.frombuffer(which, "<i4")]
                for (values, which), value_type in zip(shared, _OBJECTS.values(), strict=True)
            ),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self.decode, (self.encode(),)


def has_point(place: WorldPlace) -> bool:
    """Or else it is filed at its parent's."""
    return place.tags.get("source:position") != "parent"
