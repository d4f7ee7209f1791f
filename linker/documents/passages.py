"""Where a mention stands: the words round it, and its page."""

import re
from bisect import bisect_right
from operator import itemgetter
from typing import NamedTuple

from geolinker.documents.model import Document, Mention

_REACH = 80  # characters on each side
_SPACES = re.compile(r"\s+")
_LONGEST_WORD = 25  # a longer run has no spaces between its words, and is cut anywhere
_CUT_FIRST_WORD = re.compile(rf"^\S{{0,{_LONGEST_WORD}}} ")
_CUT_LAST_WORD = re.compile(rf" \S{{0,{_LONGEST_WORD}}}$")


class Passage(NamedTuple):
    before: str
    words: str
    after: str
    page: str | None


def passage_of(document: Document, mention: Mention) -> Passage:
    words, text = _SPACES.sub(" ", document.text_of(mention) or ""), document.text
    if not text or mention.start is None or mention.end is None:
        return Passage("", words, "", None)
    before = _SPACES.sub(" ", text[max(0, mention.start - _REACH) : mention.start])
    after = _SPACES.sub(" ", text[mention.end : mention.end + _REACH])
    if mention.start > _REACH:
        before = "…" + _CUT_FIRST_WORD.sub("", before)
    if mention.end + _REACH < len(text):
        after = _CUT_LAST_WORD.sub("", after) + "…"
    return Passage(before.lstrip(), words, after.rstrip(), page_of(document, mention))


def page_of(document: Document, mention: Mention) -> str | None:
    if not document.page_starts or mention.start is None:
        return None
    following = bisect_right(document.page_starts, mention.start, key=itemgetter(0))
    return document.page_starts[following - 1][1] if following else None
