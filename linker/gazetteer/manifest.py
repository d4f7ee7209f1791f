"""What a gazetteer says of itself: its format, its sources and its contents."""

from typing import Literal

import msgspec

from geolinker.errors import GazetteerError
from geolinker.gazetteer.records import Box

FORMAT = 1


class Replication(msgspec.Struct, frozen=True):
    """Where an extract's diffs are published, and the last one that it holds."""

    url: str | None = None
    sequence: int | None = None
    timestamp: str | None = None  # ISO 8601


class SourceInfo(msgspec.Struct, frozen=True):
    """One ingested file. The gazetteer holds a copy of its data, so `location` need not exist any more."""

    location: str
    type: Literal["osm", "places"]
    checksum: str  # SHA-256 of the file as it was ingested
    ingested: str  # ISO 8601
    replication: Replication = Replication()
    updated: str | None = None  # when changes were last applied


class GazetteerInfo(msgspec.Struct, frozen=True):
    format: int
    name_rules: int  # the version of the rules that indexed the names
    generation: str
    built: str  # ISO 8601
    sources: list[SourceInfo]
    places: int
    names: int
    kinds: dict[str, int]  # places by Kind.label, commonest first
    skipped: dict[str, int]  # named elements that are no place, by reason
    repaired: dict[str, int]  # elements whose geometry is not as mapped, by reason
    extent: Box | None


class _AnyFormat(msgspec.Struct):
    format: int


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
