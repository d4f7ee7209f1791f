"""A document's paragraphs and sentences: those it gives, or else those its text shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from geolinker.documents.abbreviations import BEFORE_NUMBERS, LEADING
from geolinker.documents.model import Document, Span

_LINE = re.compile(r"\S(?:[^\n\r\u2028\u2029]*\S)?")
_BREAK = re.compile(r"\r\n|[\n\r\u2028]")
_CLOSERS = "\"'”’»)]」』）】"
_FULL_STOPS = tuple(".!?…:。！？．")
_LIST_ITEM = re.compile(r"[-*•#>]+\s|[・●■◆]|\d{1,3}[.)]\s")
_SENTENCE_END = re.compile(
    rf"(?:[。！？]+|(?<![.!?…])[.!?…]++(?=[{re.escape(_CLOSERS)}]*+\s))[{re.escape(_CLOSERS)}]*\s*"
)
_LAST_WORD = re.compile(r"\b\w+\Z")
_INITIAL = re.compile("[A-ZА-Я]")
_LONGEST_ABBREVIATION = max(map(len, LEADING | BEFORE_NUMBERS))
_NARROWEST_WRAP = 30  # columns; shorter lines are a list or a poem
_WIDEST_WRAP = 132
_FIRST_WIDE = "\N{CJK RADICAL REPEAT}"


def paragraphs_of(document: Document) -> list[Span]:
    """Each line is a paragraph, unless it is hard-wrapped and runs on into the next."""
    if document.paragraphs is not None:
        return document.paragraphs
    text = document.text or ""
    return [paragraph for block in _blocks(text) for paragraph in _unwrap(text, block)]


def sentences_of(document: Document) -> list[Span]:
    """No derived sentence crosses a paragraph's end."""
    if document.sentences is not None:
        return document.sentences
    text = document.text or ""
    return [span for start, end in paragraphs_of(document) for span in _sentences(text, start, end)]


def _blocks(text: str) -> Iterator[list[Span]]:
    """The runs of lines between blank lines."""
    block: list[Span] = []
    for line in _LINE.finditer(text):
        if block and len(_BREAK.findall(text, block[-1][1], line.start())) != 1:
            yield block
            block = []
        block.append(line.span())
    if block:
        yield block


def _unwrap(text: str, lines: list[Span]) -> Iterator[Span]:
    texts = [text[start:end] for start, end in lines]
    first = lines[0][0]
    for index, runs_on in enumerate(_run_on_lines(texts)):
        if not runs_on:
            yield first, lines[index][1]
            first = lines[index + 1][0]
    yield first, lines[-1][1]


def _run_on_lines(lines: list[str]) -> Iterable[bool]:
    """For each line but the last, whether the next one continues it."""
    widest = max(map(_columns, lines))
    full = [
        _NARROWEST_WRAP <= widest <= _WIDEST_WRAP and _columns(line) >= min(0.75 * widest, widest - 15)
        for line in lines[:-1]
    ]
    stopped = [line.rstrip(_CLOSERS).endswith(_FULL_STOPS) for line in lines[:-1]]
    # Full lines that mostly end with their sentences are short paragraphs of a like length.
    wrapped = 2 * sum(stop for stop, is_full in zip(stopped, full, strict=True) if is_full) <= sum(full)
    for (line, following), is_full, stop in zip(pairwise(lines), full, stopped, strict=True):
        mid_sentence = not stop and (following[0].islower() or line.endswith((",", "、")))
        yield not _LIST_ITEM.match(following) and ((wrapped and is_full) or mid_sentence)


def _columns(line: str) -> int:
    if line.isascii() or len(line) > _WIDEST_WRAP:
        return len(line)
    return len(line) + sum(character >= _FIRST_WIDE for character in line)  # CJK takes two columns


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _SENTENCE_END.finditer(text, start, end):
        if stop.end() == end:
            break
        if not text[stop.end()].islower() and not _ends_abbreviation(stop):
            yield start, stop.start() + len(stop[0].rstrip())
            start = stop.end()
    if start < end <= len(text):
        yield start, end


def _ends_abbreviation(stop: re.Match[str]) -> bool:
    text, at = stop.string, stop.start()
    word = text[at] == "." and _LAST_WORD.search(text, max(0, at - _LONGEST_ABBREVIATION), at)
    if not word:
        return False
    is_before_number = word[0] in BEFORE_NUMBERS and text[stop.end()].isdigit()
    return is_before_number or word[0] in LEADING or bool(_INITIAL.fullmatch(word[0]))
