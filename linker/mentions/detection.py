"""Find a document's mentions, with whichever tagger suits each sentence."""

import re
import threading
from collections.abc import Iterable, Iterator
from itertools import groupby

from geolinker.documents.model import Document, Mention, Span
from geolinker.errors import InputError
from geolinker.mentions.demonyms import demonyms
from geolinker.mentions.evidence import Evidence
from geolinker.mentions.language import JAPANESE_LETTER, LETTERS_PER_IDEOGRAPH
from geolinker.mentions.listed_names import listed_names
from geolinker.mentions.listed_words import (
    deictics,
    japanese_nominals,
    with_endings,
    with_known_compounds,
    with_operators,
)
from geolinker.mentions.plausibility import plausible
from geolinker.mentions.prose import as_prose
from geolinker.mentions.selection import PLACE_NOMINALS, Found, select
from geolinker.mentions.tagger import Tagger, japanese_tagger_name, passages_of, shipped_tagger
from geolinker.mentions.transformer import Transformer, place_type
from geolinker.mentions.wording import is_generic

_PLACE_NAMES = ("LOC_NAME", "FAC_NAME", "LINE_NAME")
_UNSPACED_WORDS = ("ja", "zh", "ko", "th")
_LATIN_LETTER = re.compile("[A-Za-z]")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_SECTION = 50_000  # characters that are weighed together, so that memory stays flat in a long text


class Detector:
    """`model` is a Hugging Face token classifier. `taggers` replace the shipped ones for "en" or "ja"."""

    def __init__(
        self, evidence: Evidence | None, model: str | None = None, taggers: dict[str, Tagger] | None = None
    ) -> None:
        self._evidence = evidence
        self._model = model
        self._taggers = dict(taggers or {})
        self._transformer: Transformer | None = None
        self._loading = threading.Lock()

    def mentions(self, document: Document, language: str | None) -> list[Mention]:
        """In order, and without overlaps."""
        written = document.text or ""
        text = as_prose(written)
        found: list[Found] = []
        for _, section in groupby(passages_of(document), lambda passage: passage[0] // _SECTION):
            by_language: dict[str, list[Span]] = {}
            for start, end in section:
                by_language.setdefault(_language_of(text[start:end], language), []).append((start, end))
            for own, passages in by_language.items():
                found += self._find(document.id, text, passages, own)
        return [
            Mention(
                f"m{number}",
                start,
                end,
                written[start:end],
                type,
                specificity="GENERIC" if type in PLACE_NOMINALS and is_generic(text, start, end) else None,
            )
            for number, (start, end, type) in enumerate(sorted(found), 1)
        ]

    def _find(self, document_id: str, text: str, passages: list[Span], language: str) -> list[Found]:
        found = self._from_model(self._model, text, passages, language) if self._model else []
        if language in ("en", "ja"):
            return self._tag(text, passages, language, found)
        if self._model:
            return found
        if not self._evidence:
            raise InputError(
                "is in neither English nor Japanese, so its mentions need a gazetteer (--db) or a model "
                "(--tagger). If it is in one of them, give --lang",
                f"document {document_id}",
            )
        return listed_names(text, passages, language, self._evidence)

    def _tag(self, text: str, passages: list[Span], language: str, from_model: list[Found]) -> list[Found]:
        proposals = self._tagger(language).propose(text, passages)
        found = select(text, plausible(text, passages, proposals), self._evidence)
        if self._model:
            # Most models know only names, so the other mentions are still found here.
            found = _with(from_model, (mention for mention in found if mention.type not in _PLACE_NAMES))
        elif language == "en":
            found = with_endings(text, found)
            found = _with(found, demonyms(text, passages, found))
        if language == "ja":
            nominals = [word for span in passages for word in japanese_nominals(text, *span)]
            if self._evidence:
                nominals = list(with_known_compounds(text, nominals, self._evidence))
            found = _with(with_operators(text, sorted(found)), nominals)
        return _with(found, (word for span in passages for word in deictics(text, *span)))

    def _tagger(self, language: str) -> Tagger:
        if language not in self._taggers:
            with self._loading:
                self._taggers[language] = shipped_tagger(
                    japanese_tagger_name() if language == "ja" else language
                )
        return self._taggers[language]

    def _from_model(self, model: str, text: str, passages: list[Span], language: str) -> list[Found]:
        with self._loading:
            self._transformer = self._transformer or Transformer(model)
        return [
            Found(offset + start, offset + end, type)
            for offset, stop in _runs(text, passages)
            for start, end, label in self._transformer.entities(
                text[offset:stop], spaced=language not in _UNSPACED_WORDS
            )
            if (type := place_type(label))
        ]


def _language_of(sentence: str, language: str | None) -> str:
    """Japanese and English sentences may stand in each other's texts."""
    if language and language not in ("en", "ja"):
        return language
    if sentence.isascii():
        return "en"
    japanese = len(JAPANESE_LETTER.findall(sentence))
    is_japanese = LETTERS_PER_IDEOGRAPH * japanese > len(_LATIN_LETTER.findall(sentence))
    return "ja" if is_japanese or (japanese and language == "ja" and _HIRAGANA.search(sentence)) else "en"


def _runs(text: str, passages: list[Span]) -> Iterator[Span]:
    """Sentences joined where only spaces part them, so that a model sees their context."""
    start, end = passages[0]
    for opening, closing in passages[1:]:
        if text[end:opening].strip(" "):
            yield start, end
            start = opening
        end = closing
    yield start, end


def _with(found: list[Found], others: Iterable[Found]) -> list[Found]:
    """The mentions, and those of the others that overlap none of them."""
    taken = {offset for start, end, _ in found for offset in range(start, end)}
    return found + [other for other in others if taken.isdisjoint(range(other.start, other.end))]
