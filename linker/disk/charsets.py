"""Which encoding a text file is in."""

from typing import IO

from geolinker.errors import InputError
from geolinker.notices import notify, quoted

ADVICE = "save it as UTF-8, or name its encoding with --encoding"
_SAMPLE_BYTES = 2**16
_WORDS_SHOWN = 5


def encoding_of(stream: IO[bytes], where: str, legacy: str | None = None) -> str:
    """`legacy` is the user's word for what is not Unicode, so that it suits a folder of mixed files."""
    import chardet

    sample = _sample(stream)
    found = chardet.detect(sample, prefer_superset=True)["encoding"]
    if found and found.lower().startswith("utf"):
        return found
    if legacy:
        return legacy
    if found is None:
        raise InputError(f"holds NULs, or is not text; {ADVICE}", where)
    words = dict.fromkeys(word for word in sample.decode(found, "replace").split() if not word.isascii())
    shown = ", ".join(map(quoted, list(words)[:_WORDS_SHOWN]))
    notify(
        f"{where}: its encoding is guessed to be {found}, which gives {shown}. If that is wrong, {ADVICE}."
    )
    return found


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{quoted(name)} is no encoding; try cp1252, cp932 or cp1251") from None
    return name


def _sample(stream: IO[bytes]) -> bytes:
    """The first lines that are not ASCII. They may lie far down, and the rest would drown them."""
    while block := stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES):
        if b"\0" in block or b"\x1b$" in block:  # UTF-16 and ISO-2022 may stay below 128
            return block
        if not block.isascii():
            first, *rest = block.splitlines(keepends=True)
            return b"".join([first, *(line for line in rest if not line.isascii() or b"charset" in line)])
    return b""
