"""The keys under which a place is indexed."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from geolinker.documents.kinds import Kind
from geolinker.names.folding import fold


class IndexName(NamedTuple):
    """`key` is folded words; two keys are the same name if they are equal without their spaces."""

    key: str
    role: int  # Role: which tag it came from
    generic: int  # the sense of the generic word that was cut from the name, or 0 for a whole name
    spelling: int  # a 16-bit hash of the name before folding


def index_names(tags: Mapping[str, str], kind: Kind) -> list[IndexName]:
    """Each distinct key of a place with these tags, once."""
    names = {
        fold(name): name
        for key, value in tags.items()
        if key.partition(":")[0].endswith("name")
        for name in value.split(";")
    }
    return [IndexName(key, 0, 0, zlib.crc32(name.encode()) & 0xFFFF) for key, name in names.items() if key]
