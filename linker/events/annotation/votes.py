"""What annotators and adjudicators decide, as a votes file holds it: one JSON object a line."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from geolinker.documents.model import Span
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, EventMention, Pair, PartialKind, pair_of
from geolinker.events.formats.pairs import known_mention
from geolinker.events.formats.records import read_records
from geolinker.notices import quoted

_SAME = ("identical", "overlapping", "entirely different", "can't tell")
# The follow-up questions, and their answers in the order of their numbers.
QUESTIONS = {
    "place": ("Same place?", _SAME),
    "time": ("Same time?", _SAME),
    "participants": ("Same participants?", ("identical", "some shared", *_SAME[2:])),
    "inclusion": (
        "Is one a part of the other?",
        ("left is part of right", "right is part of left", "no, identical", "can't tell"),
    ),
}

Answer = Annotated[int, msgspec.Meta(ge=0, le=3)]
Answers = tuple[Answer, Answer, Answer, Answer]


class Vote(msgspec.Struct, frozen=True):
    """That a mention of the left document and one of the right are the same event."""

    left: Span
    right: Span
    answers: Answers


class Task(msgspec.Struct, frozen=True, tag="task"):
    """One annotator's finished work on two documents. Every pair that is not in `links` is a vote against."""

    annotator: str
    documents: tuple[str, str]
    links: tuple[Vote, ...] = ()

    def votes(self) -> dict[Pair, Answers]:
        """By pair, with inclusion told from the side of the pair's first mention."""
        left, right = self.documents
        votes = {}
        for vote in self.links:
            place, time, participants, inclusion = vote.answers
            if left > right and inclusion < 2:
                inclusion = 1 - inclusion
            pair = pair_of(EventMention(left, *vote.left), EventMention(right, *vote.right))
            votes[pair] = (place, time, participants, inclusion)
        return votes


class Ruling(msgspec.Struct, frozen=True, tag="ruling", omit_defaults=True):
    """An adjudicator's word. `label` stands whatever the votes, and `partial_type` types a partial link."""

    mention_spans: Pair
    label: Literal["full", "partial", "none"] | None = None
    partial_type: PartialKind | None = None
    adjudicator: str = ""


Decision = Task | Ruling


class Checker:
    """Checks that decisions are about a corpus's own documents and mentions."""

    def __init__(self, corpus: Corpus) -> None:
        self._mentions = corpus.mentions()
        self._home: Mapping[str, int] = {
            article.id: number
            for number, storyline in enumerate(corpus.storylines)
            for article in storyline.articles
        }

    def check(self, decision: Decision, where: str | None = None) -> None:
        if isinstance(decision, Task):
            (left, right), pairs = decision.documents, list(decision.votes())
        else:
            (left, right), pairs = (
                (mention.article for mention in decision.mention_spans),
                [decision.mention_spans],
            )
        if left == right or left not in self._home or self._home[left] != self._home.get(right):
            raise InputError(
                f"{quoted(left)} and {quoted(right)} are not two documents of one storyline", where
            )
        for pair in pairs:
            for mention in pair:
                known_mention(mention, self._mentions, where)


def read_decisions(paths: Iterable[Path], corpus: Corpus) -> list[Decision]:
    checker = Checker(corpus)
    decisions: list[Decision] = []
    for path in paths:
        for decision, where in read_records(path, Task | Ruling):
            checker.check(decision, where)
            decisions.append(decision)
    return decisions


def encode_decisions(decisions: Iterable[Decision]) -> bytes:
    return msgspec.json.Encoder().encode_lines(decisions)
