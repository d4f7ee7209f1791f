import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from geolinker.errors import GazetteerError
from geolinker.gazetteer.building import build_unattended
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.store import without_password
from tests.worlds import build_gazetteer, node

OLD = [node(1, 50, 8, name="Oldham", place="town")]
NEW = [node(2, 51, 8, name="Newham", place="town")]


def known(gazetteer):
    return gazetteer.entries(["oldham", "newham"])[1].tolist()


def test_an_empty_store_is_no_gazetteer(new_db):
    with pytest.raises(GazetteerError, match=r"no gazetteer at .*geolinker ingest"):
        Gazetteer(new_db)


def test_a_snapshot_keeps_its_generation_and_the_next_read_sees_the_new_one(new_db):
    with Gazetteer(build_gazetteer(OLD, new_db)) as gazetteer, ThreadPoolExecutor(1) as other_thread:
        first = gazetteer.generation
        assert gazetteer.similar_names(["newhem"], 1) == [[]]
        with gazetteer.snapshot():
            build_gazetteer(NEW, new_db)
            assert other_thread.submit(known, gazetteer).result() == [1, 1]
            with gazetteer.snapshot():
                assert (known(gazetteer), gazetteer.generation) == ([1, 0], first)
            assert known(gazetteer) == [1, 0]
        assert known(gazetteer) == [1, 1]
        assert gazetteer.similar_names(["newhem"], 1) == [["newham"]]
        assert gazetteer.generation != first


@pytest.mark.parametrize("content", ["text", "database", "cut short", "newer"])
def test_another_file_is_refused_and_never_overwritten(tmp_path, content):
    path = tmp_path / "precious.db"
    if content == "text":
        path.write_text("my thesis")
    elif content != "database":
        build_gazetteer(OLD, path)
    if content == "cut short":
        path.write_bytes(path.read_bytes()[:20_000])
    elif content != "text":
        newer = """UPDATE manifest SET content = '{"format": 99}'"""
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(newer if content == "newer" else "CREATE TABLE notes (text)")
    before = path.read_bytes()
    cause = {"cut short": "damaged or cut short", "newer": "newer release"}.get(
        content, "not a geolinker gazetteer"
    )
    for use in (Gazetteer, lambda db: build_gazetteer(NEW, db)):
        with pytest.raises(GazetteerError, match=f"precious.db.*{cause}"):
            use(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_tables_that_a_user_added_are_not_lost(tmp_path):
    db = build_gazetteer(OLD, tmp_path / "g.db")
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("CREATE TABLE notes (text)")
    with pytest.raises(GazetteerError, match="also holds the table 'notes'"):
        build_gazetteer(NEW, db)


def test_odd_file_names_work(tmp_path):
    with Gazetteer(Path(build_gazetteer(OLD, tmp_path / "new folder" / "50% ?#東.db"))) as gazetteer:
        assert known(gazetteer) == [1, 0]


def test_other_databases_are_refused():
    with pytest.raises(GazetteerError, match=r"not mysql://$"):
        Gazetteer("mysql://me:hunter2@host/db")


@pytest.mark.parametrize(
    "password", ["hunter2", "hunt@er2", "hunt/er2", "hunter2%zz", "hunt:er2?", "hunt er2"]
)
def test_a_password_is_never_shown(tmp_path, password):
    pytest.importorskip("psycopg")
    # The server is a socket in an empty folder, so nothing is reached.
    for url in (
        f"postgresql://me:{password}@/db?host={tmp_path}",
        f"postgresql:///db?host={tmp_path}&password={password}",
    ):
        with pytest.raises(GazetteerError) as refusal:
            Gazetteer(url)
        shown = str(refusal.value) + without_password(url)
        assert "hunt" not in shown
        assert "er2" not in shown


def test_reading_imports_nothing_heavy(tmp_path):
    db = build_gazetteer(OLD, tmp_path / "g.db")
    code = f"""
import sys
from geolinker.gazetteer.gazetteer import Gazetteer
Gazetteer({db!r}).similar_names(["oldam"], 1)
print(*{{"alembic", "sqlalchemy", "geoalchemy2", "shapely", "osmium", "psycopg"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).strip() == ""


def test_a_build_finds_the_package_where_its_reader_did(tmp_path, monkeypatch):
    package = tmp_path / "geolinker" / "ingest"
    package.mkdir(parents=True)
    for folder in (package, package.parent):
        (folder / "__init__.py").touch()
    (package / "unattended.py").write_text("import sys; open(sys.argv[2], 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    build_unattended("upgrade", tmp_path / "done", "Upgrading")
    assert (tmp_path / "done").exists()
