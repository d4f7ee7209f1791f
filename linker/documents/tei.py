"""TEI editions: reading the body as a document, and writing links back with no other byte changed."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal
from xml.sax.saxutils import quoteattr

from geolinker.documents.credit import CREDIT
from geolinker.documents.model import Cluster, Document, Link, Mention, Review
from geolinker.documents.urls import canonical_url, is_web_url, source_of
from geolinker.documents.xmltext import BodyText, Element
from geolinker.errors import InputError

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_TAG_NAME = re.compile(rb"<[^\s/>]+")
_CREDIT_COMMENT = f"<!-- Place links: {CREDIT.replace('©', '(c)')} -->\n".encode()


class Edition:
    """One TEI file."""

    def __init__(self, content: bytes, where: str) -> None:
        declared = _DECLARED_ENCODING.match(content)
        self._encoding = declared[1].decode() if declared else json.detect_encoding(content)
        try:
            self._content = content.decode(self._encoding).encode()
        except (UnicodeError, LookupError):
            raise InputError(f"not in {self._encoding}, as its XML declaration has it", where) from None
        self._body = BodyText(self._content, where)
        self._places = {(e.start, e.end): e for e in self._body.places if e.start is not None}
        self._where = where

    def document(self, id: str) -> Document:
        """The body's text. Its place elements are mentions, and those with one `ref` are a cluster."""
        document = Document(id, lang=self._body.lang, text=self._body.text)
        if not self._places:
            return document
        document.mentions, document.partly_marked = [], True
        clusters: dict[str, Cluster] = {}
        for number, ((start, end), element) in enumerate(self._places.items(), 1):
            form: Literal["NAME", "NOM"] = "NOM" if element.name == "rs" else "NAME"
            mention = Mention(f"tei{number}", start, end, self._body.text[start:end], form=form)
            document.mentions.append(mention)
            if ref := element.attributes.get("ref", "").strip():
                if ref not in clusters:
                    clusters[ref] = Cluster(mention.id, link=_editors_link(ref), extra={"ref": ref})
                clusters[ref].mentions.append(mention.id)
        document.clusters = list(clusters.values())
        return document

    def with_links(self, document: Document) -> bytes:
        """The file again, with a placeName for each linked name. An existing `ref` is left alone."""
        if document.text != self._body.text:
            raise InputError("its text is not the text that was linked", self._where)
        parts, position = [], 0
        for byte, markup in sorted(self._insertions(document), key=lambda insertion: insertion[0]):
            parts += [self._content[position:byte], markup.encode()]
            position = byte
        if parts and _CREDIT_COMMENT.rstrip() not in self._content:
            parts += [self._content[position:], _CREDIT_COMMENT]
        else:
            parts.append(self._content[position:])
        return b"".join(parts).decode().encode(self._encoding, "xmlcharrefreplace")

    def _insertions(self, document: Document) -> Iterator[tuple[int, str]]:
        free_from = 0
        for start, end, mention, link in _linked_spans(document):
            if element := self._places.get((start, end)):
                yield from self._into_start_tag(element, link)
            elif mention.is_name and (spots := self._wrapping(start, end)) and spots[0] >= free_from:
                attributes = "".join(f" {name}={quoteattr(value)}" for name, value in _attributes(link))
                yield spots[0], f"<{self._body.prefix}placeName{attributes}>"
                yield spots[1], f"</{self._body.prefix}placeName>"
                free_from = spots[1]

    def _into_start_tag(self, element: Element, link: Link) -> Iterator[tuple[int, str]]:
        name = _TAG_NAME.match(self._content, element.byte)
        if name and "ref" not in element.attributes:
            for attribute, value in _attributes(link):
                if attribute not in element.attributes:
                    yield name.end(), f" {attribute}={quoteattr(value)}"

    def _wrapping(self, start: int, end: int) -> tuple[int, int] | None:
        """The bytes between which an element could hold just this text, if the markup allows one."""
        if self._body.text[start].isspace() or self._body.text[end - 1].isspace():
            return None
        runs = self._body.runs
        first, last = (runs[bisect_right(runs, at, key=lambda run: run.start) - 1] for at in (start, end - 1))
        closings = dict(self._body.spots(last, end))
        openings = self._body.spots(first, start)
        return next(((byte, closings[parent]) for parent, byte in openings if parent in closings), None)


def _linked_spans(document: Document) -> list[tuple[int, int, Mention, Link]]:
    """The mentions that have a URL, in the order of the text."""
    links = {member: cluster.link for cluster in document.clusters or () for member in cluster.mentions}
    spans = [
        (mention.start, mention.end, mention, link)
        for mention in document.mentions or ()
        if mention.start is not None and mention.end and (link := links.get(mention.id)) and link.best_url
    ]
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _editors_link(ref: str) -> Link | None:
    """A `ref` may list several pointers. One that is a web address is an editor's decision."""
    urls = [url if source_of(url) == "web" else canonical_url(url) for url in ref.split() if is_web_url(url)]
    if not urls:
        return None
    return Link("MATCH", source_of(urls[0]), urls[0], same_urls=urls[1:], review=Review(who="TEI ref"))


def _attributes(link: Link) -> Iterator[tuple[str, str]]:
    # `ref` says that the name is that entry, which an entry that only contains the place is not.
    yield "ref" if link.tag == "MATCH" else "corresp", (link.best_url or "").replace(" ", "%20")
    if link.confidence is not None:
        yield "cert", f"{link.confidence:.2f}"
