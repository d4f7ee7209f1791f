import osmium
import pytest

from geolinker.ingest.pipeline import ingest
from tests.ingest.edited_map import EditedMap
from tests.worlds import all_places, node, rows, write_extract


@pytest.mark.parametrize(
    "options", ["pbf_dense_nodes=false", "pbf_compression=none", "pbf_compression=lz4", "add_metadata=false"]
)
def test_every_way_to_write_pbf_gives_the_same(make_db, tmp_path, options):
    usual, unusual = EditedMap(1).write(tmp_path / "usual.osm.pbf"), tmp_path / "unusual.osm.pbf"
    with osmium.SimpleWriter(osmium.io.File(str(unusual), f"pbf,{options}")) as writer:
        osmium.apply(str(usual), writer)
    dbs = make_db(), make_db()
    for extract, db in zip((usual, unusual), dbs, strict=True):
        ingest([extract], db)
    assert rows(dbs[0]) == rows(dbs[1])


def test_a_name_in_any_language_is_enough_and_an_empty_value_does_no_harm(make_db, tmp_path):
    nodes = [node(1, 50, 8, {"note": "", "name:se": "Gáica"}), node(2, 50, 9), node(3, -50, -8, name="Hut")]
    ingest([write_extract(nodes, tmp_path / "map.osm.pbf")], db := make_db())
    found = {key: (place.name, place.lat) for key, place in all_places(db).items()}
    assert found == {"node/1": ("Gáica", 50), "node/3": ("Hut", -50)}
