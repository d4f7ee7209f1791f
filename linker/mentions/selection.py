"""Choose among a tagger's overlapping proposals, with the help of the gazetteer and the rest of the text."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from operator import add, attrgetter
from typing import NamedTuple, cast

from geolinker.documents.model import MentionType
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.evidence import Known, Renown, look_up
from geolinker.mentions.network import CLASSES
from geolinker.mentions.tagger import SURNAME, Proposal
from geolinker.mentions.vocabulary import head_noun

# In log odds, chosen on the dev sets.
_BIAS = 0.5
_FOR_ONE_WORD = {Renown.BUSINESS: 0.0, Renown.MINOR: 1.0, Renown.NOTED: 1.5, Renown.FAMOUS: 2.0}
_FOR_PHRASE = {Renown.BUSINESS: 3.0, Renown.MINOR: 4.0, Renown.NOTED: 4.0, Renown.FAMOUS: 4.0}
_FOR_REPEAT = 2.0
_FOR_SURNAME = -4.0
_FOR_KNOWN_CLASS = 3.0
_PHRASE_IN_CHARACTERS = 5  # of Japanese


class Found(NamedTuple):
    start: int
    end: int
    type: MentionType


def best_set(proposals: Iterable[Proposal]) -> list[Proposal]:
    """The proposals that do not overlap and have the greatest total odds, in order."""
    likely = sorted((proposal for proposal in proposals if proposal.odds > 0), key=attrgetter("end"))
    ends = [proposal.end for proposal in likely]
    totals = [0.0]  # the best total of the first n
    for proposal in likely:
        totals.append(max(totals[-1], proposal.odds + totals[bisect_right(ends, proposal.start)]))
    chosen = []
    count = len(likely)
    while count:
        if totals[count] > totals[count - 1]:
            chosen.append(likely[count - 1])
            count = bisect_right(ends, chosen[-1].start)
        else:
            count -= 1
    return chosen[::-1]


def select(text: str, proposals: Iterable[Proposal], gazetteer: Gazetteer | None) -> list[Found]:
    """The mentions among the proposals, in order."""
    spans, surnames = [], set()
    for proposal in proposals:
        if proposal.label == SURNAME:
            surnames.add(text[proposal.start : proposal.end])
        else:
            spans.append(proposal)
    sure = [proposal for proposal in best_set(spans) if proposal.label == "NAME"]
    starts = [proposal.start for proposal in sure]
    first_seen: dict[str, list[int]] = {}
    for proposal in sure:
        first_seen.setdefault(text[proposal.start : proposal.end].lower(), []).append(proposal.start)
    names = {index: text[p.start : p.end] for index, p in enumerate(spans) if p.label == "NAME"}
    # Words inside a sure name get no help, or "Vaduz Castle" would fall apart because Vaduz is known.
    names = {index: name for index, name in names.items() if not _is_inside(spans[index], sure, starts)}
    known = look_up(gazetteer, names.values()) if gazetteer else {}
    for index, name in names.items():
        proposal = spans[index]
        is_repeat = first_seen.get(name.lower(), [proposal.start]) != [proposal.start]
        support = _FOR_SURNAME if name in surnames else _FOR_REPEAT * is_repeat
        spans[index] = proposal._replace(odds=proposal.odds + _BIAS + support + _support(name, known.get(name)))
    return _typed(text, best_set(spans), known)


def _is_inside(proposal: Proposal, sure: list[Proposal], starts: list[int]) -> bool:
    index = bisect_right(starts, proposal.start) - 1
    return index >= 0 and proposal.end <= sure[index].end and proposal[:2] != sure[index][:2]


def _support(name: str, known: Known | None) -> float:
    if known is None or (name.islower() and known.renown < Renown.FAMOUS):
        return 0.0
    is_phrase = " " in name or (len(name) >= _PHRASE_IN_CHARACTERS and name.lower() == name.upper())
    return (_FOR_PHRASE if is_phrase else _FOR_ONE_WORD)[known.renown]


def _typed(text: str, chosen: list[Proposal], known: Mapping[str, Known]) -> list[Found]:
    """A name has one class throughout, or its mentions would fall into several clusters."""
    scores: dict[str, list[float]] = {}
    for proposal in chosen:
        if proposal.label == "NAME":
            name = text[proposal.start : proposal.end]
            if name.lower() not in scores:
                classes = {kind.place_class for kind in known[name].kinds} if name in known else set()
                scores[name.lower()] = [_FOR_KNOWN_CLASS * (place in classes) for place in CLASSES[:3]]
            scores[name.lower()] = list(map(add, scores[name.lower()], proposal.classes))
    found = []
    for start, end, label, _, own in chosen:
        if label == "NAME":
            label = f"{_best_class(scores[text[start:end].lower()])}_NAME"
        elif label == "NOM":
            noun = head_noun(text[start:end])
            label = f"{(noun and noun.place_class) or _best_class(own[:3])}_NOM"
        found.append(Found(start, end, cast(MentionType, label)))
    return found


def _best_class(scores: list[float]) -> str:
    return CLASSES[scores.index(max(scores))]
