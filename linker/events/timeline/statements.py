"""What a sentence says of each of its events: in which words, when and where."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from geolinker.documents.model import Span
from geolinker.events.corpus import Article, EventMention
from geolinker.events.english.clauses import Clause, clauses_of, is_reporting
from geolinker.events.english.times import Time, reckon, time_phrases
from geolinker.events.english.words import CLASS_OF_WORD, Token, head_of, tokens_of
from geolinker.events.timeline.places import NamedPlace, Place, finest

_LONGEST_SENTENCE = 1_000  # characters; in a longer one, nothing is taken for a day or a place
_LONGEST_PHRASE = 140
_FEWEST_PHRASE_WORDS = 3
# After these, a day is a limit or a deadline, and not the day of the event.
_LIMIT = re.compile(
    r"\b(?:since|until|till|by|before|after|from|to|through|between|for|than|effective)\s\Z", re.IGNORECASE
)
_ATTRIBUTE_BEFORE = re.compile(r"\b(?:the|a|an|its|his|her|their)\s\Z", re.IGNORECASE)
_POSSESSIVE = re.compile(r"\s?['’]s\b")
_BEFORE_ITS_DAY = re.compile(r"\s(?:(?:on|of)\s)?")
_BEFORE_CAUSES = frozenset({"into", "about", "over", "for"})
_BEFORE_TOPICS = _BEFORE_CAUSES | {"of", "from", "against", "on"}
_LOOSE_ENDS = re.compile(r'^\W*(?:(?:and|but|that|after|when|as|while|since|because)\s)*|[\s,;:."“”]+$')
_RELATIVE = frozenset({"which", "who", "whose"})
_UNASSERTING = _RELATIVE | {"if", "whether"}
_SPANS_OF_TIME = frozenset({"minute", "hour", "day", "week", "month", "year"})
_LOOK_BACK = 12  # characters


class Statement(NamedTuple):
    """A mention as its sentence tells it. `said` is the time of a clause such as "police said on Monday"."""

    mention: EventMention
    article: Article
    head: Token
    clause: Clause
    phrase: str
    time: Time | None
    said: Time | None
    place: Place | None

    @property
    def is_verb(self) -> bool:
        return self.head.start in (verb.start for verb in self.clause.verbs)

    @property
    def is_asserted(self) -> bool:
        """Whether it is the verb of a clause that says that something happened."""
        if not self.is_verb or self.clause.is_ahead or self.clause.opening in _UNASSERTING:
            return False
        return self.head.start == next(
            verb.start for verb in self.clause.verbs if verb.is_content or verb.start == self.head.start
        ) and not self.clause.verbs[0].lower.endswith("ing")

    @property
    def is_reporting(self) -> bool:
        return is_reporting(self.head)

    @property
    def quote(self) -> tuple[str, str, str]:
        return self.article.context(self.mention.start, self.mention.end)


def statements_of(article: Article, settings: Sequence[NamedPlace]) -> Iterator[Statement]:
    """In the order of the text."""
    for _, group in groupby(
        article.event_mentions(), key=lambda mention: article.sentence_number(mention.start)
    ):
        mentions = list(group)
        before, words, after = article.context(mentions[0].start, mentions[-1].end)
        start = mentions[0].start - len(before)
        if sentence := _Sentence.of(article, start, before + words + after, mentions):
            yield from (sentence.statement(mention, settings) for mention in mentions)


class _Sentence(NamedTuple):
    article: Article
    start: int
    text: str
    heads: dict[EventMention, Token]
    clauses: list[Clause]
    times: list[re.Match[str]]

    @classmethod
    def of(cls, article: Article, start: int, text: str, mentions: list[EventMention]) -> "_Sentence | None":
        heads = {}
        for mention in mentions:
            head = head_of(article.text[mention.start : mention.end])
            heads[mention] = head._replace(start=mention.start + head.start, end=mention.start + head.end)
        tokens = tokens_of(article.text, start, start + len(text))
        clauses = clauses_of(tokens, {head.start for head in heads.values()})
        paragraph = article.text[max(start - _LONGEST_SENTENCE, 0) : start].rpartition("\n")[2]
        times = [each for each in time_phrases(text) if _dates_an_event(each, paragraph)]
        return (
            cls(article, start, text, heads, clauses, times if len(text) <= _LONGEST_SENTENCE else [])
            if clauses
            else None
        )

    def statement(self, mention: EventMention, settings: Sequence[NamedPlace]) -> Statement:
        head = self.heads[mention]
        number = max(sum(clause.start <= head.start for clause in self.clauses) - 1, 0)
        clause = self.clauses[number]
        # "A storm came on Monday and flooded the quay" has one subject, one day and one place.
        is_joined = number > 0 and clause.opening == "and" and clause.lacks_subject
        scopes = [clause, self.clauses[number - 1]] if is_joined else [clause]
        times = (self._time(head, scope) for scope in scopes)
        reports = (self._time(each.verbs[-1], each) for each in self.clauses if each.is_reporting)
        places = (
            finest(each.place for each in settings if scope.start <= each.start < scope.end)
            for scope in scopes
        )
        time = next(filter(None, times), None)
        is_noun = all(verb.start != head.start for verb in clause.verbs)
        return Statement(
            mention=mention,
            article=self.article,
            head=head,
            clause=clause,
            phrase=self._phrase(
                self._noun_span(head, time) if time and is_noun else self._span(number), head
            ),
            time=time,
            said=next(filter(None, reports), None),
            place=next(filter(None, places), None) if len(self.text) <= _LONGEST_SENTENCE else None,
        )

    def _time(self, head: Token, clause: Clause) -> Time | None:
        own = [each for each in self.times if clause.start <= self.start + each.start() < clause.end]
        own.sort(key=lambda each: abs(self.start + each.start() - head.start))
        phrase = next((each for each in own if self._is_said_of(each, head, clause)), None)
        return reckon(phrase, self.article.date, self._is_ahead(head, clause)) if phrase else None

    def _is_ahead(self, head: Token, clause: Clause) -> bool | None:
        """None where the words do not tell. "It was due to open on Monday" may be of either Monday."""
        number = self.clauses.index(clause)
        if number and clause.opening == "to":
            governing = self.clauses[number - 1].verbs
            if governing and governing[0].lower in ("was", "were", "had"):
                return None
        is_verb = any(verb.start == head.start for verb in clause.verbs)
        return None if is_verb and clause.hides_its_tense else clause.is_ahead

    def _is_said_of(self, phrase: re.Match[str], head: Token, clause: Clause) -> bool:
        start, end = self.start + phrase.start(), self.start + phrase.end()
        events = [each for each in self.heads.values() if clause.start <= each.start < clause.end]
        if _POSSESSIVE.match(self.text, phrase.end()) or _before(
            phrase, _ATTRIBUTE_BEFORE
        ):  # "Monday's fire"
            return head == next((each for each in events if each.start >= end), None)
        verbs = [verb for verb in clause.verbs if verb.is_content]
        nouns = [each for each in events if each.start not in (verb.start for verb in verbs)]
        noun = next(
            (each for each in nouns if _BEFORE_ITS_DAY.fullmatch(self.article.text, each.end, start)), None
        )
        earlier_verbs = [verb for verb in verbs if verb.start < start]
        if (
            clause.is_reporting and not earlier_verbs and head in clause.verbs
        ):  # "In a note on Monday, he said"
            return True
        if noun and (not earlier_verbs or _before(phrase, re.compile(r"\bof\s\Z"))):  # "The fire on Monday"
            return head == noun
        told = [each for each in nouns if earlier_verbs and earlier_verbs[-1].end <= each.start < start]
        if told and clause.verbs[0].lower in ("is", "are") and earlier_verbs[-1].lower.endswith("ing"):
            return head == told[-1]  # "are investigating a fire in Orn on Monday"
        if head in nouns:
            return False
        if earlier_verbs and nouns:  # "opened an inquiry into the fire on Monday" may date either
            last_noun = max((each.start for each in nouns if each.start < start), default=0)
            between = (
                each.lower for each in clause.tokens if earlier_verbs[-1].end <= each.start < last_noun
            )
            if (_BEFORE_TOPICS if noun else _BEFORE_CAUSES).intersection(between):
                return False
        # In "Police said on Monday a man died", the day goes with the verb before it.
        owner = earlier_verbs[-1] if earlier_verbs else next(iter(verbs), head)
        return owner.start == head.start or head.start > clause.end

    def _noun_span(self, head: Token, time: Time) -> Span:
        """Such as "Monday's fire". The rest of its clause is about another time."""
        own = (each.span() for each in self.times if each[0] == time.words)
        start, end = min(own, key=lambda span: abs(self.start + span[0] - head.start))
        return min(self.start + start, head.start), max(self.start + end, head.end)

    def _span(self, number: int) -> Span:
        """The clause, with those before it until it has a subject, and more until it says enough."""
        first = last = number
        while first and (
            self.clauses[first].lacks_subject
            or not self.clauses[first].verbs
            or self.clauses[first].opening in ("to", "which", "who")
        ):
            first -= 1
        while (
            last + 1 < len(self.clauses)
            and (
                self.clauses[last + 1].opening == "to"
                or not self.clauses[last].verbs
                or self.clauses[last].tokens[-1].word.lemma in _SPANS_OF_TIME  # "two days | after it sank"
                or sum(len(clause.tokens) for clause in self.clauses[first : last + 1])
                <= _FEWEST_PHRASE_WORDS
            )
        ):
            last += 1
        start, end = self.clauses[first].start, self.clauses[last].end
        if number and self.clauses[number].opening in _RELATIVE:  # what it describes is subject enough
            before = self.clauses[number - 1].tokens
            start = next(
                (each.end for each in before[-2::-1] if _ends_noun_phrase(each, self.clauses[number - 1])),
                start,
            )
        return start, end

    def _phrase(self, span: Span, head: Token) -> str:
        start, end = span
        text = " ".join(self.article.text[start:end].split())
        text = _LOOSE_ENDS.sub("", text)
        text += '"' * (text.count('"') % 2) + "”" * (text.count("“") > text.count("”"))
        if len(text) > _LONGEST_PHRASE:
            cut = text.find(" ", max(_LONGEST_PHRASE, head.end - start))
            text = text if cut < 0 else f"{text[:cut]} …"
        return text[:1].upper() + text[1:]


def _ends_noun_phrase(token: Token, clause: Clause) -> bool:
    """Reading backwards from its last word."""
    return token in clause.verbs or CLASS_OF_WORD.get(token.lower) in ("preposition", "to")


def _dates_an_event(phrase: re.Match[str], paragraph: str) -> bool:
    """Not a limit, and not a quotation's "today", which is its speaker's."""
    opening = paragraph + phrase.string[: phrase.start()]
    is_quoted = opening.count('"') % 2 == 1 or opening.count("“") > opening.count("”")
    return not _before(phrase, _LIMIT) and not (phrase["relative"] and is_quoted)


def _before(phrase: re.Match[str], words: re.Pattern[str]) -> bool:
    return bool(words.search(phrase.string, max(phrase.start() - _LOOK_BACK, 0), phrase.start()))
