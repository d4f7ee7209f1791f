"""An update keeps the groups, twins and places that it does not touch. Each edit here reaches further."""

from geolinker.ingest import update as updating
from geolinker.ingest.arranging import rearrange
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.update import Changes, update
from tests.worlds import boundary, made_nodes, node, relation, rows, square, way, write_extract

PLATFORM = [(47.11, 9.54), (47.11, 9.5405)]
STOP_AREA = {"type": "public_transport", "public_transport": "stop_area", "name": "Au"}
ROUTE_MASTER = {"type": "route_master", "route_master": "bus", "name": "Valley Lines"}


def street(id, lon, name="Mill Road"):
    return way(id, [(47.12, lon), (47.12, lon + 0.003)], name=name, highway="residential")


def bus(id, *ways):
    return relation(id, [("way", id, "") for id in ways], name=f"Bus {id}", type="route", route="bus")


def sight(id, name, **tags):
    return node(id, 47.15, 9.5 + id / 1000, tags, name=name, tourism="museum")


MASTER = relation(7, [("relation", 2, ""), ("relation", 6, "")], ROUTE_MASTER)
MAP = [
    *boundary(1, square(47.12, 9.55, 0.02), 8, name="Orrin"),
    *(street(10 + at, 9.54 + at * 0.005) for at in range(3)),
    bus(2, 10, 12),
    bus(6, 10),
    MASTER,
    sight(20, "Old Mint", wikidata="Q7"),
    sight(21, "Coin Cabinet"),
    # Its label comes before its namesake, whatever else changes.
    *boundary(8, square(47.09, 9.55, 0.005), 8, label=22, name="Elmau"),
    node(22, 47.09, 9.55, name="Upper Elm", place="village"),
    node(23, 47.091, 9.55, name="Elmau", place="village"),
    node(1, 47.1392, 9.5228, name="Vaduz", place="town"),
    node(2, 47.16, 9.52, name="Oakham", place="suburb"),
    node(3, 47.161, 9.52, {"is_in:suburb": "Oakham"}, name="Bakery", shop="bakery"),
    node(4, 47.162, 9.52, {"is_in:suburb": "Oakham"}, name="Dairy", shop="dairy"),
    way(5, PLATFORM, name="Lindhof", highway="platform"),
    node(6, 47.111, 9.54, name="Au", railway="station"),
    relation(3, [("way", 5, "platform")], STOP_AREA),
]
GONE = {"visible": False}
# What changes, and whether all places have to be arranged again for it.
EDITS = {
    "a street splits": ([street(11, 9.545, "Pond Road")], False),
    "a street joins its parts again": ([street(11, 9.545)], False),
    "a route's street moves": ([street(12, 9.56)], False),
    "a route's street takes as many other nodes": (
        [street(12, 9.56) | {"points": (), "nodes": made_nodes(street(11, 9.545))}],
        False,
    ),
    "routes lose their master": ([MASTER | GONE], False),
    "a sight gains another's item": ([sight(21, "Coin Cabinet", wikidata="Q7")], False),
    "a stop area becomes a station": ([way(5, PLATFORM, name="Lindhof", railway="platform")], False),
    "a stop area is no station any more": ([way(5, PLATFORM, name="Lindhof", highway="platform")], False),
    "a suburb loses a shop": ([node(3, 47.161, 9.52) | GONE], False),
    "a suburb loses all that lay in it": ([node(4, 47.162, 9.52) | GONE], True),
    "a division appears around a place": (
        boundary(9, square(47.15, 9.52, 0.003), 10, name="Mint Ward"),
        True,
    ),
    "a division moves off a place": (boundary(1, square(47.125, 9.55, 0.01), 8, name="Orrin"), True),
    "a division is renamed": (boundary(1, square(47.125, 9.55, 0.01), 8, name="Bad Orrin")[1:], True),
    "a twin is renamed": ([node(1, 47.1392, 9.5228, name="Nowhere", place="town")], True),
    "a twin appears": ([node(7, 47.165, 9.51, name="Schaan", place="village")], True),
    "a place moves to another part of the world": (
        [node(6, 48.2, 16.37, name="Au", railway="station")],
        True,
    ),
}


def versioned(changed, elements, version):
    """A way whose points stay comes without its nodes."""
    for element in changed:
        if (points := element.get("points")) and points == elements.get(("way", element["id"]), {}).get(
            "points"
        ):
            element = element | {"points": (), "nodes": made_nodes(element)}
        yield element | {"version": version}


def test_each_edit_gives_the_rows_of_a_fresh_ingest(new_db, make_db, store, tmp_path, monkeypatch):
    monkeypatch.delenv("GEOLINKER_NO_WORLD")
    monkeypatch.setattr(updating, "build_base", None)
    calls, arrange_all = [], rearrange.arrange_all
    monkeypatch.setattr(rearrange, "arrange_all", lambda *given: calls.append(given) or arrange_all(*given))
    elements = {(element["type"], element["id"]): element for element in MAP}
    ingest([write_extract(MAP, tmp_path / "map.osm.pbf")], new_db)
    for version, (edit, (changed, is_far_reaching)) in enumerate(EDITS.items(), 2):
        calls.clear()
        changes = write_extract(versioned(changed, elements, version), tmp_path / "changes.osc")
        update([Changes([changes], "map")], new_db)
        assert bool(calls) == is_far_reaching, edit
        elements |= {(element["type"], element["id"]): element for element in changed}
        if store == "sqlite" or version > len(EDITS):  # an ingest into PostGIS is slow
            left = [element for element in elements.values() if element.get("visible", True)]
            ingest([write_extract(left, tmp_path / "now.osm.pbf")], fresh := make_db(store))
            assert rows(new_db) == rows(fresh), edit


def test_all_places_may_go_and_come_back(make_db, tmp_path, monkeypatch):
    monkeypatch.delenv("GEOLINKER_NO_WORLD")
    monkeypatch.setattr(updating, "build_base", None)
    hut = node(1, 47.1, 9.5, name="Hut")
    ingest([write_extract([hut], tmp_path / "map.osm.pbf")], db := make_db())
    first = rows(db)
    update([Changes([write_extract([hut | GONE | {"version": 2}], tmp_path / "2.osc")])], db)
    assert not rows(db)["base_place"]
    update([Changes([write_extract([hut | {"version": 3}], tmp_path / "3.osc")])], db)
    assert rows(db) == first
