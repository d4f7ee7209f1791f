"""The running text of a TEI body, with the way back from each character to its place in the XML."""

import json
import re
from html.entities import html5
from xml.parsers import expat

import msgspec

from geolinker.errors import InputError

MAX_ENTITY_CHARACTERS = 1_000
MAX_ELEMENT_DEPTH = 256
_BLOCKS = frozenset([
    "ab", "addrLine", "argument", "bibl", "body", "byline", "cell", "closer", "dateline", "div", "epigraph",
    "figDesc", "head", "item", "l", "label", "lg", "note", "opener", "p", "row", "salute", "signed", "sp",
    "speaker", "stage", "trailer", "u",
])  # fmt: skip
_BREAKS = frozenset(["lb", "pb", "cb", "gap", "space"])
_UNREAD = frozenset(
    ["del", "fw", "rdg", "rt", "index", "binaryObject", "idno", "geo", "listPlace"]
)  # no part of the reading text
_UNREAD_IN_CHOICE = frozenset(["abbr", "orig", "sic"])
_OTHER_NAMES = frozenset(["persName", "orgName", "name", "msIdentifier"])
_CLOSED = frozenset(["date", "title"])  # nothing at all is inserted in these
# The usual elements of running text, where TEI's schema allows a placeName. Any other gets none.
_HOLD_PHRASES = frozenset([
    "ab", "add", "addrLine", "bibl", "byline", "caption", "cell", "cl", "closer", "corr", "damage",
    "dateline", "desc", "distinct", "emph", "expan", "figDesc", "foreign", "gloss", "head", "hi", "item",
    "l", "label", "lem", "mentioned", "note", "opener", "p", "phr", "pubPlace", "q", "quote", "ref", "reg",
    "restore", "rs", "s", "said", "salute", "seg", "signed", "soCalled", "speaker", "stage", "supplied",
    "term", "trailer", "u", "unclear",
])  # fmt: skip
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_TAG = re.compile(rb"<[^>]*>")
_REG_END = re.compile(rb"</(?:\w+:)?reg\s*>")
_GLOSS_REACH = 2_000  # bytes within which a name stands beside its gloss
_PLACES = frozenset(["placeName", "geogName", "settlement", "district", "region", "country", "bloc"])
# A run is kept short, so that finding a byte within it takes no time.
_WORDS = re.compile(r"[^ \t\r\n]{1,200}(?: [^ \t\r\n]{1,200}){0,40}")
_NESTED_OR_MARKUP = re.compile(r"<|&(?!#)")


class Element(msgspec.Struct, gc=False):
    name: str
    attributes: dict[str, str]
    byte: int  # where its start tag begins
    start: int | None = None  # in the text
    end: int = 0
    is_read: bool = False
    takes_marks: bool = True
    in_place: bool = False
    is_closed: bool = False
    # These are kept only within a register's entries.
    children: "list[Element] | None" = None
    texts: list[str] | None = None  # its own and its descendants'
    end_byte: int = 0  # where its end tag begins

    @property
    def pointer(self) -> str:
        """Where it says that the place is described."""
        return self.attributes.get("ref", "").strip() or self.attributes.get("key", "").strip()

    def all_text(self) -> str:
        return " ".join("".join(self.texts or ()).split())


def as_utf8(content: bytes, where: str) -> tuple[bytes, str]:
    """An XML file in UTF-8, and the encoding that it was in."""
    declared = _DECLARED_ENCODING.match(content)
    encoding = declared[1].decode() if declared else json.detect_encoding(content)
    try:
        return content.decode(encoding).encode(), encoding
    except (UnicodeError, LookupError):
        raise InputError(f"not in {encoding}, as its XML declaration has it", where) from None


# Where tags could be put: each is a parent element's `byte`, and the tag's. Two with one parent are a pair.
Spots = tuple[tuple[int, int], ...]


class Run(msgspec.Struct, gc=False):
    """Words that stand together in the XML. If they are not `literal`, they are one entity's."""

    start: int
    text: str
    literal: bool
    parent: Element
    before: Spots  # innermost first
    after: Spots
    byte: int


class BodyText:
    """Reads UTF-8 XML. Spaces are collapsed, and a blank line stands between blocks."""

    def __init__(self, content: bytes, where: str) -> None:
        self.runs: list[Run] = []
        self.places: list[Element] = []  # the outermost elements that name a place
        self.entries: list[Element] = []  # the `place` elements of registers, anywhere in the file
        self.page_starts: list[tuple[int, str]] = []
        self.lang: str | None = None
        self.prefix: str | None = None  # of the body's namespace, such as "tei:"
        self._content = content
        self._where = where
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""  # what is due before the next words
        self._glued = False  # within a word that a line break divides
        self._in_cdata = False
        self._open = [Element("", {}, -1)]
        self._just_opened = 0  # how many elements have opened since the last words
        self._parser = expat.ParserCreate("utf-8")
        self._parse()
        self.text = "".join(self._parts)

    def _parse(self) -> None:
        parser = self._parser
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = self._declare
        parser.SkippedEntityHandler = lambda name, _: self._characters(html5.get(f"{name};", "\ufffd"))
        parser.StartCdataSectionHandler = lambda: setattr(self, "_in_cdata", True)
        parser.EndCdataSectionHandler = lambda: setattr(self, "_in_cdata", False)
        try:
            parser.Parse(self._content, True)
        except expat.ExpatError as error:
            raise self._fault(f"not well-formed XML: {expat.ErrorString(error.code)}") from None
        if self.prefix is None and not self.entries:
            raise InputError("XML with no TEI <body>", self._where)

    def _fault(self, cause: str) -> InputError:
        return InputError(cause, f"{self._where}, line {self._parser.CurrentLineNumber}")

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None and is_parameter:
            return  # a part of a DTD, which is never fetched
        if value is None or len(value) > MAX_ENTITY_CHARACTERS or _NESTED_OR_MARKUP.search(value):
            raise self._fault(
                f"the entity {name[:60]} is external, holds markup or other entities, or is over the limit "
                f"of {MAX_ENTITY_CHARACTERS:,} characters; expand it first, as with `xmllint --noent`"
            )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_ELEMENT_DEPTH:
            raise self._fault(f"nested deeper than the limit of {MAX_ELEMENT_DEPTH} elements")
        parent = self._open[-1]
        name = tag.rpartition(":")[2]
        element = Element(name, attributes, self._parser.CurrentByteIndex)
        self._open.append(element)
        self._just_opened += 1
        if name == "body" and parent.name == "text" and self.prefix is None:
            self.prefix = tag.removesuffix(name)
            self.lang = next(filter(None, (e.attributes.get("xml:lang") for e in reversed(self._open))), None)
        self._note_entry(element, parent)
        unread = name in _UNREAD or (parent.name == "choice" and name in _UNREAD_IN_CHOICE)
        unread = unread or (name == "reg" and self._is_gloss(element, parent))
        element.is_read = (parent.is_read or (name == "body" and parent.name == "text")) and not unread
        is_place = name in _PLACES or (name in ("name", "rs") and attributes.get("type") == "place")
        element.in_place = parent.in_place or is_place
        element.is_closed = parent.is_closed or name in _CLOSED
        is_other_name = name in _OTHER_NAMES or (name == "rs" and "type" in attributes)
        element.takes_marks = parent.takes_marks and not (is_place or is_other_name or element.is_closed)
        if element.is_read:
            if is_place and not parent.in_place:
                self.places.append(element)
            if name == "pb" and attributes.get("n"):
                self.page_starts.append((self._length, attributes["n"]))
            self._separate(element)

    def _note_entry(self, element: Element, parent: Element) -> None:
        is_entry = element.name == "place" and parent.name in ("listPlace", "place")
        if is_entry:
            self.entries.append(element)
        if is_entry or parent.children is not None:
            element.children, element.texts = [], []
        if parent.children is not None:
            parent.children.append(element)

    def _is_gloss(self, reg: Element, parent: Element) -> bool:
        """Whether a `reg` stands beside the words of a name, rather than being them."""
        if not parent.in_place or parent.name == "choice":
            return False
        following = _REG_END.split(self._content[reg.byte : reg.byte + _GLOSS_REACH], maxsplit=1)[-1]
        rest = following.partition(f"</{self.prefix or ''}{parent.name}".encode())[0]
        return parent.start is not None or bool(_TAG.sub(b"", rest).strip())

    def _separate(self, element: Element) -> None:
        if element.name in _BLOCKS:
            self._gap, self._glued = "\n\n", False
        elif element.name in _BREAKS and self._gap != "\n\n":
            self._glued = element.attributes.get("break") == "no"
            self._gap = " "

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        element.end, element.end_byte = self._length, self._parser.CurrentByteIndex
        if element.texts and self._open[-1].texts is not None:
            self._open[-1].texts.append("".join(element.texts))
        self._just_opened = max(0, self._just_opened - 1)
        if element.start is not None:
            after_tag = self._content.index(b">", self._parser.CurrentByteIndex) + 1
            self.runs[-1].after += self._spot(self._open[-1], after_tag)
        if element.is_read and element.name in _BLOCKS:
            self._separate(element)

    def _characters(self, data: str) -> None:
        if self._open[-1].texts is not None:
            self._open[-1].texts.append(data)
        if not self._open[-1].is_read or self._open[-1].name in ("choice", "app", "subst"):
            return
        byte = self._parser.CurrentByteIndex
        is_entity = self._content.startswith(b"&", byte) and not self._in_cdata
        position = 0
        for words in _WORDS.finditer(data):
            if words.start() > position:
                self._gap = self._gap or " "
            if is_entity:
                self._add(words[0], byte, self._content.index(b";", byte) + 1, literal=False)
            else:
                first = byte + words.start() - position  # only ASCII spaces lie between
                byte = first + len(words[0].encode())
                self._add(words[0], first, byte, literal=True)
            position = words.end()
        if position < len(data):
            self._gap = self._gap or " "

    def _add(self, words: str, first: int, last: int, *, literal: bool) -> None:
        unspaced = self._gap == " " and (self._glued or min(self._parts[-1][-1], words[0]) >= "\u3000")
        gap = "" if unspaced or not self._parts else self._gap
        start = self._length + len(gap)
        self._parts.append(gap + words)
        self._length = start + len(words)
        parent = self._open[-1]
        inside = not self._in_cdata
        before = self._spot(parent, first) if inside else ()
        for depth in range(1, self._just_opened + 1):
            self._open[-depth].start = start
            if parent.takes_marks:
                before += self._spot(self._open[-depth - 1], self._open[-depth].byte)
        after = self._spot(parent, last) if inside else ()
        self.runs.append(Run(start, words, literal and inside, parent, before, after, first))
        self._gap, self._glued, self._just_opened = "", False, 0

    def spots(self, run: Run, offset: int) -> Spots:
        """Where a tag could go at this offset of the text, which lies in the run or at one of its ends."""
        if offset == run.start:
            return run.before
        if offset == run.start + len(run.text):
            return run.after
        inside = run.literal and run.start < offset < run.start + len(run.text)
        return (
            self._spot(run.parent, run.byte + len(run.text[: offset - run.start].encode())) if inside else ()
        )

    @staticmethod
    def _spot(parent: Element, byte: int) -> Spots:
        takes = parent.is_read and parent.takes_marks and parent.name in _HOLD_PHRASES
        return ((parent.byte, byte),) if takes else ()
