"""Examples as the arrays that fitting reads."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cache

import numpy as np

from geolinker.arrays import Mask
from geolinker.mentions.languages.language import described_languages, language_of
from geolinker.mentions.tagging.lexicon import Arrays, Lexicon
from geolinker.mentions.tagging.network import (
    BOUNDARY,
    CLASSES,
    FIRST,
    INNER,
    LABELS,
    LAST,
    ONLY,
    ORGANISATION,
    POSITIONS,
    STATES,
)
from geolinker.mentions.tagging.phrases import phrase_marks, spelling_of
from geolinker.mentions.tagging.tokens import Token, Tokenizer, Word
from recipes.mentions.examples import NO_PLACE, UNSURE, Example

# `states` and `classes` say which of each agree with the token's label.
TOKEN = np.dtype(
    [
        ("word", "i4"),
        ("states", "?", STATES),
        ("classes", "?", len(CLASSES)),
        ("style", "u1"),
        ("language", "u1"),
    ]
)
OUTSIDE = 0  # the state of a token that is in no span
_RAREST_FEATURE = 4  # sightings in an epoch
_TOKENS_AT_ONCE = 100_000


def state_of(label: str, position: int) -> int:
    return OUTSIDE + 1 + len(POSITIONS) * LABELS.index(label) + position


def _only(*states: int) -> Mask:
    is_allowed = np.zeros(STATES, bool)
    is_allowed[list(states)] = True
    return is_allowed


@cache
def _outside_or(labels: tuple[str, ...]) -> Mask:
    return _only(OUTSIDE, *(state_of(label, position) for label in labels for position in POSITIONS))


def allowed_states(example: Example, tokens: list[Token]) -> tuple[Mask, Mask]:
    """For each token, the states and the classes that agree with the labels.

    An unmarked word may be in any state of a label that its corpus lacks, so it tells nothing against it.
    """
    states = np.tile(_outside_or(example.unlabelled), (len(tokens), 1))
    classes = np.ones((len(tokens), len(CLASSES)), bool)
    starts, ends = [start for start, _, _ in tokens], [end for _, end, _ in tokens]
    for mark in example.marks:
        covered = range(bisect_right(ends, mark.start), bisect_left(starts, mark.end))
        fits = covered and (starts[covered[0]], ends[covered[-1]]) == (mark.start, mark.end)
        positions = [FIRST, *[INNER] * (len(covered) - 2), LAST] if len(covered) > 1 else [ONLY]
        for index, position in zip(covered, positions, strict=False):
            classes[index] = [name in (mark.classes or CLASSES) for name in CLASSES]
            if mark.label == NO_PLACE:
                states[index] = _outside_or((ORGANISATION,))
            elif fits and mark.label != UNSURE:
                states[index] = _only(state_of(mark.label, position))
            else:
                states[index] = True
    return states, classes


def encode(examples: Iterable[Example], tokenizer: Tokenizer, lexicon: Lexicon) -> Arrays:
    """`tokens` has a TOKEN for each. Each sentence opens with a boundary, which is word 0."""
    languages = list(described_languages())
    numbers: dict[tuple[Hashable, str], int] = {}
    sentences, weights = [], []
    for example in examples:
        tokens = tokenizer.split(example.text)
        sentence = np.zeros(len(tokens) + 1, TOKEN)
        sentence["word"][1:] = [
            numbers.setdefault((key, example.language), len(numbers) + 1) for *_, key in tokens
        ]
        sentence["states"][0, OUTSIDE] = sentence["classes"][0] = True
        sentence["states"][1:], sentence["classes"][1:] = allowed_states(example, tokens)
        sentence["style"], sentence["language"] = example.style, languages.index(example.language)
        sentences.append(sentence)
        weights.append(example.weight)
    table, lengths = np.concatenate(sentences, dtype=TOKEN), np.array(list(map(len, sentences)))
    words = [BOUNDARY, *(tokenizer.describe(key, language_of(code)) for key, code in numbers)]
    spellings = np.array([spelling_of(word.letters) for word in words], np.uint32)[table["word"]]
    blocks = np.split(spellings, range(_TOKENS_AT_ONCE, len(spellings), _TOKENS_AT_ONCE))
    return {
        "tokens": table,
        "marks": np.vstack([phrase_marks(block, lexicon.phrases) for block in blocks]),
        "lengths": lengths,
        "weights": np.array(weights),
        "languages": np.array(languages),
        "word_rows": np.array([word.rows for word in words], np.int32),
        **_features(words, np.bincount(table["word"], np.repeat(weights, lengths)).tolist()),
    }


def _features(words: Sequence[Word], counts: Sequence[float]) -> Arrays:
    sightings: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        for name in word.features:
            sightings[name] += count
    names = [
        "",
        *(name for name, count in sightings.items() if count >= _RAREST_FEATURE and "\0" not in name),
    ]
    numbers = {name: number for number, name in enumerate(names)}
    word_features = np.zeros((len(words), max(len(word.features) for word in words)), np.int32)
    for row, word in zip(word_features, words, strict=True):
        row[: len(word.features)] = [numbers.get(name, 0) for name in word.features]
    return {"features": np.frombuffer("\0".join(names).encode(), np.uint8), "word_features": word_features}
