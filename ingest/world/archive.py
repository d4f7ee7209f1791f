"""The container of the world's data: a zip of MessagePack members, each of which can be read alone."""

import zipfile
from collections.abc import Iterable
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


def read_member(path: Path, name: str, value_type: type[Value]) -> Value:
    """Raises KeyError if there is no such member."""
    # Forked workers would share the position of a file that was kept open.
    with zipfile.ZipFile(path) as archive:
        return msgspec.msgpack.decode(archive.read(name), type=value_type)
