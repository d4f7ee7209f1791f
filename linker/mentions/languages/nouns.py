"""Common nouns for places: each language's own, on top of the generic words of names."""

import re
from functools import cache
from typing import NamedTuple

from geolinker.documents.model import PlaceClass
from geolinker.kinds import Kind
from geolinker.mentions.languages.language import Language
from geolinker.names import rules
from geolinker.names.characters import UNSPACED
from geolinker.names.generics import SENSES

_LONGEST_HEAD = 10  # characters, in a script without spaces
_WORD_BREAK = re.compile(r"[\s-]+")


class Noun(NamedTuple):
    """A common noun for a place. Its `sense` is that of a generic word, or "anything" or "vehicle"."""

    sense: str
    kinds: frozenset[Kind]  # that it may refer to
    place_class: PlaceClass | None


def _noun(name: str) -> Noun:
    if name not in SENSES:
        return Noun(name, frozenset(Kind if name == "anything" else ()), None)
    sense = SENSES[name]
    return Noun(name, sense.kinds | sense.loose_kinds, sense.main_kind.place_class)


NOUN_OF_SENSE = {name: _noun(name) for name in (*SENSES, "anything", "vehicle")}


@cache
def own_nouns(language: Language) -> dict[str, Noun]:
    """As the language's file writes them."""
    senses = language.table("nouns").items()
    return {word: NOUN_OF_SENSE[sense] for sense, words in senses for word in rules.split_list(words)}


@cache
def nouns_of(language: Language) -> dict[str, Noun]:
    """In lower case. Every language's generic words are among them, since names are borrowed with theirs."""
    generic = [*rules.grouped("attached"), *rules.grouped("generic")]
    nouns = {word: NOUN_OF_SENSE[sense] for sense, word in generic} | own_nouns(language)
    if language.capitalises_nouns:
        return {word.lower(): noun for word, noun in nouns.items()}
    return nouns  # a capitalised one, such as "See", is then never met


def singular(word: str, language: Language) -> str:
    """A lower-case noun without its plural in -s, if that makes it a noun for a place."""
    if word.endswith("s"):
        for stem in (word[:-1], word[:-2], word[:-3] + "y"):
            if stem in nouns_of(language) and (stem == word[:-1] or word.endswith("es")):
                return stem
    return word


def head_noun(words: str, language: Language) -> Noun | None:
    """The noun for a place that a nominal ends with."""
    lower, nouns = words.lower(), nouns_of(language)
    if " " not in lower and UNSPACED.search(lower):
        endings = (lower[-length:] for length in range(_LONGEST_HEAD, 0, -1))
        return next((nouns[ending] for ending in endings if ending in nouns), None)
    *modifiers, head = _WORD_BREAK.split(lower.partition(" of ")[0].strip())
    head = singular(head, language)
    return nouns.get(lower) or nouns.get(" ".join([*modifiers[-1:], head])) or nouns.get(head)
