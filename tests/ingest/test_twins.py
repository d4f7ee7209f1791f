"""Made-up extracts on real land, over the built-in world."""

import pytest

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Trait
from geolinker.ingest.pipeline import ingest
from geolinker.kinds import Kind
from tests.worlds import boundary, node, square, way

pytestmark = pytest.mark.usefixtures("with_world")

TALLINN = 59.437, 24.753


def named(gazetteer, key):
    entries, _ = gazetteer.entries([key])
    return entries[(entries["generic"] == 0) & (entries["kind"] != Kind.COUNTY)]


def answers(db, key, lat, lon, degrees=0.5):
    """The end of the URL of each place of this whole name near a point, but for namesake counties."""
    with Gazetteer(db) as gazetteer:
        places = gazetteer.places(named(gazetteer, key)["place"].tolist()).values()
    near = [place for place in places if abs(place.lat - lat) < degrees and abs(place.lon - lon) < degrees]
    return sorted(place.url.partition(".org/")[2] for place in near)


@pytest.mark.parametrize(
    ("key", "point", "elements", "expected"),
    [
        ("tallinn", TALLINN, [node(1, *TALLINN, name="Tallinn", place="city")], "node/1"),
        ("sakata", (38.91, 139.84), boundary(1, square(38.91, 139.84, 0.1), 7, name="酒田市"), "relation/1"),
        (
            "kitsilano",
            (49.26, -123.16),
            [node(1, 49.268, -123.165, name="Kitsilano", place="suburb")],
            "node/1",
        ),
        (
            "estonia",
            (59, 26),
            boundary(1, square(59, 26, 1), 2, {"ISO3166-1": "EE"}, name="Maa"),
            "relation/1",
        ),
        (
            "danube",
            (47.5, 19),
            [way(1, [(47.45, 19.06), (47.5, 19.04)], name="Big", waterway="river", wikidata="Q1653")],
            "way/1",
        ),
        (
            "eiffel tower",
            (48.86, 2.29),
            [node(1, 48.858, 2.294, name="Eiffel Tower", tourism="attraction")],
            "node/1",
        ),
    ],
)
def test_a_place_of_both_is_one_answer(make_gazetteer, key, point, elements, expected):
    assert answers(make_gazetteer(elements), key, *point, degrees=5 if key == "danube" else 0.5) == [expected]


@pytest.mark.parametrize(
    "element",
    [
        node(1, *TALLINN, name="Tallinn", railway="station", wikidata="Q1770"),
        node(1, *TALLINN, name="Tallinn", tourism="hotel"),
        node(1, 59.2, 24.753, name="Tallinn", place="village"),
    ],
)
def test_a_namesake_of_another_kind_or_elsewhere_stays_a_rival(make_gazetteer, element):
    found = answers(make_gazetteer([element]), "tallinn", *TALLINN)
    assert "node/1" in found
    assert len(found) == 2


def test_a_twin_borrows_identity_population_and_fame(make_gazetteer):
    with Gazetteer(make_gazetteer([node(1, *TALLINN, name="Tallinn", place="city")])) as gazetteer:
        (ours,) = named(gazetteer, "tallinn")
    with Gazetteer() as gazetteer:
        (theirs,) = named(gazetteer, "tallinn")
    assert ours["place"] != theirs["place"]
    assert [ours[field] for field in ("identity", "population", "languages")] == [
        theirs[field] for field in ("identity", "population", "languages")
    ]
    assert ours["flags"] & Trait.CAPITAL
    assert ours["parents"][:2].tolist() == theirs["parents"][:2].tolist()


def test_a_city_and_the_state_that_it_is_are_one_place(make_gazetteer):
    state = boundary(1, square(48.21, 16.37, 0.1), 4, {"ISO3166-2": "AT-9"}, name="Wien")
    db = make_gazetteer([*state, node(1, 48.208, 16.373, name="Wien", place="city")])
    assert answers(db, "wien", 48.21, 16.37) == answers(db, "vienna", 48.21, 16.37) == ["relation/1"]
    with Gazetteer(db) as gazetteer:
        assert gazetteer.places_by_code("AT-9")[0].kind == Kind.CITY


def test_own_places_have_twins_and_lie_in_the_world(tmp_path):
    rows = tmp_path / "mine.csv"
    rows.write_text(
        "url,name,kind,lat,lon\n"
        "https://example.org/t,Tallinn,city,59.437,24.753\n"
        "https://example.org/hut,Our Hut,,67.5,26.5\n"
        "EE,Kodumaa,,,\n"
    )
    ingest([rows], db := tmp_path / "own.db")
    assert answers(db, "tallinn", *TALLINN) == ["t"]
    with Gazetteer(db) as gazetteer:
        (hut,) = gazetteer.places_by_url(["https://example.org/hut"]).values()
    assert (hut.country_code, hut.divisions[-1], len(hut.divisions) > 1) == ("FI", "Finland", True)


def test_a_row_that_names_an_extract_s_place_does_not_take_its_other_names(make_gazetteer, tmp_path):
    db = make_gazetteer([node(1, 47.14, 9.52, name="Vaduz", place="town", wikidata="Q1844")])
    (tmp_path / "mine.csv").write_text("url,name,kind,lat,lon\nQ1844,Hauptort,town,47.14,9.52\n")
    ingest([tmp_path / "mine.csv"], db)
    assert answers(db, "vaduz", 47.14, 9.52) == answers(db, "hauptort", 47.14, 9.52) == ["node/1"]


def test_a_town_that_has_its_canton_s_code_in_the_world_is_the_extract_s_town(make_gazetteer):
    canton = boundary(1, square(49.93, 6.16, 0.08), 6, {"ISO3166-2": "LU-VD"}, name="Vianden", wikidata="Q1")
    db = make_gazetteer([*canton, node(1, 49.935, 6.208, name="Vianden", place="town", wikidata="Q2")])
    assert answers(db, "veianen", 49.93, 6.2) == ["node/1"]


def test_a_division_is_not_the_former_state_that_it_is_called_in_some_language(make_gazetteer):
    tags = {"name:an": "Francia"}
    db = make_gazetteer(boundary(1, square(49, 5, 0.5), 3, tags, name="France métropolitaine"))
    assert answers(db, "frankish empire", 49, 5, degrees=5) == ["wiki/Francia"]
