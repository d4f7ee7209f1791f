"""The normalised names of a cluster."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from geolinker.documents.model import Document, Mention
from geolinker.names.folding import fold
from geolinker.names.vocabulary import homes_of

# A line break inside a Japanese or Chinese name is no space.
_WRAPPED_CJK = re.compile(r"(?<=[\u3040-\u9fff])[\r\n]+(?=[\u3040-\u9fff])")
_QUOTED = re.compile(r"[\"“‘「『«]([^\"“”‘’「」『』«»]+)[\"”’」』»]")


def cluster_names(document: Document, mentions: Sequence[Mention]) -> list[str]:
    """The distinct proper names among the mentions. Failing those, the first nominal."""
    mentions = [mention for mention in mentions if mention.is_place] or mentions
    if names := distinct_names(document.text_of(mention) or "" for mention in mentions if mention.is_name):
        return names
    nominals = (_normalised(document.text_of(m) or "") for m in mentions if m.type != "DEICTIC")
    return next(([nominal] for nominal in nominals if nominal), [])


def distinct_names(spellings: Iterable[str]) -> list[str]:
    """Normalised, and longest first."""
    names: dict[str, str] = {}
    for name in filter(None, map(_normalised, dict.fromkeys(spellings))):
        key = fold(name)
        if key not in names or names[key].isupper():  # a headline's capitals are not the spelling
            names[key] = name
    if len(names) > 1:  # "Sudanese" adds nothing to "Sudan"
        names = {key: name for key, name in names.items() if names.keys().isdisjoint(homes_of(key))} or names
    return sorted(names.values(), key=len, reverse=True)


def _normalised(words: str) -> str:
    """The words on one line, in ordinary width, without quotation marks around them."""
    if not words.isascii():
        words = unicodedata.normalize("NFKC", _WRAPPED_CJK.sub("", words))
    words = " ".join(words.split())
    quoted = _QUOTED.fullmatch(words)
    return quoted[1] if quoted else words
