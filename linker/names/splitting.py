"""Read a name that is not in the index as two pieces: a place, and words before or after it."""

from collections.abc import Iterator

from msgspec.structs import replace

from geolinker.kinds import (
    AREAS,
    DIVISIONS,
    kinds,
)
from geolinker.names.addresses import HAS_DIGIT
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact
from geolinker.names.generics import (
    CONNECTORS,
    SENSES,
    Sense,
    sense_of_word,
    split_generic,
    without_connector,
)
from geolinker.names.readings import Cut, Form, Reading, plain_readings, with_core
from geolinker.names.vocabulary import (
    ARTICLES,
    CONTRASTS,
    DIRECTIONS,
    FILLERS,
    MODIFIERS,
    OPERATORS,
    PARTS,
)

_MOST_SPLITS = 24
_ADDRESS_DIVISIONS = DIVISIONS - kinds("neighbourhood locality")
_PART_ENDINGS = [part for part in PARTS if not part.isascii()]
_PART_ENDINGS_BY_LAST = {
    part[-1]: tuple(other for other in _PART_ENDINGS if other[-1] == part[-1]) for part in _PART_ENDINGS
}
_JOINED_CONNECTORS = tuple(sorted((word for word in CONNECTORS if not word.isascii()), key=len, reverse=True))
_SIDE_WORDS = (
    dict.fromkeys(FILLERS, Cut.FILLER)
    | dict.fromkeys(MODIFIERS, Cut.MODIFIER)
    | dict.fromkeys(DIRECTIONS, Cut.DIRECTION)
)


def is_part(key: str) -> bool:
    """Whether the words name a part of a larger place: "the main gate", "Terminal 2", 本堂."""
    if not key.isascii():
        stem = key.rstrip("0123456789 ")
        return stem.endswith(_PART_ENDINGS_BY_LAST.get(stem[-1], ())) or key in PARTS
    words = [word for word in key.split() if len(word) > 1 and word not in ARTICLES and not word[0].isdigit()]
    return bool(words) and (words[-1] in PARTS or " ".join(words[-2:]) in PARTS)


def split_readings(reading: Reading) -> list[Reading]:
    """Readings of each start and each end of the key."""
    readings: list[Reading] = []
    key, outer = reading.key, reading.qualifiers[-1:]
    for start, end in _splits(key):
        share = len(start) / (len(start) + len(end))
        if len(end) > 1:
            readings += (_of_kind(found, reading.sense) for found in _read_end(start, end, outer, 1 - share))
        if len(start) > 1:
            readings += _read_start(start, end, outer, share)
    return readings


def ending_readings(key: str, cut: Cut, qualifiers: tuple[str, ...]) -> list[Reading]:
    """Readings of an unspaced address, which runs from the largest division to the smallest."""
    readings = with_core(key, Form.EXACT, cut, qualifiers)
    division = ""
    for start, end in _splits(key):
        core, sense = split_generic(start[len(division) :])
        if (
            sense
            and core
            and sense.kinds <= _ADDRESS_DIVISIONS
            and len(end) > 1
            and not _is_division_word(end[0])
        ):
            name, division = start[len(division) :], start
            readings += with_core(name, Form.EXACT, Cut.STREET, qualifiers, len(start) / len(key))[:1]
            qualifiers = (name, *qualifiers[-1:])
            readings += with_core(end, Form.EXACT, cut, qualifiers)
    return readings


def _is_division_word(key: str) -> bool:
    """So that 京都府 is not cut after 都."""
    sense = sense_of_word(key)
    return sense is not None and sense.kinds <= _ADDRESS_DIVISIONS


def _of_kind(reading: Reading, sense: Sense | None) -> Reading:
    """The end of "Hotel Sunroute Aomori" can only be a hotel."""
    is_bare = sense and reading.cut == Cut.START and not reading.sense
    return replace(reading, sense=sense, is_core=True) if is_bare else reading


def _splits(key: str) -> Iterator[tuple[str, str]]:
    if key.isascii() or not UNSPACED.search(key):
        words = key.split()
        for at in range(1, min(len(words), _MOST_SPLITS)):
            yield " ".join(words[:at]), " ".join(words[at:])
        return
    for at in range(1, min(len(key), _MOST_SPLITS)):
        inside_word = key[at - 1 : at + 1].isascii() and key[at] != " "
        if not inside_word and key[at - 1] != " ":
            yield key[:at], key[at:].lstrip()


def _read_end(start: str, end: str, outer: tuple[str, ...], coverage: float) -> list[Reading]:
    """The end is the place, and the start says whose it is, where it is, or which part is meant."""
    if sense_of_word(end) or end.partition(" ")[0] in CONNECTORS:
        return []
    before, _, last = start.rpartition(" ")
    if before and last in CONNECTORS:  # "the north of Spain", "the garden of Kinkaku-ji"
        cut = Cut.MODIFIER if before in _SIDE_WORDS else Cut.PART if is_part(before) else None
        return plain_readings(end, cut, outer) if cut else []
    if start in _SIDE_WORDS:
        return plain_readings(end, _SIDE_WORDS[start], outer)
    if start in CONTRASTS or start.isdigit() or len(start) == 1:
        return []
    if _is_operator(start):
        return with_core(end, Form.EXACT, Cut.OPERATOR, outer, coverage)
    return with_core(end, Form.EXACT, Cut.START, (start.removesuffix("の"), *outer), coverage)


def _read_start(start: str, end: str, outer: tuple[str, ...], coverage: float) -> list[Reading]:
    """The start is the place, and the end says where it is, or names something in it."""
    if sense_of_word(start) or start.rpartition(" ")[2] in CONNECTORS:
        return []
    rest = _after_connector(end)
    if rest in _SIDE_WORDS:
        return plain_readings(start, _SIDE_WORDS[rest], outer)
    if start in _SIDE_WORDS:  # "Downtown Vancouver" may be a district of that name, but is no café
        return [
            Reading(
                start,
                cut=Cut.END,
                sense=SENSES["area"],
                is_core=True,
                qualifiers=(rest, *outer),
                coverage=coverage,
            )
        ]
    if is_part(rest):
        owners = {start, start.removesuffix("s")}
        return [
            r for owner in sorted(owners) for r in with_core(owner, Form.EXACT, Cut.PART, outer, coverage)
        ]
    if len(compact(rest)) < 2 or rest in CONTRASTS or HAS_DIGIT.match(rest):
        return []
    readings = with_core(start, Form.EXACT, Cut.CONTENTS, outer, coverage)
    core, sense = split_generic(rest)
    if core and (sense is None or sense.kinds <= AREAS):
        readings += [replace(reading, cut=Cut.END, qualifiers=(rest, *outer)) for reading in readings]
    return readings


def _after_connector(key: str) -> str:
    for connector in _JOINED_CONNECTORS if key.startswith(_JOINED_CONNECTORS) else ():
        if key.startswith(connector) and key != connector:
            return key.removeprefix(connector)
    return without_connector(key.split()) if " " in key else key


def _is_operator(key: str) -> bool:
    if key in OPERATORS:
        return True
    core, sense = split_generic(key)
    return bool(core and sense and sense.name == "railway")
