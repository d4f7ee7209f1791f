"""What one process holds while it links, and what it hands back for each chunk of the input."""

import hashlib
from contextlib import ExitStack, closing
from importlib.metadata import version

import msgspec

from geolinker.batch.options import LinkOptions
from geolinker.batch.rows import RowLinker
from geolinker.errors import GazetteerError
from geolinker.linking.linker import Linker


class Report(msgspec.Struct):
    """What became of some input."""

    done: int = 0  # documents or rows in the output
    tags: dict[str, int] = {}  # how many links of each tag
    errors: list[str] = []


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
        self.linker = Linker(
            options.db, world=options.world, model=options.model, fallback=fallback, tagger=options.tagger
        )
        self._closing.enter_context(self.linker)
        self.rows = RowLinker(self.linker, options)
        model = hashlib.sha256(options.model.read_bytes()).hexdigest() if options.model else None
        self._software = (version("geolinker"), model)

    def close(self) -> None:
        self._closing.close()

    def identity(self) -> str:
        """All that links depend on besides the input and the options."""
        return repr((self.linker.gazetteer.generation, *self._software))

    def insist_on(self, identity: str) -> None:
        if self.identity() != identity:
            raise GazetteerError(
                "the gazetteer changed during the run, or a worker has another gazetteer, model or release "
                "of geolinker; run the command again"
            )
