import csv
import io

import pytest

from geolinker import Linker
from geolinker.web.app import create_app
from tests.web.support import CASTLE, EAST_MILLBROOK, LETTER, TRIP, Person, jsonl, links_of
from tests.worlds import boundary, node, square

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
    exported = ann.client.get(f"/api/projects/{response.json['id']}/export?format=csv").data
    rows = csv.reader(io.StringIO(exported.decode("utf-8-sig")))
    assert [",".join(row[:4]) for row in rows][1:] == TABLE.splitlines()[1:]


def test_each_of_several_tables_can_be_exported_alone(ann):
    files = {"a.csv": b"place,n\nOakley,-1\n", "b.csv": b"city\nAlderton\n", "c.jsonl": jsonl(LETTER)}
    project = f"/api/projects/{ann.upload(files).json['id']}"

    def lines(**query):
        return ann.client.get(f"{project}/export", query_string={"format": "csv"} | query).text.splitlines()

    assert len(lines()) == 1 + 3
    assert [line.split(",")[:2] for line in lines(table="a.csv")] == [["\ufeffplace", "n"], ["Oakley", "-1"]]
    assert "table=b.csv" in ann.client.get(project.removeprefix("/api")).text
    assert "already has a table" in ann.upload({"a.csv": b"place\n\nX\n"}, f"{project}/documents").text


def test_a_link_of_nobody_in_the_team_goes_to_one_annotator_only(ann, bob):
    def decided(id, **review):
        link = {"tag": "MATCH", "best_url": EAST_MILLBROOK, **review}
        return LETTER | {"id": id, "clusters": [LETTER["clusters"][0] | {"link": link}]}

    project = bob.create(decided("gold"), decided("theirs", review={"who": "eve"}), annotators="ann, bob")
    for person, kept in ((ann, False), (bob, True)):
        documents = person.export(project, annotator=person.name).values()
        assert [bool(links_of(document)["c1"]) for document in documents] == [kept, kept]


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
            {"t.csv": TABLE.replace("place,area", "a,b").encode()},
            {},
            "t.csv: say which column holds the place names; the columns are 'id'",
        ),
        ({"t.csv": TABLE.encode()}, {"column": "town"}, "t.csv: no column is called 'town'"),
        ({"t.csv": TABLE.encode()}, {"encoding": "klingon"}, "'klingon' is no encoding"),
        ({"t.csv": b"place\tn\nA\t1\nB\t2\t3\n"}, {}, "t.csv, line 3: the row has 3 cells"),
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


@pytest.mark.parametrize("header", ["", "Place\n"])
def test_a_list_of_names_has_a_row_for_each_line(ann, header):
    names = ["alderton", "Millbrook, Freedonia", "Split"]
    files = {"list.txt": (header + "\n".join(names)).encode()}
    column = ann.upload(files, "/api/preview").json["preview"]["place_column"]
    response = ann.upload(files, column=column)
    assert "read as a list of names" in response.json["notices"][0]
    assert [each["clusters"][0]["names"] for each in suggestions(ann, response).values()] == [
        [n] for n in names
    ]


def test_a_column_of_regions_is_read_as_link_reads_it(make_gazetteer, engine):
    elements = [
        *boundary(1, square(38, -110, 12), 2, {"ISO3166-1": "US"}, name="United States"),
        *boundary(2, square(36, -119, 2), 4, {"ISO3166-2": "US-CA"}, name="California"),
        *boundary(3, square(31, -101, 2), 4, {"ISO3166-2": "US-TX"}, name="Texas"),
        *boundary(4, square(60, -110, 5), 2, {"ISO3166-1": "CA"}, name="Canada"),
        node(1, 36, -119, place="town", name="Fresno"),
        node(2, 31, -101, place="town", name="Waco"),
        node(3, 60, -110, place="city", name="Fresno", population="900000"),
    ]
    with Linker(make_gazetteer(elements)) as linker:
        ann = Person(create_app(linker, engine), "ann")
        table = b"place,state\nFresno,CA\nWaco,TX\nWaco,N/A\nWaco,TX\nWaco,Xyzzy\n"
        response = ann.upload({"t.csv": table}, column="place", within_column="state")
        assert "read as states" in response.json["notices"][0]
        tab = ann.open(f"/api/projects/{response.json['id']}", "t.csv, line 2")
        tab.edit("rename", cluster="line 2", names=["Fresno"])  # which links it again
        links = [link for each in suggestions(ann, response).values() for link in links_of(each).values()]
        assert [link["best_url"].rpartition("/")[2] for link in links] == ["1", "2", "2", "2", "2"]
        search = {"name": "Fresno", "region": ["CA"], "frames": tab.document["extra"]["frames"]}
        assert ann.client.post("/api/candidates", json=search).json["best_url"].endswith("node/1")
        assert len(ann.client.post("/api/candidates", json=search | {"region": []}).json["candidates"]) == 2
