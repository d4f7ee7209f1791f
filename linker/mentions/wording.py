"""What the words around a nominal say of it."""

import re
from typing import Literal

from geolinker.mentions.language import JAPANESE_LETTER
from geolinker.mentions.vocabulary import FUNCTION_WORDS, any_of, listed, pattern, singular

Determiner = Literal["pointing", "definite", "indefinite", "generic", "bare"]

_KINDS_OF_DETERMINER: tuple[Determiner, ...] = ("pointing", "definite", "indefinite", "generic")
DETERMINERS = {word: kind for kind in _KINDS_OF_DETERMINER for word in listed(kind)}
_REACH = 40  # characters before a nominal
_MOST_MODIFIERS = 3
_WORDS_BEFORE = re.compile(r"[\w-]+|['’]s\b|\S")
_GENERIC_AFTER = pattern("generic_after")
_JAPANESE_DETERMINER = re.compile(f"(?:{any_of([word for word in DETERMINERS if not word.isascii()])})$")


def determiner(text: str, start: int, end: int) -> Determiner:
    """The kind of determiner of a nominal, whether its span includes it or not."""
    before = text[max(0, start - _REACH) : start]
    if JAPANESE_LETTER.search(text, start, end):
        found = _JAPANESE_DETERMINER.search(before[-6:])
        inside = (text[start : start + size] for size in (3, 2, 1) if start + size < end)
        word = found[0] if found else next(filter(DETERMINERS.__contains__, inside), "")
        return DETERMINERS.get(word, "bare")
    words = [
        *_WORDS_BEFORE.findall(before.lower())[-_MOST_MODIFIERS - 1 :],
        text[start:end].partition(" ")[0].lower(),
    ]
    for word in reversed(words):
        if word in DETERMINERS or word in ("'s", "’s"):
            return DETERMINERS.get(word, "definite")
        if word in FUNCTION_WORDS["en"] or not word[:1].isalnum():
            break
    return "bare"


def is_plural(words: str) -> bool:
    head = words.rpartition(" ")[2].lower()
    return singular(head) != head


def is_generic(text: str, start: int, end: int) -> bool:
    """Whether a nominal plainly means no place in particular: "any hotel", "temples are free", お寺巡り."""
    kind = determiner(text, start, end)
    is_bare_plural = kind == "bare" and is_plural(text[start:end])
    return (
        kind == "generic" or is_bare_plural or (kind != "pointing" and bool(_GENERIC_AFTER.match(text, end)))
    )
