"""The lines above a news text's body: its title and its date."""

import datetime
import re
from itertools import islice, zip_longest
from typing import NamedTuple

from geolinker.documents.model import Span
from geolinker.events.english.dates import find_date, written

_LINE = re.compile(r"\S[^\r\n]*")
_LABELLED = re.compile(r"(title|date):(.*)", re.IGNORECASE)
_OPENING_LINES = 3
_LONGEST_HEADLINE = 200
_LONGEST_DATELINE = 60
_WIDEST_WRAP = 132


class FrontMatter(NamedTuple):
    """A plain headline is read like a sentence. A `Title:` line is not, as in CDEC-WN."""

    title: str | None = None
    date: datetime.date | None = None
    headlines: tuple[Span, ...] = ()
    end: int = 0


def headed_text(title: str, date: datetime.date | None, body: str) -> str:
    """An article's text as CDEC-WN writes it."""
    return f"Title: {title}\n\nDate: {written(date) if date else ''}\n\n{body}"


def front_matter(text: str) -> FrontMatter:
    front = FrontMatter()
    lines = list(islice(_LINE.finditer(text), _OPENING_LINES + 1))
    for line, following in zip_longest(lines[:_OPENING_LINES], lines[1:]):
        words, labelled = line[0].rstrip(), _LABELLED.match(line[0])
        if labelled and labelled[1].lower() == "title":
            front = front._replace(title=labelled[2].strip())
        elif labelled or _is_dateline(words):
            front = front._replace(date=front.date or find_date(words))
        elif front.title is None and following and _is_headline(line, following):
            span = (line.start(), line.start() + len(words))
            front = front._replace(title=words.lstrip("# "), headlines=(span,))
        else:
            break
        front = front._replace(end=line.end())
    return front


def _is_dateline(words: str) -> bool:
    """A short line with a date, and with hardly a word but names: "By A. Writer, published May 9, 2011"."""
    plain_words = sum(word.isalpha() and word.islower() for word in words.split())
    return (
        len(words) <= _LONGEST_DATELINE and plain_words <= 2 and words[-1] != "." and bool(find_date(words))
    )


def _is_headline(line: re.Match[str], following: re.Match[str]) -> bool:
    """The first line of a hard-wrapped paragraph has no full stop either, but its like follows at once."""
    words = line[0].rstrip()
    if len(words) > _LONGEST_HEADLINE or words.endswith((".", ",")):
        return False
    set_apart = line.string.count("\n", line.end(), following.start()) > 1
    next_words = following[0].rstrip()
    return set_apart or _is_dateline(next_words) or len(next_words) > min(_WIDEST_WRAP, 1.3 * len(words))
