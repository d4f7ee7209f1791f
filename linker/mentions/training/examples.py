"""Training sentences from the corpora, each with what its corpus leaves unlabelled."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from geolinker.documents.model import Document, Mention
from geolinker.documents.reading import read_documents
from geolinker.mentions.network import LABELS
from geolinker.mentions.tagger import passages_of
from geolinker.mentions.transformer import Entity
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic

UNSURE = "?"
PLACES = ("LOC", "FAC", "LINE")
ALL_BUT_NAMES = LABELS[1:]

Teacher = Callable[[str], Iterable[Entity]]


class Mark(NamedTuple):
    """`label` is one of LABELS, UNSURE, or None for what is no mention. One of `classes` is right."""

    start: int
    end: int
    label: str | None
    classes: tuple[str, ...] = ()


class Example(NamedTuple):
    text: str
    marks: list[Mark]
    unlabelled: tuple[str, ...]  # labels that unmarked words may have
    style: int  # the corpus's habits, which the network may set apart; 0 is what it is asked for
    weight: float  # the chance of being seen in an epoch


class Corpus(NamedTuple):
    path: str
    unlabelled: tuple[str, ...] = ()
    style: int = 0
    weight: float = 1.0
    has_lines: bool = True  # whether rivers and roads are told from other places

    def read(self, data: Path, split: str = "train") -> list[Document]:
        return list(read_documents([data / f"{self.path}.{split}.jsonl.gz"]))


TRAVEL_BLOGS = Corpus("mentions/en-mtd-gem")
ENGLISH = (
    TRAVEL_BLOGS,
    Corpus("mentions/en-gum-voyage", ("TRANS_NAME", "TRANS_NOM"), style=1),
    Corpus("mentions/en-gum-news", ("TRANS_NAME", "TRANS_NOM"), style=1),
    Corpus("world/idrisi", ALL_BUT_NAMES, style=2, weight=0.25, has_lines=False),
)
# The Japanese network learns only names. Word lists find the kinds that these sets leave unlabelled.
JAPANESE = (
    Corpus("mentions/ja-stockmark", has_lines=False),
    Corpus("mentions/ja-gsd", has_lines=False),
    Corpus("mentions/ja-wac", style=1, weight=0.4),
)


def examples_of(
    corpus: Corpus, documents: Iterable[Document], teacher: Teacher | None = None
) -> Iterator[Example]:
    """With a teacher, English: it adds people and organisations, and doubts the places that gold lacks."""
    for document in documents:
        text = document.text or ""
        mentions = [m for m in document.mentions or () if (m.type != "DEICTIC" if teacher else m.is_name)]
        marks = sorted(_mark(corpus, text, mention) for mention in mentions)
        if teacher:
            marks = sorted([*marks, *_second_opinions(marks, teacher(text))])
        starts = [mark.start for mark in marks]
        for start, end in passages_of(document):
            inside = marks[bisect_left(starts, start) : bisect_left(starts, end)]
            if all(mark.end <= end for mark in inside):
                moved = [mark._replace(start=mark.start - start, end=mark.end - start) for mark in inside]
                yield Example(text[start:end], moved, corpus.unlabelled, corpus.style, corpus.weight)


def _mark(corpus: Corpus, text: str, mention: Mention) -> Mark:
    start, end = mention.start or 0, mention.end or 0
    place_class = (mention.type or "").partition("_")[0]
    if place_class == "TRANS":
        return Mark(start, end, mention.type)
    classes: tuple[str, ...] = (place_class,) if place_class in PLACES else PLACES
    sense = split_generic(fold(text[start:end]))[1]
    if not corpus.has_lines and sense and min(sense.kinds).place_class == "LINE":
        classes = ("LINE",) if place_class == "FAC" else ("LOC", "LINE")  # 品川 is no river
    return Mark(start, end, "NAME" if mention.is_name else "NOM", classes)


def _second_opinions(gold: list[Mark], entities: Iterable[Entity]) -> Iterator[Mark]:
    taken = {offset for mark in gold for offset in range(mark.start, mark.end)}
    for start, end, label in entities:
        if taken.isdisjoint(range(start, end)):
            if label == "LOC":
                yield Mark(start, end, UNSURE)
            else:
                yield Mark(start, end, None, ("PERSON" if label == "PER" else "OTHER",))
