"""An uploaded column of areas is read as `geolinker link` reads it."""

import pytest

from geolinker import Linker
from tests.web.support import Person

STORES = b"city,state\nLondon,CA\nFresno,CA\nSalem,IN\nAustin,TX\nDayton,N/A\nSeattle,Narnia\n"
COLUMNS = {"column": "city", "within_column": "state"}


@pytest.fixture(scope="module")
def linker(with_world):
    with Linker([]) as opened:
        yield opened


def link_of(document):
    return document["clusters"][0]["link"]


def test_the_form_reads_codes_by_their_column_and_keeps_to_that(app):
    ann = Person(app, "ann")
    answer = ann.upload({"stores.csv": STORES}, "/api/form/files", **COLUMNS).json
    links = list(map(link_of, answer["documents"]))
    assert [link["place"]["country_code"] for link in links] == ["US"] * 6
    assert links[-1]["confidence"] < 0.5
    assert [notice for notice in answer["notices"] if "'CA' is California" in notice]
    again = ann.client.post("/api/form/link", json={"document": answer["documents"][0]}).json
    assert "California" in link_of(again)["place"]["divisions"]


def test_a_project_reads_them_in_the_same_way(app):
    ann = Person(app, "ann")
    project = ann.upload({"stores.csv": STORES}, **COLUMNS).json
    exported = ann.client.get(
        f"/api/projects/{project['id']}/export?format=csv&suggestions=1&annotator=ann"
    ).text
    assert "California" in exported.splitlines()[1]
