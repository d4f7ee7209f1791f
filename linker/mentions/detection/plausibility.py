"""Rule out the proposals that are no mention, however sure the tagger is."""

import re
from collections.abc import Iterable, Iterator

from geolinker.mentions.language import Language
from geolinker.mentions.tagging.network import NAME, ORGANISATION, PERSON
from geolinker.mentions.tagging.prose import BREAK
from geolinker.mentions.tagging.tagger import Proposal

_LETTER_OR_ROUTE = re.compile(r"[^\W\d_]|^\d+$")  # a road may go by its number alone
_QUOTES = '"“„«»‘「『'  # are no part of a name, though some corpora mark them
_REACH = 25  # characters around a nominal


def plausible(text: str, language: Language, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    other_sense, no_name, citation = map(language.pattern, ("other_sense", "no_name", "citation"))
    for proposal in proposals:
        start, end, label, *_ = proposal
        words = text[start:end]
        if label in (PERSON, ORGANISATION):
            yield proposal
        elif (
            _LETTER_OR_ROUTE.search(words)
            and words == words.strip()
            and BREAK not in words
            and "--" not in words
        ):
            if label == NAME:
                is_ruled_out = bool(
                    words[0] in _QUOTES or no_name.fullmatch(words) or citation.match(text, end)
                )
            else:
                phrases = other_sense.finditer(text, max(0, start - _REACH), end + _REACH)
                is_ruled_out = not language.has_tagged_nominals or any(
                    phrase.end() == end for phrase in phrases
                )
            if not is_ruled_out:
                yield proposal
