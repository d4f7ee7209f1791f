"""Choose the mentions among overlapping candidates, and say how sure each is."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import add, attrgetter
from typing import NamedTuple, cast

import msgspec

from geolinker.documents.model import MentionType
from geolinker.kinds import SETTLEMENTS
from geolinker.mentions.detection.features import Candidate, Features
from geolinker.mentions.detection.found import Found, name_type
from geolinker.mentions.languages.language import DATA, Language
from geolinker.mentions.languages.nouns import head_noun
from geolinker.mentions.lookup.evidence import Known, Renown
from geolinker.mentions.lookup.region_codes import region_code_after
from geolinker.mentions.odds import probability_of
from geolinker.mentions.tagging.network import CLASSES, NOMINAL

WEIGHTS_FILE = DATA / "confidence.json"
# A known name is worth a lower probability, since it can be linked, and its confidence shows the doubt.
_LEAST_PROBABILITY, _LEAST_FOR_KNOWN_NAME = 0.42, 0.3

# Log odds for the class that the gazetteer gives a name.
_FOR_KNOWN_CLASS = {Renown.BUSINESS: 0.0, Renown.MINOR: 2.0, Renown.NOTED: 6.0, Renown.FAMOUS: 6.0}
_FOR_REGION_CODE = 2.0  # log odds, for a known name before one: "Jackson, TN"
_REACH = 12  # characters before a name


class Weights(msgspec.Struct):
    """Of two logistic models over a candidate's features."""

    span: dict[str, float]  # that exactly these words are a mention
    place: dict[str, float]  # that they refer to a place, wherever its mention begins and ends


class ScoredSpan(NamedTuple):
    start: int
    end: int
    gain: float  # by how much its probability exceeds the least that is worth marking
    number: int  # among the candidates


@cache
def shipped_weights() -> dict[str, Weights]:
    """By tagger."""
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, Weights])


def weigh(features: Features, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in features.items() if value])


def best_set(spans: Iterable[ScoredSpan]) -> list[ScoredSpan]:
    """The spans that do not overlap and have the greatest total gain, in order."""
    likely = sorted((span for span in spans if span.gain > 0), key=attrgetter("end"))
    ends = [span.end for span in likely]
    totals = [0.0]  # the best total of the first n
    for span in likely:
        totals.append(max(totals[-1], span.gain + totals[bisect_right(ends, span.start)]))
    chosen = []
    count = len(likely)
    while count:
        if totals[count] > totals[count - 1]:
            chosen.append(likely[count - 1])
            count = bisect_right(ends, chosen[-1].start)
        else:
            count -= 1
    return chosen[::-1]


def select(
    text: str, language: Language, candidates: Sequence[Candidate], support: Sequence[float], weights: Weights
) -> list[Found]:
    """The mentions, in order. `support` are further log odds for each candidate."""
    spans = []
    for number, (proposal, features, name) in enumerate(candidates):
        least = _LEAST_FOR_KNOWN_NAME if name and name.rank and language.is_spaced else _LEAST_PROBABILITY
        odds = weigh(features, weights.span) + support[number] + (language.name_odds if name else 0)
        if name and name.rank and region_code_after(text, proposal.end, language):
            odds += _FOR_REGION_CODE
        gain = probability_of(odds) - least
        if support[number] > 0:  # a local name has to outweigh the better-known names inside it
            gain *= len(text[proposal.start : proposal.end].split())
        if not _is_common_noun(text, language, candidates[number]):
            spans.append(ScoredSpan(proposal.start, proposal.end, gain, number))
    numbers = [span.number for span in best_set(spans)]
    chosen = [candidates[number] for number in numbers]
    return [
        Found(
            proposal.start,
            proposal.end,
            type,
            probability_of(weigh(features, weights.place) + support[number]),
        )
        for number, (proposal, features, _), type in zip(
            numbers, chosen, _types(text, language, chosen), strict=True
        )
    ]


def _is_common_noun(text: str, language: Language, candidate: Candidate) -> bool:
    """Whether a common word has an article, which the only places of that name would not take."""
    proposal, features, name = candidate
    if not (name and name.known and features["common"] and name.known.kinds <= SETTLEMENTS):
        return False
    return bool(
        language.pattern("before_no_town").search(text, max(0, proposal.start - _REACH), proposal.start)
    )


def _types(text: str, language: Language, chosen: Sequence[Candidate]) -> list[MentionType]:
    """A name has one class throughout, or its mentions would fall into several clusters."""
    scores: dict[str, list[float]] = {}
    for proposal, _, name in chosen:
        if name:
            so_far = scores.get(name.plain.lower()) or _class_priors(name.known)
            scores[name.plain.lower()] = list(map(add, so_far, proposal.classes))
    types = []
    for proposal, _, name in chosen:
        label = proposal.label
        if name:
            label = name_type(_best_class(scores[name.plain.lower()]))
        elif label == NOMINAL:
            noun = head_noun(text[proposal.start : proposal.end], language)
            label = f"{(noun and noun.place_class) or _best_class(proposal.classes)}_NOM"
        types.append(cast(MentionType, label))
    return types


def _class_priors(known: Known | None) -> list[float]:
    classes = {kind.place_class for kind in known.kinds} if known else set()
    return [_FOR_KNOWN_CLASS.get(known.renown, 0.0) if known and name in classes else 0.0 for name in CLASSES]


def _best_class(scores: list[float]) -> str:
    return CLASSES[scores.index(max(scores))]
