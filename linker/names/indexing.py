"""Which tags hold names, and the role that each gives its keys. index_keys.py makes the keys."""

import re
import zlib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Indexes, among
from geolinker.names import rules
from geolinker.names.columns import checksums
from geolinker.names.folding import fold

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
    """Of two equal keys of a place, the less indirect is kept."""
    criteria = among(roles, DERIVED_ROLES), generics > 0, roles, generics
    return np.asarray(np.ravel_multi_index(criteria, (2, 2, BYTE_VALUES, BYTE_VALUES)))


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
_LOCATOR = re.compile(rf"(?<=\w\w\w) (?:{'|'.join(map(fold, rules.listed('locators')))}) ")
_HONOURS = rules.split_list(rules.read_data(rules.DATA / "words.toml")["honours"])
_HONOUR = re.compile(rf"(?:{'|'.join(_HONOURS)}) (?=\w{{4}})")
_SPELLING_HASHES = 2**16  # an entry has two bytes for one


@lru_cache(maxsize=8192)
def role_of(tag: str) -> int | None:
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
    return role_of(tag) is not None


def spelling_hash(lowered: str) -> int:
    """Tells apart, most of the time, names that differ only in what folding removes."""
    return zlib.crc32(lowered.encode("utf-8", "replace")) % _SPELLING_HASHES


def spelling_hashes(lowered: Sequence[str]) -> npt.NDArray[np.uint16]:
    return (checksums(lowered, "replace") % _SPELLING_HASHES).astype(np.uint16)


def short_forms(town: str) -> Iterator[str]:
    """Of a town's key: "newcastle" of "newcastle upon tyne", and "ischl" of "bad ischl"."""
    if locator := _LOCATOR.search(town):
        yield town[: locator.start()]
    if honour := _HONOUR.match(town):
        yield town[honour.end() :]
