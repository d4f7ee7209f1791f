"""What is known of words before any training: small numbers for each, and vectors."""

import zlib
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from geolinker.disk.model_files import load_arrays
from geolinker.mentions.languages.language import DATA

Arrays = Mapping[str, npt.NDArray[Any]]

WORD_START = "▁"  # begins the piece that begins a word
_LONGEST_PIECE = 16
_MOST_LETTERS = 40  # of a word that is cut into pieces


def hash_of(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


class Table:
    """A row of small numbers for each key. Only the keys' 32-bit hashes are kept."""

    def __init__(self, gaps: npt.NDArray[np.uint8], columns: npt.NDArray[Any]) -> None:
        # The gaps between sorted hashes, a byte plane at a time, compress better than the hashes do.
        self._hashes = np.cumsum(np.ascontiguousarray(gaps.T).view("<u4").ravel(), dtype=np.uint32)
        self._stored = gaps, columns
        self._rows = np.ascontiguousarray(columns.T)
        self._searchable = self._hashes.data
        self._absent = [0] * len(columns)

    @classmethod
    def of(cls, rows: Mapping[int, Sequence[int]]) -> Self:
        hashes = sorted(rows)
        gaps = np.diff(hashes, prepend=0).astype("<u4").view(np.uint8).reshape(-1, 4).T.copy()
        columns = np.array([rows[hashed] for hashed in hashes]).T
        return cls(gaps, np.ascontiguousarray(columns, np.min_scalar_type(columns.max())))

    @classmethod
    def stored_as(cls, name: str, arrays: Arrays) -> Self:
        return cls(arrays[f"{name}.gaps"], arrays[f"{name}.columns"])

    def arrays(self, name: str) -> Arrays:
        return dict(zip((f"{name}.gaps", f"{name}.columns"), self._stored, strict=True))

    def __getitem__(self, key: str) -> list[int]:
        """The key's row, or zeros."""
        return self.row(hash_of(key))

    def row(self, hashed: int) -> list[int]:
        position = bisect_left(self._searchable, hashed)
        if position < len(self._searchable) and self._searchable[position] == hashed:
            return self._rows[position].tolist()  # type: ignore[no-any-return]
        return self._absent

    def find(self, hashes: npt.NDArray[np.uint32]) -> tuple[npt.NDArray[np.intp], npt.NDArray[Any]]:
        """The positions of the hashes that it has, and their rows."""
        positions = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        found = np.flatnonzero(self._hashes[positions] == hashes)
        return found, self._rows[positions[found]]


class Pieces:
    """The word pieces of a multilingual encoder, with their vectors. Row 0 stands for no piece."""

    def __init__(self, arrays: Arrays) -> None:
        spellings = arrays["pieces"].tobytes().decode().split("\0")
        self.rows = dict(zip(spellings, range(1, len(spellings) + 1), strict=True))
        self.vectors: npt.NDArray[np.int8] = arrays["piece_vectors"]
        self.rarity = arrays["piece_rarity"].data  # the negative logarithm of each row's frequency

    def longest(self, text: str, start: int = 0, most: int = _LONGEST_PIECE) -> str:
        """The longest piece at `start`, or else the letter there."""
        for end in range(min(len(text), start + most), start + 1, -1):
            if (piece := text[start:end]) in self.rows:
                return piece
        return text[start]

    def of(self, word: str) -> list[int]:
        """The rows of a word's pieces, each the longest that fits."""
        text, start, rows = WORD_START + word[:_MOST_LETTERS], 0, []
        while start < len(text):
            piece = self.longest(text, start)
            start += len(piece)
            if piece != WORD_START:
                rows.append(self.rows.get(piece, 0))
        return rows or [0]


class Likeness(NamedTuple):
    """How like the name of each a word is, from 1 to 9. All are 0 for a word that is not listed."""

    place: int
    person: int
    organisation: int


class EnglishWord(NamedTuple):
    """Both are 0 for a word that is not listed."""

    cluster: int  # its Brown cluster
    capitals: int  # how often it has a capital, in steps


class Lexicon:
    """What all the taggers share. recipes/mentions/lexicon.py says what each table holds."""

    def __init__(self, arrays: Arrays) -> None:
        self.pieces = Pieces(arrays)
        self.phrases = Table.stored_as("phrases", arrays)
        self._likeness = Table.stored_as("likeness", arrays)
        self._frequency = Table.stored_as("frequency", arrays)
        self._english = Table.stored_as("english", arrays)

    def likeness(self, word: str, language: str) -> Likeness:
        return Likeness(*self._likeness[f"{language} {word}"])

    def frequency(self, word: str, language: str) -> int:
        """Of a word in lower case: from 0 for a rare one to 10 for the commonest."""
        [step] = self._frequency[f"{language} {word}"]
        return step

    def english(self, word: str) -> EnglishWord:
        return EnglishWord(*self._english[word])


class JapaneseLexicon:
    """Word vectors. Row 0 stands for a word that has none."""

    def __init__(self, arrays: Arrays) -> None:
        self._rows = Table.stored_as("rows", arrays)
        self.vectors: npt.NDArray[np.int8] = arrays["vectors"]

    def row(self, word: str) -> int:
        [row] = self._rows[word]
        return row


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon(load_arrays(DATA / "multilingual.lexicon.npz", "lexicon"))


@cache
def shipped_japanese_lexicon() -> JapaneseLexicon:
    return JapaneseLexicon(load_arrays(DATA / "ja.lexicon.npz", "lexicon"))
