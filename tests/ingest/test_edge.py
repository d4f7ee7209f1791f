"""The edge of an extract, with the built-in world under it."""

import numpy as np
import pytest

from geolinker.distance import distance_km
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.ids import url_id
from geolinker.gazetteer.records import EVERYWHERE, Trait
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.world.borders import countries_at, km_to_border
from geolinker.kinds import Kind, kinds
from geolinker.names.folding import fold
from tests.worlds import boundary, node, relation, square, way

pytestmark = pytest.mark.usefixtures("with_world")

ADMINISTRATIVE = {"type": "boundary", "boundary": "administrative"}
REGION = {"type": "multipolygon", "place": "region"}
# Its south side is close to the real border with Switzerland.
LIECHTENSTEIN = boundary(
    1,
    [(47.05, 9.49), (47.05, 9.62), (47.26, 9.57), (47.26, 9.52), (47.05, 9.49)],
    2,
    {"ISO3166-1": "LI"},
    name="FL",
)


def clipped(id, points, tags, **more_tags):
    return [way(id, points), relation(id, [("way", id, "outer"), ("way", 404, "outer")], tags, **more_tags)]


def look_up(db, element):
    place = url_id(f"https://www.openstreetmap.org/{element}")
    with Gazetteer(db) as gazetteer:
        return gazetteer.places([place])[place], gazetteer.main_entries([place])[0]


def test_a_clipped_neighbour_takes_its_point_and_extent_from_the_world(make_gazetteer):
    border = [(42.65, 1.5), (42.62, 1.6), (42.58, 1.75)]
    france = clipped(2, border, {**ADMINISTRATIVE, "ISO3166-1": "FR"}, admin_level="2", name="France")
    db = make_gazetteer([*france, node(1, 42.51, 1.52, name="Hotel", tourism="hotel")])
    place, entry = look_up(db, "relation/2")
    assert (place.country_code, entry["other_country"]) == ("FR", b"")
    assert distance_km(place.lat, place.lon, 46.5, 2.5) < 150
    assert entry["radius"] > 300
    assert entry["flags"] & Trait.OUTSIDE
    with Gazetteer(db) as gazetteer:
        assert gazetteer.extent.north < 43


def test_the_alps_do_not_lie_in_monaco(make_gazetteer):
    monaco = boundary(1, square(43.735, 7.42, 0.01), 2, {"ISO3166-1": "MC"}, name="Monaco")
    alps = clipped(2, [(43.73, 7.415), (43.735, 7.42), (43.74, 7.425)], REGION, name="Alps")
    place, entry = look_up(make_gazetteer([*monaco, *alps]), "relation/2")
    assert (place.country_code, place.divisions) == (None, ())
    assert place.lat > 45
    assert entry["other_country"] != b"MC"


@pytest.fixture(scope="module")
def liechtenstein(make_gazetteer, with_world):
    south = [(47.05, 9.53), (47.05, 9.55), (47.05, 9.57)]
    return make_gazetteer([
        *LIECHTENSTEIN,
        node(1, 47.0499, 9.58, name="Border Peak", natural="peak"),
        node(2, 47.14, 9.515, name="Hotel", tourism="hotel"),
        node(3, 47.1, 9.7, {"addr:country": "AT"}, name="Hut", tourism="hotel"),
        node(4, 47.04, 9.53, name="Inn", tourism="hotel"),
        *clipped(2, south, REGION, name="Made-up Range"),
        *clipped(3, south, ADMINISTRATIVE, admin_level="8", name="Overthere"),
    ])  # fmt: skip


@pytest.mark.parametrize(
    ("element", "countries"),
    [
        pytest.param("node/1", (b"LI", b"CH"), id="a peak on the border is within both sides"),
        pytest.param("node/2", (b"LI", b""), id="a whole boundary outranks the coarse outlines"),
        pytest.param("node/4", (b"CH", b""), id="what it does not hold is abroad"),
        pytest.param("relation/2", (b"", b""), id="a clipped range without a twin has no country"),
        pytest.param("relation/3", (b"CH", b""), id="a clipped municipality along it is the neighbour's"),
    ],
)
def test_countries_at_a_border(liechtenstein, element, countries):
    _, entry = look_up(liechtenstein, element)
    assert (entry["country"], entry["other_country"]) == countries


def test_an_extract_without_boundaries_lies_in_the_worlds_divisions(make_gazetteer):
    db = make_gazetteer([
        node(1, 53.9, 27.56, {"addr:country": "RU"}, name="Hotel", tourism="hotel"),
        node(2, 6.2, -5.8, name="Madeupville", place="village"),
        node(3, 18.2, -66.4, name="Posada", tourism="hotel"),
    ])  # fmt: skip
    place, entry = look_up(db, "node/1")
    assert (place.country_code, place.divisions) == ("BY", ("Minsk", "Belarus"))
    with Gazetteer(db) as gazetteer:
        above = gazetteer.main_entries([gazetteer.places_by_code(code)[0].id for code in ("BY", "BY-HM")])
    assert entry["parents"][:2].tolist() == above["identity"].tolist()
    assert look_up(db, "node/2")[0].divisions[-2:] == ("Gôh-Djiboua", "Ivory Coast")
    _, entry = look_up(db, "node/3")
    assert (entry["country"], entry["other_country"]) == (b"PR", b"US")


EXTRACTS = [
    *(
        f"osm/{name}"
        for name in ["andorra", "heidelberg", "helsinki", "liechtenstein", "luxembourg-admin", "malta"]
    ),
    *("osm/minsk", "osm/monaco", "osm/vancouver", "faults/goh-region-cut", "faults/lagunes-state-cut"),
]
# The kinds that would be the same place twice, and within how many km.
TIERS = {
    Kind.COUNTRY: (kinds("country"), 5000),
    Kind.STATE: (kinds("state county"), 100),
    **dict.fromkeys([Kind.CITY, Kind.TOWN], (kinds("municipality city town village suburb"), 5)),
}


@pytest.mark.parametrize("extract", EXTRACTS)
def test_real_extracts_have_no_place_twice_and_the_right_countries(shared_data, tmp_path, extract):
    ingest([shared_data / f"{extract}.osm.pbf"], db := tmp_path / "extract.db")
    with Gazetteer(db) as gazetteer:
        ours = gazetteer.in_box(EVERYWHERE, limit=10**6, world=False)
        twice = []
        for place in ours:
            if any(place.kind in tier for tier, _ in TIERS.values()):
                entries = gazetteer.entries([fold(place.name)])[0]
                namesakes = entries["place"][entries["flags"] & Trait.WORLD > 0].tolist()
                for other in gazetteer.places(namesakes).values():
                    tier, km = TIERS.get(other.kind, ((), 0))
                    is_near = distance_km(place.lat, place.lon, other.lat, other.lon) < km
                    if place.kind in tier and is_near and place.country_code == other.country_code:
                        twice.append((place.name, place.url, other.url))
    assert twice == []

    codes = np.array([place.country_code or "" for place in ours], "S2")
    lon, lat = np.array([(place.lon, place.lat) for place in ours]).T
    expected = countries_at(lon, lat)
    assert (codes != b"").mean() >= 0.98
    is_wrong = (codes != b"") & (expected != b"") & (codes != expected) & (km_to_border(lon, lat) > 5)
    assert [ours[row].name for row in np.flatnonzero(is_wrong)] == []
