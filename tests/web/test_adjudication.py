import pytest

from geolinker.documents.validation import parse_document
from tests.web.support import (
    ALDERTON,
    ALDERTON_NODE,
    CASTLE,
    EAST_MILLBROOK,
    LETTER,
    STATION,
    TRIP,
    WALK,
    WEST_MILLBROOK,
    WEST_OAKLEY,
    links_of,
)


@pytest.fixture
def project(ann):
    return ann.create(TRIP, WALK, annotators="ann, bob")


def report(person, project):
    return person.client.get(f"{project}/agreement").json


def rule(person, project, case, **choice):
    verdict = {key: case[key] for key in ("document", "key", "version")}
    return person.client.post(f"{project}/rulings", json=verdict | choice)


def gold_urls(person, project, name):
    document = person.export(project)[name]
    return {key: link and link.get("best_url", link["tag"]) for key, link in links_of(document).items()}


@pytest.fixture
def disputed(ann, bob, project):
    """One agreement by URL group, one on NOT_FOUND, one exact, one disagreement and one cluster half done."""
    for person, town, village in ((ann, ALDERTON, WEST_MILLBROOK), (bob, ALDERTON_NODE, EAST_MILLBROOK)):
        trip, walk = person.open(project, "trip"), person.open(project, "walk")
        trip.decide("c1", town)
        trip.decide("c2", CASTLE)
        trip.decide("c3")
        walk.decide("c1", village)
    walk.decide("c2", WEST_OAKLEY)
    return report(ann, project)


def test_before_any_answer_there_is_nothing_to_show(ann, project):
    assert report(ann, project) == {
        "link_tables": [],
        "other_tables": [],
        "counts": {"pending": 5},
        "cases": [],
    }


def test_the_table_counts_only_what_both_decided(disputed):
    ((_, headers, rows, _),) = disputed["link_tables"]
    f1 = {(row[0], row[2]): row[headers.index("F1")] for row in rows if row[1] == "any"}
    assert (f1["original", "In-DB"], f1["grouped", "In-DB"], f1["grouped", "OO-DB"]) == (
        "0.333",
        "0.667",
        "1.000",
    )
    assert disputed["counts"] == {"agreed": 3, "links differ": 1, "pending": 1}
    assert [case["excerpt"]["words"] for case in disputed["cases"]] == ["Millbrook"]


def test_gold_has_agreements_and_rulings_and_nothing_else(ann, project, disputed):
    assert gold_urls(ann, project, "trip") == {"c1": ALDERTON, "c2": CASTLE, "c3": "NOT_FOUND"}
    assert gold_urls(ann, project, "walk") == {"c1": None, "c2": None}

    case = rule(ann, project, disputed["cases"][0], annotator="bob").json
    assert gold_urls(ann, project, "walk") == {"c1": EAST_MILLBROOK, "c2": None}
    assert links_of(ann.export(project)["walk"])["c1"]["review"]["who"] == "ann"
    case = rule(ann, project, case, annotator="ann", answer={"tag": "PART_OF", "url": "node/9"}).json
    assert gold_urls(ann, project, "walk")["c1"] == STATION
    rule(ann, project, case)
    assert gold_urls(ann, project, "walk")["c1"] is None
    assert report(ann, project)["link_tables"] == disputed["link_tables"]


def test_a_ruling_needs_the_manager_and_a_current_page(ann, bob, project, disputed):
    (case,) = disputed["cases"]
    assert rule(bob, project, case, annotator="bob").status_code == 403
    assert rule(ann, project, case, annotator="eve").status_code == 422
    assert rule(ann, project, case, annotator="bob").status_code == 200
    assert rule(ann, project, case, annotator="ann").status_code == 409


def test_different_clusters_and_spans_are_settled_whole(ann, bob, project):
    ours, theirs = ann.open(project, "trip"), bob.open(project, "trip")
    ours.edit("split", cluster="c1", mentions=["m2"])
    theirs.edit("split", cluster="c2", mentions=["m4"])  # both call their new cluster c4
    cafe = TRIP["text"].index("cafe")
    theirs.edit("add_mention", start=cafe, end=cafe + 4, type="FAC_NOM")
    theirs.edit("delete_mention", mention="m5")
    for tab in (ours, theirs):
        for cluster in tab.links:
            tab.decide(cluster)

    cases = report(ann, project)["cases"]
    assert [case["state"] for case in cases] == ["mentions differ"] * 3
    for case, annotator in zip(cases, ("ann", "bob", "bob"), strict=True):
        rule(ann, project, case, annotator=annotator)
    gold = parse_document(ann.export(project)["trip"])
    words = [[gold.mentions_by_id()[member].text for member in cluster.mentions] for cluster in gold.clusters]
    assert words == [["Alderton"], ["the capital"], ["Greystone Castle"], ["The castle"], ["cafe"]]
    assert all(cluster.link.review for cluster in gold.clusters)


def test_a_document_with_one_annotator_is_gold_as_it_stands(ann, bob):
    project = ann.create(WALK, LETTER, annotators="ann, bob", overlap="0")
    bob.open(project, "letter").decide("c1", EAST_MILLBROOK)
    assert gold_urls(ann, project, "letter") == {"c1": EAST_MILLBROOK}
    assert report(ann, project)["cases"] == []
