"""Words such as "Russian", where they stand for the place and not for its food or its language."""

import re
from collections.abc import Iterator, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.detection.features import ACTORS
from geolinker.mentions.detection.found import (
    LISTED_CONFIDENCE,
    PLACE_NOMINALS,
    RULE_CONFIDENCE,
    Found,
    name_type_of,
    with_others,
)
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.adjectives import town_of
from geolinker.mentions.lookup.evidence import Evidence, Renown, key_of
from geolinker.mentions.tagging.network import PERSON
from geolinker.mentions.tagging.tagger import Proposal
from geolinker.names.vocabulary import homes_of, household_names

_REACH = 50  # characters before the word
_SURE = 0.5
_REST_OF_NAME = re.compile(r"(?P<longer>(?P<shorter> (?:and |& )?[A-Z]\w+)(?: [A-Z]\w+)?)")


def is_demonym(words: str, language: Language) -> bool:
    match = language.pattern("demonym").fullmatch(words)
    if not match or words in language.words("no_demonyms"):
        return False
    key = key_of(words)
    return bool(homes_of(key)) and key not in household_names()  # "Philippines" only looks like a plural


def demonyms(
    text: str, passages: Sequence[Span], language: Language, proposals: Sequence[Proposal]
) -> Iterator[Found]:
    """Those that are no language, no style, and no part of a person's or a firm's name."""
    actors = [p for p in proposals if p.label in ACTORS and p.probability > _SURE]
    in_names = {offset: actor for actor in actors for offset in range(actor.start, actor.end)}
    for passage in passages:
        for word in language.pattern("adjective").finditer(text, *passage):
            actor = in_names.get(word.start())
            if town_of(word[0], language) and not (actor and actor.label == PERSON):
                yield Found(*word.span(), "LOC_NAME", is_adjectival=True)
        for word in language.pattern("demonym").finditer(text, *passage):
            if not is_demonym(word[0], language):
                continue
            following = (word["following"] or "").lower()
            forms = {following, following.removesuffix("s")}
            is_public = not forms.isdisjoint(language.words("public_life"))
            actor = in_names.get(word.start())
            in_name = actor and (
                actor.end - actor.start > len(word[0]) or (actor.label == PERSON and not word["plural"])
            )
            is_noun = not following or following in language.words("function_words")
            before = max(passage[0], word.start() - _REACH), word.start()
            is_tongue = (
                is_noun and not word["plural"] and not language.pattern("before_people").search(text, *before)
            )
            is_tongue = is_tongue or bool(language.pattern("before_tongue").search(text, *before))
            if is_public or not (in_name or is_tongue or forms & language.words("culture")):
                confidence = RULE_CONFIDENCE if is_public or word["plural"] else LISTED_CONFIDENCE
                yield Found(*word.span(), "LOC_NAME", confidence, is_adjectival=True)


def names_opened_by_demonyms(
    text: str, passages: Sequence[Span], language: Language, evidence: Evidence | None
) -> Iterator[Found]:
    """Known names that only begin like one: "Turks and Caicos", "Spanish Fork". The longest first."""
    spans = [
        (word.start(), rest.end(group))
        for passage in passages
        for word in language.pattern("demonym").finditer(text, *passage)
        if (rest := _REST_OF_NAME.match(text, word.end(), passage[1])) and is_demonym(word[0], language)
        for group in ("longer", "shorter")
    ]
    known = evidence.look_up(text[start:end] for start, end in spans) if evidence and spans else {}
    for start, end in spans:
        if (name := known.get(text[start:end])) and name.renown >= Renown.MINOR:
            yield Found(start, end, name_type_of(name.kinds), LISTED_CONFIDENCE)


def with_demonyms(text: str, found: list[Found], adjectives: list[Found]) -> list[Found]:
    """A nominal gives up the one that begins it: "the Greek capital" is two mentions."""
    ends = {adjective.start: adjective.end for adjective in adjectives}
    trimmed = []
    for mention in found:
        rest = text[ends.get(mention.start, mention.end) : mention.end].lstrip(" -")
        is_shared = rest and mention.type in PLACE_NOMINALS
        trimmed.append(mention._replace(start=mention.end - len(rest)) if is_shared else mention)
    return with_others(trimmed, adjectives)
