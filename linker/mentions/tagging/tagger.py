"""The trained taggers: a sentence's words in, the spans that may be mentions out."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from geolinker.disk.model_files import load_arrays
from geolinker.documents.model import Document, Span
from geolinker.documents.segments import sentences_of
from geolinker.mentions.languages.language import DATA, Language
from geolinker.mentions.odds import LEAST_PROBABILITY
from geolinker.mentions.tagging.japanese import ScriptTokenizer, SudachiTokenizer
from geolinker.mentions.tagging.lexicon import Arrays, Lexicon, shipped_japanese_lexicon, shipped_lexicon
from geolinker.mentions.tagging.network import BOUNDARY, LABELS, Network
from geolinker.mentions.tagging.phrases import Spelling, phrase_marks, spelling_of
from geolinker.mentions.tagging.spans import likely_spans
from geolinker.mentions.tagging.tokens import CACHED_WORDS, Token, Tokenizer, WordTokenizer

MULTILINGUAL, WITH_SUDACHI, WITHOUT_SUDACHI = TAGGERS = "multilingual", "ja", "ja-script"

_LONGEST_PASSAGE = 1000  # characters: within Sudachi's limit, however they expand
_UP_TO_LAST_BREAK = re.compile(r".*[\s、,]", re.DOTALL)
_BLOCK = 1000  # tokens scored at once, which keeps the arrays in the processor's cache


class Proposal(NamedTuple):
    """A span that may be a mention. `label` is one of LABELS, and `classes` scores each of CLASSES."""

    start: int
    end: int
    label: str
    probability: float
    classes: list[float]

    @property
    def span(self) -> Span:
        return self.start, self.end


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
    """Threads may share it."""

    def __init__(self, tokenizer: Tokenizer, lexicon: Lexicon, weights: Arrays) -> None:
        self._tokenizer = tokenizer
        self._phrases = lexicon.phrases
        self._network = Network(weights, tokenizer.vectors)
        width = len(weights["input.bias"])
        self._record = np.dtype([("encoding", "f4", width), ("spelling", "u4", len(Spelling._fields))])
        # A plain dict, emptied when full: every token is looked up in it, at many times a cache's speed.
        self._encoded: dict[Language, dict[Hashable, bytes]] = {}

    def propose(self, text: str, passages: Iterable[Span], language: Language) -> Iterator[Proposal]:
        """Proposals overlap, and most are unlikely."""
        block: list[Token] = [(0, 0, None)]  # a token with no key is a boundary between sentences
        for start, end in passages:
            block += self._tokenizer.split(text[start:end], start)
            block.append((end, end, None))
            if len(block) > _BLOCK:
                yield from self._score(block, language)
                block = block[-1:]
        if len(block) > 1:
            yield from self._score(block, language)

    def _records(self, keys: Sequence[Hashable], language: Language) -> bytes:
        if sum(map(len, list(self._encoded.values()))) > CACHED_WORDS:
            self._encoded = {}
        encoded = self._encoded.setdefault(language, {})
        if new := [key for key in set(keys) if key not in encoded]:
            words = [BOUNDARY if key is None else self._tokenizer.describe(key, language) for key in new]
            records = np.empty(len(new), self._record)
            records["encoding"] = self._network.encode(words, language.code)
            records["spelling"] = [spelling_of(word.letters) for word in words]
            encoded.update(zip(new, records.view(f"V{records.itemsize}").tolist(), strict=True))
        return b"".join(map(encoded.__getitem__, keys))

    def _score(self, block: list[Token], language: Language) -> Iterator[Proposal]:
        starts, ends, keys = zip(*block, strict=True)
        records = np.frombuffer(self._records(keys, language), self._record)
        marks = phrase_marks(records["spelling"], self._phrases)
        states, classes = self._network.scores(records["encoding"], marks)
        spans = likely_spans(states, np.array([key is None for key in keys]), LEAST_PROBABILITY)
        totals = classes.cumsum(0, dtype=np.float64)
        means = (totals[spans.last] - totals[spans.first - 1]) / (spans.last - spans.first + 1)[:, None]
        for first, last, label, probability, scores in zip(
            *(a.tolist() for a in (*spans, means)), strict=True
        ):
            yield Proposal(starts[first], ends[last], LABELS[label], probability, scores)


def tokenizer_of(name: str, lexicon: Lexicon) -> Tokenizer:
    """`name` is one of TAGGERS."""
    if name == MULTILINGUAL:
        return WordTokenizer(lexicon)
    return (SudachiTokenizer if name == WITH_SUDACHI else ScriptTokenizer)(
        lexicon, shipped_japanese_lexicon()
    )


def tagger_name(language: Language) -> str:
    if language.tagger == WITH_SUDACHI and not has_sudachi():
        return WITHOUT_SUDACHI
    return language.tagger or MULTILINGUAL


@cache
def has_sudachi() -> bool:
    return bool(find_spec("sudachipy") and find_spec("sudachidict_core"))


@cache
def shipped_tagger(name: str) -> Tagger:
    lexicon = shipped_lexicon()
    return Tagger(tokenizer_of(name, lexicon), lexicon, load_arrays(DATA / f"{name}.tagger.npz", "tagger"))
