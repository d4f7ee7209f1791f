from itertools import combinations, pairwise

import numpy as np
import pytest

from geolinker.mentions.tagging.lexicon import Table, hash_of, shipped_lexicon
from geolinker.mentions.tagging.network import FIRST, INNER, LAST, ONLY, STATES
from geolinker.mentions.tagging.phrases import Phrase, phrase_marks, spelling_of
from geolinker.mentions.tagging.spans import likely_spans
from geolinker.mentions.tagging.tokens import WordTokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Mt. Hood's O'Brien", ["Mt.", "Hood", "'s", "O'Brien"]),
        ("l'Italie İstanbul'dan", ["l'", "Italie", "İstanbul", "'dan"]),
        ("#NewOrleans a--b", ["#", "New", "Orleans", "a", "--", "b"]),
        ("19Berlin Paris24 McDonald A7", ["19", "Berlin", "Paris", "24", "McDonald", "A7"]),
        ("在北京 서울", ["在", "北", "京", "서", "울"]),
    ],
)
def test_tokens(text, words):
    assert [text[start:end] for start, end, _ in WordTokenizer(shipped_lexicon()).split(text)] == words


def test_a_table_gives_back_its_rows():
    rows = {f"word {number}": [number, 1] for number in range(1, 500)}
    table = Table.stored_as("t", Table.of({hash_of(key): row for key, row in rows.items()}).arrays("t"))
    assert {key: table[key] for key in rows} == rows
    assert table["another"] == [0, 0]


def test_a_phrase_is_marked_however_it_is_spelled():
    table = Table.of({spelling_of("Saint Étienne").hash: Phrase(4), spelling_of("Lyon").hash: Phrase(6)})
    tokens = ["-", "SAINT", "-", "etienne", ",", "Lyon"]
    marks = phrase_marks(np.array([spelling_of(token) for token in tokens], np.uint32), table)
    ranks = marks.reshape(len(tokens), 4, -1)[:, :, 0]
    assert ranks.tolist() == [[0] * 4, [4, 0, 0, 0], [0, 4, 0, 0], [0, 0, 4, 0], [0] * 4, [0, 0, 0, 6]]


def test_a_span_has_its_share_of_all_readings():
    states = np.full((6, STATES), -50, np.float32)  # only the first label is possible
    states[:, :5] = np.random.default_rng(0).normal(size=(6, 5))
    gains = states[:, 1:5] - states[:, :1]

    def odds(first, last):
        inner = gains[first + 1 : last, INNER].sum()
        return gains[first, ONLY] if first == last else gains[first, FIRST] + inner + gains[last, LAST]

    spans = [(first, last) for first in range(1, 5) for last in range(first, 5)]
    readings = [
        s for size in range(5) for s in combinations(spans, size) if all(a[1] < b[0] for a, b in pairwise(s))
    ]
    weights = {reading: np.exp(sum(odds(*span) for span in reading)) for reading in readings}
    expected = {
        span: sum(w for r, w in weights.items() if span in r) / sum(weights.values()) for span in spans
    }
    found = likely_spans(states, np.array([True, False, False, False, False, True]), 0)
    assert dict(
        zip(zip(found.first, found.last, strict=True), found.probability, strict=True)
    ) == pytest.approx(expected, abs=1e-4)
