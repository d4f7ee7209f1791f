"""What the words around a nominal say of it."""

import re

from geolinker.mentions.languages.language import Determiner, Language
from geolinker.mentions.languages.nouns import singular

_REACH = 40  # characters before a nominal
_MOST_MODIFIERS = 3
_LONGEST_ATTACHED = 6  # characters of a determiner, in a script without spaces
_WORDS_BEFORE = re.compile(r"[\w-]+'(?!s\b)|[\w-]+|'s\b|\S")


def determiner(text: str, start: int, end: int, language: Language) -> Determiner:
    """The kind of determiner of a nominal, whether its span includes it or not."""
    before, determiners = text[max(0, start - _REACH) : start], language.determiners
    if not language.is_spaced:
        outside = (before[-size:] for size in range(_LONGEST_ATTACHED, 0, -1))
        inside = (text[start : start + size] for size in (3, 2, 1) if start + size < end)
        return next((determiners[word] for word in (*outside, *inside) if word in determiners), "bare")
    words = [
        *_WORDS_BEFORE.findall(before.lower().replace("’", "'"))[-_MOST_MODIFIERS - 1 :],
        text[start:end].partition(" ")[0].lower(),
    ]
    for word in reversed(words):
        if word in determiners or word == "'s":
            return determiners.get(word, "definite")
        if word in language.words("function_words") or not word[:1].isalnum():
            break
    return "bare"


def is_plural(words: str, language: Language) -> bool:
    head = words.rpartition(" ")[2].lower()
    return singular(head, language) != head


def is_generic(text: str, start: int, end: int, language: Language) -> bool:
    """Whether a nominal plainly means no place in particular: "any hotel", "temples are free", お寺巡り."""
    kind = determiner(text, start, end, language)
    is_bare_plural = kind == "bare" and is_plural(text[start:end], language)
    is_followed = kind != "pointing" and language.pattern("generic_after").match(text, end)
    return kind == "generic" or is_bare_plural or bool(is_followed)
