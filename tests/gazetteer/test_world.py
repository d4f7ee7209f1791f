import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from geolinker import Cluster, Document, GeolinkerError, Link, Linker
from geolinker.agreement.system import score_system
from geolinker.batch.options import Columns, LinkOptions
from geolinker.cli import main
from geolinker.documents.credit import ALL_CREDITS, CREDIT, WORLD_CREDIT
from geolinker.documents.model import Review
from geolinker.gazetteer import world
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.pipeline import ingest
from geolinker.linking.ranker import shipped_ranker
from geolinker.linking.training import examples
from tests.batch.test_resuming import interrupt, resume
from tests.worlds import node

pytestmark = pytest.mark.usefixtures("with_world")

IN_TARTU = [
    node(1, 58.38, 26.7225, name="Tartu", place="city"),
    node(2, 58.381, 26.72, name="Canada", amenity="cafe"),
    node(3, 58.382, 26.72, name="ソウル", amenity="cafe"),
    node(4, 58.383, 26.72, name="Lantern Museum", tourism="museum"),
]


@pytest.fixture(scope="module")
def tartu(with_world, make_gazetteer, store):
    return make_gazetteer(IN_TARTU, store)


def run(*arguments):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("river", ["Nile", "Rhine", "Mekong"])
def test_a_great_river_needs_no_neighbour_in_the_text(river):
    with Linker() as linker:
        clusters = linker.link_text(f"We flew from New York, and sailed down the {river}.").clusters
    assert clusters[-1].link.place.kind == "river"


def test_a_text_is_linked_with_nothing_ingested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text(
        "We flew from New York, sailed down the Danube, saw Mount Everest and toured the Middle East."
    )
    linked = json.loads(run("link", "note.txt"))
    links = [cluster["link"] for cluster in linked["clusters"]]
    assert [(link["place"]["kind"], link["source"]) for link in links] == [
        ("city", "geonames"),
        ("river", "wikidata"),
        ("mountain", "wikipedia"),
        ("region", "wikipedia"),
    ]
    assert linked["attribution"] == WORLD_CREDIT
    assert list(tmp_path.iterdir()) == [tmp_path / "note.txt"]


@pytest.mark.parametrize(
    ("name", "code"), [("Korea, Republic of", "KR"), ("NOR", "NO"), ("Elfenbeinküste", "CI")]
)
def test_a_country_is_known_by_its_official_coded_and_foreign_names(name, code):
    with Linker([]) as linker:
        place = linker.link_name(name).place
    assert (place.kind, place.country_code) == ("country", code)


def test_the_world_can_be_left_out_and_a_named_database_cannot(tartu, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Linker(tartu, world=False) as linker:
        assert linker.link_name("Riga").tag == "NOT_FOUND"
    assert json.loads(run("search", "Riga", "--db", tartu, "--no-world", "--json")) == []
    for arguments in ({"world": False}, {"db": "missing.db"}):
        with pytest.raises(GeolinkerError, match="There is no gazetteer"):
            Linker(**arguments)


@pytest.mark.parametrize("name", ["Tartu", "Dorpat", "Тарту"])
def test_an_extract_s_place_is_the_one_answer_under_the_world_s_names_too(tartu, name):
    with Linker(tartu) as linker:
        candidates = linker.search(name)
    assert candidates[0].url.endswith("node/1")
    assert [c.url for c in candidates if c.place.kind == "city" and c.place.country_code == "EE"] == [
        candidates[0].url
    ]


def test_a_stored_link_to_the_world_leads_to_the_extract_s_place(tartu):
    with Linker([]) as alone, Gazetteer(tartu) as gazetteer:
        url = alone.link_name("Tartu").best_url
        assert gazetteer.places_by_url([url])[url].url.endswith("node/1")


@pytest.mark.parametrize(("name", "code"), [("Canada", "CA"), ("ソウル", "KR")])
def test_a_famous_name_is_not_the_cafe_named_after_it(tartu, name, code):
    with Linker(tartu) as linker:
        assert linker.link_name(name).place.country_code == code
        assert linker.link_name(name, type="cafe").source == "osm"


def test_the_world_s_divisions_qualify_and_limit_an_extract_s_places(tartu):
    with Linker(tartu) as linker:
        assert linker.link_name("Lantern Museum, Estonia").source == "osm"
        assert linker.link_name("Lantern Museum", within="Estonia").source == "osm"
        assert linker.link_name("Lantern Museum, Peru").tag == "NOT_FOUND"
        assert linker.link_name("Lantern Museum", within="LV").tag == "NOT_FOUND"


def test_outputs_credit_the_sources_that_they_use(tartu, tmp_path):
    names = [["Lantern Museum"], ["Riga"], ["Tartu", "Riga"]]
    documents = [
        {"id": str(own), "clusters": [{"id": name, "names": [name]} for name in own]} for own in names
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, documents)))
    for jobs in (1, 2):
        lines = run("link", tmp_path / "in.jsonl", "--db", tartu, "--jobs", jobs).splitlines()
        assert [json.loads(line)["attribution"] for line in lines] == [CREDIT, WORLD_CREDIT, ALL_CREDITS]


def test_an_alias_may_name_a_place_of_the_world(make_db, tmp_path):
    (tmp_path / "aliases.csv").write_text("url,alias\nNZ,Long White Cloud\n")
    db = make_db()
    assert ingest([tmp_path / "aliases.csv"], db).notes == []
    with Linker(db) as linker:
        assert linker.link_name("Long White Cloud").place.country_code == "NZ"


def test_not_found_in_gold_says_nothing_against_the_world(tartu):
    gold = Document("d", clusters=[Cluster("c", names=["Riga"], link=Link("NOT_FOUND", review=Review("a")))])
    with Linker(tartu) as linker:
        linked = linker.link(gold.without_links())
        (taught,) = examples.gather_examples([gold], linker.gazetteer, shipped_ranker())
    assert linked.clusters[0].link.place.country_code == "LV"
    assert len(taught.counts) == 0
    assert score_system([gold], [linked]).brier.value is None


def test_processes_that_start_together_share_one_index_though_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "home").write_text("a file, so that no folder can be made in it")
    environment = os.environ | {"GEOLINKER_CACHE": str(tmp_path / "home" / "cache"), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", "from geolinker import Linker; print(Linker([]).link_name('Lima').tag)"]
    started = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(3)
    ]
    assert [process.communicate()[0] for process in started] == ["MATCH\n"] * 3
    folder = tmp_path / f"geolinker-{os.geteuid()}"
    assert [file.name for file in folder.iterdir()] == [f"{world.world_generation()}.db"]
    with Gazetteer(next(folder.iterdir()), world=False) as own, Gazetteer([]) as shared:
        assert own.generation == shared.generation
    shutil.rmtree(folder)


def test_a_run_is_resumed_only_with_the_same_layers(tartu, tmp_path):
    source, output, columns = tmp_path / "in.csv", tmp_path / "out.csv", Columns("place")
    source.write_text("place\n" + "Riga\nLantern Museum\n" * 2000)
    for has_world, is_resumed in ((True, True), (False, False)):
        interrupt(source, output, LinkOptions(tartu), columns=columns)
        assert (
            bool(resume(source, output, LinkOptions(tartu, world=has_world), columns=columns)) == is_resumed
        )
        output.unlink()


def test_a_typo_in_a_famous_name_of_common_letters_is_forgiven():
    typos = {"Manchster": "Manchester", "Los Angles": "Los Angeles", "San Fransisco": "San Francisco"}
    with Linker([]) as linker:
        assert {typo: linker.search(typo)[0].place.name for typo in typos} == typos
