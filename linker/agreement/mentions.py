"""How far two annotations agree on where the mentions are, and on their tags."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from geolinker.agreement.breakdown import FORMS, form_of, in_tag_order, tag_of
from geolinker.agreement.pairing import MentionKey, Position, mention_keys, pair_equal
from geolinker.agreement.scores import Sample, Score
from geolinker.documents.model import Document, Mention

Level = Literal["exact", "span", "overlap"]
LEVELS: tuple[Level, ...] = ("exact", "span", "overlap")  # each includes those before it


class MentionScores(msgspec.Struct, frozen=True):
    """`exact` needs the same span and tag, `span` the same span, and `overlap` a character in common."""

    exact: Score
    span: Score
    overlap: Score


class Match(NamedTuple):
    """A mention of each side, or of one side alone, in which case `level` is None."""

    first: Mention | None
    second: Mention | None
    level: Level | None


class _Marked(NamedTuple):
    key: MentionKey
    mention: Mention


class _Span(NamedTuple):
    """Sorts by its end. Both edges are a sentence and an offset."""

    end: tuple[int, int]
    start: tuple[int, int]
    side: int
    number: int


def score_mentions(
    pairs: Sequence[tuple[Document, Document]], resamples: int = 0
) -> dict[str, MentionScores]:
    """Scores for "all", "NAME", "NOM" and each tag, from (key, response) versions of each document."""
    tallies: dict[str, Counter[tuple[int, int, int]]] = defaultdict(Counter)
    for number, (first, second) in enumerate(pairs):
        for match in match_mentions(first, second):
            strictest = LEVELS.index(match.level) if match.level else len(LEVELS)
            for side, mention in enumerate((match.first, match.second)):
                if mention:
                    for subset in {"all", form_of(mention) or "all", tag_of(mention)}:
                        tallies[subset][number, side, strictest] += 1

    sample = Sample(len(pairs), resamples)
    scores = {}
    for subset in ("all", *FORMS, *in_tag_order(tallies.keys() - {"all", *FORMS})):
        table = np.zeros((len(pairs), 2, len(LEVELS) + 1))
        for cell, count in tallies[subset].items():
            table[cell] = count
        # Summed up, a column holds the matches at its level, and the last holds all mentions.
        matched = table.cumsum(axis=2)
        scores[subset] = MentionScores(
            *(sample.score(matched[:, :, [level, -1]].reshape(-1, 4)) for level in range(len(LEVELS)))
        )
    return scores


def match_mentions(first: Document, second: Document) -> list[Match]:
    """Match mentions one to one, the strictest matches first."""
    ours, theirs = (
        sorted(
            (_Marked(keys[mention.id], mention) for mention in document.mentions or ()),
            key=lambda marked: tag_of(marked.mention),
        )
        for document, keys in zip((first, second), mention_keys([first, second]), strict=True)
    )
    matches = []
    for level in LEVELS:
        found = list(_overlapping(ours, theirs) if level == "overlap" else _equal(ours, theirs, level))
        matches += [Match(ours[our].mention, theirs[their].mention, level) for our, their in found]
        ours = _without(ours, {our for our, _ in found})
        theirs = _without(theirs, {their for _, their in found})
    matches += [Match(marked.mention, None, None) for marked in ours]
    return matches + [Match(None, marked.mention, None) for marked in theirs]


def _without(marks: list[_Marked], numbers: set[int]) -> list[_Marked]:
    return [marked for number, marked in enumerate(marks) if number not in numbers]


def _equal(ours: list[_Marked], theirs: list[_Marked], level: Level) -> Iterable[tuple[int, int]]:
    def identity(marked: _Marked) -> Hashable:
        return (marked.key, tag_of(marked.mention)) if level == "exact" else marked.key

    return pair_equal(map(identity, ours), map(identity, theirs)).items()


def _overlapping(ours: list[_Marked], theirs: list[_Marked]) -> Iterator[tuple[int, int]]:
    """The most pairs there can be: the span that ends first takes the overlapping one that ends first."""
    spans = [
        _Span((key.sentence, key.end), (key.sentence, key.start), side, number)
        for side, marks in enumerate((ours, theirs))
        for number, (key, _) in enumerate(marks)
        if isinstance(key, Position) and key.start < key.end
    ]
    unstarted = sorted(spans, key=lambda span: span.start, reverse=True)
    started: tuple[list[_Span], list[_Span]] = ([], [])
    settled = set()
    for span in sorted(spans):
        end, _, side, number = span
        while unstarted and unstarted[-1].start < end:
            heapq.heappush(started[unstarted[-1].side], unstarted.pop())
        others = started[1 - side]
        while others and others[0] in settled:
            heapq.heappop(others)
        if span not in settled and others:
            other = heapq.heappop(others)
            settled.add(other)
            yield (other.number, number) if side else (number, other.number)
        settled.add(span)
