import numpy as np

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Trait, identity_of
from geolinker.kinds import Kind
from tests.worlds import all_places, boundary, node, relation, square, way

VELDORIA = boundary(1, square(50, 8, 2), 2, {"ISO3166-1": "VL"}, name="Veldoria")
ADMINISTRATIVE = {"type": "boundary", "boundary": "administrative"}


def hotel(id, lat, lon, tags=None):
    return node(id, lat, lon, tags, name=f"Hotel {id}", tourism="hotel")


def where(db):
    return {key: (place.country_code, *place.divisions) for key, place in all_places(db).items()}


def test_polygons_with_holes_contain_and_beat_tags(make_gazetteer):
    found = where(make_gazetteer([
        *VELDORIA,
        way(2, square(50, 8, 0.5)),
        way(3, square(50, 8, 0.1)),
        relation(2, [("way", 2, "outer"), ("way", 3, "inner")], ADMINISTRATIVE, admin_level="8", name="Ring"),
        hotel(1, 50.3, 8, {"addr:country": "DE"}),
        hotel(2, 50, 8),
        hotel(3, 55, 8),
        way(4, square(50.3, 8, 8), name="Wide Sea", place="sea"),
    ]))  # fmt: skip
    assert found == {
        "relation/1": ("VL",),
        "relation/2": ("VL", "Veldoria"),
        "node/1": ("VL", "Ring", "Veldoria"),
        "node/2": ("VL", "Veldoria"),
        "node/3": (None,),
        "way/4": ("VL", "Veldoria"),
    }


def test_a_city_is_not_in_its_own_ward(make_gazetteer):
    elements = [
        node(1, 50, 8, name="Orrin", place="city"),
        *boundary(2, square(50, 8, 0.01), 9, name="Centre"),
    ]
    assert where(make_gazetteer(elements))["node/1"] == (None,)


def test_without_polygons_tags_name_the_divisions(make_gazetteer):
    def inside(state):
        return {"is_in:country_code": "US", "is_in:state": state}

    db = make_gazetteer([
        node(1, 40, -100, {"ISO3166-1": "US", "name:de": "Staaten"}, name="United States", place="country"),
        node(2, 31, -99, {"ISO3166-2": "US-TX"}, name="Texas", place="state"),
        node(3, 35, -92, {"ISO3166-2": "US-AR"}, name="Arkansas", place="state"),
        node(4, 33.0, -94.5, inside("Texas"), name="Lamar County", place="county"),
        node(5, 33.6, -94.0, inside("Arkansas"), name="Lamar County", place="county"),
        node(6, 33.6, -94.1, inside("Texas") | {"is_in:county": "Lamar County"}, name="Paris", place="town"),
        hotel(7, 33.61, -94.1, {"addr:city": "paris"}),
        hotel(8, 30, -97, {"addr:state": "TX", "addr:city": "Paris"}),
        hotel(9, 45, -110, {"is_in:country": "Staaten"}),
    ])  # fmt: skip
    found = where(db)
    assert found["node/6"] == ("US", "Lamar County", "Texas", "United States")
    assert found["node/7"] == ("US", "Paris", "Lamar County", "Texas", "United States")
    assert found["node/8"] == ("US", "Texas", "United States")
    assert found["node/9"] == ("US", "United States")
    with Gazetteer(db) as gazetteer:
        (paris,) = gazetteer.entries(["paris"])[0]
    assert paris["parents"].tolist() == [*identity_of(np.array([1, 2, 4]) * 4), 0, 0]
    assert paris["flags"] & Trait.DIVISION


def test_of_many_divisions_the_country_the_state_and_the_smallest_are_kept(make_gazetteer):
    nested = [
        part
        for level in range(3, 11)
        for part in boundary(level, square(50, 8, 1 / level), level, name=f"L{level}")
    ]
    db = make_gazetteer([*VELDORIA, *nested, hotel(1, 50, 8)])
    with Gazetteer(db) as gazetteer:
        (entry,) = gazetteer.entries(["hotel 1"])[0]
    places = all_places(db)
    assert (
        entry["parents"].tolist()
        == identity_of(np.array([places[f"relation/{id}"].id for id in (1, 4, 8, 9, 10)])).tolist()
    )
    assert len(places["node/1"].divisions) == 9


def test_a_country_without_a_code_gets_that_of_its_states(make_gazetteer):
    state = boundary(2, square(50, 8, 0.5), 4, {"ISO3166-2": "VL-N"}, name="Northmark")
    db = make_gazetteer([*boundary(1, square(50, 8, 2), 2, name="Veldoria"), *state, hotel(1, 51, 8)])
    assert where(db)["node/1"] == ("VL", "Veldoria")
    with Gazetteer(db) as gazetteer:
        assert [place.name for place in gazetteer.places_by_code("VL")] == ["Veldoria"]


def test_a_clipped_extract_takes_its_country_from_addresses_nearby(make_gazetteer):
    found = where(
        make_gazetteer([hotel(1, 60.1, 24.9, {"addr:country": "fi"}), hotel(2, 60.11, 24.9), hotel(3, 40, 8)])
    )
    assert (found["node/2"], found["node/3"]) == (("FI",), (None,))


def test_an_extract_from_inside_a_city_is_in_that_city(make_gazetteer):
    members = [("way", 404, "outer"), ("node", 1, "admin_centre")]
    found = where(make_gazetteer([
        node(1, 60, 25, name="Orrin", place="city"),
        relation(1, members, {**ADMINISTRATIVE, "ISO3166-1": "VL"}, admin_level="2", name="Veldoria"),
        relation(2, members, ADMINISTRATIVE, admin_level="8", name="Orrin"),
        hotel(2, 60.01, 25),
        hotel(3, 61, 25),
    ]))  # fmt: skip
    assert (found["node/2"], found["node/3"]) == (("VL", "Orrin", "Veldoria"), (None,))


def test_a_neighbour_known_by_its_border_is_not_inside(make_gazetteer):
    members = [("way", 2, "outer"), ("way", 404, "outer")]
    neighbour = [
        way(2, [(49, 10), (50, 10), (51, 10)]),
        relation(2, members, ADMINISTRATIVE, admin_level="8", name="Over"),
    ]
    assert where(make_gazetteer([*VELDORIA, *neighbour]))["relation/2"] == (None,)


def test_level_seven_is_a_county_only_where_it_holds_municipalities(make_gazetteer):
    places = all_places(make_gazetteer([
        *boundary(1, square(50, 8, 1), 7, name="District"),
        *boundary(2, square(50.5, 8, 0.1), 8, name="North"),
        *boundary(3, square(49.5, 8, 0.1), 8, name="South"),
        *boundary(4, square(40, 8, 1), 7, name="Commune"),
    ]))  # fmt: skip
    assert (places["relation/1"].kind, places["relation/4"].kind) == (Kind.COUNTY, Kind.MUNICIPALITY)


def test_a_ring_of_ten_metres_only_marks_a_division_and_contains_nothing(make_gazetteer):
    speck = boundary(2, square(50, 8, 0.00005), 10, name="Speck")
    found = where(make_gazetteer([*VELDORIA, *speck, hotel(1, 50, 8)]))
    assert found["node/1"] == found["relation/2"] == ("VL", "Veldoria")
