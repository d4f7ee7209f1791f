"""Which runs of tokens spell a known name or word, however they are spaced, accented or cased."""

import re
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES
from geolinker.mentions.ranks import (
    COUNTRY_RANK,
)
from geolinker.mentions.tagging.lexicon import Table
from geolinker.names.characters import fold_characters, lower


class Phrase(NamedTuple):
    """A row of the table. Each number is from 0 to STRONGEST. The last three are for unspaced scripts."""

    place_rank: int = 0  # see ranks.py
    like_place: int = 0
    like_person: int = 0
    frequency: int = 0


STRONGEST = COUNTRY_RANK
_FIRST, _INNER, _LAST, _ONLY = _POSITIONS = range(4)
MARKS = len(_POSITIONS) * len(Phrase._fields)  # numbers a token

_MODULUS = 4_000_000_007  # a prime that fits 32 bits
_MOST_TOKENS = 8
_JOINERS = re.compile(r"[\s\-‐'’._・·=＝#]+")


class Spelling(NamedTuple):
    """A polynomial hash of some letters. That of a phrase follows from those of its tokens."""

    hash: int
    shift: int  # what an earlier hash is multiplied by when these letters follow it


def spelling_of(words: str) -> Spelling:
    letters = fold_characters(lower(words)).replace(" ", "") or _JOINERS.sub("", words)
    encoded = letters.encode(errors="replace")
    return Spelling(int.from_bytes(encoded) % _MODULUS, pow(BYTE_VALUES, len(encoded), _MODULUS))


def look_up(words: str, table: Table) -> Phrase:
    return Phrase(*table.row(spelling_of(words).hash))


def phrase_marks(spellings: npt.NDArray[np.uint32], table: Table) -> npt.NDArray[np.uint8]:
    """For each token, the strongest phrases that it begins, continues, ends or is. A row is a Spelling."""
    hashes, shifts = spellings.T.astype(np.uint64)
    count = len(hashes)
    runs = np.zeros((min(_MOST_TOKENS, count), count), np.uint64)  # by extra tokens, then by first token
    runs[0] = hashes
    for extra in range(1, len(runs)):
        runs[extra, :-extra] = (runs[extra - 1, :-extra] * shifts[extra:] + hashes[extra:]) % _MODULUS
    found, rows = table.find(runs.astype(np.uint32).ravel())
    extras, firsts = np.divmod(found, count)
    lasts = np.minimum(firsts + extras, count - 1)
    whole = (hashes[firsts] > 0) & (hashes[lasts] > 0)  # a hyphen neither begins nor ends a phrase
    marks = np.zeros((count, len(_POSITIONS), len(Phrase._fields)), np.uint8)
    single, longer = whole & (extras == 0), whole & (extras > 0)
    marks[firsts[single], _ONLY] = rows[single]
    firsts, lasts, rows = firsts[longer], lasts[longer], rows[longer]
    np.maximum.at(marks[:, _FIRST], firsts, rows)
    np.maximum.at(marks[:, _LAST], lasts, rows)
    phrases, steps = np.nonzero(np.arange(1, _MOST_TOKENS) < (lasts - firsts)[:, None])
    np.maximum.at(marks[:, _INNER], firsts[phrases] + steps + 1, rows[phrases])
    return marks.reshape(count, MARKS)
