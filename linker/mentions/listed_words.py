"""Mentions that word lists can find: deictics, Japanese nominals, and the words that complete a name."""

import re
from collections.abc import Iterator
from typing import cast

from geolinker.documents.model import MentionType
from geolinker.mentions.evidence import Evidence, Renown
from geolinker.mentions.language import JAPANESE_LETTER
from geolinker.mentions.selection import PLACE_NOMINALS, Found, name_type
from geolinker.mentions.vocabulary import NOUNS, any_of, listed, pattern
from geolinker.mentions.wording import DETERMINERS
from geolinker.names import rules
from geolinker.names.characters import HAN

_DEICTIC = pattern("deictic")
_NOUN_LETTER = f"[{HAN}ァ-ヺー]"
_NOT_HEADS = frozenset(listed("not_heads"))
_JAPANESE_HEAD = re.compile(
    f"(?:{any_of([word for word in NOUNS if JAPANESE_LETTER.search(word) and word not in _NOT_HEADS])})"
    f"(?:(?!{_NOUN_LETTER}|[るっらりれ])|(?={any_of(listed('followers'))}))"
)
_JAPANESE_MODIFIER = re.compile(f"(?:(?:{any_of(listed('leaders'))})+|[0-9０-９].)?([おご]?{_NOUN_LETTER}*)$")
_OPERATOR = re.compile(f"(?:{any_of(['ＪＲ', *(short for short, _ in rules.table('operators'))])})$")
_LONGEST_MODIFIER = 8
_NAME_ENDINGS = frozenset(listed("name_endings"))
_PRODUCTIVE = frozenset(listed("productive"))
_FALSE_NOUNS = tuple(listed("false_nouns"))


def deictics(text: str, start: int, end: int) -> Iterator[Found]:
    return (Found(*word.span(), "DEICTIC") for word in _DEICTIC.finditer(text, start, end))


def japanese_nominals(text: str, start: int, end: int) -> Iterator[Found]:
    """Compounds that end with a noun for a place or a vehicle."""
    for head in _JAPANESE_HEAD.finditer(text, start, end):
        modifier = _JAPANESE_MODIFIER.search(text, max(start, head.start() - _LONGEST_MODIFIER), head.start())
        first = modifier.start(1) if modifier else head.start()
        is_compound = text[first : head.start()] not in ("", *DETERMINERS)
        is_other_word = is_compound and len(head[0]) == 1 and head[0] not in _PRODUCTIVE
        if not is_other_word and not text.endswith(_FALSE_NOUNS, first, head.end()):
            noun = NOUNS[head[0]]
            place = f"{noun.place_class}_NOM" if noun.place_class else "LOC_OR_FAC"
            yield Found(
                first, head.end(), cast(MentionType, "TRANS_NOM" if noun.sense == "vehicle" else place)
            )
        start = head.end()


def with_known_compounds(text: str, nominals: list[Found], evidence: Evidence) -> Iterator[Found]:
    """A compound that the tagger passed over is a name after all, if the gazetteer has it: 天龍寺."""
    words = (text[start:end] for start, end, _ in nominals)
    known = evidence.look_up(word for word in words if len(word) > 2 and word.lstrip("おご") not in NOUNS)
    for start, end, type in nominals:
        place = known.get(text[start:end])
        if place and place.renown >= Renown.MINOR and type in PLACE_NOMINALS:
            type = name_type(min(place.kinds).place_class)
        yield Found(start, end, type)


def with_endings(text: str, found: list[Found]) -> list[Found]:
    """English names with the generic word that follows in lower case: "Voss station" is one mention."""
    joined: list[Found] = []
    for start, end, type in found:
        name = joined[-1] if joined and joined[-1].type == "LOC_NAME" else None
        if name and text[name.end : start] == " " and text[start:end] in _NAME_ENDINGS:
            joined[-1] = Found(name.start, end, name_type(type.partition("_")[0]))
        else:
            joined.append(Found(start, end, type))
    return joined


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
