import gzip
import io
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from geolinker.documents.codec import to_json_line
from geolinker.events.corpus import EventLink
from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers.base import labels_of
from geolinker.events.scoring import score_links
from geolinker.web.app import create_app
from geolinker.web.store.accounts import add_account, issue_token
from geolinker.web.store.database import open_projects
from tests.events.builders import NEWS, document, run, words_of
from tests.web.support import MARKUP, Person

DOCUMENTS = [
    document("x", f"🌊 A pier [fell]. {MARKUP} Boats [sank].", title=MARKUP),
    document("y", "After the [collapse], a dinghy [foundered]."),
]
FILE = b"".join(map(to_json_line, DOCUMENTS))
(FELL, SANK), (COLLAPSE, FOUNDERED) = ([[m.start, m.end] for m in each.mentions] for each in DOCUMENTS)
SAME = {"left": FELL, "right": COLLAPSE, "answers": [0, 0, 0, 2]}
MEMBER = {"left": SANK, "right": FOUNDERED, "answers": [0, 0, 1, 1]}


def create(person, annotators="ann, bob"):
    response = person.upload({"corpus.jsonl": FILE}, "/api/events", annotators=annotators)
    assert response.status_code == 201, response.json
    project = f"/events/{response.json['id']}"
    return project, "/api" + person.client.get(f"{project}/next").location


def save(person, task, *links, revision=0, finished=True, annotator=None):
    sheet = {
        "annotator": annotator or person.name,
        "revision": revision,
        "finished": finished,
        "links": links,
    }
    return person.client.put(task, json=sheet)


def test_votes_and_rulings_become_a_release(ann, bob, tmp_path):
    project, task = create(ann)
    save(ann, task, SAME, MEMBER)
    save(bob, task, SAME, finished=False)
    assert ann.client.get(f"/api{project}/corpus").status_code == 422
    assert [person.client.get(f"{project}/next").location for person in (ann, bob)] == [project, task[4:]]
    save(bob, task, SAME, revision=1)
    ruling = {
        "mention_spans": [["x", *SANK], ["y", *FOUNDERED]],
        "label": "partial",
        "partial_type": "membership",
    }
    assert ann.client.post(f"{task}/rulings", json=ruling).status_code == 201
    (tmp_path / "release.zip").write_bytes(ann.client.get(f"/api{project}/corpus").data)
    corpus = read_corpus(tmp_path / "release.zip")
    assert words_of(corpus) == {"collapse=fell", "foundered=sank"}
    assert [(link.identity, link.kind) for link in corpus.links.values()] == [
        ("full", None),
        ("partial", "membership"),
    ]
    lines = ann.client.get(f"/api{project}/votes").text.splitlines()
    assert [line.get("annotator") or line["adjudicator"] for line in map(json.loads, lines)] == [
        "ann",
        "bob",
        "ann",
    ]


def test_a_stale_tab_or_a_wrong_sheet_changes_nothing(ann, team_app):
    _, task = create(ann)
    assert save(ann, task, SAME).json == {"revision": 1}
    assert [
        save(ann, task).status_code,
        save(ann, task, revision=5).status_code,
        save(ann, task, revision=1, annotator="bob").status_code,
        save(ann, task, SAME | {"left": [0, 1]}, revision=1).status_code,
        save(ann, task, SAME | {"answers": [0, 0, 0, 4]}, revision=1).status_code,
        save(Person(team_app, "eve"), task).status_code,
    ] == [409, 409, 409, 422, 400, 403]
    assert ann.client.get(task).json["sheet"]["links"] == [SAME]


def test_deleting_a_project_takes_its_tasks(ann):
    (project, task), (other, other_task) = create(ann), create(ann)
    save(ann, task, SAME)
    assert ann.client.get(other_task.replace(other, project)).status_code == 404
    assert ann.client.delete(f"/api{project}").status_code == 204
    assert [ann.client.get(path).status_code for path in (task, other_task)] == [404, 200]


def test_annotators_see_only_their_own_votes_and_strangers_nothing(linker, tmp_path):
    with open_projects(tmp_path / "projects.db") as engine:
        client = create_app(linker, engine).test_client()
        tokens = {}
        for name in ("ann", "bob", "eve"):
            add_account(engine, name, "a long password")
            tokens[name] = {"Authorization": f"Bearer {issue_token(engine, name, 'api')}"}
        form = {"name": "Test", "annotators": "ann, bob", "files": (io.BytesIO(FILE), "corpus.jsonl")}
        client.post("/api/events", data=form, headers=tokens["ann"])
        client.put("/api/events/1/tasks/1", json={"annotator": "ann", "links": [SAME]}, headers=tokens["ann"])
        paths = (
            "/api/events/1/tasks/1",
            "/api/events/1/votes",
            "/api/events/1/corpus",
            "/events/1/tasks/1/rulings",
        )
        statuses = {
            name: [client.get(path, headers=tokens.get(name)).status_code for path in paths]
            for name in ("bob", "eve", "nobody")
        }
        assert statuses == {"bob": [200, 403, 403, 403], "eve": [404] * 4, "nobody": [401] * 4}
        assert client.get(paths[0], headers=tokens["bob"]).json["sheet"]["links"] == []
        client.put("/api/events/1/annotators", json={"annotators": "bob"}, headers=tokens["ann"])
        managers_page = client.get("/events/1", headers=tokens["ann"]).text
        assert "left to settle" in managers_page
        assert "another name" not in managers_page


def test_where_there_are_accounts_every_annotator_needs_one(tmp_path):
    with open_projects(tmp_path / "projects.db") as engine:
        add_account(engine, "ann", "a long password")
    result = run("annotate", NEWS, "--annotators", "Ann、Bbo", "--projects", tmp_path / "projects.db")
    assert "no account for bbo" in result.stderr


def test_the_command_line_makes_a_project_and_reads_its_votes(linker, tmp_path):
    projects = ("--projects", tmp_path / "projects.db")
    assert run("annotate", NEWS, "--annotators", "Ann", *projects).stdout == "1\n"
    with open_projects(projects[1]) as engine:
        person = Person(create_app(linker, engine), "ann")
        for task in (1, 2, 3):
            assert save(person, f"/api/events/1/tasks/{task}").status_code == 200
    run("votes", 1, *projects, "-o", tmp_path / "votes.jsonl")
    assert "1 of 2" in run("label", NEWS, tmp_path / "votes.jsonl", "--annotators", 1).stdout
    assert "no event project 2" in run("votes", 2, *projects, "-o", tmp_path / "other.jsonl").stderr


RULING = {"mention_spans": [["x", *SANK], ["y", *FOUNDERED]], "label": "none"}


def release_of(person, project, tmp_path):
    (tmp_path / "release.zip").write_bytes(person.client.get(f"/api{project}/corpus").data)
    return read_corpus(tmp_path / "release.zip")


def test_a_save_that_is_sent_twice_counts_once(ann):
    _, task = create(ann)
    assert [save(ann, task, SAME).json for _ in range(2)] == [{"revision": 1}] * 2


@pytest.mark.parametrize("later_votes", [([MEMBER], [MEMBER]), ([], [])])
def test_a_ruling_stands_and_stays_listed_whatever_the_votes_become(ann, bob, tmp_path, later_votes):
    project, task = create(ann)
    save(ann, task, MEMBER), save(bob, task)
    ann.client.post(f"{task}/rulings", json=RULING)
    for person, links in zip((ann, bob), later_votes, strict=True):
        assert save(person, task, *links, revision=1).status_code == 200
    assert release_of(ann, project, tmp_path).links == {}
    assert '<option value="none" selected>' in ann.client.get(f"{task[4:]}/rulings").text


def test_an_unsettled_pair_is_neither_trained_on_nor_scored(ann, bob, tmp_path):
    project, task = create(ann)
    save(ann, task, SAME, MEMBER), save(bob, task, SAME)
    corpus = release_of(ann, project, tmp_path)
    scores = score_links(corpus, corpus.links | dict.fromkeys(corpus.vague, EventLink()))
    assert (scores.pairs, scores.ignored, scores.precision) == (3, 1, 1)
    assert labels_of(corpus.storylines[0], corpus).judged.tolist() == [True, True, True, False]


def test_five_who_start_together_fill_each_pairs_three_seats(team_app):
    people = [Person(team_app, name) for name in ("ann", "bob", "cy", "di", "ed")]
    three = FILE + to_json_line(document("z", "It [fell]."))
    number = people[0].upload({"a.jsonl": three}, "/api/events", annotators="ann, bob, cy, di, ed").json["id"]
    with ThreadPoolExecutor(len(people)) as pool:
        dealt = list(pool.map(lambda person: person.client.get(f"/events/{number}/next").location, people))
    (full, holders), (_, others) = Counter(dealt).most_common()
    assert (holders, others) == (3, 2)
    late = next(person for person, task in zip(people, dealt, strict=True) if task != full)
    assert not late.client.get(f"/api{full}").json["is_open"]
    assert save(late, f"/api{full}").status_code == 409


def test_a_seat_is_freed_when_its_holder_leaves_or_never_begins(team_app, monkeypatch):
    ann, *others, di = (Person(team_app, name) for name in ("ann", "bob", "cy", "di"))
    project, task = create(ann, "ann, bob, cy, di")
    for person in others:
        save(person, task, SAME, finished=False)
    assert not di.client.get(task).json["is_open"]
    with monkeypatch.context() as later:
        later.setattr("geolinker.web.events.seats.now", lambda: "2999-01-01T00:00:00+00:00")
        assert di.client.get(task).json["is_open"]
    ann.client.put(f"/api{project}/annotators", json={"annotators": "ann, bob, di"})
    assert save(di, task).status_code == 200


def test_a_project_of_release_0_1_0_keeps_its_votes_and_rulings(linker, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "event-projects-0.1.0.db.gz"
    (tmp_path / "projects.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with open_projects(tmp_path / "projects.db") as engine:
        assert_event_project_is_whole(Person(create_app(linker, engine), "ann"), tmp_path)


def assert_event_project_is_whole(ann, folder):
    links = release_of(ann, "/events/1", folder).links
    assert [(link.identity, link.kind) for link in links.values()] == [
        ("full", None),
        ("partial", "membership"),
    ]
    assert ann.client.get("/events/1").status_code == 200
    assert save(ann, "/api/events/1/tasks/1", revision=1).json == {"revision": 2}
