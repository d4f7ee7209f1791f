"""Choose among a tagger's overlapping proposals, with the help of the gazetteer and the rest of the text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from operator import add, attrgetter
from typing import NamedTuple, cast

from geolinker.documents.model import MentionType
from geolinker.mentions.evidence import Evidence, Known, Renown
from geolinker.mentions.language import JAPANESE_LETTER
from geolinker.mentions.network import CLASSES
from geolinker.mentions.tagger import SURNAME, Proposal
from geolinker.mentions.vocabulary import NOUNS, head_noun

PLACE_NOMINALS = ("LOC_NOM", "FAC_NOM", "LINE_NOM", "LOC_OR_FAC")

# In log odds, chosen on the dev sets and by cross-validation.
_FOR_ENGLISH_NAME = -1.0
_FOR_JAPANESE_NAME = -0.3
_FOR_BARE_NOUN = -4.0  # as a name
_FOR_ODD_NAME = -3.0  # in a text that uses capitals
_FOR_LIST_ITEM = 3.0  # that the gazetteer knows
_FOR_ONE_WORD = {Renown.BUSINESS: 0.0, Renown.MINOR: 1.0, Renown.NOTED: 1.5, Renown.FAMOUS: 3.5}
_FOR_PHRASE = {Renown.BUSINESS: 2.0, Renown.MINOR: 4.0, Renown.NOTED: 4.0, Renown.FAMOUS: 4.0}
_FOR_REPEAT = 2.0
_FOR_SURNAME = -4.0
_FOR_UNLISTED_NOUN = -2.0
_FOR_KNOWN_CLASS = {Renown.BUSINESS: 0.0, Renown.MINOR: 2.0, Renown.NOTED: 6.0, Renown.FAMOUS: 6.0}

# It begins in lower case or with a count, or looks like two names.
_ODD_NAME = re.compile(r"^[a-z]|^\d+ |, | and |['’]s\s|[a-z] ?[-–] ?[A-Z]")
_LOWER_CASE_END = re.compile(r"\s[a-z]+$")
_IN_LIST = re.compile(r",? and |, ")
_CAPITAL = re.compile("[A-Z]")
_NEARBY = 300  # characters
_PHRASE_IN_CHARACTERS = 5  # of Japanese


class Found(NamedTuple):
    start: int
    end: int
    type: MentionType


def name_type(place_class: str) -> MentionType:
    return cast(MentionType, f"{place_class}_NAME")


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


def select(text: str, proposals: Iterable[Proposal], evidence: Evidence | None) -> list[Found]:
    """The mentions among the proposals, in order."""
    proposals = list(proposals)
    surnames = {text[start:end] for start, end, label, *_ in proposals if label == SURNAME}
    spans = [_raised(proposal, _prior(text, proposal)) for proposal in proposals if proposal.label != SURNAME]
    others = [proposal for proposal in spans if proposal.label != "NAME"]
    sure = [proposal for proposal in best_set(spans) if proposal.label == "NAME"]
    starts = [proposal.start for proposal in sure]
    sightings: dict[str, list[int]] = {}
    for start, end, *_ in sure:
        sightings.setdefault(text[start:end].lower(), []).append(start)
    # Words inside a sure name are dropped, or "Vaduz Castle" would fall apart because Vaduz is known.
    names = [span for span in spans if span.label == "NAME" and not _is_inside(span, sure, starts)]
    known = evidence.look_up(text[start:end] for start, end, *_ in names) if evidence else {}
    for index, proposal in enumerate(names):
        name = text[proposal.start : proposal.end]
        is_repeat = sightings.get(name.lower(), [proposal.start]) != [proposal.start]
        from_text = _FOR_SURNAME if name in surnames else _FOR_REPEAT * is_repeat
        from_gazetteer = _support(name, known.get(name))
        if from_gazetteer and _is_listed(text, proposal, sure, starts):
            from_gazetteer += _FOR_LIST_ITEM
        names[index] = _raised(proposal, from_text + from_gazetteer)
    return _typed(text, best_set(names + others), known)


def _raised(proposal: Proposal, odds: float) -> Proposal:
    start, end, label, own, classes = proposal
    return Proposal(start, end, label, own + odds, classes)


def _prior(text: str, proposal: Proposal) -> float:
    start, end, label, *_ = proposal
    words = text[start:end]
    if not label.endswith("NAME"):
        return 0.0 if head_noun(words) else _FOR_UNLISTED_NOUN
    if words.lower() in NOUNS:
        return _FOR_BARE_NOUN
    if JAPANESE_LETTER.search(words):
        return _FOR_JAPANESE_NAME
    is_odd = _ODD_NAME.search(words) or (_LOWER_CASE_END.search(words) and not head_noun(words))
    if is_odd and _CAPITAL.search(text, max(0, start - _NEARBY), end + _NEARBY):
        return _FOR_ENGLISH_NAME + _FOR_ODD_NAME
    return _FOR_ENGLISH_NAME


def _is_inside(proposal: Proposal, sure: list[Proposal], starts: list[int]) -> bool:
    index = bisect_right(starts, proposal.start) - 1
    return index >= 0 and proposal.end <= sure[index].end and proposal[:2] != sure[index][:2]


def _is_listed(text: str, proposal: Proposal, sure: list[Proposal], starts: list[int]) -> bool:
    """Whether it is no sure name, but stands beside one in a list."""
    index = bisect_right(starts, proposal.start)
    gaps = [(sure[index - 1].end, proposal.start)] if index else []
    gaps += [(proposal.end, start) for start in starts[index : index + 1]]
    is_apart = all(start < end for start, end in gaps)
    return is_apart and any(_IN_LIST.fullmatch(text, start, end) for start, end in gaps)


def _support(name: str, known: Known | None) -> float:
    if known is None or (name.islower() and known.renown < Renown.FAMOUS):
        return 0.0
    if name.lower() == name.upper():  # Japanese, whose tagger knows the short names better than any list
        return _FOR_PHRASE[known.renown] / (1 if len(name) >= _PHRASE_IN_CHARACTERS else 8)
    # A phrase has to outweigh its own words, which may each be known too: "Trinidad and Tobago".
    return _FOR_PHRASE[known.renown] * (name.count(" ") + name.count("-")) + _FOR_ONE_WORD[known.renown]


def _typed(text: str, chosen: list[Proposal], known: Mapping[str, Known]) -> list[Found]:
    """A name has one class throughout, or its mentions would fall into several clusters."""
    scores: dict[str, list[float]] = {}
    for proposal in chosen:
        if proposal.label == "NAME":
            name = text[proposal.start : proposal.end]
            if name.lower() not in scores:
                scores[name.lower()] = _class_priors(known.get(name))
            scores[name.lower()] = list(map(add, scores[name.lower()], proposal.classes))
    found = []
    for start, end, label, _, own in chosen:
        if label == "NAME":
            label = name_type(_best_class(scores[text[start:end].lower()]))
        elif label == "NOM":
            noun = head_noun(text[start:end])
            label = f"{(noun and noun.place_class) or _best_class(own[:3])}_NOM"
        found.append(Found(start, end, cast(MentionType, label)))
    return found


def _class_priors(known: Known | None) -> list[float]:
    classes = {kind.place_class for kind in known.kinds} if known else set()
    return [_FOR_KNOWN_CLASS[known.renown] if known and name in classes else 0.0 for name in CLASSES[:3]]


def _best_class(scores: list[float]) -> str:
    return CLASSES[scores.index(max(scores))]
