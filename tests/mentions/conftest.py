import pytest

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.finder import MentionFinder
from tests.worlds import boundary, node, square, way

WORLD = [
    *boundary(1, square(47, 9, 2), 2, {"ISO3166-1": "LI"}, name="Liechtenstein"),
    node(
        10,
        47.14,
        9.52,
        {"name:ru": "Вадуц", "name:zh": "瓦杜兹"},
        name="Vaduz",
        place="city",
        population="60000",
    ),
    node(11, 47.16, 9.51, name="Schaan", place="town"),
    node(12, 47.2, 9.6, name="Regen", place="village"),
    node(13, 47.139, 9.524, name="Schloss Vaduz", historic="castle"),
    node(14, 47.141, 9.521, name="Sonne", amenity="restaurant"),
    node(15, 47.142, 9.522, name="La Plage", amenity="restaurant"),
    node(16, 47.143, 9.523, name="Sunday", shop="clothes"),
    node(19, 47.146, 9.526, name="Lisbon", amenity="restaurant"),
    node(17, 47.144, 9.524, name="Bahnhof", highway="bus_stop"),
    node(18, 47.145, 9.525, name="Tessaly", tourism="museum", wikidata="Q1"),
    node(21, 47.147, 9.527, name="天龍寺", amenity="place_of_worship"),
    node(22, 47.3, 9.7, name="Kamppi", place="suburb"),
    node(27, 47.5, 9.9, name="Essen", place="city", population="580000"),
    node(23, 47.06, 9.6, name="Naafkopf", natural="peak"),
    node(24, 47.1, 9.58, name="Gänglesee", natural="water"),
    node(25, 47.148, 9.52, name="Torkel", amenity="restaurant"),
    node(26, 47.149, 9.52, name="哲学の道", tourism="attraction"),
    node(28, 47.301, 9.7, name="Kamppi High School", amenity="school"),
    way(20, [(47.101, 9.501), (47.102, 9.502)], name="Herrengasse", highway="residential"),
]


@pytest.fixture(scope="module")
def db(make_gazetteer):
    return make_gazetteer(WORLD)


@pytest.fixture(scope="module")
def finder():
    return MentionFinder()


@pytest.fixture(scope="module")
def informed_finder(db):
    with Gazetteer(db) as gazetteer:
        yield MentionFinder(gazetteer)
