"""English tokens with their words, and the closed classes of words."""

import re
from typing import NamedTuple

from geolinker.events.english.lexicon import Word, lexicon
from geolinker.mentions.tagging import tokens as tagger_tokens

# The place tagger's tokens, but for these three, which are cut as the event models were trained to read them.
_FIGURE = r"\d+(?:(?:[.:]| [.:] )\d+|(?:,| , )\d{3}\b)*"  # tokenised corpora write 6.1 as "6 . 1"
_POSSESSIVE = r"['’]s\b"  # which they part from its word
_INITIAL = r"[A-Za-z](?=\.[A-Za-z]\.)"  # of "U.S."
_TOKEN = re.compile("|".join((_FIGURE, _POSSESSIVE, _INITIAL, tagger_tokens.TOKEN.pattern)))

WORD_CLASSES = {
    name: frozenset(words.split())
    for name, words in {
        "article": "a an the another each every any no some such both all other several many few",
        "possessive": "'s ’s his her its their our my your whose",
        "pointer": "this that these those",
        "pronoun": "i you he she it we they him them us me who which what whom there itself himself herself",
        "be": "am is are was were be been being",
        "have": "has have had having",
        "do": "do does did",
        "modal": "will would can could may might shall should must wo ca",
        "negation": "not n' n’ t 't ’t never nor neither",
        "to": "to",
        "of": "of",
        "time": "after before during since until while when following",
        "particle": "up out off down away back over",
        "preposition": "in on at for by with from into about as against near under between through without "
        "than across around among onto per via within",
        "conjunction": "and or but if because so although though whether where how why then also just",
    }.items()
}
CLASS_OF_WORD = {word: name for name, words in WORD_CLASSES.items() for word in words}
# A pattern for the verbs whose object is where they happen: "a storm hit Florida", "she visited Valencia".
VERB_OF_REACHING = (
    r"(?:(?:hit|hitt|strik|struck|visit|reach|enter|tour|invad|bomb|batter|lash|pound|slam|slamm|shak|shook|shaken"
    r"|rock|jolt|sweep|swept|flood|drench|devastat|ravag)(?:e|e?s|ed|ing)?)"
)

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
_TEENS = "sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate((_UNITS + _TEENS).split())},
    **{word: str(10 * value) for value, word in enumerate(_TENS.split(), 2)},
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)},
}


class Token(NamedTuple):
    start: int
    end: int
    text: str
    lower: str
    word: Word

    @property
    def number(self) -> str | None:
        """Its value in digits, so that "four" and "4", or "1,200" and "1200", are equal."""
        if self.lower[0].isdigit():
            return self.lower.replace(" ", "").replace(",", "")
        return _NUMBER_WORDS.get(self.lower)

    @property
    def is_content(self) -> bool:
        return self.lower[0].isalnum() and self.lower not in CLASS_OF_WORD


def tokens_of(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """An abbreviation's token leaves out its last full stop, so that "Dec." and "Dec" are one word."""
    word, tokens = lexicon().word, []
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        written = match[0].removesuffix(".") or "."
        lower = written.lower()
        tokens.append(Token(match.start(), match.start() + len(written), written, lower, word(lower)))
    return tokens


def head_of(words: str) -> Token:
    """A mention's opening verb, as in "checked into", or else the last word of its first phrase."""
    tokens = tokens_of(words) or tokens_of("_")
    head = next((token for token in tokens if token.is_content), tokens[0])
    uses = head.word.uses
    if uses.verb > uses.noun + uses.adjective:
        return head
    for token in tokens[tokens.index(head) + 1 :]:
        if token.lower in CLASS_OF_WORD:
            break
        if token.lower.isalpha():
            head = token
    return head
