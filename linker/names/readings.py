"""The ways to read a query: each is a key to look up, with a note of what was changed to get it."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from geolinker.names.folding import compact
from geolinker.names.generics import Sense, split_generic
from geolinker.names.spellings import respelled
from geolinker.names.vocabulary import ARTICLES, DEMONYM_ENDINGS, aliases

_PLURAL_OF_PEOPLE = re.compile(r"...[^a]s$")  # "the Americas" are not several of America


class Form(IntEnum):
    """How the key differs from the words of the query."""

    EXACT = 0
    RESPELLED = 1  # "ue" for "ü", another script, one of two languages
    ALIAS = 2  # "French", "W.Va."
    INFLECTED = 3  # with or without an article or a final s
    DEMONYM = 4  # "Bostonian"
    REORDERED = 5
    MISSPELT = 6
    TRIMMED = 7  # the name has a town or an owner as well: "Helsinki Senate Square", "Port Hercule de Monaco"
    SHORTENED = 8  # the query is any other part of the name
    LENGTHENED = 9  # the name is a part of the query
    SIMILAR = 10
    UNNAMED = 11  # found by position and kind alone
    WORDS = 12  # its telling words, or their meanings, are among the name's


class Cut(IntEnum):
    """Which words of the query were left out."""

    NOTHING = 0
    FILLER = 1  # "Greater" Boston
    QUALIFIER = 2  # Paris", Texas"
    POSTCODE = 3  # "9490" Vaduz
    OPERATOR = 4  # "JR北陸線"越前花堂駅
    START = 5  # "兵庫県"淡路島
    END = 6  # Paris "Texas"
    PART = 7  # X Airport "Terminal 2"
    CONTENTS = 8  # 阿蘇ファームランド"元気の森"
    MODIFIER = 9  # "central" Wellington
    DIRECTION = 10  # "North" London
    NUMBER = 11  # Städtle "5", which may be an address
    HOUSE = 12  # "10" Downing Street
    STREET = 13  # "10 Downing Street," London
    EVERYTHING = 14  # "its garden": the place just named


# The same words as the name's, and the forms that change or leave out some of them.
CLOSE_FORMS = frozenset(
    {Form.EXACT, Form.RESPELLED, Form.ALIAS, Form.INFLECTED, Form.DEMONYM, Form.REORDERED}
)
LOOSE_FORMS = frozenset(Form) - CLOSE_FORMS
# What was left out was no part of the name.
WHOLE_NAME_CUTS = frozenset({Cut.NOTHING, Cut.FILLER, Cut.QUALIFIER})
# The key is only a piece of the name that was written.
PIECE_CUTS = frozenset(Cut) - WHOLE_NAME_CUTS - {Cut.POSTCODE, Cut.OPERATOR, Cut.EVERYTHING}
# The place found contains the referent.
PART_CUTS = (PIECE_CUTS - {Cut.START, Cut.END}) | {Cut.EVERYTHING}


class Reading(Struct, frozen=True, gc=False):
    key: str
    form: Form = Form.EXACT
    cut: Cut = Cut.NOTHING
    sense: Sense | None = None  # of the generic word in or beside the key
    is_core: bool = False  # whether that word was taken off the key
    qualifiers: tuple[str, ...] = ()  # keys of places that should contain this one, or be near it
    coverage: float = 1.0  # the share of the query's characters that the key stands for
    edits: int = 0
    similarity: float = 1.0
    rarity: float = 0.0  # of the words that it shares with the name, where it was found by words


def with_core(
    key: str,
    form: Form = Form.EXACT,
    cut: Cut = Cut.NOTHING,
    qualifiers: tuple[str, ...] = (),
    coverage: float = 1.0,
) -> list[Reading]:
    """The reading of a key, and of the key without its generic word."""
    core, sense = split_generic(key)
    whole = Reading(key, form, cut, sense, qualifiers=qualifiers, coverage=coverage)
    return [whole, replace(whole, key=core, is_core=True)] if sense and core else [whole]


def plain_readings(key: str, cut: Cut = Cut.NOTHING, qualifiers: tuple[str, ...] = ()) -> list[Reading]:
    """The readings that take a key at its word: as it is, without its generic word, and as an alias."""
    readings = with_core(key, Form.EXACT, cut, qualifiers)
    word = compact(key)
    meanings = aliases().get(word) or (aliases().get(word[:-1]) if _PLURAL_OF_PEOPLE.search(word) else None)
    if meanings:
        readings += [Reading(name, Form.ALIAS, cut, sense, qualifiers=qualifiers) for name, sense in meanings]
    return readings


def loose_readings(reading: Reading) -> Iterator[Reading]:
    """The readings that change a few letters by a rule of some language."""
    key = reading.key
    first, _, rest = key.partition(" ")
    variants = {respelled(key): Form.RESPELLED, rest if first in ARTICLES else "": Form.INFLECTED}
    if key.isascii() and len(key) > 3:
        variants[key[:-1] if key.endswith("s") else f"{key}s"] = Form.INFLECTED
        yield from (replace(reading, key=name, form=Form.DEMONYM) for name in _homes(key.removesuffix("s")))
    for variant, form in variants.items():
        if variant not in (key, ""):
            yield from with_core(variant, form, reading.cut, reading.qualifiers)


def _homes(demonym: str) -> Iterator[str]:
    for ending, own_endings in DEMONYM_ENDINGS.items():
        if demonym.endswith(ending) and len(demonym) >= len(ending) + 4:
            yield from (demonym.removesuffix(ending) + own for own in own_endings)
            return
