"""Chooses a corpus's storylines: from related-news links, as CDEC-WN did, or among plain articles."""

import datetime
import random
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import combinations, islice, starmap
from math import comb
from pathlib import Path

from geolinker.disk.files import name_of
from geolinker.errors import InputError
from geolinker.events.corpus import Storyline
from geolinker.events.formats.reading import read_corpus
from geolinker.events.storylines.cliques import independent_cliques, maximal_cliques
from geolinker.events.storylines.markup import title_key
from geolinker.events.storylines.similarity import LARGEST_STORYLINE
from geolinker.events.storylines.wikinews import Page, is_plain_news, read_pages
from geolinker.notices import counted, named, notify

PAPER_SIZES = (3, 4)
PLAIN_SIZES = (2, LARGEST_STORYLINE)
PAPER_TEST_SHARE = 15 / 55
MAX_CANDIDATES = 5_000_000
MAX_CLIQUE = 6

_WORTH_OF_AN_ARTICLE = 1e-5  # breaks ties towards the larger corpus


def find_storylines(
    paths: Sequence[Path],
    *,
    category: str | None = None,
    fewest: int | None = None,
    most: int | None = None,
) -> tuple[list[Storyline], int]:
    """The storylines of dumps, parsed articles or a folder of plain news, and the count of articles read."""
    if len(paths) == 1 and is_plain_news(paths[0]):
        if category:
            raise InputError("plain articles have no categories to choose by", name_of(paths[0]))
        sizes, corpus = _sizes(fewest, most, PLAIN_SIZES), read_corpus(paths[0])
        chosen = [storyline for storyline in corpus.storylines if len(storyline.articles) in sizes]
        if not chosen:
            raise _none_found(sizes, f"{len(corpus.articles()):,} articles")
        kept = {article.id for storyline in chosen for article in storyline.articles}
        if left_out := [id for id in corpus.articles() if id not in kept]:
            notify(f"Left out {counted(len(left_out), 'article')} in no chosen storyline: {named(left_out)}.")
        return chosen, len(corpus.articles())
    sizes = _sizes(fewest, most, PAPER_SIZES)
    if sizes[-1] > MAX_CLIQUE:
        raise InputError(f"a storyline of linked articles has a limit of {MAX_CLIQUE} articles")
    pages = read_pages(paths)
    return select_storylines(pages, category=category, sizes=sizes), len(pages)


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
        in_category = f", of which {len(wanted):,} are in {category!r}" if category else ""
        raise _none_found(sizes, f"{len(pages):,} published articles{in_category}")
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


def _sizes(fewest: int | None, most: int | None, default: tuple[int, int]) -> range:
    """A bound that is not given yields to the one that is."""
    fewest = fewest or min(default[0], most or default[0])
    most = most or max(default[1], fewest)
    if fewest > most:
        raise InputError(f"a storyline cannot have at least {fewest} articles and at most {most}")
    return range(fewest, most + 1)


def _none_found(sizes: Collection[int], searched: str) -> InputError:
    return InputError(f"no storyline of {min(sizes)} to {max(sizes)} among {searched}")


def _category_key(name: str) -> str:
    return title_key(name).casefold().removeprefix("category:")
