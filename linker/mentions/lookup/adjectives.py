"""Adjectives that are made from a town's name by an ending: "Berliner", "Münchner"."""

from functools import lru_cache

from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.ranks import (
    CITY_RANK,
)
from geolinker.mentions.tagging.lexicon import shipped_lexicon

_LIKE_A_PLACE = 6  # on the scale of a Likeness


@lru_cache(maxsize=20_000)
def town_of(word: str, language: Language) -> str | None:
    """Only of a city that the language speaks of, or "Lehrer" and "Keller" would have theirs."""
    lexicon = shipped_lexicon()
    for ending, plain in language.pairs("adjective_forms"):
        if word.endswith(ending) and world_rank(town := word.removesuffix(ending) + plain) >= CITY_RANK:
            own, towns = (lexicon.frequency(form.lower(), language.code) for form in (word, town))
            if lexicon.likeness(town, language.code).place >= _LIKE_A_PLACE and own <= towns:
                return town
    return None
