import json

import pytest
from click.testing import CliRunner

from geolinker import Linker
from geolinker.cli import main

GERMAN = "Wir sind mit dem Zug nach Schaan gefahren."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GEOLINKER_DB", raising=False)
    (tmp_path / "trip.txt").write_text("We left Vaduz and climbed to the castle.", encoding="utf-8")
    (tmp_path / "reise.txt").write_text(GERMAN, encoding="utf-8")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["mentions", *arguments])


def test_it_needs_no_gazetteer_and_links_nothing():
    document = json.loads(run("trip.txt").stdout)
    assert [mention["text"] for mention in document["mentions"]] == ["Vaduz", "castle"]
    assert document["clusters"][0] == {"id": "c1", "mentions": ["m1"], "names": ["Vaduz"], "type": "LOC"}


def test_another_language_is_guessed_and_read(db):
    document = json.loads(run("reise.txt", "--db", db).stdout)
    assert (document["lang"], document["clusters"][0]["names"]) == ("de", ["Schaan"])


def test_a_gazetteer_that_was_asked_for_must_exist():
    result = run("trip.txt", "--db", "missing.db")
    assert result.exit_code == 1
    assert "missing.db" in result.stderr


def test_a_bad_document_is_reported_and_the_rest_are_written(folder):
    (folder / "bad.jsonl").write_text("{")
    result = run("bad.jsonl", "trip.txt", "-o", "out.jsonl")
    assert result.exit_code == 1
    assert "bad.jsonl" in result.stderr
    assert json.loads((folder / "out.jsonl").read_text())["id"] == "trip"


def test_nothing_is_written_where_nothing_could_be_read(folder):
    (folder / "out.jsonl").write_text("earlier work")
    (folder / "bad.jsonl").write_text("{")
    assert run("bad.jsonl", "-o", "out.jsonl").exit_code == 1
    assert (folder / "out.jsonl").read_text() == "earlier work"


def test_a_table_has_a_row_for_each_mention(folder):
    (folder / "trip.txt").write_text("We took the bus to Vaduz. Vaduz was quiet.")
    assert run("trip.txt", "-o", "out.csv").exit_code == 0
    table = (folder / "out.csv").read_text(encoding="utf-8-sig")
    assert (table.count("TRANS_NOM"), table.count("LOC_NAME")) == (1, 2)


def test_text_to_links(db):
    with Linker(db) as linker:
        document = linker.link_text("Vaduz is the capital. We walked from there to Schaan.")
    assert [(len(c.mentions), c.link.place.name) for c in document.clusters] == [(3, "Vaduz"), (1, "Schaan")]
