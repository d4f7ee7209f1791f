"""What a Wikinews page's markup says: whether it is published, its date, text, categories and links."""

import datetime
import html
import re
from collections import Counter
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell.nodes import Node, Tag, Template, Wikilink
from mwparserfromhell.wikicode import Wikicode

from geolinker.errors import InputError
from geolinker.events.english.dates import find_date

MAX_UNCLOSED = 500  # the parser reads on to the end of the page for each one

# Every page of a dump is sifted with these patterns. Only what is kept goes through the slower parser.
_INERT = re.compile(r"<!--.*?(?:-->|\Z)|<nowiki>.*?(?:</nowiki>|\Z)", re.DOTALL)
_PUBLISHED = re.compile(
    r"\{\{\s*publish(?:ed)?\s*[|}]|\[\[\s*category\s*:\s*published\s*[|\]]", re.IGNORECASE
)
_REDIRECT = re.compile(r"\s*#redirect[\s:]*\[\[([^\]|]+)", re.IGNORECASE)
_CATEGORY = re.compile(r"\[\[\s*category\s*:([^\[\]|\n]+)", re.IGNORECASE)
_HEADING = re.compile(r"^==([^\n]+)==[ \t\r]*$", re.MULTILINE)
_RELATED_HEADING = re.compile(r"related(?: (?:wikinews|news|stor(?:y|ies)|articles?))*|see also")
_CLOSING_HEADING = re.compile(r"sources?|references?|external links?|sister links?|notes?")
_HAVE_YOUR_SAY = re.compile(r"\{\{\s*have ?your ?say", re.IGNORECASE)
_BRACKET = re.compile(r"[{}\[\]]|</?(?![bh]r\b)[a-z]\w*+(?![^<>]*+(?<=/)>)", re.IGNORECASE)
_OPENER_OF = {"}": "{", "]": "["}

_HOUSEKEEPING = frozenset({"published", "archived", "autoarchived", "no publish"})
_HIDDEN_LINKS = re.compile(r"(?i:file|image|category):|[a-z]{2,3}:")  # the last is another language's page
_HIDDEN_TAGS = frozenset({"ref", "table", "gallery", "div", "dynamicpagelist", "timeline"})
_DATE_TEMPLATES = frozenset({"date", "dateline", "byline"})
_LINK_TEMPLATES = frozenset({"w", "wikipedia", "wikt", "nowrap", "lang"})


def title_key(title: str) -> str:
    """A title as MediaWiki compares it."""
    title = " ".join(html.unescape(title).partition("#")[0].replace("_", " ").split()).lstrip(": ")
    return title[:1].upper() + title[1:]


class Markup:
    def __init__(self, wikitext: str) -> None:
        self._wikitext = wikitext
        self._active = _INERT.sub("", wikitext)

    def redirect(self) -> str | None:
        match = _REDIRECT.match(self._active)
        return match[1] if match else None

    def is_published(self) -> bool:
        return bool(_PUBLISHED.search(self._active))

    def check_nesting(self, where: str) -> None:
        """Refuse a page that would take the parser minutes."""
        brackets = _BRACKET.findall(self._wikitext)
        if len(brackets) <= MAX_UNCLOSED:
            return
        unclosed: Counter[str] = Counter()
        for bracket in map(str.lower, brackets):
            opener = _OPENER_OF.get(bracket, bracket.replace("/", ""))
            unclosed[opener] = max(unclosed[opener] + (1 if bracket == opener else -1), 0)
            if not unclosed[opener]:
                del unclosed[opener]
            if unclosed.total() > MAX_UNCLOSED:
                raise InputError(f"more than the limit of {MAX_UNCLOSED} brackets and tags are open", where)

    def categories(self) -> list[str]:
        """Its topics and places, without the categories of its day and its status."""
        names = dict.fromkeys(map(title_key, _CATEGORY.findall(self._active)))
        return [name for name in names if name.lower() not in _HOUSEKEEPING and not find_date(name)]

    def related_titles(self) -> Iterator[str]:
        parts = _HEADING.split(self._active)
        for heading, section in zip(parts[1::2], parts[2::2], strict=True):
            if _RELATED_HEADING.fullmatch(_plain_heading(heading)):
                for node in mwparserfromhell.parse(section, skip_style_tags=True).ifilter():
                    if isinstance(node, Wikilink):
                        yield str(node.title)
                    elif isinstance(node, Template) and _name(node) == "wikinews":
                        yield str(_value(node, "title", "1"))

    def date_and_body(self) -> tuple[datetime.date | None, str]:
        """The body is a paragraph a line. It runs through subheadings, and ends where the lists begin."""
        ends = [match.start() for match in _HAVE_YOUR_SAY.finditer(self._wikitext)]
        for match in _HEADING.finditer(self._wikitext):
            heading = _plain_heading(match[1])
            if _RELATED_HEADING.fullmatch(heading) or _CLOSING_HEADING.fullmatch(heading):
                ends.append(match.start())
        body = _HEADING.sub("", self._wikitext[: min(ends, default=None)])
        code = mwparserfromhell.parse(body, skip_style_tags=True)
        stamps = (template for template in code.ifilter_templates() if _name(template) in _DATE_TEMPLATES)
        dates = (find_date(_shown(_value(template, "date", "1"))) for template in stamps)
        text = re.sub(r"''+|__[A-Z]+__|[\ud800-\udfff]", "", _shown(code))
        return next(filter(None, dates), None), "\n".join(
            " ".join(line.split()) for line in text.splitlines() if line.strip()
        )


def _plain_heading(heading: str) -> str:
    return " ".join(heading.strip("=':\t ").lower().split())


def _name(template: Template) -> str:
    return str(template.name).strip().lower()


def _value(template: Template, *names: str) -> Wikicode:
    """The first of these parameters that is filled in."""
    values = (template.get(name).value for name in names if template.has(name, ignore_empty=True))
    return next(values, Wikicode([]))


def _shown(code: Wikicode) -> str:
    return "".join(map(_shown_node, code.nodes))


def _shown_node(node: Node) -> str:
    if isinstance(node, Template):
        if _name(node) == "convert":
            return f"{_shown(_value(node, '1'))} {_shown(_value(node, '2'))}"
        return _shown(_value(node, "2", "1")) if _name(node) in _LINK_TEMPLATES else ""
    if isinstance(node, Wikilink):
        if _HIDDEN_LINKS.match(node.title.strip()):
            return ""
        return _shown(node.text) if node.text else re.sub(r"^:?(?:w|Category):", "", _shown(node.title))
    if isinstance(node, Tag):
        tag = str(node.tag).lower()
        return "\n" if tag == "br" else "" if tag in _HIDDEN_TAGS else _shown(node.contents)
    return str(mwparserfromhell.parse(node).strip_code(collapse=False))
