"""What the text says around each event mention: its trigger, participants, numbers and dates."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from geolinker.events.corpus import Article
from geolinker.events.english.bags import Bag, rarity
from geolinker.events.english.dates import MONTH_NUMBERS, WEEKDAYS
from geolinker.events.english.words import CLASS_OF_WORD, Token, head_of, tokens_of
from geolinker.events.resolvers.vectors import MentionVectors, mention_vectors

_YEAR = re.compile(r"(?:19|20)\d\d")
_REACH = 60  # tokens on each side, which bounds the work on a text without full stops
_DECAY = 0.8  # the weight that a word keeps for each token between it and the trigger


class MentionContext(NamedTuple):
    """Of one mention. Bags are keyed by root, and `before` and `after` hold the tokens nearest first."""

    head: Token
    trigger: list[Token]
    before: list[Token]
    after: list[Token]
    sentence_number: int
    sentence: Bag
    left: Bag
    right: Bag
    names: Bag
    near_names: Bag
    numbers: Bag
    near_numbers: Bag
    dates: Mapping[str, Bag]  # the weekdays, months and years named

    def follows(self, word_class: str, within: int) -> bool:
        return any(CLASS_OF_WORD.get(token.lower) == word_class for token in self.before[:within])


class ArticleContexts(NamedTuple):
    words: Bag
    mentions: list[MentionContext]
    vectors: list[MentionVectors]


def contexts_of(article: Article) -> ArticleContexts:
    tokens = tokens_of(article.text)
    # Headlines capitalise every word, so a name is a word that is never in lower case.
    capitalised = {token.word.lemma for token in tokens if token.text[0].isupper() and not _date_part(token)}
    names = capitalised - {token.word.lemma for token in tokens if token.text[0].islower()}
    counts = Counter(token.word for token in tokens if token.is_content)
    return ArticleContexts(
        {word.root: rarity(word) * count**0.5 for word, count in counts.items()},
        [_mention_context(article, start, end, tokens, names) for start, end in article.mentions or ()],
        mention_vectors(article),
    )


def _mention_context(
    article: Article, start: int, end: int, tokens: list[Token], names: set[str]
) -> MentionContext:
    opening, words, closing = article.context(start, end)
    offsets = (start - len(opening), start, end, end + len(closing))
    earliest, first, last, latest = (bisect_left(tokens, (offset,)) for offset in offsets)
    before = tokens[max(earliest, first - _REACH) : first][::-1]
    after = tokens[last : min(latest, last + _REACH)]
    head, left, right = head_of(words), list(_decayed(before)), list(_decayed(after))
    named = [(token, weight) for token, weight in left + right if token.word.lemma in names]
    numbers: dict[str, float] = {}
    dates: dict[str, dict[str, float]] = {}
    for token, weight in left + right:
        if part := _date_part(token):
            dates.setdefault(part, {})[token.lower[:3] if part == "month" else token.lower] = 1
        elif number := token.number:
            numbers[number] = max(weight, numbers.get(number, 0))
    return MentionContext(
        head=head,
        trigger=[token for token in tokens[first:last] if token.is_content] or [head],
        before=before,
        after=after,
        sentence_number=article.sentence_number(start),
        sentence=_bag((token, 1) for token, _ in left + right),
        left=_bag(left),
        right=_bag(right),
        names=_bag((token, 1) for token, _ in named),
        near_names=_bag(named),
        numbers=dict.fromkeys(numbers, 1),
        near_numbers=numbers,
        dates=dates,
    )


def _decayed(tokens: list[Token]) -> Iterator[tuple[Token, float]]:
    return ((token, _DECAY**distance) for distance, token in enumerate(tokens) if token.is_content)


def _bag(weighted: Iterable[tuple[Token, float]]) -> Bag:
    bag: dict[str, float] = {}
    for token, weight in weighted:
        bag.setdefault(token.number or token.word.root, weight * rarity(token.word))
    return bag


def _date_part(token: Token) -> str | None:
    if token.text in WEEKDAYS:
        return "weekday"
    if token.text in MONTH_NUMBERS:
        return "month"
    return "year" if _YEAR.fullmatch(token.text) else None
