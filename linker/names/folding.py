"""Fold away the differences of spelling that do not make a different name.

A folded name is a *key*. Keys keep one space between words, but two keys that differ only in their spaces are
the same name, so that "Falkenrieder Platz" is "Falkenriederplatz".
"""

import re
from itertools import compress, count, repeat
from operator import contains

import numpy as np

from geolinker.names import rules
from geolinker.names.characters import HAN, UNSPACED, fold_all_characters, fold_characters, lower
from geolinker.names.columns import Texts


def _plain(word: str) -> str:
    return fold_characters(lower(word)).strip()


def _expansions(position: str) -> dict[str, str]:
    return {_plain(short): _plain(long) for long, short in rules.grouped("abbreviations", position)}


_ANYWHERE = _expansions("anywhere")
_BEFORE_NAME = _ANYWHERE | _expansions("before_name")
_AFTER_NAME = _ANYWHERE | _expansions("after_name")
_IN_STREET_NAME = _expansions("in_street_name")
_STREET_WORDS = frozenset(rules.listed("street_words"))
_WORD_ENDINGS = _expansions("word_ending")
_SHORT_ENDING = re.compile(rf"(?<=\w\w\w)({'|'.join(_WORD_ENDINGS)})\b")
_ENDINGS = tuple(_WORD_ENDINGS)
_NEEDS_CARE = frozenset({*_BEFORE_NAME, *_AFTER_NAME, *_IN_STREET_NAME, "the", *"abcdefghijklmnopqrstuvwxyz"})
# "St" before one of these ends a street's name; before any other word it begins a saint's.
_ENDS_NAME = frozenset(
    {"n", "s", "e", "w", "ne", "nw", "se", "sw", "north", "south", "east", "west", "and", "at", "in"}
    | {word for _, word in rules.grouped("generic") if word.isascii() and word.islower()}
)

_PARTICLES = {shape: particle for particle, shapes in rules.table("particles") for shape in shapes}
_PARTICLE = re.compile(f"[{''.join(_PARTICLES)}](?<=[{HAN}].)(?=[{HAN}])")
_DIGITS = {digit: value for digits in rules.listed("numerals") for value, digit in enumerate(digits)}
_NUMERAL = f"[{''.join(_DIGITS)}十]"
_HAS_NUMERAL = re.compile(_NUMERAL)
_COUNTING = re.compile(
    f"(?<=[{''.join(rules.listed('before_number'))}]){_NUMERAL}{{1,4}}"
    f"|{_NUMERAL}{{1,4}}(?={'|'.join(rules.listed('after_number'))})"
)
_REPEATED = re.compile("(.)々")


def fold(name: str) -> str:
    """The name's key: plain lower-case words, with abbreviations written out."""
    return fold_lowered(lower(name))


def fold_lowered(name: str) -> str:
    """`fold`, for a name that has been through `lower`."""
    if not name.isascii() and UNSPACED.search(name):
        name = _fold_japanese(name)
    name = fold_characters(name)
    if any(map(name.__contains__, _ENDINGS)):
        name = _SHORT_ENDING.sub(lambda ending: _WORD_ENDINGS[ending[0]], name)
    words = name.split()
    if len(words) > 1 and (not _NEEDS_CARE.isdisjoint(words)):
        words = _expand(_join_initials(words))
    return " ".join(words)


def fold_all(lowered: list[str], letters: Texts) -> list[str]:
    """`fold_lowered` for many names, given in both forms. Most need only their characters folded."""
    keys, needs_care = fold_all_characters(letters)
    needs_care |= letters.has(_HAS_NUMERAL, re.compile(f"[々{''.join(_PARTICLES)}]"))
    for ending in _ENDINGS:
        needs_care |= np.fromiter(map(contains, keys, repeat(ending)), bool, len(keys))
    for row in compress(count(), map(contains, keys, repeat(" "))):
        words = keys[row].split()
        if _NEEDS_CARE.isdisjoint(words):
            keys[row] = " ".join(words)
        else:
            needs_care[row] = True
    for row in np.flatnonzero(needs_care).tolist():
        keys[row] = fold_lowered(lowered[row])
    return keys


def compact(key: str) -> str:
    """The form in which equal names are equal strings."""
    return key.replace(" ", "")


def _fold_japanese(name: str) -> str:
    if "々" in name:
        name = _REPEATED.sub(r"\1\1", name)
    if _PARTICLE.search(name):
        name = _PARTICLE.sub(lambda particle: _PARTICLES[particle[0]], name)
    return _COUNTING.sub(_in_digits, name) if _HAS_NUMERAL.search(name) else name


def _in_digits(numeral: re.Match[str]) -> str:
    tens, ten, units = numeral[0].partition("十")
    if not ten:
        return "".join(str(_DIGITS[digit]) for digit in tens)
    return str(10 * _DIGITS.get(tens, 1) + _DIGITS.get(units, 0))


def _join_initials(words: list[str]) -> list[str]:
    """The letters of "U.S." are one word, and not a direction."""
    joined: list[str] = []
    after_initial = False
    for word in words:
        is_initial = len(word) == 1 and "a" <= word <= "z"
        if is_initial and after_initial:
            joined[-1] += word
        else:
            joined.append(word)
        after_initial = is_initial
    return joined


def _expand(words: list[str]) -> list[str]:
    if len(words) == 1:
        return words
    expanded = [_BEFORE_NAME.get(words[0], words[0])]
    for word, following in zip(words[1:], [*words[2:], ""], strict=True):
        ends_name = not following or following in _ENDS_NAME or following[0].isdigit()
        expanded.append((_AFTER_NAME if ends_name else _BEFORE_NAME).get(word, word))
    if not _IN_STREET_NAME.keys().isdisjoint(expanded):
        expanded = _with_quadrants(expanded)
    return expanded[1:] if expanded[0] == "the" else expanded


def _with_quadrants(words: list[str]) -> list[str]:
    """Written out where one opens a street's name, as in "12 SE Oak Street", or follows it."""
    written = list(words)
    for at, word in enumerate(words):
        opens_name = at == 0 or words[at - 1][0].isdigit()
        follows_street = at > 0 and words[at - 1] in _STREET_WORDS
        if follows_street or (opens_name and not _STREET_WORDS.isdisjoint(words[at + 1 :])):
            written[at] = _IN_STREET_NAME.get(word, word)
    return written
