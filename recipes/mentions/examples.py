"""Training sentences from the corpora, each with what its corpus leaves unlabelled."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from geolinker.documents.model import Document, Mention
from geolinker.mentions.languages.inflection import plain_forms
from geolinker.mentions.languages.language import language_of
from geolinker.mentions.languages.nouns import head_noun
from geolinker.mentions.ranks import (
    COUNTRY_RANK,
)
from geolinker.mentions.tagging.lexicon import Lexicon
from geolinker.mentions.tagging.network import CLASSES, NAME, ORGANISATION, PERSON
from geolinker.mentions.tagging.phrases import look_up
from geolinker.mentions.tagging.prose import as_prose
from geolinker.mentions.tagging.tagger import passages_of
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from recipes.mentions.corpora import Corpus, Style, other_entities
from recipes.mentions.places import LANDMARK_RANK

UNSURE = "?"  # the words may be anything
NO_PLACE = "-"  # the words are an organisation's name, or no name at all

# A town's police or council is that town's, so its name is a mention, though the corpora do not mark it.
_CIVIC = re.compile(
    r"\S.* (?:Police|Council|County|Sheriff|Fire|Court|Legislature|Department of|City Hall)\b"
)
_SHORTEST_COUNTRY = 4  # letters; shorter words may be codes


class Mark(NamedTuple):
    """`label` is one of LABELS, UNSURE or NO_PLACE. One of `classes` is right."""

    start: int
    end: int
    label: str
    classes: tuple[str, ...] = ()


class Example(NamedTuple):
    text: str
    marks: list[Mark]
    language: str
    unlabelled: tuple[str, ...] = ()  # labels that unmarked words may have
    style: Style = Style.WANTED
    weight: float = 1.0  # how often it is seen in an epoch


def examples_of(corpus: Corpus, documents: Iterable[Document], lexicon: Lexicon) -> Iterator[Example]:
    """A sentence without a name teaches little, and is seen half as often."""
    for document in documents:
        text = as_prose(document.text or "")
        marks = marks_of(corpus, document, lexicon)
        starts = [mark.start for mark in marks]
        for start, end in passages_of(Document(document.id, text=document.text)):
            first = bisect_left(starts, start)
            inside = marks[first : bisect_left(starts, end)]
            if all(mark.end <= end for mark in inside) and not (first and marks[first - 1].end > start):
                moved = [mark._replace(start=mark.start - start, end=mark.end - start) for mark in inside]
                weight = corpus.weight if inside or corpus.language == "ja" else corpus.weight / 2
                yield Example(
                    text[start:end], moved, corpus.language, corpus.unlabelled, corpus.style, weight
                )


def marks_of(corpus: Corpus, document: Document, lexicon: Lexicon) -> list[Mark]:
    """In order, and by this project's conventions where the corpus has others."""
    text = document.text or ""
    wanted = (
        m for m in document.mentions or () if m.is_name or (corpus.language == "en" and m.type != "DEICTIC")
    )
    marks = [_place(corpus, text, mention, lexicon) for mention in wanted]
    for start, end, label in other_entities(document):
        has_home = label == PERSON and " of " in text[start:end]  # novels mark "Mr. Bell of Leeds" whole
        mark = Mark(start, end, UNSURE if has_home else label)
        marks.append(_organisation(corpus, text[start:end], mark, lexicon) if label == ORGANISATION else mark)
    return sorted(marks)


def _place(corpus: Corpus, text: str, mention: Mention, lexicon: Lexicon) -> Mark:
    start, end = mention.start or 0, mention.end or 0
    if text[start] == "@":
        return Mark(start, end, NO_PLACE)
    place_class = (mention.type or "").partition("_")[0]
    if place_class == "TRANS":
        return Mark(start, end, mention.type or UNSURE)
    classes: tuple[str, ...] = (place_class,) if place_class in corpus.classes else CLASSES
    sense = split_generic(fold(text[start:end]))[1]
    by_word = sense.main_kind.place_class if sense else None
    if by_word and not corpus.classes and mention.is_name:
        classes = (by_word,) if " " in text[start:end] or by_word == "LOC" else CLASSES
    elif "LINE" not in corpus.classes and by_word == "LINE":
        classes = ("LINE",) if place_class == "FAC" else ("LOC", "LINE")  # 品川 is no river
    elif not corpus.classes and look_up(text[start:end], lexicon.phrases).place_rank > LANDMARK_RANK:
        classes = ("LOC",)
    elif corpus.language == "de" and place_class == "FAC" and not by_word:
        classes = CLASSES  # the traffic reports' stops are mostly named as their towns
    start -= text[start - 1 : start] == "#"  # a hashtag's mention has its sign
    return Mark(start, end, NAME if mention.is_name else "NOM", classes)


def _organisation(corpus: Corpus, words: str, mark: Mark, lexicon: Lexicon) -> Mark:
    language = language_of(corpus.language)
    is_code = len(words) < _SHORTEST_COUNTRY and words.isascii() and words not in ("US", "USA", "UK", "EUA")
    ranks = (look_up(form, lexicon.phrases).place_rank for form in (words, *plain_forms(words, language)[:1]))
    if not is_code and COUNTRY_RANK in ranks:  # a country that acts is still a place
        return mark._replace(label=NAME, classes=("LOC",))
    if corpus.language == "en":
        noun = head_noun(words, language)
        if _CIVIC.match(words) or (noun and noun.place_class == "FAC" and noun.sense != "building"):
            return mark._replace(label=UNSURE)  # a school or a hotel is also somewhere
    return mark
