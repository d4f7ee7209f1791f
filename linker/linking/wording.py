"""What the words around a mention say about its place."""

import re
from functools import lru_cache

from geolinker.kinds import AREAS
from geolinker.mentions.languages.language import language_of
from geolinker.mentions.languages.noun_phrases import determiner
from geolinker.names.folding import fold
from geolinker.names.generics import Sense, sense_of_word
from geolinker.names.vocabulary import POSSESSIVES
from geolinker.names.words import KINDS_BY_PART

_REACH = 32
_KIND_BEFORE = re.compile(
    r"\b(\w+) (?:of|de|von|di) (?:the )?$|\b([A-Z]\w+|river|lake|canton|province|county) $"
)
_KIND_AFTER = re.compile(
    r" (?:is an? (?:[a-z]+ )??(\w+) (?:in|of|on|and|with)\b|(\w+))"
    r"|, an? (?:[a-z]+ )??(\w+) (?:in|of|on)\b|([県市町村区駅])"
)
_KINDS_THAT_FOLLOW = frozenset(
    {"province", "county", "parish", "district", "island", "station", "river", "lake"}
)
_WORD_BEFORE = re.compile(r"(\w+) $|(その|の)$")
HOSTS_OF_PARTS = list(dict.fromkeys(KINDS_BY_PART.values()))
_PARTS = tuple(KINDS_BY_PART)
_PART = re.compile(f"(?<![a-z])(?:{'|'.join(KINDS_BY_PART)})$")


def kind_beside(text: str, start: int, end: int) -> Sense | None:
    """The kind in "the town of X", "X County" or "X, a village in…". A "Vaduz hotel" is not called Vaduz."""
    before = text[max(start - _REACH, 0) : start]
    if before.endswith(" ") and (found := _KIND_BEFORE.search(before, before.rfind(" ", 0, -16) + 1)):
        sense = _sense_of(found[1] or found[2])
        # The "castle of Vaduz" is another place than Vaduz, as the "town of Vaduz" is not.
        if sense and (found[2] or sense.kinds <= AREAS) and found[1] != "capital":
            return sense
    if found := _KIND_AFTER.match(text, end, end + _REACH):
        word = found[found.lastindex or 0]
        sense = _sense_of(word)
        if sense and (not found[2] or sense.name in _KINDS_THAT_FOLLOW):
            return sense
    return None


@lru_cache(maxsize=4096)
def _sense_of(word: str) -> Sense | None:
    return sense_of_word(fold(word))


def definite_and_owned(text: str, start: int, end: int, code: str) -> tuple[bool, bool]:
    """Whether a nominal is definite ("the castle"), and whether it is something's own ("its garden")."""
    found = _WORD_BEFORE.search(text[max(start - 12, 0) : start])
    words = {text[start:end].partition(" ")[0].lower(), found[found.lastindex or 0].lower() if found else ""}
    language = language_of(code)
    is_definite = language.has_listed_nominals and determiner(text, start, end, language) == "definite"
    return is_definite or "the" in words, not words.isdisjoint(POSSESSIVES | {"s", "の"})


def part_named(key: str) -> int:
    """For a name that ends in a word for a part, its hosts' position in HOSTS_OF_PARTS from 1, and else 0."""
    found = _PART.search(key) if key.endswith(_PARTS) else None
    return HOSTS_OF_PARTS.index(KINDS_BY_PART[found[0]]) + 1 if found else 0
