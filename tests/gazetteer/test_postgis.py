import os
import tempfile

import pytest

from geolinker import Linker
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.pipeline import ingest
from tests.worlds import all_places, boundary, build_gazetteer, contents, node, square

psycopg = pytest.importorskip("psycopg")

WORLD = [*boundary(1, square(50, 8, 0.1), 8, name="Orrin"), node(5, 50, 8, name="Crown", tourism="hotel")]


def query(db, sql):
    with psycopg.connect(db, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def test_both_stores_give_the_same_on_a_real_extract(shared_data, make_db):
    dbs = make_db("sqlite"), make_db("postgis")
    for db in dbs:
        ingest([shared_data / "osm" / "monaco.osm.pbf"], db)
    assert contents(dbs[0]) == contents(dbs[1])
    names = [place.name[:-1] for place in all_places(dbs[0]).values()][::25]
    with Linker(dbs[0]) as one, Linker(dbs[1]) as other:
        assert [one.link_name(name) for name in names] == [other.link_name(name) for name in names]


def test_places_can_be_queried_as_geometry_through_every_generation(make_gazetteer):
    db = make_gazetteer(WORLD, "postgis")
    query(db, "CREATE VIEW mine AS SELECT * FROM geolinker.places")
    build_gazetteer([node(6, 50.01, 8, name="Anchor", tourism="hotel")], db)
    inside = """
        SELECT hotel.name, hotel.url, hotel.divisions, hotel.tags ->> 'tourism'
        FROM mine AS hotel, mine AS town
        WHERE town.name = 'Orrin' AND hotel.kind = 'hotel' AND ST_Contains(town.geometry, hotel.geometry)
        ORDER BY 1
    """
    assert query(db, inside)[0] == ("Anchor", "https://www.openstreetmap.org/node/6", ["Orrin"], "hotel")
    assert query(db, "SELECT count(DISTINCT id) FROM geolinker.places") == [(3,)]
    for condition, index in (("name = 'Crown'", "name"), ("geometry && 'POINT(8 50)'::geometry", "shapes")):
        plan = query(
            f"{db}{'&' if '?' in db else '?'}options=-cenable_seqscan%3Doff",
            f"EXPLAIN SELECT * FROM mine WHERE {condition}",
        )
        assert f"base_place_{index}" in str(plan)


def test_the_extension_is_created_other_tables_are_left_alone_and_grants_are_kept(make_db):
    db = make_db("postgis")
    query(db, "DROP EXTENSION postgis; CREATE TABLE place AS SELECT 'mine' AS name")
    build_gazetteer(WORLD, db)
    query(db, "GRANT SELECT ON geolinker.generation TO PUBLIC; CREATE TABLE geolinker_1.notes AS SELECT 1")
    build_gazetteer([node(6, 51, 8, name="Anchor", tourism="hotel")], db)
    assert query(db, "SELECT * FROM place, geolinker_1.notes") == [("mine", 1)]
    assert query(db, "SELECT has_table_privilege('public', 'geolinker_2.base_name', 'SELECT')") == [(True,)]


def test_the_scratch_files_of_a_killed_ingest_are_removed_by_the_next(make_gazetteer, tmp_path, monkeypatch):
    left = tmp_path / "geolinker-ingest-killed"
    left.mkdir()
    (left / "copy").write_text("gigabytes")
    os.utime(left, (0, 0))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    make_gazetteer(WORLD, "postgis")
    assert list(tmp_path.iterdir()) == []


def test_a_reader_outlives_its_connection(make_gazetteer):
    db = make_gazetteer(WORLD, "postgis")
    others = "datname = current_database() AND pid != pg_backend_pid() AND backend_type = 'client backend'"
    with Gazetteer(db) as gazetteer:
        assert query(db, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert gazetteer.entries(["crown"])[1].tolist() == [1]
