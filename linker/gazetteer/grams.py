"""Name ids and n-grams, as both the index and its queries compute them."""

import zlib
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

LENGTH_SHIFT = 26
LONGEST = 31  # longer names share this length
_HASH_MASK = (1 << LENGTH_SHIFT) - 1
_END = ord("\n")


def name_id(bare: str) -> int:
    """The length of a key without its spaces, above its hash. A range of lengths is then a range of ids."""
    length = len(bare)
    checksum = zlib.crc32(bare.encode("utf-8", "surrogatepass"))
    return (length if length < LONGEST else LONGEST) << LENGTH_SHIFT | checksum & _HASH_MASK


def length_of(name_ids: npt.NDArray[np.uint32]) -> npt.NDArray[np.uint32]:
    return np.asarray(name_ids >> LENGTH_SHIFT)


def grams_of(bares: Sequence[str]) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.uint32]]:
    """Each gram's name and 31-bit hash. Grams are trigrams with end marks, or bigrams at Han or Hangul."""
    text = "\n".join(["", *bares, ""])
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    owners = np.repeat(np.arange(len(bares)), np.fromiter(map(len, bares), np.int64, len(bares)) + 1)
    dense = (
        ((codes >= 0x3400) & (codes < 0xA000))
        | ((codes >= 0xAC00) & (codes < 0xD7A4))
        | ((codes >= 0x20000) & (codes < 0x32400))
    )
    pairs = codes[:-1] * np.uint32(0x9E3779B1) ^ codes[1:]
    triples = (pairs[:-1] * np.uint32(0x85EBCA6B) ^ codes[2:]) + np.uint32(1)
    has_triple = ~dense[1:-1] & (codes[1:-1] != _END)
    has_pair = dense[:-1] | dense[1:]
    hashes = np.concatenate([triples[has_triple], pairs[has_pair]]) * np.uint32(0xC2B2AE35) >> 1
    return np.concatenate([owners[:-1][has_triple], owners[has_pair]]), hashes
