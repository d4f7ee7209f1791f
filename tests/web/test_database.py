import stat
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner
from sqlalchemy import event

from geolinker.cli import main
from geolinker.errors import GeolinkerError
from geolinker.web.app import create_app
from geolinker.web.store.database import open_projects
from geolinker.web.store.tables import metadata
from tests.web.support import TRIP, Person


def test_the_migrations_make_the_tables_that_the_code_uses(new_db):
    def is_ours(name, type, _parents):
        return type != "table" or name in metadata.tables

    with open_projects(new_db) as engine, engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, metadata) == []


def test_a_newer_release_s_database_is_refused(new_db):
    with open_projects(new_db) as engine, engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_projects SET version_num = 'from the future'")
    with pytest.raises(GeolinkerError, match="newer release"), open_projects(new_db):
        pass


@pytest.mark.parametrize("kind", ["gazetteer", "text"])
def test_a_foreign_file_is_named_and_left_alone(world, tmp_path, kind):
    content = Path(world).read_bytes() if kind == "gazetteer" else b"My notes, which are no database.\n"
    path = tmp_path / "foreign.db"
    path.write_bytes(content)
    result = CliRunner().invoke(main, ["serve", "--db", world, "--projects", str(path)])
    assert result.exit_code == 1
    assert result.output.startswith(f"Error: {path}: ")
    assert "projects database" in result.output
    assert path.read_bytes() == content


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(GeolinkerError, match="cannot be opened") as raised:
        open_projects(f"postgresql://ann:secret@/none?host={tmp_path}").__enter__()
    assert "secret" not in str(raised.value)


def test_a_new_file_is_private(engine):
    assert stat.S_IMODE(Path(engine.url.database).stat().st_mode) == 0o600


def test_a_full_disk_refuses_the_edit_and_keeps_the_rest(app, engine):
    ann = Person(app, "ann")
    tab = ann.open(ann.create(TRIP), "trip")
    tab.decide("c3")
    stored = tab.sheet
    event.listen(engine, "checkout", lambda connection, *_: connection.execute("PRAGMA max_page_count = 1"))
    response = tab.attempt("rename", cluster="c1", names=[str(number) * 250 for number in range(20)])
    assert (response.status_code, "disk is full" in response.text) == (503, True)
    assert tab.reload().sheet == stored


@pytest.mark.parametrize("store", ["postgis"], indirect=True)
def test_work_goes_on_after_postgresql_drops_the_connections(linker, new_db):
    with open_projects(new_db) as engine, open_projects(new_db) as other:
        ann = Person(create_app(linker, engine), "ann")
        tab = ann.open(ann.create(TRIP), "trip")
        with other.connect() as connection:
            rest = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            assert connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 5000) {rest}").all()
        tab.decide("c3")
        assert tab.sheet["progress"]["decided"] == 1
