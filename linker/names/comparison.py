"""Judge whether a stored name that resembles a query can mean the same place.

Typos are forgiven. A different number, direction or kind is a different place.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact
from geolinker.names.generics import CONNECTORS, Sense, sense_of_word, split_generic, without_connector
from geolinker.names.readings import Form, Reading
from geolinker.names.vocabulary import ARTICLES, CONTRASTS

_NUMBERS = re.compile(r"\d+|(?<=\w )(?:[a-z]|i{2,3}|iv|vi{1,3}|ix)$")
_LONG_CONTRASTS = sorted((word for word in CONTRASTS if len(word) > 3), key=len, reverse=True)
_JOINED_CONTRAST = re.compile(
    rf"[{''.join(filter(UNSPACED.match, CONTRASTS))}]|(?<!\w)(?:{'|'.join(_LONG_CONTRASTS)})"
)
_MINOR_WORDS = CONNECTORS | ARTICLES
_LEAST_SIMILARITY = 0.7
_COMPASS = frozenset(CONTRASTS.values()) - {"old", "new", "great", "little"}  # these may only describe


class _Name(NamedTuple):
    whole: str
    core: str
    sense: Sense | None
    spaced_core: str


def _words(key: str) -> set[str]:
    return set(key.split()) - _MINOR_WORDS


@lru_cache(maxsize=32768)
def _analyse(key: str) -> _Name:
    core, sense = split_generic(key)
    return _Name(compact(key), compact(core), sense, core)


def compare(query: Reading, stored_key: str) -> Reading | None:
    """The query read as the stored name, or None if that is another place's name."""
    is_unspaced = not query.key.isascii() and UNSPACED.search(query.key) is not None
    reading = _trimmed(query, stored_key, is_unspaced) or _resembling(query, stored_key, is_unspaced)
    if reading is None or _NUMBERS.findall(query.key) != _NUMBERS.findall(stored_key):
        return None
    edits = reading.edits if reading.form == Form.MISSPELT else 2
    return None if _contrast(query.key, stored_key, edits, is_unspaced) else reading


def is_contradicted(key: str, stored_key: str) -> bool:
    """Whether the query has a number or a word such as "north" that the stored name does not."""
    (said, _), (_, stored) = _contrasts(key), _contrasts(stored_key)
    return _NUMBERS.findall(key) != _NUMBERS.findall(stored_key) or bool((said - stored) & _COMPASS)


def _trimmed(query: Reading, stored_key: str, is_unspaced: bool) -> Reading | None:
    """Where the stored name is the query with words before or after it, those should say where it is."""
    key, space = query.key, "" if is_unspaced else " "
    if stored_key.endswith(space + key):
        extra = stored_key[: -len(key)].strip()
    elif stored_key.startswith(f"{key} "):
        extra = without_connector(stored_key[len(key) :].split())
    else:
        return None
    if (
        len(extra) < 2
        or sense_of_word(extra)
        or _analyse(stored_key).sense not in (None, _analyse(key).sense)
    ):
        return None
    return query._replace(
        key=stored_key,
        form=Form.TRIMMED,
        qualifiers=(extra, *query.qualifiers[-1:]),
        coverage=_substance(key),
    )


def _resembling(query: Reading, stored_key: str, is_unspaced: bool) -> Reading | None:
    asked, stored = _analyse(query.key), _analyse(stored_key)
    if asked.whole == stored.whole:
        return None
    if " " in stored_key and _words(query.key) == _words(stored_key):
        return query._replace(key=stored_key, form=Form.REORDERED)
    one, other = asked.whole, stored.whole
    is_core = query.is_core
    if asked.sense and asked.sense is stored.sense:
        one, other = asked.core, stored.core
    elif asked.sense and stored.sense:
        if asked.core == stored.core or asked.sense.kinds.isdisjoint(
            stored.sense.kinds | stored.sense.loose_kinds
        ):
            return None
    elif not is_unspaced and OSA.distance(asked.core, stored.core) < OSA.distance(one, other):
        one, other, is_core = asked.core, stored.core, is_core or bool(asked.sense)
    if not one or not other or one == other:  # equal cores are the exact look-up's to judge
        return None

    edits, common = OSA.distance(one, other), LCSseq.similarity(one, other)
    similarity = 2 * common / (len(one) + len(other))
    if is_unspaced:
        form = _unspaced_form(one, other, common, edits, len(asked.whole))
    else:
        form = _spaced_form(asked, stored, edits, min(len(one), len(other)))
    if form is None or (form == Form.SIMILAR and similarity < _LEAST_SIMILARITY):
        return None
    edits += one[0] != other[0]  # a first letter is seldom mistyped
    return Reading(
        stored_key,
        form,
        query.cut,
        query.sense,
        is_core,
        query.qualifiers,
        _substance(one),
        edits,
        similarity,
    )


def _substance(text: str) -> float:
    """A likeness in a few letters may be chance."""
    return min(len(text), 12) / 12


def _contrast(key: str, other_key: str, edits: int, is_unspaced: bool) -> bool:
    """Whether one name says "north" or "upper" where the other does not."""
    (words, joined), (other_words, other_joined) = _contrasts(key), _contrasts(other_key)
    if is_unspaced or (joined and other_joined):
        return joined != other_joined
    return words != other_words and edits > 1  # one edit is a typo in the word itself


@lru_cache(maxsize=4096)
def _contrasts(key: str) -> tuple[set[str], set[str]]:
    """Those that are words of their own, and with them those that begin a word, as in "Northfield"."""
    words = {CONTRASTS[word] for word in key.split() if word in CONTRASTS}
    return words, words | {CONTRASTS[word] for word in _JOINED_CONTRAST.findall(key)}


def _unspaced_form(one: str, other: str, common: int, edits: int, whole_length: int) -> Form | None:
    if common == len(one) >= 2:
        return Form.SHORTENED
    if common == len(other) >= 2:
        return Form.LENGTHENED
    if edits == 1 and whole_length >= 4 and len(one) >= 3:
        return Form.MISSPELT
    return Form.SIMILAR if common >= 3 else None


def _spaced_form(asked: _Name, stored: _Name, edits: int, length: int) -> Form | None:
    words, stored_words = _words(asked.spaced_core), _words(stored.spaced_core)
    if len(words) > 1 and words == stored_words:
        return Form.REORDERED
    if edits <= (length >= 4) + (length >= 7) + (length >= 14):
        return Form.MISSPELT
    if words and words <= stored_words:
        return Form.SHORTENED
    if stored_words and stored_words < words:
        return Form.LENGTHENED
    return Form.SIMILAR if length >= 6 else None
