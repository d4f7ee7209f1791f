"""Storylines from related-news links, as CDEC-WN chose them."""

import datetime
import random
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import combinations, islice, starmap
from math import comb

from geolinker.errors import InputError
from geolinker.events.corpus import Storyline
from geolinker.events.storylines.cliques import independent_cliques, maximal_cliques
from geolinker.events.storylines.markup import title_key
from geolinker.events.storylines.wikinews import Page

PAPER_SIZES = (3, 4)
PAPER_TEST_SHARE = 15 / 55
MAX_CANDIDATES = 5_000_000

_WORTH_OF_AN_ARTICLE = 1e-5  # breaks ties towards the larger corpus


def select_storylines(
    pages: Mapping[str, Page], *, category: str | None = None, sizes: Collection[int] = PAPER_SIZES
) -> list[Storyline]:
    """Maximal cliques that do not touch, with the most overlap of categories within each.

    The filters apply first, so that a clique that would be dropped displaces none that would be kept.
    One article in `category` is enough. A storyline's articles are in order of date.
    """
    ordered = sorted(pages.values(), key=lambda page: (len(page.id), page.id))
    numbers = {page.id: number for number, page in enumerate(ordered)}
    graph: dict[int, set[int]] = {number: set() for number in numbers.values()}
    for number, page in enumerate(ordered):
        for other in map(numbers.__getitem__, page.related):
            graph[number].add(other)
            graph[other].add(number)
    categories = [frozenset(map(_category_key, page.categories)) for page in ordered]
    wanted = {number for number in graph if category is None or _category_key(category) in categories[number]}

    @cache
    def overlap(one: int, other: int) -> float:
        return len(categories[one] & categories[other]) / (len(categories[one] | categories[other]) or 1)

    candidates = (clique for clique in maximal_cliques(graph, sizes) if not wanted.isdisjoint(clique))
    weights = {
        clique: sum(starmap(overlap, combinations(clique, 2))) / comb(len(clique), 2)
        + _WORTH_OF_AN_ARTICLE * len(clique)
        for clique in islice(candidates, MAX_CANDIDATES + 1)
    }
    if len(weights) > MAX_CANDIDATES:
        raise InputError(f"the links make more than the limit of {MAX_CANDIDATES:,} candidate storylines")
    if not weights:
        raise InputError(
            f"no storyline of {min(sizes)} to {max(sizes)} among {len(pages):,} published articles"
            + (f", of which {len(wanted):,} are in {category!r}" if category else "")
        )
    storylines = []
    for clique in independent_cliques(graph, weights):
        articles = [ordered[number].article() for number in clique]
        articles.sort(key=lambda article: article.date or datetime.date.max)
        storylines.append(Storyline(articles[0].id, tuple(articles)))
    return storylines


def split_storylines(
    storylines: Sequence[Storyline], *, train: int | None = None, test: int | None = None, seed: int = 0
) -> list[Storyline]:
    """Deal whole storylines to train and test, by default in the paper's proportion. Any rest is dropped."""
    if test is None:
        test = round(len(storylines) * PAPER_TEST_SHARE) if train is None else max(len(storylines) - train, 0)
    if train is None:
        train = max(len(storylines) - test, 0)
    if train + test > len(storylines):
        raise InputError(
            f"{train} train and {test} test storylines were asked for, but there are {len(storylines)}"
        )
    drawn = random.Random(seed).sample(storylines, train + test)
    return [
        Storyline(storyline.id, storyline.articles, "train" if number < train else "test")
        for number, storyline in enumerate(drawn)
    ]


def _category_key(name: str) -> str:
    return title_key(name).casefold().removeprefix("category:")
