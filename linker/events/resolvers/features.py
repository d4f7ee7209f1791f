"""Features of mention pairs. They compare and count, and none stands for a particular word or topic."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geolinker.arrays import Floats, Indexes, Mask
from geolinker.events.english.bags import Bag, cosines, products, rarity
from geolinker.events.english.lexicon import lexicon
from geolinker.events.english.words import Token
from geolinker.events.network import probabilities
from geolinker.events.resolvers.contexts import ArticleContexts, MentionContext

# Its name, and either a matrix with a row and a column for each mention, or one value a mention.
Feature = tuple[str, NDArray[Any]]

_VERBS_OF_SAYING = 32  # WordNet's lexicographer file


class PairTable:
    """The mentions of a storyline, in order of article, and the cross-document pairs of their numbers."""

    def __init__(self, articles: Sequence[ArticleContexts]) -> None:
        self.articles = [article for article in articles if article.mentions]
        self.mentions = [mention for article in self.articles for mention in article.mentions]
        sizes = [len(article.mentions) for article in self.articles]
        self.article = np.repeat(np.arange(len(sizes)), sizes)
        self.across = self.article[:, None] != self.article
        self.pairs = np.nonzero(np.triu(self.across))
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._root = _numbered(mention.head.word.root for mention in self.mentions)
        self.same_root = self._root[:, None] == self._root
        sentences = _equal(mention.sentence_number for mention in self.mentions)
        self.same_sentence = sentences & ~self.across & ~np.eye(len(self.mentions), dtype=bool)

    def columns(self, features: Iterable[Feature]) -> Floats:
        """A row a pair. A mention's own value gives two columns, the lesser and the greater of the pair's."""
        columns = []
        one, other = self.pairs
        cells = one * len(self.mentions) + other
        for _, values in features:
            if values.ndim == 2:
                columns.append(values.take(cells))
            else:
                columns += [extreme(values[one], values[other]) for extreme in (np.minimum, np.maximum)]
        table = np.empty((len(columns), len(one)), np.float32)
        while columns:  # each is freed as it is copied
            column = columns.pop()
            table[len(columns)] = column
        return table.T

    def best_by_article(self, values: Floats) -> Floats:
        """For each mention, its greatest value in each article."""
        return np.maximum.reduceat(values, self._starts, axis=1)

    def mean_elsewhere(self, by_article: Floats) -> Floats:
        """For each mention, the mean over the other articles."""
        own = by_article[np.arange(len(self.article)), self.article]
        means: Floats = (by_article.sum(1) - own) / (len(self.articles) - 1)
        return means

    def behind_best(self, name: str, values: Floats) -> Iterator[Feature]:
        """How far a pair falls short of each mention's best partner in the other's article."""
        gap = self.best_by_article(values)[:, self.article] - values
        yield f"{name}, behind the best (less)", np.minimum(gap, gap.T)
        yield f"{name}, behind the best (more)", np.maximum(gap, gap.T)

    def mean_by_roots(self, values: NDArray[Any], counted: Mask) -> Floats:
        """The mean over all counted pairs whose triggers have the same two roots."""
        roots = self._root.max() + 1
        cells = self._root[:, None] * roots + self._root
        sums, counts = (np.bincount(cells.ravel(), part.ravel()) for part in (values * counted, counted))
        means: Floats = (sums / np.maximum(counts, 1)).astype(np.float32)[cells]
        return means


def text_features(table: PairTable) -> Iterator[Feature]:
    meaning = _vector_cosines([[(token, 1) for token in mention.trigger] for mention in table.mentions])
    yield from _triggers(table, meaning)
    yield from _contexts(table, meaning)
    yield from _arguments(table.mentions)
    yield from _positions(table.mentions)


def agreement_features(table: PairTable, logits: Floats) -> Iterator[Feature]:
    """What a first pass over all the pairs says of each: like mentions have like partners."""
    first = np.zeros(table.across.shape, np.float32)
    first[table.pairs] = logits
    yield "first logit", first
    yield "same root", table.same_root
    likely = np.zeros_like(first)
    likely[table.pairs] = probabilities(logits)
    likely += likely.T
    yield "first probability", likely
    yield from table.behind_best("first probability", likely)
    yield "first probability, by roots", table.mean_by_roots(likely, table.across)
    yield "partners", table.mean_elsewhere(table.best_by_article(likely))
    partners = likely + np.eye(len(likely), dtype=np.float32)
    partners /= partners.sum(1, keepdims=True)
    shared = partners @ partners.T
    lengths = np.sqrt(shared.diagonal())
    yield "shared partners", shared / lengths / lengths[:, None]
    between = partners @ table.across.astype(np.float32) @ partners.T
    yield "links between partners", partners @ likely @ partners.T / np.maximum(between, 1e-6)
    surest = likely**3 + np.eye(len(likely), dtype=np.float32)
    surest /= surest.sum(1, keepdims=True)
    links, pairs = surest @ likely, surest @ table.across.astype(np.float32)
    to_partners = links / np.maximum(pairs, 1e-6)
    yield "links to the other's surest partners (less)", np.minimum(to_partners, to_partners.T)
    yield "links to the other's surest partners (more)", np.maximum(to_partners, to_partners.T)
    yield "links between surest partners", links @ surest.T / np.maximum(pairs @ surest.T, 1e-6)
    yield "best partner", likely.max(1)
    yield "few articles", np.full(likely.shape, 1 / len(table.articles), np.float32)


def _triggers(table: PairTable, meaning: Floats) -> Iterator[Feature]:
    heads = [mention.head for mention in table.mentions]
    entries = lexicon().entries[[head.word.row for head in heads]]
    yield "same form", _equal(head.lower for head in heads)
    yield "same lemma", _equal(head.word.lemma for head in heads)
    yield "same root", table.same_root
    yield "trigger words", cosines([_set(token.word.root for token in m.trigger) for m in table.mentions])
    yield ("letters", cosines([_trigrams(head.word.root) for head in heads]))
    yield "trigger meaning", meaning
    yield from table.behind_best("trigger meaning", meaning)
    roots = lexicon().vectors[np.where(entries["root"], entries["root"], lexicon().unknown)]
    yield "root meaning", np.maximum(roots @ roots.T, table.same_root)
    senses = [_set(filter(None, entry)) for entry in entries["senses"].tolist()]
    kinds = [
        _set(filter(None, entry)) for entry in np.hstack([entries["senses"], entries["broader"]]).tolist()
    ]
    yield "synonyms", (products(senses) > 0) | table.same_root
    yield "kindred", (products(kinds) > 0) | table.same_root
    yield (
        "same field",
        (_equal(entries["verb_field"].tolist()) & (entries["verb_field"] > 0)) | table.same_root,
    )
    yield "root elsewhere", table.mean_elsewhere(table.best_by_article(table.same_root.astype(np.float32)))
    yield "meaning elsewhere", table.mean_elsewhere(table.best_by_article(meaning))
    yield (
        "share of like triggers",
        np.sqrt((np.maximum(meaning, 0) ** 3 * table.across).sum(1) / table.across.sum(1)),
    )
    yield "repeats", np.log((table.same_root & ~table.across).sum(1))
    # Two words that writers put in one sentence tend to name two events.
    yield "roots in one sentence", table.mean_by_roots(table.same_sentence, ~table.across)


def _contexts(table: PairTable, meaning: Floats) -> Iterator[Feature]:
    mentions = table.mentions
    sentence = cosines([mention.sentence for mention in mentions])
    near = cosines([{**mention.left, **mention.right} for mention in mentions])
    near_meaning = _vector_cosines(
        [[pair for side in (m.before, m.after) for pair in _nearest(side)] for m in mentions]
    )
    yield "sentence", sentence
    yield from table.behind_best("sentence", sentence)
    yield "near words", near
    yield from table.behind_best("near words", near)
    yield "near meaning", near_meaning
    yield "left words", cosines([mention.left for mention in mentions])
    yield "right words", cosines([mention.right for mention in mentions])
    yield "word before", _equal(m.before[0].lower if m.before else "" for m in mentions)
    yield "word after", _equal(m.after[0].lower if m.after else "" for m in mentions)
    yield "near words, by roots", table.mean_by_roots(near, table.across)
    yield "near meaning, by roots", table.mean_by_roots(near_meaning, table.across)
    yield "sentence elsewhere", table.mean_elsewhere(table.best_by_article(sentence))
    yield "near words elsewhere", table.mean_elsewhere(table.best_by_article(near))
    yield (
        "articles",
        cosines([article.words for article in table.articles])[np.ix_(table.article, table.article)],
    )


def _arguments(mentions: Sequence[MentionContext]) -> Iterator[Feature]:
    yield from _compared("participants", [mention.names for mention in mentions])
    yield "near participants", products([mention.near_names for mention in mentions]) ** 0.5
    yield from _compared("numbers", [mention.numbers for mention in mentions])
    near = products([mention.near_numbers for mention in mentions])
    yield "near numbers", near**0.5
    nearness = np.array([max(mention.near_numbers.values(), default=0) for mention in mentions])
    yield "near numbers differ", np.maximum(np.outer(nearness, nearness) - near, 0) ** 0.5
    for part in ("weekday", "month", "year"):
        yield from _compared(part, [mention.dates.get(part, {}) for mention in mentions])
    yield "has a year", np.array(["year" in mention.dates for mention in mentions])


def _positions(mentions: Sequence[MentionContext]) -> Iterator[Feature]:
    fields = lexicon().entries["verb_field"][[mention.head.word.row for mention in mentions]]
    yield "saying", fields == _VERBS_OF_SAYING
    yield "lead", np.array([1 / (1 + mention.sentence_number / 3) for mention in mentions])
    yield "early in sentence", np.array([1 / (1 + len(mention.before) / 8) for mention in mentions])
    yield "unrealised", np.array([m.follows("modal", 3) or m.follows("to", 1) for m in mentions])


def _compared(name: str, bags: Sequence[Bag]) -> Iterator[Feature]:
    """How much two bags share, and whether both have something and share nothing."""
    shared = cosines(bags)
    filled = np.array(list(map(bool, bags)))
    yield name, shared
    yield f"{name} differ", np.outer(filled, filled) & (shared == 0)


def _nearest(tokens: list[Token]) -> list[tuple[Token, float]]:
    return [
        (token, rarity(token.word) * 0.85**at) for at, token in enumerate(tokens[:12]) if token.is_content
    ]


def _vector_cosines(phrases: Sequence[Sequence[tuple[Token, float]]]) -> Floats:
    vectors = lexicon().vectors
    sums = np.array(
        [
            np.array([weight for _, weight in p], np.float32) @ vectors[[token.word.row for token, _ in p]]
            for p in phrases
        ]
    )
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)
    result: Floats = sums @ sums.T
    return result


def _trigrams(word: str) -> Bag:
    return _set(f"^{word}$"[start : start + 3] for start in range(len(word)))


def _set(terms: Iterable[Hashable]) -> Bag:
    return dict.fromkeys(terms, 1)


def _numbered(values: Iterable[Hashable]) -> Indexes:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _equal(values: Iterable[Hashable]) -> Mask:
    numbers = _numbered(values)
    equal: Mask = numbers[:, None] == numbers
    return equal
