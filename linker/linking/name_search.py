"""Find candidates by name: the plain readings first, and the costly ones only where those are not enough."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import (
    Floats,
    Indexes,
    among,
    best_in_groups,
    ranges,
    starts_of,
    take,
)
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Entries, Trait, has_trait, prominence
from geolinker.kinds import (
    DIVISIONS,
    LOCATIONS,
    QUARTERS,
    Kind,
)
from geolinker.linking.admission import admit
from geolinker.linking.areas import within_all
from geolinker.linking.candidates import Candidates, Matches, Request, matches_of
from geolinker.linking.coincidence import weigh_coincidences
from geolinker.linking.kind_fit import CLASS_OF_KIND, IS_NAMED_AFTER, SENSE_FIT, Fit
from geolinker.linking.qualifiers import NO_QUALIFIER, Qualifiers
from geolinker.linking.queries import Queries
from geolinker.linking.rivalry import without_shadowed
from geolinker.linking.splits import with_nested_parts
from geolinker.linking.word_search import Wanted, by_words
from geolinker.names.characters import is_unspaced
from geolinker.names.comparison import compare
from geolinker.names.generics import split_generic
from geolinker.names.indexing import USUAL_ROLES
from geolinker.names.parsing import ParsedName, further_readings
from geolinker.names.readings import Cut, Form, Reading

_SHORTLIST = 14
_COMMON = 64  # a key with more entries than this is thinned before anything else is done with them
# In thinning, a limit outweighs a kind, a kind outweighs a qualifier, and that outweighs any prominence.
_IN_LIMITS, _OF_THE_KIND, _BY_QUALIFIER = 10_000, 5000, 1000
# What a unit of each is worth in prominence, for a shortlist.
_NAME_COST_WEIGHT, _ROLE_WEIGHT, _SUPPORT_WEIGHT = 3, 3, 4
_MOST_SUPPORT = 15
_KNOWN_BY_ANY_NAME = 60  # in prominence: about that of a city
_SIMILAR_NAMES, _FEW_SIMILAR = 10, 3
_MOST_MERELY_SIMILAR = 3
_NAMES_SEARCHED_FURTHER = 2
_FEWEST_LETTERS, _FEWEST_OTHER_CHARACTERS, _LONGEST_FUZZY_KEY = 4, 2, 80  # of a key for fuzzy search


class CommonName(NamedTuple):
    """All the entries of one very common name, such as "Main Street"."""

    entries: Entries
    match: Matches  # one row
    qualifiers: Qualifiers | None


class NameSearch:
    """The search for one batch of queries. What it passes over may yet be called up by the context."""

    def __init__(self, gazetteer: Gazetteer, queries: Queries) -> None:
        self._gazetteer = gazetteer
        self._queries = queries
        self.common_names: list[CommonName] = []
        self.reserve = Candidates.join([])
        # For each query, whether its first name resembles so few that fuzzy search has seen them all.
        self.is_exhausted = np.zeros(len(queries), bool)

    def find(self) -> Candidates:
        """Each query's most promising candidates."""
        items = self._queries.items
        plain = self.look_up(
            [
                Request(number, position, reading, name.spelling, name.is_generic)
                for number, query in enumerate(items)
                for position, name in enumerate(query.parsed)
                for reading in name.readings
            ]
        )
        plain = with_nested_parts(self._gazetteer, self._queries, plain, self.look_up)
        unsatisfied = [
            Wanted(number, position, name)
            for number in self._unsatisfied(plain)
            for position, name in enumerate(items[number].parsed[:_NAMES_SEARCHED_FURTHER])
        ]
        proper = [wanted for wanted in unsatisfied if not wanted.name.is_generic]
        further = [
            Request(wanted.query, wanted.position, reading)
            for wanted in proper
            for reading in further_readings(wanted.name)
        ]
        is_nominal = self._queries.traits["is_nominal"].tolist()  # a common noun is no misspelt name
        further += self._similar([wanted for wanted in proper if not is_nominal[wanted.query]])
        further += by_words(self._gazetteer, unsatisfied)
        found = without_shadowed(Candidates.join([plain, self.look_up(further)]).distinct(), self._queries)
        weigh_coincidences(found, self._queries)
        is_listed = np.zeros(len(found), bool)
        support = np.minimum(found.matches["local_support"] + found.matches["state_support"], _MOST_SUPPORT)
        promise = (
            prominence(found.entries) - _NAME_COST_WEIGHT * found.name_cost() + _SUPPORT_WEIGHT * support
        )
        is_listed[best_in_groups(found.queries, promise, _SHORTLIST)] = True
        self.reserve = found[~is_listed]
        return found[is_listed]

    def thinned(self, common: CommonName, promise: Floats, most: int) -> Indexes:
        """The most promising bearers of a common name, of those that its query is likely to allow."""
        entries, match = common.entries, common.match[0]
        areas = self._queries.items[match["query"]].areas
        if areas:
            promise = promise + _IN_LIMITS * within_all(areas, entries)
        if match["is_core"]:
            promise = promise + _OF_THE_KIND * (SENSE_FIT[match["sense"], entries["kind"]] != Fit.WRONG)
        for qualifier in match["qualifiers"].tolist():
            if common.qualifiers and qualifier != NO_QUALIFIER:
                promise = promise + _BY_QUALIFIER * common.qualifiers.attraction(entries, qualifier)
        contenders = (promise >= np.partition(promise, -most)[-most]).nonzero()[0]
        return np.asarray(contenders[np.argsort(-promise[contenders], kind="stable")[:most]])

    def look_up(self, requests: list[Request]) -> Candidates:
        if not requests:
            return Candidates.join([])
        slots = {key: slot for slot, key in enumerate(dict.fromkeys([r.reading.key for r in requests]))}
        entries, counts = self._gazetteer.entries(list(slots))
        sizes = dict(zip(slots, counts.tolist(), strict=True))
        hits = sorted((r for r in requests if sizes[r.reading.key]), key=lambda request: request.query)
        if not hits:
            return Candidates.join([])
        named = {
            key: n for n, key in enumerate(dict.fromkeys(k for hit in hits for k in hit.reading.qualifiers))
        }
        qualifiers = Qualifiers(self._gazetteer, list(named)) if named else None
        matches = matches_of(hits, named)
        hit_slots = np.array([slots[hit.reading.key] for hit in hits], np.int64)
        starts, counts = starts_of(counts)[hit_slots], counts[hit_slots]

        kept = np.where(counts > _COMMON, _COMMON // 2, counts)
        rows, firsts = ranges(starts, kept), starts_of(kept)
        for hit in (counts > _COMMON).nonzero()[0].tolist():
            common = CommonName(
                entries[starts[hit] : starts[hit] + counts[hit]], matches[hit : hit + 1], qualifiers
            )
            promise = prominence(common.entries) - _ROLE_WEIGHT * common.entries["role"]
            best = self.thinned(common, promise, kept[hit])
            rows[firsts[hit] : firsts[hit] + kept[hit]] = starts[hit] + best
            self.common_names.append(common)
        found = Candidates(take(entries, rows), take(matches, np.arange(len(hits)).repeat(kept)))
        return admit(found, self._queries, qualifiers)

    def _unsatisfied(self, found: Candidates) -> list[int]:
        """The queries for which no plain reading found a fitting place under a name that it is known by."""
        entries, traits = found.entries, self._queries.traits[found.queries]
        kind, wanted_class = entries["kind"], traits["place_class"]
        is_good = among(entries["role"], USUAL_ROLES) | (prominence(entries) > _KNOWN_BY_ANY_NAME)
        is_good &= (wanted_class == 0) | (wanted_class == CLASS_OF_KIND[kind])
        is_good &= ~IS_NAMED_AFTER[kind] | (SENSE_FIT[found.matches["sense"], kind] == Fit.NAMED)
        # A far village called Harbour Green is no reason to overlook the user's Harbour Green Park.
        is_misfit = SENSE_FIT[found.matches["sense"], kind] == Fit.WRONG
        is_good &= ~(is_misfit & self._queries.has_own_layers & has_trait(entries, Trait.WORLD))
        is_good &= (found.matches["verdicts"] >= 0).all(axis=1) & (found.matches["cut"] != Cut.STREET)
        is_unsatisfied = np.ones(len(self._queries), bool)
        is_unsatisfied[found.queries[is_good]] = False
        numbers: list[int] = is_unsatisfied.nonzero()[0].tolist()
        return numbers

    def _similar(self, names: Sequence[Wanted]) -> Iterator[Request]:
        asked = [(wanted, reading) for wanted in names if (reading := _fuzzy_reading(wanted.name))]
        if not asked:
            return
        local = {reading.key for _, reading in asked if _is_local(reading.key)}
        similar = self._gazetteer.similar_names([reading.key for _, reading in asked], _SIMILAR_NAMES, local)
        for (wanted, reading), keys in zip(asked, similar, strict=True):
            near = [found for key in keys if (found := compare(reading, key))]
            if wanted.position == 0 and reading is wanted.name.head:
                self.is_exhausted[wanted.query] = len(near) < _FEW_SIMILAR
            for near_reading in _worth_ranking(near):
                yield Request(wanted.query, wanted.position, near_reading)


def _worth_ranking(near: list[Reading]) -> list[Reading]:
    """A name that is merely similar seldom wins, and all but never over one that is a typo away."""
    closer = [found for found in near if found.form != Form.SIMILAR]
    if len(closer) == len(near) or any(found.form == Form.MISSPELT for found in closer):
        return closer
    return closer + [found for found in near if found.form == Form.SIMILAR][:_MOST_MERELY_SIMILAR]


def _fuzzy_reading(name: ParsedName) -> Reading | None:
    """The reading to search with: the core where places of its kind are mapped without their generic word."""
    head = name.head
    if (
        head is None
        or not (_FEWEST_LETTERS if head.key.isascii() else _FEWEST_OTHER_CHARACTERS)
        <= len(head.key)
        <= _LONGEST_FUZZY_KEY
    ):
        return None
    if head.sense and (
        Kind.STATION in head.sense.kinds or head.sense.kinds <= DIVISIONS - QUARTERS - {Kind.LOCALITY}
    ):
        cores = (
            r for r in name.readings if r.is_core and r.cut == head.cut and len(r.key) >= _FEWEST_LETTERS
        )
        return next(cores, head)
    return head


def _is_local(key: str) -> bool:
    """Whether a near miss in the world is not worth the search: a facility's, or one in unspaced script."""
    sense = split_generic(key)[1]
    return bool(is_unspaced(key) or (sense and sense.kinds.isdisjoint(LOCATIONS)))
