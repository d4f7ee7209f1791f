"""Guess a text's language, and that of each of its sentences."""

import re
from functools import cache
from typing import Any

from geolinker.mentions.languages.language import Language, described_languages, language_code, language_of
from geolinker.names.characters import HAN

JAPANESE_LETTER = re.compile(f"[{HAN}ぁ-ゖァ-ヺｦ-ﾝ]")

_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_HANGUL = re.compile("[가-힣]")
_LATIN_LETTER = re.compile("[A-Za-zÀ-ɏ]")
_CHINESE_GRAMMAR = re.compile("[的了是在我们們这這从從很]")
_WORD = re.compile(r"[^\W\d_]+")
_LETTERS_PER_IDEOGRAPH = 3
_LEAST_KANA, _LEAST_CHINESE_GRAMMAR = 1 / 20, 1 / 80  # of the ideographs
_PLAINLY_ENGLISH = 0.25  # the share of function words at which the library need not be loaded
_FEWEST_WORDS = 2  # in lower case; fewer are a list of names
_SAMPLE = 1200  # characters
# Log odds that favour the likelier languages, which decides only in a few words.
_FOR_ENGLISH, _FOR_ENGLISH_WORD, _FOR_DESCRIBED = 8.0, 1.5, 5.0


def guess_language(text: str) -> str | None:
    """An ISO 639 code. None where there is too little to go on, as in a list of names."""
    middle, half = len(text) // 2, _SAMPLE // 2
    sample = text if len(text) <= _SAMPLE else f"{text[:half]} {text[middle : middle + half]}"
    syllables = len(JAPANESE_LETTER.findall(sample)), len(_HANGUL.findall(sample))
    if any(syllables) and _LETTERS_PER_IDEOGRAPH * sum(syllables) >= len(_LATIN_LETTER.findall(sample)):
        return _east_asian(sample, *syllables)
    words = _WORD.findall(sample)
    # Names say little of the language around them, so they are left out.
    plain = [word for word in words if word.islower() or not _LATIN_LETTER.match(word)]
    if len(plain) < _FEWEST_WORDS and sample.isupper() and sample.rstrip().endswith("."):
        plain = [word.lower() for word in words]
    if len(plain) < _FEWEST_WORDS and all(map(_LATIN_LETTER.match, plain)):
        return None
    english = [word for word in plain if word in language_of("en").words("function_words") and len(word) > 2]
    if len(english) >= _PLAINLY_ENGLISH * len(plain) and "the" in english:
        return "en"
    scores = dict(_identifier().rank(" ".join(plain).encode(errors="replace")))
    shared = len(language_of("en").words("function_words").intersection(plain))
    return language_code(max(scores, key=lambda code: scores[code] + _prior(code, shared)))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _prior(code: str, english_words: int) -> float:
    if code == "en":
        return _FOR_ENGLISH + _FOR_ENGLISH_WORD * english_words
    return _FOR_DESCRIBED * (code in described_languages())


def _east_asian(sample: str, ideographs: int, hangul: int) -> str | None:
    if hangul > ideographs:
        return "ko"
    if len(_KANA.findall(sample)) >= _LEAST_KANA * ideographs:
        return "ja"
    return "zh" if len(_CHINESE_GRAMMAR.findall(sample)) >= _LEAST_CHINESE_GRAMMAR * ideographs else None


def language_of_passage(passage: str, code: str | None) -> Language:
    """`code` is the whole text's. Japanese and English sentences may stand in each other's texts."""
    if code not in (None, "en", "ja"):
        return language_of(code)
    japanese = 0 if passage.isascii() else len(JAPANESE_LETTER.findall(passage))
    is_japanese = japanese and (
        _LETTERS_PER_IDEOGRAPH * japanese > len(_LATIN_LETTER.findall(passage))
        or (code == "ja" and _HIRAGANA.search(passage))
    )
    return language_of("ja" if is_japanese else "en")
