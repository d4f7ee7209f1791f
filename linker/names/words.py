"""A name as a set of terms, which are the same where the words are, in any order, ending or language."""

import zlib
from functools import lru_cache

from geolinker.names import rules
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import fold
from geolinker.names.generics import CONNECTORS, SENSES, sense_of_word, split_generic
from geolinker.names.vocabulary import ARTICLES, CONTRASTS

_MEANING = "="  # begins a term that stands for a meaning, and not for letters
_STEM_LETTERS = 6
_SHORTEST_FIRST_PART = 3
_MINOR_WORDS = CONNECTORS | ARTICLES
_TABLES = rules.read_data(rules.DATA / "words.toml")


def _by_word(table: str) -> dict[str, str]:
    return {
        fold(word): meaning for meaning, words in _TABLES[table].items() for word in rules.split_list(words)
    }


_MEANINGS = CONTRASTS | _by_word("meanings")
_MEANING_OF_ENDING = _by_word("endings")
_ENDINGS = tuple(sorted(_MEANING_OF_ENDING, key=len, reverse=True))
KINDS_BY_PART = _by_word("parts")  # the labels of the kinds that have it
_PRINCIPAL = _by_word("principal")
GENERIC_TERMS = frozenset(_MEANING + sense for sense in SENSES)


def terms_of(key: str) -> list[str]:
    """The distinct terms of a folded name. One that is written without spaces has none."""
    if not key.isascii() and UNSPACED.search(key):
        return []
    core, sense = split_generic(key)
    terms = [term for word in core.split() for term in _terms_of_word(word)]
    return list(dict.fromkeys([*terms, _MEANING + sense.name] if sense else terms))


def principal_places(key: str) -> set[str]:
    """Which of a town's chief places, such as its cathedral, the key has a word for."""
    return {_PRINCIPAL[word] for word in key.split() if word in _PRINCIPAL}


def term_id(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) // 2  # in 31 bits, as a gram's id is


def is_meaning(term: str) -> bool:
    return term.startswith(_MEANING)


@lru_cache(maxsize=2**16)
def _terms_of_word(word: str) -> tuple[str, ...]:
    if word in _MINOR_WORDS or (len(word) == 1 and not word.isdigit()):
        return ()
    if word in _MEANINGS:
        return (_MEANING + _MEANINGS[word],)
    if sense := sense_of_word(word):
        return (_MEANING + sense.name,)
    if word.endswith(_ENDINGS):
        ending = next(filter(word.endswith, _ENDINGS))
        if len(first := word.removesuffix(ending)) >= _SHORTEST_FIRST_PART:
            return (*_terms_of_word(first), _MEANING + _MEANING_OF_ENDING[ending])
    return ((word.removesuffix("s") if len(word) > _SHORTEST_FIRST_PART else word)[:_STEM_LETTERS],)
