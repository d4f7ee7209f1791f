"""The world's places in the form in which an ingest holds them."""

from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from geolinker.arrays import lengths_of, owners_of
from geolinker.gazetteer.schema import encode_runs
from geolinker.ingest.elements import ELEMENT, REFERENCE, Table
from geolinker.ingest.world.columns import other_countries, world_columns, world_references
from geolinker.ingest.world.places import WorldPlace
from geolinker.names.columns import TagTable

_decode_tags = msgspec.msgpack.Decoder(dict[str, str]).decode


class Sketch(msgspec.Struct, array_like=True, gc=False):
    """A WorldPlace that is described already.

    It is made of few objects, to pass quickly between processes.
    """

    url: str
    kind: int
    lat: float
    lon: float
    wkb: bytes | None
    divisions: tuple[str, ...]
    other_countries: tuple[str, ...]
    population: int
    has_point: bool
    has_state_code: bool
    references: tuple[int, ...]  # the ids of its pages and codes
    packed_columns: bytes
    packed_tags: bytes

    def tags(self) -> dict[str, str]:
        return _decode_tags(self.packed_tags)


def has_point(place: WorldPlace) -> bool:
    """Or else it is filed at its parent's."""
    return place.tags.get("source:position") != "parent"


def sketched(places: Sequence[WorldPlace]) -> list[Sketch]:
    tags = TagTable([place.tags for place in places])
    columns = world_columns(places, tags)
    references: list[tuple[int, ...]] = [()] * len(places)
    for key, row in world_references(places, tags).tolist():
        references[row] += (key,)
    sketches = [
        Sketch(
            url=place.url,
            kind=int(place.kind),
            lat=place.lat,
            lon=place.lon,
            wkb=place.wkb,
            divisions=tuple(place.divisions),
            other_countries=tuple(other_countries(place)),
            population=place.population,
            has_point=has_point(place),
            has_state_code="ISO3166-2" in place.tags,
            references=keys,
            packed_columns=packed,
            packed_tags=msgspec.msgpack.encode(place.tags),
        )
        for place, keys, packed in zip(
            places, references, encode_runs(columns, np.arange(len(places))), strict=True
        )
    ]
    return share_divisions(sketches)


def share_divisions(sketches: list[Sketch]) -> list[Sketch]:
    """Give neighbours one tuple between them, which saves a third of their memory."""
    chains: dict[tuple[str, ...], tuple[str, ...]] = {}
    for sketch in sketches:
        sketch.divisions = chains.setdefault(sketch.divisions, sketch.divisions)
    return sketches


def references_of(sketches: Sequence[Sketch]) -> Table:
    """Their elements are positions."""
    keys = [sketch.references for sketch in sketches]
    references = np.empty(sum(map(len, keys)), REFERENCE)
    references["id"], references["element"] = list(chain.from_iterable(keys)), owners_of(lengths_of(keys))
    return references


def columns_of(sketches: Sequence[Sketch]) -> Table:
    return np.frombuffer(bytearray().join([sketch.packed_columns for sketch in sketches]), ELEMENT)
