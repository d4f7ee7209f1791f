"""A cell as pieces of plain words, and the words with which cells describe positions.

Plain words have their abbreviations as written, since "CT" is a state by itself and a court after a name.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from geolinker.names import rules
from geolinker.names.characters import fold_characters, lower
from geolinker.names.folding import fold, fold_lowered

Words = tuple[str, ...]

WORD_LISTS = rules.read_data(rules.DATA / "cells.toml")
_SEPARATOR = re.compile(r"[,;、،\n>›»|()\[\]]| [-–—] |(?<!\d)/|/(?!\d)")
_COUNTRY_BEFORE_POSTCODE = re.compile(r"\b[a-z]{1,3}-(?=\d{4,5}\b)")


def plain(text: str) -> str:
    return " ".join(fold_characters(lower(text)).split())


def listed(name: str) -> list[str]:
    return [plain(item) for item in rules.split_list(WORD_LISTS[name])]


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of these, which tries the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(set(words), key=lambda word: (-len(word), word))))})"


def plain_pieces(text: str) -> list[str]:
    """What stands between its commas, brackets and other separators."""
    pieces = _SEPARATOR.split(_COUNTRY_BEFORE_POSTCODE.sub("", lower(text)))
    return [words for piece in pieces if (words := " ".join(fold_characters(piece).split()))]


def is_separated(text: str) -> bool:
    return _SEPARATOR.search(text) is not None


def key_of(words: Words) -> str:
    return piece_key(" ".join(words))


@lru_cache(maxsize=4096)
def piece_key(lowered: str) -> str:
    """`fold_lowered` for a piece of a cell, which is read in several ways and recurs in other rows."""
    return fold_lowered(lowered)


def runs_of(words: Words) -> Iterator[Words]:
    """Every run of consecutive words."""
    return (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))


def is_ordinary_word(key: str) -> bool:
    return key in _ordinary_words() or key.removesuffix("s") in _ordinary_words()


@cache
def _ordinary_words() -> frozenset[str]:
    return frozenset(map(fold, rules.split_list(rules.read_data(rules.DATA / "ordinary.toml")["words"])))
