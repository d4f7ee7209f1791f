"""Names that the user's own extracts have, close to the text's other places."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from geolinker.distance import distance_km
from geolinker.documents.model import Span
from geolinker.kinds import Kind
from geolinker.mentions.detection.features import Candidate, commonness
from geolinker.mentions.detection.found import PLACE_NAMES, Found, name_type_of
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import Evidence, Renown, key_of
from geolinker.mentions.odds import LEAST_PROBABILITY
from geolinker.mentions.tagging.network import CLASSES, NAME
from geolinker.mentions.tagging.tagger import Proposal
from geolinker.names.generics import split_generic, words_of_sense

_CAPITALISED = r"[A-ZÀ-ÞА-Я]\w*+(?:-\w+|['’]\w+(?=\s[A-Z]))*+"
_CAPITALISED_RUN = re.compile(rf"\b{_CAPITALISED}(?:(?:\s[a-z]{{2,3}}){{0,2}}\s{_CAPITALISED}){{0,4}}")
_MORE_WORDS = re.compile(rf"(?: {_CAPITALISED}){{1,3}}")
_WORD = re.compile(r"\S+")
_NEAR_KM = 30
_MOST_ANCHORS = 200
_LIKELY, _SURE = 0.5, 0.8
_SHORTEST = 3  # letters
_UNSPACED_PHRASE = 4  # characters

# Log odds. No training corpus comes with an extract, so they were chosen on texts that do.
_FOR_NEAR_NAME = 4.0
_SHARE_IF_BUSINESS, _SHARE_IF_COMMON, _SHARE_IF_ALONE, _SHARE_IF_SHORT = 0.6, 0.4, 0.7, 0.15
_SURELY_A_PERSON = 0.95


def overlooked(
    text: str, passages: Sequence[Span], proposals: Sequence[Proposal], evidence: Evidence
) -> list[Proposal]:
    """Least likely proposals for the local names that the tagger passed over, or took for something else."""
    spans = {span for passage in passages for span in _capitalised(text, *passage)}
    spans |= {p.span for p in proposals if text[p.start].isupper()}
    spans -= {p.span for p in proposals if p.label == NAME}
    known = evidence.look_up(text[start:end] for start, end in spans)
    return [
        Proposal(start, end, NAME, LEAST_PROBABILITY, [0.0] * len(CLASSES))
        for start, end in sorted(spans)
        if (place := known.get(text[start:end])) and place.local_points
    ]


def _capitalised(text: str, start: int, end: int) -> Iterator[Span]:
    for run in _CAPITALISED_RUN.finditer(text, start, end):
        words = [word.span() for word in _WORD.finditer(text, *run.span()) if word[0][0].isupper()]
        yield from ((first, last) for at, (first, _) in enumerate(words) for _, last in words[at:])


def with_whole_names(text: str, found: Sequence[Found], evidence: Evidence) -> Iterator[Found]:
    """Names with the generic words that follow, where a local place of that kind has the rest as its name.

    The corpora call "Kitsilano Secondary School" an organisation. `found` are in order.
    """
    reached = 0
    for mention in found:
        if mention.start < reached:
            continue
        more = mention.type in PLACE_NAMES and _MORE_WORDS.match(text, mention.end)
        if more and (kinds := _local_kinds(text[mention.start : more.end()], evidence)):
            mention = mention._replace(end=more.end(), type=name_type_of(kinds))
        yield mention
        reached = mention.end


def _local_kinds(name: str, evidence: Evidence) -> frozenset[Kind]:
    core, sense = split_generic(key_of(name))
    if not (sense and core) or sense.main_kind.place_class != "FAC":
        return frozenset()
    known = evidence.look_up(f"{core} {word}" for word in words_of_sense(sense)).values()
    return frozenset(kind for place in known if place.local_points for kind in place.kinds & sense.kinds)


def local_support(text: str, candidates: Sequence[Candidate], language: Language) -> list[float]:
    """The log odds that each candidate gains by being a local place's name."""
    sure = {c.name.plain: c.name for c in candidates if c.name and c.proposal.probability > _SURE}
    anchors = [
        (plain, *point) for plain, name in sure.items() if name.known for point in name.known.local_points
    ]
    owners, lats, lons = (
        map(np.array, zip(*anchors[:_MOST_ANCHORS], strict=True)) if anchors else np.empty((3, 0))
    )
    pieces = _pieces_of_likely_names(text, candidates)
    shares: dict[str, float] = {}
    support = []
    for candidate in candidates:
        name = candidate.name
        if not (name and name.known and name.known.local_points) or candidate.proposal.span in pieces:
            support.append(0.0)
            continue
        if name.plain not in shares:
            lat, lon = np.array(name.known.local_points).T[:, :, None]
            is_near = (
                anchors and ((distance_km(lat, lon, lats, lons) <= _NEAR_KM) & (owners != name.plain)).any()
            )
            is_alone = sure.keys() <= {name.plain}
            share = 1.0 if is_near else _SHARE_IF_ALONE * is_alone
            shares[name.plain] = share * (_SHARE_IF_BUSINESS if name.known.renown == Renown.BUSINESS else 1)
        support.append(_FOR_NEAR_NAME * shares[name.plain] * _distinctness(text, candidate, language))
    return support


def _pieces_of_likely_names(text: str, candidates: Sequence[Candidate]) -> set[Span]:
    """The town of St. John gains nothing in "the Church of St. John"."""
    likely = (c.proposal for c in candidates if c.name and c.proposal.probability > _LIKELY)
    return {
        (word.start(), name.end)
        for name in likely
        for word in _WORD.finditer(text, *name.span)
        if word.start() > name.start
    }


def _distinctness(text: str, candidate: Candidate, language: Language) -> float:
    """How unlikely the words are to equal a name by chance. A phrase has to outweigh its own words too."""
    words, features = text[candidate.proposal.start : candidate.proposal.end], candidate.features
    if not language.is_spaced:
        return 1.0 if len(words) >= _UNSPACED_PHRASE else _SHARE_IF_SHORT
    is_plain = features["lower case among capitals"] or features["bare noun"] or len(words) < _SHORTEST
    if (
        is_plain or features["a person elsewhere"] or key_of(words).count(" ") < words.count(" ")
    ):  # "The Park"
        return 0.0
    is_titled = language.pattern("title").match(words[: words.find(" ") + 1])
    if is_titled and not split_generic(key_of(words))[1]:
        return 0.0  # a text that names Queen Victoria seldom means her statue, but Queen Street is a street
    if " " in words:
        return _SHARE_IF_COMMON if words.islower() else 1.0 + words.count(" ") / 2
    is_doubtful = commonness(words, language) or features["like a person"] > _SURELY_A_PERSON
    return _SHARE_IF_COMMON if is_doubtful else 1.0
