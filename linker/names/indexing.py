"""The keys under which a place is indexed."""

import re
import zlib
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Indexes, among
from geolinker.kinds import LINES, SETTLEMENTS, Kind, kinds
from geolinker.names import rules
from geolinker.names.characters import lower
from geolinker.names.folding import fold, fold_lowered
from geolinker.names.generics import CONNECTORS, VAGUE_KINDS, split_generic
from geolinker.names.spellings import halves, respelled, romanised, spelled_out

# Raise it with any change that gives a place other keys, since stored gazetteers then need indexing again.
RULES_VERSION = 2


class Role(IntEnum):
    """Where a key came from. Of two equal keys of a place, the lower role is kept."""

    MAIN = 0
    ENGLISH = 1
    OFFICIAL = 2
    TRANSLATION = 3
    HALF = 4  # of a bilingual or bracketed name
    ALTERNATIVE = 5
    WITH_OPERATOR = 6
    FORMER = 7
    ROMANISED = 8
    CODE = 9
    INITIALS = 10


DERIVED_ROLES = frozenset({Role.ROMANISED, Role.CODE, Role.INITIALS})  # nobody gave the place these names
CODE_ROLES = frozenset({Role.CODE, Role.INITIALS})
USUAL_ROLES = frozenset({Role.MAIN, Role.ENGLISH, Role.OFFICIAL, Role.TRANSLATION, Role.HALF})


def indirectness(roles: npt.NDArray[np.uint8], generics: npt.NDArray[np.uint8]) -> Indexes:
    """`_rank` for arrays: of two equal keys of a place, the less indirect is kept."""
    criteria = among(roles, DERIVED_ROLES), generics > 0, roles, generics
    return np.asarray(np.ravel_multi_index(criteria, (2, 2, BYTE_VALUES, BYTE_VALUES)))


class IndexName(NamedTuple):
    key: str
    role: int
    generic: int  # the number of the sense of the generic word that was cut off, or 0 for a whole name
    spelling: int  # `spelling_hash` of the name before folding


_ROLES = {
    "name": Role.MAIN,
    "alias": Role.OFFICIAL,
    "official_name": Role.OFFICIAL,
    "short_name": Role.OFFICIAL,
    "int_name": Role.ENGLISH,
    "nat_name": Role.OFFICIAL,
    "reg_name": Role.ALTERNATIVE,
    "loc_name": Role.ALTERNATIVE,
    "alt_name": Role.ALTERNATIVE,
    "long_name": Role.ALTERNATIVE,
    "full_name": Role.ALTERNATIVE,
    "nickname": Role.ALTERNATIVE,
    "old_name": Role.FORMER,
}
_NAME_KEY = re.compile(rf"({'|'.join(_ROLES)})(?:_\d+)?(?::([a-z]{{2,3}}(?:[-_][\w-]+)?|\d{{4}}[-\d]*))?")
_CODE_KEYS = frozenset({"iata", "icao", "ISO3166-1", "ISO3166-1:alpha2", "ISO3166-1:alpha3", "ISO3166-2"})
_KINDS_KNOWN_BY_REF = frozenset({Kind.STATE, Kind.HIGHWAY, Kind.STREET})
_ROUTES = (LINES - kinds("river street")) | kinds("stop sign")
_KINDS_WITH_LOCATOR = SETTLEMENTS | kinds("hamlet suburb")
_KINDS_WITH_OPERATOR = frozenset({Kind.STATION, Kind.RAILWAY})
_KINDS_WITH_INITIALS = frozenset({Kind.UNIVERSITY, Kind.MUSEUM, Kind.HOSPITAL, Kind.CITY})
_SHORT_OPERATORS = {name: short for short, name in rules.grouped("operators")}
_LOCATOR = re.compile(rf"(?<=\w\w\w) (?:{'|'.join(map(fold, rules.listed('locators')))}) ")
_HONOURS = rules.split_list(rules.read_data(rules.DATA / "words.toml")["honours"])
_HONOUR = re.compile(rf"(?:{'|'.join(_HONOURS)}) (?=\w{{4}})")
_ROMAJI_KEYS = ("name:ja-Latn", "name:ja_rm")
_KEYS_TO_ROMANISE = ("name", "name:ja-Hira", "name:ja_kana")
_SPELLING_HASHES = 2**16  # an entry has two bytes for one
_LONGEST_NAME = 255  # OpenStreetMap's own limit


@lru_cache(maxsize=8192)
def _role_of(tag: str) -> int | None:
    match = _NAME_KEY.fullmatch(tag)
    if not match:
        return None
    if match[1] == "name" and match[2]:
        return (
            Role.ENGLISH if match[2] == "en" else Role.FORMER if match[2][0].isdigit() else Role.TRANSLATION
        )
    return _ROLES[match[1]]


def is_name_key(tag: str) -> bool:
    """Whether a tag holds names, as `name:fi` does and `name:prefix` does not."""
    return _role_of(tag) is not None


def spelling_hash(lowered: str) -> int:
    """Tells apart, most of the time, names that differ only in what folding removes."""
    return zlib.crc32(lowered.encode(errors="replace")) % _SPELLING_HASHES


def index_names(tags: Mapping[str, str], kind: Kind) -> list[IndexName]:
    """Each distinct key of a place with these tags, once."""
    names: dict[str, int] = {}
    for tag, value in tags.items():
        role = _role_of(tag)
        if role is not None:
            for name in value.split(";"):
                if role < names.get(name, len(Role)) and len(name) <= _LONGEST_NAME:
                    names[name] = role
    keys = _Keys(kind)
    for name, role in names.items():
        keys.add_name(name, role)
        for half in halves(name, is_route=kind in _ROUTES):
            keys.add_name(half, max(role, Role.HALF))
    if not keys.has_latin:
        for tag in _KEYS_TO_ROMANISE:
            if tag in tags and (key := romanised(tags[tag][:_LONGEST_NAME])):
                keys.add(key, Role.ROMANISED, 0)
    keys.add_short_forms(tags.get("name", ""))
    for key, role in _derived_keys(tags, kind):
        keys.add(key, role, 0)
    return list(keys.found.values())


class _Keys:
    """Collects a place's keys, keeping the most direct source of each."""

    __slots__ = ("found", "has_latin", "kind")

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.found: dict[str, IndexName] = {}
        self.has_latin = False

    def add_name(self, name: str, role: int) -> None:
        lowered = lower(name).strip()
        key = fold_lowered(lowered)
        self.add(key, role, spelling_hash(lowered))
        if key.isascii():
            self.has_latin = True
            if role in USUAL_ROLES and not lowered.isascii() and (long_form := spelled_out(lowered)):
                self.add(long_form, role, 0)

    def add_short_forms(self, name: str) -> None:
        if self.kind in _KINDS_WITH_LOCATOR and not name.isalpha():
            for key in short_forms(fold(name)):
                self.add(key, Role.OFFICIAL, spelling_hash(key))

    def add(self, key: str, role: int, spelling: int) -> None:
        if not key:
            return
        self._keep(key, role, 0, spelling)
        core, sense = split_generic(key)
        kind = self.kind
        # "Oak Park" the town is not a park called Oak.
        if sense and core and (kind in sense.kinds or kind in sense.loose_kinds or kind in VAGUE_KINDS):
            self._keep(core, role, sense.number, spelling)

    def _keep(self, key: str, role: int, generic: int, spelling: int) -> None:
        same_name = key.replace(" ", "")
        known = self.found.get(same_name)
        if known is None or (_rank(role, generic), key, spelling) < (
            _rank(known.role, known.generic),
            known.key,
            known.spelling,
        ):
            self.found[same_name] = IndexName(key, role, generic, spelling)


def _rank(role: int, generic: int) -> tuple[bool, bool, int, int]:
    return role in DERIVED_ROLES, generic > 0, role, generic


def _derived_keys(tags: Mapping[str, str], kind: Kind) -> Iterator[tuple[str, int]]:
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
        words = [word for word in fold(tags.get("name", "")).split() if word not in CONNECTORS]
        if len(words) >= (2 if kind == Kind.CITY else 3):
            yield "".join(word[0] for word in words), Role.INITIALS


def short_forms(town: str) -> Iterator[str]:
    """Of a town's key: "newcastle" of "newcastle upon tyne", and "ischl" of "bad ischl"."""
    if locator := _LOCATOR.search(town):
        yield town[: locator.start()]
    if honour := _HONOUR.match(town):
        yield town[honour.end() :]


def _code_keys(codes: str) -> Iterator[tuple[str, int]]:
    for code in map(fold, codes.split(";")):
        if len(code) > 1 and not code.isdigit():
            yield code, Role.CODE
