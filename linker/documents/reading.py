"""Documents from users' files, in whichever format each one is."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from geolinker.disk import files
from geolinker.documents.formats.jsonfiles import Unparsed, json_values
from geolinker.documents.formats.registers import RegisterFinder
from geolinker.documents.formats.tables import TABLE_SUFFIXES, UNREAD_TABLE_SUFFIXES
from geolinker.documents.model import Document
from geolinker.documents.validation import check_document, parse_document, parse_json
from geolinker.errors import InputError
from geolinker.notices import notify

_FORMAT_OF_SUFFIX = {
    ".jsonl": "json", ".ndjson": "json", ".json": "json",
    ".txt": "text", ".text": "text", ".md": "text",
    ".ann": "brat", ".conll": "conll", ".xml": "tei", ".tei": "tei",
    ".pdf": "pdf", ".docx": "docx", ".epub": "epub", ".html": "html", ".htm": "html", ".xhtml": "html",
}  # fmt: skip
_FORMAT_OF_OPENING = {
    re.compile(r"\s*#\s*begin document", re.IGNORECASE): "conll",
    re.compile(r'(.*\n)??\s*(\[\s*)?\{\s*"'): "json",  # a stray first line does not make it prose
    re.compile(r"\s*<(\?xml|TEI|teiCorpus)\b"): "tei",
    re.compile("%PDF-"): "pdf",
    re.compile(r"\s*<(!doctype html|html)\b", re.IGNORECASE): "html",
}
# Read as text, these would have their markup linked.
_UNREAD_SUFFIXES = (".doc", ".odt", ".rtf", ".conllu")
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_PUBLICATIONS = ("pdf", "docx", "epub", "html")

# What a file yields before the costly part of reading, which `parse` does and a worker can take over.
Item = Unparsed | Document | InputError
OnError = Callable[[InputError], None]


class InputFile(NamedTuple):
    path: Path
    id: str  # of its document, where the format has no ids
    is_named: bool = True  # by the user, rather than found in a folder


class ReadOptions(NamedTuple):
    encoding: str | None  # of text that is not Unicode
    registers: RegisterFinder
    takes_registers: bool = False  # whether a register of places in a folder is a document too


def read_documents(
    paths: Iterable[str | Path], on_error: OnError | None = None, *, encoding: str | None = None
) -> Iterator[Document]:
    """Stream the documents of files and folders. A bad one goes to `on_error`, or is raised without it.

    `encoding` is that of text that is not Unicode. Without it, a guess is made and logged as a warning.
    """
    options = ReadOptions(encoding, RegisterFinder())
    for file in find_inputs(paths, tell_left_out=True):
        for item in read_items(file, options):
            for result in parse(item):
                if isinstance(result, Document):
                    yield result
                elif on_error:
                    on_error(result)
                else:
                    raise result


def find_inputs(paths: Iterable[str | Path], *, tell_left_out: bool = False) -> list[InputFile]:
    """The files to read. Each is named by its path below the folder given, less its extension."""
    found: dict[Path, InputFile] = {}
    roots = list(map(Path, paths))
    for root in roots:
        for path in files.expand_inputs([root], _FORMAT_OF_SUFFIX):
            short = path.relative_to(root) if root.is_dir() else Path(path.name)
            stem = short.as_posix().removesuffix(".gz")
            name = "stdin" if path == files.STANDARD_INPUT else files.name_of(Path(stem).with_suffix(""))
            found.setdefault(path.resolve(), InputFile(path, name, is_named=path == root))
    if tell_left_out:
        files.notify_of_left_out(roots, [*found, *_brat_settings(found)], "documents")
    inputs = [file for path, file in found.items() if not _is_brat_text(path, found)]
    uses = Counter(file.id for file in inputs)
    return [file if uses[file.id] == 1 else file._replace(id=files.name_of(file.path)) for file in inputs]


def _is_brat_text(path: Path, found: dict[Path, InputFile]) -> bool:
    return path.suffix.lower() == ".txt" and path.with_suffix(".ann") in found


def _brat_settings(paths: Iterable[Path]) -> list[Path]:
    """Where brat may keep the settings of these files: beside them, or in a folder above."""
    folders = {folder for path in paths if format_of_input(path) == "brat" for folder in path.parents}
    return [folder / name for folder in folders for name in _BRAT_SETTINGS]


def format_of_input(path: Path) -> str | None:
    """The format that the extension tells, if it tells one."""
    return _FORMAT_OF_SUFFIX.get(files.suffix_of(path))


def read_items(file: InputFile, options: ReadOptions) -> Iterator[Item]:
    """A file's items. A fault that ends the reading is the last of them."""
    try:
        yield from _read(file, options)
    except InputError as error:
        yield InputError(error.cause, error.where or files.name_of(file.path))


def parse(item: Item) -> Iterator[Document | InputError]:
    if not isinstance(item, Unparsed):
        yield item
        return
    try:
        yield from _documents_in(parse_json(item.content))
    except InputError as error:
        yield InputError(error.cause, ", ".join(filter(None, (item.file, f"line {item.line}", error.where))))


def _documents_in(value: object) -> Iterator[Document]:
    if isinstance(value, dict) and "id" not in value:
        from geolinker.documents.formats import atd

        if atd.recognises(value):
            yield from map(check_document, atd.from_json(value))
            return
    yield parse_document(value)


def _read(file: InputFile, options: ReadOptions) -> Iterator[Item]:
    suffix = files.suffix_of(file.path)
    if suffix in (*TABLE_SUFFIXES, *UNREAD_TABLE_SUFFIXES):
        raise InputError("a table is no document; `geolinker link --column NAME` links its place names")
    if suffix in _UNREAD_SUFFIXES:
        raise InputError(f"{suffix} files are not read; save it as .docx, or the text as .txt")
    format = format_of_input(file.path)
    if format == "brat":
        from geolinker.documents.formats import brat

        yield check_document(brat.read(file.path))
        return
    where = files.name_of(file.path)
    with files.open_binary(file.path) as stream:
        format = format or _format_of_content(stream)
        if format == "json":
            if not stream.peek(1):
                notify(f"{where}: it is empty.")
            yield from json_values(stream, where)
            return
        content = files.read_whole(stream, where)
    yield from _parse_whole(content, format, file, options)


def _parse_whole(content: bytes, format: str, file: InputFile, options: ReadOptions) -> Iterator[Document]:
    where, encoding = files.name_of(file.path), options.encoding
    if format == "tei":
        from geolinker.documents.formats.tei import Edition

        edition = Edition(content, where)
        if edition.is_register and not (file.is_named or options.takes_registers):
            notify(f"{where}: a register of places is not counted as a document. To link it, name it.")
            return
        look_up = None if files.is_stream(file.path) else partial(options.registers.find, edition=file.path)
        yield check_document(edition.document(file.id, look_up))
    elif format == "conll":
        from geolinker.documents.formats import conll

        documents = conll.parse(files.decode(content, where, encoding), where)
        for number, document in enumerate(documents, 1):
            if not document.id:  # a bare `# begin document`
                document.id = file.id if number == 1 else f"{file.id}#{number}"
            yield check_document(document)
    elif format in _PUBLICATIONS:
        from geolinker.documents.formats.publications import read_publication

        yield _told_of_if_blank(read_publication(content, format, file.id, where, encoding), where)
    else:
        yield _told_of_if_blank(text_document(file.id, files.decode(content, where, encoding)), where)


def _told_of_if_blank(document: Document, where: str) -> Document:
    if not document.text or document.text.isspace():
        notify(f"{where}: it has no text.")
    return document


def _format_of_content(stream: io.BufferedReader) -> str:
    head = stream.peek(1024)[:1024]
    if not head:
        return "json"  # of no documents
    opening = head.decode(json.detect_encoding(head), "replace")
    return next((format for pattern, format in _FORMAT_OF_OPENING.items() if pattern.match(opening)), "text")


def text_document(id: str, text: str) -> Document:
    """A document of plain text, the same whichever system's line ends it was saved with."""
    if "\0" in text:
        raise InputError("holds NUL characters, so it is not a text file")
    return check_document(Document(id, text=text.replace("\r\n", "\n").replace("\r", "\n")))
