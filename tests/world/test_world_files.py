"""Writing and reading the world's two files."""

import numpy as np
import pytest
import shapely

from geolinker.gazetteer.records import Box
from geolinker.ingest.world.borders import Zone, countries_at, km_to_border, states_at, write_borders
from geolinker.ingest.world.places import (
    WorldPlace,
    read_block,
    read_world,
    world_parts,
    write_world,
)
from geolinker.kinds import Kind


def place(number, lon, lat, wkb=None):
    tags = {"name": f"Place {number}" * 30}
    return WorldPlace(f"url{number:05}", [], Kind.TOWN, lat, lon, 0.0, None, [], 1, 2, tags, wkb)


def test_a_box_reads_what_a_scan_finds(tmp_path):
    points = np.random.default_rng(0).uniform((-180, -90), (180, 90), (4000, 2)).tolist()
    places = [place(number, *point) for number, point in enumerate(points)]
    river = place(len(places), 100.0, 0.0, shapely.LineString([(100, 0), (175, 0)]).wkb)
    path = tmp_path / "places.zip"
    write_world([*places, river], path)

    def in_order(found):
        return sorted(found, key=lambda place: place.url)

    assert len(world_parts(path)) > 1
    assert in_order(p for part in world_parts(path) for n in part for p in read_block(n, path)) == [
        *places,
        river,
    ]
    inside = [p for p in places if abs(p.lon) >= 170 and abs(p.lat) <= 20]
    assert in_order(read_world(Box(170, -20, -170, 20), path)) == [*inside, river]


@pytest.fixture
def borders(tmp_path):
    countries = [Zone("AA", shapely.box(-5, -5, 0, 5)), Zone("BB", shapely.box(-1, -5, 15, 5))]
    states = [Zone("BB", shapely.box(0.1, -5, 5, 5), "west")]
    lat = np.linspace(-5, 5, 101)
    lines = np.column_stack([0 * lat[1:], lat[:-1], 0 * lat[1:], lat[1:]])
    write_borders(countries, states, lines, tmp_path / "borders.zip")
    return tmp_path / "borders.zip"


def test_the_first_zone_wins_and_a_state_stays_in_its_country(borders):
    lon, lat = [-0.05, 0.05, 3, 12, 40], [0] * 5
    assert countries_at(lon, lat, borders).tolist() == [b"AA", b"BB", b"BB", b"BB", b""]
    assert states_at(lon, lat, borders).tolist() == [None, "west", "west", None, None]


def test_distances_of_many_points_and_of_none(borders):
    lon, lat = np.random.default_rng(0).uniform(-4, 4, (2, 20_000))
    expected = 6371 * np.arcsin(abs(np.sin(np.radians(lon))) * np.cos(np.radians(lat)))
    assert km_to_border(lon, lat, borders) == pytest.approx(expected, rel=0.011, abs=0.01)
    km, capped = km_to_border(lon, lat, borders), km_to_border(lon, lat, borders, within=100)
    assert capped.clip(max=100) == pytest.approx(km.clip(max=100))
    assert [len(ask([], [], borders)) for ask in (countries_at, states_at, km_to_border)] == [0, 0, 0]
