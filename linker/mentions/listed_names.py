"""Mentions in a language that has no tagger: the gazetteer's names, where they are unlikely to be mere words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from geolinker.documents.kinds import Kind
from geolinker.documents.model import MentionType, Span
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.evidence import Known, Renown, key_of, look_up
from geolinker.mentions.selection import Found, best_set
from geolinker.mentions.tagger import Proposal
from geolinker.mentions.vocabulary import FUNCTION_WORDS
from geolinker.names.characters import HAN
from geolinker.names.generics import split_generic

_UNSPACED = f"{HAN}가-힣\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # also Thai, Lao, Burmese and Khmer
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff])+")
_JOINER = re.compile(r"\.?\s+|[-'’]")
_MOST_WORDS = 6
_MOST_CHARACTERS = {"ideographs": 10, "letters": 24}
_CAPITALISE_NOUNS = ("de", "lb")
# A German town's name takes no article, so "das Essen" is a meal.
_GERMAN_ARTICLE = re.compile(r"\b(?:d(?:e[mnrs]|as|ie)|[kms]?ein(?:e[mnrs]?)?|zu[mr]|[aiv]o?m|beim)\s+(?:[a-zäöü]+\s+)?$", re.I)
_LONG_WORD = 9


class _Phrase(NamedTuple):
    start: int
    end: int
    words: list[str]  # none, in a script without spaces
    opens_sentence: bool


def listed_names(text: str, passages: Sequence[Span], language: str, gazetteer: Gazetteer) -> list[Found]:
    """The longest names, in order."""
    phrases = [phrase for passage in passages for phrase in _phrases(text, *passage)]
    known = look_up(gazetteer, {text[phrase.start : phrase.end] for phrase in phrases})
    plain_words = {word for passage in passages for word in _WORD.findall(text, *passage) if word.islower()}
    plain_words |= FUNCTION_WORDS.get(language, frozenset())
    proposals = []
    for phrase in phrases:
        name = text[phrase.start : phrase.end]
        if name in known and known[name].renown >= _renown_needed(text, phrase, known[name], language, plain_words):
            label = f"{min(known[name].kinds).place_class}_NAME"
            proposals.append(Proposal(phrase.start, phrase.end, label, len(name) ** 2, []))
    return [Found(chosen.start, chosen.end, cast(MentionType, chosen.label)) for chosen in best_set(proposals)]


def _phrases(text: str, start: int, end: int) -> Iterator[_Phrase]:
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
    for run in _UNSPACED_RUN.finditer(text, start, end):
        longest = _MOST_CHARACTERS["ideographs" if run[0] > "\u3000" else "letters"]
        is_korean = "가" <= run[0][0] <= "힣"  # its words have spaces before them, and particles after
        for opening in range(run.start(), run.start() + 1 if is_korean else run.end()):
            for closing in range(opening + 2, min(opening + longest, run.end()) + 1):
                yield _Phrase(opening, closing, [], False)


def _renown_needed(text: str, phrase: _Phrase, known: Known, language: str, plain_words: set[str]) -> int:
    never = Renown.FAMOUS + 1
    name = text[phrase.start : phrase.end]
    core, sense = split_generic(key_of(name))
    if not core or name.isdigit():
        return never
    if not phrase.words:
        length = len(name) if name > "\u3000" else len(name) // 3
        return never if length < 1 else Renown.FAMOUS if length <= 2 else Renown.MINOR if sense or length > 3 else Renown.NOTED
    telling = [word for word in phrase.words if word.lower() not in plain_words or (sense and word.istitle())]
    if len(phrase.words) > 1:
        if key_of(name) in (key_of(phrase.words[0]), key_of(phrase.words[-1])) or not telling:
            return never
        is_distinct = sum(not word.islower() and not word.isdigit() for word in telling) > 1
        return Renown.BUSINESS if is_distinct else Renown.MINOR if sense else Renown.NOTED
    if not telling or len(name) < 3:
        return never
    return _renown_for_one_word(text, phrase, known, language, has_generic=sense is not None)


def _renown_for_one_word(text: str, phrase: _Phrase, known: Known, language: str, *, has_generic: bool) -> int:
    (word,) = phrase.words
    is_street = Kind.STREET in known.kinds and len(word) >= _LONG_WORD
    if word.lower() == word.upper():  # a script without capitals
        return Renown.FAMOUS
    if is_street or (has_generic and language not in _CAPITALISE_NOUNS):
        return Renown.MINOR
    if language in _CAPITALISE_NOUNS:
        is_settlement = all(Kind.COUNTY <= kind <= Kind.LOCALITY for kind in known.kinds)
        if _GERMAN_ARTICLE.search(text, max(0, phrase.start - 30), phrase.start):
            return Renown.FAMOUS + 1 if is_settlement else Renown.FAMOUS if min(known.kinds).place_class == "FAC" else Renown.NOTED
        return Renown.NOTED
    return Renown.NOTED if phrase.opens_sentence else Renown.MINOR
