import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.distance import distance_km
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Circle
from geolinker.kinds import Kind
from tests.worlds import node

chance = random.Random(0)
SCATTERED = [
    node(
        id,
        round(chance.gauss(50, 0.1), 5),
        round(chance.gauss(8, 0.1), 5),
        name=f"Spot {id}",
        tourism="hotel" if id % 9 else "museum",
    )
    for id in range(100, 3100)
]
LANDMARKS = [
    node(1, 50, 8, name="Grand City", place="city", population="500000"),
    node(2, 50.01, 8, name="Small Town", place="town"),
    node(3, -17, 179.99, name="Eastmost", place="village"),
    node(4, -17, -179.98, name="Westmost", place="village"),
    node(5, -90, 0, name="Pole Station", amenity="research_institute"),
    node(6, -89.99, 140, name="Pole Camp", tourism="camp_site"),
]


@pytest.fixture(scope="module")
def gazetteer(make_gazetteer, store):
    with Gazetteer(make_gazetteer(SCATTERED + LANDMARKS, store)) as gazetteer:
        yield gazetteer


@given(st.floats(49.5, 50.5), st.floats(7.5, 8.5), st.floats(0, 40), st.integers(1, 500), st.booleans())
def test_around_finds_the_nearest(gazetteer, lat, lon, km, limit, only_museums):
    kinds = (Kind.MUSEUM,) if only_museums else (Kind.MUSEUM, Kind.HOTEL)
    spots = [spot for spot in SCATTERED if not only_museums or spot["tags"]["tourism"] == "museum"]
    distances = np.sort(
        distance_km(lat, lon, [spot["lat"] for spot in spots], [spot["lon"] for spot in spots])
    )
    entries, counts, keys = gazetteer.around([Circle(lat, lon, km, kinds)], limit)
    assert (
        min((distances < km * 0.99).sum(), limit)
        <= counts[0]
        <= min((distances <= km * 1.01 + 0.001).sum(), limit)
    )
    found = distance_km(lat, lon, entries["lat"], entries["lon"])
    assert found == pytest.approx(distances[: counts[0]], rel=0.01, abs=0.001)
    assert keys == [f"spot {place // 4}" for place in entries["place"]]


def test_circles_are_answered_in_order(gazetteer):
    circles = [Circle(50.01, 8, 5, (Kind.CITY, Kind.TOWN)), Circle(0, 0, 100), Circle(50, 8, 5, (Kind.CITY,))]
    _, counts, keys = gazetteer.around(circles, 5)
    assert (counts.tolist(), keys) == ([2, 0, 1], ["small town", "grand city", "grand city"])
    assert gazetteer.around([], 5)[2] == []


def test_searches_cross_the_antimeridian(gazetteer):
    assert gazetteer.around([Circle(-17, -179.999, 5)], 5)[2] == ["eastmost", "westmost"]
    assert {place.name for place in gazetteer.in_box(Box(179, -18, -179, -16), limit=5)} == {
        "Eastmost",
        "Westmost",
    }


@pytest.mark.parametrize("centre", [(-90, 0), (-89.99, -40), (-89.999, 180)])
def test_searches_cross_a_pole(gazetteer, centre):
    assert gazetteer.around([Circle(*centre, 2.5)], 5)[2] == ["pole station", "pole camp"]


def test_a_box_lists_the_prominent_first(gazetteer):
    box = Box(7.9, 49.9, 8.1, 50.1)
    assert [place.name for place in gazetteer.in_box(box, limit=2)] == ["Grand City", "Small Town"]
    museums = {
        spot["tags"]["name"]
        for spot in SCATTERED
        if spot["tags"]["tourism"] == "museum" and 7.9 <= spot["lon"] <= 8.1 and 49.9 <= spot["lat"] <= 50.1
    }
    assert {place.name for place in gazetteer.in_box(box, kinds=[Kind.MUSEUM], limit=1000)} == museums
