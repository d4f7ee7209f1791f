"""Every release has to open the projects that earlier ones wrote. Add a file for each; never rewrite one."""

import gzip
import json
from pathlib import Path

from sqlalchemy import MetaData, create_engine, text

from geolinker import migrations
from geolinker.web.app import create_app
from geolinker.web.store.database import open_projects
from tests.events.test_annotation import assert_event_project_is_whole, create
from tests.web.support import (
    ALDERTON,
    CASTLE,
    EAST_MILLBROOK,
    STATION,
    TRIP,
    WEST_MILLBROOK,
    Person,
    Tab,
    links_of,
)

STORED = Path(__file__).parents[1] / "stored" / "projects-0.1.0.db.gz"
PROJECT = "/api/projects/1"


def answers(documents):
    return {
        name: [link and link.get("best_url") for link in links_of(document).values()]
        for name, document in documents.items()
    }


def test_a_project_of_release_0_1_0_opens_whole(linker, tmp_path):
    (tmp_path / "projects.db").write_bytes(gzip.decompress(STORED.read_bytes()))
    with open_projects(tmp_path / "projects.db") as engine:
        assert_whole(Person(create_app(linker, engine), "ann"))


def fill_as_release_0_1_0(db, folder, monkeypatch):
    """With review project 1 and event project 1. The review projects 2 and 3 were made and deleted."""
    is_postgresql = "://" in str(db)
    engine = create_engine(
        db.replace("postgresql:", "postgresql+psycopg:") if is_postgresql else f"sqlite:///{db}"
    )
    with monkeypatch.context() as patch, engine.begin() as connection:
        upgrade = migrations.command.upgrade
        patch.setattr(migrations.command, "upgrade", lambda config, _: upgrade(config, "0002"))
        migrations.upgrade(connection, "projects")
        for stored in (STORED, STORED.with_name("event-projects-0.1.0.db.gz")):
            (folder / stored.stem).write_bytes(gzip.decompress(stored.read_bytes()))
            copy_rows(folder / stored.stem, connection)
        connection.exec_driver_sql(
            "SELECT setval('review_projects_id_seq', 3)"
            if is_postgresql
            else "UPDATE sqlite_sequence SET seq = 3 WHERE name = 'review_projects'"
        )
    engine.dispose()


def copy_rows(path, connection):
    engine, tables = create_engine(f"sqlite:///{path}"), MetaData()
    with engine.connect() as source:
        tables.reflect(source)
        for table in tables.sorted_tables:
            rows = source.execute(table.select()).mappings().all()
            if rows and table.name != "alembic_projects":
                connection.execute(table.insert(), rows)
                if "id" in table.c and connection.dialect.name == "postgresql":
                    connection.execute(
                        text(f"SELECT setval('{table.name}_id_seq', max(id)) FROM {table.name}")
                    )
    engine.dispose()


def test_both_kinds_of_project_of_release_0_1_0_keep_their_addresses(linker, new_db, tmp_path, monkeypatch):
    fill_as_release_0_1_0(new_db, tmp_path, monkeypatch)
    with open_projects(new_db) as engine:
        ann = Person(create_app(linker, engine), "ann")
        assert_whole(ann)
        assert_event_project_is_whole(ann, tmp_path)
        assert (ann.create(TRIP), create(ann, "ann")[0]) == ("/api/projects/4", "/events/2")

        assert ann.client.delete("/api/events/1").status_code == 204
        assert [each["id"] for each in ann.client.get("/api/projects").json] == [4, 1]
        assert ann.client.delete(PROJECT).status_code == 204
        with engine.connect() as connection:
            left = "SELECT (SELECT count(*) FROM event_tasks), (SELECT count(*) FROM review_documents)"
            assert connection.exec_driver_sql(left).one() == (1, 1)


def test_both_kinds_of_project_of_release_0_2_0_open_whole(linker, tmp_path):
    stored = STORED.with_name("projects-0.2.0.db.gz")
    (tmp_path / "projects.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with open_projects(tmp_path / "projects.db") as engine:
        ann = Person(create_app(linker, engine), "ann")
        assert_whole(ann)
        assert_event_project_is_whole(ann, tmp_path)


def assert_whole(ann):
    assert ann.client.post("/signin", data={"name": "ann", "password": "stored password"}).status_code == 303

    theirs = ann.export(PROJECT, annotator="bob")
    assert answers(theirs) == {
        "trip": [ALDERTON, CASTLE, "https://example.org/cafe"],
        "walk": [EAST_MILLBROOK, None],
        "letter": [EAST_MILLBROOK],
    }
    town = theirs["trip"]["clusters"][0]
    assert (town["attributive_pairs"], town["link"]["other_urls"]) == ([["m1", "m2"]], [STATION])
    assert (town["link"]["review"]["who"], theirs["trip"]["source"]) == ("bob", "diary")
    assert answers(ann.export(PROJECT, annotator="ann"))["walk"] == [WEST_MILLBROOK, None]
    assert answers(ann.export(PROJECT))["walk"] == [EAST_MILLBROOK, None]  # by a ruling

    log = [json.loads(line) for line in ann.client.get(f"{PROJECT}/log").text.splitlines()]
    assert (len(log), len({edit["do"] for edit in log})) == (18, 9)
    tab = Tab(ann, PROJECT, 1)
    for _ in range(12):
        assert tab.undo().status_code == 200
    assert (tab.sheet["last_edit"], tab.sheet["progress"]) == (None, {"decided": 0, "total": 6})
    assert [cluster["mentions"] for cluster in tab.document["clusters"]] == [
        ["m1", "m2"],
        ["m3", "m4"],
        ["m5"],
    ]


def test_tables_of_release_0_1_0_get_back_their_order_and_their_merged_rows(linker, tmp_path):
    stored = STORED.with_name("projects-of-tables-0.1.0.db.gz")
    (tmp_path / "projects.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with open_projects(tmp_path / "projects.db") as engine:
        ann = Person(create_app(linker, engine), "ann")
        lines = ann.client.get(f"{PROJECT}/export?format=csv").data.decode("utf-8-sig").splitlines()
        assert [line.split(",")[:7] for line in lines] == [
            ["code", "Type", "place", "day", "depth", "link_tag", "link_best_url"],
            ["09490", "farm", "Millbrook", "2", "-19.67", "MATCH", EAST_MILLBROOK],
            ["00017", "town", "Alderton", "1", "3", "", ""],
            ["00200", "farm", "Mill Brook", "2", "-1", "MATCH", EAST_MILLBROOK],
        ]
        assert ann.next("/api/projects/2")["document_name"] == "quiet"
