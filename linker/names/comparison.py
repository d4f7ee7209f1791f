"""Judge whether a stored name that resembles a query can mean the same place.

Typos are forgiven. A different number, direction or kind is a different place.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact
from geolinker.names.generics import CONNECTORS, Sense, split_generic
from geolinker.names.readings import Form, Reading
from geolinker.names.vocabulary import ARTICLES, CONTRASTS

_NUMBERS = re.compile(r"\d+|(?<=\w )(?:[a-z]|i{2,3}|iv|vi{1,3}|ix)$")
_JOINED_CONTRAST = re.compile(
    "|".join(
        word if UNSPACED.match(word) else rf"\b{word}"
        for word in sorted(CONTRASTS, key=len, reverse=True)
        if len(word) > 3 or UNSPACED.match(word)
    )
)
_MINOR_WORDS = CONNECTORS | ARTICLES
_LEAST_SIMILARITY = 0.7


class _Name(NamedTuple):
    whole: str
    core: str
    sense: Sense | None
    words: frozenset[str]
    numbers: list[str]
    contrasts: frozenset[str]  # as words of their own
    joined_contrasts: frozenset[str]  # as in "Northfield"


@lru_cache(maxsize=32768)
def _analyse(key: str) -> _Name:
    core, sense = split_generic(key)
    words = frozenset(core.split()) - _MINOR_WORDS
    contrasts = frozenset(CONTRASTS[word] for word in key.split() if word in CONTRASTS)
    joined = frozenset(CONTRASTS[word] for word in _JOINED_CONTRAST.findall(key))
    return _Name(compact(key), compact(core), sense, words, _NUMBERS.findall(key), contrasts, joined)


def compare(query: Reading, stored_key: str) -> Reading | None:
    """The query read as the stored name, or None if that is another place's name."""
    asked, stored = _analyse(query.key), _analyse(stored_key)
    if asked.whole == stored.whole or asked.numbers != stored.numbers:
        return None
    is_unspaced = not query.key.isascii() and UNSPACED.search(query.key) is not None
    one, other = asked.whole, stored.whole
    edits = OSA.distance(one, other)
    is_core = query.is_core
    if asked.sense and asked.sense is stored.sense:
        one, other = asked.core, stored.core
        edits = OSA.distance(one, other)
    elif asked.sense and stored.sense:
        if (
            asked.sense.kinds.isdisjoint(stored.sense.kinds | stored.sense.loose_kinds)
            or asked.core == stored.core
        ):
            return None
    elif (core_edits := OSA.distance(asked.core, stored.core)) < edits and not is_unspaced:
        one, other, edits, is_core = asked.core, stored.core, core_edits, is_core or bool(asked.sense)
    if not one or not other or _contrast(asked, stored, edits, is_unspaced):
        return None

    common = LCSseq.similarity(one, other)
    similarity = 2 * common / (len(one) + len(other))
    if is_unspaced:
        form = _unspaced_form(one, other, common, edits, len(asked.whole))
    else:
        form = _spaced_form(asked, stored, edits, min(len(one), len(other)))
    if form is None or (form == Form.SIMILAR and similarity < _LEAST_SIMILARITY):
        return None
    return Reading(
        stored_key, form, query.cut, query.sense, is_core, query.qualifiers,
        min(len(one), 12) / 12, edits if one[0] == other[0] else edits + 1, similarity,
    )  # fmt: skip


def _contrast(asked: _Name, stored: _Name, edits: int, is_unspaced: bool) -> bool:
    if is_unspaced:
        return asked.joined_contrasts != stored.joined_contrasts
    one, other = asked.contrasts | asked.joined_contrasts, stored.contrasts | stored.joined_contrasts
    if one and other:
        return one != other
    return asked.contrasts != stored.contrasts and edits > 1  # one edit is a typo in the word itself


def _unspaced_form(one: str, other: str, common: int, edits: int, whole_length: int) -> Form | None:
    if common == len(one) >= 2:
        return Form.SHORTENED
    if common == len(other) >= 2:
        return Form.LENGTHENED
    if edits == 1 and whole_length >= 4 and len(one) >= 3:
        return Form.MISSPELT
    return Form.SIMILAR if common >= 3 else None


def _spaced_form(asked: _Name, stored: _Name, edits: int, length: int) -> Form | None:
    if asked.words and asked.words == stored.words:
        return Form.REORDERED
    if edits <= (length >= 4) + (length >= 7) + (length >= 14):
        return Form.MISSPELT
    if asked.words and asked.words < stored.words:
        return Form.SHORTENED
    if stored.words and stored.words < asked.words:
        return Form.LENGTHENED
    return Form.SIMILAR if length >= 6 else None
