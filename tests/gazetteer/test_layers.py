import sqlite3
from contextlib import closing

import pytest

from geolinker import Linker
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import EVERYWHERE, Circle, Point
from geolinker.ingest.pipeline import ingest
from geolinker.kinds import DIVISIONS
from tests.worlds import boundary, node, square

CENTRE = node(1, 50, 8, name="Orrin", place="town")
WHOLE = [CENTRE, *boundary(7, square(50, 8, 0.1), 8, label=1, name="Orrin"), node(2, 50, 8.01, name="Crown")]
CUT = [CENTRE | {"tags": CENTRE["tags"] | {"old_name": "Orrinum"}}, node(3, 50, 8.02, name="Anchor")]


@pytest.fixture(scope="module")
def stacked(make_gazetteer, store):
    with Gazetteer([make_gazetteer(WHOLE, store), make_gazetteer(CUT)]) as gazetteer:
        yield gazetteer


def test_a_place_in_two_databases_is_one_answer_under_the_names_of_both(stacked):
    entries, counts = stacked.entries(["orrin", "orrinum", "anchor", "nowhere"])
    assert counts.tolist() == [1, 1, 1, 0]
    places = stacked.places(entries["place"])
    assert [places[id].url.partition(".org/")[2] for id in entries["place"]] == ["relation/7"] * 2 + [
        "node/3"
    ]


def test_spatial_searches_see_each_place_once(stacked):
    assert stacked.around([Circle(50, 8, 5)], 5)[2] == ["orrin", "crown", "anchor"]
    assert [place.name for place in stacked.in_box(EVERYWHERE, limit=5)] == ["Orrin", "Crown", "Anchor"]
    assert stacked.holding([Point(50.2, 8), Point(50.05, 8)], DIVISIONS)[1].tolist() == [0, 1]
    assert stacked.similar_names(["anchr", "crwn"], 1) == [["anchor"], ["crown"]]


def test_an_alias_in_one_database_names_a_place_in_another(make_gazetteer, make_db, tmp_path):
    (tmp_path / "aliases.csv").write_text("url,alias\nnode/1,Old Smoky\n")
    own = make_db()
    ingest([tmp_path / "aliases.csv"], own)
    with Linker([make_gazetteer(WHOLE), own]) as linker:
        assert linker.link_name("Old Smoky").best_url.endswith("relation/7")
    with Linker(own) as linker:
        assert linker.link_name("Old Smoky").tag == "NOT_FOUND"


def test_gdal_and_sql_read_the_places_of_a_file(make_gazetteer, tmp_path):
    import geopandas

    db = make_gazetteer([*WHOLE, node(-4, 50, 8.03, name="Draft", tourism="hotel")])
    (tmp_path / "mine.csv").write_text("name,lat,lon,url\nCamp,50,8.04,https://example.org/camp\n")
    ingest([tmp_path / "mine.csv"], db)
    frame = geopandas.read_file(db, layer="places").set_index("name")
    assert frame.crs.to_epsg() == 4326
    assert (frame.geom_type["Orrin"], frame["kind"]["Orrin"], frame["divisions"]["Camp"]) == (
        "Polygon",
        "town",
        "Orrin",
    )
    assert frame["url"][["Draft", "Camp"]].tolist() == [
        "https://www.openstreetmap.org/node/-4",
        "https://example.org/camp",
    ]
    with closing(sqlite3.connect(db)) as connection:
        assert frame["id"].to_dict() == dict(connection.execute("SELECT name, id FROM places"))
        plan = connection.execute("EXPLAIN QUERY PLAN SELECT id FROM places WHERE name = 'Crown'").fetchall()
    assert "base_place_name" in str(plan)
    assert "SCAN own_place" not in str(plan)


def own_list(folder, name, *rows):
    (folder / name).write_text("\n".join(["url,name,lat,lon", *rows]))
    return folder / name


def test_lists_in_two_databases_may_share_a_site(make_db, tmp_path):
    site, dbs = "https://acme.example/", [make_db(), make_db()]
    for db, row in zip(dbs, ["Acme North,51,8", "Acme South,49,8"], strict=True):
        ingest([own_list(tmp_path, "branches.csv", f"{site},{row}")], db)
    with Linker(dbs) as linker:
        assert [linker.link_name(name).lat for name in ("Acme North", "Acme South")] == [51, 49]
        assert linker.gazetteer.places_by_url([site]) == {}


def test_the_extent_is_that_of_all_databases(make_gazetteer, make_db, tmp_path):
    ingest([own_list(tmp_path, "aliases.csv", "node/1,Old Smoky,,")], aliases := make_db())
    extracts = [make_gazetteer([CENTRE]), make_gazetteer([node(9, 52, 11, name="Far Inn")])]
    with Gazetteer([aliases, *extracts]) as gazetteer:
        assert gazetteer.extent == pytest.approx((8, 50, 11, 52))


def test_the_view_has_no_second_row_for_a_place_that_a_list_names(make_gazetteer, tmp_path):
    db = make_gazetteer([*WHOLE, node(5, 50, 8.05, name="Keep", wikidata="Q5")])
    ingest([own_list(tmp_path, "mine.csv", "node/1,Old Smoky,50,8", "Q5,Old Keep,50,8.05")], db)
    with closing(sqlite3.connect(db)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM places ORDER BY name")]
    assert names == ["Crown", "Keep", "Orrin"]


def test_a_list_is_kept_though_another_has_the_same_content(new_db, tmp_path):
    first, second = (own_list(tmp_path, name, ",Camp,50,8") for name in ("draft.csv", "final.csv"))
    ingest([first], new_db)
    assert "same content as the list draft" in ingest([second], new_db).notes[0]
    assert not ingest([first, second], new_db).changed
    info = ingest([], new_db, remove=["draft"]).info
    assert ([source.name for source in info.sources], info.places) == (["final"], 1)
