"""ATD-MCL's sections and sentences, to and from one text with offsets."""

import zlib
from bisect import bisect_right
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import msgspec

from geolinker.documents.formats.atd.fields import Fields, carried, checked, without
from geolinker.documents.formats.spans import sentences_covering_mentions
from geolinker.documents.model import Document, Offset, Span
from geolinker.documents.segments import paragraphs_of
from geolinker.errors import InputError
from geolinker.notices import quoted

CARRIED = "atd_layout"
_USUAL_SENTENCE_LENGTH = 20  # stands in where the text is withheld, so that offsets still tell distance


class _Section(msgspec.Struct):
    sentence_ids: list[str] = []


class _Sentence(msgspec.Struct):
    section_id: str | None = None
    text: str | None = None
    span_in_orig_text: Span | None = None
    mention_ids: list[str] = []
    text_before: str | None = None  # these two keep the spacing of a text that came from another format
    text_after: str = ""


class _Place(msgspec.Struct):
    sentence_id: str | None = None
    span: tuple[Offset, Offset] | None = None


class _Layout(msgspec.Struct):
    """Ids and details of sections and sentences. Lists, since JavaScript reorders keys such as "100"."""

    sections: list[tuple[str, Fields]]
    sentences: list[tuple[str, Fields]]
    checksum: int = 0  # of the spans that they describe


class Written(NamedTuple):
    sections: dict[str, Fields]
    sentences: dict[str, Fields]
    places: dict[str, tuple[str, list[int]]]  # each mention's sentence, and its span in it


def read(
    document: Document, sections: dict[str, Fields], sentences: dict[str, Fields], mentions: dict[str, Fields]
) -> dict[str, Span]:
    """Fill in the document's text, paragraphs and sentences, and return the spans of the mentions."""
    parsed = {
        id: checked(sentences[id], _Sentence, f"sentence {quoted(id)}") for id in _order(sections, sentences)
    }
    places = _places(mentions, parsed)
    has_text = any(sentence.text for sentence in parsed.values())
    reach: dict[str, int] = defaultdict(int)
    for sentence_id, (_, end) in places.values():
        reach[sentence_id] = max(reach[sentence_id], end)

    pieces, spans, position, previous = [], {}, 0, None
    for sentence_id, sentence in parsed.items():
        gap = _usual_gap(previous, sentence) if sentence.text_before is None else sentence.text_before
        length = len(sentence.text or "") if has_text else max(reach[sentence_id], _guess_length(sentence))
        if reach[sentence_id] > length:
            cause = f"has {length} characters, but a mention in it ends at {reach[sentence_id]}"
            raise InputError(f"sentence {quoted(sentence_id)} {cause}")
        spans[sentence_id] = (position + len(gap), position + len(gap) + length)
        pieces += [gap, sentence.text or "", sentence.text_after]
        position, previous = spans[sentence_id][1] + len(sentence.text_after), sentence

    document.text = "".join(pieces) if has_text else None
    document.sentences = list(spans.values()) or None
    runs = (list(run) for _, run in groupby(parsed, lambda id: parsed[id].section_id))
    document.paragraphs = [(spans[run[0]][0], spans[run[-1]][1]) for run in runs] or None
    details = [(id, _details(sentences[id])) for id in parsed]
    document.extra[CARRIED] = msgspec.to_builtins(
        _Layout(list(sections.items()), details, _checksum(document))
    )
    return {id: (spans[home][0] + start, spans[home][0] + end) for id, (home, (start, end)) in places.items()}


def write(document: Document) -> Written:
    spans = sentences_covering_mentions(document)
    layout = carried(document.extra.get(CARRIED), _Layout)
    intact = spans == (document.sentences or [])
    if not (
        layout and intact and layout.checksum == _checksum(document) and len(layout.sentences) == len(spans)
    ):
        layout = _new_layout(document, spans)

    starts = [start for start, _ in spans]
    places, held = {}, defaultdict(list)
    for mention in document.mentions or ():
        if mention.start is not None and mention.end is not None:
            number = bisect_right(starts, mention.start) - 1
            sentence_id, origin = layout.sentences[number][0], starts[number]
            places[mention.id] = (sentence_id, [mention.start - origin, mention.end - origin])
            held[sentence_id].append(mention.id)

    text, sentences, position, previous = document.text or "", {}, 0, None
    for (sentence_id, details), (start, end) in zip(layout.sentences, spans, strict=True):
        sentence = carried(details, _Sentence) or _Sentence()
        unchanged = sorted(sentence.mention_ids) == sorted(held[sentence_id])
        mention_ids = sentence.mention_ids if unchanged else held[sentence_id]
        fields = sentences[sentence_id] = {**details, "text": text[start:end], "mention_ids": mention_ids}
        if text and text[position:start] != _usual_gap(previous, sentence):
            fields["text_before"] = text[position:start]
        position, previous = end, sentence
    if sentences and text[position:]:
        fields["text_after"] = text[position:]
    return Written(dict(layout.sections), sentences, places)


def _order(sections: dict[str, Fields], sentences: dict[str, Fields]) -> list[str]:
    order = []
    # Tools that rewrite JSON reorder its keys, so numbered sections go by their numbers.
    by_number = sorted(sections, key=lambda id: id.zfill(9))
    for section_id in by_number if all(map(str.isdecimal, sections)) else sections:
        for sentence_id in checked(
            sections[section_id], _Section, f"section {quoted(section_id)}"
        ).sentence_ids:
            if sentence_id not in sentences:
                raise InputError(
                    f"section {quoted(section_id)} lists {quoted(sentence_id)}, which is no sentence"
                )
            order.append(sentence_id)
    return list(dict.fromkeys([*order, *sentences]))


def _places(mentions: dict[str, Fields], sentences: dict[str, _Sentence]) -> dict[str, tuple[str, Span]]:
    places = {}
    for mention_id, fields in mentions.items():
        where = f"mention {quoted(mention_id)}"
        place = checked(fields, _Place, where)
        if place.span is None:
            continue
        if place.sentence_id is None or place.sentence_id not in sentences:
            raise InputError("its `sentence_id` is that of no sentence", where)
        places[mention_id] = (place.sentence_id, place.span)
    return places


def _details(sentence: Fields) -> Fields:
    details = without(sentence, "text", "text_before", "text_after")
    # One mention or none has no order to remember.
    return details if len(details.get("mention_ids", ())) > 1 else without(details, "mention_ids")


def _usual_gap(previous: _Sentence | None, sentence: _Sentence) -> str:
    if previous is None:
        return ""
    if previous.section_id != sentence.section_id:
        return "\n\n"
    continues_line = sentence.span_in_orig_text is not None and sentence.span_in_orig_text[0] > 0
    return "" if continues_line else "\n"


def _guess_length(sentence: _Sentence) -> int:
    start, end = sentence.span_in_orig_text or (0, _USUAL_SENTENCE_LENGTH)
    return max(end - start, 1)


def _checksum(document: Document) -> int:
    return zlib.crc32(msgspec.json.encode([document.paragraphs, document.sentences]))


def _new_layout(document: Document, spans: list[Span]) -> _Layout:
    paragraph_starts = sorted(start for start, _ in paragraphs_of(document))
    layout = _Layout([], [])
    for _, run in groupby(
        enumerate(spans, 1), lambda numbered: bisect_right(paragraph_starts, numbered[1][0])
    ):
        section_id, sentence_ids = f"{len(layout.sections) + 1:03}", [f"{number:03}" for number, _ in run]
        layout.sections.append((section_id, {"sentence_ids": sentence_ids}))
        layout.sentences += [(sentence_id, {"section_id": section_id}) for sentence_id in sentence_ids]
    return layout
