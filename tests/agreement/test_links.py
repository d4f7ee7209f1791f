import numpy as np
import pytest

from geolinker.agreement.alpha import krippendorff_alpha
from geolinker.agreement.annotators import agree
from geolinker.agreement.groups import read_groups
from geolinker.agreement.scores import Sample
from geolinker.documents.model import Cluster, Document, Link, Review
from geolinker.errors import InputError
from tests.agreement.builders import linked, match, not_found, osm

WIKIDATA = "https://www.wikidata.org/wiki/Q1"


def compare(first, second, **options):
    return agree({"a": [first], "b": [second]}, **options).pairs[0]


def counts(score):
    return score.key, score.response, score.matched


def test_the_four_views():
    first = linked(match(1), match(2), Link("MATCH", best_url=WIKIDATA), not_found(), match(5))
    second = linked(match(1), match(3), not_found(), not_found(), Link("PART_OF", best_url=osm(5)))
    rows = compare(first, second, groups=[[osm(2), osm(3)]]).links.unaided
    assert [(row.urls, row.databases, counts(row.in_db), counts(row.oo_db)) for row in rows] == [
        ("original", "osm", (3, 3, 1), (2, 2, 2)),
        ("original", "any", (4, 3, 1), (1, 2, 1)),
        ("grouped", "osm", (3, 3, 2), (2, 2, 2)),
        ("grouped", "any", (4, 3, 2), (1, 2, 1)),
    ]
    assert rows[0].kappa.value == pytest.approx((3 / 5 - 5 / 25) / (1 - 5 / 25))


def test_spellings_and_the_order_of_joint_urls_do_not_matter():
    first = linked(match(1, joint_urls=[osm(2)]))
    second = linked(Link("MATCH", best_url="node/2", joint_urls=["http://osm.org/node/1/#map=9/1/2"]))
    assert compare(first, second).links.unaided[0].in_db.f1 == 1


def test_no_instances_leave_a_score_undefined():
    row = compare(linked(match(1)), linked(match(1))).links.unaided[0]
    assert (row.oo_db.precision, row.oo_db.recall, row.oo_db.f1, row.kappa.value) == (None,) * 4


def test_suggestions_are_left_out_and_aided_decisions_are_apart():
    aided = match(2, confidence=0.9, review=Review(suggestion_shown=True))
    blind = match(3, confidence=0.9, review=Review(suggestion_shown=False))
    links = compare(
        linked(match(1, confidence=0.9), aided, blind, None), linked(match(1), match(2), match(4), match(5))
    ).links
    assert (links.paired, links.unreviewed, links.undecided) == (4, 1, 1)
    assert (counts(links.aided[0].in_db), counts(links.unaided[0].in_db)) == ((1, 1, 1), (1, 1, 0))


def test_an_unreviewed_suggestion_makes_no_group():
    first = linked(match(1), match(1, same_urls=[osm(2)], confidence=0.9))
    assert compare(first, linked(match(2), match(1))).links.unaided[3].in_db.f1 == 0


@pytest.mark.parametrize(
    ("pair_by", "paired", "unpaired"), [("members", 1, (2, 1)), ("id", 2, (1, 0)), ("overlap", 2, (1, 0))]
)
def test_clusters_that_cannot_be_paired_are_counted(pair_by, paired, unpaired):
    first, second = linked(match(1), match(1), match(2)), linked(match(1), match(1), match(2))
    second.clusters.pop(1)
    second.clusters[0].mentions.append("m1")
    links = compare(first, second, pair_by=pair_by).links
    assert (links.paired, links.unpaired) == (paired, unpaired)


def test_clusters_of_names_alone_pair_by_id():
    def names(*ids):
        return Document("d", clusters=[Cluster(id, names=[id], link=match(ord(id))) for id in ids])

    assert counts(compare(names("x", "y"), names("y", "x", "z")).links.unaided[0].in_db) == (2, 2, 2)


def test_each_disagreement_has_its_cause_and_distance():
    first = linked(match(1, lat=0, lon=0), match(3), match(5), match(6), match(7))
    second = linked(match(2, lat=0, lon=1), match(4), not_found(), Link("PART_OF", best_url=osm(6)), match(7))
    cases = compare(first, second, groups=[[osm(3), osm(4)]], list_disagreements=True).link_disagreements
    assert [case.cause for case in cases] == ["different entries", "same group", "found by one", "PART_OF"]
    assert [case.distance_km for case in cases] == [pytest.approx(111.195, abs=1e-3), None, None, None]


def test_alpha_equals_krippendorffs_own_example():
    annotators = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
        [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
    ]
    alpha = krippendorff_alpha(np.array(annotators).T, np.zeros(12, int), Sample(1))
    assert (round(alpha.value, 3), alpha.count) == (0.743, 11)


def test_three_annotators_are_compared_in_pairs_and_together():
    agreement = agree(
        {
            "a": [linked(match(1), match(2))],
            "b": [linked(match(1), match(2)), linked(match(3), id="e")],
            "c": [linked(match(1), match(1)), linked(match(3), id="e")],
        }
    )
    f1s = {pair.annotators: pair.links.unaided[0].in_db.f1 for pair in agreement.pairs}
    assert f1s == pytest.approx({("a", "b"): 1, ("a", "c"): 1 / 2, ("b", "c"): 2 / 3})
    assert agreement.pairs[0].unshared_documents == (0, 1)
    assert agreement.link_alpha[0].alpha.value == pytest.approx(1 - 7 * 2 / (64 - 16 - 4 - 4))


def test_intervals_resample_documents_and_not_clusters():
    first = [linked(*[match(1)] * 50, id=id) for id in "wxyz"]
    second = [linked(*[match(1 if id < "y" else 2)] * 50, id=id) for id in "wxyz"]
    score = agree({"a": first, "b": second}, resamples=500).pairs[0].links.unaided[0].in_db
    assert (score.f1, score.interval) == (0.5, (0, 1))


def test_one_document_gives_no_interval():
    assert compare(linked(match(1)), linked(match(1)), resamples=50).links.unaided[0].in_db.interval is None


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([linked(match(1), id="other")], "no document in common.*a has 'd'; b has 'other'"),
        ([], "no document in common.*b is empty"),
        ([linked(match(1)), linked(match(2))], "b: two documents have the id 'd'"),
        ([Document("d", text="Only text.")], "nothing to compare"),
    ],
)
def test_inputs_that_cannot_be_compared(second, message):
    with pytest.raises(InputError, match=message):
        agree({"a": [linked(match(1))], "b": second})


@pytest.mark.parametrize(
    "line",
    [
        "{0}\t[{0};{1}]",
        "{0} {1}",
        "{0},{1},,",
        '"{0}";"{1}"',
        "url\tgroup\r\n\r\n{0}\t{1}\r\n",
        "# note\nnode/1;node/2",
    ],
)
def test_a_groups_file_in_any_usual_layout(tmp_path, line):
    path = tmp_path / "groups.txt"
    path.write_text(line.format(osm(1), osm(2)), encoding="utf-8-sig")
    assert (
        compare(linked(match(1)), linked(match(2)), groups=read_groups(path)).links.unaided[2].in_db.f1 == 1
    )


def test_a_stray_word_in_a_groups_file_is_refused(tmp_path):
    path = tmp_path / "groups.txt"
    path.write_text(f"{osm(1)} {osm(2)}\n{osm(3)} station\n")
    with pytest.raises(InputError, match="line 2: 'station' is not a URL"):
        read_groups(path)
