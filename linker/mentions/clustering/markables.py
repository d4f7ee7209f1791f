"""Markables: the mentions as coreference sees them in their sentences, and what stands between two."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from geolinker.documents.model import Document, Mention, merged_type
from geolinker.documents.segments import paragraphs_of, sentences_of
from geolinker.mentions.languages.guessing import language_of_passage
from geolinker.mentions.languages.language import Language, language_code
from geolinker.mentions.languages.noun_phrases import determiner, is_plural
from geolinker.mentions.languages.nouns import Noun, head_noun
from geolinker.mentions.lookup.evidence import key_of
from geolinker.names.splitting import is_part

Form = Literal["name", "nominal", "deictic"]
Role = Literal["topic", "predicate", "other"]

DESCRIBING = ("copula", "inverted_copula", "apposition")

_GAPS = ("adjacent", "bracket", "naming", *DESCRIBING, "of", "or", "list", "within")
_LONGEST_GAP = 140  # characters
_AROUND = 12  # characters that show a mention's language, or that it is a predicate


class Markable(NamedTuple):
    """A mention where it stands."""

    mention: Mention
    words: str
    form: Form
    place_class: str
    sentence: int
    paragraph: int
    language: Language
    noun: Noun | None = None
    head: str = ""
    determiner: str = ""
    role: Role = "other"
    is_plural: bool = False
    is_part: bool = False  # of some larger place: "courtyard", 本堂


def markables_of(document: Document, text: str, mentions: Sequence[Mention]) -> list[Markable]:
    """`text` is the document's, as prose."""
    sentences, paragraphs = (sorted(start for start, _ in f(document)) for f in (sentences_of, paragraphs_of))
    markables, code = [], language_code(document.lang)
    for position, mention in enumerate(mentions):
        words = document.text_of(mention) or ""
        start, end = mention.start, mention.end
        form: Form = "deictic" if mention.type == "DEICTIC" else "name" if mention.is_name else "nominal"
        sentence = position if start is None or not sentences else bisect_right(sentences, start)
        paragraph = bisect_right(paragraphs, start or 0)
        around = (
            text[max(0, start - _AROUND) : (end or start) + _AROUND] if text and start is not None else words
        )
        markable = Markable(
            mention=mention,
            words=words,
            form=form,
            place_class=merged_type([mention]),
            sentence=sentence,
            paragraph=paragraph,
            language=language_of_passage(around, code),
        )
        if text and start is not None and end is not None:
            markables.append(_read(markable, text, start, end))
        else:
            markables.append(_read(markable, words, 0, len(words)))
    return markables


def _read(markable: Markable, text: str, start: int, end: int) -> Markable:
    language = markable.language
    is_topic = language.pattern("after_topic").match(text, end, end + _LONGEST_GAP)
    is_predicate = language.pattern("after_predicate").match(text, end, end + _AROUND)
    role: Role = "topic" if is_topic else "predicate" if is_predicate else "other"
    head = markable.words.lower().rpartition(" ")[2].lstrip("おご")
    if markable.form == "name":
        return markable._replace(role=role, head=head, is_plural=is_plural(markable.words, language))
    if markable.form == "deictic":
        return markable._replace(role=role, head=head, is_plural=head in language.words("plural_pronouns"))
    noun = head_noun(markable.words, language)
    return markable._replace(
        role=role,
        noun=noun,
        head=head,
        determiner=determiner(text, start, end, language),
        is_plural=is_plural(markable.words, language),
        is_part=is_part(key_of(markable.words)),
    )


def between(text: str, first: Markable, second: Markable) -> str:
    """The name of the pattern that the words between two mentions match, if they share a sentence."""
    start, end = first.mention.end, second.mention.start
    if not text or start is None or end is None or first.sentence != second.sentence:
        return ""
    if 0 <= end - start <= _LONGEST_GAP:
        gap = text[start:end]
        languages = dict.fromkeys((first.language, second.language))
        fitting = (name for name in _GAPS for own in languages if own.pattern(name, "between").fullmatch(gap))
        return next(fitting, "far")
    return "far"
