import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.agreement.annotators import agree
from geolinker.agreement.system import score_system
from tests.agreement.builders import corpora, osm


def scores_of(pair):
    yield from (score for row in pair.links.unaided for score in (row.in_db, row.oo_db))
    yield from (score for row in pair.mentions.values() for score in (row.exact, row.span, row.overlap))
    for row in pair.coreference:
        yield from (row.scores.muc, row.scores.b_cubed, row.scores.ceaf_e, row.scores.lea)


@given(corpora, corpora, st.sampled_from(["members", "id"]))
def test_swapping_annotators_swaps_precision_and_recall(first, second, pair_by):
    forth = agree({"a": first, "b": second}, pair_by=pair_by)
    back = agree({"b": second, "a": first}, pair_by=pair_by)
    for one, other in zip(scores_of(forth.pairs[0]), scores_of(back.pairs[0]), strict=True):
        assert (one.precision, one.recall, one.f1) == pytest.approx((other.recall, other.precision, other.f1))
    assert [row.kappa for row in forth.pairs[0].links.unaided] == [
        row.kappa for row in back.pairs[0].links.unaided
    ]
    assert (forth.link_alpha, forth.mention_alpha) == (back.link_alpha, back.mention_alpha)


@given(corpora)
def test_a_corpus_agrees_with_itself(corpus):
    pair = agree({"a": corpus, "b": corpus}, list_disagreements=True).pairs[0]
    assert all(score.f1 == (pytest.approx(1) if score.key else None) for score in scores_of(pair))
    assert {row.kappa.value for row in pair.links.unaided} <= {1, None}
    assert (pair.links.unpaired, pair.link_disagreements, pair.mention_disagreements) == ((0, 0), [], [])
    scores = score_system(corpus, corpus, list_disagreements=True)
    assert {scores.subsets["all"].in_db.f1, scores.recall_at[1].value} <= {1, None}
    assert (scores.unanswered, scores.disagreements) == (0, [])


@given(corpora, corpora, st.lists(st.lists(st.integers(0, 3).map(osm), max_size=3), max_size=3))
def test_grouping_never_lowers_in_db_f1_and_leaves_oo_db_alone(first, second, groups):
    rows = agree({"a": first, "b": second}, groups=groups, pair_by="id").pairs[0].links.unaided
    for original, grouped in zip(rows[:2], rows[2:], strict=True):
        assert (grouped.in_db.f1 or 0) >= (original.in_db.f1 or 0)
        assert grouped.oo_db == original.oo_db


@given(corpora, corpora)
def test_looser_mention_matching_never_scores_lower(first, second):
    for row in agree({"a": first, "b": second}).pairs[0].mentions.values():
        assert row.exact.matched <= row.span.matched <= row.overlap.matched <= row.overlap.key


@given(corpora, corpora)
def test_the_order_of_documents_changes_nothing(first, second):
    assert agree({"a": first, "b": second}, resamples=3) == agree(
        {"a": first[::-1], "b": second}, resamples=3
    )
