from itertools import pairwise, product

import numpy as np
import pytest

from geolinker.documents.model import Document
from geolinker.mentions.languages.language import language_of
from geolinker.mentions.tagging.lexicon import shipped_lexicon
from geolinker.mentions.tagging.network import ONLY, STATES
from geolinker.mentions.tagging.tagger import Tagger
from geolinker.mentions.tagging.tokens import WordTokenizer
from recipes.mentions.corpora import Corpus, is_held_out
from recipes.mentions.encoding import OUTSIDE, allowed_states, encode, state_of
from recipes.mentions.examples import Example, Mark, marks_of
from recipes.mentions.variation import with_other_names

NAMED = Example("We saw Oslo today", [Mark(7, 11, "NAME", ("LOC",))], "en", ("NOM",))


@pytest.fixture(scope="module")
def fitting():
    pytest.importorskip("torch")
    from recipes.mentions import fitting

    return fitting


def test_an_unmarked_word_may_have_a_label_that_its_corpus_lacks():
    states, _ = allowed_states(NAMED, WordTokenizer(shipped_lexicon()).split(NAMED.text))
    assert np.flatnonzero(states[2]).tolist() == [state_of("NAME", ONLY)]
    assert states[3, OUTSIDE]
    assert states[3, state_of("NOM", ONLY)]
    assert not states[3, state_of("NAME", ONLY)]


def test_a_corpus_without_nominals_does_not_unteach_them(fitting):
    text = "We saw Oslo and the castle today"
    name, nominal = Mark(7, 11, "NAME", ("LOC",)), Mark(20, 26, "NOM", ("FAC",))
    examples = [
        Example(text, [name, nominal], "en", weight=10),
        Example(text, [name], "en", ("NOM",), weight=100),
    ]
    lexicon = shipped_lexicon()
    tokenizer = WordTokenizer(lexicon)
    settings = fitting.Settings(10, width=24, batch=128, learning_rate=0.02)
    weights = fitting.fit(encode(examples, tokenizer, lexicon), tokenizer.vectors, settings)
    proposals = Tagger(tokenizer, lexicon, weights).propose(text, [(0, len(text))], language_of("en"))
    assert [proposal[:3] for proposal in proposals if proposal.probability > 0.5] == [name[:3], nominal[:3]]


def test_marginals_equal_a_sum_over_all_paths(fitting):
    potentials = np.random.default_rng(0).random((3, 1, STATES), np.float32)
    transitions, expected = fitting.transitions(), np.zeros((3, STATES))
    for path in product(range(STATES), repeat=3):
        if all(transitions[step] for step in pairwise(path)):
            expected[range(3), path] += potentials[range(3), 0, path].prod()
    assert fitting.state_marginals(potentials)[:, 0] == pytest.approx(expected / expected[0].sum(), abs=1e-5)


def test_a_name_inside_another_is_only_its_words(fitting):
    from recipes.mentions.invented import Patterns

    patterns = Patterns("en", {"town": ["[Oslo|LOC]"], "sentence": ["To [{town} Zoo|FAC], {TOWN}."]}, seed=0)
    assert patterns.fill("sentence") == (
        "To Oslo Zoo, OSLO.",
        [Mark(3, 11, "NAME", ("FAC",)), Mark(13, 17, "NAME", ("LOC",))],
    )


def test_swapped_names_keep_their_marks():
    (swapped,) = with_other_names([NAMED], {("en", "NAME", ("LOC",)): ["San Marino"]}, 0.5, seed=0)
    assert swapped == NAMED._replace(
        text="We saw San Marino today", marks=[Mark(7, 17, "NAME", ("LOC",))], weight=0.5
    )


def test_a_country_that_acts_is_a_place_and_a_club_is_not():
    document = Document(
        "d", text="España ganó al Sevilla", extra={"other_entities": [[0, 6, "ORG"], [15, 22, "ORG"]]}
    )
    marks = marks_of(Corpus("", "es"), document, shipped_lexicon())
    assert [mark.label for mark in marks] == ["NAME", "ORGANISATION"]


def test_about_a_tenth_is_held_out():
    assert sum(is_held_out(f"doc-{number}") for number in range(5000)) == pytest.approx(500, rel=0.15)
