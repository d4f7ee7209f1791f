"""Variations on real sentences, so that the network learns from context and not from names alone."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from recipes.mentions.examples import Example, Mark

_HEADLINE_INITIAL = re.compile(r"(?<![\w'’])[a-z](?=\w\w)")


class Sort(NamedTuple):
    """Names of one sort can stand in for each other."""

    language: str
    label: str
    classes: tuple[str, ...]


def sort_of(example: Example, mark: Mark) -> Sort:
    return Sort(example.language, mark.label, mark.classes)


def names_by_sort(examples: Sequence[Example]) -> dict[Sort, list[str]]:
    """Each distinct name once, so that the rare ones are drawn as often as the famous."""
    names: dict[Sort, dict[str, None]] = defaultdict(dict)
    for example in examples:
        for mark in example.marks:
            names[sort_of(example, mark)][example.text[mark.start : mark.end]] = None
    return {sort: list(own) for sort, own in names.items()}


def with_other_names(
    examples: Sequence[Example], names: Mapping[Sort, Sequence[str]], weight: float, seed: int
) -> Iterator[Example]:
    """The examples with other `names` of the same sort."""
    choose = random.Random(seed).choice
    for example in examples:
        text, marks, copied = "", [], 0
        for mark in example.marks:
            text += example.text[copied : mark.start]
            words = choose(names.get(sort_of(example, mark)) or [example.text[mark.start : mark.end]])
            marks.append(mark._replace(start=len(text), end=len(text) + len(words)))
            text, copied = text + words, mark.end
        if (text := text + example.text[copied:]) != example.text:
            yield example._replace(text=text, marks=marks, weight=example.weight * weight)


def recased(examples: Sequence[Example], share: float, weight: float) -> Iterator[Example]:
    """A share of the examples as notes without capitals, as headlines, or shouted."""
    chance = random.Random(0)
    for example in examples:
        if chance.random() < share:
            headline = _HEADLINE_INITIAL.sub(lambda initial: initial[0].upper(), example.text)
            lower = example.text.lower()
            text = chance.choice(
                [lower, lower, example.text.upper(), headline if example.language == "en" else lower]
            )
            if len(text) == len(example.text) and text != example.text:
                yield example._replace(text=text, weight=example.weight * weight)
