"""From a region's name to a gazetteer that follows its diffs, through the command line."""

import osmium
import pytest
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.gazetteer.gazetteer import Gazetteer
from tests.agreement.builders import osm
from tests.network.geofabrik import publish_diffs, publish_index
from tests.worlds import node, write_extract

LAST_DIFF = "/updates/000/001/000.osc.gz"


def renaming(version, name):
    tags = f'<tag k="place" v="town"/><tag k="name" v="{name}"/>'
    element = f'<node id="1" version="{version}" lat="47.1" lon="9.5">{tags}</node>'
    return f'<osmChange version="0.6"><modify>{element}</modify></osmChange>'.encode()


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [*arguments, "--db", "geolinker.db"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def state():
    with Gazetteer("geolinker.db") as gazetteer:
        return gazetteer.places_by_url([osm(1)])[osm(1)].name, gazetteer.info().sources[
            0
        ].replication.sequence


@pytest.fixture(autouse=True)
def geofabrik(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = write_extract([node(1, 47.1, 9.5, name="Oberau", place="town")], tmp_path / "plain.osm.pbf")
    header = osmium.io.Header()
    header.set("osmosis_replication_base_url", f"{server.url}/updates")
    header.set("osmosis_replication_sequence_number", "998")
    with osmium.SimpleWriter(str(tmp_path / "dated.osm.pbf"), header=header) as writer:
        osmium.apply(str(plain), writer)
    publish_index(server)
    server.publish("/europe/liechtenstein-latest.osm.pbf", (tmp_path / "dated.osm.pbf").read_bytes())
    publish_diffs(
        server, "/updates", {998: b"held", 999: renaming(2, "Mittelau"), 1000: renaming(3, "Unterau")}
    )


def test_a_region_is_ingested_and_then_follows_its_diffs(server):
    run("ingest", "liechtenstein")
    assert state() == ("Oberau", 998)
    server.faults[LAST_DIFF] = [40]
    assert "applied 2 of its diffs" in run("update")
    assert state() == ("Unterau", 1000)
    assert "already up to date" in run("update")
    run("ingest", "liechtenstein")
    assert state() == ("Unterau", 1000)


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("/updates/000/000/999.osc.gz", None, "no longer has diff 999"),
        (LAST_DIFF, b"\x1f\x8b\x08", "arrived damaged"),
        ("/updates/state.txt", b"sequenceNumber=7", "is behind"),
        ("/updates/state.txt", b"sequenceNumber=900000", "more than the limit"),
        ("/updates/state.txt", b"<html>", "has no sequence number"),
    ],
)
def test_a_failed_update_changes_nothing(server, path, content, message):
    run("ingest", "dated.osm.pbf")
    del server.routes[path]
    server.routes.update({path: content} if content else {})
    assert message in run("update", status=1)
    assert state() == ("Oberau", 998)


def test_an_extract_with_no_replication_header_asks_for_change_files(server):
    run("ingest", "plain.osm.pbf")
    assert ("Give change files" in run("update", status=1), server.requests) == (True, [])


def test_a_mistyped_file_name_is_a_file_error(server):
    assert ("no such file" in run("ingest", "dated.osm.pfb", status=1), server.requests) == (True, [])


def test_a_download_that_is_no_extract_is_named_by_its_url(server):
    server.publish("/bad.osm.pbf", b"not an extract")
    assert f"{server.url}/bad.osm.pbf" in run("ingest", f"{server.url}/bad.osm.pbf", status=1)
