"""Postcodes among plain or folded words, by the shapes that countries give them."""

import re

from geolinker.names.cells import plain_pieces
from geolinker.names.folding import compact

_SHAPES = (
    r"\d{5} \d{3,4}",  # Brazil, and ZIP+4
    r"\d{4} \d{3}",  # Portugal
    r"\d{3} \d{2,4}",  # Sweden, Czechia, India and Japan
    r"\d{2} \d{3}",  # Poland
    r"\d{4} ?(?!el|la|le|de|st)[a-z]{2}(?= [a-z]{3})",  # the Netherlands, before the town
    r"\d{4,7}",
    r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z][a-z\d]",  # Britain and Canada
    r"(?!no|nr|fl|km)[a-z]{2}\d[a-z\d]?$",  # the first half of a British one
    r"[ac-fhknprtv-y]\d[\dw] ?(?!\d{4})[ac-fhknprtv-y\d]{4}",  # Ireland
    r"[a-z]\d{4}[a-z]{3}",  # Argentina
    r"ad[1-7]\d\d",  # Andorra
    r"cedex(?: \d\d?)?",  # which follows the town in France
)
_POSTCODE = re.compile(rf"\b(?:{'|'.join(_SHAPES)})\b")
_DUTCH = re.compile(r"[1-9]\d{3} ?(?:[A-Z]{2}|[a-z]{2})")  # but "8804 Au" names a village
_ZIP_PLUS_FOUR = re.compile(r"(?<=^\d{5}) \d{4}$")


def split_postcode(words: str) -> tuple[str, str]:
    """The key of the postcode, or else an empty one, and the other words."""
    found = _POSTCODE.search(words)
    if not found:
        return "", words
    return compact(_ZIP_PLUS_FOUR.sub("", found[0])), " ".join(_POSTCODE.sub("", words).split())


def is_only_a_postcode(cell: str) -> bool:
    return bool(_DUTCH.fullmatch(cell.strip()) or _POSTCODE.fullmatch(" ".join(plain_pieces(cell))))


def without_postcode(words: str) -> str:
    return split_postcode(words)[1]


def postcode_key(words: str) -> str:
    """Of words that are known to be a postcode."""
    return split_postcode(words)[0] or compact(words)
