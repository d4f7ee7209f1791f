"""The trained taggers: a sentence's words in, the spans that may be mentions out."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from geolinker.documents.model import Document, Span
from geolinker.documents.model_files import load_arrays
from geolinker.documents.segments import sentences_of
from geolinker.mentions.lexicon import Arrays, Lexicon
from geolinker.mentions.network import BOUNDARY, CLASSES, LABELS, Network, likely_spans
from geolinker.mentions.tokens import (
    CACHED_WORDS,
    EnglishTokenizer,
    ScriptTokenizer,
    SudachiTokenizer,
    Token,
    Tokenizer,
)
from geolinker.mentions.vocabulary import DATA

TOKENIZERS: dict[str, Callable[[Lexicon], Tokenizer]] = {
    "en": EnglishTokenizer,
    "ja": SudachiTokenizer,
    "ja-script": ScriptTokenizer,
}
SURNAME = "SURNAME"  # the label of a proposal that is no mention, but the end of a person's name

_LONGEST_PASSAGE = 1000  # characters: within Sudachi's limit, however they expand
_UP_TO_LAST_BREAK = re.compile(r".*[\s、,]", re.DOTALL)
_BLOCK = 1500  # tokens scored at once, which keeps the arrays in the processor's cache
_LEAST_ODDS = -6.0  # no other evidence can save a span below this


class Proposal(NamedTuple):
    """A span that may be a mention. `label` is one of LABELS, and `classes` scores each of CLASSES."""

    start: int
    end: int
    label: str
    odds: float
    classes: list[float]


def passages_of(document: Document) -> Iterator[Span]:
    """The sentences, in order and without overlaps, with endless ones cut at a space or a comma."""
    text = document.text or ""
    start = 0
    for opening, end in sorted(sentences_of(document)):
        start = max(start, opening)
        while end - start > _LONGEST_PASSAGE:
            cut = _UP_TO_LAST_BREAK.match(text, start + _LONGEST_PASSAGE // 2, start + _LONGEST_PASSAGE)
            stop = cut.end() if cut else start + _LONGEST_PASSAGE
            yield start, stop
            start = stop
        if start < end:
            yield start, end
            start = end


class Tagger:
    def __init__(self, tokenizer: Tokenizer, lexicon: Lexicon, weights: Arrays) -> None:
        self._tokenizer = tokenizer
        self._network = Network(weights, lexicon.vectors)
        self._encoded = lru_cache(CACHED_WORDS)(self._encode)

    def propose(self, text: str, passages: Iterable[Span]) -> Iterator[Proposal]:
        """Proposals overlap, and most are unlikely."""
        block: list[Token] = [(0, 0, None)]
        for start, end in passages:
            block += self._tokenizer.split(text[start:end], start)
            block.append((end, end, None))
            if len(block) > _BLOCK:
                yield from self._score(text, block)
                block = block[-1:]
        if len(block) > 1:
            yield from self._score(text, block)

    def _encode(self, key: Hashable) -> bytes:
        return self._network.encode(BOUNDARY if key is None else self._tokenizer.describe(key)).tobytes()

    def _score(self, text: str, block: list[Token]) -> Iterator[Proposal]:
        starts, ends, keys = zip(*block, strict=True)
        encoded = np.frombuffer(b"".join(map(self._encoded, keys)), np.float32).reshape(len(keys), -1)
        states, classes = self._network.scores(encoded)
        spans = likely_spans(states, np.array([key is None for key in keys]), _LEAST_ODDS)
        totals = classes.cumsum(0, dtype=np.float64)
        means = (totals[spans.last] - totals[spans.first - 1]) / (spans.last - spans.first + 1)[:, None]
        for first, last, label, odds, scores in zip(*(a.tolist() for a in (*spans, means)), strict=True):
            yield Proposal(starts[first], ends[last], LABELS[label], odds, scores)
        is_person = (classes.argmax(1) == CLASSES.index("PERSON")) & (states.argmax(1) == 0)
        for last in (np.flatnonzero(is_person[:-1] & is_person[1:]) + 1).tolist():
            if text[starts[last - 1] : ends[last]].istitle() and starts[last - 1] < ends[last - 1]:
                yield Proposal(starts[last], ends[last], SURNAME, 0.0, [])


@cache
def shipped_lexicon(language: str) -> Lexicon:
    return Lexicon(load_arrays(DATA / f"{language}.lexicon.npz", "lexicon"))


@cache
def shipped_tagger(name: str) -> Tagger:
    lexicon = shipped_lexicon(name[:2])
    return Tagger(TOKENIZERS[name](lexicon), lexicon, load_arrays(DATA / f"{name}.tagger.npz", "tagger"))


def japanese_tagger_name() -> str:
    return "ja" if find_spec("sudachipy") and find_spec("sudachidict_core") else "ja-script"
