"""Other ways of writing one name: accents spelled out, in Latin letters, or as one of its two halves."""

import re

from anyascii import anyascii

from geolinker.arrays import Mask
from geolinker.names import rules
from geolinker.names.characters import UNSPACED, lower
from geolinker.names.columns import Texts
from geolinker.names.folding import fold, fold_lowered

_SPELLED_OUT = str.maketrans(dict(rules.table("spelled_out")))
CAN_BE_SPELLED_OUT = re.compile(f"[{''.join(map(chr, _SPELLED_OUT))}]")
_RESPELLINGS = dict(rules.table("respellings"))
_RESPELLABLE = re.compile("|".join(_RESPELLINGS))

BRACKETED = re.compile(r"\s*[(\[（【〈]([^()\[\]（）【】〈〉]*)[)\]）】〉]\s*")
_BETWEEN_LANGUAGES = re.compile(r" [-–—|] |\s*[/／]\s*")
_LATIN_RUN = r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ .'-]{2,}"
_OTHER_RUN = r"[^\x00-ɏ][^A-Za-zÀ-ɏ]+"
_TWO_SCRIPTS = re.compile(f"({_LATIN_RUN}) ({_OTHER_RUN})|({_OTHER_RUN}) ({_LATIN_RUN})")
_PARTING, _DASH, _LATIN, _OTHER = r"[(\[（【〈/／・]", "[-–—|]", "[A-Za-z]", r"[^\x00-ɏ]"
_MAY_HAVE_HALVES = re.compile(f"{_PARTING}| {_DASH} |{_LATIN} {_OTHER}|{_OTHER} {_LATIN}")

_KANA_ONLY = re.compile("[ぁ-ゖー 0-9]+")
_SMALL_KANA = re.compile("(?<=[sc]h)iY|(?<=j)iY|[iu]?(Y)|[aiueo](?=[AIUEO])")
_SYLLABLES = str.maketrans(
    {"ゃ": "Ya", "ゅ": "Yu", "ょ": "Yo", "ぁ": "A", "ぃ": "I", "ぅ": "U", "ぇ": "E", "ぉ": "O"}
    | {"っ": "Q", "ー": "", "づ": "zu", "ぢ": "ji", "を": "o"}
)


def spelled_out(lowered: str) -> str | None:
    """The key with "ü" as "ue", where the name has such a letter."""
    return fold_lowered(lowered.translate(_SPELLED_OUT)) if CAN_BE_SPELLED_OUT.search(lowered) else None


def respelled(key: str) -> str:
    """The key with "ue" as "u" and "ou" as "o": what it would be, had accents been typed."""
    return _RESPELLABLE.sub(lambda letters: _RESPELLINGS[letters[0]], key)


def romanised(name: str, key: str = "") -> str | None:
    """A key in Latin letters, for a name whose script says how it sounds. `key` saves folding the name."""
    key = key or fold(name)
    if _KANA_ONLY.fullmatch(key):
        romaji = _SMALL_KANA.sub(lambda small: small[1] or "", anyascii(key.translate(_SYLLABLES)))
        return respelled(re.sub("Q(.?)", r"\1\1", romaji.replace("Qch", "tch")).lower())
    return None if key.isascii() or UNSPACED.search(key) else fold(anyascii(lower(name)))


def may_have_halves(names: Texts) -> Mask:
    """At least those that have any."""
    parting, space, dash, latin, other = (
        names.has(re.compile(characters)) for characters in (_PARTING, " ", _DASH, _LATIN, _OTHER)
    )
    return parting | (space & (dash | (latin & other)))


def halves(name: str, is_route: bool = False) -> list[str]:
    """The names inside a bracketed or bilingual name, the main one first; none for a plain name."""
    if not _MAY_HAVE_HALVES.search(name):
        return []
    outside = BRACKETED.sub(" ", name).strip()
    if outside != name:
        # Brackets more often say which or where than give a name, unless the script changes or is Japanese.
        is_latin = fold(outside).isascii()
        inside = BRACKETED.findall(name)
        return [
            outside,
            *(text for text in inside if fold(text).isascii() != is_latin or UNSPACED.search(text)),
        ]
    if scripts := _TWO_SCRIPTS.fullmatch(name):
        return [half for half in scripts.groups() if half]
    if is_route:  # "Vaduz - Schaan" names its ends
        return []
    parts = _BETWEEN_LANGUAGES.split(name)
    if len(parts) == 1 and not re.search("[ァ-ー]・", name):  # between katakana the dot is a space
        parts = name.split("・")
    return parts if 1 < len(parts) <= 3 else []
