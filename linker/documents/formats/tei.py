"""TEI editions: reading the body as a document, and writing links back with no other byte changed."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Literal
from xml.sax.saxutils import escape, quoteattr

from geolinker.documents.credit import credit_for
from geolinker.documents.formats.registers import (
    BY_REF,
    RegisterEntry,
    entry_id,
    is_register,
    register_of,
    web_urls,
)
from geolinker.documents.formats.xmltext import BodyText, Element, as_utf8
from geolinker.documents.model import Cluster, Document, Link, Mention, Review
from geolinker.documents.urls import source_of
from geolinker.errors import InputError
from geolinker.notices import counted, named, notify

_TAG_NAME = re.compile(rb"<[^\s/>]+")

# Finds the entry that a `ref` or a `key` points to in another file.
LookUp = Callable[[str], RegisterEntry | None]


class Edition:
    """One TEI file: a text, or a register of places."""

    def __init__(self, content: bytes, where: str) -> None:
        self._content, self._encoding = as_utf8(content, where)
        self._body = BodyText(self._content, where)
        self._places = {(e.start, e.end): e for e in self._body.places if e.start is not None}
        self._register = register_of(self._body, where)
        self._where = where
        self.is_register = is_register(self._body)

    def document(self, id: str, look_up: LookUp | None = None) -> Document:
        """The body's text. Place elements are mentions, and those with one `ref` or `key` are a cluster.

        A register has no text, and a cluster for each of its entries.
        """
        if self.is_register:
            clusters = [entry.cluster(key) for key, entry in self._register.items()]
            return Document(id, lang=self._body.lang, clusters=clusters)
        document = Document(id, lang=self._body.lang, text=self._body.text)
        document.page_starts = self._body.page_starts or None
        if not self._places:
            return document
        document.mentions, document.partly_marked = [], True
        by_pointer: dict[str, Cluster] = {}
        for number, ((start, end), element) in enumerate(self._places.items(), 1):
            words = self._body.text[start:end]
            mention = Mention(f"tei{number}", start, end, words, form=_form_of(element, words))
            document.mentions.append(mention)
            if element.pointer:
                if element.pointer not in by_pointer:
                    by_pointer[element.pointer] = self._cluster(mention.id, element, look_up)
                by_pointer[element.pointer].mentions.append(mention.id)
        document.clusters = list(by_pointer.values())
        lost = [pointer for pointer, each in by_pointer.items() if not (each.link or each.names)]
        if lost and look_up:
            notify(
                f"{self._where}: no register has {counted(len(lost), 'place')} that it points to, so only "
                f"the text decides: {named(lost)}. To name a register, give --register."
            )
        return document

    def _cluster(self, id: str, element: Element, look_up: LookUp | None) -> Cluster:
        """A `ref` may list several pointers. One that is a web address is an editor's decision."""
        ref, key = (element.attributes.get(name, "").strip() for name in ("ref", "key"))
        pointers = filter(None, [*ref.split(), key])
        entries = (self._register.get(entry_id(each)) or (look_up and look_up(each)) for each in pointers)
        urls = web_urls(ref)
        entry = None if urls and "#" not in ref and not key else next(filter(None, entries), None)
        cluster = entry.cluster(id) if entry else Cluster(id)
        if urls and not (entry and source_of(urls[0]) == "web"):
            cluster.link = Link(
                "MATCH", source_of(urls[0]), urls[0], same_urls=urls[1:], review=Review(who=BY_REF)
            )
            cluster.link.lat, cluster.link.lon = cluster.near or (None, None)
        cluster.extra = {"ref": ref} if ref else {"key": key}
        return cluster

    def with_links(self, document: Document, *, new_marks: bool = False) -> bytes:
        """The file again, with its links inserted. What the editors wrote is left alone.

        Unmarked names get a placeName if the edition marks no places, or with `new_marks`.
        """
        if self.is_register:
            insertions = self._idnos(document)
        elif document.text == self._body.text:
            insertions = self._marks(document, new_marks or not self._body.places)
        else:
            raise InputError("its text is not the text that was linked", self._where)
        parts, position = [], 0
        for byte, markup in sorted(insertions, key=lambda insertion: insertion[0]):
            parts += [self._content[position:byte], markup.encode()]
            position = byte
        credit = credit_for(cluster.link for cluster in document.clusters or ()) or ""
        comment = f"<!-- Place links: {credit.replace('©', '(c)')} -->".encode()
        if parts and credit and comment not in self._content:
            parts += [self._content[position:], comment, b"\n"]
        else:
            parts.append(self._content[position:])
        return b"".join(parts).decode().encode(self._encoding, "xmlcharrefreplace")

    def _idnos(self, document: Document) -> Iterator[tuple[int, str]]:
        for cluster in document.clusters or ():
            entry, link = self._register.get(cluster.id), cluster.link
            if not (entry and entry.element.children and link and link.tag == "MATCH" and link.best_url):
                continue
            if link.best_url not in entry.urls:
                # The schema wants an entry's idno after its description, and before the places in it.
                inner = (
                    child.byte for child in entry.element.children if child.name in ("place", "listPlace")
                )
                opening = self._content[entry.element.byte : next(inner, entry.element.end_byte)].rstrip()
                byte, prefix = entry.element.byte + len(opening), opening[1:].partition(b"place")[0].decode()
                cert = "" if link.confidence is None else f' cert="{link.confidence:.2f}"'
                yield byte, f'<{prefix}idno type="URI"{cert}>{escape(link.best_url)}</{prefix}idno>'

    def _marks(self, document: Document, may_wrap: bool) -> Iterator[tuple[int, str]]:
        free_from = 0
        for start, end, mention, link in _linked_spans(document):
            if element := self._places.get((start, end)):
                yield from self._into_start_tag(element, link)
            elif may_wrap and mention.is_name and not mention.adjectival:
                spots = self._wrapping(start, end)
                if spots and spots[0] >= free_from:
                    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in _attributes(link))
                    yield spots[0], f"<{self._body.prefix}placeName{attributes}>"
                    yield spots[1], f"</{self._body.prefix}placeName>"
                    free_from = spots[1]

    def _into_start_tag(self, element: Element, link: Link) -> Iterator[tuple[int, str]]:
        name = _TAG_NAME.match(self._content, element.byte)
        # A `key` already says which place is meant, and a guess beside it could say otherwise.
        is_guess = not link.review or link.confidence not in (None, 1)
        is_settled = "ref" in element.attributes or ("key" in element.attributes and is_guess)
        if name and not is_settled and not element.is_closed:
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


def _form_of(element: Element, words: str) -> Literal["NAME", "NOM"]:
    """An `rs` holds whatever refers to a place: "here" and "the town", but often its name."""
    return "NOM" if element.name == "rs" and words.islower() else "NAME"


def _attributes(link: Link) -> Iterator[tuple[str, str]]:
    # `ref` says that the name is that entry, which an entry that only contains the place is not.
    yield "ref" if link.tag == "MATCH" else "corresp", (link.best_url or "").replace(" ", "%20")
    if link.confidence is not None:
        yield "cert", f"{link.confidence:.2f}"
