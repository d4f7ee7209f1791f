import pytest
from msgspec.structs import replace

from geolinker.documents.formats import brat
from geolinker.documents.model import Cluster, Document, Mention
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from tests.agreement.builders import osm
from tests.formats.corpus import chains, through, trip

TEXT = "Vaduz is small.\nThe town hosted a fair in Schaan."
SPANS = "T1\tLOC_NAME 0 5\tVaduz\nT2\tLOC_NOM 16 24\tThe town\nT3\tCity 42 48\tSchaan\n"


def read(folder, annotations, text=TEXT):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(annotations.encode())
    [document] = read_documents([folder])
    return document


@pytest.mark.parametrize(
    "relation", ["*\tCOREF T1 T2", "R1\tCoreference Arg1:T2 Arg2:T1\t", "R1\tCOREF_ATTR Arg1:T1 Arg2:T2"]
)
def test_coreference_in_each_of_brats_forms(tmp_path, relation):
    clusters = read(tmp_path, f"{relation}\n{SPANS}").clusters
    assert [cluster.mentions for cluster in clusters] == [["T1", "T2"], ["T3"]]


def test_mentions_alone_leave_the_clusters_open(tmp_path):
    document = read(tmp_path, SPANS + "A1\tGENERIC T2\n#1\tAnnotatorNotes T3\tunsure\n")
    assert document.clusters is None
    assert document.mentions[1].specificity == "GENERIC"
    assert (document.mentions[2].type, document.mentions[2].extra) == (
        None,
        {"label": "City", "note": "unsure"},
    )


def test_normalisations_become_links(tmp_path):
    lines = "N1\tReference T1 OSM:node/1\tVaduz\nN2\tPartOf T3 Wikidata:Q7\tSchaan\n"
    links = list(chains(read(tmp_path, SPANS + lines)).values())
    assert links == [("MATCH", osm(1)), None, ("PART_OF", "https://www.wikidata.org/wiki/Q7")]


def test_events_and_other_relations_are_carried_back_to_brat(tmp_path):
    lines = "T4\tEvent 34 38\tfair\nE1\tEvent:T4\nR1\tHeld_in Arg1:E1 Arg2:T3\nA1\tTense E1 past\n"
    back = through("brat", read(tmp_path, SPANS + lines), tmp_path / "again")
    assert back.mentions[2].extra == {"label": "Event", "Tense": "past", "relations": [["Held_in", "T4"]]}
    assert "Held_in\tArg1:<ENTITY>" in (tmp_path / "again" / "out" / "annotation.conf").read_text()


def test_offsets_still_hold_after_line_ends_were_converted(tmp_path):
    document = read(tmp_path, SPANS.replace("\n", "\r\n"), "\ufeff" + TEXT.replace("\n", "\r\n"))
    assert [document.text[mention.start : mention.end] for mention in document.mentions] == [
        "Vaduz",
        "The town",
        "Schaan",
    ]


def test_a_cluster_keeps_its_details(tmp_path):
    back = through("brat", trip(), tmp_path)
    assert back.clusters[0] == replace(
        trip().clusters[0], mentions=["T1", "T2", "T3"], attributive_pairs=[("T1", "T2")]
    )
    assert (back.mentions[1].attributive, back.mentions[3].specificity) == (True, "HIE_AMB")


def test_a_link_edited_in_brat_replaces_the_old_details(tmp_path):
    brat.write([trip()], tmp_path)
    [path] = tmp_path.glob("*.ann")
    path.write_text(
        path.read_text().replace(
            "Reference T1 https://www.openstreetmap.org/way/1", "Reference T1 OSM:node/2"
        )
    )
    link = brat.read(path).clusters[0].link
    assert (link.best_url, link.lat, link.confidence) == (osm(2), None, None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T4\tLOC_NAME 1 6\tVaduz", "expected 'Vaduz' from 1 to 6"),
        ("T4\tLOC_NAME a b\tVaduz", "not a start and an end"),
        ("T1\tLOC_NAME 0 5\tVaduz", "also has the id 'T1'"),
        ("*\tCOREF T1 T9", "no annotation has the id 'T9'"),
        ("hello", "not a line of brat standoff"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"a.ann, line 4: .*{message}"):
        read(tmp_path, SPANS + line)


def test_the_text_file_is_needed(tmp_path):
    (tmp_path / "a.ann").write_text(SPANS)
    with pytest.raises(InputError, match=r"a\.txt, is missing"):
        brat.read(tmp_path / "a.ann")


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([Document("d")], "has no text"),
        ([Document("d", text="x", mentions=[Mention("m", text="x")])], "'m' has no span"),
        ([Document("d", text="x", clusters=[Cluster("c", names=["x"])])], "'c' has no mentions"),
        ([Document("d", text="x"), Document("d", text="y")], "distinct id"),
    ],
)
def test_what_brat_cannot_hold_is_refused(tmp_path, documents, message):
    with pytest.raises(InputError, match=message):
        brat.write(documents, tmp_path)


def test_an_id_never_leads_out_of_the_folder(tmp_path):
    brat.write([Document("../up", text=TEXT)], tmp_path)
    assert brat.read(next(tmp_path.glob("*.ann"))).id == "../up"
