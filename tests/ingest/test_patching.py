"""An update writes only some rows, and an ingest may work in many pieces. Both must give the same rows."""

import sqlite3
from contextlib import closing

import pytest

from geolinker.ingest import update as updating
from geolinker.ingest import workspace
from geolinker.ingest.arranging import batches, nearby
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.reading import extracts
from geolinker.ingest.storing import copies
from geolinker.ingest.update import Changes, update
from geolinker.ingest.writing.sqlite import SqliteWriter
from tests.ingest.edited_map import EditedMap
from tests.worlds import node, rows, write_extract

OWN_PLACES = "name,lat,lon\nCamp,47.16,9.5\n"


@pytest.fixture(params=["alone", "over the world"])
def world(request, monkeypatch):
    """An ingest reads the world's files, and needs no index of it."""
    if request.param != "alone":
        monkeypatch.delenv("GEOLINKER_NO_WORLD")


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(copies, "PAGE_SIZES", dict.fromkeys(copies.PAGE_SIZES, 40))


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_give_the_rows_of_a_fresh_ingest(
    new_db, make_db, store, world, small_pages, seed, tmp_path, monkeypatch
):
    monkeypatch.setattr(updating, "build_base", None)  # so that no update builds everything
    edited, own = EditedMap(f"{store} {seed}"), tmp_path / "own.csv"
    own.write_text(OWN_PLACES)
    ingest([edited.write(tmp_path / "first.osm.pbf"), own], new_db)
    for count in (1, 40, 1, 8):
        summary = update(
            [Changes([edited.write(tmp_path / "changes.osc", edited.edit(count))], "first")], new_db
        )
        ingest([edited.write(tmp_path / "now.osm.pbf"), own], fresh := make_db(store))
        assert summary.changed
        assert rows(new_db) == rows(fresh)


def test_one_change_writes_one_place(make_gazetteer, tmp_path, monkeypatch):
    huts = [node(id, 50, id / 100, name=f"Hut {id}") for id in range(1, 3000)]
    db, written, write = make_gazetteer(huts), {}, SqliteWriter.write

    def noting(writer, table, columns):
        written.setdefault(table.name, []).extend(columns["id"])
        write(writer, table, columns)

    monkeypatch.setattr(SqliteWriter, "write", noting)
    update(
        [Changes([write_extract([node(7, 50, 0, name="Lodge") | {"version": 2}], tmp_path / "1.osc")])], db
    )
    assert (len(written["base_place"]), len(written["base_name"])) == (1, 1)
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("SELECT rtreecheck('base_place_index')").fetchall() == [("ok",)]


def test_pieces_on_several_cores_give_the_same_rows(make_db, world, tmp_path, monkeypatch, request):
    edited, whole, pieces = EditedMap(0), make_db(), make_db()
    edited.edit(200)
    ingest([extract := edited.write(tmp_path / "map.osm.pbf")], whole)
    request.getfixturevalue("small_pages")
    for limit in ("PARALLEL_FROM_BYTES", "RESUMABLE_FROM_BYTES", "MAPPED_FROM_BYTES"):
        monkeypatch.setattr(workspace, limit, 0)
    monkeypatch.setattr(extracts, "_BYTES_A_TASK", dict.fromkeys(extracts._BYTES_A_TASK, 1))
    monkeypatch.setattr(nearby, "_MOST_TRIES_A_BOX", 0)
    monkeypatch.setattr("geolinker.ingest.writing.layer._PLACES_AT_ONCE", 30)
    monkeypatch.setattr("geolinker.ingest.writing.layer._ELEMENTS_A_TASK", 30)
    monkeypatch.setattr("geolinker.ingest.writing.sqlite._ROWS_WORTH_A_FILE", 0)
    monkeypatch.setattr(workspace, "_SECONDS_WORTH_FORKING", 0)
    monkeypatch.setattr(batches, "_MOST_IN_MEMORY", 0)
    in_batches = batches.in_batches

    def in_three(elements, groups, twins):
        frame, leaves = in_batches(elements, groups, twins)
        return batches.Batches(frame, [leaves[0][groups[leaves[0]] % 3 == number] for number in range(3)])

    monkeypatch.setattr("geolinker.ingest.arranging.arrange.in_batches", in_three)
    ingest([extract], pieces)
    assert rows(pieces) == rows(whole)
