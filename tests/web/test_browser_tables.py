"""Tables in review projects: from the upload's preview to the download."""

import io
from datetime import date

import openpyxl
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from geolinker.cli import main
from tests.web.browsing import (
    choose,
    choose_file,
    create,
    export,
    exported,
    open_document,
    rows_of,
    search,
    settle,
    start_project,
    work_as,
)
from tests.web.support import EAST_MILLBROOK, WEST_MILLBROOK, workbook

WEST = "7,48,9,50"


@pytest.fixture
def server(team_server):
    return team_server


def visits():
    book = openpyxl.Workbook()
    book.active.append(["zip", "Type", "place", "day", "depth", "note"])
    for row in (
        [9490, "farm", "Millbrook", date(2024, 5, 2), -19.67, "=1+1"],
        [17, "town", "Alderton", date(2024, 5, 1), 3],
        [9490, "farm", "Oakley", date(2024, 5, 2), -1],
    ):
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "00000"
    book.active["F2"].data_type = "s"
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_table_comes_back_as_link_returns_it(new_page, world, tmp_path):
    page = work_as(new_page(), "ann")
    project = create(page, visits(), "visits.xlsx", selected={"Column that groups rows": "day"})
    open_document(page, project, "visits.xlsx: 2024-05-02")
    page.locator("#queue").get_by_text("Millbrook").click()
    expect(page.locator("#row dd")).to_have_text(
        ["09490", "farm", "Millbrook", "2024-05-02", "-19.67", "=1+1"]
    )
    choose(page, EAST_MILLBROOK)
    settle(page)

    (tmp_path / "visits.xlsx").write_bytes(visits())
    for output in ("out.csv", "out.xlsx"):
        arguments = ["link", f"{tmp_path}/visits.xlsx", "--db", world, "-o", f"{tmp_path}/{output}"]
        assert CliRunner().invoke(main, arguments).exit_code == 0
    ours = export(page, project, "CSV of ann").path().read_text("utf-8-sig").splitlines()
    theirs = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert ours[0] == theirs[0]
    assert [line.split(",")[:6] for line in ours] == [line.split(",")[:6] for line in theirs]
    assert ours[1].startswith(f"09490,farm,Millbrook,2024-05-02,-19.67,'=1+1,MATCH,{EAST_MILLBROOK},")

    def own_cells(content):
        rows = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows(max_col=6)
        return [[(cell.value, cell.data_type, cell.number_format) for cell in row] for row in rows]

    download = export(page, project, "XLSX of ann")
    assert download.suggested_filename == "visits-ann.xlsx"
    assert own_cells(download.path().read_bytes()) == own_cells((tmp_path / "out.xlsx").read_bytes())


def test_merged_rows_both_stay_share_the_link_and_can_be_parted(new_page):
    page = work_as(new_page(), "ann")
    table = b"day,place,who\n1,Millbrook,A\n2,Alderton,B\n1,Mill Bk,C\n"
    project = create(page, table, "t.csv", selected={"Column that groups rows": "day"})
    open_document(page, project, "t.csv: 1")
    page.locator("#queue").get_by_text("Millbrook").click()
    page.keyboard.press("m")
    page.get_by_label("Cluster to merge").select_option("line 4")
    page.get_by_role("button", name="Merge in").click()
    expect(page.locator("#row dd")).to_have_text(["1", "Millbrook", "A", "1", "Mill Bk", "C"])
    page.locator("#heading").click()
    choose(page, EAST_MILLBROOK)
    settle(page)
    for label in ("CSV of ann", "CSV of gold"):
        links = [(row["who"], row["link_best_url"]) for row in rows_of(export(page, project, label))]
        assert links == [("A", EAST_MILLBROOK), ("B", ""), ("C", EAST_MILLBROOK)]

    open_document(page, project, "t.csv: 1")
    page.get_by_text("Mentions, merge and split").click()
    page.get_by_role("checkbox", name="Mill Bk").check()
    page.get_by_role("button", name="Split off").click()
    expect(page.locator("#tally")).to_have_text("0 of 3")


def test_a_decision_is_applied_to_rows_chosen_by_their_cells(new_page, assert_accessible):
    page = work_as(new_page(), "ann")
    project = create(page, b"who,place\nA,Millbrook\nB,Millbrook\nC,Millbrook\n", "t.csv")
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#row dd")).to_have_text(["A", "Millbrook"])
    choose(page, EAST_MILLBROOK)
    page.get_by_role("button", name="Apply to 2 more").click()
    expect(page.locator("#occurrences-title")).to_have_text("Millbrook → Millbrook · village · Freedonia")
    expect(page.locator(".row-cells b")).to_have_text(["who: B", "who: C"])
    page.get_by_label("who: C").check()
    assert_accessible(page)
    page.get_by_role("button", name="Apply to the ticked").click()
    expect(page.locator("#tally")).to_have_text("2 of 3")
    expect(page.locator("#row dd")).to_have_text(["B", "Millbrook"])
    rows = exported(page, project, "ann").values()
    assert ["link" in row["clusters"][0] for row in rows] == [True, False, True]

    open_document(page, project, "t.csv, line 4")
    page.get_by_role("button", name="Apply to others").click()
    expect(page.locator(".occurrences li")).to_contain_text(["line 3"])


def test_a_search_keeps_to_the_row_s_region_unless_told_not_to(new_page):
    page = work_as(new_page(), "ann")
    create(page, f"place;area\nXyzzy;{WEST}\n".encode(), "t.csv", selected={"countries or regions": "area"})
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#heading")).to_contain_text("Xyzzy")
    search(page, "Millbrook")
    expect(page.locator(".candidate a")).to_have_attribute("href", WEST_MILLBROOK)
    page.get_by_label(f"Only in {WEST}").uncheck()
    expect(page.locator(".candidate")).to_have_count(2)


def test_the_preview_lets_one_choose_the_sheet_and_the_header_row(new_page, assert_accessible):
    page = work_as(new_page(390), "ann")
    sheets = {
        "Notes": [["About", "Who"], ["This", "Me"]],
        "Spring": [["Survey", "of", "sites"], ["id", "Where", "x"], [1, "Millbrook", 2]],
        "Autumn": [["id", "Where", "x"], [2, "Oakley", 2]],
    }
    page.goto("/projects")
    choose_file(page, workbook(sheets), "t.xlsx")
    page.get_by_label("Sheet").select_option("Spring")
    expect(page.locator("#preview th")).to_have_text(["Line", "Survey", "of", "sites"])
    page.get_by_label("Header row").select_option(label="Line 2: id, Where, x")
    expect(page.locator("#preview th")).to_have_text(["Line", "id", "Where", "x"])
    page.get_by_label("Column of place names").select_option("Where")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)

    page.get_by_label("Header row").select_option("")
    page.get_by_label("Sheet").select_option("")
    expect(page.locator("#preview")).to_contain_text("read 2 sheets")
    project = start_project(page)
    expect(page.locator("#notices")).to_contain_text("left out 1 sheet")
    expect(page.locator("#notices")).not_to_contain_text("--")
    rows = rows_of(export(page, project, "CSV with suggestions"))
    assert [(row["Where"], row["sheet"], row["link_query"]) for row in rows] == [
        ("Millbrook", "Spring", "Millbrook"),
        ("Oakley", "Autumn", "Oakley"),
    ]


def test_the_preview_names_a_guessed_encoding_and_lets_one_choose(new_page):
    page = work_as(new_page(), "ann")
    page.goto("/projects")
    choose_file(page, "place\nŁąka\n".encode("iso-8859-2"), "t.csv")
    expect(page.locator("#preview")).to_contain_text("its encoding is guessed")
    page.get_by_label("Encoding").select_option("cp1251")
    expect(page.locator("#preview td").last).to_have_text("Ј±ka")
    page.get_by_label("Encoding").select_option("iso-8859-2")
    expect(page.locator("#preview td").last).to_have_text("Łąka")
    assert rows_of(export(page, start_project(page), "CSV of gold"))[0]["place"] == "Łąka"
