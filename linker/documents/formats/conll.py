"""CoNLL-2012: a token a line, with coreference in the last column. It has no place for links."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import get_args
from urllib.parse import quote, unquote

from geolinker.documents.codec import from_json_value
from geolinker.documents.formats.spans import mention_spans, sentences_covering_mentions
from geolinker.documents.model import Cluster, Document, Mention, MentionType, Span
from geolinker.errors import InputError
from geolinker.notices import quoted

MAX_WITHHELD_CHARACTERS = 1_000_000  # each becomes a line
_WORD, _GAP, _ENTITY, _COLUMNS = 3, 7, 10, 12
_UNTYPED = "PLACE"
_ENTITY_LABELS = frozenset({*get_args(MentionType), _UNTYPED})
_WITHHELD = "_"
_BEGIN = re.compile(r"#\s*begin document\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"\((.*)\);?(?:\s*part 0*([0-9]+))?")
_BRACKET = re.compile(r"(\(?)([^()|]+)(\)?)\|?")
_TYPED_CLUSTER = re.compile(r"([a-z]+)-[0-9]+(?:-.*)?")  # as in GUM: person-2-Évariste_Galois
_PRONOUN = re.compile(
    "i|me|my|we|us|our|you|your|he|him|his|she|her|it|its|they|them|their|this|that|these|those|who|which"
    "|(?:my|your|him|her|it)self|(?:our|them)selves",
    re.IGNORECASE,
)
# Scripts written without spaces get a token a character, so that tokens do not depend on the annotator.
_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u3000-\u9fff\uff66-\uff9f]+|\S")


def parse(text: str, file: str) -> Iterator[Document]:
    """The documents of a file. Part 3 of the document `a` is the document `a#3`."""
    reader: _Reader | None = None
    found = False
    for number, line in enumerate(re.split(r"\r\n|[\r\n]", text), 1):
        line = line.strip()
        try:
            if begin := _BEGIN.match(line):
                if reader:
                    raise InputError("the document before this one has no `#end document`")
                reader, found = _Reader(_document_id(begin[1])), True
            elif reader and _END.match(line):
                yield reader.finish()
                reader = None
            elif not line.startswith("#") and (reader or line):
                if not reader:
                    raise InputError("expected `#begin document (NAME); part 000`")
                reader.add(line.split())
        except InputError as error:
            raise InputError(error.cause, f"{file}, line {number}") from None
    if reader:
        raise InputError("the last document has no `#end document`, so the file may be cut short", file)
    if not found:
        raise InputError("holds no `#begin document` line", file)


def write(documents: Iterable[Document], path: Path) -> None:
    """A cluster id gets one number throughout the file, which keeps events' clusters across documents."""
    numbers: dict[str, int] = {}
    with path.open("wb") as stream:
        for document in documents:
            stream.writelines(f"{line}\n".encode() for line in _lines(document, numbers))


def _document_id(heading: str) -> str:
    match = _NAME_AND_PART.fullmatch(heading)
    name, part = (match[1], match[2]) if match else (heading, None)
    return unquote(name) + ("" if part in (None, "0") else f"#{part}")


def _usual_gap(position: int, opens_sentence: bool) -> str:
    return "" if not position else "\n" if opens_sentence else " "


class _Reader:
    """Builds one document from its rows."""

    def __init__(self, document_id: str) -> None:
        self._id = document_id
        self._pieces: list[str] = []
        self._length = 0
        self._sentences: list[Span] = []
        self._in_sentence = False
        self._open_mentions: dict[str, list[int]] = defaultdict(list)
        self._open_entities: list[tuple[str, int]] = []
        self._clusters: dict[str, list[Span]] = defaultdict(list)
        self._labels: dict[Span, str] = {}
        self._other_labels: dict[Span, str] = {}  # of other schemes

    def add(self, columns: list[str]) -> None:
        if not columns:
            self._in_sentence = False
            return
        if len(columns) < 2:
            raise InputError("a token needs at least its word and its coreference column")
        is_full = len(columns) >= _COLUMNS
        word = columns[min(_WORD, len(columns) - 2)]
        gap = _usual_gap(self._length, not self._in_sentence)
        if is_full and columns[_GAP].startswith("gap="):
            gap = unquote(columns[_GAP].removeprefix("gap="))
        start = self._length + len(gap)
        self._length = start + len(word)
        self._pieces += [gap, word]
        opening = self._sentences.pop()[0] if self._in_sentence else start
        self._sentences.append((opening, self._length))
        self._in_sentence = True
        self._add_coreference(columns[-1], start)
        if is_full:
            self._add_entities(columns[_ENTITY], start)

    def finish(self) -> Document:
        for cluster_id, starts in self._open_mentions.items():
            if starts:
                raise InputError(f"a mention of cluster {quoted(cluster_id)} is never closed")
        text = "".join(self._pieces)
        is_withheld = not text.replace(_WITHHELD, "").strip()
        spans = sorted({*self._labels, *(span for spans in self._clusters.values() for span in spans)})
        mentions, other_labels = {}, self._labels_by_cluster(text)
        for number, (start, end) in enumerate(spans, 1):
            label = self._labels.get((start, end), _UNTYPED)
            fields = {
                "id": f"m{number}",
                "start": start,
                "end": end,
                "type": None if label == _UNTYPED else label,
            }
            if (start, end) in other_labels and (start, end) not in self._labels:
                fields["label"] = other_labels[start, end]
            mentions[start, end] = from_json_value(
                {**fields, "text": None if is_withheld else text[start:end]}, Mention
            )
        clusters = [
            Cluster(cluster_id, [mentions[span].id for span in sorted(set(spans))])
            for cluster_id, spans in self._clusters.items()
        ]
        return Document(
            self._id,
            text=None if is_withheld else text,
            sentences=self._sentences or None,
            mentions=list(mentions.values()) or None,
            clusters=clusters or None,
        )

    def _labels_by_cluster(self, text: str) -> dict[Span, str]:
        """What another scheme calls each mention's cluster. Failing that, a pronoun is labelled as one."""
        labels = {}
        for cluster_id, spans in self._clusters.items():
            typed = _TYPED_CLUSTER.fullmatch(cluster_id)
            own = (self._other_labels[span] for span in spans if span in self._other_labels)
            label = typed[1] if typed else next(own, None)
            for start, end in spans:
                if _PRONOUN.fullmatch(text, start, end) and text[start:end] != "US":
                    labels[start, end] = "pronoun"
                elif label:
                    labels[start, end] = label
        return labels

    def _add_coreference(self, cell: str, start: int) -> None:
        if cell in ("-", "_", "*"):
            return
        brackets = _BRACKET.findall(cell)
        if _BRACKET.sub("", cell) or not all(opens or closes for opens, _, closes in brackets):
            raise InputError(f"the last column is {quoted(cell)}, not coreference such as `(1|(2)` or `-`")
        for opens, cluster_id, closes in brackets:
            starts = self._open_mentions[cluster_id]
            if opens:
                starts.append(start)
            if closes:
                if not starts:
                    raise InputError(f"a mention of cluster {quoted(cluster_id)} closes, but none is open")
                self._clusters[cluster_id].append((starts.pop(), self._length))

    def _add_entities(self, cell: str, start: int) -> None:
        """Other schemes' entities, such as PERSON, are no mentions, but label those of the same words."""
        self._open_entities += [(label, start) for label in re.findall(r"\(([^()*]+)", cell)]
        for _ in range(min(cell.count(")"), len(self._open_entities))):
            label, opening = self._open_entities.pop()
            labels = self._labels if label in _ENTITY_LABELS else self._other_labels
            labels[opening, self._length] = label


def _lines(document: Document, numbers: dict[str, int]) -> Iterator[str]:
    spans = mention_spans(document, "CoNLL")
    sentences = sentences_covering_mentions(document)
    text = document.text or _stand_in(document, sentences)
    cuts = sorted({edge for span in spans.values() for edge in span})
    tokens_of = [list(_tokens(text, sentence, cuts, is_withheld=not document.text)) for sentence in sentences]
    tokens = [token for sentence in tokens_of for token in sentence]
    starts = [start for start, _ in tokens]
    ranges = {
        id: (bisect_left(starts, start), bisect_left(starts, end) - 1) for id, (start, end) in spans.items()
    }
    for mention_id, (first, last) in ranges.items():
        if first > last:
            raise InputError(f"document {quoted(document.id)}: mention {quoted(mention_id)} holds no token")
    coreference, entities = _coreference_column(document, ranges, numbers), _entity_column(document, ranges)

    name = re.sub(r"[\s%()]|^#", lambda unsafe: quote(unsafe[0], safe=""), document.id)
    yield f"#begin document ({name}); part 000"
    number = position = 0
    for sentence in filter(None, tokens_of):
        for index, (start, end) in enumerate(sentence):
            row = [name or "-", "0", str(index), text[start:end], *"------"]
            row += [entities.get(number, "*"), coreference.get(number, "-")]
            gap = text[position:start] if document.text else " " * (start - position)
            if gap != _usual_gap(position, not index):
                row[_GAP] = f"gap={quote(gap, safe='')}"
            yield "\t".join(row)
            number, position = number + 1, end
        yield ""
    yield "#end document"


def _stand_in(document: Document, sentences: list[Span]) -> str:
    length = sentences[-1][1] if sentences else 0
    if length > MAX_WITHHELD_CHARACTERS:
        cause = f"has no text, and its offsets pass the limit of {MAX_WITHHELD_CHARACTERS:,} for CoNLL"
        raise InputError(f"document {quoted(document.id)} {cause}")
    return _WITHHELD * length


def _tokens(text: str, sentence: Span, cuts: list[int], *, is_withheld: bool) -> Iterator[Span]:
    """The sentence's tokens, also cut wherever a mention starts or ends."""
    start, end = sentence
    edges = [start, *cuts[bisect_left(cuts, start) : bisect_left(cuts, end)], end]
    pattern = re.compile(".") if is_withheld else _TOKEN
    for left, right in pairwise(edges):
        yield from (token.span() for token in pattern.finditer(text, left, right))


def _nested(ranges: Iterable[Span]) -> list[Span]:
    """Those of the token ranges that brackets can hold, outermost first: of two that cross, the first."""
    kept: list[Span] = []
    open_ends: list[int] = []
    for first, last in sorted(set(ranges), key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] < first:
            open_ends.pop()
        if not open_ends or last <= open_ends[-1]:
            kept.append((first, last))
            open_ends.append(last)
    return kept


def _coreference_column(
    document: Document, ranges: dict[str, Span], numbers: dict[str, int]
) -> dict[int, str]:
    cells = defaultdict(list)
    for cluster in document.clusters or ():
        number = numbers.setdefault(cluster.id, len(numbers))
        members = {ranges[member] for member in cluster.mentions}
        nested = _nested(members)
        if len(nested) < len(members):
            cause = f"two mentions of cluster {quoted(cluster.id)} overlap in part"
            raise InputError(f"document {quoted(document.id)} cannot be written as CoNLL: {cause}")
        for first, last in nested:
            cells[first].append(f"({number})" if first == last else f"({number}")
            if first != last:
                cells[last].append(f"{number})")
    return {token: "|".join(cell) for token, cell in cells.items()}


def _entity_column(document: Document, ranges: dict[str, Span]) -> dict[int, str]:
    labels = {ranges[mention.id]: mention.type or _UNTYPED for mention in document.mentions or ()}
    opening: dict[int, str] = defaultdict(str)
    closing: dict[int, str] = defaultdict(str)
    for first, last in _nested(labels):
        opening[first] += f"({labels[first, last]}"
        closing[last] += ")"
    cells = {token: f"{opening[token]}*{closing[token]}" for token in {*opening, *closing}}
    return {token: re.sub(r"(?<=\w)\*(?=\))", "", cell) for token, cell in cells.items()}
