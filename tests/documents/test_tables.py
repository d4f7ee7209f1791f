import datetime
import gzip
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.disk import files
from geolinker.documents.formats.sheets import LinkedRow
from geolinker.documents.formats.tables import NO_HEADER, cell_degrees, cell_point, open_table
from geolinker.documents.formats.tables.lists import is_list_of_names
from geolinker.errors import InputError
from tests.documents.samples import ods, ods_cell

CLEAN = 'id,place,country\n007,"Töölö, Helsinki",FI\n008,Windhoek,NA\n'
CELLS = [["007", "Töölö, Helsinki", "FI"], ["008", "Windhoek", "NA"]]
SEMICOLONS = "id;place;country\n007;Töölö, Helsinki;FI\n008;Windhoek;NA\n"


def read(path, **options):
    with open_table(path, ["place"], **options) as table:
        table.index("place")
        return list(table.rows)


def cells(folder, content, **options):
    path = folder / "visits.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.cells for row in read(path, **options)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def with_part(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in parts.items():
            archive.writestr(part, change(content) if part == name else content)
    return path


VARIANTS = {
    "clean": CLEAN,
    "crlf and bom": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CLEAN.replace("\n", "\r"),
    "windows": SEMICOLONS.encode("cp1252"),
    "unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "bars": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Visits, spring, 2026, final\n\n" + CLEAN,
    "title like the column": "Place,,\n" + CLEAN,
    "label like the column": "Place,Finland,\nDate,2026-05-04,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("FI\n", "FI\n\n,,\n ,,\n") + "\n\n",
    "header case": CLEAN.replace("place", " PLACE "),
    "trailing separators": CLEAN.replace("FI\n", "FI,,\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, variant):
    assert cells(tmp_path, VARIANTS[variant]) == CELLS


@pytest.mark.parametrize(
    ("name", "encoding"), [("髙島屋 京都店", "cp932"), ("Zürich", "cp1252"), ("Zürich", "utf-8")]
)
def test_the_encoding_may_show_only_far_down(tmp_path, name, encoding):
    assert cells(tmp_path, ("place\n" + "Oslo\n" * 50_000 + name).encode(encoding))[-1] == [name]


@pytest.mark.parametrize("names", [["Casas de Juan Núñez"], ["El Cabezón", "Czajków"]])
def test_a_few_accents_are_not_taken_for_kanji(tmp_path, names):
    assert cells(tmp_path, "\n".join(["place", *names]).encode("cp1252")) == [[name] for name in names]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łódź", "Kraków", "Wrocław", "Gdańsk"], "cp1250"),
        (["Αθήνα", "Θεσσαλονίκη", "Πάτρα"], "cp1253"),
        (["北京", "上海", "广州", "深圳", "成都", "武汉"], "gbk"),
        (["Москва", "Новосибирск", "Казань"], "cp1251"),
    ],
)
def test_a_guessed_encoding_is_named_with_some_of_its_words(tmp_path, caplog, names, encoding):
    assert cells(tmp_path, "\n".join(["place", *names]).encode(encoding)) == [[name] for name in names]
    [notice] = caplog.messages
    assert all(words in notice for words in ("visits.csv", "guessed", names[0], "--encoding"))


def test_a_named_encoding_is_no_guess(tmp_path, caplog):
    content = "place\n安井\nほっともっと\n".encode("euc-jp")
    assert (cells(tmp_path, content, encoding="euc-jp"), caplog.messages) == (
        [["安井"], ["ほっともっと"]],
        [],
    )


@pytest.mark.parametrize("saved_in", ["cp1251", "utf-8", "utf-16"])
def test_a_named_encoding_leaves_unicode_alone(tmp_path, saved_in):
    assert cells(tmp_path, "place\nМосква\n".encode(saved_in), encoding="cp1251") == [["Москва"]]


def test_a_single_column_is_not_split(tmp_path):
    content = 'place\nParis, France\n"Rome, Italy"\n""\na;b\n'
    assert cells(tmp_path, content) == [["Paris, France"], ["Rome, Italy"], [""], ["a;b"]]


def test_quotes_that_belong_to_the_name_stay(tmp_path):
    assert cells(tmp_path, 'id\tplace\n1\t"Grand" Hotel\n2\tOslo\n') == [
        ["1", '"Grand" Hotel'],
        ["2", "Oslo"],
    ]


def test_rows_know_their_lines(tmp_path):
    (tmp_path / "a.csv").write_text('Title\n\nid,place\n1,"two\nlines"\n\n2\n')
    rows = read(tmp_path / "a.csv")
    assert [(row.line, row.cells) for row in rows] == [(4, ["1", "two\nlines"]), (7, ["2", ""])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id;town\n1;Oslo\n", "no column is called 'place'; the columns are 'id', 'town'"),
        ("id,town,\n1,Oslo,4.5\n", "the columns are 'id', 'town', ''"),
        ("town\nParis, France\nRome\n", "the columns are 'town'$"),
        ("Place,PLACE\na,b\n", "2 columns are called 'place'"),
        ("id,place\n1,Oslo\n2,Paris, France\n", "line 3: the row has 3 cells and the header 2"),
        ('id,place\n1,"Oslo\n2,Rome\n', "line 2: a quote opens and is never closed"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "not a readable workbook"),
        (b"PK\x03\x04 cut short", "not a readable Excel workbook"),
        (b"PAR1\x15 cut short", "not a readable Parquet file"),
        ("place\n" + "x" * 10_000_001, "line 2: longer than the limit"),
        ("place" + "," * 20_000, "limit of 16,384 columns"),
    ],
    ids=range(12),
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"visits.csv.*{cause}"):
        cells(tmp_path, content)


def test_a_faulty_row_can_be_kept_whole(tmp_path):
    assert cells(tmp_path, "id,place\n2,Paris, France\n", keep_faulty=True) == [["2", "Paris, France"]]


def test_a_workbooks_cells_keep_their_types(tmp_path):
    day = datetime.datetime(2026, 5, 4)
    rows = [["Visits"], [], ["id", "Place", "day"], ["007", "Oslo", day, "untitled"], [], [8, "NA", "=1+1"]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me first"]], Data=rows)
    assert [(row.line, row.cells) for row in read(path)] == [(4, rows[3]), (6, [*rows[5], None])]


def test_a_cell_merged_downwards_belongs_to_each_of_its_rows(tmp_path):
    rows = [["place", "day", "country"], [None, "in May"], ["Oslo", 4, "NO"], ["Bergen", 5], ["Rome", 6]]
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", Data=rows))
    for cells in ("A1:A2", "C1:C2", "C3:C4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert [row.cells for row in read(tmp_path / "a.xlsx")] == [
        [None, "in May", None],
        ["Oslo", 4, "NO"],
        ["Bergen", 5, "NO"],
        ["Rome", 6, None],
    ]


def test_a_formula_gives_its_value(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["place", "n"], ["Oslo", "=1+1"]])
    with_part(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"<v></v>|<v ?/>", b"<v>2</v>", xml))
    assert read(path)[0].cells == ["Oslo", 2]


def test_a_sheet_can_be_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["place"], ["Oslo"]], June=[["place"], ["Rome"]])
    assert read(path, sheet="june")[0].cells == ["Rome"]
    with pytest.raises(InputError, match="the sheets are 'May', 'June'"):
        read(path, sheet="July")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: b'<!DOCTYPE w [<!ENTITY a "Rome">]>' + xml, "not a readable Excel workbook.*Entities"),
        (lambda xml: xml + b" " * 2**24, "unpacks to more than"),
        (lambda xml: xml.replace(b'<row r="2"', b'<row r="9999999999"'), "limit of 1,048,576 rows"),
    ],
    ids=["entity", "bomb", "endless"],
)
def test_a_hostile_workbook_is_refused(tmp_path, monkeypatch, change, cause):
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 2**20)
    path = workbook(tmp_path / "a.xlsx", Data=[["place"], ["Oslo"]])
    with pytest.raises(InputError, match=cause):
        read(with_part(path, "xl/worksheets/sheet1.xml", change))


def test_parquet_keeps_its_types_and_its_empty_rows(tmp_path):
    pa.parquet.write_table(pa.table({"n": [2**60, None], "place": ["Oslo", None]}), tmp_path / "a.parquet")
    assert [row.cells for row in read(tmp_path / "a.parquet")] == [[2**60, "Oslo"], [None, None]]


@pytest.fixture(scope="module")
def samples(scratch):
    pa.parquet.write_table(pa.table({"n": [1, 2], "place": ["Oslo", "Rome"]}), scratch / "a.parquet")
    workbook(scratch / "a.xlsx", Data=[["n", "place"], [1, "Oslo"]])
    return [
        CLEAN.encode(),
        CLEAN.encode("utf-16"),
        *((scratch / n).read_bytes() for n in ("a.parquet", "a.xlsx")),
    ]


@given(st.integers(0, 3), st.integers(0, 5000), st.binary(min_size=1, max_size=6))
def test_damage_gives_even_rows_or_an_input_error(scratch, samples, sample, at, noise):
    content = samples[sample]
    at %= len(content)
    with suppress(InputError):
        rows = cells(scratch, content[:at] + noise + content[at + len(noise) :])
        assert len({len(row) for row in rows}) <= 1


def test_rows_above_the_header_are_named_and_another_header_can_be_chosen(tmp_path, caplog):
    content = "Place,Finland\nDate,2026-05-04\n\nid,Place\n1,Oslo\n"
    assert cells(tmp_path, content) == [["1", "Oslo"]]
    assert "the header is line 4. Left out above it: 2 rows" in caplog.text
    assert cells(tmp_path, content, header_row=1) == [["Date", "2026-05-04"], ["id", "Place"], ["1", "Oslo"]]


def test_a_row_that_holds_the_columns_name_is_no_header(tmp_path):
    assert cells(tmp_path, ",place,kind\n0,Oslo,place\n") == [["0", "Oslo", "place"]]


@pytest.mark.parametrize(
    ("name", "content", "column", "header_row", "expected"),
    [
        ("a.csv", "1;Oslo\n2;Paris, France\n", "2", None, ["Oslo", "Paris, France"]),
        ("a.csv", "Oslo\nParis, France\nRome\n", "1", None, ["Oslo", "Paris, France", "Rome"]),
        ("a.txt", "Oslo, Norway\nParis, France\n", "1", None, ["Oslo, Norway", "Paris, France"]),
        ("a.csv", "id,City\n1,Oslo\n", "2", None, ["Oslo"]),
        ("a.csv", "id,stop\n1,Oslo\n", "2", 1, ["Oslo"]),
        ("a.csv", "Place\nOslo\n", "1", NO_HEADER, ["Place", "Oslo"]),
        ("a.csv", "2019,2020\nRome,Oslo\n", "2020", None, ["Oslo"]),
    ],
)
def test_a_column_by_its_number(tmp_path, name, content, column, header_row, expected):
    (tmp_path / name).write_text(content)
    with open_table(tmp_path / name, [column], header_row=header_row) as table:
        assert [row.cells[table.index(column)] for row in table.rows] == expected


@pytest.mark.parametrize(
    "content",
    [
        'id,place,note\n1,Oslo,"\n2,Rome,x\n3,Bern,"\n',
        'id\tplace\tnote\n1\tOslo\t"so\n2\tRome\tx\n3\tBern\tgood"\n',
    ],
)
def test_stray_quotes_swallow_no_rows(tmp_path, caplog, content):
    assert [row[1] for row in cells(tmp_path, content)] == ["Oslo", "Rome", "Bern"]
    assert "lines 2 to 4" in caplog.text


@given(
    st.lists(
        st.from_regex(r"[A-Z][a-z]+((, |\n|\n\n| )[A-Z][a-z]+){0,4}", fullmatch=True), min_size=2, max_size=4
    )
)
def test_prose_and_addresses_of_several_lines_stay_in_their_cells(scratch, row):
    header = ",".join(["place", "b", "c", "d"][: len(row)])
    assert cells(scratch, f"{header}\n" + ",".join(f'"{cell}"' for cell in row)) == [row]


def test_every_sheet_with_the_column_is_read_and_the_others_are_named(tmp_path, caplog):
    may, june = [["place", "n"], ["Oslo", 1]], [["June"], ["note", "Place"], ["wet", "Rome"]]
    with open_table(
        workbook(tmp_path / "a.xlsx", May=may, Notes=[["Read me"]], June=june), ["place"]
    ) as table:
        assert table.header == ["place", "n", "note", "sheet"]
        rows = list(table.rows)
    assert [row.cells for row in rows] == [["Oslo", 1, None, "May"], ["Rome", None, "wet", "June"]]
    assert table.where(rows[1]).endswith("sheet 'June', line 3")
    assert "left out 1 sheet, hidden or without the columns: 'Notes'" in caplog.text


def test_an_xls_workbook():
    day = datetime.date(2026, 5, 4)
    rows = read(Path(__file__).with_name("visits.xls"))
    assert [(row.line, row.cells) for row in rows] == [(4, [7, "Töölö", day]), (5, ["008", "=Oslo", day])]


def test_an_ods_workbook_keeps_merged_cells_and_leading_zeros(tmp_path):
    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    country = ods_cell("LI", 'office:value-type="string" table:number-rows-spanned="2"')
    code = ods_cell("09490", 'office:value-type="float" office:value="9490"')
    rows = [
        ["place", "a", "b", "country", "code"],
        ["Vaduz", gap, country, code],
        ["Schaan", gap, "<table:covered-table-cell/>"],
        ["Oslo"],
    ]
    (tmp_path / "a.ods").write_bytes(ods(rows))
    shown = [LinkedRow(row.cells, None, row.formats).typed_cells() for row in read(tmp_path / "a.ods")]
    assert [cells[3:] for cells in shown] == [["LI", "09490"], ["LI", None], [None, None]]


def test_an_ods_workbook(tmp_path):
    (tmp_path / "a.ods").write_bytes(ods([["Visits"], ["id", "place"], ["007", "Töölö"]]))
    assert [(row.line, row.cells) for row in read(tmp_path / "a.ods")] == [(3, ["007", "Töölö"])]


@pytest.mark.parametrize(
    "cell",
    [
        "47.5, -9.25",
        "47.5,-9.25",
        "47,5 -9,25",
        "47,5; -9,25",
        "(47.5° N, 9.25° W)",
        "47.5N 9.25W",
        "POINT (-9.25 47.5)",
        "N47.5 W9.25",
        "47°30'N 9°15'W",
        "47°30′00″N 9°15′00″W",
        "47º 30’ 0” n, 9º 15’ 0” w",
        "N 47° 30.000' W 009° 15.000'",
        "47°30'0'' -9°14'60''",
        "47 30 00 N 9 15 00 W",
        "47:30:00,-9:15:00",
    ],
)
def test_a_point_in_one_cell(cell):
    assert cell_point(cell) == (47.5, -9.25)


@pytest.mark.parametrize(
    "cell", ["47.5", "1,2,3", "147, 9", "47°61'N 9°E", "47°30.5'10\"N 9°E", "47 30, 9 15", "9°15'W 47°30'N"]
)
def test_what_is_no_point_is_refused(cell):
    with pytest.raises(InputError, match="is not a latitude"):
        cell_point(cell)


@pytest.mark.parametrize(
    ("text", "is_list"),
    [
        ("Reading\nNice\nSan Jose\nMain St.\n", True),
        ("vincennes bay\nhuesa del común\n", True),
        ("12 Castle Street, Vaduz\nSalem, OR 97301\n", True),
        ("京都駅\n清水寺\n", True),
        ("Vaduz\n", False),
        ("We saw Oslo.\nThen Rome.\n", False),
        ("Day 1\nWe left Oslo early and drove all day to the coast\n", False),
        ("I wandered out of Oslo\nand the rain came after me\n", False),
        ("京都駅へ歩いた。\n清水寺を見た。\n", False),
    ],
)
def test_a_list_of_names_is_told_from_running_text(text, is_list):
    assert is_list_of_names(text) == is_list


def test_the_sign_of_no_whole_degree_holds_for_its_minutes():
    assert cell_degrees("-0°07'30\"", "longitude") == -0.125


def test_a_table_with_only_a_header_is_named(tmp_path, caplog):
    assert cells(tmp_path, b"id,place\n") == []
    assert "visits.csv: it has a header, but no rows." in caplog.text


@pytest.mark.parametrize("advises", [True, False])
def test_an_option_is_advised_only_where_there_is_one(tmp_path, caplog, advises):
    assert cells(tmp_path, f"My places\n{CLEAN}".encode(), advises=advises) == CELLS
    assert "the header is line 2" in caplog.text
    assert ("--header-row" in caplog.text) == advises


@given(
    st.tuples(st.integers(0, 89), st.integers(0, 59), st.integers(0, 599)),
    st.sampled_from(["{0}°{1}'{2}\"{3}", "{3} {0}° {1:02}′ {2}″", "{0} {1} {2} {3}", "{0}:{1:02}:{2}{3}"]),
    st.sampled_from([" ", ", ", "; "]),
)
def test_minutes_and_seconds_are_read_however_they_are_written(amount, style, gap):
    degrees, minutes, tenths = amount
    cell = gap.join(style.format(degrees, minutes, tenths / 10, hemisphere) for hemisphere in "SE")
    value = degrees + minutes / 60 + tenths / 36_000
    assert cell_point(cell) == pytest.approx((-value, value), abs=1e-7)
