from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from geolinker.agreement.annotators import agree
from geolinker.agreement.mentions import score_mentions
from geolinker.documents.model import Cluster
from tests.agreement.builders import marked


def test_exact_span_and_overlap():
    first = marked((0, 4, "LOC_NAME"), (5, 9, "FAC_NAME"), (10, 14, "FAC_NOM"), (20, 22, "LOC_ORG"))
    second = marked((0, 4, "LOC_NAME"), (5, 9, "LOC_NAME"), (12, 20, "FAC_NOM"))
    scores = score_mentions([(first, second)])
    matched = {
        name: (row.exact.matched, row.span.matched, row.overlap.matched) for name, row in scores.items()
    }
    assert matched == {
        "all": (1, 2, 3),
        "NAME": (1, 2, 2),
        "NOM": (0, 0, 1),
        "LOC_NAME": (1, 1, 1),
        "FAC_NAME": (0, 1, 1),
        "FAC_NOM": (0, 0, 1),
        "LOC_ORG": (0, 0, 0),
    }


@given(
    st.lists(
        st.tuples(st.integers(0, 20), st.integers(1, 6), st.booleans()),
        min_size=1,
        unique_by=lambda span: span[:2],
    )
)
def test_overlap_matches_one_to_one_and_as_many_as_possible(spans):
    first, second = (
        [(at, at + size, None) for at, size, side in spans if side == each] for each in (True, False)
    )
    touching = [
        [a < d and c < b for c, d, _ in [*second, (0, 0, None)]] for a, b, _ in [*first, (0, 0, None)]
    ]
    most = (maximum_bipartite_matching(csr_array(touching)) >= 0).sum()
    assert score_mentions([(marked(*first), marked(*second))])["all"].overlap.matched == most


def test_without_text_a_mention_is_its_sentence_and_its_span_in_it():
    first, second = marked((12, 14, "LOC_NAME")), marked((32, 34, "LOC_NAME"))
    first.sentences, second.sentences = [(0, 9), (10, 20)], [(0, 29), (30, 40)]
    assert score_mentions([(first, second)])["all"].exact.f1 == 1


def test_differing_texts_are_counted():
    first, second = marked((0, 4, "LOC_NAME")), marked((0, 4, "LOC_NAME"))
    first.text, second.text = "Nara is old.", "Kobe is new."
    assert agree({"a": [first], "b": [second]}).pairs[0].differing_texts == 1


def test_a_document_with_no_mark_of_coreference_counts_as_singletons():
    def annotator(joins):
        documents = [marked((0, 1, "LOC_NAME"), (2, 3, "LOC_NAME"), id=id) for id in "xy"]
        for document in documents[:joins]:
            document.clusters = [Cluster("c", ["m0", "m1"])]
        return documents

    ceaf = agree({"a": annotator(1), "b": annotator(2)}).pairs[0].coreference[0].scores.ceaf_e
    assert (ceaf.key, ceaf.response) == (3, 2)
