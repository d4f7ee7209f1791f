"""Documents to a file or a folder, in the format that its name or the caller picks."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast
from urllib.parse import quote

import msgspec

from geolinker.documents import files
from geolinker.documents.codec import to_json_line
from geolinker.documents.model import Document
from geolinker.errors import InputError

_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "atd", ".conll": "conll"}
FORMATS = ("jsonl", "atd", "brat", "conll")


def format_of(output: Path | None, format: str | None = None) -> str:
    if output is None:
        return format or "jsonl"
    format = format or _FORMAT_OF_SUFFIX.get(files.suffix_of(output))
    if format not in FORMATS:
        known = ", ".join(_FORMAT_OF_SUFFIX)
        raise InputError(f"cannot tell the format; end the name in one of {known}", str(output))
    return format


def write_documents(
    documents: Iterable[Document],
    output: Path | None,
    *,
    format: str | None = None,
    inputs: Iterable[str | Path] = (),
) -> None:
    """Write atomically and never over one of `inputs`. With no output, write JSONL to standard output."""
    format = format_of(output, format)
    if output is None:
        if format != "jsonl":
            raise InputError(f"{format} needs an output: add -o")
        sys.stdout.buffer.writelines(map(to_json_line, documents))
        sys.stdout.buffer.flush()
        return
    with files.atomic_output(output, inputs) as path:
        if format == "jsonl":
            with _open_output(path) as stream:
                stream.writelines(map(to_json_line, documents))
        elif format == "atd":
            _write_atd(documents, path)
        elif format == "brat":
            from geolinker.documents import brat

            path.mkdir()
            brat.write(documents, path)
        else:
            from geolinker.documents import conll

            conll.write(documents, path)


def _write_atd(documents: Iterable[Document], path: Path) -> None:
    from geolinker.documents import atd

    if files.suffix_of(path) == ".json":
        with _open_output(path) as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(atd.to_json(documents)), indent=2) + b"\n")
        return
    path.mkdir()
    for document in documents:
        _write_atd([document], path / f"{quote(document.id, safe='')}.json")


@contextmanager
def _open_output(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as stream:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield stream
