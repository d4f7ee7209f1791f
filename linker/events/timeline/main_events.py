"""An article's main event: the one that its headline announces, as the opening of its text tells it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from geolinker.events.corpus import Article
from geolinker.events.english.words import CLASS_OF_WORD, Token, tokens_of
from geolinker.events.timeline.places import NamedPlace, Place, finest, with_headline
from geolinker.events.timeline.statements import Statement

_OPENING_SENTENCES = 2
_BACKGROUND = re.compile(r"(?:\b(?:after|following|as|amid)\b| over (?!\d)).*", re.IGNORECASE)
_ATTRIBUTION = re.compile(r",[^,]*\b(says?)\Z", re.IGNORECASE)


def body_statements(statements: Sequence[Statement]) -> list[Statement]:
    """Less those of the headline, which has no tense to tell past from future."""
    return [each for each in statements if "".join(each.quote).strip("# ") != each.article.title]


def main_statement(article: Article, body: Sequence[Statement]) -> Statement | None:
    """The headline's verb where the opening repeats it, and otherwise the first sentence's own."""
    if not body:
        return None
    first = article.sentence_number(body[0].mention.start)
    opening = [
        each for each in body if article.sentence_number(each.mention.start) < first + _OPENING_SENTENCES
    ]
    lead = [each for each in opening if article.sentence_number(each.mention.start) == first]
    for word in _headline_verbs(article.title or ""):
        if repeats := [each for each in opening if each.head.word.root == word.word.root and each.is_verb]:
            return min(repeats, key=lambda each: each.clause.is_subordinate)
    return min(lead, key=lambda each: (each.clause.is_subordinate, not each.is_asserted, each.is_reporting))


def main_place(main: Statement, body: Sequence[Statement], settings: Sequence[NamedPlace]) -> Place | None:
    """That of its clause or of the headline. A later sentence that retells it may give one, or a finer."""
    article, title = main.article, main.article.title or ""
    title_start = with_headline(article).find(title) if title else -1
    title_end = title_start + len(title) if title_start >= 0 else 0
    in_title = (each.place for each in settings if title_start <= each.start < title_end)
    retold = (each.place for each in body if retells(each, main))
    place = finest(
        filter(None, (main.place, *in_title, *retold, *_headline_places(_BACKGROUND.sub("", title), body)))
    )
    # What the headline tells as background may have been elsewhere, so it only narrows a place down.
    return place and finest([place, *_headline_places(title, body)])


def _headline_places(headline: str, body: Sequence[Statement]) -> list[Place]:
    """Where the first sentence sets the events that the headline names."""
    roots = {token.word.root for token in tokens_of(headline)}
    article = body[0].article
    first = article.sentence_number(body[0].mention.start)
    lead = (each for each in body if article.sentence_number(each.mention.start) == first)
    return [each.place for each in lead if each.place and each.head.word.root in roots]


def retells(statement: Statement, main: Statement) -> bool:
    """Whether a statement of the same article uses the main event's word, and gives it no other time."""
    is_same_word = statement.head.word.root == main.head.word.root and not main.is_reporting
    return is_same_word and (not statement.time or bool(main.time and main.time.overlaps(statement.time)))


def _headline_verbs(title: str) -> list[Token]:
    """The words that may be its verb, the likeliest first. In "X, police say", the news is the saying."""
    if attribution := _ATTRIBUTION.search(title):
        return tokens_of(attribution[1])
    verbs = [
        token
        for before, token in pairwise(tokens_of(_BACKGROUND.sub("", title)))
        if token.word.uses.verb and token.is_content and CLASS_OF_WORD.get(before.lower) != "article"
    ]
    return sorted(verbs, key=lambda token: token.lower == token.word.lemma)
