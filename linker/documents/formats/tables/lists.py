"""Telling a list of names, one a line, from running text."""

import re
from contextlib import suppress
from pathlib import Path
from statistics import median

from geolinker.disk import files
from geolinker.disk.charsets import encoding_of
from geolinker.documents.formats.tables.separated import LIST_SUFFIXES
from geolinker.errors import InputError

_OPENING_BYTES = 20_000
_LEAST_LINES = 2
_USUAL_WORDS = 3
_MOST_WORDS = 8
_LEAST_SHARE = 0.9
_CHARACTERS_PER_WORD = 3  # in scripts without spaces
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
# A full stop ends a name only after a short form: "Main St.", "D.C."
_PROSE = re.compile(r"[!?。、！？]|[,;:…]$|(?:\w{5}|\b[a-z]\w+)\.[\"”’]?$|^[#*-] ")


def first_line_of_list(path: Path, encoding: str | None) -> str | None:
    """None unless it is a text file that lists names."""
    if path.is_file() and files.suffix_of(path) in LIST_SUFFIXES:
        with suppress(InputError):  # reading proper reports it
            with files.open_binary(path) as stream:
                found = encoding_of(stream, files.name_of(path), encoding)
            with files.open_binary(path) as stream:
                opening = stream.read(_OPENING_BYTES).decode(found, "ignore")
            if is_list_of_names(opening):
                return opening.strip().splitlines()[0]
    return None


def is_list_of_names(opening: str) -> bool:
    """Whether a text's lines are short and unpunctuated, as names are and sentences are not."""
    lines = [line.strip() for line in opening.splitlines() if line.strip()]
    if len(lines) < _LEAST_LINES or 2 * sum(line.endswith(".") for line in lines) >= len(lines):
        return False
    lengths = [max(map(_words_in, re.split("[,\t]", line))) for line in lines]
    names = sum(
        length <= _MOST_WORDS and not _PROSE.search(line) for line, length in zip(lines, lengths, strict=True)
    )
    return median(lengths) <= _USUAL_WORDS and names >= _LEAST_SHARE * len(lines)


def _words_in(part: str) -> int:
    return len(part.split()) + len(_UNSPACED.findall(part)) // _CHARACTERS_PER_WORD
