"""Mentions that word lists can find, and what the words around a nominal say of it."""

import re
from collections.abc import Iterator
from typing import Literal, cast

from geolinker.documents.model import MentionType
from geolinker.mentions.language import JAPANESE_LETTER
from geolinker.mentions.selection import Found
from geolinker.mentions.vocabulary import FUNCTION_WORDS, NOUNS, listed, pattern, singular
from geolinker.names import rules
from geolinker.names.characters import HAN

Determiner = Literal["pointing", "definite", "indefinite", "generic", "bare"]

_KINDS_OF_DETERMINER: tuple[Determiner, ...] = ("pointing", "definite", "indefinite", "generic")
_DETERMINERS = {word: kind for kind in _KINDS_OF_DETERMINER for word in listed(kind)}
_REACH = 40  # characters before a nominal
_MOST_MODIFIERS = 3
_WORDS_BEFORE = re.compile(r"[\w-]+|['’]s\b|\S")


def _any_of(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_DEICTIC = pattern("deictic")
_GENERIC_AFTER = pattern("generic_after")
_NOUN_LETTER = f"[{HAN}ァ-ヺー]"
_NOT_HEADS = frozenset(listed("not_heads"))
_JAPANESE_HEAD = re.compile(
    f"(?:{_any_of([word for word in NOUNS if JAPANESE_LETTER.search(word) and word not in _NOT_HEADS])})"
    f"(?:(?!{_NOUN_LETTER}|[るっら])|(?={_any_of(listed('followers'))}))"
)
_JAPANESE_MODIFIER = re.compile(
    f"(?:(?:{_any_of(listed('leaders'))})+|[0-9０-９].)?([おご]?{_NOUN_LETTER}*)$"
)
_JAPANESE_DETERMINER = re.compile(f"(?:{_any_of([word for word in _DETERMINERS if not word.isascii()])})$")
_OPERATOR = re.compile(f"(?:{_any_of(['ＪＲ', *(short for short, _ in rules.table('operators'))])})$")
_LONGEST_MODIFIER = 8
_PRODUCTIVE = frozenset(listed("productive"))
_FALSE_NOUNS = tuple(listed("false_nouns"))


def deictics(text: str, start: int, end: int) -> Iterator[Found]:
    return (Found(*word.span(), "DEICTIC") for word in _DEICTIC.finditer(text, start, end))


def japanese_nominals(text: str, start: int, end: int) -> Iterator[Found]:
    """Compounds that end with a noun for a place or a vehicle."""
    for head in _JAPANESE_HEAD.finditer(text, start, end):
        modifier = _JAPANESE_MODIFIER.search(text, max(start, head.start() - _LONGEST_MODIFIER), head.start())
        first = modifier.start(1) if modifier else head.start()
        is_compound = text[first : head.start()] not in ("", *_DETERMINERS)
        is_other_word = is_compound and len(head[0]) == 1 and head[0] not in _PRODUCTIVE
        if not is_other_word and not text.endswith(_FALSE_NOUNS, first, head.end()):
            noun = NOUNS[head[0]]
            place = f"{noun.place_class}_NOM" if noun.place_class else "LOC_OR_FAC"
            yield Found(
                first, head.end(), cast(MentionType, "TRANS_NOM" if noun.sense == "vehicle" else place)
            )
        start = head.end()


def with_operators(text: str, found: list[Found]) -> list[Found]:
    """Stations with their railway's name: the corpora leave it out, but 近鉄奈良駅 is not 奈良駅."""
    extended: list[Found] = []
    for start, end, type in found:
        operator = text[end - 1] == "駅" and _OPERATOR.search(text, max(0, start - _LONGEST_MODIFIER), start)
        if operator and type == "FAC_NAME":
            start = operator.start()
            while extended and extended[-1].end > start:
                start = min(start, extended.pop().start)
        extended.append(Found(start, end, type))
    return extended


def determiner(text: str, start: int, end: int) -> Determiner:
    """The kind of determiner of a nominal, whether its span includes it or not."""
    before = text[max(0, start - _REACH) : start]
    if JAPANESE_LETTER.search(text, start, end):
        found = _JAPANESE_DETERMINER.search(before[-6:])
        inside = (text[start : start + size] for size in (3, 2, 1) if start + size < end)
        word = found[0] if found else next(filter(_DETERMINERS.__contains__, inside), "")
        return _DETERMINERS.get(word, "bare")
    words = [
        *_WORDS_BEFORE.findall(before.lower())[-_MOST_MODIFIERS - 1 :],
        text[start:end].partition(" ")[0].lower(),
    ]
    for word in reversed(words):
        if word in _DETERMINERS or word in ("'s", "’s"):
            return _DETERMINERS.get(word, "definite")
        if word in FUNCTION_WORDS["en"] or not word[:1].isalnum():
            break
    return "bare"


def is_plural(words: str) -> bool:
    head = words.rpartition(" ")[2].lower()
    return singular(head) != head


def is_generic(text: str, start: int, end: int) -> bool:
    """Whether a nominal plainly means no place in particular: "any hotel", "temples are free", お寺巡り."""
    kind = determiner(text, start, end)
    is_bare_plural = kind == "bare" and is_plural(text[start:end])
    return (
        kind == "generic" or is_bare_plural or (kind != "pointing" and bool(_GENERIC_AFTER.match(text, end)))
    )
