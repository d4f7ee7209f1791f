"""Judge whether a stored name that resembles a query can mean the same place.

Typos are forgiven. A different number, direction or kind is a different place.
"""

import re
from bisect import bisect_right
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import OSA, LCSseq

from geolinker.names import characters
from geolinker.names.generics import CONNECTORS, Sense, sense_of_word, split_generic, without_connector
from geolinker.names.readings import Form, Reading
from geolinker.names.vocabulary import ARTICLES, CONTRASTS

_NUMBERS = re.compile(r"\d+|(?<=\w )(?:[a-z]|i{2,3}|iv|vi{1,3}|ix)$")
_SHORTEST_PREFIX = 4  # letters of a contrast that may begin a longer word
_PREFIXES = sorted((word for word in CONTRASTS if len(word) >= _SHORTEST_PREFIX), key=len, reverse=True)
_PREFIX_STARTS = frozenset(word[:_SHORTEST_PREFIX] for word in _PREFIXES)
_UNSPACED_CONTRASTS = frozenset(filter(characters.is_unspaced, CONTRASTS))
_MINOR_WORDS = CONNECTORS | ARTICLES
_LEAST_SIMILARITY = 0.7
_CONVINCING_LETTERS = 12
_LETTERS_FOR_EACH_TYPO = (4, 7, 14)  # a name needs so many for a first, a second and a third to be forgiven
_SHORTEST_SIMILAR = 6
_FEWEST_SHARED = 2  # characters of an unspaced name, for it to be a part of another
_COMPASS = frozenset(CONTRASTS.values()) - {"old", "new", "great", "little"}  # these may only describe


class _Name(Struct, frozen=True, gc=False):
    """A key, taken apart. `whole` and `core` have no spaces."""

    key: str
    whole: str
    core: str
    sense: Sense | None
    core_key: str
    is_unspaced: bool


class _Marks(Struct, frozen=True, gc=False):
    """What tells a name from its near namesakes."""

    numbers: list[str]
    contrasts: set[str]  # that are words of their own
    joined_contrasts: set[str]  # with those that begin a word, as in "Northfield"


@lru_cache(maxsize=256)
def _words(key: str) -> set[str]:
    """But for minor ones."""
    return set(key.split()) - _MINOR_WORDS


@lru_cache(maxsize=8192)
def _analyse(key: str) -> _Name:
    core, sense = split_generic(key)
    return _Name(key, key.replace(" ", ""), core.replace(" ", ""), sense, core, characters.is_unspaced(key))


def compare(query: Reading, stored_key: str) -> Reading | None:
    """The query read as the stored name, or None if that is another place's name."""
    asked = _analyse(query.key)
    # Most unspaced names that resemble each other have only a generic word in common.
    if asked.is_unspaced and LCSseq.similarity(asked.core, stored_key) < min(len(asked.core), _FEWEST_SHARED):
        return None
    stored = _analyse(stored_key)
    reading = (asked.key in stored_key and _trimmed(query, asked, stored)) or _resembling(
        query, asked, stored
    )
    if reading is None:
        return None
    said, meant = _marks(query.key), _marks(stored_key)
    if said.numbers != meant.numbers:
        return None
    # One name says "north" or "upper" where the other does not.
    if asked.is_unspaced or (said.joined_contrasts and meant.joined_contrasts):
        return reading if said.joined_contrasts == meant.joined_contrasts else None
    is_typo_in_the_word = reading.form == Form.MISSPELT and reading.edits <= 1
    return reading if said.contrasts == meant.contrasts or is_typo_in_the_word else None


def is_contradicted(key: str, stored_key: str) -> bool:
    """Whether the query has a number or a word such as "north" that the stored name does not."""
    said, meant = _marks(key), _marks(stored_key)
    return said.numbers != meant.numbers or bool((said.contrasts - meant.joined_contrasts) & _COMPASS)


def _trimmed(query: Reading, asked: _Name, stored: _Name) -> Reading | None:
    """Where the stored name is the query with words before or after it, those should say where it is."""
    key, stored_key, space = asked.key, stored.key, "" if asked.is_unspaced else " "
    if stored_key.endswith(space + key):
        extra = stored_key[: -len(key)].strip()
    elif stored_key.startswith(f"{key} "):
        extra = without_connector(stored_key[len(key) :].split())
    else:
        return None
    if len(extra) < 2 or sense_of_word(extra) or stored.sense not in (None, asked.sense):
        return None
    return replace(
        query,
        key=stored_key,
        form=Form.TRIMMED,
        qualifiers=(extra, *query.qualifiers[-1:]),
        coverage=_substance(key),
    )


def _resembling(query: Reading, asked: _Name, stored: _Name) -> Reading | None:
    if asked.whole == stored.whole:
        return None
    if " " in stored.key and _words(asked.key) == _words(stored.key):
        return replace(query, key=stored.key, form=Form.REORDERED)
    one, other = asked.whole, stored.whole
    is_core = query.is_core
    if asked.sense and asked.sense is stored.sense:
        one, other = asked.core, stored.core
    elif asked.sense and stored.sense:
        if asked.core == stored.core or asked.sense.kinds.isdisjoint(
            stored.sense.kinds | stored.sense.loose_kinds
        ):
            return None
    elif (
        (asked.sense or stored.sense)
        and not asked.is_unspaced
        and OSA.distance(asked.core, stored.core) < OSA.distance(one, other)
    ):
        one, other, is_core = asked.core, stored.core, is_core or bool(asked.sense)
    if not one or not other or one == other:  # equal cores are the exact look-up's to judge
        return None

    edits, common = OSA.distance(one, other), LCSseq.similarity(one, other)
    similarity = 2 * common / (len(one) + len(other))
    if asked.is_unspaced:
        form = _unspaced_form(one, other, common, edits, len(asked.whole))
    else:
        form = _spaced_form(asked, stored, edits, min(len(one), len(other)))
    if form is None or (form == Form.SIMILAR and similarity < _LEAST_SIMILARITY):
        return None
    edits += one[0] != other[0]  # a first letter is seldom mistyped
    return replace(
        query,
        key=stored.key,
        form=form,
        is_core=is_core,
        coverage=_substance(one),
        edits=edits,
        similarity=similarity,
    )


def _substance(text: str) -> float:
    """A likeness in a few letters may be chance."""
    return min(len(text) / _CONVINCING_LETTERS, 1)


@lru_cache(maxsize=4096)
def _marks(key: str) -> _Marks:
    contrasts, joined = set(), set()
    for word in key.split():
        if word in CONTRASTS:
            contrasts.add(CONTRASTS[word])
        elif word[:_SHORTEST_PREFIX] in _PREFIX_STARTS and (
            prefix := next(filter(word.startswith, _PREFIXES), "")
        ):
            joined.add(CONTRASTS[prefix])
    if not key.isascii():
        joined.update(map(CONTRASTS.__getitem__, _UNSPACED_CONTRASTS.intersection(key)))
    return _Marks([] if key.isalpha() else _NUMBERS.findall(key), contrasts, contrasts | joined)


def _unspaced_form(one: str, other: str, common: int, edits: int, whole_length: int) -> Form | None:
    if common == len(one) >= _FEWEST_SHARED:
        return Form.SHORTENED
    if common == len(other) >= _FEWEST_SHARED:
        return Form.LENGTHENED
    if edits == 1 and whole_length >= 4 and len(one) >= 3:
        return Form.MISSPELT
    return Form.SIMILAR if common >= 3 else None


def _spaced_form(asked: _Name, stored: _Name, edits: int, length: int) -> Form | None:
    words, stored_words = _words(asked.core_key), _words(stored.core_key)
    if len(words) > 1 and words == stored_words:
        return Form.REORDERED
    if edits <= bisect_right(_LETTERS_FOR_EACH_TYPO, length):
        return Form.MISSPELT
    if words and words <= stored_words:
        return Form.SHORTENED
    if stored_words and stored_words < words:
        return Form.LENGTHENED
    return Form.SIMILAR if length >= _SHORTEST_SIMILAR else None
