"""Mentions that a language's word lists find."""

import re
from collections.abc import Iterator
from functools import cache
from typing import cast

from geolinker.documents.model import MentionType
from geolinker.mentions.detection.found import (
    PLACE_NAMES,
    PLACE_NOMINALS,
    RULE_CONFIDENCE,
    Found,
    with_confirmed,
)
from geolinker.mentions.languages.language import Language, any_of
from geolinker.mentions.languages.nouns import own_nouns
from geolinker.mentions.lookup.evidence import key_of
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.lookup.region_codes import region_code_after
from geolinker.mentions.ranks import (
    CITY_RANK,
)
from geolinker.names.splitting import is_part

_REACH = 40  # characters
_OWNED = re.compile(r"['’]s ((?:[a-z]+ )?[a-z]+)\b")


def deictics(text: str, start: int, end: int, language: Language) -> Iterator[Found]:
    return (Found(*word.span(), "DEICTIC") for word in language.pattern("deictic").finditer(text, start, end))


@cache
def _nominal(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    determiners = any_of(language.determiners).replace("'", "['’]")
    before = rf"\b(?i:{determiners})(?:(?<=['’])|\s+)(?:[a-zà-ÿ]{{4,}}\s+)?\Z"
    return re.compile(rf"(?:{any_of(own_nouns(language))})(?![\w-])"), re.compile(before)


def nominals(text: str, start: int, end: int, language: Language) -> Iterator[Found]:
    """The language's nouns for places, after a determiner and perhaps an adjective."""
    nouns, determiner = _nominal(language)
    for noun in nouns.finditer(text, start, end):
        if determiner.search(text, max(start, noun.start() - _REACH), noun.start()):
            place_class = own_nouns(language)[noun[0]].place_class
            yield Found(*noun.span(), cast(MentionType, f"{place_class}_NOM"))


def without_bare_nouns(text: str, found: list[Found], language: Language) -> list[Found]:
    """Where every noun has a capital, one after an article is no name: "am Hauptbahnhof"."""
    if not language.capitalises_nouns:
        return found
    bare = {
        noun.span
        for mention in found
        if text[mention.start : mention.end] in own_nouns(language)
        and world_rank(text[mention.start : mention.end]) < CITY_RANK  # "im schönen Münster"
        for noun in nominals(text, max(0, mention.start - _REACH), mention.end, language)
    }
    return [mention for mention in found if mention.span not in bare]


def owned_parts(text: str, found: list[Found]) -> Iterator[Found]:
    """The parts that follow their whole: "the cathedral's crypt"."""
    for whole in found:
        if whole.type in (*PLACE_NAMES, *PLACE_NOMINALS) and (owned := _OWNED.match(text, whole.end)):
            for words in (owned[1], owned[1].partition(" ")[0]):
                if is_part(key_of(words)):
                    yield Found(owned.start(1), owned.start(1) + len(words), "FAC_NOM")


def with_region_codes(text: str, found: list[Found], language: Language) -> list[Found]:
    """A code is a mention after a place's name, and not after a person's: "London, ON", "Pat Doe, MD"."""
    codes = [
        Found(code.start, code.end, "LOC_NAME", min(name.confidence, RULE_CONFIDENCE))
        for name in found
        if name.type in PLACE_NAMES and (code := region_code_after(text, name.end, language))
    ]
    starts = {code.start for code in codes}
    kept = [
        mention
        for mention in found
        if mention.start in starts or not _follows_person(text, mention, language)
    ]
    return sorted(with_confirmed(kept, codes))


def _follows_person(text: str, mention: Found, language: Language) -> bool:
    is_degree = text[mention.start : mention.end].replace(".", "") in language.words("degrees")
    return is_degree and text.endswith(", ", 0, mention.start)
