"""`geolinker link` as a function: files in, one output out."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from geolinker.batch.document_job import DocumentJob
from geolinker.batch.executors import Runner, runner
from geolinker.batch.job import Job, Target
from geolinker.batch.journal import Journal, work_folder
from geolinker.batch.options import Columns, LinkOptions
from geolinker.batch.shapes import geometries_in
from geolinker.batch.table_job import TableJob
from geolinker.batch.worker import Report, Worker
from geolinker.documents import files
from geolinker.documents.geofiles import Geometries
from geolinker.documents.sheets import Per
from geolinker.documents.tables import TABLE_SUFFIXES, UNREAD_TABLE_SUFFIXES, open_table
from geolinker.documents.writing import editions_among, format_of
from geolinker.errors import InputError
from geolinker.gazetteer.database import locations_of


@dataclass
class Summary:
    """How far a run has come."""

    expected: int | None = None  # about how many documents or rows there are, if progress was asked for
    done: int = 0
    resumed: int = 0  # of `done`, those that an interrupted run had linked
    errors: int = 0
    tags: Counter[str] = field(default_factory=Counter)


def link_files(
    paths: Iterable[str | Path],
    output: str | Path | None,
    options: LinkOptions,
    *,
    columns: Columns | None = None,
    format: str | None = None,
    per: Per = "cluster",
    encoding: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    on_error: Callable[[str], None] | None = None,
    on_progress: Callable[[Summary], None] | None = None,
) -> Summary:
    """Link documents, or with `columns` tables. With no output, write to standard output.

    A bad document or row goes to `on_error` as a message, or is raised without it.
    `encoding` is that of the text and CSV files that are not Unicode.
    """
    inputs = [Path(path) for path in paths]
    output = None if output is None or str(output) == "-" else Path(output)
    target = _target(inputs, output, options, format, per)
    summary = Summary()

    def on_report(report: Report) -> None:
        summary.done += report.done
        summary.errors += len(report.errors)
        summary.tags.update(report.tags)
        for message in report.errors:
            (on_error or _raise)(message)
        if on_progress:
            on_progress(summary)

    with _job(inputs, columns, target, encoding) as job, closing(Worker(options)) as worker:
        # A bad --near or --within is one mistake, not one for each document.
        worker.linker.link_name("", near=options.near, within=options.within)
        if on_progress:
            with suppress(InputError):  # reading proper reports it
                summary.expected = job.expected()
        identity = worker.identity()
        with runner(job.task, worker, identity, jobs, scheduler) as run:
            delivery = _Delivery(job, run, on_report, summary, geometries_in(worker.linker.gazetteer))
            if output is None or files.is_stream(output):
                delivery.to_stream(output)
            else:
                delivery.to_file(output, (identity, options, job.task))
    return summary


def _raise(message: str) -> None:
    raise InputError(message)


def _target(
    inputs: list[Path], output: Path | None, options: LinkOptions, format: str | None, per: Per
) -> Target:
    """Finds what is wrong with the output before the work starts."""
    format = format_of(output, format)
    if output:
        files.check_output(output, [*inputs, *locations_of(options.db), *filter(None, [options.model])])
        if format == "tei":
            editions_among(inputs, output)
    return Target(format, per, packed=output is not None and files.is_packed(output))


@contextmanager
def _job(inputs: list[Path], columns: Columns | None, target: Target, encoding: str | None) -> Iterator[Job]:
    if columns is None:
        for path in inputs:
            if files.suffix_of(path) in (*TABLE_SUFFIXES, *UNREAD_TABLE_SUFFIXES):
                with open_table(path, encoding=encoding) as table:
                    cause = f"say which column to link with --column; {table.list_columns()}"
                    raise InputError(cause, table.file)
        yield DocumentJob(inputs, target, encoding)
        return
    if target.format in ("brat", "conll"):
        raise InputError(f"{target.format} marks up a text, and a table has none")
    with ExitStack() as stack:
        paths = files.expand_inputs(inputs, TABLE_SUFFIXES)
        sources = [(stack.enter_context(files.rereadable(path)), files.name_of(path)) for path in paths]
        yield TableJob(sources, columns, target, encoding)


@dataclass
class _Delivery:
    """Runs a job's chunks, and gets their parts to the output."""

    job: Job
    run: Runner
    on_report: Callable[[Report], None]
    summary: Summary
    geometries: Geometries

    def to_file(self, output: Path, run_key: object) -> None:
        target = output.resolve()
        with files.naming_failures(output), work_folder(target) as folder:
            journal = Journal(folder, run_key)
            journal.fill(self.job.chunks(), self.run, self.on_report)
            self.summary.resumed = journal.resumed
            if self.summary.errors and not self.summary.done:
                return  # a run that read nothing replaces nothing
            draft = journal.parts
            if not self.job.is_direct:
                shutil.rmtree(folder / "draft", ignore_errors=True)
                draft = folder / "draft" / output.name
                self.job.finish(journal.parts, draft, self.geometries)
            files.publish(draft, target)

    def to_stream(self, output: Path | None) -> None:
        if self.job.is_direct:
            self._pour(output)
            return
        with tempfile.TemporaryDirectory(prefix="geolinker-") as folder:
            self._pour(Path(folder, "parts"))
            self.job.finish(Path(folder, "parts"), output, self.geometries)

    def _pour(self, path: Path | None) -> None:
        with path.open("wb") if path else nullcontext(sys.stdout.buffer) as stream:
            for part in self.run(self.job.chunks()):
                stream.write(part.content)
                stream.flush()
                self.on_report(part.report)
