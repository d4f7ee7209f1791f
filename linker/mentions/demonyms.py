"""English words such as "Russian", where they stand for the place and not for its food or its language."""

import re
from collections.abc import Iterator, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.evidence import key_of
from geolinker.mentions.naming import homes_of
from geolinker.mentions.selection import Found
from geolinker.mentions.vocabulary import FUNCTION_WORDS, listed

_DEMONYM = re.compile(
    r"\b((?:(?:North|South|Sri|New|Latin|Puerto|Costa)\s)?[A-Z][a-z]+(?:[aeio]n|ese|ish|i|er|ch|ss|ek|ai)(s)?)\b"
    r"(?=(?:[\s-]+([^\W\d]+))?)"
)
_PUBLIC_LIFE = frozenset(listed("public_life"))
_CULTURE = frozenset(listed("culture"))


def demonyms(text: str, passages: Sequence[Span], found: Sequence[Found]) -> Iterator[Found]:
    """Those before a word of public life ("Russian troops"), and most others if the text names the place."""
    names = {key_of(text[start:end]) for start, end, type in found if type == "LOC_NAME"}
    named = names.union(*map(homes_of, names))
    for passage in passages:
        for word in _DEMONYM.finditer(text, *passage):
            if homes := homes_of(key_of(word[1])):
                following = (word[3] or "").lower()
                forms = {following, following.removesuffix("s")}
                is_adjective = (
                    following and following not in FUNCTION_WORDS["en"] and forms.isdisjoint(_CULTURE)
                )
                if forms & _PUBLIC_LIFE or ((word[2] or is_adjective) and not named.isdisjoint(homes)):
                    yield Found(*word.span(1), "LOC_NAME")
