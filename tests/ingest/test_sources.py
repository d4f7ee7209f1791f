import bz2
import gzip
import json
import shutil

import pytest
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.disk import files
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.sources import SourceFile
from tests.worlds import all_places, boundary, contents, node, relation, square, way, write_extract

WORLD = [
    *boundary(1, square(50, 8, 0.1), 8, label=1, name="Orrin"),
    node(1, 50, 8, name="Orrin", place="town"),
    way(2, [(50, 8), (50, 8.01)], name="High Street", highway="primary"),
]


def names(db):
    return sorted(place.name for place in all_places(db).values())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize("suffix", ["osm.pbf", "osm"])
def test_every_form_gives_the_same_whatever_it_is_called(make_gazetteer, make_db, tmp_path, suffix, pack):
    (tmp_path / "download").write_bytes(pack(write_extract(WORLD, tmp_path / f"world.{suffix}").read_bytes()))
    db = make_db()
    ingest([tmp_path / "download"], db)
    assert contents(db) == contents(make_gazetteer(WORLD))


def test_a_file_from_an_editor_or_from_overpass_has_any_order_and_negative_ids(make_db, tmp_path):
    (tmp_path / "edited.osm").write_text("""<osm version="0.6">
        <relation id="-1"><member type="way" ref="-7" role="outer"/><tag k="type" v="multipolygon"/>
            <tag k="name" v="Mere"/></relation>
        <way id="9"><nd ref="5"/><nd ref="-2"/><tag k="name" v="Lane"/><tag k="highway" v="service"/></way>
        <way id="-7"><nd ref="5"/><nd ref="-2"/><nd ref="3"/><nd ref="5"/></way>
        <way id="8"><tag k="name" v="No Nodes"/></way>
        <node id="5" lat="50" lon="8"/><node id="-2" lat="50" lon="9"/><node id="3" lat="51" lon="9"/>
        <node id="6"><tag k="name" v="No Position"/></node>
        <node id="7" lat="95" lon="8"><tag k="name" v="Off the Globe"/></node>
    </osm>""")
    db = make_db()
    summary = ingest([tmp_path / "edited.osm"], db)
    places = all_places(db)
    with Gazetteer(db) as gazetteer:
        shapes = gazetteer.geometries(place.id for place in places.values())
    assert (shapes[places["relation/-1"].id].area, shapes[places["way/9"].id].length) == (0.5, 1)
    assert summary.info.skipped == {"no coordinates in the extract": 3}


@pytest.fixture
def overlapping(tmp_path):
    """Each has half of a boundary. The second has newer versions of some elements, and an older of one."""
    ring = square(50, 8, 1)
    halves = relation(
        1,
        [("way", 1, "outer"), ("way", 2, "outer")],
        type="boundary",
        boundary="administrative",
        admin_level="8",
        name="Vale",
    )
    first = [
        halves,
        way(1, ring[:3]),
        node(1, 50, 8, name="Old Name"),
        node(2, 50.1, 8, name="Closed Shop"),
        node(3, 50.2, 8, name="Newer Here") | {"version": 5},
    ]
    second = [
        halves,
        way(2, ring[2:]),
        node(1, 50, 8, name="New Name") | {"version": 2},
        node(2, 50.1, 8) | {"version": 2},
        node(3, 50.2, 8, name="Older There"),
    ]
    return write_extract(first, tmp_path / "first.osm.pbf"), write_extract(second, tmp_path / "second.osm")


def test_overlapping_extracts_at_once_or_in_turn(new_db, make_db, overlapping):
    at_once = make_db()
    ingest(overlapping, at_once)
    for file in reversed(overlapping):
        ingest([file], new_db)
        file.unlink()
    assert contents(new_db) == contents(at_once)
    assert names(new_db) == ["New Name", "Newer Here", "Vale"]
    assert all_places(new_db)["node/1"].divisions == ("Vale",)


def test_ingesting_a_file_twice_changes_nothing(new_db, overlapping, tmp_path):
    first = ingest(overlapping, new_db)
    again = ingest([shutil.copy(overlapping[0], tmp_path / "copy.osm.pbf")], new_db)
    assert (again.changed, again.info) == (False, first.info)


def test_a_newer_cut_replaces_the_older_but_another_region_of_that_name_does_not(make_db, tmp_path):
    db, path = make_db(), tmp_path / "extract.osm.pbf"
    huts = [node(id, 50, id, name=f"Hut {id}") for id in range(1, 5)]
    ingest([write_extract(huts, path)], db)
    assert "replaces" in ingest([write_extract(huts[1:], path)], db).notes[0]
    ingest([write_extract([node(9, 10, 10, name="Far")], path)], db)
    assert names(db) == ["Far", "Hut 2", "Hut 3", "Hut 4"]


def test_a_source_can_be_removed(make_db, overlapping):
    db = make_db()
    ingest([overlapping[0].parent], db)
    ingest([], db, remove=["second.osm"])
    assert names(db) == ["Closed Shop", "Newer Here", "Old Name", "Vale"]
    with pytest.raises(InputError, match=r"second\.osm is not a source"):
        ingest([], db, remove=["second.osm"])


def test_a_download_is_recorded_without_its_password(make_db, overlapping):
    info = ingest([SourceFile(overlapping[0], "https://me:secret@example.org/a.pbf")], make_db()).info
    assert info.sources[0].location == "https://me:***@example.org/a.pbf"


LAUGHS = (
    '<?xml version="1.0"?><!DOCTYPE osm [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><osm version="0.6">&b;</osm>'
)
EXTERNAL = (
    """<?xml version="1.0"?><!DOCTYPE osm [<!ENTITY a SYSTEM "world.osm">]><osm version="0.6">&a;</osm>"""
)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda pbf, xml: b"", "but empty"),
        (lambda pbf, xml: b"<!DOCTYPE html><html>Not found</html>", "but a web page"),
        (lambda pbf, xml: pbf[:-20], "cut short or damaged"),
        (lambda pbf, xml: pbf[:120] + bytes(20) + pbf[140:], "cut short or damaged"),
        (lambda pbf, xml: xml[:-20], "cut short or damaged"),
        (lambda pbf, xml: gzip.compress(xml)[:-20], "gzip data is cut short"),
        (lambda pbf, xml: bz2.compress(xml)[:-20], "bzip2 data is cut short"),
        (lambda pbf, xml: xml.replace(b'lat="50"', b'lat="north"'), "damaged"),
        (lambda pbf, xml: b'<osmChange version="0.6"/>', "geolinker update"),
        (lambda pbf, xml: LAUGHS.encode(), "entities are not supported"),
        (lambda pbf, xml: EXTERNAL.encode(), "entities are not supported"),
        (lambda pbf, xml: gzip.compress(xml[:-7] + b" " * 2**23), "unpacks to more than the limit"),
        (lambda pbf, xml: bz2.compress(xml[:-7] + b" " * 2**22), "unpacks to more than the limit"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(make_gazetteer, tmp_path, monkeypatch, spoil, cause):
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 2**20)
    db = make_gazetteer([node(9, 10, 10, name="Kept")])
    good = [write_extract(WORLD, tmp_path / name) for name in ("world.osm.pbf", "world.osm")]
    (tmp_path / "bad.osm.pbf").write_bytes(spoil(*(path.read_bytes() for path in good)))
    with pytest.raises(InputError, match=f"bad.osm.pbf: .*{cause}"):
        ingest([good[0], tmp_path / "bad.osm.pbf"], db)
    assert names(db) == ["Kept"]


def test_an_extract_with_no_names_gives_an_empty_gazetteer(make_gazetteer, store):
    with Gazetteer(make_gazetteer([node(1, 50, 8)], store)) as gazetteer:
        assert (gazetteer.info().places, gazetteer.info().extent, gazetteer.similar_names(["a"], 1)) == (
            0,
            None,
            [[]],
        )


def test_progress_is_reported(make_db, overlapping):
    steps = []
    ingest(overlapping, make_db(), lambda *step: steps.append(step))
    writing = [done / total for description, done, total in steps if description == "Writing"]
    assert (writing == sorted(writing), writing[-1]) == (True, 1)


def test_the_commands_report_what_is_there(new_db, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, [*arguments, "--db", new_db])
        assert result.exit_code == 0, result.output
        return result.output

    lost = {"type": "way", "id": 3, "nodes": [404], "tags": {"name": "Lost"}}
    extract = str(write_extract([*WORLD, lost], tmp_path / "world.osm.pbf"))
    assert "1: no coordinates in the extract" in run("ingest", extract)
    assert "Nothing changed" in run("ingest", extract)
    assert all(text in run("info") for text in (extract, "street", "8.0000,50.0000", "ODbL"))
    assert json.loads(run("info", "--json"))["kinds"] == {"town": 1, "street": 1}
