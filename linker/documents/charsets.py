"""Which encoding a text file is in."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import IO

from geolinker.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]
_LEAST_CONFIDENCE = 1e-4  # a word or two gets about 0.01
ADVICE = "save it as UTF-8, or name its encoding with `link --encoding`"


def encoding_of(stream: IO[bytes], where: str, legacy: str | None = None) -> str:
    """`legacy` is the user's word for what is not Unicode, so that it suits a folder of mixed files."""
    import chardet

    guesses = chardet.detect_all(
        _telling_bytes(stream), ignore_threshold=True, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    # "é" and the letter after it are also a rare kanji, which chardet lists first at the same confidence.
    best = max(guesses, key=lambda guess: (round(guess["confidence"], 6), guess["encoding"] != "CP932"))
    found = best["encoding"] if best["confidence"] >= _LEAST_CONFIDENCE else None
    if legacy and not (found or "").lower().startswith("utf"):
        return legacy
    if found is None:
        cause = "holds NULs, or is not clearly text in UTF-8, UTF-16, Shift_JIS or Windows-1252"
        raise InputError(f"{cause}; {ADVICE}", where)
    return found


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The first words that are not ASCII. They may lie a million rows down, and the rest would drown them."""
    while block := stream.read(2**16):
        if b"\0" in block or block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return block
        if not block.isascii():
            words = re.split(rb"[\x00-\x3f]+", block + stream.read(2**16) + stream.readline(2**20) + b" ")
            return b" ".join(word for word in words if not word.isascii()) + b" "
    return b""
