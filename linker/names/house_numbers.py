"""The keys of house numbers, which are the same for "5 B" and "5b", or for "23-25" and "23/25"."""

import re
from functools import lru_cache

from geolinker.names.cells import plain

WIDEST_RANGE = 20  # "23-25" is two houses, while "300-3320" is a flat in one
_BETWEEN_DIGITS = re.compile(r"(?<=\d) (?=\d)")
_RANGE = re.compile(r"(\d{1,6}) ?[-–] ?(\d{1,6})")
_NUMBER = re.compile(r"(\d{1,6})(?![\d-])")


def number_key(words: str) -> str:
    return _BETWEEN_DIGITS.sub("-", words).replace(" ", "")


def value_of(key: str) -> int:
    """Its position along the street: 5 for "5b", and 0 where the key does not tell."""
    number = _NUMBER.match(key)
    return int(number[1]) if number else 0


@lru_cache(maxsize=2**14)
def keys_of_tag(tag: str) -> tuple[str, ...]:
    """The key of an `addr:housenumber` as a whole, and then of each number that it stands for."""
    parts = [part.strip() for part in re.split("[;,]", tag)]
    for first, last in [map(int, found.groups()) for part in parts if (found := _RANGE.fullmatch(part))]:
        if 0 < last - first <= WIDEST_RANGE:
            parts += map(str, range(first, last + 1, 1 if (last - first) % 2 else 2))
        elif last > first:
            parts.append(str(last))
    return tuple(filter(None, dict.fromkeys(number_key(plain(part)) for part in (tag, *parts))))
