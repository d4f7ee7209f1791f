"""Typed values from JSON, with faults that say where they are."""

from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import TypeVar, cast

import msgspec

from geolinker.disk.files import name_of, open_binary
from geolinker.documents.formats.jsonfiles import json_values
from geolinker.documents.validation import parse_json
from geolinker.errors import InputError

T = TypeVar("T")


def parse_record(content: bytes | str, shape: type[T] | UnionType, where: str) -> T:
    try:
        return cast(T, msgspec.convert(parse_json(content), shape, strict=False))
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(str(error), where) from None


def read_records(path: Path, shape: type[T] | UnionType) -> Iterator[tuple[T, str]]:
    """Each value of a JSON lines file or a JSON array, with its place."""
    with open_binary(path) as stream:
        for value in json_values(stream, name_of(path)):
            where = f"{value.file}, line {value.line}"
            yield parse_record(value.content, shape, where), where


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
