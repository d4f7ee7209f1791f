"""Give documents the mentions and clusters that they lack."""

from collections.abc import Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from geolinker.documents.model import Document
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.clustering import shipped_chooser, with_clusters
from geolinker.mentions.detection import Detector
from geolinker.mentions.evidence import Evidence
from geolinker.mentions.language import UNKNOWN, guess_language, language_code
from geolinker.mentions.partial import with_the_rest


class MentionFinder:
    """Threads may share it. `tagger` is a Hugging Face token classifier, by name or folder.

    The gazetteer's names help in English and Japanese, and are the only means in other languages.
    """

    def __init__(self, gazetteer: Gazetteer | None = None, tagger: str | None = None) -> None:
        self._gazetteer = gazetteer
        self._evidence = Evidence(gazetteer) if gazetteer else None
        self._detector = Detector(self._evidence, tagger)

    def complete(self, documents: Sequence[Document]) -> list[Document]:
        """Copies with mentions and clusters. Those that a document came with are kept."""
        with self._gazetteer.snapshot() if self._gazetteer else nullcontext():
            return [self._complete(replace(document)) for document in documents]

    def _complete(self, document: Document) -> Document:
        if document.partly_marked:
            return with_the_rest(document, self._complete)
        if document.clusters is not None or (document.mentions is None and document.text is None):
            return document
        language = language_code(document.lang) or guess_language(document.text or "")
        if not document.lang and language != UNKNOWN:
            document.lang = language
        if document.mentions is None:
            document.mentions = self._detector.mentions(document, language)
        return with_clusters(document, self._evidence, shipped_chooser())
