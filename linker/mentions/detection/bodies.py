"""The places in the names of their own councils, police forces and societies."""

import re
from collections.abc import Iterator, Sequence

from geolinker.mentions.detection.found import Found
from geolinker.mentions.knowledge import world_rank
from geolinker.mentions.language import Language
from geolinker.mentions.tagging.network import ORGANISATION
from geolinker.mentions.tagging.tagger import Proposal

_WORD = re.compile(r"\S+")
_LIKELY = 0.25
_MOST_WORDS = 3
_WELL_KNOWN_RANK = 4
_CONFIDENCE = 0.75  # an estimate: the corpora do not mark such places


def places_in_bodies(
    text: str, language: Language, proposals: Sequence[Proposal], found: Sequence[Found]
) -> Iterator[Found]:
    """The Kentucky of "Kentucky State Police". It must be well known, or a place elsewhere in the text."""
    bodies = language.words("bodies")
    elsewhere = {text[mention.start : mention.end] for mention in found if mention.type == "LOC_NAME"}
    for start, end, label, probability, _ in proposals if bodies else ():
        if label == ORGANISATION and probability > _LIKELY:
            words = list(_WORD.finditer(text, start, end))
            for count in range(min(_MOST_WORDS, len(words) - 1), 0, -1):
                name = text[start : words[count - 1].end()]
                is_place = name in elsewhere or world_rank(name) >= _WELL_KNOWN_RANK
                if is_place and name[0].isupper() and any(word[0] in bodies for word in words[count:]):
                    yield Found(start, start + len(name), "LOC_NAME", _CONFIDENCE)
