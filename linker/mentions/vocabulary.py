"""The words that bear on mentions and clusters: the package's language files, on top of the generic words."""

import re
from pathlib import Path
from typing import NamedTuple

from geolinker.documents.kinds import Kind
from geolinker.documents.model import PlaceClass
from geolinker.names import rules
from geolinker.names.generics import SENSES

DATA = Path(__file__).with_name("data")
_LANGUAGES = [rules.read_data(DATA / name) for name in ("en.toml", "ja.toml")]
_LONGEST_HEAD = 10  # characters, in Japanese


class Noun(NamedTuple):
    """A common noun for a place. Its `sense` is that of a generic word, or "anything" or "vehicle"."""

    sense: str
    kinds: frozenset[Kind]  # that it may refer to
    place_class: PlaceClass | None


def listed(key: str) -> list[str]:
    """The items of one list, from both languages."""
    return [item for language in _LANGUAGES for item in rules.split_list(language.get(key, ""))]


def any_of(words: list[str]) -> str:
    """A regular expression that prefers the longest of the words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def pattern(*path: str) -> re.Pattern[str]:
    """Matches what either language's regular expression of that name matches."""
    choices = []
    for table in _LANGUAGES:
        for key in path[:-1]:
            table = table[key]
        if path[-1] in table:
            choices.append(f"(?:{table[path[-1]]})")
    return re.compile("|".join(choices), re.VERBOSE)


def _noun(name: str) -> Noun:
    if name not in SENSES:
        return Noun(name, frozenset(Kind if name == "anything" else ()), None)
    sense = SENSES[name]
    return Noun(name, sense.kinds | sense.loose_kinds, min(sense.kinds).place_class)


def _read_nouns() -> dict[str, Noun]:
    own = [
        (sense, word)
        for language in _LANGUAGES
        for sense, words in language["nouns"].items()
        for word in rules.split_list(words)
    ]
    pairs = [*rules.grouped("attached"), *rules.grouped("generic"), *own]
    return {word: NOUN_OF_SENSE[sense] for sense, word in pairs}


NOUN_OF_SENSE = {name: _noun(name) for name in (*SENSES, "anything", "vehicle")}
NOUNS = _read_nouns()
FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in rules.read_data(DATA / "function-words.toml").items()
}


def singular(word: str) -> str:
    """A lower-case English noun without its plural ending, if that makes it a noun for a place."""
    if word.endswith("s"):
        for stem in (word[:-1], word[:-2], word[:-3] + "y"):
            if stem in NOUNS and (stem == word[:-1] or word.endswith("es")):
                return stem
    return word


def head_noun(words: str) -> Noun | None:
    """The noun for a place that a nominal ends with."""
    lower = words.lower()
    if lower.isascii() or " " in lower:
        *modifiers, head = re.split(r"[\s-]+", lower.partition(" of ")[0].strip())
        head = singular(head)
        return NOUNS.get(" ".join([*modifiers[-1:], head])) or NOUNS.get(head)
    endings = (lower[-length:] for length in range(_LONGEST_HEAD, 0, -1))
    return next((NOUNS[ending] for ending in endings if ending in NOUNS), None)
