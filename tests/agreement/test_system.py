import pytest

from geolinker.agreement.system import score_system
from geolinker.documents.model import Candidate, Link, Mention
from tests.agreement.builders import linked, match, not_found, osm


def test_gold_groups_count_and_the_systems_own_do_not():
    gold = linked(match(1, same_urls=[osm(2)]), match(3))
    scores = score_system([gold], [linked(match(2), match(4, same_urls=[osm(3)]))])
    assert [row.in_db.matched for row in scores.links] == [0, 0, 1, 1]
    assert scores.recall_at[10].value == 0.5


def test_gold_with_no_link_or_an_unreviewed_one_is_not_scored():
    scores = score_system(
        [linked(match(1), None, match(2, confidence=0.9))], [linked(match(1), match(5), match(2))]
    )
    assert (scores.clusters, scores.unlinked_gold, scores.unreviewed_gold) == (1, 1, 1)
    assert scores.subsets["all"].in_db.response == 1


def test_what_the_system_left_out_counts_against_it_and_is_no_not_found():
    gold = [linked(match(1), match(2), not_found()), linked(not_found(), id="missing")]
    scores = score_system(gold, [linked(match(1), None)], list_disagreements=True)
    row = scores.subsets["all"]
    assert (scores.missing_documents, scores.unanswered) == (1, 3)
    assert (row.in_db.precision, row.in_db.recall, row.oo_db.recall, row.oo_db.f1) == (1, 0.5, 0, 0)
    assert [case.cause for case in scores.disagreements] == ["unanswered", "unpaired", "unpaired"]


def test_recall_at_each_rank():
    ranking = match(0, candidates=[Candidate(osm(n)) for n in range(20)])
    scores = score_system(
        [linked(match(0), match(2), match(9), match(10), not_found())], [linked(*[ranking] * 5)]
    )
    assert {rank: recall.value for rank, recall in scores.recall_at.items()} == {1: 0.25, 3: 0.5, 10: 0.75}


def test_gold_of_coordinates_alone_is_judged_by_distance():
    gold = linked(*[Link("MATCH", lat=0, lon=179.5)] * 3)
    gold.mentions.append(Mention("again", 90, 95))
    gold.clusters[0].mentions.append("again")
    answers = linked(
        match(1, lat=0, lon=-179.5, confidence=1), match(2, lat=0, lon=177.5, confidence=1), not_found()
    )
    scores = score_system([gold], [answers], pair_by="overlap", list_disagreements=True)
    assert (scores.within_161_km.value, scores.mentions_within_161_km.value) == (1 / 3, 2 / 4)
    assert scores.median_error_km.value == pytest.approx(1.5 * 111.195, abs=0.01)
    assert (scores.brier.value, scores.subsets["all"].in_db.f1) == (0.5, None)
    assert [case.first.cluster for case in scores.disagreements] == ["c1", "c2"]


def test_calibration_error_and_brier_score():
    gold = linked(match(1), match(2), not_found(), match(4))
    answers = linked(match(1, confidence=1), match(9, confidence=0.9), not_found(confidence=0.2), match(4))
    scores = score_system([gold], [answers])
    assert scores.calibration_error.value == pytest.approx((0.9 + 0.8) / 3)
    assert scores.brier.value == pytest.approx((0.81 + 0.64) / 3)


def test_the_breakdown_follows_the_gold_clusters():
    gold = linked(match(1), match(2))
    gold.mentions[1].type = "FAC_NOM"
    subsets = score_system([gold], [linked(match(1), match(3))]).subsets
    f1s = {name: row.in_db.f1 for name, row in subsets.items() if row.clusters}
    assert f1s == {"all": 0.5, "named": 1, "unnamed": 0, "LOC": 1, "FAC": 0}


def test_measures_with_nothing_to_go_on_are_undefined():
    scores = score_system([linked(None)], [linked(match(1))], resamples=5)
    estimates = (
        scores.recall_at[1],
        scores.within_161_km,
        scores.median_error_km,
        scores.calibration_error,
        scores.brier,
    )
    assert [estimate.value for estimate in estimates] == [None] * 5


def test_the_distance_can_be_chosen():
    gold, answer = linked(Link("MATCH", lat=0, lon=0)), linked(match(1, lat=0, lon=0.01, confidence=1))
    scores = score_system([gold], [answer], near_km=0.5, list_disagreements=True)
    assert (scores.within_distance.value, scores.within_161_km.value, scores.brier.value) == (0, 1, 1)
    assert len(scores.disagreements) == 1
