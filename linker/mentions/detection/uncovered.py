"""Names in a language that no tagger was taught: only those that are safe."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from geolinker.documents.model import Span
from geolinker.mentions.detection.found import Found, name_type_of, with_others
from geolinker.mentions.languages.language import Language, language_of
from geolinker.mentions.lookup.evidence import Evidence, Renown
from geolinker.mentions.lookup.knowledge import recognise
from geolinker.notices import notify

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# The letters and vowel signs of the other scripts without capitals, from Hebrew to Sinhala, and Georgian.
_CASELESS_WORD = re.compile(
    "[\u0591-\u05f2\u0620-\u065f\u066e-\u06d3\u0900-\u0963\u0970-\u0dff\u10d0-\u10ff]+"
)
_MOST_WORDS = 3
_FEWEST_LETTERS, _FEWEST_UNSPACED_LETTERS, _MOST_UNSPACED_LETTERS = 4, 6, 20

_TRUST = 0.88  # in the tagger's confidence, so that no such mention passes for sure
_LISTED_NAME_CONFIDENCE = 0.6  # an estimate, since a famous name may also be a word


@cache
def say_once(code: str) -> None:
    name = f"{language_of(code).name} ({code})" if language_of(code).code == code else f"'{code}'"
    notify(
        f"The language {name} is not covered, so only well-known place names are found in it. "
        "If it was guessed wrongly, state it with --lang. Otherwise, try a model for it with --tagger."
    )


def safe_names(
    text: str, passages: Sequence[Span], language: Language, tagged: list[Found], evidence: Evidence | None
) -> list[Found]:
    """The tagger's names that some place has, and the famous names of scripts that it cannot read."""
    names = recognise({text[mention.start : mention.end] for mention in tagged}, language, evidence)
    found = [
        mention._replace(confidence=_TRUST * mention.confidence)
        for mention in tagged
        if (name := names[text[mention.start : mention.end]]).rank or name.known
    ]
    spans = [span for passage in passages for span in _caseless_phrases(text, *passage)]
    known = evidence.look_up(text[start:end] for start, end in spans) if evidence else {}
    listed = (
        Found(start, end, name_type_of(place.kinds), _LISTED_NAME_CONFIDENCE)
        for start, end in sorted(spans, key=_length, reverse=True)
        if (place := known.get(text[start:end])) and place.renown == Renown.FAMOUS
    )
    return with_others(found, listed)


def _length(span: Span) -> int:
    start, end = span
    return end - start


def _caseless_phrases(text: str, start: int, end: int) -> Iterator[Span]:
    words = [word.span() for word in _CASELESS_WORD.finditer(text, start, end)]
    for at, (first, _) in enumerate(words):
        for _, last in words[at : at + _MOST_WORDS]:
            if last - first >= _FEWEST_LETTERS and all(
                map(_CASELESS_WORD.fullmatch, text[first:last].split())
            ):
                yield first, last
    for run in _UNSPACED_RUN.finditer(text, start, end):
        for first in range(*run.span()):
            lasts = range(
                first + _FEWEST_UNSPACED_LETTERS, min(first + _MOST_UNSPACED_LETTERS, run.end()) + 1
            )
            yield from ((first, last) for last in lasts)
