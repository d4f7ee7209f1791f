"""Rule out the proposals that are no mention, however sure the tagger is."""

import re
from collections.abc import Iterable, Iterator, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.prose import BREAK
from geolinker.mentions.tagger import Proposal
from geolinker.mentions.vocabulary import pattern

_LETTER_OR_ROUTE = re.compile(r"[^\W\d_]|^\d+$")  # a road may go by its number alone
_NO_NAME = pattern("no_name")
_OTHER_SENSE = pattern("other_sense")


def plausible(text: str, passages: Sequence[Span], proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    other_senses = {phrase.end() for span in passages for phrase in _OTHER_SENSE.finditer(text, *span)}
    for proposal in proposals:
        words = text[proposal.start : proposal.end]
        is_wordy = _LETTER_OR_ROUTE.search(words) and words == words.strip() and BREAK not in words
        is_mere_label = proposal.label == "NAME" and _NO_NAME.fullmatch(words)
        if is_wordy and not is_mere_label and proposal.end not in other_senses:
            yield proposal
