"""Whether a house or a street is where the rest of its cell says."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, among, joined, ranges, starts_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Entries
from geolinker.kinds import ROADS
from geolinker.linking.addresses.sites import CONFIRMED, DOUBTED, NEARBY, UNCONFIRMED
from geolinker.linking.areas import Area, within_all
from geolinker.linking.geometry import between, positions
from geolinker.linking.qualifiers import Qualifiers, Verdict
from geolinker.linking.splits import KnownParts
from geolinker.names.cells import Words, key_of
from geolinker.names.indexing import CODE_ROLES

Verdicts = npt.NDArray[np.int8]

MOST_JUDGED = 60  # of the streets of one name, or the houses of one address
_DECISIVE = 1000.0


class Setting(NamedTuple):
    """What a query says of its position, apart from its words."""

    areas: tuple[Area, ...] = ()
    hint: Entries | None = None

    @property
    def is_given(self) -> bool:
        return bool(self.areas) or self.hint is not None


class Whereabouts:
    """The places that the pieces of a batch of cells name."""

    def __init__(self, gazetteer: Gazetteer, pieces: Collection[Words]) -> None:
        parts = KnownParts(gazetteer, pieces)
        splits = {piece: parts.splits(piece, parts.areas) for piece in pieces}
        self._known = {piece for piece in pieces if splits[piece]}
        self._keys = {piece: ways[0] if ways else (key_of(piece),) for piece, ways in splits.items()}
        keys = dict.fromkeys(key for split in self._keys.values() for key in split)
        self._slots = {key: slot for slot, key in enumerate(keys)}
        self._qualifiers = Qualifiers(gazetteer, list(keys))

    def is_known(self, piece: Words) -> bool:
        """Whether it names only areas."""
        return piece in self._known

    def keys(self, pieces: Iterable[Words]) -> list[str]:
        return [key for piece in pieces for key in self._keys[piece]]

    def likeliest(self, entries: Entries, keys: Sequence[str], setting: Setting) -> Indexes:
        """Of very many entries, those that deserve to be judged."""
        if len(entries) <= MOST_JUDGED:
            return np.arange(len(entries))
        promise = _DECISIVE * within_all(setting.areas, entries)
        for key in keys:
            promise += self._qualifiers.attraction(entries, self._slots[key])
        if setting.hint is not None:
            promise += 1 / (1 + between(positions(entries), positions(setting.hint)))
        return np.sort(np.argsort(-promise, kind="stable")[:MOST_JUDGED])

    def judge(self, asked: Sequence[tuple[Entries, Sequence[str]]]) -> list[Verdicts]:
        """For each group, the worst Verdict on each entry by any of its keys. With none, INSIDE."""
        counts = np.array([len(entries) for entries, _ in asked], np.int64)
        groups = np.array([group for group, (_, keys) in enumerate(asked) for _ in keys], np.int64)
        slots = np.array([self._slots[key] for _, keys in asked for key in keys], np.int64)
        rows = ranges(starts_of(counts)[groups], counts[groups])
        entries = joined([entries for entries, _ in asked], ENTRY)
        worst = np.full(len(entries), Verdict.INSIDE, np.int8)
        np.minimum.at(worst, rows, self._qualifiers.judge(entries[rows], slots.repeat(counts[groups])))
        return [
            worst[start : start + count]
            for start, count in zip(starts_of(counts).tolist(), counts.tolist(), strict=True)
        ]


def are_elsewhere(gazetteer: Gazetteer, claims: Sequence[tuple[Entries, Sequence[Words]]]) -> list[bool]:
    """Whether each street lies outside a country, state or city that the pieces beside it name."""
    around = Whereabouts(gazetteer, {piece for _, pieces in claims for piece in pieces})
    asked = [(street, around.keys(filter(around.is_known, pieces))) for street, pieces in claims]
    return [bool((verdicts == Verdict.ELSEWHERE).any()) for verdicts in around.judge(asked)]


def certainty_of(verdict: int, *, is_placed: bool) -> float:
    """`is_placed` is whether the query says anything of where it is. 0 is for a site that it rules out."""
    if verdict == Verdict.INSIDE:
        return CONFIRMED if is_placed else UNCONFIRMED
    return NEARBY if verdict == Verdict.NEAR else DOUBTED if verdict == Verdict.UNKNOWN else 0


def streets_called(gazetteer: Gazetteer, keys: Iterable[str], *, by_core: bool = False) -> dict[str, Entries]:
    """The streets of each key that has any. `by_core` lets "Davie" be Davie Street."""
    distinct = list(set(keys))
    entries, counts = gazetteer.entries(distinct)
    is_street = among(entries["kind"], ROADS) & ~among(entries["role"], CODE_ROLES)
    found = {}
    for key, start, count in zip(distinct, starts_of(counts).tolist(), counts.tolist(), strict=True):
        streets = entries[start : start + count][is_street[start : start + count]]
        whole = streets[streets["generic"] == 0]
        if len(whole) or (by_core and len(streets)):
            found[key] = whole if len(whole) else streets
    return found
