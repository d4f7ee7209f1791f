"""What the lexicon and the gazetteer together know of a name, in whichever form a text has it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from geolinker.mentions.languages.inflection import plain_forms
from geolinker.mentions.languages.language import Language
from geolinker.mentions.lookup.evidence import Evidence, Known, Renown
from geolinker.mentions.ranks import (
    CITY_RANK,
    VILLAGE_RANK,
)
from geolinker.mentions.tagging.lexicon import WORD_START, shipped_lexicon
from geolinker.mentions.tagging.phrases import look_up

_RANK_OF_RENOWN = {Renown.NOTED: VILLAGE_RANK, Renown.FAMOUS: CITY_RANK}  # for a name that the lexicon lacks
# The ranks by which a plain form must beat the words as they stand: Rooman is no village.
_CLEARLY_BETTER_KNOWN = 3


class Name(NamedTuple):
    plain: str  # without its inflection, if that makes it a known name
    rank: int  # see ranks.py
    known: Known | None


@lru_cache(maxsize=50_000)
def world_rank(words: str) -> int:
    """How well known the best-known place of this name is. It needs no gazetteer."""
    return look_up(words, shipped_lexicon().phrases).place_rank


def is_everyday_word(word: str) -> bool:
    """Whether it is commoner in lower case than with a capital, over all languages: "Interior", "Hope"."""
    pieces = shipped_lexicon().pieces
    lower, title = (pieces.rows.get(WORD_START + form) for form in (word.lower(), word.title()))
    return lower is not None and (title is None or pieces.rarity[lower] < pieces.rarity[title])


def recognise(spellings: Iterable[str], language: Language, evidence: Evidence | None) -> dict[str, Name]:
    forms = {words: (words, *plain_forms(words, language)) for words in spellings}
    known = {}
    if evidence:
        # Most guesses are no word, and the lexicon says so sooner, unless the user has places that it lacks.
        asks_all = evidence.has_local_places
        known = evidence.look_up(
            form
            for words, own in forms.items()
            for form in own
            if asks_all or form is words or world_rank(form)
        )
    return {words: _best([_name(form, known.get(form)) for form in own]) for words, own in forms.items()}


def _name(form: str, known: Known | None) -> Name:
    return Name(form, world_rank(form) or (_RANK_OF_RENOWN.get(known.renown, 0) if known else 0), known)


def _best(forms: list[Name]) -> Name:
    written, *guesses = forms
    places = [name for name in guesses if name.rank or (name.known and name.known.renown != Renown.BUSINESS)]
    if not places:
        return written
    best = max(places, key=lambda name: name.rank)
    is_known = written.rank or written.known
    return written if is_known and best.rank < written.rank + _CLEARLY_BETTER_KNOWN else best
