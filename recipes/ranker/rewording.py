"""Names whose words are a place's, though the string is not."""

from random import Random

from anyascii import anyascii

from geolinker.names.folding import fold
from geolinker.names.generics import split_generic
from geolinker.names.words import GENERIC_TERMS, is_meaning, terms_of

_ADDED = ["Community", "Historic", "Municipal", "Public", "Wooden", "Old", "Royal", "National"]
_OTHER_SCHEMES = {"kh": "h", "ya": "ia", "shch": "sch", "ts": "c", "e": "ye", "ov": "aw", "o": "a"}


def with_other_words(random: Random, name: str) -> str | None:
    """Only its most telling words, or the name with one word more."""
    core, sense = split_generic(fold(name))
    pieces = [word for word in name.split() if fold(word) in core.split() and terms_of(fold(word))]
    if not pieces or not terms_of(fold(name)):
        return None
    generic = [word for word in name.split() if fold(word) not in core.split()] if sense else []
    if len(pieces) == 1 or random.random() < 0.2:
        return (
            " ".join([*pieces, random.choice(_ADDED), *generic])
            if generic and random.random() < 0.3
            else None
        )
    start = random.randrange(len(pieces))
    kept = pieces[start : start + random.choice([1, 2, 2, 3])]
    if kept == pieces or sum(map(len, kept)) < 6:
        return None
    return " ".join(kept + generic * (random.random() < 0.75))


def described(random: Random, name: str, generic: str | None) -> str | None:
    """In English, as "Rotes Haus" is "the Red House"."""
    terms = terms_of(fold(name))
    meanings = [
        term[1:].replace("_", " ") for term in terms if is_meaning(term) and term not in GENERIC_TERMS
    ]
    nouns = [term[1:].replace("_", " ") for term in terms if term in GENERIC_TERMS]
    proper = [
        word for word in name.split() if (own := terms_of(fold(word))) and not any(map(is_meaning, own))
    ]
    if not (meanings or nouns):
        return None
    if meanings and random.random() < 0.5:
        proper = []
    said = [*meanings, *proper, *(nouns[-1:] or ([generic] if generic and len(meanings) < 2 else []))]
    return " ".join(said).title() if len(said) > 1 else None


def retransliterated(random: Random, name: str) -> str | None:
    """A Cyrillic name in Latin letters, by a scheme that is not the index's."""
    if not "а" <= name[-1:].lower() <= "я":
        return None
    latin = anyascii(name)
    for letters in random.sample(list(_OTHER_SCHEMES), 4):
        latin = latin.replace(letters, _OTHER_SCHEMES[letters], 1)
    return latin
