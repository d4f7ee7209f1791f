"""Find candidates that have the words of a name, though not its string."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

from msgspec.structs import replace

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Circle, Entries
from geolinker.gazetteer.word_search import WordQuery
from geolinker.kinds import DIVISIONS
from geolinker.linking.candidates import Request
from geolinker.linking.geometry import radius_km
from geolinker.linking.qualifiers import places_called
from geolinker.names.cells import is_ordinary_word
from geolinker.names.comparison import compare
from geolinker.names.generics import split_generic
from geolinker.names.parsing import ParsedName
from geolinker.names.readings import WHOLE_NAME_CUTS, Cut, Form, Reading
from geolinker.names.vocabulary import ARTICLES
from geolinker.names.word_comparison import LEAST_SHARE, compare_words, term_weights
from geolinker.names.words import GENERIC_TERMS, terms_of

_NAMES_COMPARED = 8
_MOST_TERMS = 8
_REACH_KM = 12
_PLACING_WORDS = (" in ", " at ", " near ", " of ")


class Wanted(NamedTuple):
    """One of a query's names, and where to look for it."""

    query: int
    position: int
    name: ParsedName
    around: Circle | None = None


def by_words(gazetteer: Gazetteer, wanted: Sequence[Wanted]) -> Iterator[Request]:
    asked = [(one, reading) for one in wanted for reading in _readings(one.name)]
    if not asked:
        return
    circles = _circles_of(gazetteer, {key for _, reading in asked for key in reading.qualifiers[:1]})
    terms = [terms_of(reading.key) for _, reading in asked]
    frequencies = gazetteer.term_frequencies(set(chain.from_iterable(terms)))
    searches = []
    for (one, reading), its_terms in zip(asked, terms, strict=True):
        around = circles.get(reading.qualifiers[0]) if reading.qualifiers else one.around
        searches.append(WordQuery(term_weights(its_terms, frequencies), LEAST_SHARE, around))
    stored = gazetteer.names_with_words(searches, _NAMES_COMPARED)
    for (one, reading), search, keys in zip(asked, searches, stored, strict=True):
        others = [key for key in keys if key != reading.key]
        for found in compare_words(reading, search.weights, others) if others else ():
            yield Request(one.query, one.position, found)
            # "Vancouver City Hall" is the closer reading of "City Hall", if it stands in Vancouver.
            closer = compare(reading, found.key) if reading.key in found.key else None
            if closer and closer.form == Form.TRIMMED:
                yield Request(one.query, one.position, replace(closer, rarity=found.rarity))


def _readings(name: ParsedName) -> Iterator[Reading]:
    """The whole name and, of "the Landesmuseum in Vaduz", the part that is not the town."""
    head = name.head
    if head is None or head.cut not in WHOLE_NAME_CUTS or (head.sense and head.sense.kinds <= DIVISIONS):
        return
    key = _without_article(head.key)
    terms = terms_of(key)
    # A bare "Hotel" identifies nothing, but a town has one "City Hall".
    is_bare_noun = " " not in key and (GENERIC_TERMS.issuperset(terms) or is_ordinary_word(key))
    if is_bare_noun or not 0 < len(terms) <= _MOST_TERMS:
        return
    yield replace(head, key=key, sense=head.sense or split_generic(key)[1])
    for word in _PLACING_WORDS if not head.qualifiers else ():
        own, _, town = key.rpartition(word)
        if own and not GENERIC_TERMS.issuperset(terms_of(own)):
            yield Reading(own, cut=Cut.END, sense=split_generic(own)[1], qualifiers=(town,))
            return


def _without_article(key: str) -> str:
    first, _, rest = key.partition(" ")
    return rest if rest and first in ARTICLES else key


def _circles_of(gazetteer: Gazetteer, keys: set[str]) -> dict[str, Circle]:
    if not keys:
        return {}
    places, counts = places_called(gazetteer, sorted(keys), most=1)
    return dict(zip(compress(sorted(keys), counts), circles_around(places), strict=True))


def circles_around(centres: Entries) -> list[Circle]:
    """Where to look by words for what is said to be in or near each of these places."""
    reach = radius_km(centres).astype(float) + _REACH_KM
    return list(map(Circle, centres["lat"].tolist(), centres["lon"].tolist(), reach.tolist()))
