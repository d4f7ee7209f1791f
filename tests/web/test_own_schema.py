"""On PostgreSQL, projects move out of the schema that a gazetteer's readers are granted."""

import uuid

import pytest

from geolinker.errors import GeolinkerError
from geolinker.web.app import create_app
from geolinker.web.store.accounts import add_account
from geolinker.web.store.database import open_projects
from tests.web.support import Person
from tests.web.test_stored import assert_whole, fill_as_release_0_1_0

psycopg = pytest.importorskip("psycopg")


@pytest.fixture
def database(make_postgres):
    """With a schema named like the server's role, as `geolinker` is for a role of that name, and a reader."""
    url, (owner, reader) = make_postgres(), (f"geolinker_{uuid.uuid4().hex}" for _ in range(2))
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {owner}; CREATE ROLE {reader}; CREATE SCHEMA AUTHORIZATION {owner}")
        admin.execute(f"GRANT CREATE ON DATABASE {admin.info.dbname} TO {owner}")
        yield Database(url, admin, owner, reader)
        admin.execute(f"DROP OWNED BY {reader}; DROP OWNED BY {owner} CASCADE; DROP ROLE {owner}, {reader}")


class Database:
    def __init__(self, url, admin, owner, reader):
        self.admin_url, self.admin, self.owner, self.reader = url, admin, owner, reader
        self.url = f"{url}{'&' if '?' in url else '?'}options=-crole%3D{owner}"

    def grant_the_gazetteer(self):
        schema = f"SCHEMA {self.owner} TO {self.reader}"
        self.admin.execute(f"GRANT USAGE ON {schema}; GRANT SELECT ON ALL TABLES IN {schema}")

    def readable_tables(self):
        query = (
            "SELECT relname FROM pg_class WHERE relname ~ '^(account|project|review|event)' AND relkind = 'r'"
        )
        return self.admin.execute(
            f"{query} AND has_table_privilege(%s, oid, 'SELECT')", [self.reader]
        ).fetchall()

    def fill_as_release_0_1_0(self, folder, monkeypatch):
        fill_as_release_0_1_0(self.url, folder, monkeypatch)


def test_a_grant_on_the_gazetteer_opens_no_new_project(database):
    with open_projects(database.url) as engine:
        add_account(engine, "ann", "correct horse")
    database.grant_the_gazetteer()
    assert database.readable_tables() == []


@pytest.mark.parametrize("first_opened_by", ["the server", "a superuser"])
def test_the_projects_of_release_0_1_0_move_whole_and_lose_the_grant(
    database, linker, tmp_path, monkeypatch, first_opened_by
):
    database.fill_as_release_0_1_0(tmp_path, monkeypatch)
    database.grant_the_gazetteer()
    assert ("accounts",) in database.readable_tables()
    if first_opened_by == "a superuser":
        with open_projects(database.url.replace("-crole", "-csearch_path")):
            pass
    with open_projects(database.url) as engine:
        assert_whole(Person(create_app(linker, engine), "ann"))
    assert database.readable_tables() == []


def test_a_role_that_could_write_to_projects_can_write_to_their_new_tables(database, tmp_path, monkeypatch):
    database.fill_as_release_0_1_0(tmp_path, monkeypatch)
    database.admin.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA {database.owner} TO {database.reader}")
    with open_projects(database.url):
        query = "SELECT has_table_privilege(%s, 'geolinker_projects.project_counters', 'UPDATE')"
        assert database.admin.execute(query, [database.reader]).fetchone() == (True,)


def test_two_sets_of_projects_are_never_mixed(database, tmp_path, monkeypatch):
    with open_projects(database.url):
        database.fill_as_release_0_1_0(tmp_path, monkeypatch)
    with pytest.raises(GeolinkerError, match="neither was changed"), open_projects(database.url):
        pass


def test_a_role_that_may_not_create_the_schema_is_told_what_to_ask_for(database):
    database.admin.execute(f"REVOKE CREATE ON DATABASE {database.admin.info.dbname} FROM {database.owner}")
    with pytest.raises(GeolinkerError, match="CREATE SCHEMA") as raised, open_projects(database.url):
        pass
    database.admin.execute(str(raised.value).rpartition("run: ")[2])
    with open_projects(database.url) as engine:
        add_account(engine, "ann", "correct horse")
