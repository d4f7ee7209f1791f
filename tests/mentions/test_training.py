from itertools import pairwise, product

import numpy as np
import pytest

from geolinker.mentions.lexicon import Lexicon
from geolinker.mentions.network import ONLY, STATES
from geolinker.mentions.selection import best_set
from geolinker.mentions.tagger import Tagger, shipped_lexicon
from geolinker.mentions.tokens import EnglishTokenizer
from geolinker.mentions.training.encoding import OUTSIDE, allowed_states, encode, state_bit
from geolinker.mentions.training.examples import Example, Mark
from geolinker.mentions.training.invented import Patterns, with_other_names

NAMED = Example("We saw Oslo today", [Mark(7, 11, "NAME", ("LOC",))], ("NOM",), 0, 1.0)


@pytest.fixture(scope="module")
def fitting():
    pytest.importorskip("torch")
    from geolinker.mentions.training import fitting

    return fitting


def test_an_unmarked_word_may_have_a_label_that_its_corpus_lacks():
    states, _ = allowed_states(NAMED, EnglishTokenizer(shipped_lexicon("en")).split(NAMED.text))
    assert states[2] == state_bit("NAME", ONLY)
    assert states[3] & OUTSIDE
    assert states[3] & state_bit("NOM", ONLY)
    assert not states[3] & state_bit("NAME", ONLY)


def test_a_corpus_without_nominals_does_not_unteach_them(fitting):
    text = "We saw Oslo and the castle today"
    name, nominal = Mark(7, 11, "NAME", ("LOC",)), Mark(20, 26, "NOM", ("FAC",))
    examples = [Example(text, [name, nominal], (), 0, 1.0)] * 10 + [
        Example(text, [name], ("NOM",), 0, 1.0)
    ] * 100
    lexicon = shipped_lexicon("en")
    tokenizer = EnglishTokenizer(lexicon)
    weights = fitting.fit(
        encode(examples, tokenizer, lexicon), fitting.Settings(40, width=24, learning_rate=0.02)
    )
    proposals = Tagger(tokenizer, lexicon, weights).propose(text, [(0, len(text))])
    assert [proposal[:3] for proposal in best_set(proposals)] == [name[:3], nominal[:3]]


def test_marginals_equal_a_sum_over_all_paths(fitting):
    potentials = np.random.default_rng(0).random((3, 1, STATES), np.float32)
    transitions, expected = fitting.transitions(), np.zeros((3, STATES))
    for path in product(range(STATES), repeat=3):
        if all(transitions[step] for step in pairwise(path)):
            expected[range(3), path] += potentials[range(3), 0, path].prod()
    assert fitting.state_marginals(potentials)[:, 0] == pytest.approx(expected / expected[0].sum(), abs=1e-5)


def test_a_name_inside_another_is_only_its_words():
    patterns = Patterns("en", {"town": ["[Oslo|LOC]"], "sentence": ["To [{town} Zoo|FAC], {TOWN}."]}, seed=0)
    assert patterns.fill("sentence") == (
        "To Oslo Zoo, OSLO.",
        [Mark(3, 11, "NAME", ("FAC",)), Mark(13, 17, "NAME", ("LOC",))],
    )


def test_swapped_names_keep_their_marks():
    (swapped,) = with_other_names([NAMED], {("LOC",): ["San Marino"]}, 0.5, seed=0)
    assert swapped == NAMED._replace(
        text="We saw San Marino today", marks=[Mark(7, 17, "NAME", ("LOC",))], weight=0.5
    )


def test_a_lexicon_gives_back_its_values():
    values = {f"word {number}": number for number in range(1, 500)}
    lexicon = Lexicon.of(values, np.ones((2, 3), np.float32))
    assert {key: lexicon[key] for key in values} == values
    assert lexicon["another"] == 0
