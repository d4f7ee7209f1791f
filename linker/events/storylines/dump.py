"""The pages of a MediaWiki XML dump, streamed."""

import bz2
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from geolinker.disk.files import is_stream, name_of, open_binary, refuse_bomb
from geolinker.errors import InputError

MAX_REVISION_BYTES = 8 * 2**20  # MediaWiki saves no text over 2 MiB

_BLOCK_BYTES = 2**16


class DumpPage(NamedTuple):
    """`redirect` is the title that the dump's own element gives."""

    id: str
    title: str
    redirect: str | None
    wikitext: str


def read_dump(path: Path) -> Iterator[DumpPage]:
    """The pages of the main namespace, each at its latest revision."""
    wikitext = None
    for element in _pages_and_revisions(path):
        if etree.QName(element).localname == "revision":
            wikitext = element.findtext("{*}text", wikitext)
            continue
        title, redirect = element.findtext("{*}title"), element.find("{*}redirect")
        if title and wikitext is not None and element.findtext("{*}ns", "0").strip() == "0":
            target = None if redirect is None else redirect.get("title")
            yield DumpPage(element.findtext("{*}id", title).strip(), title, target, wikitext)
        wikitext = None
        while element.getprevious() is not None:
            del element.getparent()[0]


def _pages_and_revisions(path: Path) -> Iterator[etree._Element]:
    """Each element once it is whole. It is emptied when the next is asked for."""
    parser = etree.XMLPullParser(tag=("{*}page", "{*}revision"), resolve_entities="internal")
    held = 0
    try:
        for block in _blocks(path):
            held += len(block)
            if held > MAX_REVISION_BYTES:
                raise InputError(
                    f"no page or revision ends within the limit of {MAX_REVISION_BYTES // 2**20} MiB",
                    name_of(path),
                )
            parser.feed(block)
            for _, element in parser.read_events():
                held = 0
                yield element
                element.clear()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"not a whole MediaWiki XML dump: {error.msg}", name_of(path)) from None


def _blocks(path: Path) -> Iterator[bytes]:
    unpacked = 0
    try:
        with open_binary(path) as stream:
            source = bz2.BZ2File(stream) if stream.peek(3).startswith(b"BZh") else stream
            while block := source.read(_BLOCK_BYTES):
                unpacked += len(block)
                if not is_stream(path):  # a pipe has no size
                    refuse_bomb(path.stat().st_size, unpacked, name_of(path))
                yield block
    except (EOFError, OSError) as error:
        raise InputError(f"the dump is cut short or damaged ({error})", name_of(path)) from None
