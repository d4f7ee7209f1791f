"""What the gazetteer says of some words: whether they name a place, of what kind, and how well known."""

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Trait
from geolinker.names.folding import fold
from geolinker.names.indexing import Role

_REMEMBERED = 50_000  # names

key_of = lru_cache(_REMEMBERED)(fold)


class Renown(IntEnum):
    """How likely it is that words which equal a place's name do mean the place."""

    NONE = 0
    BUSINESS = 1  # shops are named after anything
    MINOR = 2
    NOTED = 3
    FAMOUS = 4


class Known(NamedTuple):
    renown: Renown
    kinds: frozenset[Kind]  # of the most renowned places of that name


_BUSINESSES = (
    Kind.SHOP,
    Kind.RESTAURANT,
    Kind.HOTEL,
    Kind.OFFICE,
    Kind.SIGN,
    Kind.OTHER_FACILITY,
    Kind.MONUMENT,
)
_NOTED = (*range(Kind.COUNTY, Kind.VILLAGE + 1), Kind.SUBURB)
_FAMOUS = (Kind.CONTINENT, Kind.COUNTRY, Kind.STATE, Kind.SEA)
_RENOWN_OF_KIND = np.full(256, Renown.MINOR)
_RENOWN_OF_KIND[list(_BUSINESSES)] = Renown.BUSINESS
_RENOWN_OF_KIND[list(_NOTED)] = Renown.NOTED
_RENOWN_OF_KIND[list(_FAMOUS)] = Renown.FAMOUS
_LARGE_POPULATION = 47  # 50,000 people, on the scale of ENTRY["population"]
_MANY_LANGUAGES = 8


class Evidence:
    """A gazetteer's answers, remembered until its data changes. Threads may share it."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._memory: tuple[str, dict[str, Known | None]] = ("", {})

    def look_up(self, names: Iterable[str]) -> dict[str, Known]:
        """Leaves out the names that no place has."""
        keys = {name: key for name in names if (key := key_of(name))}
        with self._gazetteer.snapshot():
            generation, answers = self._memory
            if generation != self._gazetteer.generation or len(answers) > _REMEMBERED:
                generation, answers = self._memory = self._gazetteer.generation, {}
            if new := list(set(keys.values()).difference(answers)):
                answers.update(zip(new, _weigh(self._gazetteer, new), strict=True))
        return {name: known for name, key in keys.items() if (known := answers[key])}


def _weigh(gazetteer: Gazetteer, keys: list[str]) -> list[Known | None]:
    entries, counts = gazetteer.entries(keys)
    if not len(entries):
        return [None] * len(keys)
    kinds = entries["kind"]
    renown = _RENOWN_OF_KIND[kinds]
    renown[(entries["flags"] & int(Trait.WIKI | Trait.OWN) > 0) & (renown < Renown.NOTED)] = Renown.NOTED
    is_large = (entries["population"] >= _LARGE_POPULATION) | (entries["languages"] >= _MANY_LANGUAGES)
    renown[is_large & (renown == Renown.NOTED)] = Renown.FAMOUS
    renown[(entries["role"] > Role.HALF) & (renown > Renown.MINOR)] -= 1
    # "Central" is not yet Central Station, as 奈良 is 奈良市; and any few letters are some place's code.
    renown[((entries["generic"] > 0) & (kinds > Kind.VILLAGE)) | (entries["role"] > Role.FORMER)] = (
        Renown.NONE
    )
    owners = np.repeat(np.arange(len(keys)), counts)
    best = np.zeros(len(keys), int)
    np.maximum.at(best, owners, renown)
    leading = (renown == best[owners]) & (renown > Renown.NONE)
    found: dict[int, set[Kind]] = {}
    for owner, kind in set(zip(owners[leading].tolist(), kinds[leading].tolist(), strict=True)):
        found.setdefault(owner, set()).add(Kind(kind))
    return [Known(Renown(best[n]), frozenset(found[n])) if n in found else None for n in range(len(keys))]
