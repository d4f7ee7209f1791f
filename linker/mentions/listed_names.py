"""Mentions in a language with no tagger: the gazetteer's names, where they are unlikely to be mere words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from geolinker.documents.kinds import Kind
from geolinker.documents.model import MentionType, Span
from geolinker.mentions.evidence import Evidence, Known, Renown, key_of
from geolinker.mentions.inflection import base_forms
from geolinker.mentions.selection import Found, best_set, name_type
from geolinker.mentions.tagger import Proposal
from geolinker.mentions.vocabulary import FUNCTION_WORDS
from geolinker.names.characters import HAN
from geolinker.names.generics import split_generic

_SYLLABLES = re.compile(f"[{HAN}가-힣]")
_UNSPACED = f"{HAN}가-힣\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # also Thai, Lao, Burmese and Khmer
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_VOWEL_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"(?:(?![{_UNSPACED}])[\w{_VOWEL_MARKS}])+")
_JOINER = re.compile(r"\.?\s+|[-'’]")
_MOST_WORDS = 6
_MOST_SYLLABLES = 9
_LETTERS_PER_SYLLABLE = 3
_SHORT_WORD, _LONG_WORD = 5, 9
_NEVER = Renown.FAMOUS + 1

# German gives every noun a capital. But a town takes no article, so "das Essen" is a meal.
_GERMAN = ("de", "lb")
_GERMAN_ARTICLE = re.compile(
    r"\b(?i:d(?:e[mnrs]|as|ie)|[kms]?ein(?:e[mnrs]?)?|zu[mr]|[ai]m|vom|beim)\s+(?:[a-zäöü]+e[mnrs]?\s+)?$"
)
_GERMAN_CUE_BEFORE = re.compile(
    r"\b(?i:in|nach|von|aus|bei|über|ab|bis|durch|um|nahe|zwischen|Richtung|Stadt|Gemeinde|Dorf)\s+"
    r"(?:[A-ZÄÖÜ][\w-]+(?:,|\sund|\soder)\s+)*[„‚»«\"]?\s*$"
)
_GERMAN_CUE_AFTER = re.compile(r"\s+(?:liegt|ist (?:eine?|die) (?:\w+ )?(?:\w*[Ss]tadt|Gemeinde|Dorf|Ort))\b")
_REACH = 60


class _Phrase(NamedTuple):
    start: int
    end: int
    words: list[str]  # none, in a script without spaces
    opens_sentence: bool


def listed_names(text: str, passages: Sequence[Span], language: str, evidence: Evidence) -> list[Found]:
    """The longest names, in order."""
    phrases = [phrase for span in passages for phrase in (*_phrases(text, *span), *_stretches(text, *span))]
    names = {text[phrase.start : phrase.end] for phrase in phrases}
    known = evidence.look_up(names)
    known |= {name: place for name, (_, place) in base_forms(names, language, evidence).items()}
    plain_words = {word for span in passages for word in _WORD.findall(text, *span) if word.islower()}
    plain_words |= FUNCTION_WORDS.get(language, frozenset())
    proposals = []
    for phrase in phrases:
        place = known.get(text[phrase.start : phrase.end])
        if place and place.renown >= _renown_needed(text, phrase, place, language, plain_words):
            label = name_type(min(place.kinds).place_class)
            proposals.append(Proposal(phrase.start, phrase.end, label, (phrase.end - phrase.start) ** 2, []))
    return [Found(start, end, cast(MentionType, label)) for start, end, label, *_ in best_set(proposals)]


def _phrases(text: str, start: int, end: int) -> Iterator[_Phrase]:
    """Runs of words that do not both begin and end in lower case."""
    words = list(_WORD.finditer(text, start, end))
    for index, first in enumerate(words):
        phrase: list[str] = []
        reached = first.start()
        for last in words[index : index + _MOST_WORDS]:
            if phrase and not _JOINER.fullmatch(text, reached, last.start()):
                break
            phrase, reached = [*phrase, last[0]], last.end()
            if not (first[0].islower() and last[0].islower()):
                yield _Phrase(first.start(), reached, phrase, index == 0)


def _stretches(text: str, start: int, end: int) -> Iterator[_Phrase]:
    for run in _UNSPACED_RUN.finditer(text, start, end):
        step = 1 if _SYLLABLES.match(run[0]) else _LETTERS_PER_SYLLABLE
        is_korean = "가" <= run[0][0] <= "힣"  # its words have a space before them, and particles after
        for opening in range(run.start(), run.start() + 1 if is_korean else run.end()):
            for closing in range(opening + step + 1, min(opening + step * _MOST_SYLLABLES, run.end()) + 1):
                yield _Phrase(opening, closing, [], False)


def _renown_needed(text: str, phrase: _Phrase, place: Known, language: str, plain_words: set[str]) -> int:
    """The more the words look like ordinary ones, the better known the place has to be."""
    name = text[phrase.start : phrase.end]
    key = key_of(name)
    core, sense = split_generic(key)
    if not core or name.isdigit():
        return _NEVER
    if not phrase.words:
        syllables = len(name) if _SYLLABLES.match(name) else len(name) // _LETTERS_PER_SYLLABLE
        return Renown.FAMOUS if syllables <= 2 else Renown.MINOR if sense or syllables > 3 else Renown.NOTED
    telling = [word for word in phrase.words if word.lower() not in plain_words and not word.isdigit()]
    if not telling or len(name) < 3:
        return _NEVER
    if len(phrase.words) == 1:
        return _renown_for_one_word(text, phrase, place, language, has_generic=sense is not None)
    if key in (key_of(phrase.words[0]), key_of(phrase.words[-1])):
        return _NEVER  # folding dropped an article, which is no part of the name
    capitals = sum(word[0].isupper() for word in telling)
    return Renown.BUSINESS if capitals > 1 else Renown.MINOR if sense else Renown.NOTED


def _renown_for_one_word(
    text: str, phrase: _Phrase, place: Known, language: str, *, has_generic: bool
) -> int:
    (word,) = phrase.words
    if word.lower() == word.upper():  # a script without capitals
        return Renown.FAMOUS
    if Kind.STREET in place.kinds and len(word) >= _LONG_WORD:
        return Renown.MINOR
    if language not in _GERMAN:
        return Renown.NOTED if phrase.opens_sentence and not has_generic else Renown.MINOR
    before = max(0, phrase.start - _REACH), phrase.start
    if _GERMAN_ARTICLE.search(text, *before):
        is_town = all(Kind.COUNTY <= kind <= Kind.LOCALITY for kind in place.kinds)
        return _NEVER if is_town or len(word) < _SHORT_WORD else Renown.NOTED
    is_cued = _GERMAN_CUE_BEFORE.search(text, *before) or _GERMAN_CUE_AFTER.match(text, phrase.end)
    return Renown.NOTED if is_cued else Renown.FAMOUS
