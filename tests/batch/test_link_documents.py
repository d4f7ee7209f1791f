import gzip
import json
import re
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import geopandas
import pytest
from click.testing import CliRunner

from geolinker.batch import document_job
from geolinker.cli import main

OSM = "https://www.openstreetmap.org/"
NOTE = "We took the train to Vaduz and walked in Zürich Park.\n"
TEI = "<TEI><teiHeader>Windhoek</teiHeader><text><body><p>{}</p></body></text></TEI>\n"


def line(id, *names):
    return json.dumps({"id": id, "clusters": [{"id": name, "names": [name]} for name in names]}) + "\n"


def urls(output):
    documents = map(json.loads, output.splitlines())
    return [[cluster["link"].get("best_url") for cluster in document["clusters"]] for document in documents]


def test_a_pipe_gets_json_lines(link):
    result = link("-", line("a", "Vaduz", "Brookmere") + line("b", "Windhoek", "Brookmere", "Atlantis"))
    assert urls(result.stdout) == [
        [OSM + "node/12", OSM + "node/13"],
        [OSM + "node/10", OSM + "node/11", None],
    ]
    assert not result.stderr
    assert "OpenStreetMap contributors" in json.loads(result.stdout.splitlines()[0])["attribution"]


def test_raw_text_can_be_read_as_a_table(link):
    Path("note.txt").write_text(NOTE, "cp1252")
    rows = link("note.txt --format table").stdout.splitlines()
    assert any("Zürich Park (park" in row and "way/20" in row for row in rows)


def test_options_reach_the_linker(link):
    [cluster] = json.loads(link("- --within NA --candidates 3", line("a", "Brookmere")).stdout)["clusters"]
    assert [candidate["url"] for candidate in cluster["link"]["candidates"]] == [OSM + "node/11"]
    assert urls(link("- --near 47,9.5", line("a", "Brookmere")).stdout) == [[OSM + "node/13"]]
    assert json.loads(link("- --lang de", line("a")).stdout)["lang"] == "de"


def test_a_bad_document_is_reported_and_the_others_are_linked(link):
    Path("in.jsonl").write_text(line("a", "Vaduz") + '{"id": "b", "clusters": 3}\n' + line("c", "Windhoek"))
    result = link("in.jsonl -o out.jsonl.gz", status=1)
    assert urls(gzip.decompress(Path("out.jsonl.gz").read_bytes())) == [[OSM + "node/12"], [OSM + "node/10"]]
    assert "in.jsonl, line 2: Expected `array" in result.stderr
    assert "1 of the documents could not be linked" in result.stderr


def test_a_run_that_reads_nothing_replaces_nothing(link):
    Path("out.jsonl").write_text("earlier")
    assert "nothing was written" in link("- -o out.jsonl", '{"id": []}', status=1).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.jsonl -o in.jsonl", "also an input"),
        (". -o in.jsonl", "also an input"),
        ("in.jsonl -o {db} --format jsonl", "also an input"),
        ("in.jsonl -o out.shp", "cannot tell the format"),
        ("in.jsonl -o out.xml", "TEI output adds links to .xml files"),
        ("in.jsonl --format xlsx", "name an output with -o"),
        ("in.jsonl --within Narnia -o out.jsonl", "Narnia"),
        ("in.jsonl --near Narnia -o out.jsonl", "Narnia"),
        ("absent.txt", "no such file"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(link, db, arguments, cause):
    Path("in.jsonl").write_text(line("a", "Vaduz") * 2)
    [message] = link(arguments.format(db=db), status=1).stderr.splitlines()
    assert cause in message
    assert [path.read_text() for path in Path().iterdir()] == [line("a", "Vaduz") * 2]


def test_a_map_has_the_gazetteers_shapes(link):
    link("- --outlines -o maps/out.gpkg", line("a", "Zürich Park", "Castle Street", "Vaduz"))
    kinds = geopandas.read_file("maps/out.gpkg").geom_type
    assert [kind.removeprefix("Multi") for kind in kinds] == ["Polygon", "LineString", "Point"]


def test_json_is_an_array_of_documents(link):
    link("- -o out.json", line("a", "Vaduz"))
    assert json.loads(Path("out.json").read_text())[0]["clusters"][0]["link"]["tag"] == "MATCH"


def test_tei_gains_links_and_keeps_its_editors(link):
    kept = '<placeName ref="https://example.org/w">Windhoek</placeName>'
    Path("in.xml").write_text(
        TEI.format(f"We flew from {kept} to Vaduz, and saw <placeName>Brookmere</placeName>.")
    )
    link("in.xml -o out.xml")
    assert " to Vaduz, " in Path("out.xml").read_text()
    link("in.xml --new-marks --min-confidence 0 -o out.xml")
    xml = Path("out.xml").read_text()
    assert kept in xml
    assert re.findall(r'ref="[^"]*/(node/\d+)"[^>]*>(\w+)', xml)[0] == ("node/12", "Vaduz")
    assert re.search(r'<placeName ref="[^"]*/node/1[13]" cert="[\d.]+">Brookmere', xml)
    assert "<teiHeader>Windhoek</teiHeader>" in xml


def test_a_folder_of_tei_becomes_a_folder(link):
    Path("in/1815").mkdir(parents=True)
    for name in ("in/a.xml", "in/1815/a.xml"):
        Path(name).write_text(TEI.format("<placeName>Vaduz</placeName>"))
    assert "-o FOLDER --format tei" in link("in -o out.xml", status=1).stderr
    link("in -o out --format tei")
    assert all("node/12" in Path(name).read_text() for name in ("out/a.xml", "out/1815/a.xml"))


def test_the_output_does_not_depend_on_how_the_input_is_cut(link, monkeypatch):
    lines = "".join(line(str(n), "Brookmere", ["Vaduz", "Windhoek", "Adler"][n % 3]) for n in range(12))
    whole = link("- --format csv", lines).stdout
    monkeypatch.setattr(document_job, "CHUNK_BYTES", 1)
    assert link("- --format csv", lines).stdout == whole


def test_an_outage_of_the_fallback_stops_the_run_and_is_no_answer(link, monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:  # it has no API
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ("GEOLINKER_WIKIDATA_URL", "GEOLINKER_WIKIPEDIA_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}/api.php")
        monkeypatch.setenv("GEOLINKER_CACHE", str(tmp_path / "cache"))
        result = link("- --fallback wikidata -o out.jsonl", line("a", "Atlantis"), status=1)
        server.shutdown()
    assert "Error: " in result.stderr
    assert f"127.0.0.1:{server.server_port}" in result.stderr
    assert not Path("out.jsonl").exists()


def test_text_in_a_named_encoding(link):
    Path("note.txt").write_text("Мы видели Vaduz.", "cp1251")
    assert json.loads(link("note.txt --encoding cp1251").stdout)["text"] == "Мы видели Vaduz."
    assert "is no encoding" in link("note.txt --encoding russian", status=2).stderr


def test_relink_replaces_reviewed_links_and_score_notices_where_it_was_left_out(link):
    reviewed = {"tag": "NOT_FOUND", "review": {"who": "a"}}
    gold = {"id": "a", "clusters": [{"id": "c", "names": ["Vaduz"], "link": reviewed}]}
    Path("gold.jsonl").write_text(json.dumps(gold))
    for option, tag in (("", "NOT_FOUND"), ("--relink", "MATCH")):
        link(f"gold.jsonl {option} -o out.jsonl")
        assert json.loads(Path("out.jsonl").read_text())["clusters"][0]["link"]["tag"] == tag
        scores = CliRunner().invoke(main, ["score", "gold.jsonl", "out.jsonl"]).stdout
        assert ("the gold's own reviewed links" in scores) == (not option)


def test_atd_mcl_is_converted_to_linked_and_written_back(link):
    Path("a.jsonl").write_text(json.dumps({"id": "a", "text": "We saw Vaduz."}))
    CliRunner().invoke(main, ["convert", "a.jsonl", "-o", "atd.json"], catch_exceptions=False)
    link("atd.json --format atd -o linked.json")
    [entity] = json.loads(Path("linked.json").read_text())["a"]["entities"].values()
    assert entity["best_ref_url"].endswith("node/12")
