"""The candidates of a batch of queries, as two parallel arrays."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np
import numpy.typing as npt
from msgspec import Struct

from geolinker.arrays import Floats, Indexes, Mask, among, is_first, joined, lengths_of, take
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.linking.fields import INNER_QUALIFIER, OUTER_QUALIFIER
from geolinker.linking.qualifiers import NO_QUALIFIER, Verdict
from geolinker.linking.standing import log_interest
from geolinker.names.characters import is_unspaced
from geolinker.names.indexing import Role
from geolinker.names.readings import (
    PART_CUTS,
    Cut,
    Form,
    Reading,
)

# How an entry was found. Most fields are those of the Reading.
MATCH = np.dtype(
    [
        ("query", "i8"),
        ("qualifiers", "i8", (2,)),  # the smallest and the largest, as positions in a Qualifiers
        ("coverage", "f4"),
        ("similarity", "f4"),
        ("nearness", "f4"),  # for a candidate found from another cluster: how near that is in the text
        ("rarity", "f4"),
        ("spelling", "u2"),
        ("length", "u2"),
        ("name", "u1"),  # which of the query's names
        ("form", "u1"),
        ("cut", "u1"),
        ("sense", "u1"),
        ("edits", "u1"),
        ("is_core", "?"),
        ("is_unspaced", "?"),
        ("is_generic", "?"),
        ("verdicts", "i1", (2,)),
        # These are filled in later, by coincidence.py and parts.py.
        ("prior", "f4"),
        ("odds", "f4"),
        ("local_support", "f4"),
        ("state_support", "f4"),
        ("country_support", "f4"),
        ("part_fit", "i1"),
        ("visits_since", "u1"),
        ("host_mentions", "u1"),
        ("is_revisited", "?"),
        ("is_peer", "?"),
    ],
    align=True,
)
Matches = npt.NDArray[np.void]
_PLAIN_FORMS = frozenset({Form.EXACT, Form.ALIAS})
_MOST_COUNTED = 99  # letters or edits


def _costs(enum: type[IntEnum], **costs: int) -> Indexes:
    return np.array([costs[member.name] for member in enum])


_FORM_COST = _costs(
    Form, EXACT=0, ALIAS=1, RESPELLED=6, INFLECTED=10, REORDERED=12, DEMONYM=20, MISSPELT=20, TRIMMED=20,
    SHORTENED=30, LENGTHENED=34, WORDS=30, SIMILAR=40, UNNAMED=50,
)  # fmt: skip
_CUT_COST = _costs(
    Cut, NOTHING=0, QUALIFIER=2, FILLER=4, POSTCODE=4, HOUSE=6, OPERATOR=8, END=14, START=22, PART=24,
    MODIFIER=24, NUMBER=24, DIRECTION=28, STREET=30, CONTENTS=36, EVERYTHING=50,
)  # fmt: skip
_ROLE_COST = _costs(
    Role, WITH_OPERATOR=-1, MAIN=0, ENGLISH=0, OFFICIAL=1, TRANSLATION=2, HALF=4, ALTERNATIVE=5, FORMER=6,
    ROMANISED=8, CODE=12, INITIALS=16,
)  # fmt: skip
_GENERIC_COST = 3  # of a generic word that only one side has
_VERDICT_CREDIT = 6
_UNLIKE_COST, _UNCOVERED_COST = 20, 10  # of a name that is wholly so


class Request(Struct, frozen=True, gc=False):
    """One reading of one of a query's names."""

    query: int
    name: int
    reading: Reading
    spelling: int = 0
    is_generic: bool = False


def matches_of(requests: Sequence[Request], qualifiers: Mapping[str, int] = {}) -> Matches:
    """How each request's entries are found. `qualifiers` gives each one's position in a Qualifiers."""
    matches = np.zeros(len(requests), MATCH)
    if not requests:
        return matches
    readings = [request.reading for request in requests]
    for field in ("query", "name", "spelling", "is_generic"):
        matches[field] = _column(requests, field)
    for field in ("form", "cut", "is_core", "coverage", "similarity", "rarity"):
        matches[field] = _column(readings, field)
    keys = [reading.key for reading in readings]
    matches["sense"] = [reading.sense.number if reading.sense else 0 for reading in readings]
    matches["edits"] = np.minimum(_column(readings, "edits"), _MOST_COUNTED)
    matches["length"] = np.minimum(lengths_of(keys), _MOST_COUNTED)
    matches["is_unspaced"] = list(map(is_unspaced, keys))
    matches["qualifiers"], matches["verdicts"] = NO_QUALIFIER, Verdict.UNKNOWN
    slots = matches["qualifiers"]
    for row, reading in enumerate(readings):
        if reading.qualifiers:
            for slot, key in enumerate(reading.qualifiers[:2]):
                slots[row, slot] = qualifiers[key]
    return matches


def _column(records: Sequence[Request] | Sequence[Reading], field: str) -> Floats:
    return np.fromiter(map(attrgetter(field), records), float, len(records))


class Candidates:
    """`matches[i]` says how `entries[i]` was found, and for which query."""

    def __init__(self, entries: Entries, matches: Matches) -> None:
        self.entries = entries
        self.matches = matches

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, chosen: Indexes | Mask) -> Self:
        return type(self)(take(self.entries, chosen), take(self.matches, chosen))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            joined([part.entries for part in parts], ENTRY), joined([part.matches for part in parts], MATCH)
        )

    @property
    def queries(self) -> Indexes:
        return self.matches["query"]

    @cached_property
    def log_interest(self) -> Floats:
        return log_interest(self.entries)

    @property
    def is_part_of(self) -> Mask:
        return among(self.matches["cut"], PART_CUTS)

    @property
    def is_plainly_named(self) -> Mask:
        """Which bear the whole name as it is written, or as a usual word for them."""
        return np.asarray(among(self.matches["form"], _PLAIN_FORMS) & (self.matches["cut"] == Cut.NOTHING))

    def name_cost(self) -> Floats:
        """Roughly how far each name is from its query: enough to draw up a shortlist."""
        entries, matches = self.entries, self.matches
        cost = _FORM_COST[matches["form"]] + _CUT_COST[matches["cut"]] + _ROLE_COST[entries["role"]]
        cost += _GENERIC_COST * (matches["is_core"] | (entries["generic"] > 0))
        verdicts = matches["verdicts"]
        cost -= _VERDICT_CREDIT * (verdicts[:, INNER_QUALIFIER] + verdicts[:, OUTER_QUALIFIER])
        unlike, uncovered = 1 - matches["similarity"], 1 - matches["coverage"]
        return np.asarray(cost + _UNLIKE_COST * unlike + _UNCOVERED_COST * uncovered)

    def distinct(self) -> Self:
        """Each place once for each query and tag, by its closest name. Sorted by query."""
        keys = self.entries["place"], self.is_part_of, self.queries
        order = np.lexsort((self.name_cost(), *keys))
        return self[order[np.any([is_first(key[order]) for key in keys], axis=0)]]
