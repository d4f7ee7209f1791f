from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.agreement import coreference
from geolinker.agreement.coreference import score_coreference, score_coreference_parts


@st.composite
def clusterings(draw):
    homes = draw(st.dictionaries(st.integers(0, 13), st.integers(0, 4), min_size=9))
    return [{mention for mention in homes if homes[mention] == home} for home in sorted(set(homes.values()))]


def test_every_metric_on_a_case_worked_by_hand():
    scores = score_coreference(["abc", "defg"], ["ab", "cd", "fghi"])
    assert (scores.muc.recall, scores.muc.precision) == pytest.approx((2 / 5, 2 / 5))
    assert (scores.b_cubed.recall, scores.b_cubed.precision) == pytest.approx((35 / 84, 4 / 8))
    assert (scores.ceaf_e.recall, scores.ceaf_e.precision) == pytest.approx((1.3 / 2, 1.3 / 3))
    assert (scores.lea.recall, scores.lea.precision) == pytest.approx(((1 + 4 / 6) / 7, (2 + 4 / 6) / 8))
    assert scores.conll.value == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_lea_credits_a_singleton_only_where_it_stands_alone_on_both_sides():
    assert score_coreference(["a", "b", "c"], ["a", "bc"]).lea.recall == pytest.approx(1 / 3)


def test_muc_and_the_mean_are_undefined_with_no_links():
    scores = score_coreference(["a", "b"], ["a", "b"])
    assert (scores.muc.f1, scores.conll.value, scores.b_cubed.f1) == (None, None, 1)


def test_singletons_can_be_left_out():
    scores = score_coreference(["ab", "c"], ["ab", "d", "e"], singletons=False)
    assert (scores.conll.value, scores.ceaf_e.key, scores.ceaf_e.response) == (1, 1, 1)


@given(clusterings(), clusterings())
def test_ceaf_finds_the_best_alignment(key, response):
    padded = response + [set()] * (len(key) - len(response))
    best = max(
        sum(
            2 * len(ours & theirs) / (len(ours) + len(theirs))
            for ours, theirs in zip(key, order, strict=True)
        )
        for order in permutations(padded, len(key))
    )
    assert score_coreference(key, response).ceaf_e.matched == pytest.approx(best)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coreference, "_LARGEST_DENSE_PROBLEM", 0)
        assert score_coreference(key, response).ceaf_e.matched == pytest.approx(best)


@given(clusterings(), clusterings(), clusterings(), clusterings())
def test_pooling_parts_equals_scoring_them_as_one(first, second, third, fourth):
    def shifted(clusters):
        return [{mention + 100 for mention in cluster} for cluster in clusters]

    pooled = score_coreference_parts([(first, second), (third, fourth)])
    whole = score_coreference(first + shifted(third), second + shifted(fourth))
    assert (pooled.conll.value, pooled.lea.f1) == pytest.approx((whole.conll.value, whole.lea.f1))
