"""OSM files as Overpass, editors and other programs write them."""

import os
from random import Random

import osmium
import pytest

from geolinker.errors import InputError
from geolinker.gazetteer.ids import NODE
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.storing import copies, pbf
from geolinker.ingest.storing.osm_files import as_pbf
from geolinker.ingest.update import Changes, update
from geolinker.ingest.workspace import Workspace
from tests.ingest.edited_map import EditedMap
from tests.worlds import all_places, node, rows, write_extract

STOP = '<node id="1" lat="50" lon="8"><tag k="name" v="Stop"/></node>'
BARE_NODES = '<node id="2" lat="50.1" lon="8"/><node id="1" lat="50" lon="8"/>'
LANE = '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="name" v="Lane"/></way>'


@pytest.fixture
def read(make_db, tmp_path):
    """The name and latitude of each place in XML files with these bodies."""

    def read(*bodies, generator="Overpass API"):
        files = [tmp_path / f"{number}.osm" for number in range(len(bodies))]
        for file, body in zip(files, bodies, strict=True):
            file.write_text(f"<osm version='0.6' generator='{generator}'>\n{body}\n</osm>")
        ingest(files, db := make_db(), add=True)
        return {place.name: round(place.lat, 2) for place in all_places(db).values()}

    return read


@pytest.mark.parametrize(
    "bodies", [[STOP + LANE + BARE_NODES], [STOP, LANE + BARE_NODES], [BARE_NODES + LANE, STOP]]
)
def test_an_element_that_is_listed_again_as_a_member_keeps_its_name(read, bodies):
    assert read(*bodies) == {"Stop": 50, "Lane": 50}


def test_a_way_may_state_where_its_nodes_are(read):
    corners = '<nd ref="1" lat="50" lon="8"/><nd ref="2" lat="50.1" lon="8"/><nd ref="3"/>'
    assert read(f'{STOP}<way id="1">{corners}<tag k="name" v="Lane"/></way>') == {"Stop": 50, "Lane": 50}


def test_a_pbf_with_locations_on_ways_gives_the_same(make_db, tmp_path):
    usual, unusual = EditedMap(2).write(tmp_path / "usual.osm.pbf"), tmp_path / "unusual.osm.pbf"
    with osmium.SimpleWriter(osmium.io.File(str(unusual), "pbf,locations_on_ways=true")) as writer:
        in_ways = {corner.ref for way in osmium.FileProcessor(usual, osmium.osm.WAY) for corner in way.nodes}
        for element in osmium.FileProcessor(usual).with_locations():
            if element.tags or not (element.is_node() and element.id in in_ways):
                writer.add(element)
    dbs = make_db(), make_db()
    for extract, db in zip((usual, unusual), dbs, strict=True):
        ingest([extract], db)
    assert rows(dbs[0]) == rows(dbs[1])


def test_what_a_file_marks_as_deleted_is_no_place(read):
    body = """
        <node id='1' action='delete' user='a' visible='true' version='1' lat='50' lon='8'>
          <tag k='name' v='Deleted' />
        </node>
        <node id='2' action='delete' version='1' lat='50' lon='8' />
        <node id='3' visible='false' version='2' lat='50' lon='8'><tag k='name' v='Hidden' /></node>
        <node id='-4' action='modify' visible='true' lat='51' lon='8'><tag k='name' v='New' /></node>"""
    assert read(body, generator="JOSM") == {"New": 51}


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("<remark> runtime error: Query timed out after 26 seconds. </remark>", "query failed.*timed out"),
        (f'<node id="{2**62 + 1}" lat="50" lon="8"/>', f"{2**62 + 1} is too large"),
    ],
)
def test_a_file_that_would_lose_data_is_refused(read, ending, cause):
    with pytest.raises(InputError, match=cause):
        read(STOP + ending)


def test_a_pbf_that_ends_in_the_length_of_a_block_is_cut_short(make_db, tmp_path):
    path = EditedMap(0).write(tmp_path / "map.osm.pbf")
    os.truncate(path, sum(next(pbf.blobs_of(path))) + 2)
    with pytest.raises(InputError, match="cut short"):
        ingest([path], make_db())


def test_a_block_may_have_no_texts_or_a_null_character(make_db, tmp_path):
    path = write_extract([node(1, 50, 8, name="Hut")], tmp_path / "map.osm.pbf")
    for id, strings, tags in ((2, [], []), (3, [b"", b"name", b"Old\0Mill"], [1, 2, 0])):
        dense = {"ids": [id], "lat": [0], "lon": [0], "tags": tags}
        block = pbf._message("Block")(table={"strings": strings}, groups=[{"dense": dense}])
        blob = pbf._message("Blob")(raw=block.SerializeToString()).SerializeToString()
        header = pbf._message("BlobHeader")(type="OSMData", size=len(blob)).SerializeToString()
        path.write_bytes(path.read_bytes() + len(header).to_bytes(4) + header + blob)
    ingest([path], db := make_db())
    assert {place.name for place in all_places(db).values()} == {"Hut", "Old Mill"}


def test_an_unsorted_file_is_stored_sorted_so_that_a_section_reads_few_pages(tmp_path, monkeypatch):
    ids = Random(0).sample(range(1, 20_001), 20_000)
    nodes = "".join(f'<node id="{id}" lat="50" lon="{id / 1000}"/>' for id in [*ids, *ids[:50]])
    (path := tmp_path / "unsorted.osm").write_text(f'<osm version="0.6">{nodes}</osm>')
    monkeypatch.setattr(copies, "_SORTED_AT_ONCE", 10_000)
    with as_pbf(path, "unsorted", workspace := Workspace(tmp_path)) as file:
        (run,) = copies.copy_of(file, workspace).runs
    pages = run.of_type(NODE)
    assert len(pages) > 2
    assert (pages["first"][1:] > pages["last"][:-1]).all()
    assert pages["count"].sum() == len(ids)


def test_changes_from_a_pipe_are_refused_with_the_cause(make_gazetteer):
    with pytest.raises(InputError, match="save it first"):
        update([Changes(["-"])], make_gazetteer([node(1, 50, 8, name="Hut")]))
