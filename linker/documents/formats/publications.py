"""The text of PDF, DOCX, HTML and EPUB files, with where each page starts if the file says."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from html.entities import html5
from typing import Any, NamedTuple
from urllib.parse import unquote

from geolinker.disk import files
from geolinker.documents.model import Document
from geolinker.documents.validation import check_document
from geolinker.errors import InputError
from geolinker.notices import counted, named, notify, quoted

# Private-use characters carry a page's label through the conversion to text.
_PAGE_MARK = "\U0010fff0{}\U0010fff1"
_PAGE_MARKS = re.compile(_PAGE_MARK.format("([^\U0010fff1]*)"))
_PAGE_BREAKS = "//*[@role='doc-pagebreak' or @*[name()='epub:type' and contains(., 'pagebreak')]]"
_UNKNOWN_PAGE = "?"
_UNREAD = "//rt | //rp | //del | //template | //noscript"  # the first two are readings above characters
_NOTE_MARKS = "//sup | //*[@role='doc-noteref' or @*[name()='epub:type' and contains(., 'noteref')]]"
_INLINE_TAGS = (
    "a", "abbr", "b", "bdi", "cite", "dfn", "em", "font", "i", "ins", "mark", "rb", "ruby", "s", "small",
    "span", "strong", "sub", "sup", "time", "u", "wbr",
)  # fmt: skip
_NAMED_ENTITY = re.compile(rb"&([A-Za-z][A-Za-z0-9]*;)")
# PDFium's signs for a hyphen and the line end after it, and then the rest of the word.
_LINE_END_HYPHEN = re.compile(r"[\x02\ufffe]([^\s\x02\ufffe]*)( ?)")
_PAGE_END_HYPHEN = re.compile(r"(?<=[^\W\d])-\n\Z")
_OPENING_WORD = re.compile(r"([^\W\d]\S*)\s")
_AROUND_PAGE_NUMBER = " -–—[]"
_DOCX_MARGINS = re.compile(r"word/(header|footer|comment)s?\d*\.xml")
_AS_READ = str.maketrans({
    "\0": "", "\xad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st",
})  # fmt: skip


class _Stretch(NamedTuple):
    text: str
    page: str | None = None  # the label of the page that it begins


def read_publication(content: bytes, format: str, id: str, where: str, encoding: str | None) -> Document:
    readers: dict[str, Callable[[], Iterable[_Stretch]]] = {
        "pdf": lambda: _pdf(content, where),
        "docx": lambda: _docx(content, where),
        "epub": lambda: _epub(content, where),
        "html": lambda: _html(files.decode(content, where, encoding)),
    }
    try:
        stretches = list(readers[format]())
    except InputError:
        raise
    except Exception as error:  # the libraries let through whatever their zip and XML parsers raise
        raise InputError(f"not a readable {format.upper()} file ({error})"[:300], where) from None
    texts, page_starts, length = [], [], 0
    for text, page in stretches:
        if page:
            page_starts.append((length, page))
        texts.append(text.translate(_AS_READ))
        length += len(texts[-1])
    return check_document(Document(id, text="".join(texts), page_starts=page_starts or None))


def _pdf(content: bytes, where: str) -> list[_Stretch]:
    from pypdfium2 import PdfDocument

    pages = []
    with closing(PdfDocument(content)) as pdf:
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                text = _LINE_END_HYPHEN.sub(_rejoined, layer.get_text_range().replace("\r\n", "\n"))
            label = pdf.get_page_label(index) or str(index + 1)
            pages.append(_Stretch(_without_page_number(text.strip(), label) + "\n", label))
    blank = [str(page.page) for page in pages if page.text.isspace()]
    if len(blank) == len(pages):
        raise InputError("it has no text, as a scan has none; run it through OCR first", where)
    if blank:
        notify(f"{where}: found no text on {counted(len(blank), 'page')}, blank or scanned: {named(blank)}")
    for at in range(1, len(pages)):
        pages[at - 1], pages[at] = _with_whole_word(pages[at - 1], pages[at])
    return pages


def _rejoined(hyphen: re.Match[str]) -> str:
    """The line ends after the word instead.

    A line of double length would make the others look like a list.
    """
    rest, space = hyphen.groups()
    return _hyphen_before(rest) + rest + ("\n" if space else "")


def _hyphen_before(rest: str) -> str:
    """Before a capital, the hyphen is the name's own: "Baden-Baden", but "Helsinki"."""
    return "-" if rest[:1].isupper() else ""


def _without_page_number(text: str, label: str) -> str:
    """It would stand in the middle of a name that runs on to the next page."""
    lines = text.split("\n")
    for at in (-1, 0):
        if lines[at].strip(_AROUND_PAGE_NUMBER) == label:
            del lines[at]
            break
    return "\n".join(lines)


def _with_whole_word(page: _Stretch, following: _Stretch) -> tuple[_Stretch, _Stretch]:
    """A word that is divided between two pages goes to the first."""
    start, rest = _PAGE_END_HYPHEN.search(page.text), _OPENING_WORD.match(following.text)
    if not (start and rest):
        return page, following
    text = f"{page.text[: start.start()]}{_hyphen_before(rest[1])}{rest[1]}\n"
    return page._replace(text=text), following._replace(text=following.text[rest.end() :])


def _docx(content: bytes, where: str) -> Iterator[_Stretch]:
    import mammoth

    _check_size(content, where, "DOCX")
    converted = mammoth.convert_to_html(
        io.BytesIO(content), convert_image=lambda image: [], include_embedded_style_map=False
    )
    _tell_of_margins(content, where)
    # Mammoth puts an arrow after each note, which leads back to the text.
    return _html(re.sub(r' <a href="#(?:foot|end)note-ref-[^"]*">↑</a>', "", converted.value))


def _tell_of_margins(content: bytes, where: str) -> None:
    """Of the headers, footers and comments that have more than a page number."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    unread: dict[str, None] = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in filter(None, map(_DOCX_MARGINS.fullmatch, archive.namelist())):
            text = "".join(etree.fromstring(archive.read(part[0]), parser).itertext("{*}t", with_tail=False))
            if any(map(str.isalpha, text)):
                unread[f"the {part[1]} {quoted(text.strip())}"] = None
    if unread:
        notify(f"{where}: headers, footers and comments are not read. Left out: {named(list(unread))}")


def _epub(content: bytes, where: str) -> Iterator[_Stretch]:
    """An EPUB is a zip of HTML chapters, with a list of their order."""
    from lxml import etree

    _check_size(content, where, "EPUB")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    with zipfile.ZipFile(io.BytesIO(content)) as book:

        def xml(part: str) -> Any:
            return etree.fromstring(_NAMED_ENTITY.sub(_by_number, book.read(part)), parser)

        package_part = xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package, folder = xml(package_part), posixpath.dirname(package_part)
        hrefs = {item.get("id"): unquote(item.get("href")) for item in package.iterfind(".//{*}item")}
        order = dict.fromkeys(item.get("idref") for item in package.iterfind(".//{*}itemref"))
        chapters = [posixpath.normpath(posixpath.join(folder, hrefs[id])) for id in order]
        if "META-INF/encryption.xml" in book.namelist():
            locked = xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if any(unquote(part.get("URI", "")) in chapters for part in locked):
                raise InputError("its text is locked with DRM", where)
        for chapter in chapters:
            # Written out as HTML, since an HTML parser takes XHTML's <title/> for a tag that never closes.
            for body in xml(chapter).iterfind("{*}body"):
                yield from _html(etree.tostring(body, method="html", encoding="unicode"))
                yield _Stretch("\n\n")


def _by_number(entity: re.Match[bytes]) -> bytes:
    """XHTML's "&auml;" is defined in a DTD, which is never fetched."""
    characters = html5.get(entity[1].decode(), "\ufffd")
    return "".join(f"&#{ord(character)};" for character in characters).encode()


def _html(markup: str) -> Iterator[_Stretch]:
    import html_text

    tree = html_text.parse_html(markup)
    for page_break in tree.xpath(_PAGE_BREAKS):
        label = page_break.get("aria-label") or page_break.get("title") or page_break.text or ""
        in_id = "".join(re.findall("[0-9]+$", page_break.get("id", "")))
        page_break.text = _PAGE_MARK.format(label.strip() or in_id or _UNKNOWN_PAGE)
    for unread in tree.xpath(_UNREAD):
        unread.drop_tree()
    for mark in tree.xpath(_NOTE_MARKS):
        if (number := mark.text_content().strip()).isdecimal():  # or it would end the name before it
            mark.clear(keep_tail=True)
            mark.text = f"[{number}]"
    for link in tree.iter("a"):
        if not link.tail and (following := link.getnext()) is not None and following.tag == "a":
            link.tail = " | "  # the items of a menu, which only its style keeps apart
    first, *rest = _PAGE_MARKS.split(_text_of(html_text.cleaner.clean_html(tree)))
    yield _Stretch(first)
    for page, text in zip(rest[::2], rest[1::2], strict=True):
        yield _Stretch(text, page)


def _text_of(tree: Any) -> str:
    """html-text puts a space at every tag, which would split "<b>H</b>elsinki", so inline tags go first."""
    import html_text
    from lxml import etree

    etree.strip_tags(tree, *_INLINE_TAGS)
    # One line end is only a wrapped line, across which a name may run.
    blocks = (html_text.NEWLINE_TAGS | html_text.DOUBLE_NEWLINE_TAGS | {"td", "th"}) - {"br"}
    return str(html_text.etree_to_text(tree, double_newline_tags=blocks))


def _check_size(content: bytes, where: str, kind: str) -> None:
    sizes = files.sizes_in_zip(io.BytesIO(content), where, f"{kind} file")
    if (
        sum(size for part, size in sizes.items() if part.endswith(("ml", "htm", "opf")))
        > files.MAX_WHOLE_BYTES
    ):
        raise InputError(f"its text is {files.TOO_LARGE}", where)
