import json
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geolinker.web.reconciliation import BATCH_SIZE, CONTEXT
from tests.web.support import CASTLE


def ask(client, **queries):
    answer = client.post("/reconcile", data={"queries": json.dumps(queries)})
    assert answer.status_code == 200, answer.json
    return {key: value["result"] for key, value in answer.json.items()}


def suggest(client, subject, **query):
    service = client.get("/reconcile").json["suggest"][subject]
    found = client.get(service["service_url"] + service["service_path"], query_string=query).json["result"]
    return [each["id"] for each in found]


def test_the_manifest_points_at_routes_that_take_an_encoded_id(client):
    manifest = client.get("/reconcile").json
    assert manifest["versions"] == ["0.2"]
    assert {"name", "identifierSpace", "schemaSpace", "defaultTypes"} <= manifest.keys()
    view, preview = (
        manifest[key]["url"].replace("{{id}}", quote("way/20", safe="")) for key in ("view", "preview")
    )
    assert client.get(view).location == CASTLE
    page = client.get(preview)
    assert "Greystone Castle" in page.text
    assert "ODbL" in page.text
    assert "frame-ancestors" not in page.headers["Content-Security-Policy"]
    assert client.get("/reconcile/view?id=https://other.example/").status_code == 404


@pytest.mark.parametrize(
    "path", ["", "/suggest/entity?prefix=a", "/properties", "/preview?id=way/20", "?queries={"]
)
def test_any_origin_may_call_it(client, path):
    for method in ("GET", "OPTIONS"):
        response = client.open(
            f"/reconcile{path}", method=method, headers={"Origin": "http://127.0.0.1:3333"}
        )
        assert response.status_code in (200, 400)
        assert response.headers["Access-Control-Allow-Origin"] == "*"


def test_only_a_sure_answer_is_a_match(client):
    found = ask(
        client, sure={"query": "Greystone Castle"}, namesakes={"query": "Millbrook"}, none={"query": "Xyzzy"}
    )
    best = found["sure"][0]
    assert (best["id"], best["match"], [each["id"] for each in best["type"]]) == (
        "way/20",
        True,
        ["FAC", "castle"],
    )
    assert [(each["name"], each["match"]) for each in found["namesakes"]] == [("Millbrook", False)] * 2
    assert found["none"] == []


def test_get_answers_like_post_and_rows_are_independent(client):
    query = {"query": "Millbrook", "limit": 1}
    alone = client.get("/reconcile", query_string={"queries": json.dumps({"q": query})}).json["q"]["result"]
    neighbour = {"query": "Oakley", "properties": [{"pid": "within", "v": "12,44,14,46"}]}
    assert ask(client, q=query, other=neighbour)["q"] == alone
    assert len(alone) == 1


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"within": "12,44,14,46"}, "node/3"),
        ({"within": [{"id": "relation/11", "name": "Freedonia"}, "7,48,9,50"]}, "node/2"),
        ({"lat": 45, "lon": "13.0"}, "node/3"),
        ({"lat": 49, "lon": 8}, "node/2"),
        ({"near": "Nowhereland", "within": "7,48,9,50"}, "node/2"),
    ],
)
def test_properties_are_context(client, properties, expected):
    query = {"query": "Millbrook", "properties": [{"pid": pid, "v": v} for pid, v in properties.items()]}
    assert ask(client, q=query)["q"][0]["id"] == expected


def test_an_id_an_absent_query_and_a_strict_type(client):
    found = ask(
        client,
        id={"query": "node/3"},
        absent={"properties": [{"pid": "within", "v": "AT"}]},
        strict={"query": "Millbrook", "type": ["FAC"], "type_strict": "any"},
    )
    assert [(each["id"], each["match"]) for each in found["id"]] == [("node/3", True)]
    assert found["absent"] == found["strict"] == []


def test_a_cell_too_long_for_a_name_has_no_candidates(client):
    found = ask(client, long={"query": "a" * 5_000}, next={"query": "Greystone Castle"})
    assert (found["long"], found["next"][0]["id"]) == ([], "way/20")


def test_too_large_a_batch_is_refused(client):
    queries = {str(number): {"query": "a"} for number in range(BATCH_SIZE + 1)}
    assert client.post("/reconcile", data={"queries": json.dumps(queries)}).status_code == 413


def test_suggestions_complete_a_prefix(client):
    assert suggest(client, "entity", prefix="Greyst")[0] == "way/20"
    assert (
        suggest(client, "entity", prefix="Millbrook", cursor=1)
        == suggest(client, "entity", prefix="Millbrook")[1:]
    )
    assert suggest(client, "type", prefix="cast") == ["castle"]
    assert suggest(client, "property", prefix="tag:name:en") == ["tag:name:en"]


def test_extension_gives_typed_cells_for_every_row(client):
    assert [
        each["id"] for each in client.get("/reconcile/properties?type=LOC&limit=2").json["properties"]
    ] == ["lat", "lon"]
    request = {
        "ids": ["node/6", "node/999"],
        "properties": [{"id": key} for key in ("lat", "divisions", "tag:name:en")],
    }
    answer = client.post("/reconcile", data={"extend": json.dumps(request)}).json
    assert [each["id"] for each in answer["meta"]] == ["lat", "divisions", "tag:name:en"]
    assert answer["rows"] == {
        "node/6": {
            "lat": [{"float": 34.685}],
            "divisions": [{"str": "日本"}],
            "tag:name:en": [{"str": "Nara"}],
        },
        "node/999": {"lat": [], "divisions": [], "tag:name:en": []},
    }


_values = st.text(max_size=20) | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
_properties = st.fixed_dictionaries({"pid": st.sampled_from(list(CONTEXT)), "v": _values | st.lists(_values)})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=30) | st.just("Oakley"), st.lists(_properties, max_size=4), st.integers(0, 100))
def test_no_cell_fails_its_batch(client, text, properties, limit):
    found = ask(client, q={"query": text, "properties": properties, "limit": limit})["q"]
    scores = [each["score"] for each in found]
    assert scores == sorted(scores, reverse=True)
    assert sum(each["match"] for each in found) <= 1


@pytest.mark.parametrize("pid", ["within", "near"])
def test_a_matched_context_cell_is_read_by_its_id(client, pid):
    def first(oakley):
        context = {"pid": pid, "v": {"id": oakley, "name": "Freedonia" if pid == "within" else "Oakley"}}
        results = ask(client, q={"query": "Millbrook", "limit": 2.0, "properties": [context]})["q"]
        return results[0]["id"] if results else None

    if pid == "near":
        assert (first("node/4"), first("node/5")) == ("node/2", "node/3")
    else:
        assert (first("relation/13"), first("relation/11") is None) == (None, False)
