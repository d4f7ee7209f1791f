import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from geolinker.arrays import IdMap, best_in_groups

SMALL = st.integers(-3, 3)


@given(st.lists(st.tuples(SMALL, SMALL)), st.integers(0, 3), st.sampled_from([np.int16, np.int64]))
def test_the_best_of_each_group_keep_their_order_in_a_tie(pairs, most, dtype):
    groups, scores = np.array(pairs, dtype).reshape(-1, 2).T
    expected = [
        row
        for group in sorted(set(groups))
        for row in sorted(np.flatnonzero(groups == group), key=lambda row: -scores[row])[:most]
    ]
    assert best_in_groups(groups, scores, most).tolist() == expected


def test_an_infinite_score_stays_in_its_group():
    scores = np.array([-np.inf, 1, np.inf, 2])
    assert best_in_groups(np.array([0, 0, 1, 1]), scores, 2).tolist() == [1, 0, 2, 3]


@given(st.dictionaries(SMALL, SMALL), st.lists(SMALL))
def test_an_id_map_answers_as_a_dictionary_does(known, ids):
    mapping = IdMap(np.array(list(known), np.int64), np.array(list(known.values()), np.int64))
    is_known, values = mapping.look_up(np.array(ids, np.int64))
    assert is_known.tolist() == [id in known for id in ids]
    assert values.tolist() == [known[id] for id in ids if id in known]
