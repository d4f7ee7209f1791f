"""Cutting a JSON file into its values: one a line, the items of an array, or indented ones in a row."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from geolinker.disk.files import MAX_WHOLE_BYTES, TOO_LARGE
from geolinker.documents.codec import TOO_DEEP
from geolinker.errors import InputError

_BETWEEN_VALUES = re.compile(r"[\s,]*")


class Unparsed(NamedTuple):
    """One JSON value as it stands in a file, cheap to hand to a worker."""

    content: bytes
    file: str
    line: int


def json_values(stream: io.BufferedReader, file: str) -> Iterator[Unparsed]:
    # Bad bytes are carried along, so that they spoil only their own document.
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="surrogateescape")
    try:
        lines = _filled_lines(text, file)
        opening = list(islice(lines, 2))
        if _spans_lines(*(line.strip() for _, line in opening)):
            yield from _scan(_rejoin(opening, text, file), file)
        else:
            for number, line in chain(opening, lines):
                yield Unparsed(_as_bytes(line.lstrip("\ufeff")), file, number)
    except UnicodeDecodeError as error:
        raise InputError(f"not valid {error.encoding}: {error.reason}", file) from None


def _filled_lines(text: io.TextIOWrapper, file: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_WHOLE_BYTES + 1), ""), 1):
        if len(line) > MAX_WHOLE_BYTES:
            raise InputError(TOO_LARGE, f"{file}, line {number}")
        if not line.isspace():
            yield number, line


def _spans_lines(first: str = "", second: str = "") -> bool:
    """Whether the first value is more than one line's document, rather than a sound or a damaged one."""
    if first.startswith("["):
        return not (first.endswith("]") and second)
    return first.startswith("{") and first.endswith(("{", "[", ",")) and not second.startswith('{"id"')


def _rejoin(opening: list[tuple[int, str]], text: io.TextIOWrapper, file: str) -> str:
    content = ""
    for number, line in opening:
        content += "\n" * (number - 1 - content.count("\n")) + line
    content += text.read(MAX_WHOLE_BYTES + 1)
    if len(content) > MAX_WHOLE_BYTES:
        raise InputError(f"{TOO_LARGE}; write one document a line, which has no limit", file)
    return content.rstrip()


def _scan(content: str, file: str) -> Iterator[Unparsed]:
    in_array = content.lstrip().startswith("[")
    closed = in_array and content.endswith("]")
    start = end = content.index("[") + 1 if in_array else 0
    line = content.count("\n", 0, start) + 1
    decoder = json.JSONDecoder(parse_int=str)
    while (following := _skip(content, end)) < len(content) - closed:
        line += content.count("\n", start, following)
        start = following
        try:
            _, end = decoder.raw_decode(content, start)
        except RecursionError:
            raise InputError(TOO_DEEP, f"{file}, line {line}") from None
        except json.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error.msg}", f"{file}, line {error.lineno}") from None
        yield Unparsed(_as_bytes(content[start:end]), file, line)
    if in_array and not closed:
        raise InputError("not valid JSON: the array is never closed, so the file may be cut short", file)


def _skip(content: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(content, position)
    return gap.end() if gap else position


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
