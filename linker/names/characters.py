"""Fold single characters: case, width, accents and variant shapes, each by the customs of its script."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii
from opencc import OpenCC

from geolinker.arrays import Mask
from geolinker.names import rules
from geolinker.names.columns import Texts

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u30ff"
# Scripts whose names are not split into words by spaces, or that join generic words to the name.
UNSPACED = re.compile(f"[{HAN}{KANA}\uac00-\ud7af]")

_APOSTROPHES = "'`´’‘ʻʼʽʾʿ′"
# Marks that writers leave out at will: accents, Hebrew and Arabic vowels, tatweel, variation selectors.
# Other scripts' marks, as in が or in Devanagari, spell another word.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_VARIANTS = {shape: group[0] for group in rules.listed("variants") for shape in group[1:]}
_KATAKANA_OFFSET = ord("ア") - ord("あ")
_ELISION = re.compile(rf"\b({'|'.join(rules.listed('elisions'))})['’]")


def is_unspaced(text: str) -> bool:
    return not text.isascii() and UNSPACED.search(text) is not None


@cache
def _han_converters() -> tuple[OpenCC, OpenCC]:
    return OpenCC("jp2t"), OpenCC("t2s")


def _fold_character(character: str) -> str:
    character = _VARIANTS.get(character, character)
    category = unicodedata.category(character)
    script = unicodedata.name(character, "").partition(" ")[0]
    if character in _APOSTROPHES or category == "Cf" or _OPTIONAL.match(character):
        return ""
    if category[0] in "PSZC":
        return " and " if character == "&" else " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    if script == "LATIN":
        return re.sub("[^a-z]", "", anyascii(character).lower())
    if script == "GREEK":
        return unicodedata.normalize("NFD", character)[0]
    if script == "CJK":
        to_traditional, to_simplified = _han_converters()
        return str(to_simplified.convert(to_traditional.convert(character)))
    return chr(ord(character) - _KATAKANA_OFFSET) if "ァ" <= character <= "ヶ" else character


class _Folded(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


_FOLDED = _Folded()


def lower(name: str) -> str:
    """The name in one case and one width, with its accents."""
    return (
        name.lower() if name.isascii() else unicodedata.normalize("NFKC", name.replace("´", "'")).casefold()
    )


def fold_characters(lowered: str) -> str:
    """Letters and digits in their plain forms, with spaces for punctuation."""
    if "'" in lowered or "’" in lowered:
        lowered = _ELISION.sub(r"\1 ", lowered)
    return lowered.translate(_FOLDED)


def fold_all_characters(lowered: Texts) -> tuple[list[str], Mask]:
    """`fold_characters` for many names, and those that it has failed on, which need to be folded singly."""
    folded, is_wrong = lowered.translated(_FOLDED)
    return folded, is_wrong | lowered.has(re.compile(f"[{_APOSTROPHES}]"))
