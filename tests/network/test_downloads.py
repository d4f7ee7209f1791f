import json
import os
import random
from pathlib import Path

import pytest

from geolinker.errors import InputError, ServiceError
from geolinker.ingest.download.geofabrik import mirrored
from geolinker.ingest.download.sources import fetch_sources
from tests.network.geofabrik import INDEX, publish_index
from tests.network.server import Reply

EXTRACT = "/europe/liechtenstein-latest.osm.pbf"
OLD, NEW = (random.Random(seed).randbytes(10_000) for seed in range(2))


@pytest.fixture(autouse=True)
def geofabrik(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    publish_index(server)
    server.publish(EXTRACT, OLD)


def fetch(source="liechtenstein"):
    [file] = fetch_sources([source])
    return file.path


def ranges(server, path=EXTRACT):
    return [request.headers.get("Range") for request in server.requests_for(path)]


@pytest.mark.parametrize("name", ["liechtenstein", "Liechtenstein", "europe/liechtenstein", "LI"])
def test_a_region_is_downloaded_with_progress(server, name):
    progress = []
    [file] = fetch_sources([name], lambda *step: progress.append(step))
    assert (file.path.read_bytes(), file.location) == (OLD, server.url + EXTRACT)
    assert progress[-1] == ("Downloading liechtenstein-latest.osm.pbf", len(OLD), len(OLD))


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("georgia", "europe/georgia"),
        ("us/georgia", "north-america/us/georgia"),
        ("germany/bayern", "europe/germany/bayern"),
        ("sn", "africa/senegal-and-gambia"),
        ("New York", "north-america/us/new-york"),
    ],
)
def test_an_id_comes_before_a_name(server, name, path):
    server.publish(f"/{path}-latest.osm.pbf", NEW)
    assert fetch(name).read_bytes() == NEW


def test_a_misspelt_region_gets_suggestions_before_anything_is_downloaded(server):
    with pytest.raises(InputError, match=r"lichtenstien: .*Did you mean liechtenstein\?"):
        fetch_sources(["liechtenstein", "lichtenstien"])
    assert [request.path for request in server.requests] == [INDEX]


@pytest.mark.parametrize(
    "name", ["monaco.osm.pbf", "places.csv", "data/monaco", "./monaco", "my_extract", Path("monaco")]
)
def test_a_mistyped_file_name_never_reaches_the_network(server, name):
    with pytest.raises(InputError, match="no such file"):
        fetch_sources(["liechtenstein", name])
    assert server.requests == []


def test_a_file_comes_before_a_region_of_its_name(server, tmp_path):
    (tmp_path / "liechtenstein").write_bytes(NEW)
    assert (fetch_sources(["liechtenstein"]), server.requests) == (["liechtenstein"], [])


def test_the_cache_serves_until_the_checksum_changes(server):
    assert fetch() == fetch()
    assert (len(ranges(server)), len(server.requests_for(INDEX))) == (1, 1)
    server.publish(EXTRACT, NEW)
    assert fetch().read_bytes() == NEW


def test_a_damaged_copy_in_the_cache_is_fetched_again():
    fetch().write_bytes(OLD[:-1])
    assert fetch().read_bytes() == OLD


def test_a_cut_download_resumes_as_long_as_it_gets_further(server):
    server.faults[EXTRACT] = [1000] * 8
    assert fetch().read_bytes() == OLD
    assert ranges(server) == [None, *(f"bytes={n}000-" for n in range(1, 9))]


def test_the_next_run_resumes_what_this_one_gave_up(server):
    server.faults[EXTRACT] = [4000, *[Reply(status=503)] * 5]
    with pytest.raises(ServiceError, match="unavailable"):
        fetch()
    assert (fetch().read_bytes(), ranges(server)[-1]) == (OLD, "bytes=4000-")


@pytest.mark.parametrize("has_checksum", [True, False])
def test_halves_of_two_versions_are_never_joined(server, has_checksum):
    def publish(content):
        server.publish(EXTRACT, content)
        if not has_checksum:
            del server.routes[f"{EXTRACT}.md5"]

    publish(OLD)
    server.faults[EXTRACT] = [4000, *[Reply(status=503)] * 5]
    with pytest.raises(ServiceError):
        fetch(server.url + EXTRACT)
    publish(NEW)
    assert fetch(server.url + EXTRACT).read_bytes() == NEW


def test_a_server_that_cannot_resume_and_always_cuts_is_given_up(server):
    server.faults[EXTRACT] = [Reply(OLD, cut=4000)] * 20
    with pytest.raises(ServiceError, match="cut off"):
        fetch()
    assert len(ranges(server)) == 6


def test_a_wrong_checksum_sets_the_file_aside_and_keeps_the_earlier_copy(server):
    path = fetch()
    server.publish(EXTRACT, NEW)
    server.routes[EXTRACT] = NEW[::-1]
    with pytest.raises(ServiceError, match="does not match its published checksum") as raised:
        fetch()
    assert Path(str(raised.value).partition("geolinker ingest ")[2]).read_bytes() == NEW[::-1]
    assert (path.read_bytes(), list(path.parent.glob("*.part"))) == (OLD, [])


def test_an_extract_replaced_on_the_way_is_accepted_under_its_new_checksum(server):
    server.faults[f"{EXTRACT}.md5"] = [Reply(server.routes[f"{EXTRACT}.md5"])]
    server.publish(EXTRACT, NEW)
    assert fetch().read_bytes() == NEW


def test_a_region_needs_its_checksum(server):
    server.routes[f"{EXTRACT}.md5"] = b"<html>"
    with pytest.raises(ServiceError, match="holds no checksum"):
        fetch()


def test_a_url_without_a_checksum_is_revalidated(server):
    server.routes["/own.osm"] = OLD
    url = f"{server.url}/own.osm?token=secret"
    [file] = fetch_sources([url])
    assert (file.path.name, file.location.partition("#")[0]) == ("own.osm", f"{server.url}/own.osm")
    assert "secret" not in file.location
    assert file.location != fetch_sources([f"{server.url}/own.osm?token=other"])[0].location
    assert fetch(url).read_bytes() == OLD
    assert "If-None-Match" in server.requests[-1].headers
    server.routes["/own.osm"] = NEW
    assert fetch(url).read_bytes() == NEW


def test_a_web_page_is_not_taken_for_data(server):
    server.routes["/a.osm.pbf"] = lambda _: Reply(b"<html>Sign in", headers={"Content-Type": "text/html"})
    with pytest.raises(InputError, match="web page"):
        fetch(f"{server.url}/a.osm.pbf")


def test_in_an_outage_the_cached_copy_is_used_with_a_warning(server, caplog, tmp_path):
    fetch()
    os.utime(next(tmp_path.glob("cache/downloads/index-*")), (0, 0))
    server.routes = dict.fromkeys(server.routes, lambda _: Reply(status=503))
    assert fetch().read_bytes() == OLD
    assert "Using the copy that was downloaded earlier" in caplog.text


def test_an_index_that_is_none_is_reported_and_not_cached(server):
    server.faults[INDEX] = [Reply(json.dumps({"error": "busy"}).encode())]
    with pytest.raises(ServiceError, match="not Geofabrik's index"):
        fetch()
    assert fetch().read_bytes() == OLD


def test_geofabriks_addresses_are_rewritten_to_the_mirror_or_to_https(server, monkeypatch):
    in_header = "http://download.geofabrik.de/europe/monaco-updates"
    assert mirrored(in_header) == f"{server.url}/europe/monaco-updates"
    assert mirrored("http://download.geofabrik.de.example/a") == "http://download.geofabrik.de.example/a"
    monkeypatch.delenv("GEOLINKER_GEOFABRIK_URL")
    assert mirrored(in_header) == in_header.replace("http:", "https:")
