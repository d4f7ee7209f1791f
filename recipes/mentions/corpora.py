"""The labelled texts that the mention models learn from, and the part of them that is held out."""

import zlib
from collections.abc import Container
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from geolinker.documents.model import Document
from geolinker.documents.reading import read_documents
from geolinker.mentions.tagging.network import ORGANISATION, PERSON

HELD_OUT_ONE_IN = 10
UNTAUGHT_FOR_TRANSFER = ("pt", "sv")


def is_held_out(document_id: str) -> bool:
    """Whether a document of a train file is kept from the taggers, so that probabilities can be fit on it."""
    return zlib.crc32(document_id.encode()) % HELD_OUT_ONE_IN == 0


class Style(IntEnum):
    """A corpus's habits, which the network may set apart. It is asked for the first."""

    WANTED = 0
    PHRASES = 1  # spans that were derived by rule
    TWEETS = 2
    NOISY = 3


class Corpus(NamedTuple):
    path: str
    language: str
    weight: float = 1.0  # a sentence's chance of being seen in an epoch
    style: Style = Style.WANTED
    unlabelled: tuple[str, ...] = ()  # labels that its unmarked words may have
    classes: tuple[str, ...] = ()  # which of LOC, FAC and LINE it tells from the others

    @property
    def is_gold(self) -> bool:
        """Whether its place names are complete, and marked as they should be found."""
        return self.style == Style.WANTED

    def read(self, data: Path, split: str = "train") -> list[Document]:
        return list(read_documents([data / f"{self.path}.{split}.jsonl.gz"]))

    def taught(self, data: Path) -> list[Document]:
        return [document for document in self.read(data) if not is_held_out(document.id)]

    def held_out(self, data: Path) -> list[Document]:
        return [document for document in self.read(data) if is_held_out(document.id)]


_VEHICLES = ("TRANS_NAME", "TRANS_NOM")
_ALL_BUT_NAMES = ("NOM", *_VEHICLES)
_ACTORS = (PERSON, ORGANISATION)
_FACILITIES = ("LOC", "FAC")

TRAVEL_BLOGS = Corpus("mentions/en-mtd-gem", "en", 2.0, unlabelled=_ACTORS, classes=("LOC", "FAC", "LINE"))
# Only in English does the network learn nominals. Word lists find those of other languages.
MULTILINGUAL = (
    TRAVEL_BLOGS,
    Corpus("mentions/en-gum-voyage", "en", 1.2, Style.PHRASES, (*_VEHICLES, *_ACTORS)),
    Corpus("mentions/en-gum-news", "en", 1.0, Style.PHRASES, (*_VEHICLES, *_ACTORS)),
    Corpus("world/idrisi", "en", 0.25, Style.TWEETS, (*_ALL_BUT_NAMES, *_ACTORS)),
    Corpus("languages/en-btc", "en", 0.4, Style.TWEETS, _ALL_BUT_NAMES),
    Corpus("languages/en-wnut17", "en", 0.5, Style.TWEETS, _ALL_BUT_NAMES),
    Corpus("languages/en-ewt", "en", 1.3, unlabelled=_ALL_BUT_NAMES),
    Corpus("languages/en-litbank", "en", 0.8, unlabelled=_ALL_BUT_NAMES, classes=_FACILITIES),
    Corpus("languages/en-wikigold", "en", 1.3, unlabelled=_ALL_BUT_NAMES),
    Corpus("languages/da-ddt", "da"),
    Corpus("languages/de-germeval", "de", 1.2),
    Corpus("languages/de-mobie", "de", 0.9, classes=_FACILITIES),
    Corpus("languages/es-ancora", "es", 0.6),
    Corpus("languages/fi-turku", "fi", 0.8),
    Corpus("languages/fr-winer", "fr", 0.8),
    Corpus("languages/ko-klue", "ko", 0.7),
    Corpus("languages/nl-europeana", "nl", 0.25, Style.NOISY, _ACTORS),
    Corpus("languages/nl-openboek", "nl"),
    Corpus("languages/pt-bosque", "pt"),
    Corpus("languages/ru-factrueval", "ru", 1.2),
    Corpus("languages/ru-wikiner", "ru", 0.35, Style.NOISY),
    Corpus("languages/sv-talbanken", "sv", 0.7),
    Corpus("languages/zh-gsd", "zh", 0.7),
    Corpus("languages/zh-gsdsimp", "zh", 0.7),
)
JAPANESE = (
    Corpus("mentions/ja-stockmark", "ja", classes=_FACILITIES),
    Corpus("mentions/ja-gsd", "ja", classes=_FACILITIES),
    Corpus("mentions/ja-wac", "ja", 0.4, Style.PHRASES),
)


def multilingual_corpora(without: Container[str] = ()) -> list[Corpus]:
    return [corpus for corpus in MULTILINGUAL if corpus.language not in without]


def other_entities(document: Document) -> list[tuple[int, int, str]]:
    """The people and organisations that a corpus marks, each with its label."""
    labels = {"PER": PERSON, "ORG": ORGANISATION}
    return [(start, end, labels[kind]) for start, end, kind in document.extra.get("other_entities", ())]
