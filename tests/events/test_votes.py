from collections import Counter
from itertools import combinations

import pytest

from geolinker.errors import InputError
from geolinker.events.annotation.agreement import krippendorff_alpha
from geolinker.events.annotation.labels import label_corpus, label_of
from geolinker.events.annotation.votes import Ruling, Task, Vote, encode_decisions
from geolinker.events.corpus import EventLink, pair_of
from geolinker.events.formats.reading import read_corpus
from geolinker.events.formats.writing import write_corpus
from tests.events.builders import ferry_corpus, mention, run, run_json

SAME, UNSURE = (0, 0, 0, 2), (3, 3, 3, 3)
LEFT_IN_RIGHT, RIGHT_IN_LEFT = (0, 0, 0, 0), (0, 0, 0, 1)
PLACES_OVERLAP, TIMES_OVERLAP, PLACES_DIFFER = (1, 0, 0, 2), (0, 1, 0, 2), (2, 0, 0, 2)

CORPUS = ferry_corpus(2)
SANK, SANK_TOO, SINKING = (
    mention(CORPUS, *each) for each in (("c", "sank"), ("a", "sank"), ("b", "sinking"))
)
RESCUED, SAVED = mention(CORPUS, "c", "rescued"), mention(CORPUS, "a", "saved")


@pytest.mark.parametrize(
    ("answers", "paper", "authors"),
    [
        ([], "none", "none"),
        ([LEFT_IN_RIGHT], "vague", "vague"),
        ([SAME, SAME], "full", "full"),
        ([LEFT_IN_RIGHT, RIGHT_IN_LEFT], "partial", "partial"),
        ([LEFT_IN_RIGHT, UNSURE], "full", "full"),
        ([PLACES_OVERLAP, PLACES_OVERLAP, UNSURE], "partial", "partial"),
        ([PLACES_OVERLAP, TIMES_OVERLAP], "full", "full"),
        ([PLACES_OVERLAP, PLACES_DIFFER], "full", "partial"),
        ([(0, 0, 1, 2), (0, 0, 1, 3), SAME], "partial", "partial"),
    ],
)
def test_the_majority_rule(answers, paper, authors):
    assert (label_of(answers, 3), label_of(answers, 3, "authors")) == (paper, authors)


def work(annotator, *votes):
    """All three tasks of the first storyline."""
    return [
        Task(
            annotator,
            documents,
            tuple(
                Vote(a[1:], b[1:], answers) for a, b, answers in votes if (a.article, b.article) == documents
            ),
        )
        for documents in combinations("cab", 2)
    ]


DECISIONS = [
    *work("x", (SANK, SANK_TOO, SAME), (SANK_TOO, SINKING, PLACES_OVERLAP), (RESCUED, SAVED, SAME)),
    *work("y", (SANK, SANK_TOO, SAME), (SANK_TOO, SINKING, PLACES_OVERLAP)),
    *work("z", (SANK, SANK_TOO, SAME)),
]


def test_votes_become_pairs_that_are_not_closed_and_unfinished_storylines_are_left_out():
    labelling = label_corpus(CORPUS, DECISIONS)
    assert labelling.corpus().storylines == CORPUS.storylines[:1]
    assert labelling.corpus().links == {
        pair_of(SANK, SANK_TOO): EventLink("full"),
        pair_of(SANK_TOO, SINKING): EventLink("partial"),
    }
    assert labelling.report.labels == {"full": 1, "partial": 1, "vague": 1, "none": 24}
    assert (labelling.report.finished_tasks, labelling.report.tasks) == (3, 6)


def test_agreement_counts_the_pairs_that_nobody_linked():
    agreement = label_corpus(CORPUS, DECISIONS).report.agreement
    assert agreement.alpha == pytest.approx(1 - 80 * 4 / (2 * 6 * 75))
    assert agreement.link_f1 == pytest.approx(8 / 12)
    assert agreement.questions == {"place": 1, "time": None, "participants": None, "inclusion": None}


def test_alpha_gives_krippendorffs_own_example():
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert krippendorff_alpha((Counter(unit), 1) for unit in units) == pytest.approx(0.743, abs=1e-3)


def test_one_annotator_twice_is_not_two():
    with pytest.raises(InputError, match="enough annotators"):
        label_corpus(CORPUS, DECISIONS[:6] + DECISIONS[:3]).corpus()


def test_inclusion_keeps_its_sense_when_the_documents_change_sides():
    forth = Task("x", ("c", "a"), (Vote(SANK[1:], SANK_TOO[1:], LEFT_IN_RIGHT),))
    back = Task("y", ("a", "c"), (Vote(SANK_TOO[1:], SANK[1:], RIGHT_IN_LEFT),))
    assert forth.votes() == back.votes()


def test_an_adjudicator_has_the_last_word_on_a_label_and_types_partial_links():
    rulings = [
        Ruling((RESCUED, SAVED), "none"),
        Ruling((SAVED, RESCUED), "partial", "membership"),
        Ruling((SANK_TOO, SINKING), partial_type="spatiotemporal"),
        Ruling((SANK, SANK_TOO), "none", "subevent"),
    ]
    assert label_corpus(CORPUS, DECISIONS + rulings).corpus().links == {
        pair_of(SANK_TOO, SINKING): EventLink("partial", "spatiotemporal"),
        pair_of(RESCUED, SAVED): EventLink("partial", "membership"),
    }


def test_a_votes_file_becomes_a_labelled_corpus(tmp_path):
    write_corpus(CORPUS, tmp_path / "corpus")
    votes = tmp_path / "votes.jsonl"
    votes.write_bytes(encode_decisions(DECISIONS))
    assert run_json("label", tmp_path / "corpus", votes, "-o", tmp_path / "labelled")["labels"]["vague"] == 1
    assert len(read_corpus(tmp_path / "labelled").links) == 2
    for stray, message in (
        (Task("x", ("c", "1a")), "line 10: 'c' and '1a' are not two documents of one storyline"),
        (
            Task("x", ("c", "a"), (Vote((0, 1), SAVED[1:], SAME),)),
            "line 10: the corpus has no mention from 0",
        ),
    ):
        votes.write_bytes(encode_decisions([*DECISIONS, stray]))
        assert message in run("label", tmp_path / "corpus", votes).stderr
