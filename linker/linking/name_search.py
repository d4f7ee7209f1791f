"""Find candidates by name: the plain readings first, and the costly ones only where those are not enough."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Entries, prominence
from geolinker.linking.areas import within_all
from geolinker.linking.candidates import MATCH, Candidates, Matches, Request, match_row, take
from geolinker.linking.kind_fit import CLASS_OF_KIND, IS_NAMED_AFTER, SENSE_FIT, Fit
from geolinker.linking.qualifiers import Qualifiers
from geolinker.linking.queries import Queries
from geolinker.linking.ragged import Floats, ranges, starts_of
from geolinker.names.comparison import compare
from geolinker.names.indexing import Role
from geolinker.names.parsing import ParsedName, further_readings
from geolinker.names.readings import Cut, Reading

_CROWD = 20  # a key with more entries than this is thinned, by prominence now and by position later
_SIMILAR_NAMES = 10
_NAMES_SEARCHED_FURTHER = 2
_LONGEST_FUZZY_KEY = 80


class Crowd(NamedTuple):
    """All the entries of one very common name, such as "Main Street"."""

    entries: Entries
    match: Matches  # one row
    qualifiers: Qualifiers | None


class NameSearch:
    """The search for one batch of queries."""

    def __init__(self, gazetteer: Gazetteer, queries: Queries) -> None:
        self._gazetteer = gazetteer
        self._queries = queries
        self.crowds: list[Crowd] = []

    def find(self) -> Candidates:
        items = self._queries.items
        plain = self._look_up(
            [
                Request(number, position, reading, name.spelling, name.is_generic)
                for number, query in enumerate(items)
                for position, name in enumerate(query.parsed)
                for reading in name.readings
            ]
        )
        unsatisfied = [
            (number, position, name)
            for number in self._unsatisfied(plain)
            for position, name in enumerate(items[number].parsed[:_NAMES_SEARCHED_FURTHER])
            if not name.is_generic
        ]
        further = [
            Request(number, position, reading)
            for number, position, name in unsatisfied
            for reading in further_readings(name)
        ]
        further += self._similar(unsatisfied)
        return Candidates.join([plain, self._look_up(further)]).shortlist()

    def best_of(self, crowd: Crowd, promise: Floats, most: int) -> Candidates:
        """The most promising admissible members of a crowd."""
        order = np.argsort(-promise, kind="stable")
        # Without a qualifier or a limit, the first few are nearly always enough.
        is_narrowed = (
            crowd.match["qualifiers"].max() >= 0 or self._queries.items[crowd.match["query"][0]].areas
        )
        for chosen in (order,) if is_narrowed or len(order) <= 4 * most else (order[: 4 * most], order):
            found = self.admit(
                Candidates(take(crowd.entries, chosen), crowd.match.repeat(len(chosen))), crowd.qualifiers
            )
            if len(found) >= most:
                break
        return found[np.argsort(-found.matches["verdicts"].sum(axis=1), kind="stable")[:most]]

    def admit(self, found: Candidates, qualifiers: Qualifiers | None = None) -> Candidates:
        """Those of the candidates, which are in the order of their queries, that rules and limits allow."""
        if qualifiers:
            for slot in range(2):
                found.matches["verdicts"][:, slot] = qualifiers.judge(
                    found.entries, found.matches["qualifiers"][:, slot]
                )
        allowed = found.admissible()
        by_areas: dict[int, list[int]] = {}
        items = self._queries.items
        for number in np.unique(found.queries).tolist():
            if items[number].areas:
                by_areas.setdefault(id(items[number].areas), []).append(number)
        for numbers in by_areas.values():
            starts = found.queries.searchsorted(numbers)
            rows = ranges(starts, found.queries.searchsorted(numbers, "right") - starts)
            allowed[rows] &= within_all(items[numbers[0]].areas, take(found.entries, rows))
        return found[allowed]

    def _look_up(self, requests: list[Request]) -> Candidates:
        slots = {key: slot for slot, key in enumerate(dict.fromkeys([r.reading.key for r in requests]))}
        entries, counts = self._gazetteer.entries(list(slots))
        sizes = dict(zip(slots, counts.tolist(), strict=True))
        hits = sorted((r for r in requests if sizes[r.reading.key]), key=lambda request: request.query)
        named = {
            key: n for n, key in enumerate(dict.fromkeys(k for hit in hits for k in hit.reading.qualifiers))
        }
        qualifiers = Qualifiers(self._gazetteer, list(named)) if named else None
        matches = np.array(
            [
                match_row(hit, sizes[hit.reading.key], [named[k] for k in hit.reading.qualifiers])
                for hit in hits
            ],
            MATCH,
        )
        hit_slots = np.array([slots[hit.reading.key] for hit in hits], np.int64)
        starts, counts = starts_of(counts)[hit_slots], counts[hit_slots]

        is_crowd = counts > _CROWD
        few = np.where(is_crowd, 0, counts)
        rows = np.arange(len(hits)).repeat(few)
        parts = [self.admit(Candidates(take(entries, ranges(starts, few)), take(matches, rows)), qualifiers)]
        for row in is_crowd.nonzero()[0].tolist():
            crowd = Crowd(
                entries[starts[row] : starts[row] + counts[row]], matches[row : row + 1], qualifiers
            )
            promise = prominence(crowd.entries) - 3 * crowd.entries["role"]
            parts.append(best := self.best_of(crowd, promise, _CROWD - 4))
            if len(best) == _CROWD - 4:
                self.crowds.append(crowd)
        return Candidates.join(parts)

    def _unsatisfied(self, found: Candidates) -> list[int]:
        """The queries for which no plain reading found a fitting place under a name that it is known by."""
        entries, traits = found.entries, self._queries.traits[found.queries]
        kind, wanted_class = entries["kind"], traits["place_class"]
        is_good = (entries["role"] <= Role.HALF) | (prominence(entries) > 60)
        is_good &= (wanted_class == 0) | (wanted_class == CLASS_OF_KIND[kind])
        is_good &= ~IS_NAMED_AFTER[kind] | (SENSE_FIT[found.matches["sense"], kind] == Fit.NAMED)
        is_good &= (found.matches["verdicts"] >= 0).all(axis=1) & (found.matches["cut"] != Cut.STREET)
        is_unsatisfied = np.ones(len(self._queries), bool)
        is_unsatisfied[found.queries[is_good]] = False
        numbers: list[int] = is_unsatisfied.nonzero()[0].tolist()
        return numbers

    def _similar(self, names: Sequence[tuple[int, int, ParsedName]]) -> Iterator[Request]:
        asked = [(number, position, r) for number, position, name in names if (r := _fuzzy_reading(name))]
        similar = self._gazetteer.similar_names([reading.key for _, _, reading in asked], _SIMILAR_NAMES)
        for (number, position, reading), keys in zip(asked, similar, strict=True):
            for key in keys:
                if near_reading := compare(reading, key):
                    yield Request(number, position, near_reading)


def _fuzzy_reading(name: ParsedName) -> Reading | None:
    """The reading to search with: the core where places of its kind are mapped without their generic word."""
    head = name.head
    if head is None or not (4 if head.key.isascii() else 2) <= len(head.key) <= _LONGEST_FUZZY_KEY:
        return None
    if head.sense and (Kind.STATION in head.sense.kinds or max(head.sense.kinds) <= Kind.HAMLET):
        cores = (r for r in name.readings if r.is_core and r.cut == head.cut and len(r.key) >= 4)
        return next(cores, head)
    return head
