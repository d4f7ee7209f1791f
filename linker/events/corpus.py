"""The values of an event corpus. Labels are kept apart from storylines, so no resolver can read them."""

import datetime
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from operator import itemgetter
from typing import Literal, NamedTuple, get_args

import msgspec

from geolinker.documents.model import Span
from geolinker.errors import InputError

Identity = Literal["full", "partial"]
PartialKind = Literal["membership", "subevent", "spatiotemporal"]
Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

_LONGEST_SENTENCE = 2_000  # characters; a text with no full stops would be quoted whole for every mention


class EventMention(NamedTuple):
    """An event's words in an article. Offsets count code points, end exclusive."""

    article: str
    start: int
    end: int


Pair = tuple[EventMention, EventMention]


def pair_of(one: EventMention, other: EventMention) -> Pair:
    """The one form in which two mentions key a link."""
    return (one, other) if one <= other else (other, one)


class EventLink(msgspec.Struct, frozen=True):
    """That two mentions are of the same event. Links are not transitive."""

    identity: Identity | None = None
    kind: PartialKind | None = None
    score: float | None = None


Links = dict[Pair, EventLink]


class Article(msgspec.Struct, frozen=True, kw_only=True):
    """A news text. Its spans are sorted and distinct. Where `mentions` is None, nobody has looked yet."""

    id: str
    text: str
    sentences: tuple[Span, ...]
    mentions: tuple[Span, ...] | None = None
    title: str | None = None
    date: datetime.date | None = None

    def event_mentions(self) -> list[EventMention]:
        return [EventMention(self.id, start, end) for start, end in self.mentions or ()]

    def sentence_number(self, offset: int) -> int:
        """The number of the last sentence to start by this offset, or of the first."""
        return max(bisect_right(self.sentences, offset, key=itemgetter(0)) - 1, 0)

    def context(self, start: int, end: int, window: int = 0) -> tuple[str, str, str]:
        """What precedes a span in its sentence, its words, and what follows; `window` adds sentences."""
        first, last = start, end
        if self.sentences:
            first = min(first, self.sentences[max(self.sentence_number(start) - window, 0)][0])
            number = min(self.sentence_number(end - 1) + window, len(self.sentences) - 1)
            last = max(last, self.sentences[number][1])
        reach = _LONGEST_SENTENCE * (window + 1)
        first, last = max(first, start - reach), min(last, end + reach)
        return self.text[first:start], self.text[start:end], self.text[end:last]

    def marked_sentence(self, start: int, end: int, window: int = 0) -> str:
        before, words, after = self.context(start, end, window)
        return f"{before}<E> {words} </E>{after}"


class Storyline(msgspec.Struct, frozen=True):
    """Articles about one story. Only mentions in different articles of a storyline are ever compared."""

    id: str
    articles: tuple[Article, ...]
    split: Split | None = None

    def mentions(self) -> list[EventMention]:
        return [mention for article in self.articles for mention in article.event_mentions()]

    def article_pairs(self) -> Iterator[tuple[Article, Article]]:
        """Every two articles that both have mentions."""
        return combinations([article for article in self.articles if article.mentions], 2)

    def pair_count(self, without: frozenset[EventMention] = frozenset()) -> int:
        sizes = [len(set(article.event_mentions()) - without) for article in self.articles]
        return (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2


class Corpus(msgspec.Struct, frozen=True):
    """Storylines and their labels. `links` is None without labels, and `clusters` where labels are pairs."""

    storylines: tuple[Storyline, ...]
    links: Links | None = None
    clusters: list[list[EventMention]] | None = None
    unjudged: frozenset[EventMention] = frozenset()  # left out of training and scoring
    vague: frozenset[Pair] = frozenset()  # neither links nor negatives, so left out likewise

    def articles(self) -> dict[str, Article]:
        return {article.id: article for storyline in self.storylines for article in storyline.articles}

    def mentions(self) -> set[EventMention]:
        return {mention for storyline in self.storylines for mention in storyline.mentions()}

    def pair_count(self) -> int:
        """Of the cross-document pairs that were judged."""
        return sum(storyline.pair_count(self.unjudged) for storyline in self.storylines) - len(self.vague)

    def comparable(self, links: Links) -> Links:
        """Those of the links that are judged pairs, from different articles of one storyline."""
        home = {
            mention: number
            for number, storyline in enumerate(self.storylines)
            for mention in storyline.mentions()
            if mention not in self.unjudged
        }
        return {
            (one, other): link
            for (one, other), link in links.items()
            if one.article != other.article
            and one in home
            and home[one] == home.get(other)
            and (one, other) not in self.vague
        }

    def gold(self) -> Links:
        if self.links is None:
            raise InputError("the corpus has no coreference labels")
        return self.links

    def part(self, storylines: Iterable[Storyline]) -> "Corpus":
        """These storylines, with the labels of the mentions that they hold."""
        chosen = tuple(storylines)
        held = Corpus(chosen).mentions()
        links = self.links and {pair: link for pair, link in self.links.items() if held.issuperset(pair)}
        clusters = self.clusters and [
            kept for cluster in self.clusters if (kept := [mention for mention in cluster if mention in held])
        ]
        vague = frozenset(filter(held.issuperset, self.vague))
        return Corpus(chosen, links, clusters, self.unjudged & held, vague)

    def with_articles(self, revise: Callable[[Article], Article]) -> "Corpus":
        """Each article revised. A label stays as long as its mentions do."""
        return self.part(
            Storyline(storyline.id, tuple(map(revise, storyline.articles)), storyline.split)
            for storyline in self.storylines
        )

    def closed(self) -> "Corpus":
        """With its links made transitive, which adds pairs that nobody linked."""
        if self.clusters is not None:
            return self
        clusters = close_links(sorted(self.mentions()), self.gold())
        closed = clustered_corpus(self.storylines, clusters)
        links = closed.gold() | self.gold()
        return Corpus(self.storylines, links, clusters, vague=self.vague.difference(links))

    def splits(self) -> set[Split]:
        return {storyline.split for storyline in self.storylines if storyline.split}

    def train_and_dev(self) -> tuple["Corpus", "Corpus | None"]:
        """The train split, or all that has no split where there is none, and any dev split."""
        train = "train" if "train" in self.splits() else None
        storylines = [storyline for storyline in self.storylines if storyline.split == train]
        if not storylines:
            raise InputError("the corpus has no train split")
        return self.part(storylines), self.of_split("dev") if "dev" in self.splits() else None

    def of_split(self, split: Split | None) -> "Corpus":
        """One split, or the whole corpus for None."""
        if split is None:
            return self
        if split not in self.splits():
            present = " and ".join(sorted(self.splits())) or "none"
            raise InputError(f"the corpus has no {split} split (it has {present})")
        return self.part(storyline for storyline in self.storylines if storyline.split == split)


def clustered_corpus(
    storylines: Iterable[Storyline],
    clusters: Iterable[list[EventMention]],
    unjudged: frozenset[EventMention] = frozenset(),
) -> Corpus:
    """A corpus labelled with clusters, whose links are their cross-document pairs within a storyline."""
    storylines, clusters = tuple(storylines), list(clusters)
    home = {
        article.id: number for number, storyline in enumerate(storylines) for article in storyline.articles
    }
    links: Links = {}
    for cluster in clusters:
        by_storyline = defaultdict(list)
        for mention in sorted(cluster):
            by_storyline[home[mention.article]].append(mention)
        for members in by_storyline.values():
            pairs = (pair for pair in combinations(members, 2) if pair[0].article != pair[1].article)
            links.update(dict.fromkeys(pairs, EventLink()))
    return Corpus(storylines, links, clusters, unjudged)


def close_links(mentions: Iterable[EventMention], pairs: Iterable[Pair]) -> list[list[EventMention]]:
    """The clusters that arise if links are taken to be transitive, singletons included."""
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(mentions)
    for one, other in pairs:
        sets.merge(one, other)
    return [sorted(cluster) for cluster in sets.subsets()]
