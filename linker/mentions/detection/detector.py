"""Find a document's mentions, with whichever tagger suits each sentence."""

import threading
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import add
from typing import NamedTuple

from geolinker.documents.model import Document, Mention, Span
from geolinker.mentions.detection import conventions, japanese, listed_words, nearby, uncovered
from geolinker.mentions.detection.boundaries import with_mended_boundaries
from geolinker.mentions.detection.coordination import conjuncts
from geolinker.mentions.detection.demonyms import (
    demonyms,
    is_demonym,
    names_opened_by_demonyms,
    with_demonyms,
)
from geolinker.mentions.detection.doubtful import doubtful_names
from geolinker.mentions.detection.features import candidates_of
from geolinker.mentions.detection.found import (
    PLACE_NAMES,
    PLACE_NOMINALS,
    RULE_CONFIDENCE,
    Found,
    in_the_gaps,
    name_type,
    with_confirmed,
    with_others,
)
from geolinker.mentions.detection.modifiers import cities_taken_for_teams, modifying_places, owning_places
from geolinker.mentions.detection.people import People
from geolinker.mentions.detection.plausibility import plausible
from geolinker.mentions.detection.selection import Weights, select, shipped_weights
from geolinker.mentions.detection.with_article import with_articled_names
from geolinker.mentions.languages.guessing import language_of_passage
from geolinker.mentions.languages.language import Language
from geolinker.mentions.languages.noun_phrases import is_generic
from geolinker.mentions.languages.nouns import head_noun
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.tagging.entities import place_type
from geolinker.mentions.tagging.outside import OutsideTagger
from geolinker.mentions.tagging.prose import as_prose
from geolinker.mentions.tagging.tagger import Proposal, Tagger, passages_of, shipped_tagger, tagger_name

_SECTION = 50_000  # characters that are weighed together, so that memory stays flat in a long text
_DECIMALS = 3


class Findings(NamedTuple):
    mentions: list[Mention]
    doubtful: list[Mention]  # see doubtful.py


def sections_of(document: Document, text: str, code: str | None) -> Iterator[tuple[Language, list[Span]]]:
    """The passages that are read together: those of one language in one stretch of the text."""
    for _, section in groupby(passages_of(document), lambda passage: passage[0] // _SECTION):
        by_language: dict[Language, list[Span]] = {}
        for start, end in section:
            by_language.setdefault(language_of_passage(text[start:end], code), []).append((start, end))
        yield from by_language.items()


class Detector:
    """`model` names a tagger of the user's. `taggers` and `weights` replace shipped ones, by name."""

    def __init__(
        self,
        evidence: Evidence | None,
        model: str | None = None,
        taggers: Mapping[str, Tagger] | None = None,
        weights: Mapping[str, Weights] | None = None,
    ) -> None:
        self._evidence = evidence
        self._outside = OutsideTagger(model) if model else None
        self._taggers = dict(taggers or {})
        self._weights = weights or shipped_weights()
        self._loading = threading.Lock()

    def mentions(self, document: Document, code: str | None) -> list[Mention]:
        """In order, and without overlaps. `code` is the document's language."""
        return self.findings(document, code).mentions

    def findings(self, document: Document, code: str | None) -> Findings:
        written = document.text or ""
        text = as_prose(written)
        found: list[Found] = []
        doubtful: list[Found] = []
        for language, passages in sections_of(document, text, code):
            if code and not language.tagger and not self._outside:
                uncovered.say_once(code)
            sure, unsure = self._find(text, passages, language)
            found += _with_generic_marked(text, sure, language)
            doubtful += unsure
        return Findings(_as_mentions(written, found), _as_mentions(written, doubtful))

    def _find(self, text: str, passages: list[Span], language: Language) -> tuple[list[Found], list[Found]]:
        """The mentions, and the doubtful names between them."""
        proposals = self._propose(text, passages, language)
        candidates = candidates_of(text, passages, language, proposals, self._evidence)
        weights = self._weights[tagger_name(language)]
        people = People(text, passages, candidates, language)
        doubts = [people.doubt(*candidate.proposal.span) for candidate in candidates]
        support = list(map(add, nearby.local_support(text, candidates, language), doubts))
        found = select(text, language, candidates, support, weights)
        if self._outside:  # most models know only names, so the other mentions are still found here
            others = [mention for mention in found if mention.type not in PLACE_NAMES]
            found = with_others(self._from_outside(self._outside, text, passages, language), others)
        elif not language.tagger:
            return uncovered.safe_names(text, passages, language, found, self._evidence), []
        else:
            chosen = {mention.span for mention in found}
            found = self._as_people_write(text, passages, language, proposals, found)
            # No rule may bring back a person: one "in Florence" does not make every Florence the city.
            found = [one for one in found if one.span in chosen or not people.doubt(*one.span)]
        if language is japanese.JAPANESE:
            found = self._with_japanese_words(text, passages, found)
        elif language.has_listed_nominals:
            found = with_others(
                found, (n for span in passages for n in listed_words.nominals(text, *span, language))
            )
        found = with_others(
            found, (word for span in passages for word in listed_words.deictics(text, *span, language))
        )
        if self._outside or not language.is_spaced:
            return found, []
        impersonal = [candidate for candidate, doubt in zip(candidates, doubts, strict=True) if not doubt]
        return found, list(in_the_gaps(found, doubtful_names(text, impersonal, proposals, language, weights)))

    def _propose(self, text: str, passages: list[Span], language: Language) -> list[Proposal]:
        name = tagger_name(language)
        if name not in self._taggers:
            with self._loading:
                self._taggers[name] = shipped_tagger(name)
        proposals = list(self._taggers[name].propose(text, passages, language))
        if self._evidence and self._evidence.has_local_places:
            proposals += nearby.overlooked(text, passages, proposals, self._evidence)
        return plausible(text, language, proposals)

    def _as_people_write(
        self,
        text: str,
        passages: list[Span],
        language: Language,
        proposals: list[Proposal],
        found: list[Found],
    ) -> list[Found]:
        """Rules for what the corpora lack, or mark otherwise than people would."""
        found = with_mended_boundaries(text, found, language)
        found = listed_words.without_bare_nouns(text, found, language)
        if self._evidence and self._evidence.has_local_places:
            found = list(nearby.with_whole_names(text, found, self._evidence))
        if language.is_spaced:
            found = with_confirmed(found, conventions.by_position(text, passages, language, self._evidence))
            found = with_articled_names(text, passages, language, self._evidence, found)
            found = with_confirmed(found, conventions.acronyms(text, passages, language))
            found = with_confirmed(found, owning_places(text, passages, language, proposals))
            found = with_confirmed(found, cities_taken_for_teams(text, language, proposals))
        found = listed_words.with_region_codes(text, found, language)
        found = [mention for mention in found if not is_demonym(text[mention.start : mention.end], language)]
        found = with_confirmed(found, names_opened_by_demonyms(text, passages, language, self._evidence))
        coordinated = [
            Found(start, end, name_type((noun and noun.place_class) or "LOC"), RULE_CONFIDENCE)
            for span in passages
            for start, end, name in conjuncts(text, *span, language, self._evidence)
            for noun in [head_noun(name, language)]
        ]
        found = list(in_the_gaps([], [*coordinated, *found]))  # of two that overlap, the conjunct stays
        found = with_others(found, listed_words.owned_parts(text, found))
        found = with_others(found, modifying_places(text, passages, language, proposals, found))
        return with_demonyms(text, found, list(demonyms(text, passages, language, proposals)))

    def _with_japanese_words(self, text: str, passages: list[Span], found: list[Found]) -> list[Found]:
        nominals = [word for span in passages for word in japanese.japanese_nominals(text, *span)]
        found = japanese.with_operators(text, found)
        if self._evidence:
            found = with_others(found, japanese.names_with_particle(text, nominals, self._evidence))
            nominals = list(japanese.with_known_compounds(text, nominals, self._evidence))
        return with_others(found, [*japanese.attached_parts(text, found), *nominals])

    @staticmethod
    def _from_outside(
        model: OutsideTagger, text: str, passages: list[Span], language: Language
    ) -> list[Found]:
        return [
            Found(offset + entity.start, offset + entity.end, type, entity.probability)
            for offset, stop in _runs(text, passages)
            for entity in model.entities(text[offset:stop], spaced=language.is_spaced)
            if (type := place_type(entity.label))
        ]


def _with_generic_marked(text: str, found: list[Found], language: Language) -> Iterator[Found]:
    for one in found:
        generic = one.type in PLACE_NOMINALS and is_generic(text, one.start, one.end, language)
        yield one._replace(is_generic=True) if generic else one


def _as_mentions(written: str, found: list[Found]) -> list[Mention]:
    return [
        Mention(
            f"m{number}",
            one.start,
            one.end,
            written[one.start : one.end],
            one.type,
            specificity="GENERIC" if one.is_generic else None,
            adjectival=one.is_adjectival,
            confidence=round(one.confidence, _DECIMALS),
        )
        for number, one in enumerate(sorted(found), 1)
    ]


def _runs(text: str, passages: list[Span]) -> Iterator[Span]:
    """Sentences joined where only spaces part them, so that a model sees their context."""
    start, end = passages[0]
    for opening, closing in passages[1:]:
        if text[end:opening].strip(" "):
            yield start, end
            start = opening
        end = closing
    yield start, end
