"""Sentences as tokens, and each token as what the tagger's network may know of it."""

import re
import threading
import unicodedata
from collections.abc import Hashable
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from geolinker.mentions.lexicon import Lexicon
from geolinker.mentions.vocabulary import listed
from geolinker.names.characters import HAN

CACHED_WORDS = 60_000

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad])"
_ENGLISH_TOKEN = re.compile(
    r"(?:https?://|www\.)\S+|@\w+(?:\.\w+)*"  # addresses hold no mentions
    rf"|(?=[A-Z])(?:{'|'.join(map(re.escape, listed('abbreviations')))})\.|(?:[A-Za-z]\.){{2,6}}|[A-Z]\."
    rf"|['’][sS]\b|{_LETTER}+(?:['’](?![sS]\b){_LETTER}+)*|\S"
)
_JAPANESE_RUN = re.compile(rf"[{HAN}ぁ-ゖ]+|[ァ-ヺーｦ-ﾟ]+|[A-Za-zＡ-Ｚａ-ｚ]+|\d+|[^\r\n]")
_LONGEST_KNOWN_WORD = 5  # kanji and hiragana
_PLAIN_PUNCTUATION = str.maketrans("’‘“”—\x96\x97", "''\"\"–––")


class Word(NamedTuple):
    features: tuple[str, ...]
    rows: tuple[int, int]  # of the lexicon's vectors


Token = tuple[int, int, Hashable]  # start, end, and a key that `describe` understands


class Tokenizer(Protocol):
    def split(self, sentence: str, offset: int = 0) -> list[Token]: ...

    def describe(self, key: Any) -> Word: ...


@lru_cache(maxsize=4096)
def _character_class(character: str) -> str:
    if character.isdigit():
        return "0"
    if character.isupper() or character.islower():
        return "A" if character.isupper() else "a"
    return unicodedata.name(character, "?")[:2] if character.isalpha() else character


def _shape(word: str) -> str:
    return "".join(symbol for symbol, _ in groupby(map(_character_class, word[:30])))[:6]


class EnglishTokenizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def split(self, sentence: str, offset: int = 0) -> list[Token]:
        dashed = sentence.replace(" - ", " – ")  # a hyphen joins words, and a dash parts them
        return [
            (offset + word.start(), offset + word.end(), word[0]) for word in _ENGLISH_TOKEN.finditer(dashed)
        ]

    def describe(self, key: str) -> Word:
        word = unicodedata.normalize("NFKC", key).translate(_PLAIN_PUNCTUATION)
        lower = word.lower()
        known = self._lexicon
        cased = word.title() if word.isupper() and len(word) > 3 else word
        cluster = known[f"cluster {cased}"]
        case = _shape(word)[:2]
        features = (
            f"word {lower}",
            f"ending {lower[-3:]}",
            f"last {lower[-2:]}",
            f"shape {_shape(word)} {min(len(word), 4)}",
            f"cluster {cluster}",
            f"branch {cluster & 63}",  # a cluster's low bits are its path from the root
            f"lower {known[f'cluster {lower}'] & 255}",
            f"capitals {case} {known[f'capitals {lower}']}",
            f"place {case} {known[f'place {lower}']}",
            f"noun {known[f'noun {lower}']}",
        )
        return Word(features, (known[lower], 0))


def _position(index: int, count: int) -> str:
    return "only" if count == 1 else "first" if index == 0 else "last" if index == count - 1 else "inner"


def _japanese_features(word: str, compound: str, position: str) -> tuple[str, ...]:
    return (
        f"word {word}",
        f"first {word[:1]}",
        f"last {word[-1:]}",
        f"shape {_shape(word)} {min(len(word), 6)}",
        f"ending {compound[-2:]}",
        f"position {position} {min(len(compound), 5)}",
    )


class SudachiTokenizer:
    """Tokens are Sudachi's short units, described together with the long unit that each is part of."""

    def __init__(self, lexicon: Lexicon) -> None:
        from sudachipy import Dictionary, SplitMode

        self._lexicon = lexicon
        self._dictionary = Dictionary()
        self._short_units = SplitMode.A
        self._local = threading.local()  # a Sudachi tokenizer serves one thread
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
        whole = unit.normalized_form(), " ".join(unit.part_of_speech()[:4])
        return [
            (
                part.begin() - unit.begin(),
                part.end() - unit.begin(),
                (
                    part.normalized_form(),
                    " ".join(part.part_of_speech()[:4]),
                    _position(i, len(parts)),
                    *whole,
                ),
            )
            for i, part in enumerate(parts)
            if part.surface().strip("\r\n")  # a line may break inside a name
        ]

    def describe(self, key: tuple[str, str, str, str, str]) -> Word:
        word, tag, position, compound, compound_tag = key
        features = (
            *_japanese_features(word, compound, position),
            f"tag {tag}",
            f"in {position} {compound_tag}",
        )
        return Word(features, (self._lexicon[word], self._lexicon[compound]))


class ScriptTokenizer:
    """Japanese without Sudachi. A token is one kanji or hiragana, or a run of another script."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._longest_word = lru_cache(CACHED_WORDS)(self._find_longest_word)

    def split(self, sentence: str, offset: int = 0) -> list[Token]:
        tokens: list[Token] = []
        for run in _JAPANESE_RUN.finditer(sentence):
            start, end = run.span()
            if _character_class(run[0][0]) not in ("CJ", "HI", "ID"):
                tokens.append((offset + start, offset + end, (run[0], run[0], "only")))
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
        word = next((text[:size] for size in range(longest, 1, -1) if self._lexicon[text[:size]]), text[0])
        return [(character, word, _position(index, len(word))) for index, character in enumerate(word)]

    def describe(self, key: tuple[str, str, str]) -> Word:
        word, compound = (unicodedata.normalize("NFKC", text) for text in key[:2])
        rows = self._lexicon[word], self._lexicon[compound]
        return Word((*_japanese_features(word, compound, key[2]), f"in {compound}"), rows)
