import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from geolinker import Linker
from geolinker.documents.reading import read_documents
from geolinker.ingest.update import Changes, update
from geolinker.linking.corrections.reading import read_corrections
from geolinker.web.app import create_app
from tests.web.support import (
    ALDERTON,
    ALDERTON_NODE,
    CASTLE,
    EAST_MILLBROOK,
    EAST_OAKLEY,
    LETTER,
    NARA,
    STATION,
    TRIP,
    WALK,
    WEST_MILLBROOK,
    WEST_OAKLEY,
    WORLD,
    Person,
    Tab,
    links_of,
)
from tests.worlds import build_gazetteer, node, write_extract


def test_the_queue_runs_from_least_to_most_certain(ann):
    project = ann.create(TRIP, WALK, LETTER)
    decided = 0
    while head := ann.next(project):
        rest = ann.export(project, annotator="ann", suggestions="true").values()
        waiting = [link for each in rest for link in links_of(each).values() if "review" not in link]
        assert head["confidence"] == min(link["confidence"] for link in waiting)
        Tab(ann, project, head["document"]).decide(head["cluster"])
        decided += 1
    assert decided == 6


def test_a_decision_records_who_when_and_the_place(ann):
    tab = ann.open(ann.create(TRIP), "trip")
    tab.decide("c1", "osm.org/node/1#map=5/1/1", other_urls=["node/9", "http://www.example.org/town/"])
    link = tab.reload().links["c1"]
    assert (link["best_url"], link["same_urls"], link["place"]["name"]) == (
        ALDERTON_NODE,
        [ALDERTON],
        "Alderton",
    )
    assert link["other_urls"] == [STATION, "http://www.example.org/town/"]
    assert (link["review"]["who"], link["review"]["suggestion_shown"]) == ("ann", True)
    assert datetime.fromisoformat(link["review"]["when"]).tzinfo
    assert "confidence" not in link
    assert tab.sheet["progress"] == {"decided": 1, "total": 3}


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://www.wikidata.org/wiki/Q1", "wikidata"),
        ("https://ja.wikipedia.org/wiki/奈良", "wikipedia"),
        ("https://example.org/cafe", "web"),
        ("https://www.openstreetmap.org/way/777", "osm"),
    ],
)
def test_a_url_that_the_gazetteer_lacks_is_stored(ann, url, source):
    tab = ann.open(ann.create(TRIP), "trip")
    tab.decide("c3", url, "PART_OF")
    assert {"tag": "PART_OF", "best_url": url, "source": source}.items() <= tab.links["c3"].items()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"tag": "MATCH", "url": "javascript:alert(1)"}, "not an http"),
        ({"tag": "MATCH", "url": "https://www.openstreetmap.org/#map=5/47/7"}, "shows a map"),
        ({"tag": "MATCH"}, "needs a URL"),
        ({"tag": "NOT_FOUND", "url": CASTLE}, "takes no URL"),
        ({"tag": "MATCH", "url": ALDERTON, "other_urls": [ALDERTON_NODE]}, "different places"),
        ({"tag": "MATCH", "url": ALDERTON, "other_urls": [CASTLE, NARA, STATION]}, "length <= 2"),
    ],
)
def test_an_impossible_answer_changes_nothing(ann, answer, cause):
    tab = ann.open(ann.create(TRIP), "trip")
    assert cause in tab.attempt("decide", cluster="c1", answer=answer).json["error"]["message"]
    assert tab.reload().sheet["revision"] == 0


@pytest.mark.parametrize(
    ("millbrook", "oakley"), [(WEST_MILLBROOK, WEST_OAKLEY), (EAST_MILLBROOK, EAST_OAKLEY)]
)
def test_a_decision_re_ranks_the_undecided(ann, millbrook, oakley):
    tab = ann.open(ann.create(WALK), "walk")
    tab.decide("c1", millbrook)
    assert tab.links["c2"]["best_url"] == oakley


def test_a_decision_never_changes_another(ann):
    tab = ann.open(ann.create(WALK), "walk")
    tab.decide("c2", WEST_OAKLEY)
    decided = tab.links["c2"]
    tab.decide("c1", EAST_MILLBROOK)
    assert tab.links["c2"] == decided


def test_new_names_bring_new_suggestions(ann):
    tab = ann.open(ann.create(LETTER), "letter")
    tab.edit("rename", cluster="c1", names=[" Greystone Castle ", ""])
    assert (tab.document["clusters"][0]["names"], tab.links["c1"]["best_url"]) == (
        ["Greystone Castle"],
        CASTLE,
    )


def test_a_decision_spreads_to_chosen_occurrences_and_is_undone_as_one(ann):
    project = ann.create(WALK, LETTER, LETTER | {"id": "card"})
    tab, letter, card = (ann.open(project, name) for name in ("walk", "letter", "card"))
    tab.decide("c1", EAST_MILLBROOK)
    others = ann.client.get(f"{project}/documents/{tab.id}/occurrences?cluster=c1").json
    assert [each["document_name"] for each in others] == ["letter", "card"]
    tab.edit("spread", cluster="c1", to=others[:1])
    assert letter.reload().links["c1"]["best_url"] == EAST_MILLBROOK
    assert ("review" in letter.links["c1"], "review" in card.reload().links["c1"]) == (True, False)
    assert tab.attempt("spread", cluster="c1", to=others).status_code == 409
    tab.undo()
    assert ("review" in tab.links["c1"], "review" in letter.reload().links["c1"]) == (True, False)


def test_undo_walks_back_through_documents_and_the_log_keeps_it(ann):
    project = ann.create(WALK, TRIP)
    walk, trip = ann.open(project, "walk"), ann.open(project, "trip")
    walk.decide("c1", WEST_MILLBROOK)
    walk.edit("reopen", cluster="c1")
    trip.edit("merge", cluster="c1", other="c3")
    assert walk.undo().status_code == 409
    trip.undo()
    assert list(trip.links) == ["c1", "c2", "c3"]
    trip.undo()
    assert (trip.document["id"], trip.links["c1"]["review"]["who"]) == ("walk", "ann")
    log = map(json.loads, ann.client.get(f"{project}/log").text.splitlines())
    assert [(each["do"], bool(each["undone"])) for each in log] == [
        ("decide", False),
        ("reopen", True),
        ("merge", True),
    ]


def test_of_simultaneous_tabs_one_wins_and_the_rest_are_refused(ann, team_app):
    project = ann.create(TRIP)
    tabs = [Person(team_app, "ann").open(project, "trip") for _ in range(4)]

    def attempt(number):
        answer = {"tag": "MATCH", "url": f"https://example.org/{number}"}
        return tabs[number].attempt("decide", cluster="c1", answer=answer).status_code

    with ThreadPoolExecutor(len(tabs)) as pool:
        statuses = list(pool.map(attempt, range(len(tabs))))
    assert sorted(statuses) == [200, 409, 409, 409]
    assert tabs[0].reload().links["c1"]["best_url"] == f"https://example.org/{statuses.index(200)}"


def test_an_edit_that_is_sent_again_is_acknowledged_and_made_once(ann):
    tab = ann.open(ann.create(TRIP), "trip")
    first, again = (tab.attempt("merge", cluster="c1", other="c2") for _ in range(2))
    assert (again.status_code, again.json) == (200, first.json)
    assert tab.attempt("merge", cluster="c1", other="c3").status_code == 409
    other_tab = ann.open(tab.project, "trip")
    other_tab.undo()
    assert tab.attempt("merge", cluster="c1", other="c2").status_code == 409


def test_a_tab_cannot_write_under_a_name_taken_since(ann):
    tab = ann.open(ann.create(TRIP, annotators="ann, bob"), "trip")
    ann.client.post("/signin", data={"name": "bob"})
    assert tab.attempt("decide", cluster="c1", answer={"tag": "NOT_FOUND"}).status_code == 403


def test_annotators_do_not_see_each_other(ann, bob):
    project = ann.create(WALK, annotators="ann, bob")
    tab = bob.open(project, "walk")
    before, theirs = tab.sheet, ann.open(project, "walk")
    theirs.decide("c1", EAST_MILLBROOK)
    assert tab.reload().sheet == before
    for path in ("export?annotator=ann", "export", "agreement", "log"):
        assert bob.client.get(f"{project}/{path}").status_code == 403
    assert bob.client.post(f"{project}/undo", json={"edit": theirs.sheet["last_edit"]}).status_code == 409
    assert bob.client.delete(project).status_code == 403


def test_a_frozen_project_takes_only_links_and_names(ann):
    tab = ann.open(ann.create(TRIP, frozen="true"), "trip")
    assert tab.attempt("merge", cluster="c1", other="c2").status_code == 403
    assert tab.attempt("delete_mention", mention="m1").status_code == 403
    tab.edit("rename", cluster="c3", names=["Cafe"])
    tab.decide("c3")


def test_hidden_suggestions_never_reach_the_browser(ann):
    project = ann.create(TRIP)
    tab = ann.open(project, "trip")
    ann.client.put(f"{project}/switches", json={"hide_suggestions": True})
    assert tab.attempt("decide", cluster="c3", answer={"tag": "NOT_FOUND"}).status_code == 409
    tab.reload().decide("c3")
    assert tab.links["c3"]["review"]["suggestion_shown"] is False
    assert "openstreetmap" not in json.dumps(tab.sheet)
    assert {"cluster": "c1", "place": None, "confidence": None}.items() <= ann.next(project).items()
    assert ann.client.get(f"{project}/export?annotator=ann&suggestions=true").status_code == 403


def test_no_export_passes_a_suggestion_off_as_an_answer(ann, tmp_path):
    project = ann.create(TRIP | {"source": "diary"})
    ann.open(project, "trip").decide("c2", CASTLE)
    for query in ({"annotator": "ann"}, {}):
        exported = ann.export(project, **query)["trip"]
        assert [key for key, link in links_of(exported).items() if link] == ["c2"]
        assert (exported["source"], exported["mentions"]) == ("diary", TRIP["mentions"])
        (tmp_path / "atd.json").write_bytes(
            ann.client.get(f"{project}/export", query_string=query | {"format": "atd"}).data
        )
        (read_back,) = read_documents([tmp_path / "atd.json"])
        assert [cluster.link and cluster.link.best_url for cluster in read_back.clusters] == [
            None,
            CASTLE,
            None,
        ]

    asked = f"{project}/export?annotator=ann&suggestions=true"
    rows = csv.DictReader(io.StringIO(ann.client.get(f"{asked}&format=csv").data.decode("utf-8-sig")))
    assert [(row["reviewed_by"], bool(row["link_confidence"])) for row in rows] == [
        ("", True),
        ("ann", False),
        ("", True),
    ]
    assert ann.client.get(f"{asked}&format=atd").status_code == 422


def test_decisions_outlive_their_places(make_gazetteer, engine, tmp_path):
    db = make_gazetteer(WORLD)
    with Linker(db) as linker:
        ann = Person(create_app(linker, engine), "ann")
        project = ann.create(TRIP)
        tab = ann.open(project, "trip")
        tab.decide("c2", CASTLE)
        before = links_of(ann.export(project)["trip"])["c2"]

        deletion = {"type": "way", "id": 20, "version": 2, "visible": False}
        update([Changes([write_extract([deletion], tmp_path / "change.osc")])], db)
        build_gazetteer([node(99, -30, -60, place="town", name="Faraway")], db)
        assert ann.client.get("/api/place?url=way/20").status_code == 404
        tab.decide("c1", ALDERTON)
        assert links_of(ann.export(project)["trip"])["c2"] == before
        tab.decide("c2", CASTLE, other_urls=[STATION])
        assert tab.links["c2"]["place"] == before["place"]
        features = json.loads(ann.client.get(f"{project}/export?format=geojson").data)["features"]
        assert features[1]["geometry"]["coordinates"] == pytest.approx([before["lon"], before["lat"]])


def test_a_decision_is_stored_even_where_the_rest_cannot_be_ranked(app, engine, make_gazetteer):
    project = Person(app, "ann").create(TRIP, within="Freedonia")
    with Linker(make_gazetteer([node(99, -30, -60, place="town", name="Faraway")])) as elsewhere:
        tab = Person(create_app(elsewhere, engine), "ann").open(project, "trip")
        tab.decide("c2", CASTLE)
    assert (tab.links["c2"]["review"]["who"], tab.links["c2"]["place"]["name"]) == ("ann", "Greystone Castle")


def test_a_project_exports_corrections_that_a_linker_takes(ann, tmp_path):
    project = ann.create(TRIP)
    ann.open(project, "trip").decide("c1", CASTLE)
    path = tmp_path / "corrections.csv"
    path.write_bytes(ann.client.get(f"{project}/export", query_string={"format": "corrections"}).data)
    [correction] = read_corrections(path)
    assert (correction.answer.url, correction.document) == (CASTLE, None)


def test_not_a_place_is_exported_as_a_correction_of_its_own_document(ann, bob):
    project = ann.create(WALK, annotators="ann, bob")
    mine, his = ann.open(project, "walk"), bob.open(project, "walk")
    for tab, cluster in ((mine, "c1"), (mine, "c2"), (his, "c1"), (his, "c2")):
        tab.edit("dismiss", cluster=cluster)
    his.undo()

    def exported(annotator):
        text = ann.client.get(f"{project}/export?format=corrections&annotator={annotator}").text
        return [(name, url, document) for name, url, _, _, document, *_ in csv.reader(text.splitlines()[1:])]

    millbrook, oakley = ((name, "not a place", "walk") for name in ("Millbrook", "Oakley"))
    assert (exported("ann"), exported("bob"), exported("")) == ([millbrook, oakley], [millbrook], [millbrook])


def test_a_project_s_map_has_points_and_no_outline_in_every_row(ann):
    project = ann.create(TRIP)
    ann.open(project, "trip").decide("c1", ALDERTON)
    features = json.loads(ann.client.get(f"{project}/export?format=geojson").data)["features"]
    assert features[0]["geometry"]["type"] == "Point"
