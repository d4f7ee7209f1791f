import json

import lxml.html
import pytest
from click.testing import CliRunner

from geolinker.cli import main
from geolinker.documents.credit import CREDIT, WORLD_CREDIT
from geolinker.documents.model import Link, PlaceSummary
from geolinker.documents.writing import write_documents
from tests.agreement.builders import linked, match, not_found

HOSTILE = "<script>alert(1)</script>|x"


@pytest.fixture(autouse=True)
def annotators(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    station = match(2, lat=0, lon=0, place=PlaceSummary(HOSTILE, "station"))
    stop = Link("MATCH", best_url="javascript:alert(1)", lat=0, lon=0.01, place=PlaceSummary("Stop", "stop"))
    write_documents([linked(match(1), station), linked(match(3), id="e")], tmp_path / "a.jsonl")
    write_documents([linked(match(1), stop), linked(match(3), id="e")], tmp_path / "b.jsonl")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("command", ["agree", "score"])
def test_the_table_json_and_markdown_hold_the_same_figures(command):
    rows = [line.split() for line in run(command, "a.jsonl", "b.jsonl").splitlines()]
    assert ["grouped", "any", "In-DB", "0.667", "0.667", "0.667", "3,", "3,", "2", "0.571"] in rows
    markdown = run(command, "a.jsonl", "b.jsonl", "--markdown")
    assert "| grouped | any | In-DB | 0.667 | 0.667 | 0.667 | 3, 3, 2 | 0.571 |" in markdown
    assert "| grouped | any | OO-DB | undefined | undefined | undefined | 0, 0, 0 |" in markdown
    result = json.loads(run(command, "a.jsonl", "b.jsonl", "--json", "--bootstrap"))
    row = (result["links"] if command == "score" else result["pairs"][0]["links"]["unaided"])[3]
    assert (row["in_db"]["f1"], row["in_db"]["interval"], row["oo_db"]["f1"]) == (
        pytest.approx(2 / 3),
        [0.5, 1],
        None,
    )


@pytest.mark.parametrize("command", ["agree", "score"])
def test_the_report_lists_both_choices_and_keeps_text_as_text(command, tmp_path):
    run(command, "a.jsonl", "b.jsonl", "--report", "report.html")
    page = lxml.html.fromstring((tmp_path / "report.html").read_bytes())
    [row] = page.xpath("//table[@class='cases']/tr")
    assert all(
        part in row.text_content() for part in (HOSTILE, "(station)", "(stop)", "1.11\N{NO-BREAK SPACE}km")
    )
    assert not page.xpath("//script | //*[@src] | //link")
    assert row.xpath(".//a/@href") == ["https://www.openstreetmap.org/node/2"]


def test_the_report_credits_only_the_sources_that_it_shows(tmp_path):
    def footer(*inputs):
        run("agree", *inputs, "--report", "report.html")
        return lxml.html.fromstring((tmp_path / "report.html").read_bytes()).xpath("string(//footer)")

    for name, id in (("c.jsonl", 1), ("d.jsonl", 2)):
        write_documents([linked(Link("MATCH", best_url=f"https://www.geonames.org/{id}"))], tmp_path / name)
    assert footer("a.jsonl", "b.jsonl") == f"Place data: {CREDIT}"
    assert footer("c.jsonl", "d.jsonl") == f"Place data: {WORLD_CREDIT}"


def test_the_report_never_replaces_an_input(tmp_path):
    before = (tmp_path / "a.jsonl").read_bytes()
    assert "also an input" in run("agree", "a.jsonl", "b.jsonl", "--report", "a.jsonl", status=1)
    assert (tmp_path / "a.jsonl").read_bytes() == before


def test_a_file_can_be_compared_with_itself_and_with_two_others():
    assert len(json.loads(run("agree", "a.jsonl", "a.jsonl", "b.jsonl", "--json"))["pairs"]) == 3


def test_one_annotator_is_too_few():
    assert "at least two annotators" in run("agree", "a.jsonl", status=1)


def test_swapped_arguments_get_a_hint(tmp_path):
    write_documents([linked(not_found(confidence=0.5))], tmp_path / "system.jsonl")
    assert "Is it the first argument?" in run("score", "system.jsonl", "a.jsonl")


def test_stats_pools_its_inputs():
    assert json.loads(run("stats", "a.jsonl", "b.jsonl", "--json"))["link_coverage"]["all"]["osm_url"] == 5
    assert "| Characters | undefined |" in run("stats", "a.jsonl", "--markdown")


def test_convert_through_atd_keeps_every_score():
    run("convert", "b.jsonl", "-o", "folder", "--to", "atd")
    assert run("score", "a.jsonl", "folder", "--json") == run("score", "a.jsonl", "b.jsonl", "--json")


def test_convert_names_the_formats_it_knows():
    assert "brat" in run("convert", "a.jsonl", "-o", "out", "--to", "bart", status=2)
