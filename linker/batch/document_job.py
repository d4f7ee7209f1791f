"""Linking documents or raw texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from geolinker.batch.documents import link_each
from geolinker.batch.editions import with_gazetteer_entries
from geolinker.batch.job import Target, count_lines, cut
from geolinker.batch.worker import Part, Report, Worker
from geolinker.disk import files
from geolinker.documents.codec import from_json_value, to_json_line
from geolinker.documents.credit import credited
from geolinker.documents.formats.geofiles import Geometries
from geolinker.documents.formats.jsonfiles import Unparsed
from geolinker.documents.formats.output_options import with_links_above, without_unfound_nouns
from geolinker.documents.formats.sheets import sheet_of
from geolinker.documents.formats.spreadsheets import separated_header, separated_rows
from geolinker.documents.model import Document
from geolinker.documents.reading import Item, ReadOptions, find_inputs, parse, read_items
from geolinker.documents.writing import write_documents
from geolinker.errors import InputError
from geolinker.linking.frames import Frame
from geolinker.notices import quoted

CHUNK_BYTES = 128_000
_FIELDS_SHOWN = 10


class PlacedText(NamedTuple):
    """A text, with what its table's row says about where all of its places are."""

    document: Document
    within: tuple[str, ...] = ()
    near: tuple[float, float] | None = None
    frames: tuple[Frame, ...] = ()  # of the table's columns of areas


@dataclass(frozen=True)
class DocumentTask:
    target: Target
    carried: Sequence[str]
    is_direct: bool  # if not, a part is JSON lines

    def __call__(self, worker: Worker, chunk: tuple[bool, list[Item | PlacedText]]) -> Part:
        first, items = chunk
        report, options = Report(), worker.options
        texts = [each for item in items for each in _texts_in(item, report)]
        documents = [text.document.without_links() if options.relink else text.document for text in texts]
        documents = [replace(each, lang=each.lang or options.lang) for each in documents]
        outcomes = link_each(worker.linker, with_gazetteer_entries(worker.linker, documents), options)
        linked = []
        for text, outcome in zip(texts, _placed(worker, texts, outcomes), strict=True):
            if isinstance(outcome, Document):
                linked.append(credited(with_links_above(outcome, self.target.least_confidence)))
            else:
                report.errors.append(f"document {quoted(text.document.id)}: {outcome}")
        shown = list(map(without_unfound_nouns, linked))
        report.done = len(linked)
        report.count(cluster.link for document in shown for cluster in document.clusters or ())
        if not self.is_direct:
            return Part(b"".join(map(to_json_line, linked)), report)
        lines = map(to_json_line, linked) if self.target.format == "jsonl" else self._rows(shown, first)
        return Part(self.target.pack(b"".join(lines)), report)

    def _rows(self, documents: list[Document], first: bool) -> Iterator[bytes]:
        sheet = sheet_of(documents, self.target.options.per, carried=self.carried)
        if first:
            yield separated_header(sheet, self.target.format)
        yield from separated_rows(sheet, self.target.format)


def _texts_in(item: Item | PlacedText, report: Report) -> Iterator[PlacedText]:
    if isinstance(item, PlacedText):
        yield item
        return
    for result in parse(item):
        if not isinstance(result, Document):
            report.errors.append(str(result))
            continue
        if isinstance(item, Unparsed) and (result.text, result.mentions, result.clusters) == (
            None,
            None,
            None,
        ):
            fields = ", ".join(map(quoted, ["id", *result.extra][:_FIELDS_SHOWN]))
            report.nothing_to_link.append(
                f"{item.file}, line {item.line}: document {quoted(result.id)} has nothing to link, "
                f"since it has no `text`, `mentions` or `clusters`. Its fields are {fields}."
            )
        yield PlacedText(result)


def _placed(
    worker: Worker, texts: list[PlacedText], outcomes: list[Document | InputError]
) -> list[Document | InputError]:
    """Link again, now that their clusters are known, the texts whose rows say where they are."""
    again = {
        position: replace(
            outcome,
            clusters=[replace(each, within=list(text.within), near=text.near) for each in outcome.clusters],
        )
        for position, (text, outcome) in enumerate(zip(texts, outcomes, strict=True))
        if (text.within or text.near) and isinstance(outcome, Document) and outcome.clusters
    }
    frames = texts[0].frames if texts else ()
    relinked = dict(
        zip(again, link_each(worker.linker, list(again.values()), worker.options, frames), strict=True)
    )
    return [relinked.get(position, outcome) for position, outcome in enumerate(outcomes)]


class DocumentJob:
    def __init__(
        self,
        items: Callable[[], Iterable[Item | PlacedText]],
        expected: Callable[[], int | None],
        target: Target,
        *,
        inputs: Sequence[Path] = (),
        carried: Sequence[str] = (),
        units: str = "documents",
    ) -> None:
        """`inputs` are the editions that TEI is written into, and `carried` is as in `sheet_of`."""
        self._items = items
        self._inputs = inputs
        self.expected = expected
        self.units = units
        self.is_direct = target.is_written_as_it_comes
        self.task = DocumentTask(target, carried, self.is_direct)

    def chunks(self) -> Iterator[tuple[bool, list[Item | PlacedText]]]:
        return cut(self._items(), _weight, CHUNK_BYTES)

    def finish(self, parts: Path, output: Path | None, geometries: Geometries) -> None:
        with parts.open("rb") as lines:
            write_documents(
                (from_json_value(msgspec.json.decode(line), Document) for line in lines),
                output,
                format=self.task.target.format,
                inputs=self._inputs,
                geometries=geometries,
                options=self.task.target.options,
                carried=self.task.carried,
            )


def files_job(paths: Sequence[Path], target: Target, reading: ReadOptions) -> DocumentJob:
    inputs = find_inputs(paths, tell_left_out=True)

    def items() -> Iterator[Item]:
        return (item for file in inputs for item in read_items(file, reading))

    def expected() -> int | None:
        if any(files.is_stream(file.path) for file in inputs):
            return None
        return sum(count_lines(file.path) if files.suffix_of(file.path) == ".jsonl" else 1 for file in inputs)

    return DocumentJob(items, expected, target, inputs=paths)


def _weight(item: Item | PlacedText) -> int:
    if isinstance(item, PlacedText):
        return _weight(item.document)
    if isinstance(item, Unparsed):
        return max(len(item.content), 50)
    return 100 + (len(item.text or "") + 100 * len(item.clusters or ()) if isinstance(item, Document) else 0)
