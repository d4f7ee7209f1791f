"""Sentences as tokens, and each token as what the tagger's network may know of it."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
import numpy.typing as npt

from geolinker.documents.abbreviations import LEADING, TRAILING
from geolinker.mentions.languages.inflection import plain_forms
from geolinker.mentions.languages.language import Language, any_of
from geolinker.mentions.languages.nouns import nouns_of, singular
from geolinker.mentions.tagging.lexicon import WORD_START, Lexicon
from geolinker.mentions.tagging.phrases import look_up
from geolinker.names.characters import HAN, fold_characters

CACHED_WORDS = 50_000
ANY_LANGUAGE = "*"  # for Lexicon.likeness

_SYLLABLE = f"{HAN}가-힣"
_MARKS = "\u0300-\u036f\u00ad\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # not \w, but in words
_LETTER = rf"(?:[^\W_{_SYLLABLE}]|[{_MARKS}])"
TOKEN = re.compile(
    r"(?:https?://|www\.)\S+|@\w+(?:\.\w+)*"  # addresses hold no mentions
    rf"|[a-z]++(?![\w.'’{_MARKS}])"  # the commonest case, first for speed
    rf"|(?=[A-Z])(?:{any_of(LEADING | TRAILING)})\.|(?:[A-Za-z]\.){{2,6}}|[A-ZА-Я]\."
    rf"|(?i:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll|(?:jus|lors|puis)qu)['’](?![sS]\b)(?={_LETTER})"  # l'Italie
    rf"|(?<=[\w.])['’](?:[sS]\b|[a-zçğıöşü]+)"  # Ohio's, İstanbul'dan
    rf"|(?P<hashtag>(?<=\#){_LETTER}+)|(?P<syllables>[{_SYLLABLE}]+)"
    r"|[A-ZÀ-Þ]?[a-zß-ÿ]{4,}+(?=[A-ZÀ-Þ][a-zß-ÿ]|\d)|\d++(?=[A-ZÀ-Þ][a-zß-ÿ]{2})"  # a line break was lost
    rf"|{_LETTER}+(?:['’](?![sS]\b)[A-Z]{_LETTER}*)*|--+|\S"
)
_HASHTAG_WORD = re.compile(r"\d+|[A-Z]+(?![^\W\dA-Z])|[A-Z]?[^\dA-Z]+")
_PLAIN_PUNCTUATION = str.maketrans("’‘“”„—\x96\x97", '\'\'"""–––')
_LONGEST_SYLLABLE_PIECE = 6
_LONGEST_SHAPE, _SHAPED_LETTERS = 6, 30
_MOST_HABIT = 5  # steps of rarity
_RAREST_PIECE = 18  # the rarity of a word that is no piece


class Word(NamedTuple):
    features: tuple[str, ...]  # the word itself comes first
    rows: tuple[int, ...]  # one in each of the tokenizer's `vectors`
    letters: str


class Syllable(NamedTuple):
    """A Chinese character or a Korean syllable, in the piece that holds it."""

    letter: str
    piece: str
    position: str  # in the piece
    edges: str  # whether a space or another script stands before and after it


Token = tuple[int, int, Hashable]  # start, end, and a key for `describe`; a plain tuple, for speed


class Tokenizer(Protocol):
    vectors: Sequence[npt.NDArray[np.int8]]

    def split(self, sentence: str, offset: int = 0) -> list[Token]: ...

    def describe(self, key: Any, language: Language) -> Word: ...


@lru_cache(maxsize=8192)
def character_class(character: str) -> str:
    """0, A or a. For a letter without case, the start of its Unicode name, which tells its script."""
    if character.isdigit():
        return "0"
    if character.isupper() or character.islower():
        return "A" if character.isupper() else "a"
    return unicodedata.name(character, "?")[:2] if character.isalpha() else character


def shape_of(word: str) -> str:
    if word.isalpha() and (word.islower() or word[1:].islower()):
        return "a" if word.islower() else "Aa"
    return "".join(symbol for symbol, _ in groupby(map(character_class, word[:_SHAPED_LETTERS])))[
        :_LONGEST_SHAPE
    ]


def position_in(index: int, count: int) -> str:
    return "only" if count == 1 else "first" if index == 0 else "last" if index == count - 1 else "inner"


class WordTokenizer:
    """For every language but Japanese. A token is a word, or one syllable of Chinese or Korean."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._pieces = lexicon.pieces
        # A word's first, second and last piece, and the word in its other letter case.
        self.vectors: Sequence[npt.NDArray[np.int8]] = [lexicon.pieces.vectors] * 4

    def split(self, sentence: str, offset: int = 0) -> list[Token]:
        tokens: list[Token] = []
        for word in TOKEN.finditer(sentence.replace(" - ", " – ")):  # a hyphen joins, and a dash parts
            start = offset + word.start()
            if word.lastgroup is None:
                tokens.append((start, offset + word.end(), word[0]))
            elif word.lastgroup == "hashtag":
                parts = _HASHTAG_WORD.finditer(word[0])
                tokens += [(start + part.start(), start + part.end(), part[0]) for part in parts]
            else:
                tokens += [(at, at + 1, key) for at, key in enumerate(self._syllables(word[0]), start)]
        return tokens

    def _syllables(self, run: str) -> Iterator[Syllable]:
        letters = fold_characters(run)  # traditional characters as simplified ones
        letters = letters if len(letters) == len(run) else run
        start = 0
        while start < len(letters):
            piece = self._pieces.longest(letters, start, _LONGEST_SYLLABLE_PIECE)
            if start == 0:
                opening = self._pieces.longest(WORD_START + letters[:_LONGEST_SYLLABLE_PIECE])
                piece = opening if len(opening) > len(piece) else piece
            inside = piece.removeprefix(WORD_START)
            for index, letter in enumerate(inside):
                edges = position_in(start + index, len(letters))
                yield Syllable(letter, piece, position_in(index, len(inside)), edges)
            start += len(inside)

    def describe(self, key: str | Syllable, language: Language) -> Word:
        return self._describe_word(key, language) if isinstance(key, str) else self._describe_syllable(key)

    def _describe_syllable(self, key: Syllable) -> Word:
        script, rows = character_class(key.letter), self._pieces.rows
        features = (
            f"word {key.letter}",
            f"piece {key.piece}",
            f"in piece {script} {key.position} {min(len(key.piece), 3)}",
            f"edges {script} {key.edges}",
        )
        return Word(features, (rows.get(key.piece, 0), 0, rows.get(key.letter, 0), 0), key.letter)

    def _describe_word(self, key: str, language: Language) -> Word:
        word = key if key.isascii() else unicodedata.normalize("NFKC", key).translate(_PLAIN_PUNCTUATION)
        word = "–" if word.startswith("--") else word
        lower, title, shape = word.lower(), word.capitalize(), shape_of(word)
        cased = title if word.isupper() and len(word) > 3 else word
        first, *rest = self._pieces.of(cased)
        features = [f"word {lower}", f"shape {shape} {min(len(word), 4)}"]
        if not word[:1].isalpha():
            return Word(tuple(features), (first, 0, 0, 0), word)
        known, case = self._lexicon, shape[:2]
        as_lower, as_title = (self._pieces.rows.get(WORD_START + form, 0) for form in (lower, title))
        features += [
            f"ending {lower[-3:]}",
            f"pieces {case} {min(len(rest), 4)}",
            f"capitals {case} {self._capital_habit(as_lower, as_title)}",
            f"frequency {case} {known.frequency(lower, language.code)}",
            *self._likeness(f"any {case}", title, ANY_LANGUAGE),
            *self._likeness("own", cased, language.code),
        ]
        if noun := nouns_of(language).get(singular(lower, language)):
            features.append(f"noun {noun.place_class or noun.sense}")
        if not word.islower() and (forms := plain_forms(cased, language)):
            features.append(f"inflects {max(look_up(form, known.phrases).place_rank for form in forms)}")
        if language.code == "en":
            features += self._english(cased, lower, case)
        rows = first, rest[0] if len(rest) > 1 else 0, rest[-1] if rest else 0
        return Word(tuple(features), (*rows, as_title if word.islower() else as_lower), word)

    def _capital_habit(self, as_lower: int, as_title: int) -> str:
        """How much commoner the word is with a capital than without, in steps."""
        if not (as_lower or as_title):
            return "unknown"
        lower, title = (self._pieces.rarity[row] if row else _RAREST_PIECE for row in (as_lower, as_title))
        return str(max(-_MOST_HABIT, min(_MOST_HABIT, lower - title)))

    def _likeness(self, prefix: str, word: str, language: str) -> list[str]:
        place, person, organisation = self._lexicon.likeness(word, language)
        if not place:
            return []
        return [f"{prefix} place {place}", f"{prefix} person {person}", f"{prefix} firm {organisation}"]

    def _english(self, cased: str, lower: str, case: str) -> list[str]:
        as_cased, as_lower = self._lexicon.english(cased), self._lexicon.english(lower)
        return [
            f"cluster {as_cased.cluster}",
            f"branch {brown_ancestor(as_cased.cluster, depth=6)}",
            f"lower {brown_ancestor(as_lower.cluster, depth=8)}",
            f"english capitals {case} {as_lower.capitals}",
        ]


def brown_ancestor(cluster: int, depth: int) -> int:
    """The wider cluster at this depth of the tree. A cluster's low bits are its path from the root."""
    return int(cluster % 2**depth)
