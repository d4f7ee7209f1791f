"""English words: their lemmas, the verbs they derive from, their senses and their vectors."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from geolinker.disk.model_files import load_arrays
from geolinker.events.shipped import SHIPPED

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# Groups of WordNet's lexicographer files, by number.
NOUN_FIELDS = {
    "happening": (4, 11, 19, 22),
    "state": (12, 26),
    "message": (9, 10),
    "actor": (14, 18),
    "thing": (5, 6, 8, 13, 15, 17, 20, 27),
    "measure": (21, 23, 28),
}
SENSE_SLOTS = 6
VECTOR_STEPS = 127  # a vector of length 1 is stored as bytes, in these steps
ENTRY = np.dtype(
    [
        ("uses", "<f2", (len(PARTS_OF_SPEECH),)),  # smoothed counts in a tagged corpus
        ("noun_shares", "<f2", (len(NOUN_FIELDS),)),
        ("root", "<u2"),  # the row of the verb that it derives from, or its own
        ("rank", "<u2"),  # by frequency
        ("verb_field", "u1"),  # the lexicographer file of its root's commonest sense, or 0
        ("senses", "<u4", (SENSE_SLOTS,)),  # synset numbers, padded with 0
        ("broader", "<u4", (SENSE_SLOTS,)),  # their hypernyms
    ]
)

_OWN_FORM_WEIGHT = 4
_ENDINGS = {
    "noun": (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("men", "man")),
    "verb": (
        ("", ""),
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", "e"),
        ("ed", ""),
        ("ing", "e"),
        ("ing", ""),
    ),
    "adj": (("", ""),),
    "adv": (("", ""),),
}


class Uses(NamedTuple):
    """How much a lemma is used as each of `PARTS_OF_SPEECH`: smoothed counts in a tagged corpus."""

    noun: float
    verb: float
    adjective: float
    adverb: float


class Word(NamedTuple):
    """A word form. The lexicon's last row, which is blank, stands for every word that it lacks."""

    lemma: str
    root: str
    row: int
    noun_row: int
    uses: Uses


class Lexicon:
    def __init__(self) -> None:
        arrays = load_arrays(SHIPPED / "lexicon.npz", "lexicon")
        self._words: list[str] = arrays["words"].item().decode().split()
        self._rows = {word: row for row, word in enumerate(self._words)}
        forms = map(str.split, arrays["irregular"].item().decode().splitlines())
        self._irregular = {(part, form): lemma for part, form, lemma in forms}
        self.unknown = len(self._words)
        self.entries = np.append(arrays["entries"], np.zeros(1, ENTRY))
        self.entries["rank"][-1] = self.entries["rank"].max()
        self.vectors = np.pad(arrays["vectors"], ((0, 1), (0, 0))) / np.float32(VECTOR_STEPS)
        self._uses = self.entries["uses"].astype(float)
        self.word = lru_cache(maxsize=200_000)(self._look_up)

    def _look_up(self, form: str) -> Word:
        """Analyse a lower-case form. The verb is preferred, so "shot" and "shooting" are both "shoot"."""
        readings = [self._reading(form, number, part) for number, part in enumerate(PARTS_OF_SPEECH)]
        counts, (noun, verb, adjective, adverb) = zip(*readings, strict=True)
        uses = Uses(*counts)
        row = next((row for row in (verb, noun, adjective, adverb) if row != self.unknown), self.unknown)
        if row == self.unknown:
            stem = form.removesuffix("s") if len(form) > 3 else form
            return Word(stem, stem, row, row, uses)
        return Word(self._words[row], self._words[self.entries["root"][row]], row, noun, uses)

    def _reading(self, form: str, number: int, part: str) -> tuple[float, int]:
        """How much the form's likeliest lemma is used as this part of speech, and that lemma's row."""
        if (part, form) in self._irregular:
            lemmas = [form, self._irregular[part, form]]
        else:
            lemmas = [form.removesuffix(old) + new for old, new in _ENDINGS[part] if form.endswith(old)]
        readings = [
            (self._uses.item(self._rows[lemma], number), lemma) for lemma in lemmas if lemma in self._rows
        ]
        # A form that is itself a lemma gives way only to a much commoner one: "found" does, "wound" does not.
        uses, lemma = max(
            readings,
            key=lambda reading: reading[0] * (_OWN_FORM_WEIGHT if reading[1] == form else 1),
            default=(0, ""),
        )
        return uses, self._rows[lemma] if uses else self.unknown


@cache
def lexicon() -> Lexicon:
    return Lexicon()
