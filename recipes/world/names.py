"""Which of the sources' names are worth keeping."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz import fuzz


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LANGUAGES = _words("en de fr es pt it nl sv da no nb fi pl cs hu ro tr ru uk el zh ja ko ar fa he hi id vi")

_SCRIPTS = _words("LATIN CYRILLIC GREEK ARABIC HEBREW DEVANAGARI CJK HIRAGANA KATAKANA HANGUL")
# Other scripts are kept at home only.
_HOME_SCRIPTS = {
    "AM": "ARMENIAN", "BD": "BENGALI", "ET": "ETHIOPIC", "GE": "GEORGIAN", "KH": "KHMER", "LA": "LAO",
    "LK": "SINHALA TAMIL", "MM": "MYANMAR", "TH": "THAI",
    "IN": "BENGALI TAMIL TELUGU KANNADA MALAYALAM GUJARATI GURMUKHI ORIYA",
}  # fmt: skip
_SPEAK_ENGLISH = _words("US CA GB IE AU NZ")
_WRITE_CYRILLIC = _words("RU UA BY BG RS MK ME KZ KG TJ MN UZ TM MD AM AZ GE")
# GeoNames adds this letter-by-letter spelling of every Cyrillic name: "Mjunkhen" for Munich.
_MACHINE_LETTERS = str.maketrans({"ю": "ju", "я": "ja", "й": "j", "э": "eh", "ц": "c", "ё": "jo", "х": "kh"})
_MACHINE_SIGN = re.compile("[юяйэцхжшчьыв]")
_JUNK = re.compile(r"[0-9]{3}|[(),/?_;\[\]]| - |^.{61}")
# These respell and decline every foreign name: Hamm is "Hamas" in Lithuanian and "Hamo" in Esperanto.
_DECLINING = _words("lt lv eo")
_DECLINED_ALIKE = 80
_MANY_NAMES = 15
_ALIKE, _PART_ALIKE = 70, 85


@lru_cache(maxsize=2**18)
def key_of(name: str) -> str:
    """Equal for names that differ only in case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


@lru_cache
def _script_of_letter(letter: str) -> str:
    return re.split("[ -]", unicodedata.name(letter, ""))[0]


def _script(name: str) -> str:
    return "LATIN" if name.isascii() else _script_of_letter(next(filter(str.isalpha, name), "a"))


def _sound(name: str) -> str:
    return key_of(anyascii(name))


def real_names(alternates: list[str]) -> list[str]:
    """Without codes, lower-case machine romanisations, and names with a remark, a number or a second name."""
    return [
        name
        for name in alternates
        if len(name) > 1
        and not _JUNK.search(name)
        and not (name.isascii() and name.isalnum() and name.isupper())
        and not (_script(name) == "LATIN" and name.lstrip("'`‘’ʻ")[:1].islower() and name.islower())
    ]


def without_declensions(
    name: str, alternates: list[str], translations: Mapping[str, str], local: Collection[str]
) -> list[str]:
    """Where GeoNames does not say which name is the Lithuanian one, its ending does."""
    if not _DECLINING.isdisjoint(local):
        return alternates
    declined = {key_of(other) for language, other in translations.items() if language in _DECLINING}
    declined -= {key_of(other) for language, other in translations.items() if language not in _DECLINING}
    sound = _sound(name)

    def is_declined(other: str) -> bool:
        stem = other.removesuffix("as")
        is_open = stem != other and not sound.endswith(("a", "s", "sh", "z"))
        return key_of(other) in declined or (is_open and fuzz.ratio(_sound(stem), sound) >= _DECLINED_ALIKE)

    return [other for other in alternates if not is_declined(other)]


def count_scripts(names: Collection[str]) -> int:
    return len(set(map(_script, names)))


def clean_alternates(name: str, alternates: list[str], known: Collection[str], country: str) -> list[str]:
    """What `real_names` add to a settlement's name and its `known` translations.

    A well-known place in an English-speaking country also collects nicknames and jokes. Its real former
    names come in several spellings or scripts, so a name that resembles no other is left out. Elsewhere
    such a name is mostly an exonym, like Marienbad.
    """
    seen = {key_of(other) for other in (name, *known)}
    main_keys = set(seen)
    if country not in _WRITE_CYRILLIC:
        spelled = (other.lower() for other in alternates if _MACHINE_SIGN.search(other.lower()))
        machine_made = {_sound(other.translate(_MACHINE_LETTERS)) for other in spelled}
        alternates = [
            other for other in alternates if not (other.isascii() and key_of(other) in machine_made)
        ]
    # A name and its copy without accents are one witness.
    witnesses = (
        {key_of(other): _sound(other) for other in (name, *known, *alternates)}
        if len(alternates) >= _MANY_NAMES
        else {}
    )
    kept = []
    for other in sorted(alternates, key=str.isascii):
        key, script = key_of(other), _script(other)
        is_plain_form = bool(witnesses) and other.isascii() and key not in main_keys  # "Saigon" for "Sài Gòn"
        if (key in seen and not is_plain_form) or not (
            script in _SCRIPTS or script in _HOME_SCRIPTS.get(country, "").split()
        ):
            continue
        seen.add(key)
        may_be_nickname = country in _SPEAK_ENGLISH and other.isascii() and not other.isupper()
        if witnesses and may_be_nickname and key_of(name) not in key:
            sounds = (sound for witness, sound in witnesses.items() if witness != key)
            if not any(fuzz.ratio(witnesses[key], sound) >= _ALIKE for sound in sounds):
                continue
        kept.append(other)
    return kept


def is_variant(name: str, other: str) -> bool:
    return fuzz.ratio(_sound(name), _sound(other)) >= _ALIKE or _sound(other) in _sound(name)


def is_part(part: str, name: str) -> bool:
    """Whether each of its words is one of the name's."""
    return _word_keys(part) <= _word_keys(name)


def _word_keys(name: str) -> set[str]:
    return set(map(key_of, re.split("[ /-]", name))) - {""}


def are_alike(names: Collection[str], others: Collection[str]) -> bool:
    """Whether one of the names is, or is much like a part of, one of the others."""
    sounds = {_sound(other) for other in others} - {""}
    pairs = ((_sound(name), sound) for name in names if name for sound in sounds)
    return any(fuzz.ratio(*pair) >= _ALIKE or fuzz.partial_ratio(*pair) >= _PART_ALIKE for pair in pairs)
