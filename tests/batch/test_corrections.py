import csv
import json
from pathlib import Path

import geopandas
import pytest
from click.testing import CliRunner

from geolinker import Cluster, Document, Link, Linker
from geolinker.cli import main
from geolinker.documents.model import Review
from geolinker.errors import InputError
from geolinker.linking.corrections.exchange import corrections_table
from geolinker.web.review.suggestions import suggest
from tests.documents.samples import docx, pdf, run

OSM = "https://www.openstreetmap.org/"


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def edit(path, edits, copy="edited.csv"):
    """Saves a copy as a spreadsheet would, with new cells in the rows of these numbers."""
    rows = [row | edits.get(number, {}) for number, row in enumerate(rows_of(path))]
    with Path(copy).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"link_lat": row["link_lat"][:10].replace(".", ",")} for row in rows)


def entries(path):
    return [row["link_best_url"].removeprefix(OSM) for row in rows_of(path)]


@pytest.fixture
def corrected(db, tmp_path):
    """The entries that some names get, as one document, under a table of corrections."""

    def link(table, *names, id="a", **options):
        (tmp_path / "corrections.csv").write_text(table)
        clusters = [name if isinstance(name, Cluster) else Cluster(name, names=[name]) for name in names]
        with Linker(db, corrections=tmp_path / "corrections.csv") as linker:
            linked = linker.link(Document(id, clusters=clusters), **options)
        return [(cluster.link.best_url or "").removeprefix(OSM) for cluster in linked.clusters]

    return link


def test_the_whole_job_from_a_folder_to_counted_places_on_a_map(link):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(pdf("We flew to Windhoek.", "From Windhoek we drove to Brookmere."))
    Path("in/b.docx").write_bytes(docx(f"<w:p>{run('We drove to Vaduz, and then to Atlantis.')}</w:p>"))
    Path("in/c.txt").write_text("We stayed in Windhoek, and bought bread in a shop.")
    link("in -o first.csv")
    rows = {(row["document"], row["names"]): (number, row) for number, row in enumerate(rows_of("first.csv"))}
    assert list(rows) == [
        ("a", "Windhoek"),
        ("a", "Brookmere"),
        ("b", "Vaduz"),
        ("b", "Atlantis"),
        ("c", "Windhoek"),
    ]
    assert (rows["a", "Windhoek"][1]["pages"], entries("first.csv")[1]) == ("1; 2", "node/11")
    edit(
        "first.csv",
        {
            1: {"link_best_url": f"{OSM}node/13"},
            2: {"link_tag": "not a place"},
            3: {"link_best_url": "way/20"},
        },
    )

    Path("in/d.txt").write_text("They sailed to Atlantis, and never came to Vaduz.")
    assert "Your corrections decided 5." in link("in --corrections edited.csv -o second.csv").stderr
    assert entries("second.csv") == ["node/10", "node/13", "", "way/20", "node/10", "way/20", ""]

    link("in --corrections second.csv --per place -o places.gpkg")
    places = geopandas.read_file("places.gpkg")
    assert places[["place", "mention_count", "document_count", "spellings"]].to_numpy().tolist() == [
        ["Windhoek", 3, 2, "Windhoek"], ["Zürich Park", 2, 2, "Atlantis"], ["Brookmere", 1, 1, "Brookmere"],
    ]  # fmt: skip
    assert places.geometry[1].area > 0
    assert (places.geometry[2].y, places.geometry[2].x) == pytest.approx((47.2, 9.6))


def test_the_narrowest_correction_decides(corrected):
    table = "Name,URL,within,document\nbrookmere,way/20,,\nBrookmere,node/10,NA,\nBrookmere,not a place,,b\n"
    assert corrected(table, "Vaduz", "BROOKMERE") == ["node/12", "way/20"]
    assert corrected(table, "Windhoek", "Brookmere") == ["node/10", "node/10"]
    assert corrected(table, "Brookmere", within="Namibia") == ["node/10"]
    assert corrected(table, "Windhoek", "Brookmere", id="b") == ["node/10", ""]


def test_a_correction_guides_the_rest_of_its_document(corrected):
    assert corrected("name,url\nHome,node/10\n", "Home", "Brookmere") == ["node/10", "node/11"]
    assert corrected("name,url\nHome,node/12\n", "Home", "Brookmere") == ["node/12", "node/13"]


def test_a_hard_limit_and_a_review_come_before_a_general_correction(corrected):
    table = "name,url\nBrookmere,node/13\n"
    reviewed = Cluster(
        "c", names=["Brookmere"], link=Link("MATCH", "osm", f"{OSM}node/10", review=Review("ann"))
    )
    assert corrected(table, "Brookmere", within="NA") == ["node/11"]
    assert corrected(table, reviewed) == ["node/10"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,url\nVaduz,the castle\n", "line 2: 'the castle' is no URL"),
        ("name,url\nVaduz,\n", "line 2: '' is no URL"),
        ("name,url\nVaduz,node/1\nvaduz,node/2\n", "line 3: 'vaduz' has another answer at .*line 2"),
        ("name,url,lat,lon\nVaduz,node/1,n/a,9.5\n", "line 2: a position needs both"),
        ("name,place\nVaduz,node/1\n", "no column is called 'url'"),
    ],
)
def test_a_mistake_is_named(corrected, table, cause):
    with pytest.raises(InputError, match=cause):
        corrected(table, "Vaduz")


def test_a_table_with_only_a_header_is_named(corrected, caplog):
    corrected("name,url\n", "Vaduz")
    assert "corrections.csv: it has a header, but no rows" in caplog.text


def test_a_place_that_the_gazetteer_lacks_is_named(corrected, caplog):
    assert corrected("name,url\nVaduz,node/999\n", "Vaduz") == ["node/999"]
    assert "lacks 1 corrected place" in caplog.text


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_edited_row_of_a_table_holds_for_its_name_and_limits(link, jobs):
    Path("in.csv").write_text(
        "place,country\nBrookmere,LI\nBrookmere,NA\nBrookmere,LI\nVaduz,\n=Adler,\nWindhoek,\n"
    )
    options = "in.csv --column place --within-column country"
    link(f"{options} -o first.csv")
    edits = {
        0: {"link_best_url": f"{OSM}node/12"},
        3: {"link_tag": "PART_OF"},
        4: {"link_best_url": "", "link_lat": "47.5", "link_lon": "9.25"},
        5: {"link_best_url": ""},
    }
    edit("first.csv", edits)
    link(f"{options} --corrections edited.csv --jobs {jobs} -o second.csv")
    assert entries("second.csv") == ["node/12", "node/11", "node/12", "node/12", "", ""]
    rows = rows_of("second.csv")
    assert [row["link_tag"] for row in rows[3:]] == ["PART_OF", "MATCH", "NOT_FOUND"]
    assert (rows[0]["link_lat"], rows[4]["link_lat"]) == ("47.1", "47.5")


def test_an_edit_leaves_the_names_other_meaning_alone(link):
    Path("in.csv").write_text("place,at\nBrookmere,47.2 9.6\nBrookmere,-22.6 17.1\n")
    link("in.csv --point-column at -o first.csv")
    edit("first.csv", {0: {"link_best_url": "way/20"}})
    link("in.csv --point-column at --corrections edited.csv -o second.csv")
    assert entries("second.csv") == ["way/20", "node/11"]


def test_an_unedited_output_corrects_nothing_and_is_never_overwritten(link):
    Path("in.csv").write_text("place\nVaduz\nAtlantis\n")
    link("in.csv -o first.xlsx")
    assert "holds no correction" in link("in.csv --corrections first.xlsx").stderr
    assert "also an input" in link("in.csv --corrections first.xlsx -o first.xlsx", status=1).stderr


def test_an_edited_table_trains_a_ranker(link, db):
    clusters = [{"id": name, "names": [name]} for name in ("Vaduz", "Brookmere")]
    link("- -o first.csv", json.dumps({"id": "a", "clusters": clusters}))
    edit("first.csv", {1: {"link_best_url": "node/11"}})
    result = CliRunner().invoke(main, ["train", "edited.csv", "--db", db, "-o", "ranker.npz"])
    assert "Fitted to" in result.stderr
    before, after = map(float, result.stderr.split("went from ")[1].split(". To")[0].split(" to "))
    assert after > before


def test_reviews_that_differ_are_exported_for_their_own_documents(corrected):
    def reviewed(id, **entries):
        links = {
            name: Link("MATCH", "osm", OSM + entry, review=Review("ann")) for name, entry in entries.items()
        }
        return Document(id, clusters=[Cluster(name, names=[name], link=link) for name, link in links.items()])

    documents = [reviewed("a", Home="node/10", Camp="node/11"), reviewed("b", Home="node/12", Camp="node/11")]
    table = corrections_table(documents).decode()
    assert corrected(table, "Home", "Camp", id="b") == ["node/12", "node/11"]
    assert corrected(table, "Home", "Camp", id="c") == ["", "node/11"]


def test_a_search_gives_the_corrected_place(db, tmp_path):
    (tmp_path / "corrections.csv").write_text("name,url\nHome,node/10\nVaduz,not a place\n")
    with Linker(db, corrections=tmp_path / "corrections.csv") as linker:
        assert [(each.place.name, each.score) for each in linker.search("home")] == [("Windhoek", 1)]
        assert linker.search("Vaduz") == []


def test_in_a_review_project_a_correction_is_only_a_suggestion(db, tmp_path):
    (tmp_path / "corrections.csv").write_text("name,url\nHome,node/10\n")
    with Linker(db, corrections=tmp_path / "corrections.csv") as linker:
        [document] = suggest(linker, [Document("a", clusters=[Cluster("c", names=["Home"])])], None)
    assert (document.clusters[0].link.place.name, document.clusters[0].link.is_suggestion) == (
        "Windhoek",
        True,
    )


@pytest.mark.parametrize(
    ("name", "text", "marked"),
    [
        ("our nook", "We hid in our nook all day, and left Our Nook late.", ["our nook", "Our Nook"]),
        ("the Quiet", "We love Quiet, as it is quiet and not Quieter.", ["Quiet"]),
        ("Quiet", "Quiet is what we want, said Ann Quiet.", []),
        ("nook by Vaduz", "We hid in the nook by Vaduz.", ["nook by Vaduz"]),
        ("Zürich", "We walked in Zürich Park.", []),
        ("ひみつきち", "きのうはひみつきちであそんだ。", ["ひみつきち"]),
    ],
)
def test_a_listed_name_is_found_where_it_is_meant(db, tmp_path, name, text, marked):
    (tmp_path / "corrections.csv").write_text(f"name,url\n{name},node/10\n")
    with Linker(db, corrections=tmp_path / "corrections.csv") as linker:
        document = linker.link_text(text)
        assert linker.link(Document("marked", text=text, mentions=[])).mentions == []
    ids = {id for each in document.clusters if each.link.best_url == f"{OSM}node/10" for id in each.mentions}
    assert [mention.text for mention in document.mentions if mention.id in ids] == marked


def test_an_edit_stays_with_its_document_though_a_spreadsheet_rewrites_the_id(link):
    clusters = [{"id": "c1", "names": ["Brookmere"]}]
    Path("in.jsonl").write_text(
        "\n".join(json.dumps({"id": id, "clusters": clusters}) for id in ("007", "1893-05-04"))
    )
    link("in.jsonl -o first.csv")
    edits = [
        {"document": "7", "link_best_url": "node/10"},
        {"document": "5/4/1893", "link_best_url": "node/12"},
    ]
    edit("first.csv", dict(enumerate(edits)))
    link("in.jsonl --corrections edited.csv -o second.csv")
    assert entries("second.csv") == ["node/10", "node/12"]


def test_an_edit_holds_for_each_name_of_its_row(link, corrected):
    document = {"id": "a", "clusters": [{"id": "c1", "names": ["Atlantis", "Sunken City"]}]}
    link("- -o first.csv", json.dumps(document))
    edit("first.csv", {0: {"link_best_url": "node/10"}})
    assert corrected(Path("edited.csv").read_text(), "Sunken City", id="b") == ["node/10"]


def test_an_edited_place_corrects_its_names_but_not_the_nouns_that_stood_for_it(link):
    def document(id, *words):
        forms = {word: "NAME" if word.istitle() else "NOM" for word in words}
        mentions = [{"id": word, "text": word, "form": form} for word, form in forms.items()]
        return json.dumps({"id": id, "mentions": mentions, "clusters": [{"id": "c", "mentions": words}]})

    Path("in.jsonl").write_text(f"{document('a', 'Vaduz', 'the town')}\n{document('b', 'the town')}")
    link("in.jsonl --per place -o first.csv")
    assert [(row["mention_count"], row["spellings"]) for row in rows_of("first.csv")] == [("2", "Vaduz")]
    edit("first.csv", {0: {"link_best_url": "node/10"}})
    link("in.jsonl --corrections edited.csv -o second.csv")
    assert entries("second.csv") == ["node/10"]
