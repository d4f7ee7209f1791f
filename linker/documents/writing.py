"""Documents and sheets to a file or a folder, in the format that its name or the caller picks."""

import gzip
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import msgspec

from geolinker.disk import files
from geolinker.documents.codec import to_json_line
from geolinker.documents.formats.geofiles import Geometries, write_geofile
from geolinker.documents.formats.geopackages import start_from
from geolinker.documents.formats.output_options import (
    OutputOptions,
    Per,
    with_links_above,
    without_unfound_nouns,
)
from geolinker.documents.formats.sheets import Sheet, sheet_of
from geolinker.documents.formats.spreadsheets import SEPARATORS, separated_header, separated_rows, write_xlsx
from geolinker.documents.model import Document
from geolinker.documents.reading import InputFile, find_inputs, format_of_input
from geolinker.errors import InputError

_FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx",
    ".geojson": "geojson", ".gpkg": "gpkg", ".parquet": "parquet", ".geoparquet": "parquet",
    ".html": "html", ".htm": "html", ".xml": "tei", ".tei": "tei", ".json": "json", ".conll": "conll",
}  # fmt: skip
FORMATS = (*dict.fromkeys(_FORMAT_OF_SUFFIX.values()), "atd", "brat")
LINE_FORMATS = ("jsonl", "csv", "tsv")  # these are written as they come
SHEET_FORMATS = ("csv", "tsv", "xlsx", "geojson", "gpkg", "parquet")
_STREAM_FORMATS = (*LINE_FORMATS, "json")


def format_of(output: Path | None, format: str | None = None) -> str:
    """The format to write: the one asked for, or else the extension's. Raises if that cannot be done."""
    if output is None:
        if format not in (None, *_STREAM_FORMATS):
            raise InputError(f"{format} cannot go to standard output; name an output with -o")
        return format or "jsonl"
    if format is None and files.is_stream(output):
        return "jsonl"
    format = format or _FORMAT_OF_SUFFIX.get(files.suffix_of(output))
    if format is None or format not in FORMATS:
        advice = f"end the name in one of {', '.join(_FORMAT_OF_SUFFIX)}, or for a folder give --format"
        raise InputError(f"cannot tell the format; {advice}", files.name_of(output))
    if files.is_packed(output) and format not in (*_STREAM_FORMATS, "atd", "tei"):
        raise InputError(f"{format} cannot be gzipped", files.name_of(output))
    return format


def write_documents(
    documents: Iterable[Document],
    output: str | Path | None,
    *,
    format: str | None = None,
    inputs: Iterable[str | Path] = (),
    per: Per = "cluster",
    geometries: Geometries | None = None,
    options: OutputOptions | None = None,
    carried: Sequence[str] = (),
) -> None:
    """Write atomically, and never over one of `inputs`. With no output, write to standard output.

    `per` is short for `options` that say only that. Without `geometries`, maps show points.
    TEI is written into copies of the editions among `inputs`. `carried` is as in `sheet_of`.
    """
    output = None if output is None or Path(output) == files.STANDARD_INPUT else Path(output)
    format, options = format_of(output, format), options or OutputOptions(per)
    check_per(options.per, format)
    inputs = list(inputs)
    documents = (with_links_above(document, options.least_confidence(format)) for document in documents)
    if format in (*SHEET_FORMATS, "html"):
        documents = map(without_unfound_nouns, documents)
    if format in SHEET_FORMATS:
        sheet = sheet_of(documents, options.per, adjectival=options.adjectival, carried=carried)
        shapes = geometries if options.outlines or options.per == "place" else None
        write_sheet(sheet, output, format=format, inputs=inputs, geometries=shapes)
    elif output is None or format in _STREAM_FORMATS:
        lines = map(to_json_line, documents)
        _write_blocks(lines if format == "jsonl" else _as_array(lines), output, inputs)
    else:
        with files.atomic_output(output, inputs) as path:
            _write_whole(documents, path, format, inputs, geometries, options)


def check_per(per: Per, format: str) -> None:
    if per == "place" and format not in (*SHEET_FORMATS, "html"):
        raise InputError(f"{format} holds documents, not places; with --per place, write a table or a map")


def write_sheet(
    sheet: Sheet,
    output: Path | None,
    *,
    format: str | None = None,
    inputs: Iterable[str | Path] = (),
    geometries: Geometries | None = None,
) -> None:
    """Like `write_documents`, for rows and one of SHEET_FORMATS. With `geometries`, rows get shapes."""
    format = format_of(output, format)
    if output is None or format in SEPARATORS:
        _write_blocks(chain([separated_header(sheet, format)], separated_rows(sheet, format)), output, inputs)
        return
    with files.atomic_output(output, inputs) as path:
        if format == "xlsx":
            write_xlsx(sheet, path)
        else:
            if format == "gpkg":
                start_from(output, path)
            write_geofile(sheet, path, format, geometries)


def editions_among(inputs: Iterable[str | Path], output: Path) -> dict[str, InputFile]:
    """The TEI files that an output would be made from, by their documents' ids."""
    editions = {file.id: file for file in find_inputs(inputs)}
    for file in editions.values():
        if format_of_input(file.path) != "tei":
            raise InputError(
                "TEI output adds links to .xml files, and this is none", files.name_of(file.path)
            )
    if not editions or (len(editions) > 1 and _names_an_edition(output)):
        raise InputError(
            "a TEI file is made from one input; for several, give -o FOLDER --format tei", str(output)
        )
    return editions


def _write_whole(
    documents: Iterable[Document],
    path: Path,
    format: str,
    inputs: list[str | Path],
    geometries: Geometries | None,
    options: OutputOptions,
) -> None:
    if format == "html":
        from geolinker.documents.formats.page import write_page

        write_page(documents, path, geometries, options)
    elif format == "tei":
        _write_tei(documents, path, editions_among(inputs, path), options.new_marks)
    elif format == "atd":
        _write_atd(documents, path)
    elif format == "brat":
        from geolinker.documents.formats import brat

        path.mkdir()
        brat.write(documents, path)
    else:
        from geolinker.documents.formats import conll

        conll.write(documents, path)


def _write_tei(
    documents: Iterable[Document], path: Path, editions: dict[str, InputFile], new_marks: bool
) -> None:
    from geolinker.documents.formats.tei import Edition

    for document in documents:
        source = editions[document.id].path
        with files.open_binary(source) as stream:
            edition = Edition(files.read_whole(stream, str(source)), files.name_of(source))
        steps = [step for step in Path(document.id).parts if step not in ("/", "..")]
        copy = path if _names_an_edition(path) else path / f"{'/'.join(steps).removesuffix('.xml')}.xml"
        copy.parent.mkdir(parents=True, exist_ok=True)
        _save([edition.with_links(document, new_marks=new_marks)], copy)


def _names_an_edition(path: Path) -> bool:
    return _FORMAT_OF_SUFFIX.get(files.suffix_of(path)) == "tei"


def _write_atd(documents: Iterable[Document], path: Path) -> None:
    from geolinker.documents.formats import atd

    if files.suffix_of(path) == ".json":
        _save([msgspec.json.format(msgspec.json.encode(atd.to_json(documents)), indent=2), b"\n"], path)
        return
    path.mkdir()
    for document in documents:
        _write_atd([document], path / f"{quote(document.id, safe='')}.json")


def _as_array(lines: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for position, line in enumerate(lines):
        yield (b",\n" if position else b"\n") + line.rstrip()
    yield b"\n]\n"


def _write_blocks(blocks: Iterable[bytes], output: Path | None, inputs: Iterable[str | Path]) -> None:
    if output is None:
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
        return
    with files.atomic_output(output, inputs) as path:
        _save(blocks, path)


def _save(blocks: Iterable[bytes], path: Path) -> None:
    with path.open("xb" if path.is_file() else "wb") as stream:  # two documents never share a file
        if files.is_packed(path):
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                packed.writelines(blocks)
        else:
            stream.writelines(blocks)
