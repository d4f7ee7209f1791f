"""Whether English text writes a name with "the", which tells the Delaware from Delaware."""

import re
from collections.abc import Sequence
from enum import IntEnum

from geolinker.documents.model import Mention

_REACH = 12  # characters
_THE = re.compile(r"\b[Tt]he\s+$")
# These stand straight before a name only if it has no article. "The muddy Delaware" shows nothing.
_NO_ARTICLE = re.compile(r"(?:\b(?:in|to|from|of|at|for|near|across|into|through)|[.!?])\s+$")
# In "the Delaware senator", the article is the senator's.
_PHRASE_END = re.compile(
    r"\s*(?:[,.;:!?)”\"]|$)|\s+(?:and|or|at|by|for|from|in|into|near|of|on|to|with|is|was|has|had|that|which)\b"
)


class Article(IntEnum):
    UNKNOWN = 0
    WITH = 1
    WITHOUT = 2


def article_of(text: str, names: Sequence[Mention]) -> Article:
    """As the first mention that shows it."""
    for name in names:
        if name.start is None or name.end is None or name.adjectival:
            continue
        before = text[max(name.start - _REACH, 0) : name.start]
        if _THE.search(before) and _PHRASE_END.match(text, name.end):
            return Article.WITH
        if _NO_ARTICLE.search(before) and not text[name.start : name.end].lower().startswith("the "):
            return Article.WITHOUT
    return Article.UNKNOWN
