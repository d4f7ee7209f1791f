"""A mention as the steps of detection pass it on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from geolinker.documents.model import MentionType, Span
from geolinker.kinds import Kind

PLACE_NAMES = ("LOC_NAME", "FAC_NAME", "LINE_NAME")
PLACE_NOMINALS = ("LOC_NOM", "FAC_NOM", "LINE_NOM", "LOC_OR_FAC")

# No corpus measures what word lists and rules find, so these are estimates.
LISTED_CONFIDENCE = 0.85
RULE_CONFIDENCE = 0.97  # where a known name confirms the rule


class Found(NamedTuple):
    start: int
    end: int
    type: MentionType
    confidence: float = LISTED_CONFIDENCE
    is_adjectival: bool = False
    is_generic: bool = False  # a nominal that means no place in particular

    @property
    def span(self) -> Span:
        return self.start, self.end


def name_type(place_class: str) -> MentionType:
    return cast(MentionType, f"{place_class}_NAME")


def name_type_of(kinds: frozenset[Kind]) -> MentionType:
    """Where namesakes differ, a location is likelier than a facility, and that than a line."""
    types = {name_type(kind.place_class) for kind in kinds}
    return min(types, key=PLACE_NAMES.index)


def with_confirmed(found: list[Found], others: Iterable[Found]) -> list[Found]:
    """As `with_others`, but a name that both have keeps the higher confidence."""
    surest: dict[Span, Found] = {}
    for other in others:
        if other.confidence > surest.setdefault(other.span, other).confidence:
            surest[other.span] = other
    raised = [
        mention._replace(confidence=max(mention.confidence, surest.get(mention.span, mention).confidence))
        for mention in found
    ]
    return with_others(raised, surest.values())


def with_others(found: list[Found], others: Iterable[Found]) -> list[Found]:
    """The mentions, and then those of the others that fit in their gaps."""
    return [*found, *in_the_gaps(found, others)]


def in_the_gaps(found: list[Found], others: Iterable[Found]) -> Iterator[Found]:
    """Those of the others that overlap neither a mention nor an earlier one of these."""
    taken = {offset for mention in found for offset in range(mention.start, mention.end)}
    for other in others:
        if taken.isdisjoint(offsets := range(other.start, other.end)):
            taken.update(offsets)
            yield other
