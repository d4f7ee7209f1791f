"""What the text says around each event mention: its trigger, participants, numbers and dates."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from geolinker.events.corpus import Article
from geolinker.events.english.bags import Bag, rarity
from geolinker.events.english.dates import MONTH_NUMBERS, WEEKDAYS
from geolinker.events.english.words import CLASS_OF_WORD, Token, head_of, tokens_of

_REACH = 60  # tokens on each side, which bounds the work on a text without full stops
_FADING = 0.8  # the weight that a word keeps for each token between it and the trigger


class Clues(NamedTuple):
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
    dates: dict[str, Bag]  # the weekdays, months and years named

    def follows(self, word_class: str, within: int) -> bool:
        return any(CLASS_OF_WORD.get(token.lower) == word_class for token in self.before[:within])


class ArticleClues(NamedTuple):
    words: Bag
    mentions: list[Clues]


def clues_of(article: Article) -> ArticleClues:
    tokens = tokens_of(article.text)
    # Headlines capitalise every word, so a name is a word that is never in lower case.
    lower_case = {token.word.lemma for token in tokens if token.text[0].islower()}

    @cache
    def is_name(token: Token) -> bool:
        word = token.word
        return token.text[0].isupper() and word.lemma not in lower_case and not _date_part(token)

    mentions = []
    for start, end in article.mentions or ():
        opening, words, closing = article.context(start, end)
        first, last = (bisect_left(tokens, (offset,)) for offset in (start, end))
        earliest, latest = (
            bisect_left(tokens, (offset,)) for offset in (start - len(opening), end + len(closing))
        )
        before, after = (
            tokens[max(earliest, first - _REACH) : first][::-1],
            tokens[last : min(latest, last + _REACH)],
        )
        left, right = list(_faded(before)), list(_faded(after))
        around, head = left + right, head_of(words)
        trigger = [token for token in tokens[first:last] if token.is_content] or [head]
        names = [(token, weight) for token, weight in around if is_name(token)]
        numbers = [
            (token.number, weight) for token, weight in around if token.number and not _date_part(token)
        ]
        dates: dict[str, dict[str, float]] = defaultdict(dict)
        for token, _ in around:
            if part := _date_part(token):
                dates[part][token.lower[:3] if part == "month" else token.lower] = 1
        mentions.append(
            Clues(
                head,
                trigger,
                before,
                after,
                article.sentence_number(start),
                _bag((token, 1) for token, _ in around),
                _bag(left),
                _bag(right),
                _bag((token, 1) for token, _ in names),
                _bag(names),
                {number: 1 for number, _ in numbers},
                dict(sorted(numbers, key=lambda number: number[1])),
                dict(dates),
            )
        )
    counts = Counter(token.word for token in tokens if token.is_content)
    return ArticleClues({word.root: rarity(word) * count**0.5 for word, count in counts.items()}, mentions)


def _faded(tokens: list[Token]) -> Iterator[tuple[Token, float]]:
    return ((token, _FADING**distance) for distance, token in enumerate(tokens) if token.is_content)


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
    return (
        "year" if len(token.text) == 4 and token.text.isdigit() and token.text[:2] in ("19", "20") else None
    )
