"""Places whose name only qualifies something else: "Kentucky State Police", #HoustonFlood.

The corpora leave most of these unmarked, so the tagger passes over them.
"""

import re
from collections.abc import Iterator, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.detection.features import commonness
from geolinker.mentions.detection.found import LISTED_CONFIDENCE, Found
from geolinker.mentions.detection.people import full_names, words_of_full_names
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.knowledge import is_everyday_word, world_rank
from geolinker.mentions.ranks import (
    COUNTRY_RANK,
    LARGE_CITY_RANK,
    SMALL_TOWN_RANK,
)
from geolinker.mentions.tagging.network import ORGANISATION
from geolinker.mentions.tagging.tagger import Proposal

_CAPITALISED = r"[A-Z](?:\.[A-Z]\.|[\w-]+)"
_RUN = re.compile(rf"\b{_CAPITALISED}(?: {_CAPITALISED}){{0,6}}")
_OWNER = re.compile(rf"\b({_RUN.pattern})['’]s? (?=({_RUN.pattern}|[a-z]+))")
_HASHTAG_OPENING = re.compile(r"#([A-Z][a-z]{3,})(?=[A-Z][a-z])")
_WORD = re.compile(r"\S+")
_MOST_WORDS = 3
_RARE = 0.2  # on the scale of `commonness`
_LIKELY_PERSON, _LIKELY_FIRM, _SURE_PLACE = 0.5, 0.4, 0.8
_REACH = 20  # characters before a name
_CONFIDENCE = 0.7  # an estimate


def modifying_places(
    text: str,
    passages: Sequence[Span],
    language: Language,
    proposals: Sequence[Proposal],
    found: Sequence[Found],
) -> Iterator[Found]:
    """Known names that open a hashtag, precede a word for a public body, or are sure places elsewhere."""
    bodies = language.words("bodies")
    if not bodies:
        return
    sure = {
        text[m.start : m.end].lower() for m in found if m.type == "LOC_NAME" and m.confidence > _SURE_PLACE
    }
    people = full_names(text, proposals, _LIKELY_PERSON)
    surnames = {text[p.start : p.end].split()[-1] for p in people}
    in_people = {offset for p in people for offset in range(p.start, p.end)}
    for tag in (tag for passage in passages for tag in _HASHTAG_OPENING.finditer(text, *passage)):
        if world_rank(tag[1]) >= LARGE_CITY_RANK:
            yield Found(*tag.span(), "LOC_NAME", _CONFIDENCE)
    for run in (run for passage in passages for run in _RUN.finditer(text, *passage)):
        words = list(_WORD.finditer(text, *run.span()))
        last_body = max((at for at, word in enumerate(words) if word[0] in bodies), default=0)
        for first, word in enumerate(words):
            for last in reversed(range(first, min(first + _MOST_WORDS, len(words)))):
                name = text[word.start() : words[last].end()]
                is_place = name.lower() in sure or (last < last_body and _is_plainly_a_place(name, language))
                if is_place and word.start() not in in_people and name not in surnames and world_rank(name):
                    yield Found(word.start(), words[last].end(), "LOC_NAME", _CONFIDENCE)


def owning_places(
    text: str, passages: Sequence[Span], language: Language, proposals: Sequence[Proposal]
) -> Iterator[Found]:
    """Well-known names that own a public body, though people have them too: "Jordan's Public Security"."""
    bodies = language.words("bodies")
    if not bodies:
        return
    personal = words_of_full_names(text, proposals, _LIKELY_PERSON)
    for match in (match for passage in passages for match in _OWNER.finditer(text, *passage)):
        name, owned = match[1], match[2].split()
        rank = 0 if name in personal else world_rank(name)
        is_national = rank == COUNTRY_RANK and owned[0].lower() in language.words("public_life")
        if is_national or (rank >= LARGE_CITY_RANK and not bodies.isdisjoint(owned)):
            yield Found(*match.span(1), "LOC_NAME", LISTED_CONFIDENCE)


def cities_taken_for_teams(text: str, language: Language, proposals: Sequence[Proposal]) -> Iterator[Found]:
    """In news, "Liverpool" is so often a club that the tagger doubts "shipped at Liverpool"."""
    firms = (p.span for p in proposals if p.label == ORGANISATION and p.probability > _LIKELY_FIRM)
    for start, end in firms:
        if (
            world_rank(name := text[start:end]) >= LARGE_CITY_RANK
            and name.istitle()
            and not is_everyday_word(name)
            and language.pattern("before_place").search(text, max(0, start - _REACH), start)
        ):
            yield Found(start, end, "LOC_NAME", _CONFIDENCE)


def _is_plainly_a_place(name: str, language: Language) -> bool:
    if is_everyday_word(name):
        return False
    is_rare = " " not in name and commonness(name, language) <= _RARE
    return world_rank(name) >= (SMALL_TOWN_RANK if is_rare else LARGE_CITY_RANK)
