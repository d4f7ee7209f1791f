"""Judge whether a stored name that shares words with a query can mean the same place."""

import math
from collections.abc import Mapping

from geolinker.kinds import ROADS
from geolinker.names.comparison import is_contradicted
from geolinker.names.generics import SENSES, Sense, split_generic
from geolinker.names.readings import Form, Reading
from geolinker.names.words import GENERIC_TERMS, is_meaning, terms_of

_COMMONEST = 40_000  # names that share a term which says next to nothing
_MEANING_WEIGHT = 3  # "old" and "red" describe, and a writer's word may not be the mapper's
_LEAST_SHARE = 0.45


def rarity(frequency: int) -> float:
    return math.log(2 + _COMMONEST / (1 + frequency))


def compare_words(query: Reading, stored_key: str, frequencies: Mapping[str, int]) -> Reading | None:
    """The query read as the stored name, or None if too little of it is there, or it is another place's."""
    asked, stored = terms_of(query.key), terms_of(stored_key)
    stored_core, stored_sense = split_generic(stored_key)
    if stored_core == query.key and stored_sense is SENSES["park"] and not _ends_with_its_kind(query):
        query = query._replace(sense=None)  # "Harbour Green" is no harbour, if it is Harbour Green Park
    if _clash(query.sense, stored_sense) or is_contradicted(query.key, stored_key):
        return None
    telling = [term for term in asked if term not in GENERIC_TERMS] or asked
    weights = {
        term: min(rarity(frequencies[term]), _MEANING_WEIGHT if is_meaning(term) else math.inf)
        for term in telling
    }
    shared = sum(weight for term, weight in weights.items() if term in stored)
    if shared < _LEAST_SHARE * sum(weights.values()) or not shared:
        return None
    unsaid = [term for term in stored if term not in asked and term not in GENERIC_TERMS]
    return query._replace(
        key=stored_key,
        form=Form.WORDS,
        is_core=bool(query.sense) and query.sense is not stored_sense,
        coverage=shared / sum(weights.values()),
        edits=len(unsaid),
        similarity=2 * sum(term in stored for term in asked) / (len(asked) + len(stored)),
        rarity=shared,
    )


def _ends_with_its_kind(query: Reading) -> bool:
    return query.key.startswith(split_generic(query.key)[0])


def _clash(asked: Sense | None, stored: Sense | None) -> bool:
    """Mill Road is not Mill Lane, nor a high school a primary one. Plain "school" may be either."""
    if asked is None or stored is None or asked is stored or asked.kinds.isdisjoint(stored.kinds):
        return False
    return asked.main_kind in ROADS or not any(
        sense.name == sense.main_kind.label for sense in (asked, stored)
    )
