"""Counting by place, leaving out the unsure, and keeping what an output file already held."""

import csv
import io
import json
from pathlib import Path

import geopandas
import pyogrio
import pytest
import shapely

from geolinker import Cluster, Document, Link, Mention, write_documents
from geolinker.documents.credit import CREDIT, WORLD_CREDIT
from geolinker.documents.formats.output_options import OutputOptions

TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>{}</p></body></text></TEI>'


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def written(path, documents, **options):
    write_documents(documents, path, options=OutputOptions(**options))
    return rows_of(path.read_text())


def found(tag="MATCH", confidence=0.9, url="https://www.geonames.org/1", source="geonames", lat=1.0):
    return Link(tag, source, url, lat=lat, lon=2.0, confidence=confidence)


def test_a_place_is_counted_across_documents_without_its_adjectives(tmp_path):
    mentions = [
        Mention("1", text="Germany"),
        Mention("2", text="German", adjectival=True),
        Mention("3", text="Inn"),
    ]
    documents = [
        Document(
            "a",
            mentions=mentions,
            clusters=[
                Cluster("c", ["3"], link=found("PART_OF", 0.6)),
                Cluster("d", ["1", "2"], link=found()),
            ],
        ),
        Document("b", mentions=mentions, clusters=[Cluster("c", ["2"], link=found(confidence=0.3))]),
    ]
    columns = ("mention_count", "document_count", "part_count", "spellings", "lowest_confidence", "link_tag")
    [row] = written(tmp_path / "a.csv", documents, per="place")
    assert [row[column] for column in columns] == ["2", "1", "1", "Inn; Germany", "0.6", "MATCH"]
    [row] = written(tmp_path / "a.csv", documents, per="place", adjectival=True)
    assert [row[column] for column in columns] == ["4", "2", "1", "German; Inn; Germany", "0.3", "MATCH"]


def test_own_places_that_share_a_url_stay_apart(tmp_path):
    url = "https://example.org/"
    clusters = [
        Cluster(str(lat), names=["Shop"], link=found(url=url, source="web", lat=lat)) for lat in (1.0, 5.0)
    ]
    path = tmp_path / "a.geojson"
    write_documents(
        [Document("a", clusters=clusters)], path, per="place", geometries=lambda _: {url: shapely.Point(2, 1)}
    )
    assert list(geopandas.read_file(path).geometry.y) == [1, 5]


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.html"])
def test_an_output_credits_the_sources_that_it_uses(tmp_path, name):
    write_documents([Document("a", clusters=[Cluster("c", names=["x"], link=found())])], tmp_path / name)
    content = (tmp_path / name).read_bytes().decode(errors="ignore").replace("\\/", "/")
    assert (WORLD_CREDIT in content, CREDIT in content) == (True, False)


def test_a_tables_rows_are_counted_by_place_in_a_file_or_on_the_terminal(link):
    table = "place\nWindhoek\nVaduz\nvaduz\nAtlantis\n"
    rows = rows_of(link("- --column place --per place --format csv", table).stdout)
    assert [(row["place"], row["mention_count"]) for row in rows] == [("Vaduz", "2"), ("Windhoek", "1")]
    assert "Vaduz; vaduz" in link("- --column place --per place --format table", table).stdout
    assert "write a table or a map" in link("- --column place --per place", table, status=1).stderr


def test_a_mention_comes_with_the_words_round_it(link):
    text = f"{'It rained. ' * 20}We drove\nto Vaduz at noon."
    [row] = rows_of(link("- --per mention --format csv", text).stdout)
    assert (row["before"][0], row["before"][-12:], row["text"], row["after"]) == (
        "…",
        " We drove to",
        "Vaduz",
        "at noon.",
    )


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.geojson", "a.html"])
@pytest.mark.parametrize("options", ["--column place", ""])
def test_a_link_below_the_least_confidence_is_in_no_output(link, name, options):
    names = ["Windhoek", "Brookmere"]
    lines = (
        names if options else [json.dumps({"id": n, "clusters": [{"id": "c", "names": [n]}]}) for n in names]
    )
    result = link(f"- {options} --min-confidence 0.8 -o {name}", "\n".join(["place"] * bool(options) + lines))
    assert "1 matched, 0 part of a place, 1 not found. Of those not found, 1 had" in result.stderr
    content = Path(name).read_text().replace("\\/", "/")
    assert [entry in content for entry in ("node/10", "node/11", "node/13")] == [True, False, False]


def test_a_guess_stays_out_of_an_edition_unless_it_is_asked_for(tmp_path):
    edition = tmp_path / "a.xml"
    edition.write_text(TEI.format("<placeName>Ur</placeName>"))
    clusters = [Cluster("c", ["m"], link=found(confidence=0.13))]
    document = Document("a", text="Ur", mentions=[Mention("m", 0, 2)], clusters=clusters)
    write_documents([document], tmp_path / "b.xml", inputs=[edition])
    write_documents(
        [document], tmp_path / "c.xml", inputs=[edition], options=OutputOptions(min_confidence=0.1)
    )
    assert (tmp_path / "b.xml").read_text() == edition.read_text()
    assert 'cert="0.13"' in (tmp_path / "c.xml").read_text()


def test_common_nouns_that_found_nothing_stay_only_in_the_jsonl(link):
    mentions = [{"id": "1", "text": "a shop", "type": "FAC_NOM"}, {"id": "2", "text": "Atlantis"}]
    line = json.dumps(
        {"id": "a", "mentions": mentions, "clusters": [{"id": n, "mentions": [n]} for n in "12"]}
    )
    assert "0 part of a place, 1 not found" in link("- -o a.jsonl", line).stderr
    assert len(json.loads(Path("a.jsonl").read_text())["clusters"]) == 2
    for options in ("-o a.csv", "--per mention -o a.tsv", "-o a.geojson", "-o a.html"):
        link(f"- {options}", line)
        content = Path(options.split()[-1]).read_text()
        assert ("Atlantis" in content, "a shop" in content) == (True, False)


def test_a_document_with_nothing_to_link_is_named_and_counted(link):
    Path("in.jsonl").write_text('{"id": 1, "content": "We saw Vaduz."}\n{"id": 2, "text": "It rained."}\n')
    said = link("in.jsonl -o out.jsonl").stderr
    assert "in.jsonl, line 1: document '1' has nothing to link" in said
    assert all(words in said for words in ("'content'", "1 of the documents had nothing to link"))


def test_a_geopackage_keeps_its_other_layers(link):
    own = geopandas.GeoDataFrame({"n": [7]}, geometry=[shapely.Point(1, 2)], crs=4326)
    for layer in ("roads", "links"):
        own.to_file("map.gpkg", layer=layer)
    for name in ("Vaduz", "Windhoek"):
        link("- --column place -o map.gpkg", f"place\n{name}\n")
    link("- --column place --per place -o map.gpkg", "place\nVaduz\n")
    assert sorted(pyogrio.list_layers("map.gpkg")[:, 0]) == ["links", "links_2", "places", "roads"]
    assert all(geopandas.read_file("map.gpkg", layer=layer).equals(own) for layer in ("roads", "links"))
    assert list(geopandas.read_file("map.gpkg", layer="links_2").place) == ["Windhoek"]
    Path("map.gpkg-wal").touch()
    assert (
        "open in another program" in link("- --column place -o map.gpkg", "place\nVaduz\n", status=1).stderr
    )
