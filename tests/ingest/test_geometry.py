import json

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.elements import MemberLine, Outline
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.reading.geometry import measure, relation_shape
from tests.worlds import all_places, boundary, node, relation, square, way

LAKE = {"name": "Mere", "natural": "water"}
MULTIPOLYGON = {"type": "multipolygon", **LAKE}


def shapes(db):
    places = all_places(db)
    with Gazetteer(db) as gazetteer:
        found = gazetteer.geometries(place.id for place in places.values())
        return {key: found[place.id] for key, place in places.items()}, gazetteer.info()


def test_areas_match_the_osm_test_grid(shared_data, make_db, tmp_path):
    grid = shared_data / "osm" / "grid"
    xml = (grid / "all.osm").read_text()
    # The grid's elements have no names, and namesakes would be grouped.
    pieces = xml.split('<tag k="test:id"')
    named = "".join(
        f'{piece}<tag k="name" v="Case {index}"/><tag k="test:id"' for index, piece in enumerate(pieces[:-1])
    )
    (tmp_path / "grid.osm").write_text(named + pieces[-1])
    db = make_db()
    ingest([tmp_path / "grid.osm"], db)
    found, _ = shapes(db)
    cases = [case["areas"] for case in json.loads((grid / "tests.json").read_text()) if "areas" in case]
    wrong, checked = [], 0
    for areas in cases:
        for area in areas["default"]:
            shape = found[f"{area['from_type']}/{area['from_id']}"]  # none is lost, however broken
            checked += area["wkt"] != "INVALID"
            if not shape.is_valid or not (
                area["wkt"] == "INVALID" or shape.equals(shapely.make_valid(shapely.from_wkt(area["wkt"])))
            ):
                wrong.append(area["from_id"])
    assert wrong == []
    assert checked >= 70


def test_a_closed_way_is_an_area_unless_it_is_a_line(make_gazetteer):
    ring = square(50, 8, 0.1)
    found, _ = shapes(make_gazetteer([way(1, ring, LAKE), way(2, ring, name="Ring Road", highway="primary")]))
    assert (found["way/1"].geom_type, found["way/2"].geom_type) == ("Polygon", "LineString")


def test_broken_polygons_are_repaired(make_gazetteer):
    found, info = shapes(make_gazetteer([
        way(1, [(0, 0), (2, 2), (0, 2), (2, 0), (0, 0)], LAKE),
        way(2, square(50, 8, 1)[:-1]),
        relation(2, [("way", 2, "outer")], MULTIPOLYGON),
    ]))  # fmt: skip
    assert (found["way/1"].area, found["relation/2"].area) == (2, 4)
    assert info.repaired == {"broken polygon": 2}


def test_what_is_clipped_is_kept_while_it_has_any_location(make_gazetteer):
    def street(id, nodes):
        return {
            "type": "way",
            "id": id,
            "nodes": nodes,
            "tags": {"name": f"Street {id}", "highway": "service"},
        }

    found, info = shapes(make_gazetteer([
        *(node(id, 50, id) for id in (1, 2, 3, 4)),
        street(1, [1, 2, 404, 3, 4]),
        street(2, [404, 2]),
        street(3, [404, 405]),
        way(4, square(10, 8, 0.1)),
        relation(1, [("way", 404, "outer"), ("way", 4, "inner")], MULTIPOLYGON),
        relation(2, [("way", 4, "outer"), ("way", 404, "inner")], MULTIPOLYGON, name="Tarn"),
        relation(3, [("way", 404, "outer"), ("node", 1, "label")], MULTIPOLYGON, name="Loch"),
        relation(4, [("way", 404, "outer"), ("relation", 4, "")], MULTIPOLYGON, name="Pond"),
        way(5, [(20, 8), (21, 8)], name="Veldoria - Orrin", boundary="administrative", admin_level="2"),
    ]))  # fmt: skip
    assert {key: shape.geom_type for key, shape in found.items()} == {
        "way/1": "MultiLineString",
        "way/2": "Point",
        "relation/1": "LineString",  # a hole is not the lake
        "relation/2": "Polygon",
        "relation/3": "Point",
    }
    assert info.skipped == {"no coordinates in the extract": 2, "a stretch of border": 1}


@pytest.mark.parametrize("is_split", [False, True])
def test_an_area_across_the_antimeridian(make_gazetteer, is_split):
    island = boundary(1, [(-18, 179), (-18, -179), (-16, -179), (-16, 179), (-18, 179)], 4, name="Far Isle")
    if is_split:
        island[1]["members"].append(("way", 2, "outer"))
        halves = [
            [(-18, side * 179), (-18, side * 180), (-16, side * 180), (-16, side * 179), (-18, side * 179)]
            for side in (1, -1)
        ]
        island = [way(1, halves[0]), way(2, halves[1]), island[1]]
    db = make_gazetteer(
        [*island, *(node(id, -17, lon, name=f"Hut {id}") for id, lon in ((1, 179.5), (2, -179.5), (3, 175)))]
    )
    places, (found, info) = all_places(db), shapes(db)
    assert [places[f"node/{id}"].divisions for id in (1, 2, 3)] == [("Far Isle",), ("Far Isle",), ()]
    assert found["relation/1"].area == 4
    assert info.extent.west > info.extent.east
    with Gazetteer(db) as gazetteer:
        assert gazetteer.entries(["far isle"])[0]["radius"] < 250


def test_an_area_around_a_pole(make_gazetteer):
    cap = [(-70, -180), (-70, -60), (-70, 60), (-70, 180), (-90, 180), (-90, -180), (-70, -180)]
    db = make_gazetteer(
        [*boundary(1, cap, 4, name="Ice"), node(1, -90, 0, name="Pole"), node(2, -60, 0, name="Buoy")]
    )
    assert [all_places(db)[f"node/{id}"].divisions for id in (1, 2)] == [("Ice",), ()]


CORNERS = st.tuples(st.sampled_from([-179, 0, 1, 2, 3, 179]), st.integers(0, 3))


@given(
    st.lists(
        st.tuples(st.lists(CORNERS, min_size=2, max_size=7, unique=True), st.booleans()),
        min_size=1,
        max_size=4,
    ),
    st.booleans(),
)
def test_any_tangle_of_members_gives_a_valid_shape_with_a_point(members, is_whole):
    lines = [
        MemberLine(shapely.LineString(corners + corners[:is_closed]).wkb, "outer")
        for corners, is_closed in members
    ]
    shape, _ = relation_shape(Outline(lines, [], is_whole, {}), is_area=True)
    lat, lon, _ = measure(shapely.from_wkb([shape.wkb]))
    assert shape.is_valid
    assert shape.distance(shapely.Point(lon[0], lat[0])) < 1e-6
    assert -180 <= shape.bounds[0] <= shape.bounds[2] <= 180
