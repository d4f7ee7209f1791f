import csv
import io

import pytest

from tests.web.support import CASTLE, EAST_MILLBROOK, LETTER, TRIP, jsonl, links_of

TABLE = "id,place,area,day\n007,Greystone Castle,AT,1\n008,Millbrook,,2\n009,=Oakley,,2\n010,東大寺,JP,\n"


def suggestions(person, response):
    assert response.status_code == 201, response.json
    return person.export(f"/api/projects/{response.json['id']}", annotator=person.name, suggestions="true")


def test_plain_text_gets_mentions_and_suggestions(ann):
    found = suggestions(
        ann, ann.upload({"notes/日記.txt": b"We climbed to Greystone Castle.", "../none.txt": b"Fine."})
    )
    assert [link["best_url"] for link in links_of(found["日記"]).values()] == [CASTLE]
    assert found["none"]["clusters"] == []


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace(",", ";").encode("utf-16"),
        TABLE.replace("place", "Place").encode("utf-8-sig"),
    ],
    ids=["clean", "semicolons", "case"],
)
def test_a_table_keeps_its_cells_and_groups_its_rows(ann, content):
    response = ann.upload({"t.csv": content}, column="place", within_column="area", group_by="day")
    found = suggestions(ann, response)
    assert {name: len(each["clusters"]) for name, each in found.items()} == {
        "t.csv, line 5": 1,
        "t.csv: 1": 1,
        "t.csv: 2": 2,
    }
    assert links_of(found["t.csv: 1"])["line 2"]["best_url"] == CASTLE
    exported = ann.client.get(f"/api/projects/{response.json['id']}/export?format=csv").data.decode(
        "utf-8-sig"
    )
    assert sorted(row["id"] for row in csv.DictReader(io.StringIO(exported))) == ["007", "008", "009", "010"]
    assert ",=Oakley" not in exported


def test_an_imported_answer_goes_only_to_whoever_gave_it(ann, bob):
    link = {
        "tag": "MATCH",
        "best_url": EAST_MILLBROOK,
        "review": {"who": "ann", "when": "2026-01-01T00:00:00Z"},
    }
    project = ann.create(
        LETTER | {"clusters": [LETTER["clusters"][0] | {"link": link}]}, annotators="ann, bob"
    )
    assert links_of(ann.export(project, annotator="ann")["letter"])["c1"]["review"] == link["review"]
    assert "review" not in bob.open(project, "letter").links["c1"]


def test_any_characters_are_stored(ann):
    project = ann.create({"id": "a\0b", "clusters": [{"id": "c\0", "names": ["Oak\0ley 𠮷" + "é" * 900]}]})
    ann.open(project, "a\0b").decide("c\0")
    assert links_of(ann.export(project)["a\0b"])["c\0"]["tag"] == "NOT_FOUND"


@pytest.mark.parametrize(
    ("files", "fields", "message"),
    [
        ({}, {}, "Choose at least one file"),
        ({"c.jsonl": b""}, {}, "The files hold no document"),
        ({"c.jsonl": jsonl(TRIP) + b'{"id": \n'}, {}, "c.jsonl, line 2: "),
        ({"c.jsonl": jsonl(TRIP, TRIP)}, {}, "The project would have two documents with the id 'trip'"),
        ({"c.jsonl": jsonl({"id": "long", "text": "a " * 150_000})}, {}, "Document 'long' is past the limit"),
        (
            {"t.csv": TABLE.encode()},
            {},
            "t.csv: say which column holds the place names; the columns are 'id'",
        ),
        ({"t.csv": TABLE.encode()}, {"column": "town"}, "t.csv: no column is called 'town'"),
        ({"c.jsonl": jsonl(TRIP)}, {"name": " "}, "A project needs a name"),
        ({"c.jsonl": jsonl(TRIP)}, {"annotators": "<b>"}, "'<b>' is not a name"),
    ],
)
def test_a_bad_import_names_its_cause_and_stores_nothing(ann, files, fields, message):
    before = ann.client.get("/api/projects").json
    assert ann.upload(files, **fields).json["error"]["message"].startswith(message)
    assert ann.client.get("/api/projects").json == before


def test_a_deleted_project_is_gone_and_its_id_is_not_used_again(ann):
    project = ann.create(TRIP)
    tab = ann.open(project, "trip")
    tab.decide("c3")
    assert ann.client.delete(project).status_code == 204
    assert ann.create(TRIP) != project
    assert tab.attempt("reopen", cluster="c3").status_code == 404
