import pytest

from geolinker.agreement.annotators import agree
from geolinker.documents.formats import conll
from geolinker.documents.model import Cluster, Document
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from tests.agreement.builders import marked
from tests.formats.corpus import chains, marks, through

FILE = """\
#begin document (news/a); part 002
news/a   2   0   The     DT   (TOP(NP*   -   -   -   -   *        *   (1
news/a   2   1   Vaduz   NNP  *          -   -   -   -   (GPE)    *   (2)
news/a   2   2   castle  NN   *))        -   -   -   -   *        *   1)

news/a   2   0   It      PRP  (TOP*      -   -   -   -   *        (1)
news/a   2   1   #       SYM  *)         -   -   -   -   *        -

#end document
"""


def read(folder, content):
    (folder / "a.conll").write_text(content, newline="")
    return list(read_documents([folder / "a.conll"]))


@pytest.mark.parametrize("content", [FILE, FILE.replace("\n", "\r\n"), FILE.replace("   ", "\t")])
def test_a_file_in_the_shared_tasks_layout(tmp_path, content):
    [document] = read(tmp_path, content)
    assert (document.id, document.text, document.sentences) == (
        "news/a#2",
        "The Vaduz castle\nIt #",
        [(0, 16), (17, 21)],
    )
    assert set(chains(document)) == {frozenset({(0, 16), (17, 19)}), frozenset({(4, 9)})}


def test_written_rows_have_twelve_columns_and_nest(tmp_path):
    document = marked((0, 12, "FAC_NAME"), (0, 5, "LOC_NAME"))
    document.text, document.clusters = "Vaduz Castle.", [Cluster("a", ["m0"]), Cluster("b", ["m1"])]
    assert marks(through("conll", document, tmp_path)) == marks(document)
    assert (tmp_path / "out.conll").read_text().replace("\t", " ").splitlines() == [
        "#begin document (d); part 000",
        "d 0 0 Vaduz - - - - - - (FAC_NAME(LOC_NAME) (0|(1)",
        "d 0 1 Castle - - - - - - *) 0)",
        "d 0 2 . - - - gap= - - * -",
        "",
        "#end document",
    ]


def test_a_document_without_text_keeps_its_clusters(tmp_path):
    document = marked((2, 4, "LOC_NAME"), (11, 12, "DEICTIC"))
    document.sentences, document.clusters = [(0, 6), (9, 12)], [Cluster("a", ["m0", "m1"])]
    back = through("conll", document, tmp_path)
    assert back.text is None
    assert agree({"a": [document], "b": [back]}).pairs[0].coreference[0].scores.conll.value == 1


def test_a_cluster_has_one_number_across_documents(tmp_path):
    documents = [marked((0, 1, None), id=id) for id in "xyz"]
    for document, event in zip(documents, ["fire", "flood", "fire"], strict=True):
        document.clusters = [Cluster(event, ["m0"])]
    conll.write(documents, tmp_path / "a.conll")
    assert [document.clusters[0].id for document in read_documents([tmp_path / "a.conll"])] == ["0", "1", "0"]


def test_huge_offsets_without_text_are_refused(tmp_path):
    with pytest.raises(InputError, match="pass the limit"):
        conll.write([marked((2**30, 2**30 + 1, None))], tmp_path / "a.conll")


def test_crossing_mentions_of_one_cluster_are_refused(tmp_path):
    mentions = marked((0, 3, None), (2, 5, None)).mentions
    document = Document("d", text="a b c", mentions=mentions, clusters=[Cluster("c", ["m0", "m1"])])
    with pytest.raises(InputError, match="overlap in part"):
        conll.write([document], tmp_path / "a.conll")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("*   1)", "*   -", "line 9: a mention of cluster '1' is never closed"),
        ("*   (1\n", "*   -\n", "line 4: a mention of cluster '1' closes, but none is open"),
        ("(2)", "B-LOC", "line 3: the last column is 'B-LOC'"),
        ("#end document", "", "may be cut short"),
        ("#begin document (news/a); part 002\n", "", "line 1: expected `#begin document"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, FILE.replace(old, new))
