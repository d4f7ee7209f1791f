"""Rule out the proposals that are no mention, however sure the tagger is."""

import re
from collections.abc import Sequence

from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.tagging.network import NAME, NOMINAL, ORGANISATION, PERSON
from geolinker.mentions.tagging.prose import BREAK
from geolinker.mentions.tagging.tagger import Proposal

_LETTER_OR_ROUTE = re.compile(r"[^\W\d_]|^\d+$")  # a road may go by its number alone
# Some corpora mark these with a name: quotation marks, a bracket that never opened, a sentence's full stop.
_STRAY_MARK = re.compile(
    r"""^["“„«»‘「『]|^[^"“„«»「『]*["“”«»」』]$|^[^(]*\)$|(?:[^\W\d]{5}(?<!str)\.|[,:!?])$"""
)
_REACH = 25  # characters around a nominal


def plausible(text: str, language: Language, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Where the tagger wavers between a nominal and a known name, as with "Middle East", it is the name."""
    kept = {(p.start, p.end, p.label): p for p in proposals if _is_plausible(text, language, p)}
    for start, end, label in list(kept):
        name = kept.get((start, end, NAME)) if label == NOMINAL else None
        if name and " " in text[start:end] and text[start:end].istitle() and world_rank(text[start:end]):
            nominal = kept.pop((start, end, label))
            kept[start, end, NAME] = name._replace(probability=name.probability + nominal.probability)
    return list(kept.values())


def _is_plausible(text: str, language: Language, proposal: Proposal) -> bool:
    start, end, label = proposal.start, proposal.end, proposal.label
    if label in (PERSON, ORGANISATION):
        return True
    words = text[start:end]
    if not _LETTER_OR_ROUTE.search(words) or words != words.strip() or BREAK in words or "--" in words:
        return False
    if label == NAME:
        is_label = _STRAY_MARK.search(words) or language.pattern("no_name").fullmatch(words)
        return not (is_label or language.pattern("citation").match(text, end))
    phrases = language.pattern("other_sense").finditer(text, max(0, start - _REACH), end + _REACH)
    return language.has_tagged_nominals and all(phrase.end() != end for phrase in phrases)
