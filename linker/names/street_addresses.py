"""The ways to read a cell as a house on a street, or as a crossing. A gazetteer tells which is real."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from geolinker.kinds import LOCATIONS
from geolinker.names import rules
from geolinker.names.addresses import HAS_DIGIT, is_street
from geolinker.names.cells import WORD_LISTS, Words, any_of, key_of, listed, plain_pieces
from geolinker.names.characters import lower
from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.house_numbers import WIDEST_RANGE, number_key, value_of
from geolinker.names.offsets import is_compass_point, without_sides
from geolinker.names.postcodes import split_postcode
from geolinker.names.spellings import BRACKETED
from geolinker.names.vocabulary import ADDRESS_UNITS, QUADRANTS

_MOST_WORDS = 24  # in a whole address
_LONGEST_STREET = 7  # in words
_LONGEST_NUMBER = 3
_FLAT = any_of({*ADDRESS_UNITS, *listed("flats")} - {*listed("before_number"), *listed("after_number"), "fl"})
_NO_PART_OF_IT = re.compile(
    rf"\b(?:{_FLAT} (?:[a-z]?\d{{1,4}}[a-z]?|[a-z])|fl \d\d?|\d+(?:st|nd|rd|th) (?:floor|fl)"
    rf"|(?<!^)\d\d?(?:e|er|eme|o|a)? {any_of(set(listed('floors')) - {'fl'})}$"
    rf"|{any_of(listed('before_number'))}(?= \d)|(?<=\d ){any_of(listed('after_number'))})\b"
)
_NUMBERED_FLAT = re.compile(r"# ?\w+")
_UNSPACED_NUMBER = re.compile(r"(?<=[^\W\d]{4})(?=\d)|(?<=\b[nsew])(?=\d+(?:st|nd|rd|th)\b)")
_BEGINS_NUMBER = re.compile(r"\d{1,6}(?!st$|nd$|rd$|th$)[^\W\d]{0,3}")
_CONTINUES_NUMBER = re.compile(rf"\d{{1,5}}[^\W\d]?|[^\W\d]\d{{0,2}}|{any_of(listed('number_suffixes'))}")
_MEETS = re.compile(rf" {any_of(listed('meets'))} ")
_CORNER = re.compile(rf"^(?:(?:at|on) )?(?:the )?(?:[ns][ew] )?{any_of(listed('corner'))} ")
_SIGN_OF_MEETING = re.compile(r"[&@+×]|(?<!\d)/")
_FINAL_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\W*$")
_SLASHED_ABBREVIATION = re.compile(r"\bc/(?!o\b)")
_STREET_WORDS = {
    fold(short): list(map(fold, rules.split_list(words)))
    for short, words in WORD_LISTS["street_words"].items()
}
_SIDES = ("north", "east", "south", "west")
_SIDES_AND_QUADRANTS = QUADRANTS.union(_SIDES)
_IS_ON = re.compile(r" (?:on|at|off) ")


class Address(NamedTuple):
    street: str  # its key
    numbers: tuple[str, ...]  # the keys that the house may have, the most literal first
    postcode: str
    before: tuple[Words, ...]  # the cell's other pieces, which may name a town or a building
    after: tuple[Words, ...]

    @property
    def value(self) -> int:
        return next(filter(None, map(value_of, self.numbers)), 0)


class Crossing(NamedTuple):
    streets: tuple[str, str]  # their keys
    places: tuple[Words, ...]  # the cell's other pieces


def read_addresses(name: str) -> list[Address]:
    """The likelier readings come first."""
    pieces = _address_pieces(name)
    if sum(map(len, pieces)) > _MOST_WORDS:
        return []
    addresses: list[Address] = []
    for at, words in enumerate(pieces):
        for start, end in _numbers_in(words):
            if end - start == len(words):  # "Calle Mayor, 5" or "5, rue Grimaldi"
                addresses += _beside_lone_number(pieces, at)
                continue
            for street, numbers, before, after in _streets_beside(words, start, end):
                addresses.append(
                    _address(street, numbers, [*pieces[:at], before], [after, *pieces[at + 1 :]])
                )
    return [
        reading
        for address in addresses
        for reading in (address, *(address._replace(street=key) for key in _respellings(address.street)))
    ]


def read_crossings(name: str) -> list[Crossing]:
    pieces = plain_pieces(_SIGN_OF_MEETING.sub(" and ", name))
    crossings = []
    for at, piece in enumerate(pieces):
        piece = _CORNER.sub("", piece)
        for meeting in _MEETS.finditer(piece) if piece.count(" ") < _MOST_WORDS else ():
            first, rest = tuple(piece[: meeting.start()].split()), tuple(piece[meeting.end() :].split())
            others = [tuple(other.split()) for other in (*pieces[at + 1 :], *pieces[:at])]
            for length in range(min(len(rest), _LONGEST_STREET), 0, -1):
                streets = key_of(first), key_of(rest[:length])
                if length == len(rest) or is_street(streets[1]):
                    crossings.append(Crossing(streets, _places([rest[length:], *others])[1]))
    return crossings


def with_sides(street: str) -> list[str]:
    """At a corner, people leave the "East" out of East Hastings Street."""
    return [street, *(f"{side} {street}" for side in _SIDES), *_respellings(street)]


def may_be_a_crossing(name: str) -> bool:
    return bool(_SIGN_OF_MEETING.search(name) or _MEETS.search(name.lower()))


def holders_of(name: str) -> list[str]:
    """What a cell says its address is in or on, the likeliest first. For an address that is unknown."""
    pieces = plain_pieces(BRACKETED.sub(" ", lower(name)))
    if not pieces or sum(piece.count(" ") + 1 for piece in pieces) > _MOST_WORDS:
        return []
    if len(pieces) == len(("postcode", "area")) and not split_postcode(pieces[0])[1]:
        return []
    for crossing in read_crossings(name) if may_be_a_crossing(name) else ():
        if crossing.places and all(map(is_street, crossing.streets)):
            return [", ".join(" ".join(words) for words in without_compass_point(crossing.places))]
    *before, last = _IS_ON.split(pieces[0])
    streets = [", ".join([last, *pieces[1:]])] if before and is_street(key_of((last,))) else []
    if not (streets or HAS_DIGIT.search(name)):
        return []
    towns = [
        ", ".join(" ".join(words) for words in without_compass_point(address.after))
        for address in read_addresses(name)
        if is_street(address.street)
    ]
    later = [split_postcode(piece) for piece in pieces[1:]]
    if HAS_DIGIT.search(split_postcode(pieces[0])[1]) or _BEGINS_NUMBER.match(pieces[0]) or len(later) > 1:
        rest = [
            words
            for _, words in later
            if words and not (HAS_DIGIT.search(words) or _NO_PART_OF_IT.match(words))
        ]
        towns.insert(0 if len(rest) > 1 else len(towns), ", ".join(rest))
    return streets or list(dict.fromkeys(filter(None, towns)))


def site_of(name: str) -> str:
    """The park, building or street that a cell names after its place, with what follows it, if any."""
    pieces = plain_pieces(name)[1:]
    core, sense = split_generic(key_of((pieces[0],))) if pieces else ("", None)
    return ", ".join(pieces) if core and sense and not sense.kinds <= LOCATIONS else ""


def town_of_postcode(name: str) -> str:
    """The rest of a cell that has a postcode and no other number, or else nothing. A year is none."""
    pieces = [split_postcode(piece) for piece in plain_pieces(name)]
    rest = ", ".join(words for _, words in pieces if words)
    has_postcode = any(postcode for postcode, _ in pieces) and not _FINAL_YEAR.search(name)
    return rest.title() if has_postcode and not HAS_DIGIT.search(rest) else ""


def without_compass_point(pieces: tuple[Words, ...]) -> list[Words]:
    """The "SW" of "Olive Street SW" belongs to the street."""
    if pieces and len(pieces[0][0]) <= len("sw") and is_compass_point(pieces[0][0]):
        pieces = (pieces[0][1:], *pieces[1:])
    return list(filter(None, pieces))


def _respellings(street: str) -> list[str]:
    """The other keys that a map may have for a street: "Av. Mayo" and "Georgia St W" have some."""
    first, _, rest = street.partition(" ")
    if rest and first in _STREET_WORDS:
        return [f"{word} {rest}" for word in _STREET_WORDS[first]]
    if first in _SIDES_AND_QUADRANTS and is_street(rest):
        return [f"{rest} {first}"]
    rest, _, last = street.rpartition(" ")
    return [f"{last} {rest}"] if last in _SIDES_AND_QUADRANTS and is_street(rest) else []


def _address_pieces(name: str) -> list[Words]:
    """Without the flat or the floor."""
    lowered = _SLASHED_ABBREVIATION.sub("c ", without_sides(lower(name)))
    if "#" in lowered and _BEGINS_NUMBER.search(_NUMBERED_FLAT.sub("", lowered).partition(",")[0] or lowered):
        lowered = _NUMBERED_FLAT.sub(" ", lowered)
    pieces = (_NO_PART_OF_IT.sub("", _UNSPACED_NUMBER.sub(" ", piece)) for piece in plain_pieces(lowered))
    return [words for piece in pieces if (words := tuple(piece.split()))]


def _numbers_in(words: Words) -> Iterator[tuple[int, int]]:
    """Where each run of words that may be a house number starts and ends."""
    for start, word in enumerate(words):
        if word[0].isdigit() and _BEGINS_NUMBER.fullmatch(word):
            end = start + 1
            while end < min(len(words), start + _LONGEST_NUMBER) and _CONTINUES_NUMBER.fullmatch(words[end]):
                end += 1
            yield start, end


def _streets_beside(words: Words, start: int, end: int) -> Iterator[tuple[Words, list[str], Words, Words]]:
    """Each street, with the keys of the number and the words before and after the two."""
    for stop in range(end, start, -1):  # "Landstrasse 5 a"
        if stop == end or len(words[stop]) >= len("9490"):
            number = words[start:stop]
            numbers = [number_key(" ".join(number))]
            if len(number) > 1 and number[1].isdigit() and len(number[1]) < len("9490"):
                numbers.append(number[0])  # "5/3" is a door of number 5
            elif len(number) == _LONGEST_NUMBER and number[1].isalpha():
                numbers += [number[0] + number[1], number[0]]  # "5 A 12" is a flat on staircase A
            for first in range(max(start - _LONGEST_STREET, 0), start):
                yield words[first:start], numbers, words[:first], words[stop:]
    for stop in range(start + 1, end + 1):  # "800 E 8th Avenue", before "800E 8th Avenue"
        number = words[start:stop]
        numbers = [number_key(" ".join(number))]
        if len(number) > 1 and number[0].isdigit() and number[1].isdigit():
            is_flat = abs(int(number[1]) - int(number[0])) > WIDEST_RANGE
            numbers.append(number_key(" ".join(number[1:])) if is_flat else number[0])
        for last in range(min(len(words), stop + _LONGEST_STREET), stop, -1):
            yield words[stop:last], numbers, words[:start], words[last:]


def _beside_lone_number(pieces: Sequence[Words], at: int) -> Iterator[Address]:
    numbers = [number_key(" ".join(pieces[at]))]
    if at > 0:
        yield _address(pieces[at - 1], numbers, pieces[: at - 1], pieces[at + 1 :])
    if at + 1 < len(pieces):
        yield _address(pieces[at + 1], numbers, pieces[:at], pieces[at + 2 :])


def _address(street: Words, numbers: list[str], before: Sequence[Words], after: Sequence[Words]) -> Address:
    (early, places_before), (late, places_after) = _places(before), _places(after)
    return Address(key_of(street), tuple(numbers), late or early, places_before, places_after)


def _places(pieces: Sequence[Words]) -> tuple[str, tuple[Words, ...]]:
    """The postcode among some pieces, and what is left of them."""
    postcode, places = "", []
    for piece in filter(None, pieces):
        found, rest = split_postcode(" ".join(piece))
        postcode = postcode or found
        if rest:
            places.append(tuple(rest.split()))
    return postcode, tuple(places)
