import csv
import datetime
import json
import os
from decimal import Decimal

import geopandas
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pyogrio
import pytest
import shapely

from geolinker.disk.files import atomic_output
from geolinker.documents.credit import CREDIT
from geolinker.documents.formats.output_options import OutputOptions
from geolinker.documents.formats.sheets import LinkedRow, Sheet, link_columns
from geolinker.documents.formats.tables import open_table
from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary
from geolinker.documents.reading import read_documents
from geolinker.documents.writing import write_documents, write_sheet
from geolinker.errors import InputError

URL = "https://www.openstreetmap.org/way/1"
LINK = Link("MATCH", "osm", URL, lat=-22.5, lon=17.1, place=PlaceSummary("=cmd()", "park", "NA", ["A", "B"]))
DOCUMENT = Document(
    "@d",
    text="Zoo Park, the park, a bus",
    mentions=[Mention("m1", 0, 8), Mention("m2", 10, 18), Mention("m3", 20, 25, type="TRANS_NOM")],
    clusters=[
        Cluster("c1", ["m1", "m2"], ["Zoo Park"], link=LINK),
        Cluster("c2", [], ["京都"], link=Link("NOT_FOUND")),
    ],
)
OUTLINE = shapely.box(17, -23, 18, -22)
GROUP = shapely.GeometryCollection([shapely.Point(0, 0), OUTLINE, shapely.LineString([(17, -23), (17, -22)])])


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def users_sheet(cells, formats=None, types=None):
    return Sheet([f"c{n}" for n in range(len(cells))], [LinkedRow(cells, LINK, formats)], True, types)


@pytest.mark.parametrize(("name", "format"), [("a.jsonl", None), ("a.jsonl.gz", None), ("a.json", "json")])
def test_documents_come_back_as_they_went(tmp_path, name, format):
    write_documents([DOCUMENT, Document("e")], tmp_path / name, format=format)
    assert list(read_documents([tmp_path / name])) == [DOCUMENT, Document("e")]


def test_csv_opens_in_excel_and_runs_nothing(tmp_path):
    write_documents([DOCUMENT], tmp_path / "a.csv")
    park, kyoto = csv_rows(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfdocument,")
    assert (park["document"], park["link_place_name"], park["link_lat"]) == ("'@d", "'=cmd()", "-22.5")
    assert (park["mentions"], park["link_place_divisions"], park["link_credit"]) == (
        "Zoo Park; the park",
        "A; B",
        CREDIT,
    )
    assert (kyoto["names"], kyoto["link_tag"], kyoto["link_best_url"]) == ("京都", "NOT_FOUND", "")


def test_a_row_for_each_mention_leaves_nothing_out(tmp_path):
    write_documents([DOCUMENT], tmp_path / "a.csv", per="mention")
    assert [(row["text"], row["cluster"], row["link_tag"]) for row in csv_rows(tmp_path / "a.csv")] == [
        ("Zoo Park", "c1", "MATCH"),
        ("the park", "c1", "MATCH"),
        ("a bus", "", ""),
        ("京都", "c2", "NOT_FOUND"),
    ]


def test_xlsx_keeps_each_cell_and_makes_no_formula(tmp_path):
    day = datetime.datetime(2026, 5, 4)
    cells = ["=1+1", "{=A1}", "<r><t>&</t></r>", "007", "a\r\n\x01b", " NA ", 7, 1.5, True, day, None]
    formats = ["General"] * 6 + ["000", "0%", "General", "dd.mm.yyyy", "General"]
    write_sheet(users_sheet(cells, formats), tmp_path / "a.xlsx")
    with open_table(tmp_path / "a.xlsx", ["c0"]) as table:
        [row] = table.rows
        assert (row.cells[:11], row.formats[:11]) == (cells, formats)
        assert row.cells[table.index("link_place_name")] == "=cmd()"
    assert "f" not in {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]}


def test_what_excel_would_round_or_refuse_is_text(tmp_path):
    noon = datetime.datetime(2026, 5, 4, 12, tzinfo=datetime.UTC)
    write_sheet(users_sheet([2**60, noon, datetime.date(1815, 6, 18), [1]]), tmp_path / "a.xlsx")
    row = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in row[:4]] == [str(2**60), "2026-05-04 12:00:00+00:00", "1815-06-18", "[1]"]


def test_a_cell_too_long_for_xlsx_is_refused_rather_than_cut(tmp_path):
    with pytest.raises(InputError, match="row 2 has a cell of over 32,767"):
        write_sheet(users_sheet(["x" * 40_000]), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_users_cells_reach_csv_as_they_were_shown(tmp_path):
    cells = ["-", "=1+1", 7, datetime.datetime(2026, 5, 4), None]
    write_sheet(users_sheet(cells, ["@", "@", "000", "d/m/yy", "General"]), tmp_path / "a.csv")
    assert list(csv_rows(tmp_path / "a.csv")[0].values())[:5] == ["-", "=1+1", "007", "2026-05-04", ""]


def test_added_columns_never_take_a_users_name():
    assert link_columns(["place", "Link_Lat"])[:2] == ["link2_tag", "link2_best_url"]


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.parquet"])
@pytest.mark.parametrize(
    ("shapes", "shape"),
    [({URL: OUTLINE}, OUTLINE), ({URL: GROUP}, OUTLINE), ({}, shapely.Point(17.1, -22.5))],
)
def test_maps_have_the_real_shape_or_else_the_point(tmp_path, name, shapes, shape):
    write_documents(
        [DOCUMENT], tmp_path / name, geometries=lambda urls: shapes, options=OutputOptions(outlines=True)
    )
    frame = (geopandas.read_parquet if "parquet" in name else geopandas.read_file)(tmp_path / name)
    assert frame.crs == "EPSG:4326"
    assert frame.geometry[0].equals(shape)
    assert frame.geometry[1] is None
    assert (frame.link_place_country_code[0], frame.link_credit[0]) == ("NA", CREDIT)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.geojson", "a.gpkg", "a.parquet", "a.html", "a.jsonl"])
def test_no_documents_still_make_a_file(tmp_path, name):
    write_documents([], tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg"])
def test_a_map_keeps_columns_whose_names_or_types_clash(tmp_path, name):
    header = ["fid", "geometry", "Name", "name", "", "mixed", "id"]
    rows = [["x", "POINT", "a", "b", "[1]", 1, 5], ["x", "", "c", "d", "007", "two", 5]]
    write_sheet(Sheet(header, [LinkedRow(row, LINK) for row in rows], original=True), tmp_path / name)
    if name == "a.geojson":
        written = [
            list(f["properties"].values())[:7] for f in json.loads((tmp_path / name).read_text())["features"]
        ]
    else:
        written = pyogrio.read_dataframe(tmp_path / name, read_geometry=False).iloc[:, :7].to_numpy().tolist()
    assert written == [["x", "POINT", "a", "b", "[1]", "1", 5], rows[1]]


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table({
        "big": [2**60 + 1, None], "small": pa.array([1, 2], pa.int8()), "flag": [True, None],
        "day": [datetime.date(1815, 6, 18), None], "sum": [Decimal("1.10"), None], "list": [[1], []],
        "when": pa.array([0, None], pa.timestamp("ms", "Asia/Tokyo")),
    })  # fmt: skip
    rows = [LinkedRow(list(row.values()), LINK) for row in table.to_pylist()]
    write_sheet(Sheet(table.column_names, rows, True, table.schema.types), tmp_path / "a.parquet")
    assert pa.parquet.read_table(tmp_path / "a.parquet").select(table.column_names).equals(table)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def documents():
        yield DOCUMENT
        raise InputError("bad")

    (tmp_path / "a.jsonl").write_text("old")
    with pytest.raises(InputError):
        write_documents(documents(), tmp_path / "a.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("alias", [None, os.link, os.symlink])
def test_an_input_is_never_replaced(tmp_path, alias):
    source = output = tmp_path / "in.jsonl"
    source.write_text("mine")
    if alias:
        alias(source, output := tmp_path / "out.jsonl")
    for inputs in ([source], [tmp_path]):
        with pytest.raises(InputError, match="also an input"):
            write_documents([DOCUMENT], output, inputs=inputs)
    assert source.read_text() == "mine"


def test_a_folder_with_files_is_never_replaced(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="already holds files"):
        write_documents([DOCUMENT], tmp_path, format="brat")


def test_a_private_output_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    with atomic_output(tmp_path / "a") as draft:
        draft.write_text("new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("name", "cause"), [("a.shp", "cannot tell the format"), ("a.xlsx.gz", "gzipped")])
def test_an_unknown_format_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_documents([DOCUMENT], tmp_path / name)
