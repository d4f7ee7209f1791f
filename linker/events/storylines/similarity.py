"""Storylines among articles that carry no links, found by the words and names that they share."""

import datetime
from collections import Counter
from collections.abc import Sequence

import numpy as np

from geolinker.errors import InputError
from geolinker.events.corpus import Article, Storyline
from geolinker.events.english.bags import cosines, rarity
from geolinker.events.english.words import tokens_of

MAX_ARTICLES = 10_000
LARGEST_STORYLINE = 30  # articles; a larger group is cut into its closest parts

_LONGEST_STORYLINE = 100_000  # characters, which keeps its mentions within what a resolver takes
_LEAST_SIMILARITY = 0.09
_NAME_WEIGHT = 2.0


def group_by_similarity(articles: Sequence[Article]) -> list[Storyline]:
    """Cluster by average linkage. An article like no other is a storyline of one."""
    if len(articles) > MAX_ARTICLES:
        raise InputError(f"more than the limit of {MAX_ARTICLES:,} articles have no `subtopic`")
    ordered = sorted(articles, key=lambda article: (article.date or datetime.date.max, article.id))
    groups = sorted(map(sorted, _groups(ordered))) if len(ordered) > 1 else [[0]] * len(ordered)
    return [Storyline(ordered[group[0]].id, tuple(ordered[number] for number in group)) for group in groups]


def _groups(articles: Sequence[Article]) -> list[list[int]]:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    bags = list(map(_bag, articles))
    holders = Counter(term for bag in bags for term in bag)
    # Smoothed, so that in a folder of one story its own names still count.
    scarcity = {term: np.log((len(bags) + 30) / count) for term, count in holders.items()}
    similarity = cosines([{term: weight * scarcity[term] for term, weight in bag.items()} for bag in bags])
    merges = linkage(squareform(np.maximum(1 - similarity, 0), checks=False), "average")
    groups = {number: [number] for number in range(len(articles))}
    lengths = [len(article.text) for article in articles]
    for number, (one, other, distance, size) in enumerate(merges.tolist(), len(articles)):
        lengths.append(lengths[int(one)] + lengths[int(other)])
        if (
            distance <= 1 - _LEAST_SIMILARITY
            and size <= LARGEST_STORYLINE
            and lengths[-1] <= _LONGEST_STORYLINE
        ):
            groups[number] = groups.pop(int(one)) + groups.pop(int(other))
    return list(groups.values())


def _bag(article: Article) -> dict[str, float]:
    body = article.text[article.sentences[0][0] :] if article.sentences else ""
    tokens = [token for token in tokens_of(f"{article.title or ''}\n{body}") if token.is_content]
    counts = Counter(token.word.root for token in tokens)
    common = {token.word.root for token in tokens if not token.text[0].isupper()}
    words = {token.word.root: token.word for token in tokens}
    return {
        root: (1 + np.log(count)) * rarity(words[root]) * (1 if root in common else _NAME_WEIGHT)
        for root, count in counts.items()
    }
