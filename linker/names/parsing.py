"""Take a name as a user wrote it apart: the place, its qualifiers and any house number."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from geolinker.names import addresses
from geolinker.names.cells import piece_key, plain_pieces
from geolinker.names.characters import lower
from geolinker.names.folding import compact, fold, fold_lowered
from geolinker.names.generics import Sense, sense_of_word, split_generic
from geolinker.names.indexing import spelling_hash
from geolinker.names.offsets import without_sides
from geolinker.names.postcodes import split_postcode, without_postcode
from geolinker.names.readings import Cut, Form, Reading, loose_readings, plain_readings, with_core
from geolinker.names.spellings import BRACKETED, halves, romanised, spelled_out
from geolinker.names.splitting import ending_readings, split_readings
from geolinker.names.vocabulary import ARTICLES, PLACEHOLDERS

LONGEST_NAME = 500

_DASH = re.compile(" [-–—] ")
_COMMA = re.compile(f"[,;、，،\n]|{_DASH.pattern}")
_MAY_BE_QUALIFIED = re.compile(rf"[(\[（【〈]|{_COMMA.pattern}")
_POSSESSIVE = re.compile(r"['’]s\b")
_JAPANESE_POSTCODE = re.compile(r"^\d{3} \d{4} ?")
_HAS_LETTER = re.compile(r"[^\W\d]")


class ParsedName(NamedTuple):
    """`head` reads the place's own name, without qualifiers. It is None where nothing identifies a place."""

    head: Reading | None
    readings: tuple[Reading, ...] = ()
    spelling: int = 0
    sense: Sense | None = None
    is_generic: bool = False  # a generic word and nothing more, such as "Bath" or "the hotel"
    is_address: bool = False


@lru_cache(maxsize=16384)
def parse_name(name: str) -> ParsedName:
    """The name with the readings to try first."""
    lowered = lower(name).strip()
    key = piece_key(lowered) if len(name) <= LONGEST_NAME else ""
    if compact(key) in PLACEHOLDERS or not _HAS_LETTER.search(key):
        return ParsedName(None)
    if sense := _bare_generic(key, lowered):
        # "El Puente" may be a town, which "el puente" is not.
        as_name = Reading(key, sense=sense) if name.split()[-1].istitle() else None
        return ParsedName(as_name, (as_name,) if as_name else (), sense=sense, is_generic=True)

    head, qualifiers = lowered, tuple[str, ...]()
    pieces = _pieces(lowered) if _MAY_BE_QUALIFIED.search(lowered) else []
    if addresses.HAS_DIGIT.search(key):
        as_address, is_certain = _address_readings(_pieces(without_sides(lowered)) or [lowered])
        if is_certain:
            return ParsedName(as_address[0], tuple(as_address), is_address=True)
    else:
        as_address = []

    readings = plain_readings(key)
    first = readings[0]
    if len(pieces) > 1:
        head, qualifiers = pieces[0], _qualifiers(pieces[1:])
        qualified = plain_readings(piece_key(head), Cut.QUALIFIER, qualifiers)
        first, readings = qualified[0], readings + qualified
        if (rest := without_sides(lowered)) != lowered:
            others = _qualifiers(_pieces(rest)[1:])
            if others:  # "Springfield (NE), IL" is not in Nebraska
                readings, first, qualifiers = plain_readings(key), replace(first, qualifiers=others), others
            readings += plain_readings(first.key, Cut.MODIFIER, others)
    if addresses.HAS_DIGIT.search(first.key) and (town := _place_key(head)) not in ("", first.key):
        readings += plain_readings(town, Cut.POSTCODE, qualifiers)
    for variant in _spellings(head, lowered):
        readings += with_core(variant, Form.RESPELLED, first.cut, qualifiers)
    is_generic = sense_of_word(first.key) is not None
    return ParsedName(first, (*readings, *as_address), spelling_hash(head), first.sense, is_generic)


def further_readings(name: ParsedName) -> list[Reading]:
    """The readings to try where the first ones found nothing good."""
    if name.head is None or name.is_generic:
        return []
    if name.is_address:
        return list(loose_readings(name.head))
    readings = [*loose_readings(name.head), *split_readings(name.head)]
    for town in (reading for reading in name.readings if reading.cut == Cut.POSTCODE and not reading.is_core):
        readings += [*loose_readings(town), *split_readings(town)]
    if name.head.qualifiers:  # "Japan, Kyoto"
        readings += with_core(name.head.qualifiers[-1], Form.EXACT, Cut.END, (name.head.key,))
    return readings


def _bare_generic(key: str, lowered: str) -> Sense | None:
    """The sense of "the hotel" or お寺, where an article shows that the word is no name."""
    if lowered.startswith("the ") and (sense := sense_of_word(key)):
        return sense
    first, _, rest = key.partition(" ")
    if rest:
        return sense_of_word(rest) if first in ARTICLES else None
    if key.isascii():
        return None
    return sense_of_word(key) or next((sense_of_word(key[n:]) for n in (2, 1) if key[:n] in ARTICLES), None)


def _pieces(lowered: str) -> list[str]:
    """The name, then what commas and brackets add to it."""
    pieces = [*_COMMA.split(BRACKETED.sub(" ", lowered)), *BRACKETED.findall(lowered)]
    return [piece.strip() for piece in pieces if piece_key(piece.strip())]


@lru_cache(maxsize=4096)
def _place_key(piece: str) -> str:
    """The postcode goes first, or "CO 80202" would be read as a county."""
    if not addresses.HAS_DIGIT.search(piece):
        return piece_key(piece)
    return fold_lowered(without_postcode(" ".join(plain_pieces(piece))))


def _qualifiers(pieces: list[str]) -> tuple[str, ...]:
    """The smallest and the largest of the places that a name is said to be in."""
    places = [
        key
        for key in map(_place_key, pieces)
        if _HAS_LETTER.search(key) and not (key.isascii() and len(key) == 1)
    ]
    return (places[0], places[-1]) if len(places) > 1 else tuple(places)


def _spellings(head: str, whole: str) -> list[str]:
    # After a dash comes a qualifier more often than another language.
    keys = [fold(half) for half in halves(whole) if half.startswith(head) or not _DASH.search(whole)]
    if "'" in head or "’" in head:
        keys.append(fold_lowered(_POSSESSIVE.sub("", head)))
    if not head.isascii():
        keys += [spelled_out(head) or "", romanised(head, piece_key(head)) or ""]
    return [key for key in keys if key]


def _is_only_a_number(key: str) -> bool:
    """A suite on a floor is one, but "FL 33330" is a state with its postcode."""
    return addresses.is_house_number(key) and not (split_postcode(key)[0] and _HAS_LETTER.search(key))


def _address_readings(pieces: list[str]) -> tuple[list[Reading], bool]:
    """Readings of the street and the town, and whether the name can be nothing but an address."""
    keys = list(map(piece_key, pieces))
    if district := addresses.without_block_number(_JAPANESE_POSTCODE.sub("", " ".join(keys))):
        return ending_readings(district, Cut.HOUSE, ()), True
    words = [piece for piece, key in zip(pieces, keys, strict=True) if not _is_only_a_number(key)]
    for position, key in enumerate(map(piece_key, words[:2])):
        split = addresses.split_house_number(key)
        if split is None and len(words) < len(keys) and addresses.is_street(key):
            split = key, ""  # "Calle Mayor, 5, Madrid"
        if split is None or not split_generic(split[0])[0]:
            continue
        street, after = split
        towns = _qualifiers([after, *words[position + 1 :]])
        is_certain = addresses.is_street(street)
        readings = with_core(street, Form.EXACT, Cut.HOUSE if is_certain else Cut.NUMBER, towns)[:1]
        if towns and (is_certain or position == 0):
            readings += plain_readings(towns[0], Cut.STREET, towns[1:])
        return readings, is_certain and position == 0
    return [], False
