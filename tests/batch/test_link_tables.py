import csv
import datetime
import io
import json
from pathlib import Path

import geopandas
import openpyxl
import pandas as pd
import pytest

from geolinker import Linker
from geolinker.batch import rows as row_linking
from geolinker.batch.options import LinkOptions
from geolinker.batch.rows import Query, RowLinker
from geolinker.documents.formats import geofiles


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def entries(link, table, options=""):
    result = link(f"- --column place --format csv {options}", table)
    return [row["link_best_url"].partition(".org/")[2] for row in rows_of(result.stdout)]


def test_every_row_and_cell_stays(link):
    table = 'id,Place,note\n007,Vaduz,NA\n008,,=1+1\n009,N/A,"a,\n""b"""\n010, Vaduz ,1.50\n'
    Path("in.csv").write_text(table)
    link("in.csv --column place -o out.csv")
    rows = rows_of(Path("out.csv").read_text())
    assert [dict(list(row.items())[:3]) for row in rows] == rows_of(table)
    assert [row["link_tag"] for row in rows] == ["MATCH", "NOT_FOUND", "NOT_FOUND", "MATCH"]
    assert rows[0]["link_place_country_code"] == "LI"


def test_a_country_is_a_hard_limit(link):
    table = "place;country\nBrookmere;NA\nBrookmere;Liechtenstein\nVaduz;NA\n"
    assert entries(link, table, "--within-column country") == ["node/11", "node/13", ""]


def test_a_missing_area_is_no_limit(link):
    table = "place;country\nVaduz;N/A\nVaduz;NA\nVaduz;unknown\nVaduz;-\nBrookmere;Namibia\n"
    assert entries(link, table, "--within-column country") == [*["node/12"] * 4, "node/11"]


def test_a_row_with_an_unknown_area_is_doubted_and_counted(link):
    Path("in.csv").write_text("place,country\nVaduz,Narnia\nVaduz,LI\n")
    result = link("in.csv --column place --within-column country -o out.csv")
    doubted, sure = rows_of(Path("out.csv").read_text())
    assert doubted["link_best_url"] == sure["link_best_url"]
    assert float(doubted["link_confidence"]) < 0.5 < float(sure["link_confidence"])
    assert "its area is unknown: Narnia" in doubted["link_reason"]
    assert "lacks the area of 1 of the rows" in result.stderr


def test_a_table_of_positions_gets_the_places_there(link):
    result = link("- --lat-column y --lon-column x --format csv", "y,x\n47.13,9.53\n-21,16\n5,5\n")
    rows = rows_of(result.stdout)
    assert [row["link_place_name"] for row in rows] == ["Zürich Park", "Namibia", ""]
    assert (rows[0]["link_tag"], rows[0]["link_lat"]) == ("PART_OF", "47.13")


def test_a_type_is_a_hint(link):
    assert entries(link, "place,kind\nAdler,hotel\nAdler,Station\n", "--type-column kind") == [
        "node/14",
        "node/15",
    ]


def test_a_position_is_a_hint_however_it_is_written(link):
    table = "place;y;x\nBrookmere;47,2;9,6\nBrookmere;22.6° S;17.1 E\nBrookmere;−22.6;17\nVaduz;N/A;\n"
    assert entries(link, table, "--lat-column y --lon-column x") == [
        "node/13",
        "node/11",
        "node/11",
        "node/12",
    ]


def test_grouped_rows_are_each_others_context_wherever_they_stand(link):
    table = "place,trip\nBrookmere,b\nBrookmere,a\nVaduz,a\nWindhoek,\nWindhoek,b\n"
    assert entries(link, table, "--group-by trip") == ["node/11", "node/13", "node/12", "node/10", "node/10"]


def test_other_rows_are_no_context(link):
    assert entries(link, "place\nVaduz\nBrookmere\n")[1] == entries(link, "place\nWindhoek\nBrookmere\n")[1]


def test_an_address_is_part_of_its_street(link):
    [row] = rows_of(link("- --column place --format csv", "place\n12 Castle Street, Vaduz\n").stdout)
    assert (row["link_tag"], row["link_place_name"]) == ("PART_OF", "Castle Street")


def test_a_bad_row_is_reported_and_kept_without_a_link(link):
    table = f"y,x,place\n147,9,Vaduz\n,,{'x' * 2**20}\n,,Vaduz, LI\n,,Vaduz\n"
    result = link("- --column place --lat-column y --lon-column x --format csv", table, status=1)
    assert [row["link_tag"] for row in rows_of(result.stdout)] == ["", "", "", "MATCH"]
    for fault in ("line 2: '147' is not a latitude", "line 3: 'xxx", "line 4: the row has 4 cells"):
        assert f"standard input, {fault}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.csv --header-row 2", "with --column; the columns are '1', 'Vaduz'"),
        ("in.csv --column town", "no column is called 'town'"),
        ("in.csv --column place --lat-column id", "both a latitude column and a longitude column"),
        ("in.csv other.csv --column place", "other.csv: its columns are not those of in.csv"),
    ],
)
def test_a_mistake_is_named(link, arguments, cause):
    Path("in.csv").write_text("id,place\n1,Vaduz\n")
    Path("other.csv").write_text("place,id\nVaduz,1\n")
    assert cause in link(f"{arguments} -o out.csv", status=1).stderr
    assert not Path("out.csv").exists()


def test_a_folder_of_like_tables_is_one_table_and_a_row_is_a_document(link):
    Path("a.csv").write_text("id,place\n01,Vaduz\n")
    Path("b.tsv").write_text("ID\tPlace\n02\tWindhoek\n")
    documents = [json.loads(line) for line in link(". --column place").stdout.splitlines()]
    assert [(d["id"], d["row"]["id"], d["clusters"][0]["link"]["place"]["name"]) for d in documents] == [
        ("1", "01", "Vaduz"), ("2", "02", "Windhoek"),
    ]  # fmt: skip


def test_a_table_of_no_rows_keeps_its_header(link):
    assert link("- --column place --format csv", "id,place\n").stdout.startswith("\ufeffid,place,link_tag,")


def test_a_messy_workbook_becomes_a_workbook_or_a_map(link):
    book = openpyxl.Workbook()
    day = datetime.datetime(2026, 5, 4)
    for row in (["Visits"], [], ["ID", "Place", "Day"], ["007", "Zürich Park", day], [], ["008", "Atlantis"]):
        book.active.append(row)
    book.save("in.xlsx")
    link("in.xlsx --column place -o out.xlsx")
    link("in.xlsx --column place --outlines -o out.gpkg")
    assert [row[:4] for row in openpyxl.load_workbook("out.xlsx").active.values] == [
        ("ID", "Place", "Day", "link_tag"),
        ("007", "Zürich Park", day, "MATCH"),
        ("008", "Atlantis", None, "NOT_FOUND"),
    ]
    frame = geopandas.read_file("out.gpkg")
    assert (list(frame.ID), frame.Day[0]) == (["007", "008"], day)
    assert frame.geometry[0].geom_type.endswith("Polygon")


def test_parquet_comes_back_with_its_dtypes(link):
    frame = pd.DataFrame({"n": pd.array([1, None], "Int32"), "place": ["Vaduz", None], "x": [0.5, None]})
    frame.to_parquet("in.parquet")
    link("in.parquet --column place -o out.parquet")
    linked = geopandas.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(linked[frame.columns], frame)
    assert list(linked.link_tag) == ["MATCH", "NOT_FOUND"]


def test_a_repeated_row_is_resolved_once_in_bounded_memory(db, monkeypatch):
    asked = []

    class Counting(Linker):
        def link_all(self, documents, **options):
            asked.extend(document.clusters[0].names[0] for document in documents)
            return super().link_all(documents, **options)

    monkeypatch.setattr(row_linking, "REMEMBERED_ROWS", 2)
    with Counting(db) as linker:
        rows = RowLinker(linker, LinkOptions())
        chunks = (["Vaduz", "Adler", "Vaduz"], ["Vaduz"], ["Brookmere"], ["Vaduz", "Adler"])
        results = [rows.link([[Query(name)] for name in chunk]) for chunk in chunks]
    assert asked == ["Vaduz", "Adler", "Brookmere", "Adler"]
    assert results[3] == results[0][:2]


def test_zeros_that_a_sheet_only_shows_reach_every_format(link):
    book = openpyxl.Workbook()
    for row in (["zip", "place"], [490, "Vaduz"]):
        book.active.append(row)
    book.active["A2"].number_format = "0000"
    book.save("a.xlsx")
    link("a.xlsx --column place -o a.geojson")
    assert json.loads(Path("a.geojson").read_text())["features"][0]["properties"]["zip"] == "0490"
    assert json.loads(link("a.xlsx --column place").stdout)["row"]["zip"] == "0490"
    assert "0490,Vaduz" in link("a.xlsx --column place --format csv").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("a.numbers", "save it as .xlsx or .csv"), ("a.csv --column place -o a.conll", "a table has none")],
)
def test_what_cannot_work_is_refused_before_the_work(link, arguments, cause):
    Path(arguments.split()[0]).write_text("place\nVaduz\n")
    assert cause in link(arguments, status=1).stderr


@pytest.mark.parametrize(
    ("lat", "near"), [("4.71E+01", [47.1, 9.5]), ("４７．１", [47.1, 9.5]), ("#DIV/0!", None)]
)
def test_degrees_as_spreadsheets_spell_them(link, lat, near):
    result = link("- --column place --lat-column y --lon-column x", f"place,y,x\nVaduz,{lat},9.5\n")
    assert json.loads(result.stdout)["clusters"][0].get("near") == near


def test_repeated_columns_are_one_name(link):
    table = "town,country\nBrookmere,Namibia\nBrookmere,Liechtenstein\nVaduz,\n"
    rows = rows_of(link("- --column town --column country --format csv", table).stdout)
    assert [(row["link_query"], row["link_best_url"][-7:]) for row in rows] == [
        ("Brookmere, Namibia", "node/11"), ("Brookmere, Liechtenstein", "node/13"), ("Vaduz", "node/12"),
    ]  # fmt: skip


def test_a_position_in_one_cell(link):
    table = 'place,at\nBrookmere,"47.2, 9.6"\nBrookmere,"-22.6,17.1"\nVaduz,\n'
    assert entries(link, table, "--point-column at") == ["node/13", "node/11", "node/12"]


@pytest.mark.parametrize(
    ("name", "content", "options", "notice"),
    [
        ("in.csv", "id,Location,city\n1,Vaduz,x\n2,Windhoek,y\n", "", "linking the column 'Location'"),
        ("in.csv", "Our trips\nplace\nVaduz\nWindhoek\n", "", "the header is line 2"),
        ("in.csv", "Vaduz\nWindhoek\n", "--column 1", "line 1 is read as data"),
        ("in.csv", "Vaduz\nWindhoek\n", "--no-header", "2 matched"),
        ("in.txt", "vaduz\n\nWindhoek, Namibia\n", "", "read as a list of names"),
        ("in.txt", "Place\nVaduz\nWindhoek\n", "", "read as a list of names"),
    ],
)
def test_a_table_is_taken_as_it_is_and_the_choice_is_told(link, name, content, options, notice):
    Path(name).write_text(content)
    assert notice in link(f"{name} {options} -o out.csv").stderr
    assert [row["link_place_name"] for row in rows_of(Path("out.csv").read_text())] == ["Vaduz", "Windhoek"]


def test_pieces_of_an_address_are_no_obvious_column(link):
    Path("in.csv").write_text("address,city\n12 Castle Street,Vaduz\n")
    assert "the columns are 'address', 'city'" in link("in.csv", status=1).stderr


def test_a_list_can_be_read_as_text(link):
    Path("in.txt").write_text("Vaduz\nWindhoek\n")
    assert json.loads(link("in.txt --raw-text").stdout)["text"] == "Vaduz\nWindhoek\n"


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_column_of_texts_keeps_every_row_with_its_other_cells(link, output):
    long = "It rained. " * 200 + "We drove to Brookmere."
    Path("in.csv").write_text(
        f"id,review,country\n07,{long},NA\n08,It rained.,\n09,We drove to Brookmere.,LI\n"
    )
    link(f"in.csv --text-column review --within-column country -o {output}")
    frame = (pd.read_csv if output == "out.csv" else pd.read_excel)(output, dtype=str, keep_default_na=False)
    assert list(zip(frame.id, frame.link_best_url.str[-7:], strict=True)) == [
        ("07", "node/11"), ("08", ""), ("09", "node/13"),
    ]  # fmt: skip


def test_a_workbooks_text_does_not_become_a_formula(link):
    book = openpyxl.Workbook()
    for row in (["place", "=title", "b", "c", "d"], ["Vaduz", "=1+1", "@x", -5, "-5.5"]):
        book.active.append(row)
    book.active["B1"].data_type = book.active["B2"].data_type = "s"
    book.save("a.xlsx")
    header, row = link("a.xlsx --format csv").stdout.splitlines()
    assert ("place,'=title," in header, row[:24]) == (True, "Vaduz,'=1+1,'@x,-5,-5.5,")


def test_a_columns_type_may_show_only_in_a_late_row(link, monkeypatch):
    monkeypatch.setattr(geofiles, "_POINTS_AT_ONCE", 2)
    book = openpyxl.Workbook()
    for row in (["place", "a", "b"], ["Vaduz", 1, 1], ["Vaduz", 2, 2], ["Vaduz", 2.5, "many"]):
        book.active.append(row)
    book.save("a.xlsx")
    link("a.xlsx -o a.gpkg")
    frame = geopandas.read_file("a.gpkg")
    assert (list(frame.a), list(frame.b)) == ([1, 2, 2.5], ["1", "2", "many"])
