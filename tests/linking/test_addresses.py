import pytest
from click.testing import CliRunner

from geolinker import Cluster, Document, Linker
from geolinker.cli import main
from geolinker.distance import distance_km
from geolinker.ingest.pipeline import ingest
from tests.linking.land import answers, short, written
from tests.worlds import boundary, node, relation, square, way, write_extract


def address(street, number, town="", postcode=""):
    tags = {"addr:street": street, "addr:housenumber": number, "addr:city": town, "addr:postcode": postcode}
    return {key: value for key, value in tags.items() if value}


def street(id, name, *points):
    return way(id, points, name=name, highway="residential")


# Two towns side by side, each with a Mill Road, and a grid of avenues further south.
TOWNS = [
    *boundary(1, square(47, 9, 2), 2, {"ISO3166-1": "XA"}, name="Ardland"),
    *boundary(2, square(47, 9.00, 0.025), 8, name="Aldern"),
    *boundary(3, square(47, 9.05, 0.025), 8, name="Brenz"),
    street(10, "Mill Road", (47, 8.99), (47, 9.0), (47, 9.01)),
    street(11, "Mill Road", (47, 9.06), (47, 9.07)),
    street(12, "Kirchstrasse", (46.99, 9.0), (47, 9.0), (47.01, 9.0)),
    street(13, "Far Lane", (47.02, 9.06), (47.02, 9.07)),
    way(20, square(47.0002, 8.991, 0.0001), address("Mill Road", "2", "Aldern", "9101"), building="yes"),
    node(21, 47.0002, 8.991, address("Mill Road", "2", "Aldern", "9101"), name="Corner Shop", shop="kiosk"),
    node(22, 47.0002, 9.009, address("Mill Road", "20", "Aldern", "9101")),
    node(23, 47.0002, 9.061, address("Mill Road", "2", "Brenz", "9102")),
    node(24, 47.0002, 9.069, address("Mill Road", "8", "Brenz", "9102")),
    node(25, 47.005, 9.0002, address("Kirchstrasse", "5a")),
    node(26, 47.007, 9.0002, address("Kirchstrasse", "11-15")),
    way(27, square(47.009, 9.0003, 0.0001)),
    relation(27, [("way", 27, "outer")], address("Kirchstrasse", "31"), type="multipolygon", building="yes"),
    node(28, 47.015, 9.015, {"addr:place": "Oberhof", "addr:housenumber": "7"}),
    node(29, 47.016, 9.016, {"addr:housenumber": "9"}),
    node(30, 47.0006, 9.002, name="Pier 39", tourism="attraction"),
    node(31, 47.0007, 9.003, address("Pier", "39")),
    node(32, 47.003, 9.064, name="Falkenstein Castle", historic="castle"),
    node(33, 46.9901, 9.011, name="Aldern - Burg Hohenfels", tourism="information", information="board"),
    node(210, 46.99, 9.011, name="Burg Hohenfels", historic="castle"),
    node(34, 46.98, 9.06, name="Holland Park", place="suburb"),
    way(35, square(46.985, 9.065, 0.001), name="Holland Park", leisure="park"),
    way(14, [(47.5, 9), (47.5, 9.01)], {"name:sv": "Strandgatan"}, name="Rantakatu", highway="residential"),
    node(36, 47.5001, 9.001, address("Rantakatu", "5")),
    street(15, "Avinguda del Sol", (47.6, 9), (47.6, 9.01)),
    node(37, 47.6001, 9.001, address("Avinguda del Sol", "80")),
    street(16, "Carrer Nou", (47.61, 9), (47.61, 9.01)),
    node(38, 47.6101, 9.001, address("Carrer Nou", "3")),
    street(17, "West Quay Street", (47.7, 9), (47.7, 9.01)),
    node(39, 47.7001, 9.001, address("West Quay Street", "12")),
    street(18, "Rope Street", (47.69, 9.005), (47.71, 9.005)),
    street(19, "Long Road", (47.8, 9), (47.8, 9.2)),
    *(node(200 + n, 47.8001, 9.19 + n / 1000, address("Long Road", str(n))) for n in range(1, 10)),
    *(
        street(40 + n, f"{name} Avenue", (46 + n / 1000, 9), (46 + n / 1000, 9.04))
        for n, name in enumerate(["Ash", "Birch", "Cedar", "Damson"])
    ),
    *(
        node(
            100 + 10 * n + block,
            46.0001 + n / 1000,
            9 + block / 100,
            address(f"{name} Avenue", f"{block}000"),
        )
        for n, name in enumerate(["Ash", "Birch", "Cedar"])
        for block in (1, 2, 3)
    ),
]


@pytest.fixture(scope="module")
def db(make_gazetteer, store):
    return make_gazetteer(TOWNS, store)


@pytest.fixture(scope="module")
def linker(db):
    with Linker(db) as linker:
        yield linker


def metres(link, lat, lon):
    return 1000 * distance_km(link.lat, link.lon, lat, lon)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2 Mill Road, Aldern", "way/20"),
        ("2 MILL RD BRENZ", "node/23"),
        ("Mill Road 2, 9102", "node/23"),
        ("Brenz, Mill Road 2", "node/23"),
        ("Suite 400, 2 Mill Road Apt 4, XA-9102 Brenz, Ardland", "node/23"),
        ("#12 - 20 Mill Rd", "node/22"),
        ("Kirchstr. 5 A, Aldern", "node/25"),
        ("Kirchstrasse, 5a", "node/25"),
        ("Kirchstrasse 13", "node/26"),
        ("Kirchstrasse 11-15", "node/26"),
        ("Kirchstrasse 31", "relation/27"),
        ("Oberhof 7", "node/28"),
        ("Pier 39", "node/30"),
        ("Kirchstrasse 5b", "PART_OF way/12"),
        ("8 Mill Road, Aldern", "PART_OF way/10"),
        ("20 Mill Road, Brenz", "PART_OF way/11"),
        ("20 Mill Road, 9102", "PART_OF way/11"),
        ("4 Unheard Street, Brenz", "PART_OF relation/3"),
        ("Brenz, Falkenstein Castle", "node/32"),
        ("Ardland > Brenz > Falkenstein Castle", "node/32"),
    ],
)
def test_an_address_is_its_house_or_else_part_of_its_street(linker, cell, expected):
    assert short(linker.link_name(cell)) == expected


def test_a_house_says_what_and_where_it_is(linker):
    link = linker.link_name("2 Mill Road, Aldern")
    assert (link.place.name, link.place.divisions, link.place.country_code) == (
        "Mill Road 2",
        ["Aldern", "Ardland"],
        "XA",
    )
    assert link.other_urls == ["https://www.openstreetmap.org/node/21"]
    assert metres(link, 47.0002, 8.991) < 1 < link.radius_m < 30
    assert link.confidence > 0.9


def test_an_address_in_two_towns_is_unsure_until_something_tells_them_apart(linker):
    assert linker.link_name("2 Mill Road").confidence < 0.5
    assert len(linker.search("2 Mill Road")) == 2
    assert short(linker.link_name("2 Mill Road", within="Brenz")) == "node/23"
    assert short(linker.link_name("2 Mill Road", near="47,9.06")) == "node/23"
    assert answers(linker.link(written("From [Falkenstein Castle] to [2 Mill Road].")))[1] == "node/23"


def test_a_missing_number_lies_between_its_neighbours(linker):
    link = linker.link_name("8 Mill Road, Aldern")
    assert metres(link, 47, 8.997) < 20
    assert "between numbers 2 and 20" in link.reason
    assert 25 < link.radius_m < linker.link_name("Mill Road, Aldern").radius_m


def test_a_road_through_two_towns_is_numbered_by_the_one_named(make_gazetteer):
    road = [
        street(1, "Long Road", (47, 9), (47, 9.04)),
        node(2, 47.0002, 9.001, address("Long Road", "2", "Aldern", "9101")),
        node(3, 47.0002, 9.009, address("Long Road", "40", "Aldern", "9101")),
        node(4, 47.0002, 9.031, address("Long Road", "18")),
        node(5, 47.0002, 9.032, address("Long Road", "22")),
    ]
    with Linker(make_gazetteer(road)) as linker:
        assert metres(linker.link_name("20 Long Road, 9101"), 47, 9.005) < 50


def test_in_a_grid_parallel_streets_tell_the_block(linker):
    link = linker.link_name("3010 Damson Avenue")
    assert short(link) == "PART_OF way/43"
    assert metres(link, 46.003, 9.03) < link.radius_m < 300


@pytest.mark.parametrize(
    "cell", ["Mill Rd & Kirchstr.", "corner of Mill and Kirchstrasse, Aldern", "Mill Road at Kirchstrasse"]
)
def test_a_crossing_is_where_its_streets_meet(linker, cell):
    link = linker.link_name(cell)
    assert [url.rpartition("/")[2] for url in link.joint_urls] == ["10", "12"]
    assert metres(link, 47, 9) < 1


def test_streets_that_never_meet_have_no_crossing(linker):
    assert linker.link_name("Far Lane & Kirchstrasse").joint_urls == []
    assert linker.link_name("Mill Road & Kirchstrasse", within="Brenz").joint_urls == []


@pytest.mark.parametrize(
    "cell", ["10 km N of Brenz, Ardland", "Brenz, 6.2 mi north", "ca. 10 km nördlich von Brenz"]
)
def test_an_offset_moves_the_point(linker, cell):
    start, link = linker.link_name("Brenz"), linker.link_name(cell, candidates=1)
    assert short(link) == "PART_OF relation/3"
    assert metres(link, start.lat + 0.09, start.lon) < 100
    assert link.radius_m > start.radius_m
    assert (link.candidates[0].lat, link.candidates[0].tag) == (link.lat, "PART_OF")


def test_coordinates_give_the_places_there(linker, db):
    [cluster] = linker.link(Document("d", clusters=[Cluster("c", near=(47.01, 9.06))])).clusters
    assert (short(cluster.link), cluster.link.lat, cluster.link.place.divisions) == (
        "PART_OF relation/3",
        47.01,
        ["Ardland"],
    )
    assert [found.place.name for found in linker.search("47.01, 9.06")] == ["Brenz", "Ardland"]
    assert short(linker.link_name("47.01, 9.06", within="Aldern")) == "NOT_FOUND"
    assert "no place is known" in CliRunner().invoke(main, ["search", "-33.9,151.2", "--db", db]).stderr


def test_addresses_are_counted(linker):
    info = linker.gazetteer.info()
    assert (info.addresses, info.skipped["an address with no street or no number"]) == (32, 1)


def test_databases_are_read_as_one(db, tmp_path):
    newer = [
        node(22, 47.0002, 9.008, address("Mill Road", "18")),
        node(900, 47.0002, 9.004, address("Mill Road", "14")),
    ]
    ingest([write_extract(newer, tmp_path / "newer.osm.pbf")], tmp_path / "newer.db")
    with Linker([tmp_path / "newer.db", db]) as both:
        found = [short(both.link_name(f"{number} Mill Road, Aldern")) for number in (2, 14, 18, 20)]
    assert found == ["way/20", "node/900", "node/22", "PART_OF way/10"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Strandgatan 5", "node/36"),
        ("Rantakatu 5 A 12", "node/36"),
        ("Rantakatu 5 3. krs", "node/36"),
        ("Av. del Sol, 80", "node/37"),
        ("C/ Nou 3", "node/38"),
        ("12 Quay St W", "node/39"),
        ("Rope St & Quay St", "PART_OF way/18"),
        ("Zofia's (Falkenstein Castle)", "PART_OF node/32"),
        ("Zofia's, Unheard Castle", "NOT_FOUND"),
    ],
)
def test_a_cell_need_not_be_written_as_the_map_has_it(linker, cell, expected):
    assert short(linker.link_name(cell)) == expected


@pytest.fixture(scope="module")
def grid(make_gazetteer):
    names = [
        "Northeast Oak Street",
        "Southeast Oak Street",
        "Elm Avenue SE",
        "Elm Avenue Southwest",
        "Northeast Broadway",
        "Olive Street",
    ]
    elements = [
        *boundary(1, square(47, 9, 0.1), 8, name="Aldern"),
        *(street(10 + n, name, (47 + n / 100, 9), (47 + n / 100, 9.01)) for n, name in enumerate(names)),
        *(node(20 + n, 47.0001 + n / 100, 9.001, address(name, "12")) for n, name in enumerate(names)),
        way(30, square(46.95, 9, 0.005), name="Sandford Park", landuse="forest"),
        node(31, 46.96, 9.05, name="Abbeyton", short_name="AB", place="city"),
        node(32, 46.97, 9.05, name="1770 CK", tourism="hotel"),
    ]
    with Linker(make_gazetteer(elements)) as linker:
        yield linker


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("NE Oak St", "way/10"),
        ("S.E. Oak St, Aldern", "way/11"),
        ("Elm Avenue Southeast", "way/12"),
        ("Elm Ave SW", "way/13"),
        ("12 SE Oak St", "node/21"),
        ("12 Oak St NE, Aldern", "node/20"),
        ("12 Elm Ave SE Aldern", "node/22"),
        ("12 SW Elm Ave", "node/23"),
        ("12 NE Broadway", "node/24"),
        ("12 Olive St SW, Aldern", "node/25"),
        ("14 Olive St NE, Aldern", "PART_OF way/15"),
        ("40 Elm Ave SW", "PART_OF way/13"),
        ("4 Unheard St SE, Aldern", "PART_OF relation/1"),
    ],
)
def test_a_streets_quadrant_may_be_abbreviated(grid, cell, expected):
    assert short(grid.link_name(cell)) == expected


def test_a_park_that_is_mapped_as_a_forest_holds_its_kiosk(grid):
    assert short(grid.link_name("Kiosk (Sandford Park)")) == "PART_OF way/30"


def test_a_postcode_alone_is_no_name_unless_a_place_has_it(grid):
    for cell in ("1012 AB", "1012ab", "SW1A 1AA"):
        assert grid.link_name(cell).reason == "a number or a postcode alone is not placed"
    assert short(grid.link_name("1770 CK")) == "node/32"


@pytest.mark.parametrize("cell", ["47°00'36\"N 9°03'36\"E", "N 47° 0.6′, E 9° 3.6′"])
def test_coordinates_may_have_minutes_and_seconds(linker, cell):
    link = linker.link_name(cell)
    assert (short(link), link.lat, link.lon) == ("PART_OF relation/3", 47.01, 9.06)


def test_a_postcode_of_another_area_casts_doubt_on_a_street(linker):
    assert linker.link_name("Mill Road 20, 9101").confidence > 0.9
    assert linker.link_name("Mill Road 20, 4020").confidence < 0.5


def test_a_number_beyond_all_known_ones_stays_by_the_streets_houses(linker):
    assert linker.link_name("Long Road 9999").lon > 9.18


def test_a_park_in_the_district_of_its_name_is_the_park(linker):
    row = Document("row", clusters=[Cluster("c", names=["Holland Park"], within=["Holland Park"])])
    assert answers(next(linker.link_all([row], frames=()))) == ["way/35"]


def test_a_sign_that_bears_the_whole_cell_does_not_hide_what_it_names(linker):
    found = linker.search("Aldern, Burg Hohenfels")
    assert [each.place.kind for each in found] == ["castle"]
    assert found[0].reason.startswith("same name")
