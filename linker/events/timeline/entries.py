"""A storyline's timeline: an entry for each article's main event, with the minor events beneath."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from geolinker.events.corpus import Article, Corpus, EventLink, EventMention, Storyline
from geolinker.events.english.times import Time
from geolinker.events.timeline.main_events import body_statements, main_place, main_statement, retells
from geolinker.events.timeline.places import Place, finest, settings_of
from geolinker.events.timeline.statements import Statement, statements_of
from geolinker.events.triggers import MentionFinder, load_finder

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

Partners = Mapping[EventMention, Mapping[EventMention, EventLink]]

# How long before its article an event with no stated time is taken to be, when a resolver linked it.
_MAIN_NEWS_LASTS = datetime.timedelta(days=3)
_MINOR_NEWS_LASTS = datetime.timedelta(days=14)
_SURE_SCORE = 0.6  # of a resolver's link between different words


@dataclass(eq=False)
class Entry:
    """One mention and those linked to it directly, so that links are not closed."""

    heading: str
    statements: list[Statement]
    time: Time | None  # as the text states it
    reported: datetime.date | None
    place: Place | None
    main_of: list[Article] = field(default_factory=list)
    minor: list["Entry"] = field(default_factory=list)

    @property
    def stated_day(self) -> datetime.date | None:
        return self.time.day if self.time else None

    @property
    def is_expected(self) -> bool:
        """Whether every report of it was written before its day, so that none says that it happened."""
        day, written = self.stated_day, [each.article.date for each in self.statements]
        return day is not None and all(each and each < day for each in written)

    @property
    def day(self) -> datetime.date | None:
        """Where it stands in the timeline."""
        return self.stated_day or self.reported


class Timeline(NamedTuple):
    storyline: Storyline
    entries: list[Entry]

    def every_entry(self) -> list[Entry]:
        return [each for entry in self.entries for each in (entry, *entry.minor)]


def timelines_of(corpus: Corpus, linker: "Linker | None" = None) -> list[Timeline]:
    partners: dict[EventMention, dict[EventMention, EventLink]] = defaultdict(dict)
    for (one, other), link in corpus.gold().items():
        partners[one][other] = partners[other][one] = link
    storylines = Corpus(corpus.storylines).with_articles(partial(_with_every_event, load_finder())).storylines
    return [Timeline(storyline, _entries(storyline, partners, linker)) for storyline in storylines]


def _with_every_event(finder: MentionFinder, article: Article) -> Article:
    """A corpus may mark some kinds of event only, and not the one that the article is about."""
    marked = article.mentions or ()
    covered = {offset for start, end in marked for offset in range(start, end)}
    found = (span for span in finder.find(article).mentions or () if covered.isdisjoint(range(*span)))
    return replace(article, mentions=tuple(sorted((*marked, *found))))


def _entries(storyline: Storyline, partners: Partners, linker: "Linker | None") -> list[Entry]:
    articles = sorted(storyline.articles, key=lambda article: article.date or datetime.date.max)
    unshown: dict[EventMention, Statement] = {}
    mains: list[Entry] = []
    for article, settings in zip(articles, settings_of(articles, linker), strict=True):
        body = body_statements(list(statements_of(article, settings)))
        main = main_statement(article, body)
        if main is None:
            mains.append(
                Entry(
                    article.title or article.id,
                    [],
                    time=None,
                    reported=article.date,
                    place=None,
                    main_of=[article],
                )
            )
            continue
        unshown |= {each.mention: each for each in body if not (each is main or retells(each, main))}
        entry = _entry(main, main_place(main, body, settings))
        entry.heading, entry.main_of = article.title or main.phrase, [article]
        _add_main(entry, mains, partners)
    for entry in mains:
        _gather(entry, unshown, partners, _MAIN_NEWS_LASTS)
    return _folded(mains, list(_minor_entries(unshown, partners, mains)))


def _entry(statement: Statement, place: Place | None) -> Entry:
    said, published = statement.said and statement.said.day, statement.article.date
    reported = min(said, published) if said and published else published
    return Entry(statement.phrase, [statement], statement.time, reported, place)


def _add_main(entry: Entry, mains: list[Entry], partners: Partners) -> None:
    """Articles of one day on the same event share an entry."""
    linked = partners.get(entry.statements[0].mention, {})
    for earlier in mains:
        is_same = earlier.statements and earlier.statements[0].mention in linked and earlier.day == entry.day
        if is_same and not (earlier.time and entry.time and not earlier.time.overlaps(entry.time)):
            earlier.statements += entry.statements
            earlier.main_of += entry.main_of
            earlier.time = earlier.time or entry.time
            earlier.place = finest(filter(None, (earlier.place, entry.place)))
            return
    mains.append(entry)


def _gather(
    entry: Entry, unshown: dict[EventMention, Statement], partners: Partners, news_lasts: datetime.timedelta
) -> None:
    """Add the linked mentions that can be of the same time. Those with a time of their own go first."""
    if not entry.statements:
        return
    first = entry.statements[0]
    links = partners.get(first.mention, {})
    linked = sorted(filter(None, map(unshown.get, links)), key=lambda each: (not each.time, each.mention))
    for other in linked:
        link = links[other.mention]
        is_labelled = link.score is None
        if entry.time and other.time and not entry.time.overlaps(other.time):
            continue
        if is_labelled or _is_credible(link, entry, other, news_lasts):
            entry.statements.append(unshown.pop(other.mention))
            is_surely_same = link.identity != "partial" if is_labelled else _repeats(other, first)
            if is_surely_same and other.time and other.time.day:
                entry.time = other.time
            if is_surely_same and is_labelled:
                entry.place = finest(filter(None, (entry.place, other.place)))
    # A mention that gives a day must not stand under another.
    for other in entry.statements[1:]:
        if other.time and other.time.day and other.time.day != entry.day:
            entry.statements.remove(other)
            unshown[other.mention] = other


def _is_credible(link: EventLink, entry: Entry, other: Statement, news_lasts: datetime.timedelta) -> bool:
    """A resolver links like events too, such as two crashes at one base. Their times tell them apart."""
    first = entry.statements[0]
    own, theirs = entry.time or _news(first, news_lasts), other.time or _news(other, news_lasts)
    is_sure = (link.score or 0) >= _SURE_SCORE or other.head.word.root == first.head.word.root
    return is_sure and (not own or not theirs or own.overlaps(theirs))


def _repeats(one: Statement, other: Statement) -> bool:
    """Whether two clauses assert the same of the same thing, so that the day of one is the other's."""
    ours, theirs = (
        {token.word.root for token in each.clause.tokens if token.is_content} for each in (one, other)
    )
    root = one.head.word.root
    return root == other.head.word.root and bool(ours & theirs - {root}) and not other.clause.is_ahead


def _news(statement: Statement, lasts: datetime.timedelta) -> Time | None:
    published = statement.article.date
    return Time(max(published, datetime.date.min + lasts) - lasts, published) if published else None


def _minor_entries(
    unshown: dict[EventMention, Statement], partners: Partners, mains: list[Entry]
) -> Iterator[Entry]:
    """The events that several articles report or that have a day, one for a phrase. Verbs head them best."""
    headings = {each.phrase for entry in mains for each in entry.statements}
    for statement in sorted(unshown.values(), key=lambda each: not each.is_asserted):
        if statement.mention not in unshown or statement.is_reporting or statement.phrase in headings:
            continue
        has_day = statement.time and statement.time.day and not statement.clause.is_reporting
        if not (statement.is_asserted or has_day):
            continue
        entry = _entry(unshown.pop(statement.mention), statement.place)
        _gather(entry, unshown, partners, _MINOR_NEWS_LASTS)
        if len(entry.statements) > 1 or entry.stated_day:
            headings.update(each.phrase for each in entry.statements)
            yield entry


def _folded(mains: list[Entry], minors: Sequence[Entry]) -> list[Entry]:
    """A minor event goes beneath an entry of its day, best of its own article, or else begins one."""
    entries = list(mains)
    for minor in minors:
        article = minor.statements[0].article
        of_the_day = [entry for entry in entries if entry.day == minor.day]
        of_the_article = [entry for entry in mains if article in entry.main_of]
        homes = [entry for entry in of_the_article if entry in of_the_day] or of_the_day
        if homes or not minor.stated_day:
            (homes or of_the_article)[0].minor.append(minor)
        else:
            entries.append(minor)
    return sorted(entries, key=lambda entry: entry.day or datetime.date.max)
