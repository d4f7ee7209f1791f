"""The keys under which places are indexed, worked out for many places at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from geolinker.arrays import (
    BYTE_VALUES,
    Indexes,
    Mask,
    among,
    is_first,
    lengths_of,
    objects,
    owners_of,
    run_starts,
)
from geolinker.kinds import LINES, SETTLEMENTS, Kind, kinds
from geolinker.names import rules
from geolinker.names.characters import lower
from geolinker.names.columns import Objects, TagTable, Texts, numbered
from geolinker.names.folding import fold, fold_all
from geolinker.names.generics import CONNECTORS, SENSES, VAGUE_KINDS, split_generic
from geolinker.names.indexing import (
    USUAL_ROLES,
    Role,
    indirectness,
    role_of,
    short_forms,
    spelling_hashes,
)
from geolinker.names.spellings import (
    CAN_BE_SPELLED_OUT,
    halves,
    may_have_halves,
    respelled,
    romanised,
    spelled_out,
)

_CODE_KEYS = frozenset({"iata", "icao", "ISO3166-1", "ISO3166-1:alpha2", "ISO3166-1:alpha3", "ISO3166-2"})
_KINDS_KNOWN_BY_REF = frozenset({Kind.STATE, Kind.HIGHWAY, Kind.STREET})
_ROUTES = (LINES - kinds("river street")) | kinds("stop sign")
_KINDS_WITH_LOCATOR = SETTLEMENTS | kinds("hamlet suburb")
_KINDS_WITH_OPERATOR = frozenset({Kind.STATION, Kind.RAILWAY})
_KINDS_WITH_INITIALS = frozenset({Kind.UNIVERSITY, Kind.MUSEUM, Kind.HOSPITAL, Kind.CITY})
_SHORT_OPERATORS = {name: short for short, name in rules.grouped("operators")}
_ROMAJI_KEYS = ("name:ja-Latn", "name:ja_rm")
_KEYS_TO_ROMANISE = ("name", "name:ja-Hira", "name:ja_kana")
_LONGEST_NAME = 255  # OpenStreetMap's own limit
_NO_ROLE = len(Role)


class IndexName(NamedTuple):
    key: str
    role: int
    generic: int  # the number of the sense of the generic word that was cut off, or 0 for a whole name
    spelling: int  # `spelling_hash` of the name before folding


class Keys(NamedTuple):
    """IndexNames as parallel arrays. An *owner* is the position of a place."""

    owners: Indexes
    texts: Objects
    roles: npt.NDArray[np.uint8]
    generics: npt.NDArray[np.uint8]
    spellings: npt.NDArray[np.uint16]

    @classmethod
    def whole(cls, owners: Any, texts: Sequence[str] | Objects, roles: Any, spellings: Any = 0) -> Self:
        """One role or spelling may stand for all."""
        size = len(texts)
        return cls(
            np.asarray(owners, np.int64),
            texts if isinstance(texts, np.ndarray) else objects(texts),
            np.full(size, roles, np.uint8),
            np.zeros(size, np.uint8),
            np.full(size, spellings, np.uint16),
        )

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Indexes | Mask | slice) -> Self:
        columns: Iterable[Any] = self
        return type(self)(*(column[rows] for column in columns))

    def followed_by(self, more: Self, rows: Indexes) -> Self:
        """With each of `more` put after one of these rows."""
        order = np.r_[np.arange(len(self.owners)), rows].argsort(kind="stable")
        return self.join([self, more]).take(order)

    def of(self, owner: int) -> list[IndexName]:
        _, *columns = self.take(slice(*self.owners.searchsorted([owner, owner + 1])))
        return list(map(IndexName, *(column.tolist() for column in columns)))


def index_keys(tags: TagTable, its_kinds: npt.NDArray[np.uint8]) -> Keys:
    """Each distinct key of each place, once, place by place."""
    names = _Names(tags, its_kinds)
    keys = names.keys()
    has_latin = np.zeros(len(its_kinds), bool)
    has_latin[keys.owners[_are(str.isascii, keys.texts)]] = True
    keys = Keys.join(
        [
            keys,
            *_romanised(tags, ~has_latin, names),
            _short_forms(tags, among(its_kinds, _KINDS_WITH_LOCATOR), names),
            _derived(tags, its_kinds, names),
        ]
    )
    return _most_direct(_with_cores(keys.take(_are(bool, keys.texts)), its_kinds))


def _are(test: Any, texts: Objects) -> Mask:
    return np.fromiter(map(test, texts.tolist()), bool, len(texts))


class _Names:
    """The names that tags give, with their halves. Each distinct one is folded once."""

    def __init__(self, tags: TagTable, its_kinds: npt.NDArray[np.uint8]) -> None:
        names = _stated(tags)
        distinct, which = numbered(names.texts.tolist())
        # Of a name that a place has twice, the first stays, with the lowest role.
        pairs = names.owners * len(distinct) + which
        order = pairs.argsort(kind="stable")
        starts = run_starts(pairs[order])
        names.roles[order[starts]] = np.minimum.reduceat(names.roles[order], starts)
        firsts = np.sort(order[starts])
        names, which = names.take(firsts), which[firsts]

        rows = np.flatnonzero(may_have_halves(Texts(distinct))[which])
        found = list(map(halves, names.texts[rows], among(its_kinds, _ROUTES)[names.owners[rows]]))
        rows, texts = rows.repeat(lengths_of(found)), list(chain.from_iterable(found))
        more = Keys.whole(names.owners[rows], texts, np.maximum(names.roles[rows], Role.HALF))
        self._names = names.followed_by(more, rows)
        self._which = np.insert(which, rows + 1, len(distinct) + np.arange(len(texts)))
        distinct += texts
        self._lowered = list(map(str.strip, map(lower, distinct)))
        self._letters = Texts(self._lowered)
        self._folded = objects(fold_all(self._lowered, self._letters))
        # Further keys are made of a place's own name above all.
        own = self._which[self._names.roles == Role.MAIN]
        self._key_of = dict(zip(objects(distinct)[own].tolist(), self._folded[own].tolist(), strict=True))

    def fold(self, name: str) -> str:
        return self._key_of.get(name) or fold(name)

    def keys(self) -> Keys:
        spellings = spelling_hashes(self._lowered)
        keys = self._names._replace(texts=self._folded[self._which], spellings=spellings[self._which])
        rows = np.flatnonzero(
            self._letters.has(CAN_BE_SPELLED_OUT)[self._which] & among(keys.roles, USUAL_ROLES)
        )
        rows = rows[_are(str.isascii, keys.texts[rows])]
        long_forms = [spelled_out(self._lowered[name]) or "" for name in self._which[rows].tolist()]
        return keys.followed_by(Keys.whole(keys.owners[rows], long_forms, keys.roles[rows]), rows)


def _stated(tags: TagTable) -> Keys:
    """Each item of each tag that holds names, as it is written."""
    roles = tags.by_key(lambda key: _NO_ROLE if (role := role_of(key)) is None else role, np.uint8)
    rows = np.flatnonzero(roles != _NO_ROLE)
    values = tags.values[rows].tolist()
    rows = rows.repeat(np.fromiter(map(str.count, values, repeat(";")), np.int64, len(values)) + 1)
    items = ";".join([*values, ""]).split(";")[:-1]
    return Keys.whole(tags.owners[rows], items, roles[rows]).take(lengths_of(items) <= _LONGEST_NAME)


def _chosen(tags: TagTable, key: str, is_chosen: Mask) -> tuple[Indexes, Objects]:
    owners, values = tags.column(key)
    return owners[is_chosen[owners]], values[is_chosen[owners]]


def _romanised(tags: TagTable, is_chosen: Mask, names: _Names) -> Iterator[Keys]:
    for key in _KEYS_TO_ROMANISE:
        owners, values = _chosen(tags, key, is_chosen)
        cut = [value[:_LONGEST_NAME] for value in values.tolist()]
        yield Keys.whole(owners, [romanised(name, names.fold(name)) or "" for name in cut], Role.ROMANISED)


def _short_forms(tags: TagTable, is_chosen: Mask, names: _Names) -> Keys:
    owners, towns = _chosen(tags, "name", is_chosen)
    rows = np.flatnonzero(~_are(str.isalpha, towns))
    found = [list(short_forms(names.fold(town))) for town in towns[rows].tolist()]
    keys = list(chain.from_iterable(found))
    return Keys.whole(owners[rows].repeat(lengths_of(found)), keys, Role.OFFICIAL, spelling_hashes(keys))


def _derived(tags: TagTable, its_kinds: npt.NDArray[np.uint8], names: _Names) -> Keys:
    owners = np.flatnonzero(
        tags.has(*_ROMAJI_KEYS, *_CODE_KEYS)
        | (among(its_kinds, _KINDS_KNOWN_BY_REF) & tags.has("ref"))
        | among(its_kinds, _KINDS_WITH_OPERATOR | _KINDS_WITH_INITIALS)
    )
    found = [
        list(_derived_keys(tags.places[owner], kind, names))
        for owner, kind in zip(owners.tolist(), its_kinds[owners].tolist(), strict=True)
    ]
    flat = list(chain.from_iterable(found))
    return Keys.whole(owners.repeat(lengths_of(found)), [key for key, _ in flat], [role for _, role in flat])


def _derived_keys(tags: Mapping[str, str], kind: int, names: _Names) -> Iterator[tuple[str, int]]:
    for tag in _ROMAJI_KEYS:
        if tag in tags:
            yield respelled(fold(tags[tag])), Role.TRANSLATION
    for tag in _CODE_KEYS.intersection(tags):
        yield from _code_keys(tags[tag].rpartition("-")[2])
    if kind in _KINDS_KNOWN_BY_REF and "ref" in tags:
        yield from _code_keys(tags["ref"])
    if kind in _KINDS_WITH_OPERATOR and "name" in tags:
        for operator in f"{tags.get('operator', '')};{tags.get('network', '')}".split(";"):
            for prefix in {operator, _SHORT_OPERATORS.get(operator, "")} - {""}:
                if not tags["name"].startswith(prefix):
                    yield fold(f"{prefix} {tags['name']}"), Role.WITH_OPERATOR
    if kind in _KINDS_WITH_INITIALS:
        words = [word for word in names.fold(tags.get("name", "")).split() if word not in CONNECTORS]
        if len(words) >= (2 if kind == Kind.CITY else 3):
            yield "".join(word[0] for word in words), Role.INITIALS


def _code_keys(codes: str) -> Iterator[tuple[str, int]]:
    for code in map(fold, codes.split(";")):
        if len(code) > 1 and not code.isdigit():
            yield code, Role.CODE


def _fitting_kinds() -> Mask:
    """By the number of a generic word's sense and by kind: whether such a place may do without the word."""
    fits = np.zeros((BYTE_VALUES, BYTE_VALUES), bool)
    for sense in SENSES.values():
        fits[sense.number, list(sense.kinds | sense.loose_kinds | VAGUE_KINDS)] = True
    return fits


_WORD_FITS = _fitting_kinds()


def _with_cores(keys: Keys, its_kinds: npt.NDArray[np.uint8]) -> Keys:
    """Each key without its generic word too. But "Oak Park" the town is not a park called Oak."""
    split = list(map(split_generic, keys.texts.tolist()))
    senses = np.array([sense.number if sense and core else 0 for core, sense in split], np.uint8)
    rows = np.flatnonzero(_WORD_FITS[senses, its_kinds[keys.owners]])
    cores = objects([split[row][0] for row in rows.tolist()])
    return keys.followed_by(keys.take(rows)._replace(texts=cores, generics=senses[rows]), rows)


def bare_texts(keys: Keys) -> list[str]:
    """Without their spaces."""
    return "\n".join([*keys.texts.tolist(), ""]).replace(" ", "").split("\n")[:-1]


def _most_direct(keys: Keys) -> Keys:
    """Of a place's keys that are the same name, the most direct takes the position of the first."""
    keys = keys.take(keys.owners.argsort(kind="stable"))
    # One number for each name of each place. With hashes of 64 bits, two such pairs all but never share one.
    names = np.fromiter(map(hash, bare_texts(keys)), np.int64, len(keys.owners)) + keys.owners
    order = names.argsort()
    is_repeat = ~is_first(names[order])
    rivals = np.sort(order[is_repeat | np.roll(is_repeat, -1)])
    theirs, names = keys.take(rivals), names[rivals]
    texts, which = numbered(theirs.texts.tolist())
    alphabetical = np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[which]
    ranked = np.lexsort((theirs.spellings, alphabetical, indirectness(theirs.roles, theirs.generics), names))
    starts = run_starts(names[ranked])
    rows = np.arange(len(keys.owners))
    rows[rivals] = -1
    rows[np.minimum.reduceat(rivals[ranked], starts)] = rivals[ranked[starts]]
    return keys.take(rows[rows >= 0])


def mains_and_cores(keys: Keys) -> tuple[Keys, Keys]:
    """For each place with keys, that of its main name, and that of the same without its generic word."""
    starts = run_starts(keys.owners)
    places = owners_of(np.diff(starts, append=len(keys.owners)))

    def with_firsts(rows: Indexes, is_chosen: Mask) -> Indexes:
        chosen = np.flatnonzero(is_chosen)
        chosen, rows = chosen[is_first(places[chosen])], rows.copy()
        rows[places[chosen]] = chosen
        return rows

    is_main = keys.roles == Role.MAIN
    mains = with_firsts(with_firsts(np.full(len(starts), -1), is_main), is_main & (keys.generics == 0))
    for place in np.flatnonzero(mains < 0).tolist():
        own = keys.of(keys.owners[starts[place]])
        mains[place] = starts[place] + own.index(min(own, key=lambda key: (key.role, key.generic, key)))
    return keys.take(mains), keys.take(with_firsts(mains, is_main & (keys.generics > 0)))
