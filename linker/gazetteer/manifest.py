"""What a gazetteer says of itself: its format, its sources and its contents."""

from typing import Literal

import msgspec

from geolinker.errors import GazetteerError
from geolinker.gazetteer.records import Box
from geolinker.names import indexing

FORMAT = 2

# A database has a layer of the user's own places, over a base layer: its extracts, or the built-in world.
LayerName = Literal["own", "base"]
LAYER_NAMES: tuple[LayerName, ...] = ("own", "base")


class Replication(msgspec.Struct, frozen=True):
    """Where an extract's diffs are published, and the last one that it holds."""

    url: str | None = None
    sequence: int | None = None
    timestamp: str | None = None  # ISO 8601


class SourceInfo(msgspec.Struct, frozen=True):
    """One ingested file. The gazetteer holds a copy of its data, so `location` need not exist any more."""

    location: str
    type: Literal["osm", "places", "world"]
    checksum: str  # SHA-256 of the file as it was ingested
    ingested: str  # ISO 8601
    replication: Replication = Replication()
    updated: str | None = None  # when changes were last applied
    name: str = ""  # by which it is replaced or removed

    @property
    def layer(self) -> LayerName:
        return "own" if self.type == "places" else "base"


class LayerInfo(msgspec.Struct, frozen=True, kw_only=True):
    generation: str
    places: int
    names: int
    kinds: dict[str, int]  # places by Kind.label, commonest first
    skipped: dict[str, int]  # named elements that are no place, and unusable addresses, by reason
    repaired: dict[str, int]  # elements whose geometry is not as mapped, by reason
    extent: Box | None
    addresses: int = 0  # elements with a street and a house number


class GazetteerInfo(LayerInfo, frozen=True):
    """The fields of a layer are here those of all layers together."""

    format: int
    name_rules: int  # the version of the rules that indexed the names
    built: str  # ISO 8601
    sources: list[SourceInfo]
    layers: dict[LayerName, LayerInfo] = {}

    @property
    def is_outdated(self) -> bool:
        """Whether it has to be built again from its sources before this release can search it."""
        return (self.format, self.name_rules) != (FORMAT, indexing.RULES_VERSION)


class _AnyFormat(msgspec.Struct):
    format: int


def encode_manifest(info: GazetteerInfo) -> str:
    return msgspec.json.encode(info).decode()


def decode_manifest(content: str, where: str) -> GazetteerInfo:
    try:
        found = msgspec.json.decode(content, type=_AnyFormat).format
        if found > FORMAT:
            raise GazetteerError(
                f"{where} was written by a newer release of geolinker (format {found}; this one reads"
                f" {FORMAT}). Upgrade geolinker."
            )
        return msgspec.json.decode(content, type=GazetteerInfo)
    except msgspec.DecodeError as error:
        raise GazetteerError(f"{where} is damaged: {error}") from error
