"""The places of a storyline that the linker is sure of, and which of them say where an event was."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from geolinker.documents.model import Document
from geolinker.events.corpus import Article
from geolinker.events.english.dates import WEEKDAYS
from geolinker.events.english.words import VERB_OF_REACHING, tokens_of
from geolinker.kinds import AREAS, LARGE_DIVISIONS, Kind, kinds

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

_SURE = 0.8  # the least confidence of a link
_WELL_KNOWN = LARGE_DIVISIONS | kinds("city sea")
_UP_TO_THE_NAME = (
    r"\s(?:the\s)?(?:(?:north|south|east|west|central)\w*[\s-])*"
    r"(?:(?:[\w-]+\s){0,2}(?:capital|city|town|village|suburb|island|coast|province|state|nation|region|outskirts)"
    r"(?:\sof|\s?,)?\s(?:the\s)?)?\Z"
)
_LOCATIVE = re.compile(
    rf"\b(?:in|at|off|near|outside|across|throughout|on(?= the (?:island|coast|outskirts))){_UP_TO_THE_NAME}",
    re.IGNORECASE,
)
_REACHED = re.compile(rf"\b{VERB_OF_REACHING}{_UP_TO_THE_NAME}", re.IGNORECASE)
_WORDS_OF_TIME = frozenset(
    {"yesterday", "today", "tonight", "overnight", "last", "next", "early", "late", *map(str.lower, WEEKDAYS)}
)
_APPOSITION = re.compile(r"\s?,\s")  # "in the capital of Haiti, Port-au-Prince"
# "in Iraq's parliament" and "in the Gaza Report" are not about where.
_MODIFIES = re.compile(
    r"\s?['’]s\s(?!coast|capital)|\s(?:[A-Z]\w+(?<!day)|war|conflict|report|talks|embassy)\b"
)
# "A man born in Orn died" does not say where he died.
_ORIGIN = re.compile(
    r"(?<!was )(?<!were )\b(?:born|raised|educated|based|headquartered|registered|built|made|living|lived)"
    r"\s(?:in|at|near)\s(?:the\s)?\Z"
)
_LOOK_BACK = 80  # characters


class Place(NamedTuple):
    url: str
    name: str
    lat: float
    lon: float
    kind: Kind
    country_code: str | None
    divisions: tuple[str, ...]  # names, smallest first

    def lies_in(self, other: "Place") -> bool:
        if self.url == other.url or self.country_code != other.country_code:
            return False
        return other.kind == Kind.COUNTRY or (other.name in self.divisions and other.name != self.name)


class NamedPlace(NamedTuple):
    start: int
    end: int
    place: Place


def settings_of(articles: Sequence[Article], linker: "Linker | None") -> list[list[NamedPlace]]:
    """For each article, the places that it names as settings, in the order of the text."""
    if linker is None:
        return [[] for _ in articles]
    documents = linker.link_all(
        Document(article.id, "en", text=with_headline(article)) for article in articles
    )
    named = [sorted(_sure_places(document), key=lambda each: each.start) for document in documents]
    places = {each.place for its in named for each in its}
    supported = {place for place in places if _is_supported(place, places)}
    return [
        list(_settings(with_headline(article), [each for each in its if each.place in supported]))
        for article, its in zip(articles, named, strict=True)
    ]


def with_headline(article: Article) -> str:
    """A table gives the headline apart. It goes last, so that the offsets of the text hold."""
    is_apart = article.title and article.title not in article.text
    return f"{article.text}\n\n{article.title}" if is_apart else article.text


def finest(places: Iterable[Place]) -> Place | None:
    """The first place, or a later one that lies in it: of a town and its country, the town says more."""
    best = None
    for place in places:
        if best is None or place.lies_in(best):
            best = place
    return best


def _is_supported(place: Place, places: set[Place]) -> bool:
    """A small place needs another of its country in the story, or it may be a mere namesake."""
    if place.kind in _WELL_KNOWN:
        return True
    return any(other.url != place.url and other.country_code == place.country_code for other in places)


def _settings(text: str, named: list[NamedPlace]) -> Iterator[NamedPlace]:
    """An area needs a word such as "in" or "hit".

    A station or a square is a setting as a subject or an object too.
    """
    last_end = None
    for each in named:
        follows_setting = last_end is not None and _APPOSITION.fullmatch(text, last_end, each.start)
        is_locative = _LOCATIVE.search(text, max(each.start - _LOOK_BACK, 0), each.start)
        is_site = each.place.kind not in AREAS and not text.endswith(("from ", "to ", "of "), 0, each.start)
        if _ORIGIN.search(text, max(each.start - _LOOK_BACK, 0), each.start):
            continue
        if (follows_setting or is_locative or is_site or _is_reached(text, each)) and not _MODIFIES.match(
            text, each.end
        ):
            last_end = each.end
            yield each


def _is_reached(text: str, named: NamedPlace) -> bool:
    """Whether it is the whole object of a verb such as "hit", which it is not in "hit Florida farmers"."""
    if not _REACHED.search(text, max(named.start - _LOOK_BACK, 0), named.start):
        return False
    following = tokens_of(text[named.end : named.end + _LOOK_BACK].partition("\n")[0])
    if not following or following[0].lower in _WORDS_OF_TIME:
        return True
    uses = following[0].word.uses
    return following[0].lower != "-" and (not following[0].is_content or uses.adverb > uses.noun)


def _sure_places(document: Document) -> Iterator[NamedPlace]:
    mentions = document.mentions_by_id()
    for cluster in document.clusters or ():
        link = cluster.link
        if not (link and link.best_url and link.place) or link.lat is None or link.lon is None:
            continue
        if (link.confidence or 0) < _SURE:
            continue
        about = link.place
        kind = Kind.__members__.get((about.kind or "").upper(), Kind.OTHER_AREA)
        place = Place(
            url=link.best_url,
            name=about.name or "",
            lat=link.lat,
            lon=link.lon,
            kind=kind,
            country_code=about.country_code,
            divisions=tuple(about.divisions),
        )
        for mention in map(mentions.__getitem__, cluster.mentions):
            if mention.is_name and not mention.adjectival:
                yield NamedPlace(mention.start or 0, mention.end or 0, place)
