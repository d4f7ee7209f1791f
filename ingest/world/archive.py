"""The container of the world's data: a zip of MessagePack members, each of which can be read alone."""

import os
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

DATA = Path(__file__).parent / "data"

Value = TypeVar("Value")


def write_archive(path: Path, members: Iterable[tuple[str, object]]) -> None:
    """Members carry no date, so equal data gives an equal file."""
    unfinished = path.with_suffix(".part")
    with zipfile.ZipFile(unfinished, "w") as archive:
        for name, value in members:
            archive.writestr(zipfile.ZipInfo(name), msgspec.msgpack.encode(value), zipfile.ZIP_LZMA)
    unfinished.replace(path)
    _opened.cache_clear()


def read_member(path: Path, name: str, value_type: type[Value]) -> Value:
    """Raises KeyError if there is no such member."""
    archive = _opened(path, path.stat().st_mtime_ns, os.getpid())
    return msgspec.msgpack.decode(archive.read(name), type=value_type)


@lru_cache(maxsize=4)
def _opened(path: Path, _modified: int, _process: int) -> zipfile.ZipFile:
    """Opening is slower than reading a member. Each process has its own, or forks would share a position."""
    return zipfile.ZipFile(path)
