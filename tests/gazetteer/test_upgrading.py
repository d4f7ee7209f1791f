import gzip
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.errors import GazetteerError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.names import indexing
from tests.worlds import build_gazetteer, contents, node


@pytest.fixture
def old(tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "gazetteer-0.1.0.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(stored.read_bytes()))
    return tmp_path / "old.db"


def knows_both_sources(db):
    with Gazetteer(db) as gazetteer:
        return gazetteer.entries(["quenby", "old orlinum", "lantern reading room"])[1].all()


def run_the_named_command(db):
    with pytest.raises(GazetteerError, match="geolinker update --reindex --db") as refusal:
        Gazetteer(db)
    command = str(refusal.value).rpartition(": geolinker ")[2].replace("'", "")
    assert CliRunner().invoke(main, command).exit_code == 0


def test_several_readers_may_open_an_old_file_at_once(old):
    with ThreadPoolExecutor(2) as readers:
        assert all(readers.map(knows_both_sources, [old, old]))
    assert list(old.parent.iterdir()) == [old]


def test_a_read_only_file_is_left_to_one_command(old):
    old.chmod(0o444)
    before = old.read_bytes()
    with pytest.raises(GazetteerError):
        Gazetteer(old)
    assert old.read_bytes() == before
    run_the_named_command(old)
    assert knows_both_sources(old)


@pytest.mark.parametrize(
    ("change", "cause"),
    [("DELETE FROM archive WHERE id > 0", "lost its copy"), ("CREATE TABLE notes (text)", "table 'notes'")],
)
def test_a_file_that_cannot_be_upgraded_whole_is_unchanged(old, change, cause):
    with closing(sqlite3.connect(old)) as connection, connection:
        connection.execute(change)
    before = old.read_bytes()
    with pytest.raises(GazetteerError, match=cause):
        Gazetteer(old)
    assert old.read_bytes() == before


def test_a_server_is_left_to_one_command_which_keeps_views(old, make_db):
    psycopg = pytest.importorskip("psycopg")
    db = make_db("postgis")
    with psycopg.connect(db) as server, closing(sqlite3.connect(old)) as file:
        server.execute("""
            CREATE SCHEMA geolinker; CREATE TABLE geolinker.generation AS SELECT 1 AS id;
            CREATE SCHEMA geolinker_1; CREATE TABLE geolinker_1.alembic_gazetteer ();
            CREATE TABLE geolinker_1.manifest (id int8, content text);
            CREATE TABLE geolinker_1.archive (id int8, content bytea);
            CREATE TABLE geolinker_1.place (
                url text, name text, kind text, country_code text, divisions text[], wikidata text,
                lat float8, lon float8, tags jsonb, geometry geometry(Geometry, 4326));
            CREATE VIEW geolinker.places AS SELECT * FROM geolinker_1.place;
            CREATE VIEW mine AS SELECT * FROM geolinker.places
        """)
        for table in ("manifest", "archive"):
            rows = file.execute(f"SELECT id, content FROM {table}").fetchall()
            server.cursor().executemany(f"INSERT INTO geolinker_1.{table} VALUES (%s, %s)", rows)
    run_the_named_command(db)
    assert contents(db) == contents(old)
    with psycopg.connect(db) as server:
        assert server.execute("SELECT kind FROM mine WHERE name = 'Normark'").fetchall() == [("state",)]
        assert server.execute("SELECT to_regnamespace('geolinker_1')").fetchall() == [(None,)]


def test_an_index_by_other_name_rules_is_built_again(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(indexing, "RULES_VERSION", indexing.RULES_VERSION - 1)
        db = build_gazetteer([node(1, 50, 8, name="Oldham", place="town")], tmp_path / "g.db")
    with Gazetteer(db) as gazetteer:
        assert gazetteer.info().name_rules == indexing.RULES_VERSION
        assert gazetteer.entries(["oldham"])[1].tolist() == [1]
