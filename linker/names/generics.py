"""Generic words, such as "station" or 駅, which say what kind of place a name means."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from geolinker.kinds import Kind
from geolinker.names import rules
from geolinker.names.folding import compact, fold


class Sense(NamedTuple):
    """What a generic word means. `kinds` are those that it names; `loose_kinds` those that it may cover."""

    number: int
    name: str
    kinds: frozenset[Kind]
    loose_kinds: frozenset[Kind]
    main_kind: Kind  # the first that it names


def _read_senses() -> dict[str, Sense]:
    senses = {}
    for number, (name, kinds) in enumerate(rules.read_data(rules.DATA / "senses.toml").items(), start=1):
        named, loose = (
            frozenset(Kind[k.upper()] for k in part.split()) for part in kinds.partition("|")[::2]
        )
        senses[name] = Sense(number, name, named, loose, Kind[kinds.split()[0].upper()])
    return senses


def _words(table: str) -> dict[str, Sense]:
    return {fold(word): SENSES[sense] for sense, word in rules.grouped(table)}


def _lengths_by_character(words: Iterable[str], position: int) -> dict[str, list[int]]:
    """The lengths of the words that have each character at this position, longest first."""
    index: dict[str, list[int]] = {}
    for length, character in sorted({(len(word), word[position]) for word in words}, reverse=True):
        index.setdefault(character, []).append(length)
    return index


def _longest_by_word(position: int) -> dict[str, int]:
    """How many words the longest separate phrase has that has each word at this position."""
    phrases = sorted(map(str.split, _SEPARATE), key=len)
    return {words[position]: min(len(words), _LONGEST_PHRASE) for words in phrases}


SENSES = _read_senses()
# Kinds that say too little to contradict a generic word.
VAGUE_KINDS = frozenset(
    {Kind.ATTRACTION, Kind.HISTORIC, Kind.BUILDING, Kind.OTHER_FACILITY, Kind.OTHER_AREA, Kind.LANDFORM}
)
_GENITIVES = frozenset(map(fold, rules.listed("genitives")))
CONNECTORS = _GENITIVES | set(map(fold, rules.listed("connectors")))

_SEPARATE = _words("generic")
_SUFFIXES = _words("attached")
_PREFIXES = _words("attached_before")
_ANY = _PREFIXES | _SUFFIXES | _SEPARATE
_LONGEST_PHRASE = 3
_LONGEST_FROM = _longest_by_word(0)
_LONGEST_UP_TO = _longest_by_word(-1)
_SUFFIX_LENGTHS = _lengths_by_character(_SUFFIXES, -1)
_PREFIX_LENGTHS = _lengths_by_character(_PREFIXES, 0)


def sense_of_word(key: str) -> Sense | None:
    """The sense of a key that is a generic word and nothing more."""
    return _ANY.get(key)


@cache
def words_of_sense(sense: Sense) -> list[str]:
    """Those that stand apart from the name, in every language."""
    return [word for word, own in _SEPARATE.items() if own is sense]


def split_generic(key: str) -> tuple[str, Sense | None]:
    """A key without its generic word, and that word's sense. A bare generic word leaves an empty core."""
    if key in _ANY:
        return "", _ANY[key]
    if " " in key:
        words = key.split()
        if words[-1] in _LONGEST_UP_TO:
            for length in range(_LONGEST_UP_TO[words[-1]], 0, -1):
                if sense := _SEPARATE.get(" ".join(words[-length:])):
                    return " ".join(words[:-length]), sense
        if words[0] in _LONGEST_FROM:
            for length in range(_LONGEST_FROM[words[0]], 0, -1):
                if sense := _SEPARATE.get(" ".join(words[:length])):
                    return without_connector(words[length:], _GENITIVES), sense
    return (key, None) if key.isascii() else _split_attached(key)


def without_connector(words: list[str], connectors: frozenset[str] = CONNECTORS) -> str:
    """The words, less a leading "of the"."""
    for length in (2, 1):
        if len(words) > length and " ".join(words[:length]) in connectors:
            return " ".join(words[length:])
    return " ".join(words)


def _split_attached(key: str) -> tuple[str, Sense | None]:
    for length in _PREFIX_LENGTHS.get(key[0], ()):
        if (sense := _PREFIXES.get(key[:length])) and len(compact(key)) > length + 1:
            return key[length:].strip(), sense
    for length in _SUFFIX_LENGTHS.get(key[-1], ()):
        if sense := _SUFFIXES.get(key[-length:]):
            return key[:-length].strip(), sense
    return key, None
