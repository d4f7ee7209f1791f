"""The candidates of a batch of queries, and the rules that no ranking may overrule."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.records import ENTRY, Entries, Trait
from geolinker.linking.kind_fit import (
    HAS_PARTS,
    IS_CONTAINER,
    IS_DIVISION,
    IS_LOC,
    IS_NAMED_AFTER,
    IS_STREET,
    SENSE_FIT,
    Fit,
)
from geolinker.linking.qualifiers import NO_QUALIFIER, Verdict
from geolinker.linking.ragged import Floats, Indexes, Mask, is_first
from geolinker.names.characters import UNSPACED
from geolinker.names.indexing import Role
from geolinker.names.readings import Cut, Form, Reading

_WORLD_FAMOUS = 57  # half a million people, on the scale of an entry's population

# How an entry was found. Most fields are those of the Reading.
MATCH = np.dtype(
    [
        ("query", "i8"),
        ("qualifiers", "i8", (2,)),  # the smallest and the largest, as positions in a Qualifiers
        ("coverage", "f4"),
        ("similarity", "f4"),
        ("nearness", "f4"),  # for a candidate found from another cluster: how near that is in the text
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
    ],
    align=True,
)
Matches = npt.NDArray[np.void]

_FORM_COST = np.array([0, 6, 1, 10, 20, 12, 20, 20, 30, 34, 40, 50])
_CUT_COST = np.array([0, 4, 2, 4, 8, 22, 14, 24, 36, 24, 28, 24, 6, 30, 50])
_ROLE_COST = np.array([0, 0, 1, 2, 4, 5, -1, 6, 8, 12, 16])


class Request(NamedTuple):
    """One reading of one of a query's names."""

    query: int
    name: int
    reading: Reading
    spelling: int = 0
    is_generic: bool = False


def match_row(request: Request, qualifiers: Sequence[int] = (), nearness: float = 0) -> tuple[object, ...]:
    """A row for an array of MATCH."""
    query, name, reading, spelling, is_generic = request
    key = reading.key
    is_unspaced = not key.isascii() and UNSPACED.search(key) is not None
    return (
        query, (*qualifiers, NO_QUALIFIER, NO_QUALIFIER)[:2], reading.coverage, reading.similarity,
        nearness, spelling, min(len(key), 99), name, reading.form, reading.cut,
        reading.sense.number if reading.sense else 0, min(reading.edits, 99), reading.is_core,
        is_unspaced, is_generic, (Verdict.UNKNOWN, Verdict.UNKNOWN),
    )  # fmt: skip


def _raw(array: npt.NDArray[np.void]) -> npt.NDArray[np.void]:
    """Records without their fields, which numpy copies many times faster."""
    return array.view(f"V{array.dtype.itemsize}")


def take(array: npt.NDArray[np.void], chosen: Indexes | Mask) -> npt.NDArray[np.void]:
    return _raw(array)[chosen].view(array.dtype)


def joined(arrays: Sequence[npt.NDArray[np.void]], dtype: np.dtype[np.void]) -> npt.NDArray[np.void]:
    return np.concatenate([_raw(array) for array in arrays]).view(dtype) if arrays else np.empty(0, dtype)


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

    @property
    def is_part_of(self) -> Mask:
        return np.asarray(self.matches["cut"] >= Cut.PART)

    def name_cost(self) -> Floats:
        """Roughly how far each name is from its query. It only decides what the ranker gets to see."""
        entries, matches = self.entries, self.matches
        cost = _FORM_COST[matches["form"]] + _CUT_COST[matches["cut"]] + _ROLE_COST[entries["role"]]
        cost += 3 * (matches["is_core"] | (entries["generic"] > 0)) - 6 * matches["verdicts"].sum(axis=1)
        return np.asarray(cost + 20 * (1 - matches["similarity"]) + 10 * (1 - matches["coverage"]))

    def distinct(self) -> Self:
        """Each place once for each query and tag, by its closest name. Sorted by query."""
        groups = self.queries * 2 + self.is_part_of
        order = np.lexsort((self.name_cost(), self.entries["place"], groups))
        return self[order[is_first(groups[order]) | is_first(self.entries["place"][order])]]

    def admissible(self) -> Mask:
        """Which candidates can be the answer at all."""
        return self._kind_agrees() & self._cut_allows() & self._qualifiers_allow()

    def is_named_after(self, fame: npt.NDArray[np.void]) -> Mask:
        """Which are mere namesakes of a famous place, as the restaurant "Canada" and the Canada Line are."""
        entries = self.entries
        is_noted = (
            (entries["flags"] & Trait.WIKI > 0)
            & (entries["generic"] == 0)
            & (self.matches["form"] == Form.EXACT)
        )
        is_famous = (fame["population"] >= _WORLD_FAMOUS) | (fame["kind"] == Kind.COUNTRY)
        is_plain = (
            (self.matches["name"] == 0) & (self.matches["sense"] == 0) & (self.matches["cut"] == Cut.NOTHING)
        )
        return np.asarray(is_famous & is_plain & ~is_noted & ~IS_LOC[entries["kind"]])

    def _kind_agrees(self) -> Mask:
        entries, matches = self.entries, self.matches
        kind, generic, form, is_core = (
            entries["kind"],
            entries["generic"],
            matches["form"],
            matches["is_core"],
        )
        fit = SENSE_FIT[matches["sense"], kind]
        other_word = (generic > 0) & (generic != matches["sense"])
        wrong = (fit == Fit.WRONG) & (is_core | (form == Form.ALIAS))  # "Vaduz station" is not the town
        wrong |= (fit == Fit.WRONG) & other_word & ~IS_LOC[kind]  # "Vaduz Castle" is not Vaduz Castle Hotel
        is_akin = np.where(IS_DIVISION[kind], (fit == Fit.NAMED) | (kind > Kind.COUNTY), fit == Fit.LOOSE)
        wrong |= is_core & other_word & ~is_akin  # Mill Road is not Mill Lane
        wrong |= (fit == Fit.WRONG) & IS_NAMED_AFTER[kind]  # the stop at a temple is not the temple
        wrong |= (form >= Form.REORDERED) & (generic > 0)
        wrong |= (form == Form.DEMONYM) & ~IS_DIVISION[kind]
        is_verbatim = (form == Form.EXACT) & (matches["cut"] <= Cut.QUALIFIER) & ~is_core & (generic == 0)
        wrong |= (entries["role"] >= Role.CODE) & ~is_verbatim
        is_known = (kind <= Kind.VILLAGE) | (entries["flags"] & Trait.WIKI > 0)
        wrong |= matches["is_generic"] & ~(is_verbatim & is_known)
        return np.asarray(~wrong)

    def _cut_allows(self) -> Mask:
        entries, matches = self.entries, self.matches
        kind, cut = entries["kind"], matches["cut"]
        allowed = _KINDS_BY_CUT[cut, kind]
        # A name that merely contains a town's name is not that town.
        verdict = matches["verdicts"][:, 0]
        is_placed = (verdict == Verdict.INSIDE) | ((verdict == Verdict.NEAR) & ~IS_DIVISION[kind])
        allowed &= is_placed | ((cut != Cut.END) & ((cut != Cut.START) | ~IS_LOC[kind]))
        is_stop = (kind == Kind.STATION) | IS_NAMED_AFTER[kind]  # named after a town, and no more that town
        allowed &= (
            ~is_stop
            | (cut <= Cut.OPERATOR)
            | (cut == Cut.EVERYTHING)
            | (SENSE_FIT[matches["sense"], kind] == Fit.NAMED)
        )
        allowed &= (
            (matches["form"] != Form.TRIMMED) | (matches["sense"] > 0) | ((verdict > 0) & (kind < Kind.RIVER))
        )
        allowed &= (cut != Cut.CONTENTS) | (entries["generic"] == 0) | matches["is_core"]
        return np.asarray(allowed)

    def _qualifiers_allow(self) -> Mask:
        return np.asarray((self.matches["verdicts"] != Verdict.ELSEWHERE).all(axis=1))


_KINDS_BY_CUT = np.ones((len(Cut), 256), bool)
_KINDS_BY_CUT[[Cut.MODIFIER, Cut.DIRECTION]] = IS_LOC
_KINDS_BY_CUT[[Cut.POSTCODE, Cut.STREET]] = IS_DIVISION
_KINDS_BY_CUT[Cut.PART] = HAS_PARTS
_KINDS_BY_CUT[[Cut.CONTENTS, Cut.EVERYTHING]] = IS_CONTAINER
_KINDS_BY_CUT[[Cut.NUMBER, Cut.HOUSE]] = IS_STREET
_KINDS_BY_CUT[Cut.HOUSE, [Kind.HAMLET, Kind.SUBURB, Kind.NEIGHBOURHOOD]] = True
