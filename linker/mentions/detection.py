"""Find a document's mentions, with whichever tagger suits each sentence."""

import threading
from collections.abc import Iterable, Iterator
from itertools import groupby

from geolinker.documents.model import Document, Mention, Span
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions import wording
from geolinker.mentions.language import JAPANESE_LETTER, KANA_LETTER
from geolinker.mentions.listed_names import listed_names
from geolinker.mentions.selection import Found, select
from geolinker.mentions.tagger import Tagger, japanese_tagger_name, passages_of, shipped_tagger
from geolinker.mentions.transformer import Transformer, place_type

_SECTION = 50_000  # characters that are weighed together, so that memory stays flat in a long text


class Detector:
    """`model` is a Hugging Face token classifier. `taggers` replace the shipped ones for "en" or "ja"."""

    def __init__(
        self, gazetteer: Gazetteer | None, model: str | None = None, taggers: dict[str, Tagger] | None = None
    ) -> None:
        self._gazetteer = gazetteer
        self._model = model
        self._taggers = dict(taggers or {})
        self._transformer: Transformer | None = None
        self._loading = threading.Lock()

    def mentions(self, document: Document, language: str | None) -> list[Mention]:
        """In order, and without overlaps."""
        text = document.text or ""
        found: list[Found] = []
        for _, section in groupby(passages_of(document), lambda passage: passage[0] // _SECTION):
            by_language: dict[str, list[Span]] = {}
            for start, end in section:
                by_language.setdefault(_language_of(text[start:end], language), []).append((start, end))
            for own, passages in by_language.items():
                found += self._find(document, passages, own)
        return [
            Mention(
                f"m{number}",
                start,
                end,
                text[start:end],
                type,
                specificity="GENERIC" if _is_generic(text, start, end, type) else None,
            )
            for number, (start, end, type) in enumerate(sorted(found), 1)
        ]

    def _find(self, document: Document, passages: list[Span], language: str) -> list[Found]:
        text = document.text or ""
        if language not in ("en", "ja"):
            if self._model:
                return self._from_model(self._model, text, passages, spaced=language not in ("zh", "ko", "th"))
            if not self._gazetteer:
                raise InputError(
                    "is in neither English nor Japanese, so its mentions need a gazetteer (--db) or a model "
                    "(--tagger). If it is in one of them, give --lang",
                    f"document {document.id}",
                )
            return listed_names(text, passages, language, self._gazetteer)
        found = select(text, self._tagger(language).propose(text, passages), self._gazetteer)
        if self._model:
            # Most models know only names, so the other mentions are still found here.
            others = [mention for mention in found if not mention.type.endswith("_NAME") or "TRANS" in mention.type]
            found = _with(self._from_model(self._model, text, passages, spaced=language == "en"), others)
        if language == "ja":
            found = _with(found, (nominal for span in passages for nominal in wording.japanese_nominals(text, *span)))
        return _with(found, (deictic for span in passages for deictic in wording.deictics(text, *span)))

    def _tagger(self, language: str) -> Tagger:
        if language not in self._taggers:
            with self._loading:
                self._taggers[language] = shipped_tagger(japanese_tagger_name() if language == "ja" else language)
        return self._taggers[language]

    def _from_model(self, model: str, text: str, passages: list[Span], *, spaced: bool) -> list[Found]:
        with self._loading:
            self._transformer = self._transformer or Transformer(model)
        return [
            Found(offset + start, offset + end, type)
            for offset, stop in _runs(text, passages)
            for start, end, label in self._transformer.entities(text[offset:stop], spaced=spaced)
            if (type := place_type(label))
        ]


def _language_of(sentence: str, language: str | None) -> str:
    """Japanese and English sentences may stand in each other's texts."""
    if language not in (None, "en", "ja"):
        return language or "en"
    if sentence.isascii():
        return "en"
    letters = len(JAPANESE_LETTER.findall(sentence))
    least = 0 if language == "ja" else len(sentence) / (4 if language is None or KANA_LETTER.search(sentence) else 2)
    return "ja" if letters > least else "en"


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


def _is_generic(text: str, start: int, end: int, type: str) -> bool:
    is_place_nominal = type in ("LOC_NOM", "FAC_NOM", "LINE_NOM", "LOC_OR_FAC")
    return is_place_nominal and wording.is_generic(text, start, end)
