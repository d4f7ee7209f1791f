"""How far annotators agree: Krippendorff's alpha, and the F1 of one's links against another's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from math import comb
from typing import NamedTuple, TypeVar

import msgspec

from geolinker.agreement.scores import ratio
from geolinker.events.annotation.votes import QUESTIONS, Answers

Value = TypeVar("Value", bound=Hashable)


class Tally(NamedTuple):
    """The votes on one mention pair: the answers of those for it, and how many saw it."""

    answers: list[Answers]
    annotators: int


class Agreement(msgspec.Struct, frozen=True):
    """`alpha` is of link or no link over all pairs. `questions` has that of each follow-up question."""

    alpha: float | None
    link_f1: float | None
    questions: dict[str, float | None]


def agreement_of(tallies: Iterable[Tally], unlinked: Mapping[int, int]) -> Agreement:
    """`unlinked` counts the pairs that nobody linked, by how many saw them."""
    tallies = list(tallies)
    units = [(Counter({True: len(answers), False: seen - len(answers)}), 1) for answers, seen in tallies]
    units += [(Counter({False: seen}), pairs) for seen, pairs in unlinked.items()]
    agreed = sum(comb(len(answers), 2) for answers, _ in tallies)
    return Agreement(
        krippendorff_alpha(units),
        ratio(2 * agreed, sum(len(answers) * (seen - 1) for answers, seen in tallies)),
        {
            name: krippendorff_alpha((Counter(each[number] for each in answers), 1) for answers, _ in tallies)
            for number, name in enumerate(QUESTIONS)
        },
    )


def krippendorff_alpha(units: Iterable[tuple[Mapping[Value, int], int]]) -> float | None:
    """For nominal values. A unit is how often it was given each value, with the number of such units."""
    totals: Counter[Value] = Counter()
    observed = 0.0
    for values, repeats in units:
        given = sum(values.values())
        if given > 1:
            observed += repeats * (given**2 - sum(count**2 for count in values.values())) / (given - 1)
            totals.update({value: repeats * count for value, count in values.items()})
    expected = totals.total() ** 2 - sum(count**2 for count in totals.values())
    return 1 - (totals.total() - 1) * observed / expected if expected else None
