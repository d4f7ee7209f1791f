"""Judge whether a stored name that shares words with a query can mean the same place."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from geolinker.kinds import ROADS
from geolinker.names.comparison import is_contradicted
from geolinker.names.generics import SENSES, Sense, split_generic
from geolinker.names.readings import Form, Reading
from geolinker.names.words import GENERIC_TERMS, is_meaning, terms_of

_COMMONEST = 40_000  # names that share a term which says next to nothing
MEANING_WEIGHT = 3  # "old" and "red" describe, and a writer's word may not be the mapper's
LEAST_SHARE = 0.45  # of the weight of a query's terms


def rarity(frequency: int) -> float:
    return math.log(2 + _COMMONEST / (1 + frequency))


def term_weights(terms: Sequence[str], frequencies: Mapping[str, int]) -> dict[str, float]:
    """How much each term of a query tells. A generic word tells nothing, unless there is no other."""
    telling = [term for term in terms if term not in GENERIC_TERMS] or terms
    return dict.fromkeys(terms, 0.0) | {
        term: min(rarity(frequencies[term]), MEANING_WEIGHT if is_meaning(term) else math.inf)
        for term in telling
    }


def compare_words(
    query: Reading, weights: Mapping[str, float], stored_keys: Iterable[str]
) -> Iterator[Reading]:
    """The query read as each stored name, unless too little of it is there or the name is another place's.

    `weights` are the query's `term_weights`.
    """
    total = sum(weights.values())
    for key in stored_keys:
        stored = terms_of(key)
        shared = sum([weight for term, weight in weights.items() if term in stored])
        if shared < LEAST_SHARE * total or not shared:
            continue
        sense, (stored_core, stored_sense) = query.sense, split_generic(key)
        if stored_core == query.key and stored_sense is SENSES["park"] and not _ends_with_its_kind(query):
            # "Harbour Green" is no harbour, if it is Harbour Green Park: only its generic word is missing.
            yield replace(query, key=key, sense=None)
            continue
        if _clash(sense, stored_sense) or is_contradicted(query.key, key):
            continue
        unsaid = set(stored).difference(weights)
        yield replace(
            query,
            key=key,
            form=Form.WORDS,
            sense=sense,
            is_core=bool(sense) and sense is not stored_sense,
            coverage=shared / total,
            edits=len(unsaid - GENERIC_TERMS),
            similarity=2 * (len(stored) - len(unsaid)) / (len(weights) + len(stored)),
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
