"""The shipped world."""

from collections import defaultdict

import numpy as np
import pytest
import shapely

from geolinker.documents.urls import canonical_url, source_of
from geolinker.gazetteer.records import ENTRY, Box
from geolinker.ingest.world.borders import countries_at, km_to_border, states_at
from geolinker.ingest.world.columns import world_columns
from geolinker.ingest.world.places import read_world
from geolinker.kinds import Kind
from geolinker.linking.standing import log_interest
from geolinker.names.columns import TagTable

TOWNS = {Kind.CITY, Kind.TOWN, Kind.VILLAGE}


@pytest.fixture(scope="module")
def world():
    return list(read_world())


@pytest.fixture(scope="module")
def called(world):
    places = defaultdict(list)
    for place in world:
        if place.kind is not Kind.VILLAGE:
            for name in set(";".join(names for tag, names in place.tags.items() if "name" in tag).split(";")):
                places[name].append(place)
    return places


def test_urls_are_unique_and_never_osm(world):
    urls = [url for place in world for url in (place.url, *place.same_urls)]
    assert len(set(urls)) == len(urls) > 250_000
    assert all(canonical_url(url) == url for url in urls[::37])
    assert {source_of(url) for url in urls[::37]} == {"wikidata", "geonames", "wikipedia"}


def test_divisions_exist_and_include_the_country(world):
    urls = {place.url for place in world}
    countries = {p.country_code: p.url for p in world if "ISO3166-1:alpha2" in p.tags}
    assert len(countries) == 250
    for place in world:
        assert place.tags["name"]
        assert place.url not in place.divisions
        assert urls.issuperset(place.divisions)
        assert not place.country_code or countries[place.country_code] in (place.url, *place.divisions)


def test_towns_lie_in_their_countries(world):
    towns = [place for place in world if place.kind in TOWNS]
    found = countries_at([town.lon for town in towns], [town.lat for town in towns])
    assert (found == np.array([town.country_code for town in towns], "S2")).mean() > 0.999


@pytest.mark.parametrize(
    ("name", "kind", "country"),
    [
        ("England", Kind.STATE, "GB"),
        ("Bayern", Kind.STATE, "DE"),
        ("Tuscany", Kind.STATE, "IT"),
        ("Catalonia", Kind.STATE, "ES"),
        ("Normandy", Kind.STATE, "FR"),
        ("North Yorkshire", Kind.COUNTY, "GB"),
        ("Berlin", Kind.CITY, "DE"),
        ("Vienna", Kind.CITY, "AT"),
        ("Paris", Kind.CITY, "FR"),
        ("District of Columbia", Kind.CITY, "US"),
        ("Singapore", Kind.COUNTRY, "SG"),
        ("Monaco", Kind.COUNTRY, "MC"),
        ("Korea, Republic of", Kind.COUNTRY, "KR"),
        ("Danube", Kind.RIVER, None),
        ("Lake Victoria", Kind.LAKE, None),
    ],
)
def test_is_one_place_with_an_outline(called, name, kind, country):
    (place,) = [place for place in called[name] if place.country_code == country]
    assert place.kind is kind
    assert shapely.from_wkb(place.wkb).distance(shapely.Point(place.lon, place.lat)) < 0.05


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("Königsberg", "Kaliningrad"),
        ("Pressburg", "Bratislava"),
        ("Bombay", "Mumbai"),
        ("Kiev", "Kyiv"),
        ("Madras", "Chennai"),
        ("Saigon", "Ho Chi Minh City"),
        ("Heathrow", "Heathrow Airport"),
        ("Denver Airport", "Denver International Airport"),
        ("Mount Everest", "Mount Everest"),
        ("Middle East", "Middle East"),
    ],
)
def test_other_names(called, name, usual):
    assert usual in [place.tags["name"] for place in called[name]]


def test_jokes_and_airport_codes_are_no_names_of_towns(called):
    assert called["Topeka"]
    assert not called["Google"] + called["MUC"]


def test_a_box_has_its_towns_and_the_outlines_that_meet_it():
    names = {place.tags["name"] for place in read_world(Box(9.47, 47.1, 9.56, 47.2))}
    assert names >= {"Vaduz", "Liechtenstein", "Switzerland", "Rhine", "Europe"}
    assert names.isdisjoint({"Zürich", "Italy"})


def test_countries_on_land_off_the_coast_and_at_sea():
    points = {
        (7.425, 43.738): b"MC",
        (-52.9, 4.0): b"GF",
        (24.98, 60.12): b"FI",  # a harbour
        (-179.9, -16.8): b"FJ",
        (-30, 30): b"",
        (np.nan, 0): b"",
    }
    assert countries_at(*zip(*points, strict=True)).tolist() == list(points.values())


def test_states(called):
    states = states_at([11.57, 11.25, -30], [48.14, 43.77, 30])
    (tuscany,) = [place for place in called["Tuscany"] if place.country_code == "IT"]
    assert states.tolist() == [called["Bayern"][0].url, tuscany.url, None]


def test_distance_to_a_border():
    strasbourg, prairie, london = km_to_border([7.75, -105, -0.13], [48.58, 50, 51.5])
    assert strasbourg < 6
    assert prairie == pytest.approx(111, abs=2)  # a degree north of the 49th parallel
    assert london > 150  # a coast is no border


def test_neighbouring_features_keep_their_own_names(called):
    for name in ("Lake Saint Clair", "Lake Michigan", "Great Lakes"):
        assert [place.tags["name"] for place in called[name]] == [name]
    assert "Enugu Nigeria" not in called


@pytest.fixture(scope="module")
def usually_called(world):
    places = defaultdict(list)
    for place in world:
        names = (place.tags.get(tag, "") for tag in ("name", "name:en", "official_name", "short_name"))
        for name in set(";".join(names).split(";")):
            places[name].append(place)
    return places


def best_known(places):
    columns, entries = (
        world_columns(places, TagTable([place.tags for place in places])),
        np.zeros(len(places), ENTRY),
    )
    for field in ("kind", "population", "languages", "flags"):
        entries[field] = columns[field]
    return places[log_interest(entries).argmax()]


@pytest.mark.parametrize(
    ("name", "kind", "lat", "lon"),
    [
        ("Amazon", "river", -4, -63),
        ("Yangtze", "river", 29, 106),
        ("Rio Grande", "river", 30, -105),
        ("Thames", "river", 52, -1),
        ("Alaska", "state", 64, -152),
        ("Heathrow", "airport", 51, 0),
        ("O'Hare", "airport", 42, -88),
        ("Milano", "city", 45, 9),
        ("Lisboa", "city", 39, -9),
        ("München", "city", 48, 12),
        ("Firenze", "city", 44, 11),
        ("Praha", "city", 50, 14),
        ("Genève", "city", 46, 6),
        ("Monte Carlo", "suburb", 44, 7),
        ("Venice", "town", 45, 12),
        ("Cambridge", "city", 52, 0),
        ("Corinth", "town", 38, 23),
        ("Hollywood", "suburb", 34, -118),
        ("Hammersmith", "town", 51, 0),
        ("St Pancras", "suburb", 52, 0),
        ("Plymouth", "city", 50, -4),
        ("Gwent", "region", 52, -3),
        ("Cheshire", "region", 53, -3),
        ("Jeju Island", "island", 33, 127),
        ("Olympia", "historic", 38, 22),
    ],
)
def test_the_best_known_of_a_usual_name(usually_called, name, kind, lat, lon):
    place = best_known(usually_called[name])
    assert place.kind.label == kind
    reach = 1 + place.radius_km / 200
    assert (place.lat, place.lon) == pytest.approx((lat, lon), abs=reach)


@pytest.mark.parametrize(
    ("name", "borrower"),
    [("Hamas", "Hamm"), ("White House", "Casablanca"), ("Alexandria", "Mashhad"), ("Fuji", "Fiji")],
)
def test_a_great_place_has_no_misleading_name(called, name, borrower):
    assert called[borrower]
    assert borrower not in [place.tags["name"] for place in called[name]]


@pytest.mark.parametrize(
    "name",
    [
        "China",
        "United States",
        "Alexandria",
        "Buenos Aires",
        "Cologne",
        "Xiamen",
        "Genoa",
        "Delhi",
        "Normandy",
    ],
)
def test_the_english_name_is_the_usual_one(usually_called, name):
    tags = best_known(usually_called[name]).tags
    assert tags.get("name:en", tags["name"]).split(";")[0] == name


def test_a_feature_has_its_own_item_or_none(called):
    assert best_known(called["Yangtze"]).tags["wikidata"] == "Q5413"
    (jeju,) = called["Jeju Island"]
    assert jeju.url == "https://en.wikipedia.org/wiki/Jeju_Island"
