"""A storyline's linked events in order of time, each with its place."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from geolinker.events.corpus import Article, Corpus, EventMention, Storyline
from geolinker.events.english.dates import date_near
from geolinker.events.places import Place, places_of

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

T = TypeVar("T", bound=Hashable)
Partners = dict[EventMention, dict[EventMention, float]]

_DATE_REACH = 120  # characters; a date further off belongs to another clause


class Quote(NamedTuple):
    """A mention in its sentence."""

    article: Article
    before: str
    words: str
    after: str


class Event(NamedTuple):
    """One mention and those linked to it directly, so that links are not closed.

    Where the text names no day, `dated` is false and `date` is that of the first report.
    """

    name: str
    quotes: list[Quote]
    date: datetime.date | None
    dated: bool
    place: Place | None


class Timeline(NamedTuple):
    storyline: Storyline
    events: list[Event]


def timelines_of(corpus: Corpus, linker: "Linker | None" = None) -> list[Timeline]:
    partners: Partners = defaultdict(dict)
    for (one, other), link in corpus.gold().items():
        partners[one][other] = partners[other][one] = link.score or 1.0
    return [Timeline(storyline, _events(storyline, partners, linker)) for storyline in corpus.storylines]


def _events(storyline: Storyline, partners: Partners, linker: "Linker | None") -> list[Event]:
    if len(storyline.articles) < 2:
        return []
    found = (places for article in places_of(storyline.articles, linker) for places in article)
    places = dict(zip(storyline.mentions(), found, strict=True))
    order = {mention: number for number, mention in enumerate(places)}
    articles = {article.id: article for article in storyline.articles}
    shown: set[EventMention] = set()
    events = []
    for centre in sorted(places, key=lambda mention: -sum(partners[mention].values())):
        if centre not in shown and (others := partners[centre].keys() - shown):
            group = sorted({centre, *others}, key=order.__getitem__)
            shown.update(group)
            quotes = [Quote(articles[id], *articles[id].context(start, end)) for id, start, end in group]
            events.append(_event(quotes, [places[mention][0] for mention in group if places[mention]]))
    return sorted(events, key=lambda event: (event.date or datetime.date.max, not event.dated))


def _event(quotes: list[Quote], places: list[Place]) -> Event:
    reported = min(filter(None, (quote.article.date for quote in quotes)), default=None)
    named = _commonest(_named_days(quotes, reported))
    # Of a town and its country, the town says more.
    wider = {division for place in places for division in place.divisions if division != place.name}
    finest = [place for place in places if place.name not in wider]
    name = _commonest(quote.words.lower() for quote in quotes) or ""
    quotes = sorted(quotes, key=lambda quote: quote.words.lower() != name)
    return Event(name, quotes, named or reported, named is not None, _commonest(finest))


def _named_days(quotes: list[Quote], reported: datetime.date | None) -> Iterator[datetime.date]:
    """A later article's day that follows the first report is that of its own news, and not of this event."""
    for article, before, _, after in quotes:
        day = date_near(before[-_DATE_REACH:], after[:_DATE_REACH], article.date)
        if day and (not reported or day <= reported or article.date == reported):
            yield day


def _commonest(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)
