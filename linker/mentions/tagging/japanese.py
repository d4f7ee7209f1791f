"""Japanese sentences as tokens, with Sudachi or without."""

import re
import threading
import unicodedata
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.mentions.languages.language import Language
from geolinker.mentions.tagging.lexicon import JapaneseLexicon, Lexicon
from geolinker.mentions.tagging.tokens import (
    CACHED_WORDS,
    Token,
    Word,
    character_class,
    position_in,
    shape_of,
)
from geolinker.names.characters import HAN

_JAPANESE_RUN = re.compile(rf"[{HAN}ぁ-ゖ]+|[ァ-ヺーｦ-ﾟ]+|[A-Za-zＡ-Ｚａ-ｚ]+|\d+|[^\r\n]")
_LONGEST_KNOWN_WORD = 5  # kanji and hiragana
_KANJI_AND_HIRAGANA = ("CJ", "ID", "HI")  # as `character_class` shortens their Unicode names
_TAG_LEVELS = 4  # of Sudachi's part of speech; the rest is the conjugation


class Unit(NamedTuple):
    """A token, and the compound that it is part of."""

    letters: str
    word: str
    position: str
    compound: str
    tag: str = ""  # parts of speech
    compound_tag: str = ""


class _JapaneseTokenizer:
    def __init__(self, shared: Lexicon, lexicon: JapaneseLexicon) -> None:
        self._lexicon = lexicon
        self._pieces = shared.pieces
        # Of the word and its compound, and of its first piece and last letter.
        self.vectors: Sequence[npt.NDArray[np.int8]] = [*[lexicon.vectors] * 2, *[shared.pieces.vectors] * 2]

    def describe(self, key: Unit, language: Language) -> Word:
        word, compound = (unicodedata.normalize("NFKC", text) for text in (key.word, key.compound))
        features = (
            f"word {word}",
            f"first {word[:1]}",
            f"last {word[-1:]}",
            f"shape {shape_of(word)} {min(len(word), 6)}",
            f"ending {compound[-2:]}",
            f"position {key.position} {min(len(compound), 5)}",
            f"tag {key.tag}",
            f"in {key.position} {key.compound_tag or compound}",
        )
        first = self._pieces.longest(key.letters) if key.letters else ""
        pieces = (self._pieces.rows.get(piece, 0) for piece in (first, key.letters[-1:]))
        return Word(features, (self._lexicon.row(word), self._lexicon.row(compound), *pieces), key.letters)


class SudachiTokenizer(_JapaneseTokenizer):
    """Tokens are Sudachi's short units, described together with the long unit that each is part of."""

    def __init__(self, shared: Lexicon, lexicon: JapaneseLexicon) -> None:
        from sudachipy import Dictionary, SplitMode

        super().__init__(shared, lexicon)
        self._dictionary = Dictionary()
        self._short_units = SplitMode.A
        self._local = threading.local()  # a Sudachi tokenizer serves one thread
        # A plain dict, emptied when full: every unit is looked up in it, at many times a cache's speed.
        self._parts: dict[Hashable, list[Token]] = {}

    def split(self, sentence: str, offset: int = 0) -> list[Token]:
        if not hasattr(self._local, "tokenizer"):
            fields = {"pos", "normalized_form", "split_a"}
            self._local.tokenizer = self._dictionary.tokenizer(fields=fields)
        if len(self._parts) > CACHED_WORDS:
            self._parts = {}
        tokens = []
        for unit in self._local.tokenizer.tokenize(sentence.encode(errors="replace").decode()):
            key = unit.surface(), unit.word_id()
            parts = self._parts.get(key)
            if parts is None:
                parts = self._parts[key] = self._split_unit(unit)
            begin = offset + unit.begin()
            for start, end, part in parts:
                tokens.append((begin + start, begin + end, part))
        return tokens

    def _split_unit(self, unit: Any) -> list[Token]:
        parts = list(unit.split(self._short_units)) or [unit]
        compound, compound_tag = unit.normalized_form(), _tag(unit)
        tokens: list[Token] = []
        for index, part in enumerate(parts):
            if part.surface().strip("\r\n"):  # a line may break inside a name
                position = position_in(index, len(parts))
                key = Unit(
                    part.surface(), part.normalized_form(), position, compound, _tag(part), compound_tag
                )
                tokens.append((part.begin() - unit.begin(), part.end() - unit.begin(), key))
        return tokens


def _tag(unit: Any) -> str:
    return " ".join(unit.part_of_speech()[:_TAG_LEVELS])


class ScriptTokenizer(_JapaneseTokenizer):
    """Japanese without Sudachi. A token is one kanji or hiragana, or a run of another script."""

    def __init__(self, shared: Lexicon, lexicon: JapaneseLexicon) -> None:
        super().__init__(shared, lexicon)
        self._longest_word = lru_cache(CACHED_WORDS)(self._find_longest_word)

    def split(self, sentence: str, offset: int = 0) -> list[Token]:
        tokens: list[Token] = []
        for run in _JAPANESE_RUN.finditer(sentence):
            start, end = run.span()
            if character_class(run[0][0]) not in _KANJI_AND_HIRAGANA:
                tokens.append((offset + start, offset + end, Unit(run[0], run[0], "only", run[0])))
                continue
            while start < end:
                for key in self._longest_word(sentence[start : min(end, start + _LONGEST_KNOWN_WORD)]):
                    tokens.append((offset + start, offset + start + 1, key))
                    start += 1
        return tokens

    def _find_longest_word(self, text: str) -> list[Hashable]:
        """The keys of the characters of the longest known word that the text begins with."""
        # Hiragana are mostly particles and endings, which would swallow the start of the next word.
        longest = 1 if "ぁ" <= text[0] <= "ゖ" else len(text)
        word = next(
            (text[:size] for size in range(longest, 1, -1) if self._lexicon.row(text[:size])), text[0]
        )
        return [
            Unit(letter, letter, position_in(index, len(word)), word) for index, letter in enumerate(word)
        ]
