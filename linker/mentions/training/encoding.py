"""Examples as the arrays that fitting reads."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from geolinker.mentions.lexicon import Arrays, Lexicon
from geolinker.mentions.network import BOUNDARY, CLASSES, FIRST, INNER, LABELS, LAST, ONLY, STATES
from geolinker.mentions.tokens import Token, Tokenizer
from geolinker.mentions.training.examples import UNSURE, Example

OUTSIDE = 1
_ANY_STATE = 2**STATES - 1
_RAREST_FEATURE = 2.5  # sightings in an epoch


def state_bit(label: str, position: int) -> int:
    return 1 << 1 + 4 * LABELS.index(label) + position


def allowed_states(example: Example, tokens: list[Token]) -> tuple[list[int], list[int]]:
    """For each token, the states and the classes that agree with the labels, as bits.

    An unmarked word may be in any state of a label that its corpus lacks, so it tells nothing against it.
    """
    unmarked = OUTSIDE + sum(
        state_bit(label, position) for label in example.unlabelled for position in range(4)
    )
    states, classes = [unmarked] * len(tokens), [0] * len(tokens)
    for mark in example.marks:
        covered = [i for i, (start, end, _) in enumerate(tokens) if start < mark.end and end > mark.start]
        fits = covered and (tokens[covered[0]][0], tokens[covered[-1]][1]) == (mark.start, mark.end)
        positions = [FIRST, *[INNER] * (len(covered) - 2), LAST] if len(covered) > 1 else [ONLY]
        for index, position in zip(covered, positions, strict=False):
            classes[index] = sum(1 << CLASSES.index(name) for name in mark.classes)
            if mark.classes == ("PERSON",):
                states[index] = OUTSIDE
            elif mark.label:
                states[index] = (
                    state_bit(mark.label, position) if fits and mark.label != UNSURE else _ANY_STATE
                )
    return states, classes


def encode(examples: Iterable[Example], tokenizer: Tokenizer, lexicon: Lexicon) -> Arrays:
    """`tokens` has a row (word, states, classes, style) a token. Each sentence opens with a boundary."""
    numbers: dict[Hashable, int] = {}
    rows, lengths, weights = [], [], []
    for example in examples:
        tokens = tokenizer.split(example.text)
        rows.append((0, OUTSIDE, 0, example.style))
        for (_, _, key), states, classes in zip(tokens, *allowed_states(example, tokens), strict=True):
            rows.append((numbers.setdefault(key, len(numbers) + 1), states, classes, example.style))
        lengths.append(len(tokens) + 1)
        weights.append(example.weight)
    table = np.array(rows, np.int32)
    words = [BOUNDARY, *map(tokenizer.describe, numbers)]
    sightings: Counter[str] = Counter()
    for word, count in zip(words, np.bincount(table[:, 0], np.repeat(weights, lengths)), strict=True):
        sightings.update(dict.fromkeys(word.features, count))
    features = [
        "",
        *(name for name, count in sightings.items() if count >= _RAREST_FEATURE and "\0" not in name),
    ]
    feature_numbers = {name: number for number, name in enumerate(features)}
    word_features = np.zeros((len(words), max(len(word.features) for word in words)), np.int32)
    for row, word in zip(word_features, words, strict=True):
        row[: len(word.features)] = [feature_numbers.get(name, 0) for name in word.features]
    return {
        "tokens": table,
        "lengths": np.array(lengths),
        "weights": np.array(weights),
        "features": np.frombuffer("\0".join(features).encode(), np.uint8),
        "word_features": word_features,
        "word_rows": np.array([word.rows for word in words], np.int32),
        "vectors": lexicon.vectors,
    }
