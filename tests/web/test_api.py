import csv
import io
import json

import pytest

from geolinker import Linker
from geolinker.documents.codec import to_json_value
from geolinker.documents.credit import CREDIT, credited
from geolinker.documents.reading import read_documents
from geolinker.documents.validation import parse_document
from geolinker.gazetteer.basemap import basemap
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box
from geolinker.maps.basemaps import View
from geolinker.web.app import create_app
from geolinker.web.example import examples
from geolinker.web.settings import MAX_BODY_BYTES, MAX_DOCUMENT_CHARACTERS, MAX_DOCUMENT_CLUSTERS
from tests.web.support import (
    ALDERTON,
    ALDERTON_NODE,
    CASTLE,
    EAST_MILLBROOK,
    TRIP,
    WEST_MILLBROOK,
    WORLD,
    jsonl,
    links_of,
)
from tests.worlds import boundary, node, relation, square, way


def test_link_returns_what_the_library_does_with_a_credit(client, linker):
    document = TRIP | {"mine": {"kept": True}}
    answer = client.post("/api/link", json=document).json
    expected = json.loads(json.dumps(to_json_value(linker.link(parse_document(document)))))
    assert answer == expected | {"attribution": CREDIT}
    assert links_of(answer)["c2"]["best_url"] == CASTLE


def test_a_document_is_read_as_it_is_from_a_file(client, linker, tmp_path):
    document = {
        "id": 7,
        "lang": None,
        "text": "Millbrook",
        "mentions": [{"id": 1, "start": "0", "end": 9.0}],
        "clusters": [{"id": 2, "mentions": [1], "within": "7,48,9,50"}],
    }
    (tmp_path / "one.jsonl").write_bytes(jsonl(document))
    (linked,) = linker.link_all(read_documents([tmp_path / "one.jsonl"]))
    answer = client.post("/api/link", json=document).json
    assert parse_document(answer) == credited(linked)
    assert links_of(answer)["2"]["best_url"] == WEST_MILLBROOK


def test_a_misspelt_limit_is_refused_and_not_ignored(client):
    assert (
        "unknown parameter `withn`" in client.get("/api/search?q=Millbrook&withn=JP").json["error"]["message"]
    )


def test_a_gazetteer_on_either_store_is_served(make_gazetteer, store, engine):
    with Linker(make_gazetteer(WORLD, store)) as linker:
        client = create_app(linker, engine).test_client()
        assert links_of(client.post("/api/link", json=TRIP).json)["c2"]["best_url"] == CASTLE
        assert client.get("/api/place?url=way/20").json["geometry"]["type"].endswith("Polygon")
        drawn = client.get("/api/basemap?west=6.9&south=47.2&east=7.1&north=47.3").json
        assert [shape["layer"] for shape in drawn["shapes"]] == ["land", "river"]
        assert client.get("/api/health").json["status"] == "ok"


@pytest.mark.parametrize(("within", "url"), [("7,48,9,50", WEST_MILLBROOK), ("12,44,14,46", EAST_MILLBROOK)])
def test_search_keeps_within_its_limit(client, within, url):
    answer = client.get("/api/search", query_string={"q": "Millbrook", "within": within}).json
    assert [candidate["url"] for candidate in answer["candidates"]] == [url]
    assert answer["attribution"] == CREDIT


@pytest.mark.parametrize("url", [ALDERTON_NODE, "relation/10", "https://www.wikidata.org/wiki/Q4242"])
def test_a_place_is_found_by_any_of_its_urls(client, url):
    properties = client.get("/api/place", query_string={"url": url}).json["properties"]
    assert {properties["url"], *properties["same_urls"]} == {ALDERTON, ALDERTON_NODE}
    assert properties["place"]["divisions"] == ["Freedonia"]


def test_around_lists_the_nearest_first(client):
    found = client.get("/api/around?lat=47.0101&lon=7.01&km=2").json["candidates"]
    assert (found[0]["url"], found[0]["reason"]) == (CASTLE, "11 m away")


def test_the_basemap_has_shapes_whose_points_lie_outside_the_view(client):
    drawn = client.get("/api/basemap?west=6.9&south=47.2&east=7.1&north=47.3").json
    assert {shape["layer"] for shape in drawn["shapes"]} == {"land", "river"}
    labels = client.get("/api/basemap?west=6&south=46&east=8&north=48").json["labels"]
    assert [label["name"] for label in labels if label["layer"] == "settlement"] == ["Alderton"]


def test_the_basemap_does_not_name_a_neighbour_on_its_stretch_of_border(make_gazetteer):
    tags = {"type": "boundary", "boundary": "administrative", "admin_level": "2", "ISO3166-1": "CH"}
    elements = [
        *boundary(1, square(47, 9, 1), 2, name="Freedonia"),
        way(2, [(46, 10), (48, 10)]),
        relation(2, [("way", 2, "outer"), ("way", 3, "outer")], tags, name="Sylvania"),
    ]
    with Gazetteer(make_gazetteer(elements)) as gazetteer:
        view = View(7, 45, 11, 49)
        assert len(gazetteer.in_box(Box(*view), limit=9)) == 2
        assert [label.name for label in basemap(gazetteer, view).labels] == ["Freedonia"]


def test_exports_hold_the_links_and_the_credit(client):
    linked = client.post("/api/link", json=TRIP).json
    files = {
        each: client.post(f"/api/export?format={each}", json=linked).data
        for each in ("jsonl", "csv", "geojson")
    }
    assert json.loads(files["jsonl"]) == linked
    assert list(csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig"))))[1]["link_best_url"] == CASTLE
    assert json.loads(files["geojson"])["features"][1]["geometry"]["type"].endswith("Polygon")
    assert all(b"ODbL" in content for content in files.values())


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"[]", 422, "a JSON object"),
        (b'{"text": "no id"}', 422, "`id`"),
        (b'{"id": "\\ud800"}', 400, "surrogate"),
        (b'{"id": "1", "deep": ' + b"[" * 100_000, 400, "deep"),
        (b'{"id": "1", "text": "a", "mentions": [{"id": "m", "start": 0, "end": 9}]}', 422, "ends at 9"),
        (b'{"id": "1", "clusters": [{"id": "c", "mentions": ["gone"]}]}', 422, "'gone'"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "8 MiB"),
        (json.dumps({"id": "1", "text": "a" * (MAX_DOCUMENT_CHARACTERS + 1)}), 413, "200,000 characters"),
        (
            json.dumps({"id": "1", "clusters": [{"id": str(n)} for n in range(MAX_DOCUMENT_CLUSTERS + 1)]}),
            413,
            "2,000 clusters",
        ),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_document_is_refused_with_its_cause(client, body, status, cause):
    response = client.post("/api/link", data=body, content_type="application/json")
    assert response.status_code == response.json["error"]["status"] == status
    assert cause in response.json["error"]["message"]


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/nothing", 404),
        ("GET", "/api/link", 405),
        ("POST", "/api/link", 415),
        ("GET", "/api/search", 400),
        ("GET", "/api/search?q=a&limit=0", 400),
        ("GET", "/api/search?q=a&within=Nowhereland", 422),
        ("GET", "/api/place?url=node/999", 404),
        ("GET", "/api/around?lat=nan&lon=0", 400),
        ("GET", "/api/projects/99999999999/export", 404),
    ],
)
def test_every_error_has_one_shape(client, method, path, status):
    response = client.open(path, method=method)
    assert (response.status_code, set(response.json["error"])) == (status, {"status", "message"})


def test_the_example_is_about_the_loaded_gazetteer(linker):
    (text,) = examples(linker.gazetteer)
    assert {"Alderton", "Greystone Castle"} <= {
        cluster.link.place.name for cluster in linker.link_text(text).clusters if cluster.link.place
    }


@pytest.mark.parametrize(
    ("elements", "openings"),
    [
        (WORLD[-4:], ["土曜の朝早く、奈良市に", "We arrived in Nara "]),
        ([node(1, 0, 0, amenity="cafe", name="Lone Cafe")], ["We arrived in Lone Cafe "]),
    ],
)
def test_the_example_makes_do_with_what_there_is(make_gazetteer, elements, openings):
    with Linker(make_gazetteer(elements)) as linker:
        texts = examples(linker.gazetteer)
    assert [text[: len(opening)] for text, opening in zip(texts, openings, strict=True)] == openings
