"""The house numbers of all streets of one name, and how a row of ADDRESS holds them."""

import zlib
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from geolinker.arrays import Floats, Indexes, Records, is_first, positions_in
from geolinker.gazetteer.ids import text_id
from geolinker.names.cells import plain
from geolinker.names.folding import compact, fold
from geolinker.names.house_numbers import value_of
from geolinker.names.postcodes import postcode_key

Key = TypeVar("Key", bound=Hashable)

STEPS_PER_DEGREE = 10**7  # as in OpenStreetMap
# A HouseNumber, as it is stored.
HOUSE = np.dtype(
    [
        ("element", "<i8"),
        ("lat", "<i4"),
        ("lon", "<i4"),
        ("value", "<u4"),  # see `house_numbers.value_of`
        ("number", "<u4"),  # a position in `Houses.numbers`
        ("label", "<u4"),  # a position in `Houses.labels`
        ("radius_m", "<u2"),
        ("is_further", "?"),  # these two are as in HouseNumber
        ("is_tenant", "?"),
    ]
)
_AS_THEY_ARE = ("is_further", "is_tenant", "element", "lat", "lon", "radius_m")
_FAST_COMPRESSION = 1
_POSTAL_AREA = 2  # the first characters of a postcode, which neighbours share


class Label(NamedTuple):
    """What the houses of one stretch share, as their tags have it."""

    street: str
    postcode: str
    town: str


class HouseNumber(NamedTuple):
    """One number of one element. Of those with the same address, the one that sorts first is the answer."""

    is_further: bool  # it is not the first of a range or a list, which another house may have as its own
    is_tenant: bool  # a shop or an office, and not the building or its door
    element: int
    key: str
    label: Label
    lat: int  # these two are in steps of a degree
    lon: int
    radius_m: int


class _Row(msgspec.Struct, array_like=True):
    numbers: list[str]
    labels: list[Label]
    columns: list[bytes]  # the fields of HOUSE, which compress better apart


_decode_row = msgspec.msgpack.Decoder(_Row).decode


def street_id(key: str) -> int:
    return text_id(compact(key))


def _numbered(values: Iterable[Key]) -> dict[Key, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


class Houses:
    def __init__(self, records: Records, numbers: list[str], labels: list[Label]) -> None:
        self.records, self.numbers, self.labels = records, numbers, labels

    def __len__(self) -> int:
        return len(self.records)

    @classmethod
    def of(cls, numbers: Iterable[HouseNumber]) -> "Houses":
        """Of at least one."""
        columns = dict(zip(HouseNumber._fields, zip(*sorted(numbers), strict=True), strict=True))
        keys, labels = _numbered(columns["key"]), _numbered(columns["label"])
        records = np.empty(len(columns["key"]), HOUSE)
        for field in _AS_THEY_ARE:
            records[field] = columns[field]
        records["number"] = list(map(keys.__getitem__, columns["key"]))
        records["label"] = list(map(labels.__getitem__, columns["label"]))
        records["value"] = np.array(list(map(value_of, keys)))[records["number"]]
        return cls(records, list(keys), list(labels))

    def without(self, elements: Indexes) -> list[HouseNumber]:
        """The numbers of all but these elements, whose ids are sorted."""
        records = self.records[~positions_in(elements, self.records["element"])[0]]
        columns = {field: records[field].tolist() for field in _AS_THEY_ARE}
        columns["key"] = map(self.numbers.__getitem__, records["number"].tolist())
        columns["label"] = map(self.labels.__getitem__, records["label"].tolist())
        return list(map(HouseNumber, *(columns[field] for field in HouseNumber._fields)))

    def encode(self) -> bytes:
        columns = [self.records[field].tobytes() for field in HOUSE.names or ()]
        row = msgspec.msgpack.encode(_Row(self.numbers, self.labels, columns))
        return zlib.compress(row, _FAST_COMPRESSION)

    @classmethod
    def decode(cls, content: bytes) -> "Houses":
        row = _decode_row(zlib.decompress(content))
        records = np.zeros(len(row.columns[0]) // HOUSE[0].itemsize, HOUSE)
        for field, column in zip(HOUSE.names or (), row.columns, strict=False):
            records[field] = np.frombuffer(column, HOUSE[field])
        return cls(records, row.numbers, row.labels)

    @classmethod
    def join(cls, layers: Sequence["Houses"]) -> "Houses":
        """An element that is in several layers is taken from the first."""
        if len(layers) == 1:
            return layers[0]
        numbers = _numbered(key for layer in layers for key in layer.numbers)
        records, labels = np.empty(0, HOUSE), list[Label]()
        for layer in layers:
            new = layer.records[~np.isin(layer.records["element"], records["element"])]
            new["number"] = np.array([numbers[key] for key in layer.numbers])[new["number"]]
            new["label"] += len(labels)
            records, labels = np.concatenate([records, new]), labels + layer.labels
        return cls(records, list(numbers), labels)

    @cached_property
    def lat(self) -> Floats:
        return np.asarray(self.records["lat"] / STEPS_PER_DEGREE)

    @cached_property
    def lon(self) -> Floats:
        return np.asarray(self.records["lon"] / STEPS_PER_DEGREE)

    @cached_property
    def towns(self) -> list[str]:
        """The compact key of each label's town, or an empty one."""
        return [compact(fold(label.town)) for label in self.labels]

    @cached_property
    def postcodes(self) -> list[str]:
        return [postcode_key(plain(label.postcode)) for label in self.labels]

    def numbered(self, key: str) -> Indexes:
        return self._by_number.get(key, np.empty(0, np.int64))

    def not_in_other_towns(self, rows: Indexes, towns: set[str]) -> Indexes:
        """Where the street is in one of these towns, leave out the houses that are tagged with another."""
        if towns.isdisjoint(self._all_towns):
            return rows
        tagged = map(self.towns.__getitem__, self.records["label"][rows].tolist())
        return np.asarray(rows[np.array([not town or town in towns for town in tagged], bool)])

    def in_towns(self, rows: Indexes, towns: set[str]) -> Indexes:
        """Those that are tagged with one of these towns, or all if none is."""
        is_there = np.array([bool(town) and town in towns for town in self.towns])[
            self.records["label"][rows]
        ]
        return np.asarray(rows[is_there]) if is_there.any() else rows

    def is_far_from(self, rows: Indexes, postcode: str) -> bool:
        """Whether these houses' postcodes are all of other areas than this one."""
        areas = {self.postcodes[label][:_POSTAL_AREA] for label in self.records["label"][rows].tolist()} - {
            ""
        }
        return bool(postcode and areas) and postcode[:_POSTAL_AREA] not in areas

    @cached_property
    def _all_towns(self) -> set[str]:
        return set(self.towns)

    @cached_property
    def _by_number(self) -> dict[str, Indexes]:
        order = np.argsort(self.records["number"], kind="stable")
        numbers = self.records["number"][order]
        starts = np.flatnonzero(is_first(numbers)).tolist()
        return {
            self.numbers[numbers[start]]: order[start:end]
            for start, end in zip(starts, [*starts[1:], len(order)], strict=True)
        }
