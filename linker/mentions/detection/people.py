"""Names that a text shows to be people's, though places have them too: "said Turkey", "my niece Savannah"."""

from collections.abc import Iterable, Sequence

from geolinker.documents.model import Span
from geolinker.mentions.detection.features import Candidate
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.tagging.network import PERSON
from geolinker.mentions.tagging.tagger import Proposal

# Log odds. They are estimates, since the corpora have few people with the names of famous places.
_THERE, _ELSEWHERE, _ACTING_IN_A_STORY = -7.0, -4.0, -2.5
_REACH = 25  # characters before a name
_LEAST_CAST = 2  # people with the names of places, from which a text is taken for a story


def full_names(text: str, proposals: Sequence[Proposal], least_probability: float) -> list[Proposal]:
    """The people that the tagger proposes with a name of several words."""
    people = (p for p in proposals if p.label == PERSON and p.probability > least_probability)
    return [person for person in people if " " in text[person.start : person.end]]


def words_of_full_names(text: str, proposals: Sequence[Proposal], least_probability: float) -> set[str]:
    people = full_names(text, proposals, least_probability)
    return {word for person in people for word in text[person.start : person.end].split()}


class People:
    """What some passages show of who is a person. Such a name is a place again after "in" or "went to"."""

    def __init__(
        self, text: str, passages: Sequence[Span], candidates: Sequence[Candidate], language: Language
    ) -> None:
        self._text, self._language = text, language
        cues = (cue for passage in passages for cue in language.pattern("person").finditer(text, *passage))
        self._spans = {cue.span(cue.lastindex or 0) for cue in cues}
        self._names = self._words(self._spans)
        is_story = sum(world_rank(name) > 0 for name in self._names) >= _LEAST_CAST
        self._actors = self._subjects(passages) - self._whereabouts(candidates) if is_story else set()

    def doubt(self, start: int, end: int) -> float:
        """The log odds that these words lose."""
        words = self._text[start:end]
        if (start, end) in self._spans or self._follows("title", start):
            return _THERE
        if words in self._names:
            return 0.0 if self._follows("locative", start) else _ELSEWHERE
        return _ACTING_IN_A_STORY if words in self._actors else 0.0

    def _subjects(self, passages: Sequence[Span]) -> set[str]:
        openings = (self._language.pattern("subject").match(self._text, *passage) for passage in passages)
        return {opening["name"] for opening in openings if opening}

    def _whereabouts(self, candidates: Sequence[Candidate]) -> set[str]:
        """The names that someone is in or goes to."""
        proposals = (candidate.proposal for candidate in candidates if candidate.name)
        return self._words(p.span for p in proposals if self._follows("locative", p.start))

    def _words(self, spans: Iterable[Span]) -> set[str]:
        return {self._text[start:end] for start, end in spans}

    def _follows(self, pattern: str, start: int) -> bool:
        return bool(self._language.pattern(pattern).search(self._text, max(0, start - _REACH), start))
