"""Adjectives that are made from a town's name by an ending: "Berliner", "Münchner"."""

from functools import lru_cache

from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.tagging.lexicon import shipped_lexicon

_CITY_RANK = 4
_LIKE_A_PLACE = 6  # on the scale of Lexicon.likeness, from 1 to 9


@lru_cache(20_000)
def town_of(word: str, language: Language) -> str | None:
    """Only of a city that the language speaks of, or "Lehrer" and "Keller" would have theirs."""
    lexicon = shipped_lexicon()
    for ending, plain in language.pairs("adjective_forms"):
        if word.endswith(ending) and world_rank(town := word.removesuffix(ending) + plain) >= _CITY_RANK:
            own, towns = (lexicon.frequency[f"{language.code} {form.lower()}"][0] for form in (word, town))
            if lexicon.likeness[f"{language.code} {town}"][0] >= _LIKE_A_PLACE and own <= towns:
                return town
    return None
