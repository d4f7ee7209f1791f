"""The features of each proposed mention, which weights turn into probabilities."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from geolinker.documents.model import Span
from geolinker.mentions.languages.language import Language
from geolinker.mentions.languages.nouns import head_noun, nouns_of
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.lookup.knowledge import Name, recognise
from geolinker.mentions.odds import log_odds
from geolinker.mentions.ranks import COUNTRY_RANK, LARGE_CITY_RANK
from geolinker.mentions.tagging.lexicon import shipped_lexicon
from geolinker.mentions.tagging.network import NAME, ORGANISATION, PERSON
from geolinker.mentions.tagging.phrases import STRONGEST
from geolinker.mentions.tagging.tagger import Proposal

Features = dict[str, float]

OWN_ODDS, WORD_ODDS = "odds of the span", "odds of its words"
ACTORS = (PERSON, ORGANISATION)

_SURE = 0.5
_COMMONEST = 10  # on the scale of Lexicon.frequency
_SHORT = 3  # letters
_NEARBY = 300  # characters in which the text's use of capitals is judged
_CAPITAL_INSIDE = re.compile(r"[^\W\d_A-ZА-Я],? [A-ZА-Я][^\W\d_]")
_IN_LIST = re.compile(r",? [^\W\d]{1,3} |, |[、・]")
# A name that has a count, or looks like two names.
_ODD_NAME = re.compile(r"^\d+ |, | and |['’]s\s|[a-z] ?[-–] ?[A-Z]")


class Candidate(NamedTuple):
    """`name` is None for a nominal or a vehicle."""

    proposal: Proposal
    features: Features
    name: Name | None = None


def commonness(word: str, language: Language) -> float:
    """From 0 for a rare word to 1 for the language's commonest."""
    return shipped_lexicon().frequency(word.lower(), language.code) / _COMMONEST


def candidates_of(
    text: str,
    passages: Sequence[Span],
    language: Language,
    proposals: Sequence[Proposal],
    evidence: Evidence | None,
) -> list[Candidate]:
    places = [proposal for proposal in proposals if proposal.label == NAME]
    names = recognise({text[place.start : place.end] for place in places}, language, evidence)
    context = _Context(text, passages, language, proposals, names)
    others = [proposal for proposal in proposals if proposal.label not in (NAME, *ACTORS)]
    return [*map(context.name, places), *(_nominal(text, proposal, language) for proposal in others)]


def _nominal(text: str, proposal: Proposal, language: Language) -> Candidate:
    is_unlisted = proposal.label.endswith("NOM") and not head_noun(
        text[proposal.start : proposal.end], language
    )
    odds = log_odds(proposal.probability)
    return Candidate(
        proposal,
        {OWN_ODDS: odds, WORD_ODDS: odds, "nominal": 1, "nominal odds": odds, "unlisted noun": is_unlisted},
    )


def _mass(proposals: Iterable[Proposal]) -> dict[int, float]:
    """For each character, the probability that it is in one of these spans."""
    mass: dict[int, float] = defaultdict(float)
    for proposal in proposals:
        probability = proposal.probability
        for offset in range(proposal.start, proposal.end):
            mass[offset] += probability
    return mass


class _Context:
    """What a stretch of text says of its own words."""

    def __init__(
        self,
        text: str,
        passages: Sequence[Span],
        language: Language,
        proposals: Sequence[Proposal],
        names: dict[str, Name],
    ) -> None:
        self._text, self._language, self._names = text, language, names
        self._openings = {start for start, _ in passages}
        self._mass = {label: _mass(p for p in proposals if p.label == label) for label in (NAME, *ACTORS)}
        (opening, _), (_, closing) = passages[0], passages[-1]
        self._plain_words = set(text[opening:closing].split())
        # The starts and probabilities of each name's occurrences as a place, and its starts as an actor.
        self._as_place: dict[str, dict[int, float]] = defaultdict(dict)
        self._as_actor: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._sure_edges: set[int] = set()
        for proposal in proposals:
            start, end, label, probability = (
                proposal.start,
                proposal.end,
                proposal.label,
                proposal.probability,
            )
            words = text[start:end]
            if label == NAME:
                self._as_place[names[words].plain.lower()][start] = probability
                self._sure_edges.update((start, end) if probability > _SURE else ())
            elif label in ACTORS and probability > _SURE:
                for word in {words, *words.split()} if label == PERSON else [words]:
                    self._as_actor[label, word.lower()].add(start + words.index(word))
        self._totals = {name: sum(own.values()) for name, own in self._as_place.items()}
        self._sure_counts = {
            name: sum(p > _SURE for p in own.values()) for name, own in self._as_place.items()
        }

    def name(self, proposal: Proposal) -> Candidate:
        start, end = proposal.span
        words = self._text[start:end]
        name = self._names[words]
        place, person, firm = (max(mass.get(start, 0), mass.get(end - 1, 0)) for mass in self._mass.values())
        features = {
            "name": 1,
            f"name in {self._language.code}": 1,
            OWN_ODDS: log_odds(proposal.probability),
            WORD_ODDS: log_odds(place),
            "sure of its words": max(0, log_odds(place)),
            "like a person": person,
            "like a firm": firm,
            **self._fame(words, name, proposal),
            **self._spelling(words, start, end),
            **self._elsewhere(words, name, proposal),
        }
        return Candidate(proposal, features, name)

    def _fame(self, words: str, name: Name, proposal: Proposal) -> Features:
        is_phrase = " " in words or "-" in words
        return {
            "known": name.rank > 0,
            "rank": name.rank / STRONGEST,
            "famous": name.rank >= LARGE_CITY_RANK,
            "country": name.rank == COUNTRY_RANK,
            "known phrase": name.rank > 0 and is_phrase,
            "known, in a list": name.rank > 0 and self._is_listed(proposal),
            "inflected": name.plain != words,
            "odd": not name.rank and bool(_ODD_NAME.search(words)),
        }

    def _is_listed(self, proposal: Proposal) -> bool:
        start, end = proposal.span
        after = _IN_LIST.match(self._text, end)
        before = (at for at in range(max(0, start - len(", and ")), start) if at in self._sure_edges)
        return bool(after and after.end() in self._sure_edges) or any(
            _IN_LIST.fullmatch(self._text, at, start) for at in before
        )

    def _spelling(self, words: str, start: int, end: int) -> Features:
        language, lower = self._language, words.lower()
        common = commonness(words, language)
        has_capitals = words == lower != words.upper() and _CAPITAL_INSIDE.search(
            self._text, max(0, start - _NEARBY), end + _NEARBY
        )
        return {
            "common": common,
            "common, opening a sentence": common * (start in self._openings),
            "lower case among capitals": bool(has_capitals),
            "lower case throughout": words.islower() and not has_capitals,
            "also in lower case": words != lower and lower in self._plain_words,
            "short capitals": words.isupper() and len(words) <= _SHORT,
            "one letter": len(words) == 1,
            "bare noun": lower in nouns_of(language),
        }

    def _elsewhere(self, words: str, name: Name, proposal: Proposal) -> Features:
        key, here = name.plain.lower(), proposal.probability
        others = len(self._as_place[key]) - 1
        mean = (self._totals[key] - here) / others if others else 0
        as_person, as_firm = (self._as_actor.get((label, words.lower()), ()) for label in ACTORS)
        return {
            "repeated": others > 0,
            "a place elsewhere": self._sure_counts[key] > (here > _SURE),
            "its mean elsewhere": mean,
            "its mean elsewhere, above its own": max(0, mean - here),
            "a person elsewhere": len(as_person) > (proposal.start in as_person),
            "a firm elsewhere": len(as_firm) > (proposal.start in as_firm),
        }
