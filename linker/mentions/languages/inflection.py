"""The forms that an inflected name may have had: Helsingissä may be Helsinki."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from geolinker.mentions.languages.language import Language

_SHORTEST_STEM = 3
_MOST_MODIFIERS = 2


@lru_cache(maxsize=20_000)
def plain_forms(name: str, language: Language) -> tuple[str, ...]:
    """Guesses, most of which are no word. A list of names decides between them."""
    if not language.words("endings"):
        return ()
    *modifiers, last = name.split(" ")
    heads = [*_plain_heads(last, language), last]
    if len(modifiers) > _MOST_MODIFIERS:
        return ()
    forms = product(
        *([word, *_replaced(word, language.pairs("modifier_forms"))] for word in modifiers), heads
    )
    return tuple(form for form in dict.fromkeys(map(" ".join, forms)) if form != name)


def _plain_heads(word: str, language: Language) -> Iterator[str]:
    for length in range(len(word) - 1, _SHORTEST_STEM - 1, -1):
        if word[length:].lower() in language.words("endings"):
            stem = word[:length].rstrip(":'’")  # Finnish writes USA:ssa
            yield stem
            yield from _replaced(stem, language.pairs("stems"))


def _replaced(word: str, endings: list[list[str]]) -> list[str]:
    return [word.removesuffix(inflected) + plain for inflected, plain in endings if word.endswith(inflected)]
