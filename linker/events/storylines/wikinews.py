"""Published articles and their related-news links, from a MediaWiki dump or from parsed articles."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from geolinker.disk.files import expand_inputs, name_of, suffix_of
from geolinker.documents.model import Document
from geolinker.errors import InputError
from geolinker.events.corpus import Article
from geolinker.events.english.dates import stated_date
from geolinker.events.formats.documents import article_of
from geolinker.events.formats.front_matter import headed_text
from geolinker.events.formats.records import read_records
from geolinker.events.storylines.dump import read_dump
from geolinker.events.storylines.markup import Markup, title_key
from geolinker.notices import quoted

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SUFFIXES = (".xml", ".bz2", *_JSON_SUFFIXES)


class Page(msgspec.Struct):
    """A published article. `related` holds the ids of the pages that it lists."""

    id: str
    title: str
    categories: list[str]
    content: Markup | tuple[datetime.date | None, str]  # or its date and clean text
    related: set[str] = set()

    def date_and_body(self) -> tuple[datetime.date | None, str]:
        return self.content.date_and_body() if isinstance(self.content, Markup) else self.content

    def article(self) -> Article:
        return article_of(Document(self.id, text=headed_text(self.title, *self.date_and_body())), None)


class _ParsedArticle(msgspec.Struct):
    id: str | int
    title: str
    text: str
    date: str | None = None
    categories: list[str] | None = None
    related: list[str] | None = None  # URLs or titles
    related_articles_gold: list[tuple[str | int, Any, Any]] | None = None  # id, date, title


class _Wiki:
    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}
        self.listed: dict[str, list[str]] = {}
        self.redirects: dict[str, str] = {}

    def add(self, page: Page, titles: Iterable[str]) -> None:
        self.pages[page.id] = page
        self.listed[page.id] = list(map(title_key, titles))

    def resolved(self) -> dict[str, Page]:
        ids = {title_key(page.title): id for id, page in self.pages.items()}
        for id, page in self.pages.items():
            page.related.update(ids.get(self._follow(title), id) for title in self.listed[id])
            page.related = {other for other in page.related if other != id and other in self.pages}
        return self.pages

    def _follow(self, title: str) -> str:
        passed = set()
        while title in self.redirects and title not in passed:
            passed.add(title)
            title = self.redirects[title]
        return title


def read_pages(paths: Iterable[str | Path]) -> dict[str, Page]:
    """The published articles by id. A dump is streamed, and a body is parsed only when it is asked for."""
    wiki = _Wiki()
    files = expand_inputs(paths, _SUFFIXES)
    for path in files:
        if suffix_of(path) in _JSON_SUFFIXES:
            _read_parsed(path, wiki)
        else:
            _read_dump(path, wiki)
    if not wiki.pages:
        raise InputError(
            "there is no published article; a page of Wikinews is one if it holds {{publish}}",
            ", ".join(map(name_of, files)),
        )
    return wiki.resolved()


def is_plain_news(path: Path) -> bool:
    """Whether it is a folder that holds no dump and no parsed articles."""
    return path.is_dir() and not any(suffix_of(file) in _SUFFIXES for file in path.rglob("*"))


def parsed_articles(pages: Mapping[str, Page]) -> Iterator[Document]:
    """Documents with the fields that `read_pages` reads from JSON lines."""
    for page in pages.values():
        date, body = page.date_and_body()
        related = sorted(pages[id].title for id in page.related)
        extra = {"title": page.title, "categories": page.categories, "related": related}
        yield Document(page.id, extra=extra, date=date.isoformat() if date else None, text=body)


def _read_parsed(path: Path, wiki: _Wiki) -> None:
    for parsed, where in read_records(path, _ParsedArticle):
        related = {str(entry[0]) for entry in parsed.related_articles_gold or ()}
        page = Page(
            str(parsed.id),
            parsed.title,
            parsed.categories or [],
            (stated_date(parsed.date, where), parsed.text),
            related,
        )
        wiki.add(page, map(_title_of, parsed.related or ()))


def _title_of(link: str) -> str:
    _, is_url, title = link.partition("/wiki/")
    return unquote(title) if is_url else link


def _read_dump(path: Path, wiki: _Wiki) -> None:
    for id, title, redirect, wikitext in read_dump(path):
        markup = Markup(wikitext)
        if target := redirect or markup.redirect():
            wiki.redirects[title_key(title)] = title_key(target)
        elif markup.is_published():
            markup.check_nesting(f"{name_of(path)}, page {quoted(title)}")
            wiki.add(Page(id, title, markup.categories(), markup), markup.related_titles())
