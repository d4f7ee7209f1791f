"""Known names that were passed over, but which linking may show to lie beside the text's other places."""

from collections.abc import Iterator, Sequence

from geolinker.mentions.detection.boundaries import feature_start
from geolinker.mentions.detection.features import Candidate
from geolinker.mentions.detection.found import Found, name_type_of
from geolinker.mentions.detection.people import words_of_full_names
from geolinker.mentions.detection.selection import Weights, weigh
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import Renown
from geolinker.mentions.odds import probability_of
from geolinker.mentions.tagging.tagger import Proposal

_LEAST_PROBABILITY = 0.004
_POSSIBLE = 0.3
_SHORTEST = 4  # letters


def doubtful_names(
    text: str,
    candidates: Sequence[Candidate],
    proposals: Sequence[Proposal],
    language: Language,
    weights: Weights,
) -> Iterator[Found]:
    """The longest first. They may overlap. No word of a person's full name is among them."""
    personal = words_of_full_names(text, proposals, _POSSIBLE)
    for proposal, features, name in sorted(candidates, key=lambda c: c.proposal.start - c.proposal.end):
        words = text[proposal.start : proposal.end]
        if not (name and name.known and name.known.renown >= Renown.NOTED) or words in personal:
            continue
        probability = probability_of(weigh(features, weights.place))
        if words[0].isupper() and len(words) >= _SHORTEST and probability >= _LEAST_PROBABILITY:
            start = feature_start(text, proposal.start, language)
            yield Found(start, proposal.end, name_type_of(name.known.kinds), probability)
