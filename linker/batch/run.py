"""`geolinker link` as a function: files in, one output out."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from geolinker.batch.choosing import job_for
from geolinker.batch.document_job import DocumentJob
from geolinker.batch.executors import Runner, runner
from geolinker.batch.job import Job, Target
from geolinker.batch.journal import Journal, work_folder
from geolinker.batch.options import Columns, LinkOptions
from geolinker.batch.shapes import geometries_in
from geolinker.batch.worker import Report, Worker
from geolinker.disk import files
from geolinker.documents.formats import geopackages
from geolinker.documents.formats.geofiles import Geometries
from geolinker.documents.formats.output_options import OutputOptions, Per
from geolinker.documents.formats.registers import RegisterFinder
from geolinker.documents.reading import ReadOptions
from geolinker.documents.writing import check_per, editions_among, format_of
from geolinker.errors import InputError
from geolinker.gazetteer.database import locations_of
from geolinker.notices import listening, notify


@dataclass
class Summary:
    """How far a run has come."""

    expected: int | None = None  # about how many documents or rows there are, if progress was asked for
    done: int = 0
    resumed: int = 0  # of `done`, those that an interrupted run had linked
    errors: int = 0
    tags: Counter[str] = field(default_factory=Counter)  # common nouns that found nothing are not counted
    units: str = "documents"  # or "rows"
    is_of_texts: bool = True  # whether each unit may have several places
    nothing_to_link: int = 0  # of `done`
    corrected: int = 0  # of the links
    withheld: int = 0  # of those NOT_FOUND, the ones that were below the least confidence
    unknown_areas: int = 0  # of the links, those whose row names an area that the gazetteer lacks

    def add(self, report: Report) -> None:
        self.done += report.done
        self.errors += len(report.errors)
        self.tags.update(report.tags)
        self.nothing_to_link += len(report.nothing_to_link)
        self.corrected += report.corrected
        self.withheld += report.withheld
        self.unknown_areas += report.unknown_areas


def link_files(
    paths: Iterable[str | Path],
    output: str | Path | None,
    options: LinkOptions,
    *,
    columns: Columns | None = None,
    format: str | None = None,
    per: Per = "cluster",
    shown: OutputOptions | None = None,
    encoding: str | None = None,
    registers: Iterable[str | Path] = (),
    raw_text: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_error: Callable[[str], None] | None = None,
    on_notice: Callable[[str], None] | None = None,
    on_progress: Callable[[Summary], None] | None = None,
) -> Summary:
    """Link documents or tables. With no output, write to standard output.

    A bad document or row goes to `on_error` as a message, or is raised without it. Guesses, and what is left
    out, go to `on_notice`, or are logged as warnings. `per` is short for a `shown` that says only that.
    `encoding` is that of the files that are not Unicode, and `registers` are an edition's lists of places.
    With `raw_text`, a .txt is never taken for a list of names. With `jobs=None`, a long run uses more cores.
    """
    inputs, register_paths = list(map(Path, paths)), list(map(Path, registers))
    output = None if output is None or str(output) == "-" else Path(output)
    options = options._replace(
        encoding=encoding or options.encoding, corrections=tuple(map(Path, options.corrections))
    )
    target = _target(inputs, output, options, format, shown or OutputOptions(per), register_paths)
    summary = Summary()

    def on_report(report: Report) -> None:
        summary.add(report)
        for message in (*report.notices, *report.nothing_to_link):
            notify(message)
        for message in report.errors:
            (on_error or _raise)(message)
        if on_progress:
            on_progress(summary)

    with ExitStack() as stack:
        stack.enter_context(listening(on_notice))
        finder = RegisterFinder(register_paths, above=True)
        reading = ReadOptions(options.encoding, finder, takes_registers=target.format == "tei")
        worker = stack.enter_context(closing(Worker(options)))
        gazetteer = worker.linker.gazetteer
        job = stack.enter_context(job_for(inputs, columns, target, reading, gazetteer, raw_text=raw_text))
        summary.units, summary.is_of_texts = job.units, isinstance(job, DocumentJob)
        # A bad --near or --within is one mistake, not one for each document.
        worker.linker.link_name("", near=options.near, within=options.within)
        if on_progress:
            with suppress(InputError):  # reading proper reports it
                summary.expected = job.expected()
        identity = worker.identity()
        with runner(job.task, worker, identity, jobs, scheduler) as run:
            delivery = _Delivery(job, run, on_report, summary, geometries_in(gazetteer))
            if output is None or files.is_stream(output):
                delivery.to_stream(output)
            else:
                # The identity stands for the gazetteer, however the caller spelt its location.
                run_key = identity, options._replace(db=None, world=None), job.task
                delivery.to_file(output, target.format, run_key)
    return summary


def _raise(message: str) -> None:
    raise InputError(message)


def _target(
    inputs: list[Path],
    output: Path | None,
    options: LinkOptions,
    format: str | None,
    shown: OutputOptions,
    registers: Iterable[Path],
) -> Target:
    """Finds what is wrong with the output before the work starts."""
    format = format_of(output, format)
    check_per(shown.per, format)
    if output:
        files.check_output(output, [*inputs, *registers, *options.files, *locations_of(options.db)])
        if format == "tei":
            editions_among(inputs, output)
        elif format == "gpkg":
            geopackages.check_addable(output)
    return Target(format, shown, packed=output is not None and files.is_packed(output))


@dataclass
class _Delivery:
    """Runs a job's chunks, and gets their parts to the output."""

    job: Job
    run: Runner
    on_report: Callable[[Report], None]
    summary: Summary
    geometries: Geometries

    def to_file(self, output: Path, format: str, run_key: object) -> None:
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
                if format == "gpkg":
                    geopackages.start_from(target, draft)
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
