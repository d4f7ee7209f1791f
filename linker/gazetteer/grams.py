"""Name ids and n-grams, as both the index and its queries compute them."""

import zlib
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, lengths_of, owners_of
from geolinker.names.columns import checksums

NameIds = npt.NDArray[np.uint32]

# A name's id says its length, so a range of lengths is a range of ids.
IDS_PER_LENGTH = 2**26
LONGEST = 31  # longer names share this length

_END_MARK = "\n"
# The first and last code points of Han and Hangul, where two characters say as much as three letters.
_DENSE_SCRIPTS = ((0x3400, 0x9FFF), (0xAC00, 0xD7A3), (0x20000, 0x323FF))
# Large odd numbers that scatter the hashes. The stored grams depend on them.
_PAIR_FACTOR, _TRIPLE_FACTOR, _FINAL_FACTOR = map(np.uint32, (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35))


def name_id(bare: str) -> int:
    """Of a key without its spaces."""
    length = len(bare)
    checksum = zlib.crc32(bare.encode("utf-8", "surrogatepass"))
    return (length if length < LONGEST else LONGEST) * IDS_PER_LENGTH + checksum % IDS_PER_LENGTH


def name_ids_of(bares: Sequence[str]) -> NameIds:
    lengths = lengths_of(bares).clip(max=LONGEST)
    hashes = checksums(bares, "surrogatepass") % IDS_PER_LENGTH
    return np.asarray(lengths * IDS_PER_LENGTH + hashes, np.uint32)


def length_of(name_ids: NameIds) -> npt.NDArray[np.uint32]:
    return np.asarray(name_ids // IDS_PER_LENGTH)


def grams_of(bares: Sequence[str]) -> tuple[Indexes, npt.NDArray[np.uint32]]:
    """Each gram's name and 31-bit hash. Grams are trigrams with end marks, or bigrams at Han or Hangul."""
    text = _END_MARK.join(["", *bares, ""])
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    owners = owners_of(lengths_of(bares) + len(_END_MARK))
    is_dense = _is_dense(codes)
    pairs = codes[:-1] * _PAIR_FACTOR ^ codes[1:]
    triples = (pairs[:-1] * _TRIPLE_FACTOR ^ codes[2:]) + np.uint32(1)
    has_triple = ~is_dense[1:-1] & (codes[1:-1] != ord(_END_MARK))
    has_pair = is_dense[:-1] | is_dense[1:]
    hashes = np.concatenate([triples[has_triple], pairs[has_pair]]) * _FINAL_FACTOR // 2
    return np.concatenate([owners[:-1][has_triple], owners[has_pair]]), hashes


def _is_dense(codes: npt.NDArray[np.uint32]) -> Mask:
    return np.asarray(np.any([(codes >= first) & (codes <= last) for first, last in _DENSE_SCRIPTS], axis=0))
