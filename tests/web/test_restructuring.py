from contextlib import suppress
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Cluster, Document, Link, MentionType, Review, Specificity, merged_type
from geolinker.documents.validation import check_document, parse_document
from geolinker.errors import InputError
from geolinker.web.review.actions import AddMention, ChangeMention, DeleteMention, Dismiss, Merge, Split
from geolinker.web.review.patches import difference, patched
from geolinker.web.review.restructuring import restructure
from geolinker.web.review.rows import with_rows_apart
from tests.web.support import TRIP

DECISION = Link("NOT_FOUND", review=Review("ann"))


def after(*actions, document=None):
    document = document or parse_document(TRIP)
    for action in actions:
        document = restructure(document, action)
    return document


def members(document):
    return {cluster.id: cluster.mentions for cluster in document.clusters}


def test_a_merge_derives_the_type_and_keeps_the_only_decision():
    document = parse_document(TRIP)
    document.clusters[2].link = DECISION
    merged = after(Merge("c1", "c3"), document=document).clusters[0]
    assert (merged.mentions, merged.type, merged.link) == (["m1", "m2", "m5"], "MIX", DECISION)


def test_a_split_takes_away_the_names_of_the_moved_mentions_and_the_decision():
    document = parse_document(TRIP)
    document.clusters[0].names, document.clusters[0].link = ["Alderton", "Typed Name"], DECISION
    old, _, _, new = after(Split("c1", ["m1"]), document=document).clusters
    assert (old.names, old.link, new.mentions, new.link) == (["Typed Name"], None, ["m1"], None)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 4)), max_size=12))
def test_no_merge_or_split_loses_a_row(steps):
    rows = [Cluster(f"line {n}", names=[f"Name {n}"], extra={"row": {"n": str(n)}}) for n in range(5)]
    document = Document("table", clusters=rows)
    for is_merge, one, other in steps:
        one, other = f"line {one}", f"line {other}"
        with suppress(InputError):
            document = restructure(document, Merge(one, other) if is_merge else Split(one, [other]))
    assert sorted(with_rows_apart(document).clusters, key=lambda cluster: cluster.id) == rows


def test_a_new_mention_counts_code_points_and_starts_or_joins_a_cluster():
    document = after(
        AddMention(2, 4, "DEICTIC"), AddMention(5, 9, "LOC_NOM", "c1"), AddMention(0, 1, "TRANS_NOM")
    )
    assert [mention.text for mention in document.mentions[:3]] == ["🚃", "We", "left"]
    assert members(document) == {"c1": ["m7", "m1", "m2"], "c2": ["m3", "m4"], "c3": ["m5"], "c4": ["m6"]}


@pytest.mark.parametrize(
    ("type", "specificity", "stays"),
    [
        ("FAC_NOM", "GENERIC", False),
        ("FAC_NOM", "SPEC_AMB", False),
        ("FAC_ORG", None, False),
        ("LOC_NOM", "HIE_AMB", True),
    ],
)
def test_a_mention_that_cannot_be_linked_leaves_its_cluster(type, specificity, stays):
    document = after(ChangeMention("m5", type, specificity, False))
    assert ("c3" in members(document)) == stays
    assert ["m5"] in members(after(ChangeMention("m5", "FAC_NOM", None, False), document=document)).values()


def test_coref_attr_is_a_directed_pair_that_goes_with_its_mark_or_its_mention():
    mark = ChangeMention("m2", "LOC_NOM", None, True)
    assert after(mark).clusters[0].attributive_pairs == [("m1", "m2")]
    for undoing in (ChangeMention("m2", "LOC_NOM", None, False), DeleteMention("m1"), Split("c1", ["m2"])):
        document = after(mark, undoing)
        assert not any(cluster.attributive_pairs for cluster in document.clusters)
        assert not any(mention.attributive for mention in document.mentions)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (Merge("c1", "c1"), "itself"),
        (Merge("c1", "c9"), "no cluster 'c9'"),
        (Split("c1", ["m1", "m2"]), "not all"),
        (AddMention(10, 18, "LOC_NAME"), "already"),
        (AddMention(90, 900, "LOC_NAME"), "cover"),
        (ChangeMention("m5", "FAC_NOM", None, True), "another mention"),
        (DeleteMention("m9"), "no mention 'm9'"),
    ],
)
def test_an_impossible_edit_names_its_cause(action, cause):
    with pytest.raises(InputError, match=cause):
        after(action)


_cluster, _mention = (st.integers(1, 7).map(f"{prefix}{{}}".format) for prefix in "cm")
_type = st.sampled_from(get_args(MentionType))
_action = st.one_of(
    st.builds(Merge, _cluster, _cluster),
    st.builds(Split, _cluster, st.lists(_mention, max_size=2)),
    st.builds(AddMention, st.integers(0, 30), st.integers(10, 100), _type, st.none() | _cluster),
    st.builds(ChangeMention, _mention, _type, st.sampled_from([None, *get_args(Specificity)]), st.booleans()),
    st.builds(Dismiss, _cluster),
    st.builds(DeleteMention, _mention),
)


@given(st.lists(_action, min_size=5, max_size=25))
def test_any_edits_keep_the_rules_and_can_be_undone(actions):
    document = parse_document(TRIP)
    for action in actions:
        before = document
        with suppress(InputError):
            document = restructure(before, action)
        assert patched(document, difference(document, before)) == before
        mentions = check_document(document).mentions_by_id()
        clustered = sorted(member for cluster in document.clusters for member in cluster.mentions)
        assert clustered == sorted(key for key, mention in mentions.items() if mention.is_linkable)
        for cluster in document.clusters:
            assert cluster.mentions
            assert cluster.type in (None, merged_type(map(mentions.get, cluster.mentions)))
