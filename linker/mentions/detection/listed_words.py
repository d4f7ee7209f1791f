"""Mentions that a language's word lists find, and the words that complete a mention."""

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
    name_type,
    with_others,
)
from geolinker.mentions.evidence import key_of
from geolinker.mentions.knowledge import world_rank
from geolinker.mentions.language import Language, any_of
from geolinker.mentions.nouns import own_nouns
from geolinker.mentions.qualifiers import region_code_after
from geolinker.names.splitting import is_part

_REACH = 40  # characters
_TOWN_RANK = 3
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


def with_endings(text: str, found: list[Found], language: Language) -> list[Found]:
    """Names with the generic word that follows in lower case: "Voss station" is one mention."""
    joined: list[Found] = []
    for mention in found:
        name = joined[-1] if joined and joined[-1].type == "LOC_NAME" else None
        is_ending = text[mention.start : mention.end] in language.words("name_endings")
        if name and is_ending and text[name.end : mention.start] == " ":
            joined[-1] = name._replace(end=mention.end, type=name_type(mention.type.partition("_")[0]))
        else:
            joined.append(mention)
    return joined


def with_beginnings(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Names with the generic word before them, which the corpora leave out: "Schloss Vaduz"."""
    reached = 0
    for mention in found:
        *_, word, _ = "", *text[max(reached, mention.start - _REACH) : mention.start].split(" ")
        if (
            mention.type in PLACE_NAMES
            and word in language.words("name_beginnings")
            and text[mention.start - 1] == " "
        ):
            mention = mention._replace(start=mention.start - len(word) - 1, type="FAC_NAME")
        yield mention
        reached = mention.end


def taken_apart(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Two known names that the tagger took for one: "Melbourne-Devonport", "China's Hunan"."""
    for mention in found:
        joint = mention.type == "LOC_NAME" and language.pattern("joint").search(
            text, mention.start, mention.end
        )
        if joint and not world_rank(text[mention.start : mention.end]):
            halves = [mention._replace(end=joint.start()), mention._replace(start=joint.end())]
            if all(world_rank(text[half.start : half.end]) >= _TOWN_RANK for half in halves):
                yield from halves
                continue
        yield mention


def with_descriptions(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    """Nominals with the adjectives that may be their name in translation: "the old wooden bridge"."""
    reached = 0
    for mention in found:
        before = max(reached, mention.start - _REACH), mention.start
        described = mention.type in PLACE_NOMINALS and language.pattern("description").search(text, *before)
        yield mention._replace(start=described.start(1)) if described else mention
        reached = mention.end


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
        Found(*code.span(1), "LOC_NAME", min(name.confidence, RULE_CONFIDENCE))
        for name in found
        if name.type in PLACE_NAMES and (code := region_code_after(text, name.end, language))
    ]
    starts = {code.start for code in codes}
    kept = [
        mention
        for mention in found
        if mention.start in starts or not _follows_person(text, mention, language)
    ]
    return sorted(with_others(kept, codes))


def _follows_person(text: str, mention: Found, language: Language) -> bool:
    is_degree = text[mention.start : mention.end].replace(".", "") in language.words("degrees")
    return is_degree and text.endswith(", ", 0, mention.start)
