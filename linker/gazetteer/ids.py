"""Ids that derive from what they name, so that every build of the same data gives the same ones."""

import hashlib
import re
from typing import TypeVar

import numpy as np
import numpy.typing as npt

from geolinker.documents.urls import canonical_url, osm_url, source_of

Id = TypeVar("Id", int, npt.NDArray[np.int64])

# What an id names: an OSM element of each type, or else anything that is known by a hash of its text.
ID_TYPES = NODE, WAY, RELATION, HASHED = range(4)
OSM_TYPES = NODE, WAY, RELATION
TYPE_LETTERS = "nwr"
OSM_ID_LIMIT = 2**58
_HASHES = 2**61
_BRANCH = re.compile(r"#geolinker-([0-9]{1,19})$")


def element_id(element_type: int, osm_id: Id) -> Id:
    return osm_id * len(ID_TYPES) + element_type


def type_of(ids: Id) -> Id:
    return ids % len(ID_TYPES)


def element_url(element: int) -> str:
    osm_id, element_type = divmod(element, len(ID_TYPES))
    return osm_url(TYPE_LETTERS[element_type], osm_id)


def url_id(url: str) -> int:
    """The id of an OSM element's URL in any spelling, or else a hash of the URL."""
    url = canonical_url(url)
    if source_of(url) == "osm":
        type_name, _, digits = url.partition(".org/")[2].partition("/")
        if len(digits) < 20 and digits.lstrip("-").isdigit() and abs(int(digits)) < OSM_ID_LIMIT:
            return element_id(TYPE_LETTERS.index(type_name[0]), int(digits))
    return text_id(url)


def branch_url(url: str, place: int) -> str:
    """An address for one of the own places that share a web site."""
    return f"{url}#geolinker-{place}"


def branch_id(url: str) -> int | None:
    """The id in a `branch_url`."""
    found = _BRANCH.search(url)
    return int(found[1]) if found and int(found[1]) < _HASHES * len(ID_TYPES) else None


def code_id(code: str) -> int:
    """The id under which places with this ISO 3166 code are listed."""
    return text_id(f"ISO 3166 {code.strip().upper()}")


def text_id(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return element_id(HASHED, int.from_bytes(digest) % _HASHES)
