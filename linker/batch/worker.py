"""What one process holds while it links, and what it hands back for each chunk of the input."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, closing
from importlib.metadata import version

import msgspec

from geolinker.batch.options import LinkOptions
from geolinker.batch.rows import RowLinker
from geolinker.documents.formats.output_options import WITHHELD
from geolinker.documents.model import Link
from geolinker.errors import GazetteerError
from geolinker.linking.corrections import Corrections, is_corrected
from geolinker.linking.doubts import UNKNOWN_AREA
from geolinker.linking.linker import Linker


class Report(msgspec.Struct):
    """What became of some input."""

    done: int = 0  # documents or rows in the output
    tags: dict[str, int] = {}  # how many links of each tag
    errors: list[str] = []
    nothing_to_link: list[str] = []  # a message for each such document
    notices: list[str] = []  # for the process that began the run to tell, once each
    corrected: int = 0
    withheld: int = 0  # links below the least confidence
    unknown_areas: int = 0

    def count(self, links: Iterable[Link | None]) -> None:
        for link in filter(None, links):
            self.tags[link.tag] = self.tags.get(link.tag, 0) + 1
            self.corrected += is_corrected(link)
            self.withheld += link.tag == "NOT_FOUND" and (link.reason or "").startswith(WITHHELD)
            self.unknown_areas += UNKNOWN_AREA in (link.reason or "")


class Part(msgspec.Struct):
    """One chunk's share of the output."""

    content: bytes
    report: Report


class Worker:
    def __init__(self, options: LinkOptions) -> None:
        self._closing = ExitStack()
        fallback = None
        if options.fallback:
            from geolinker.linking.fallback import WikidataFallback

            fallback = self._closing.enter_context(closing(WikidataFallback()))
        self.options = options
        corrections = (
            Corrections(options.corrections, encoding=options.encoding) if options.corrections else None
        )
        self.linker = Linker(
            options.db,
            world=options.world,
            model=options.model,
            fallback=fallback,
            tagger=options.tagger,
            names_in=options.names_in,
            corrections=corrections,
        )
        self._closing.enter_context(self.linker)
        self.rows = RowLinker(self.linker, options)
        self._software = (
            version("geolinker"),
            *(hashlib.sha256(path.read_bytes()).hexdigest() for path in options.files),
        )

    def close(self) -> None:
        self._closing.close()

    def identity(self) -> str:
        """All that links depend on besides the input and the options."""
        return repr((self.linker.gazetteer.generation, *self._software))

    def insist_on(self, identity: str) -> None:
        if self.identity() != identity:
            raise GazetteerError(
                "the gazetteer changed during the run, or a worker has another gazetteer, model, "
                "corrections or release of geolinker; run the command again"
            )
