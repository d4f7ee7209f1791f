import random

import pytest

from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.pipeline import ingest
from geolinker.kinds import Kind
from tests.worlds import all_places, boundary, contents, groups, node, relation, square, way, write_extract

STATION = {"railway": "station", "public_transport": "station"}


def street(id, start, end, name="High Street", **tags):
    return way(id, [(50, start), (50, end)], {"highway": "residential", "name": name, **tags})


CASES = {
    "a town's node and boundary": (
        [node(1, 50, 8, name="Orrin", place="town"), *boundary(1, square(50, 8, 0.1), 8, name="Orrin")],
        {"relation/1": {"node/1"}},
    ),
    "a label of another name": (
        [
            node(1, 50, 8, name="Orrin", place="town"),
            *boundary(1, square(50, 8, 0.1), 8, label=1, name="Vale"),
        ],
        {"relation/1": {"node/1"}},
    ),
    "rapids with their river's name, and a waterfall named after it": (
        [
            way(1, [(50, 8), (50, 8.001)], name="Orrin", waterway="river"),
            way(2, [(50, 8.001), (50, 8.004)], name="Orrin", waterway="rapids"),
            way(3, [(50, 8.004), (50, 8.005)], name="Devil's Race", waterway="rapids"),
            node(1, 50, 8, name="Orrin", waterway="waterfall"),
        ],
        {"way/1": {"way/2"}, "way/3": set(), "node/1": set()},
    ),
    "a prefecture and its capital": (
        [node(1, 50, 8, name="Nara", place="city"), *boundary(1, square(50, 8, 1), 4, label=1, name="Nara")],
        {"relation/1": set(), "node/1": set()},
    ),
    "a canton and its namesake town": (
        [
            node(1, 50, 8, name="Orrin", place="town"),
            *boundary(1, square(50, 8, 0.3), 6, name="Canton Orrin"),
        ],
        {"relation/1": set(), "node/1": set()},
    ),
    "a city that is a county by itself": (
        [
            node(1, 50, 8, name="Orrin", place="city", wikidata="Q1"),
            *boundary(1, square(50, 8, 0.3), 6, name="Orrin", wikidata="Q1"),
        ],
        {"relation/1": {"node/1"}},
    ),
    "a city-state": (
        [
            node(1, 50, 8, name="Orrin", place="city", wikidata="Q1"),
            node(2, 50, 8, name="Orrin", place="country", wikidata="Q1"),
            *boundary(1, square(50, 8, 0.1), 2, name="Orrin", wikidata="Q1"),
        ],
        {"relation/1": {"node/2"}, "node/1": set()},
    ),
    "a village in a municipality of its name": (
        [
            node(1, 50, 8, name="Orrin", place="village"),
            *boundary(1, square(50, 8, 0.1), 8, name="Orrin"),
            *boundary(2, square(50, 8, 0.02), 9, name="Orrin"),
        ],
        {"relation/1": set(), "relation/2": {"node/1"}},
    ),
    "a station's parts, but not the bus stop or the quarter": (
        [
            node(1, 50, 8, STATION, name="桐生沢"),
            node(2, 50, 8.001, name="桐生沢", railway="stop", public_transport="stop_position"),
            node(3, 50, 8.002, name="桐生沢", highway="bus_stop"),
            node(4, 50, 8.002, name="桐生沢", place="quarter"),
            way(1, square(50, 8, 0.001), name="桐生沢駅", building="train_station"),
            relation(
                1,
                [("node", 1, ""), ("node", 2, "stop"), ("node", 3, "platform")],
                name="桐生沢",
                type="public_transport",
                public_transport="stop_area",
            ),
        ],
        {"node/1": {"node/2", "way/1", "relation/1"}, "node/3": set(), "node/4": set()},
    ),
    "stations of one name, near and far": (
        [
            node(1, 50, 8, STATION, name="Cross"),
            node(2, 50.002, 8, STATION, name="Cross"),
            node(3, 50.01, 8, STATION, name="Cross"),
        ],
        {"node/1": {"node/2"}, "node/3": set()},
    ),
    "a temple, its hall and what is named after it": (
        [
            node(1, 50, 8, name="崇福寺", amenity="place_of_worship", religion="buddhist"),
            way(1, square(50, 8, 0.0002), name="崇福寺", building="yes"),
            node(2, 50, 8.0001, name="崇福寺", highway="bus_stop"),
            node(3, 50, 8.0001, name="崇福寺", amenity="parking"),
        ],
        {"way/1": {"node/1"}, "node/2": set(), "node/3": set()},
    ),
    "a street's segments, and its namesake in the next town": (
        [
            street(1, 8, 8.01),
            street(2, 8.01, 8.04),
            street(3, 8.04, 8.05),
            street(4, 8.1, 8.11),
            street(5, 8, 8.01, "Low Street"),
        ],
        {"way/2": {"way/1", "way/3"}, "way/4": set(), "way/5": set()},
    ),
    "a river under two names, but not its tributary": (
        [
            way(1, [(50, 8), (50, 9)], name="Rhein", waterway="river"),
            way(2, [(50, 9), (50, 10)], name="Rijn", waterway="river"),
            way(3, [(51, 9), (50, 9)], name="Aare", waterway="river"),
            relation(
                1,
                [("way", 1, ""), ("way", 2, "main_stream"), ("way", 3, "side_stream")],
                name="Rhein",
                type="waterway",
                waterway="river",
            ),
        ],
        {"relation/1": {"way/1", "way/2"}, "way/3": set()},
    ),
    "the directions of a line, but not its street": (
        [
            street(1, 8, 8.01),
            relation(
                1,
                [("relation", 2, ""), ("relation", 3, "")],
                name="Bus 5",
                type="route_master",
                route_master="bus",
            ),
            relation(2, [("way", 1, "")], name="Bus 5: Out", type="route", route="bus"),
            relation(3, [("way", 1, "")], name="Bus 5: Back", type="route", route="bus"),
        ],
        {"relation/1": {"relation/2", "relation/3"}, "way/1": set()},
    ),
    "branches that carry their brand's item": (
        [node(id, 50, 8 + id / 300, name="Beanery", amenity="cafe", wikidata="Q9") for id in (1, 2)],
        {"node/1": set(), "node/2": set()},
    ),
    "one item under two names": (
        [
            node(1, 50, 8, name="Old Keep", historic="castle", wikidata="Q9"),
            way(1, square(50, 8.003, 0.001), name="Orrin Castle", historic="castle", wikidata="Q9"),
        ],
        {"way/1": {"node/1"}},
    ),
    "segments on both sides of the antimeridian": (
        [street(1, 179.98, 180), street(2, -180, -179.99)],
        {"way/1": {"way/2"}},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_groups(make_gazetteer, case):
    elements, expected = CASES[case]
    assert groups(make_gazetteer(elements)) == expected


def test_the_most_telling_member_gives_the_kind(make_gazetteer):
    places = all_places(make_gazetteer(CASES["a temple, its hall and what is named after it"][0]))
    assert places["way/1"].kind == Kind.TEMPLE


@pytest.mark.parametrize(
    ("width", "tags", "kind"),
    [
        (0.0001, {}, Kind.STREET),
        (0.002, {}, Kind.SQUARE),
        (0.0001, {"place": "square"}, Kind.SQUARE),
        (0.0001, {"name": "Market Square"}, Kind.SQUARE),
    ],
)
def test_a_paved_area_is_a_street_or_a_square_by_its_shape(make_gazetteer, width, tags, kind):
    ring = [(50, 8), (50, 8.005), (50 + width, 8.005), (50 + width, 8), (50, 8)]
    paving = way(1, ring, {"name": "High Street", **tags}, highway="pedestrian", area="yes")
    assert [
        place.kind
        for place in all_places(
            make_gazetteer([paving, street(2, 8, 8.001, paving["tags"]["name"])])
        ).values()
    ] == [kind]


def test_a_state_stays_a_state_whose_node_says_region(make_gazetteer):
    elements = [node(1, 50, 8, name="Orrin", place="region"), *boundary(1, square(50, 8, 1), 4, name="Orrin")]
    assert [place.kind for place in all_places(make_gazetteer(elements)).values()] == [Kind.STATE]


def test_a_line_is_found_once_and_has_all_its_segments(make_gazetteer):
    with Gazetteer(
        make_gazetteer([street(id, 8 + id / 100, 8.01 + id / 100) for id in range(1, 42)])
    ) as gazetteer:
        (entry,) = gazetteer.entries(["high street"])[0]
        shape = gazetteer.geometries([entry["place"]])[entry["place"]]
    assert (shape.length, entry["lon"]) == (pytest.approx(0.41), pytest.approx(8.21, abs=0.011))
    assert 10 < entry["radius"] < 15


def test_thousands_of_namesakes_on_one_spot_and_far_apart(make_gazetteer):
    heap = [node(id, 50 + id * 1e-8, 8, name="八幡神社", historic="memorial") for id in range(1, 6001)]
    apart = [
        node(10_000 + id, 30 + id / 100, 130, name="八幡神社", historic="memorial") for id in range(3000)
    ]
    sizes = sorted(map(len, groups(make_gazetteer(heap + apart)).values()))
    assert sizes == [0] * 3000 + [5999]


def test_the_order_of_elements_and_of_files_does_not_matter(make_gazetteer, make_db, tmp_path):
    chance = random.Random(0)
    kinds = [
        STATION,
        {"place": "village"},
        {"tourism": "museum"},
        {"building": "yes"},
        {"highway": "bus_stop"},
    ]
    elements = [
        node(
            id,
            50 + chance.random() / 50,
            8 + chance.random() / 50,
            chance.choice(kinds),
            name=chance.choice(["Elm", "Oak", "O'ak"]),
        )
        for id in range(1, 400)
    ]
    expected = contents(make_gazetteer(elements))
    chance.shuffle(elements)
    db = make_db()
    ingest([write_extract(elements[part::3], tmp_path / f"{part}.osm") for part in range(3)], db)
    assert contents(db) == expected


def test_a_station_complex_is_led_by_its_best_known_station(make_gazetteer):
    names = {"name:en": "Orrin", "name:de": "Orrin", "name:fr": "Orrin"}
    db = make_gazetteer([
        node(1, 50, 8, STATION, name="Metro Orrin", wikidata="Q1"),
        node(2, 50, 8.001, STATION | names, name="Orrin", wikidata="Q1"),
    ])  # fmt: skip
    assert {key: place.name for key, place in all_places(db).items()} == {"node/2": "Orrin"}
