"""What the gazetteer says of some words: whether they name a place, of what kind, and how well known."""

import threading
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import FIFOCache

from geolinker.arrays import BYTE_VALUES, Indexes, Mask, among, owners_of
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Entries, Point, Trait, has_trait, population_level
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, SETTLEMENTS, Kind, kinds
from geolinker.names.folding import fold
from geolinker.names.indexing import DERIVED_ROLES, USUAL_ROLES, Role

_REMEMBERED = 50_000  # names
_MOST_POINTS = 12  # of one name

key_of = lru_cache(_REMEMBERED)(fold)


class Renown(IntEnum):
    """How likely it is that words which equal a place's name do mean the place. It is a scale."""

    NONE = 0
    BUSINESS = 1  # shops are named after anything
    MINOR = 2
    NOTED = 3
    FAMOUS = 4


class Known(NamedTuple):
    renown: Renown
    kinds: frozenset[Kind]  # of the most renowned places of that name
    local_points: tuple[Point, ...] = ()  # where the user's own extracts and lists have the name
    kinds_with_article: frozenset[Kind] = frozenset()  # of the famous ones that go by "the" and this name


_RENOWN_OF_KIND = np.full(BYTE_VALUES, Renown.MINOR)
_RENOWN_OF_KIND[list(kinds("shop restaurant hotel office sign other_facility monument"))] = Renown.BUSINESS
_RENOWN_OF_KIND[list(SETTLEMENTS | kinds("county suburb"))] = Renown.NOTED
_RENOWN_OF_KIND[list(kinds("continent country state sea"))] = Renown.FAMOUS
_KNOWN_WITHOUT_GENERIC = LARGE_DIVISIONS | SETTLEMENTS
_LARGE_POPULATION = population_level(50_000)
_MANY_LANGUAGES = 12
_WORLD_FAMOUS_LANGUAGES = 40
_KNOWN_BY_ARTICLE = kinds("river sea region island")  # even without their generic word


class Evidence:
    """A gazetteer's answers, remembered until its data changes. Threads may share it."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._answers: FIFOCache[tuple[str, str], Known | None] = FIFOCache(
            _REMEMBERED
        )  # by generation and key
        self._lock = threading.Lock()

    @property
    def has_local_places(self) -> bool:
        """Whether there is more than the built-in world."""
        return self._gazetteer.extent is not None

    def look_up(self, names: Iterable[str]) -> dict[str, Known]:
        """Leaves out the names that no place has."""
        keys = {name: key for name in names if (key := key_of(name))}
        if not keys:
            return {}
        with self._gazetteer.snapshot():
            generation, wanted, remembered = self._gazetteer.generation, set(keys.values()), self._answers
            with self._lock:
                answers = {
                    key: remembered[generation, key] for key in wanted if (generation, key) in remembered
                }
            if new := list(wanted.difference(answers)):
                answers.update(zip(new, _weigh(self._gazetteer, new), strict=True))
                with self._lock:
                    remembered.update(((generation, key), answers[key]) for key in new)
        return {name: known for name, key in keys.items() if (known := answers[key])}


def _weigh(gazetteer: Gazetteer, keys: list[str]) -> list[Known | None]:
    entries, counts = gazetteer.entries(keys)
    if not len(entries):
        return [None] * len(keys)
    renown, owners = _renown(entries), owners_of(counts)
    best = np.zeros(len(keys), int)
    np.maximum.at(best, owners, renown)
    counted = renown != Renown.NONE
    leading = counted & (renown == best[owners])
    found = _kinds_by_owner(entries, owners, leading)
    local = counted & ~has_trait(entries, Trait.WORLD)
    points: dict[int, list[Point]] = {}
    for owner, lat, lon in zip(
        *(a[local].tolist() for a in (owners, entries["lat"], entries["lon"])), strict=True
    ):
        points.setdefault(owner, []).append(Point(lat, lon))
    with_article = _kinds_by_owner(entries, owners, _takes_article(entries))
    return [
        Known(
            renown=Renown(best[n]),
            kinds=frozenset(found.get(n) or with_article[n]),
            local_points=tuple(points.get(n, ())[:_MOST_POINTS]),
            kinds_with_article=frozenset(with_article.get(n, ())),
        )
        if n in found or n in with_article
        else None
        for n in range(len(keys))
    ]


def _kinds_by_owner(entries: Entries, owners: Indexes, chosen: Mask) -> dict[int, set[Kind]]:
    found: dict[int, set[Kind]] = {}
    for owner, kind in set(zip(owners[chosen].tolist(), entries["kind"][chosen].tolist(), strict=True)):
        found.setdefault(owner, set()).add(Kind(kind))
    return found


def _takes_article(entries: Entries) -> Mask:
    is_famous = (entries["languages"] >= _WORLD_FAMOUS_LANGUAGES) & ~among(entries["kind"], DIVISIONS)
    is_named = (entries["generic"] == 0) | among(entries["kind"], _KNOWN_BY_ARTICLE)
    return np.asarray(is_famous & is_named & among(entries["role"], USUAL_ROLES - {Role.TRANSLATION}))


def _renown(entries: Entries) -> Indexes:
    renown: Indexes = _RENOWN_OF_KIND[entries["kind"]]
    is_noted = has_trait(entries, Trait.WIKI | Trait.OWN)
    renown[is_noted] = np.maximum(renown[is_noted], Renown.NOTED)
    is_large = (entries["population"] >= _LARGE_POPULATION) | (entries["languages"] >= _MANY_LANGUAGES)
    renown[is_large & (renown == Renown.NOTED)] = Renown.FAMOUS
    renown[~among(entries["role"], USUAL_ROLES) & (renown > Renown.MINOR)] -= 1
    # "Central" is not yet Central Station, as 奈良 is 奈良市; and any few letters are some place's code.
    is_cut_short = (entries["generic"] > 0) & ~among(entries["kind"], _KNOWN_WITHOUT_GENERIC)
    renown[is_cut_short | among(entries["role"], DERIVED_ROLES)] = Renown.NONE
    return renown
