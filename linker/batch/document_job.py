"""Linking files of documents or of raw text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from geolinker.batch.documents import link_each
from geolinker.batch.job import Target, count_lines, cut
from geolinker.batch.worker import Part, Report, Worker
from geolinker.documents import files
from geolinker.documents.codec import from_json_value, to_json_line
from geolinker.documents.credit import credited
from geolinker.documents.geofiles import Geometries
from geolinker.documents.jsonfiles import Unparsed
from geolinker.documents.model import Document
from geolinker.documents.reading import Item, find_inputs, parse, read_items
from geolinker.documents.sheets import sheet_of
from geolinker.documents.spreadsheets import separated_header, separated_rows
from geolinker.documents.validation import quoted
from geolinker.documents.writing import LINE_FORMATS, write_documents

CHUNK_BYTES = 64_000


@dataclass(frozen=True)
class DocumentTask:
    target: Target

    def __call__(self, worker: Worker, chunk: tuple[bool, list[Item]]) -> Part:
        first, items = chunk
        report = Report()
        documents, linked = [], []
        for result in (result for item in items for result in parse(item)):
            if isinstance(result, Document):
                document = result.without_links() if worker.options.relink else result
                documents.append(replace(document, lang=document.lang or worker.options.lang))
            else:
                report.errors.append(str(result))
        for document, outcome in zip(
            documents, link_each(worker.linker, documents, worker.options), strict=True
        ):
            if isinstance(outcome, Document):
                linked.append(credited(outcome))
            else:
                report.errors.append(f"document {quoted(document.id)}: {outcome}")
        report.done = len(linked)
        report.tags = Counter(c.link.tag for document in linked for c in document.clusters or () if c.link)
        return Part(self.target.pack(b"".join(self._encode(linked, first))), report)

    def _encode(self, documents: list[Document], first: bool) -> Iterator[bytes]:
        if self.target.format == "jsonl":
            yield from map(to_json_line, documents)
            return
        sheet = sheet_of(documents, self.target.per)
        if first:
            yield separated_header(sheet, self.target.format)
        yield from separated_rows(sheet, self.target.format)


class DocumentJob:
    def __init__(self, paths: Sequence[Path], target: Target, encoding: str | None) -> None:
        self._paths = paths
        self._encoding = encoding
        self._inputs = find_inputs(paths)
        self._target = target
        self.is_direct = target.format in LINE_FORMATS
        self.task = DocumentTask(target if self.is_direct else Target("jsonl", target.per, packed=False))

    def chunks(self) -> Iterator[tuple[bool, list[Item]]]:
        items = (item for file in self._inputs for item in read_items(file, self._encoding))
        return cut(items, _weight, CHUNK_BYTES)

    def expected(self) -> int | None:
        paths = [file.path for file in self._inputs]
        if any(map(files.is_stream, paths)):
            return None
        return sum(count_lines(path) if files.suffix_of(path) == ".jsonl" else 1 for path in paths)

    def finish(self, parts: Path, output: Path | None, geometries: Geometries) -> None:
        format, per, _ = self._target
        with parts.open("rb") as lines:
            documents = (from_json_value(msgspec.json.decode(line), Document) for line in lines)
            write_documents(
                documents, output, format=format, inputs=self._paths, per=per, geometries=geometries
            )


def _weight(item: Item) -> int:
    if isinstance(item, Unparsed):
        return max(len(item.content), 50)
    return 100 + (len(item.text or "") + 100 * len(item.clusters or ()) if isinstance(item, Document) else 0)
