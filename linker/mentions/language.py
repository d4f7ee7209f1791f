"""Guess a text's language, from its script and its commonest words."""

import re
from collections import Counter

from geolinker.mentions.vocabulary import FUNCTION_WORDS
from geolinker.names.characters import HAN

UNKNOWN = "und"  # plainly neither English nor Japanese, and not recognised
LETTERS_PER_IDEOGRAPH = 3

_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
JAPANESE_LETTER = re.compile(f"[{HAN}ぁ-ゖァ-ヺｦ-ﾝ]")
_HANGUL = re.compile("[가-힣]")
_CHINESE_GRAMMAR = re.compile("[的了是在我们們这這从從很]")
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SPELLINGS = {
    **dict.fromkeys(("eng", "english"), "en"),
    **dict.fromkeys(("jp", "jpn", "japanese", "日本語"), "ja"),
    **dict.fromkeys(("deu", "ger", "german"), "de"),
    **dict.fromkeys(("und", "mul"), ""),
}
_SAMPLE = 4000  # characters
_PROSE = 24  # this many words in lower case, in English, include some of its commonest
_LAST_LATIN = "\u1eff"


def language_code(stated: str | None) -> str | None:
    """The bare code, such as "en" for "en-GB", "EN" or "English". None where nothing is stated."""
    code = re.split("[-_]", (stated or "").strip().lower())[0]
    return _OTHER_SPELLINGS.get(code, code) or None


def guess_language(text: str) -> str | None:
    """An ISO 639-1 code or UNKNOWN. None where there is too little to go on, as in a list of names."""
    sample = text if len(text) <= _SAMPLE else text[: _SAMPLE // 2] + text[len(text) // 2 :][: _SAMPLE // 2]
    if not sample.isascii():
        ideographs = len(JAPANESE_LETTER.findall(sample))
        hangul = len(_HANGUL.findall(sample))
        if LETTERS_PER_IDEOGRAPH * (ideographs + hangul) >= len(sample) - ideographs - hangul:
            return "ko" if hangul > ideographs else _japanese_or_chinese(sample, ideographs)
    return _by_words(Counter(_WORD.findall(sample)))


def _japanese_or_chinese(sample: str, ideographs: int) -> str | None:
    if 20 * len(_KANA.findall(sample)) >= ideographs:
        return "ja"
    return "zh" if 40 * len(_CHINESE_GRAMMAR.findall(sample)) >= ideographs else None


def _by_words(words: Counter[str]) -> str | None:
    lower = Counter({word: count for word, count in words.items() if word.islower()})
    scores = {
        language: sum(lower[word] for word in common & lower.keys())
        + sum(word.title() in words for word in common if len(word) > 2) / 2
        for language, common in FUNCTION_WORDS.items()
    }
    best = max(scores, key=scores.__getitem__)  # English wins a tie
    # A foreign name's "de la" must not outvote a short English sentence.
    if best != "en" and scores[best] >= max(2, 1.5 * scores["en"] + 1):
        return best
    if scores["en"] >= max(1, lower.total() / 15):
        return "en"
    foreign = sum(
        count for word, count in words.items() if "\u0370" <= word[0] < "\u1e00" or word[0] > _LAST_LATIN
    )
    accented = sum(count for word, count in lower.items() if not word.isascii())
    is_other = 2 * foreign > words.total() or accented > lower.total() / 8 or lower.total() >= _PROSE
    return UNKNOWN if is_other and not JAPANESE_LETTER.search("".join(words)) else None
