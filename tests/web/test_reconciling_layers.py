"""Reconciliation over own places and the built-in world."""

import json

import pytest

from geolinker import Linker
from geolinker.documents.credit import ALL_CREDITS, WORLD_CREDIT
from geolinker.ingest.pipeline import ingest
from tests.web.test_reconciliation import ask, suggest

SITE = "https://acme.example/"


@pytest.fixture(scope="module")
def linker(with_world, make_db, tmp_path_factory):
    branches = tmp_path_factory.mktemp("lists") / "branches.csv"
    branches.write_text(f"name,lat,lon,url\nQuorvex North,51,8,{SITE}\nQuorvex South,49,8,{SITE}\n")
    ingest([branches], db := make_db())
    with Linker(db) as opened:
        yield opened


def fetched(client, id, fact):
    extension = {"ids": [id], "properties": [{"id": fact}]}
    (cell,) = client.post("/reconcile", data={"extend": json.dumps(extension)}).json["rows"][id][fact]
    return next(iter(cell.values()))


@pytest.mark.parametrize(
    ("name", "code"), [("Tallinn", "EE"), ("Canada", "CA"), ("Eiffel Tower", "FR"), ("Tallinn Airport", "EE")]
)
def test_a_place_of_the_world_is_matched_shown_and_extended(client, name, code):
    id = ask(client, q={"query": name})["q"][0]["id"]
    assert (fetched(client, id, "country_code"), fetched(client, id, "attribution")) == (code, WORLD_CREDIT)
    assert client.get("/reconcile/view", query_string={"id": id}).location == id
    assert "GeoNames" in client.get("/reconcile/preview", query_string={"id": id}).text
    assert id in suggest(client, "entity", prefix=name)
    assert client.get("/reconcile").json["attribution"] == ALL_CREDITS


@pytest.mark.parametrize("area", ["Texas", "Lamar County, Texas"])
def test_a_cell_that_is_matched_to_the_world_limits_its_row(client, area):
    matched = {"id": ask(client, q={"query": area})["q"][0]["id"]}
    (best, *_) = ask(client, q={"query": "Paris", "properties": [{"pid": "within", "v": matched}]})["q"]
    assert "Texas" in best["description"]


def test_branches_that_share_a_site_have_an_id_each(client):
    found = ask(client, north={"query": "Quorvex North"}, south={"query": "Quorvex South"})
    ids = [found[key][0]["id"] for key in ("north", "south")]
    assert [fetched(client, id, "lat") for id in ids] == [51, 49]
    assert [fetched(client, id, "url") for id in ids] == [SITE, SITE]
    assert [result["match"] for result in found["north"][1:]] == [False] * (len(found["north"]) - 1)
    assert set(ids) <= set(suggest(client, "entity", prefix="Quorvex"))
