"""Ids that derive from what they name, so that every build of the same data gives the same ones."""

import hashlib

from geolinker.documents.urls import canonical_url, osm_url, source_of

NODE, WAY, RELATION, OWN = range(4)  # the two low bits of an id
TYPE_LETTERS = "nwr"
_LARGEST_OSM_ID = 2**58


def element_id(element_type: int, osm_id: int) -> int:
    return osm_id * 4 + element_type


def element_url(element: int) -> str:
    return osm_url(TYPE_LETTERS[element % 4], element // 4)


def url_id(url: str) -> int:
    """The id of an OSM element's URL in any spelling, or else a hash of the URL."""
    url = canonical_url(url)
    if source_of(url) == "osm":
        type_name, _, digits = url.partition(".org/")[2].partition("/")
        if len(digits) < 20 and abs(int(digits)) < _LARGEST_OSM_ID:
            return element_id(TYPE_LETTERS.index(type_name[0]), int(digits))
    return text_id(url)


def code_id(code: str) -> int:
    """The id under which places with this ISO 3166 code are listed."""
    return text_id(f"ISO 3166 {code.strip().upper()}")


def text_id(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return element_id(OWN, int.from_bytes(digest) >> 3)
