import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Point
from geolinker.kinds import DIVISIONS, Kind
from tests.worlds import boundary, node, square

OSM = "https://www.openstreetmap.org/"
CODES = {"ISO3166-1:alpha2": "VL", "ISO3166-1:alpha3": "VLD"}
WORLD = [
    *boundary(1, square(50, 8, 1), 2, CODES, name="Veldoria"),
    *boundary(2, square(50, 8, 0.5), 4, {"ISO3166-2": "VL-N"}, name="Northmark"),
    *boundary(3, square(50, 8, 0.1), 8, label=7, name="Gemeinde Orrin", website="https://orrin.example"),
    node(
        7,
        50.01,
        8.02,
        {"name:fi": "Orri"},
        name="Orrin",
        place="town",
        wikidata="Q77",
        wikipedia="de:Orrin (Stadt)",
        note="x",
    ),
]


@pytest.fixture(scope="module")
def gazetteer(make_gazetteer, store):
    with Gazetteer(make_gazetteer(WORLD, store)) as gazetteer:
        yield gazetteer


@pytest.fixture(scope="module")
def town(gazetteer):
    (town,) = gazetteer.places(gazetteer.entries(["orrin"])[0]["place"]).values()
    return town


def test_a_place_is_its_whole_group(town):
    assert (town.url, town.same_urls) == (OSM + "relation/3", (OSM + "node/7",))
    assert (town.name, town.kind, town.lat, town.lon) == ("Orrin", Kind.TOWN, 50.01, 8.02)
    assert (town.country_code, town.divisions, town.wikidata) == ("VL", ("Northmark", "Veldoria"), "Q77")


@pytest.mark.parametrize(
    "url",
    [
        OSM + "relation/3",
        "http://osm.org/node/7#map=1/2/3",
        "http://www.wikidata.org/entity/Q77",
        "https://de.m.wikipedia.org/wiki/Orrin_%28Stadt%29",
    ],
)
def test_any_url_of_a_place_finds_it(gazetteer, town, url):
    assert gazetteer.places_by_url([url]) == {url: town}


def test_what_is_not_there_is_left_out(gazetteer):
    assert gazetteer.places_by_url([OSM + "way/7", OSM + "node/" + "9" * 30, "", "Q78", "\0\ud800"]) == {}
    assert gazetteer.places([5]) == gazetteer.tags([5]) == gazetteer.geometries([]) == {}


@pytest.mark.parametrize(
    ("code", "names"), [("VL", ["Veldoria"]), ("vld", ["Veldoria"]), ("VL-N", ["Northmark"]), ("N", [])]
)
def test_codes(gazetteer, code, names):
    assert [place.name for place in gazetteer.places_by_code(code)] == names


def test_tags_and_geometry_are_pooled(gazetteer, town):
    tags = gazetteer.tags([town.id])[town.id]
    assert (tags["name"], tags["name:fi"], tags["alt_name"]) == ("Orrin", "Orri", "Gemeinde Orrin")
    assert tags["website"] == "https://orrin.example"
    assert "note" not in tags
    assert gazetteer.geometries([town.id])[town.id].bounds == (7.9, 49.9, 8.1, 50.1)


@pytest.mark.parametrize(("language", "name"), [("fi", "Orri"), ("sv", None), ('f"\\', None), ("", None)])
def test_a_name_in_one_language(gazetteer, town, language, name):
    assert gazetteer.names_in(language, [town.id, 5]) == ({town.id: name} if name else {})


@given(st.lists(st.tuples(st.floats(50.07, 50.13), st.floats(8.07, 8.13)), max_size=20))
def test_neighbouring_points_each_get_their_own_areas(gazetteer, positions):
    points = [Point(round(lat, 3) + 0.0005, round(lon, 3) + 0.0005) for lat, lon in positions]
    areas, counts = gazetteer.holding(points, DIVISIONS)
    is_in_town = [point.lat < 50.1 and point.lon < 8.1 for point in points]
    assert counts.tolist() == [2 + inside for inside in is_in_town]
    assert areas["kind"].tolist() == [
        kind for inside in is_in_town for kind in [Kind.TOWN] * inside + [Kind.STATE, Kind.COUNTRY]
    ]
