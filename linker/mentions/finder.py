"""Give documents the mentions and clusters that they lack."""

from collections.abc import Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from geolinker.documents.model import Document, Mention
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.clustering.clusters import shipped_chooser, with_clusters
from geolinker.mentions.clustering.provisional import with_provisional
from geolinker.mentions.detection.detector import Detector
from geolinker.mentions.detection.partial import with_the_rest
from geolinker.mentions.languages.guessing import guess_language
from geolinker.mentions.languages.language import language_code
from geolinker.mentions.lookup.evidence import Evidence


class MentionFinder:
    """Threads may share it. `tagger` is a spaCy pipeline or a Hugging Face token classifier.

    It needs no gazetteer, but finds more of the names that one has.
    """

    def __init__(self, gazetteer: Gazetteer | None = None, tagger: str | None = None) -> None:
        self._gazetteer = gazetteer
        self._evidence = Evidence(gazetteer) if gazetteer else None
        self._detector = Detector(self._evidence, tagger)

    def complete(self, documents: Sequence[Document], *, for_linking: bool = False) -> list[Document]:
        """Copies with mentions and clusters. Those that a document came with are kept.

        `for_linking` adds the doubtful names of raw text, for `with_provisional_settled` to keep or drop.
        """
        with self._gazetteer.snapshot() if self._gazetteer else nullcontext():
            return [self._complete(replace(document), for_linking) for document in documents]

    def _complete(self, document: Document, for_linking: bool = False) -> Document:
        if document.partly_marked:
            return with_the_rest(document, self._complete)
        if document.clusters is not None or (document.mentions is None and document.text is None):
            return document
        language = language_code(document.lang) or guess_language(document.text or "")
        document.lang = document.lang or language
        doubtful: list[Mention] = []
        if document.mentions is None:
            document.mentions, doubtful = self._detector.findings(document, language)
        document = with_clusters(document, self._evidence, shipped_chooser())
        return with_provisional(document, doubtful) if for_linking and doubtful else document
