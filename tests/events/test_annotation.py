import io
import json

import pytest

from geolinker.documents.codec import to_json_line
from geolinker.events.formats.reading import read_corpus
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


@pytest.fixture
def task_page(new_page):
    page = new_page()
    page.goto("/events")
    page.set_input_files("[name=files]", {"name": "a.jsonl", "mimeType": "text/plain", "buffer": FILE})
    page.fill("[name=name]", "Pier")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Annotate").click()
    page.wait_for_selector("#left .current")
    return page


def link(page, words, keys):
    page.locator("#right").get_by_role("button", name=words).click()
    page.keyboard.type(keys)
    page.keyboard.press("Enter")


def test_a_pair_is_annotated_and_adjudicated_in_the_browser(task_page, assert_accessible):
    page = task_page
    assert page.inner_text("#left") == DOCUMENTS[0].text
    link(page, "foundered", "1113")
    page.locator("#links").get_by_role("button", name="foundered").click()
    assert_accessible(page)
    page.get_by_role("button", name="Remove the link").click()
    page.wait_for_selector("text=has no link")
    page.keyboard.press("ArrowRight")
    link(page, "foundered", "1122")
    page.wait_for_selector("#right .current")
    page.reload()
    page.wait_for_selector("#right .current")
    assert page.locator(".current").all_inner_texts() == ["sank", "foundered"]
    page.get_by_role("button", name="Finish this pair").click()
    page.get_by_role("link", name="Adjudicate").click()
    page.wait_for_url("**/rulings?*")
    with page.expect_response("**/api/**/rulings"):
        page.select_option("[name=partial_type]", "membership")
    assert_accessible(page)
    page.get_by_role("link", name="Pier").click()
    page.wait_for_selector("text=Labels and agreement")
    rows = [" ".join(row.split()) for row in page.locator("tr").all_inner_texts()]
    assert {"Full links 0", "Partial links: membership 1"} <= set(rows)
    assert_accessible(page)


def test_a_failed_save_is_shown_and_keeps_the_answers(task_page):
    task_page.route("**/api/**", lambda route: route.abort())
    link(task_page, "collapse", "1113")
    task_page.wait_for_selector("text=The server cannot be reached")
    assert (task_page.locator("#right .current").count(), task_page.locator("input:checked").count()) == (
        0,
        4,
    )
