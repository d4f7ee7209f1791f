"""Names that a text shows to be people's, though places have them too: "said Turkey", "my niece Savannah"."""

from collections.abc import Sequence

from geolinker.documents.model import Span
from geolinker.mentions.detection.features import Candidate
from geolinker.mentions.languages.language import Language

# Log odds. They are estimates, since the corpora have few people with the names of famous places.
_THERE, _ELSEWHERE = -7.0, -4.0
_REACH = 20  # characters before a name


def personal_doubts(
    text: str, passages: Sequence[Span], candidates: Sequence[Candidate], language: Language
) -> list[float]:
    """The log odds that each candidate loses. A person's name is a place again after "in" or "at"."""
    cues = [cue for passage in passages for cue in language.pattern("person").finditer(text, *passage)]
    spans = {cue.span(cue.lastindex or 0) for cue in cues}
    names = {text[start:end] for start, end in spans}

    def doubt(start: int, end: int) -> float:
        if (start, end) in spans:
            return _THERE
        is_a_place = language.pattern("before_place").search(text, max(0, start - _REACH), start)
        return 0.0 if is_a_place else _ELSEWHERE

    proposals = (candidate.proposal for candidate in candidates)
    return [doubt(p.start, p.end) if text[p.start : p.end] in names else 0.0 for p in proposals]
