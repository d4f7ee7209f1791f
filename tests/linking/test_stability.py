import copy
import gc
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st

from geolinker import Cluster, Document, Linker
from geolinker.documents.reading import read_documents
from geolinker.ingest.pipeline import ingest
from tests.linking.land import ELEMENTS, written

NAMES = sorted({element["tags"]["name"] for element in ELEMENTS if "name" in element["tags"]})
WORDS = st.sampled_from(
    [*NAMES, "Milbrook", "Millbrook, Normark", "castle|FAC_NOM", "courtyard|FAC_NOM", "Folklore Museum"]
)
DOCUMENTS = st.lists(
    st.lists(WORDS, max_size=6).map(lambda words: written(" and the ".join(f"[{w}]" for w in words))),
    max_size=6,
)


@settings(max_examples=20)
@given(DOCUMENTS)
def test_links_do_not_depend_on_the_batch_or_its_order(linker, documents):
    before = copy.deepcopy(documents)
    alone = [linker.link(document, candidates=5) for document in documents]
    assert list(linker.link_all(documents, candidates=5)) == alone
    assert list(linker.link_all(reversed(documents), candidates=5)) == alone[::-1]
    assert [document.without_links() for document in documents] == before == documents


@settings(max_examples=20)
@given(DOCUMENTS)
def test_asking_for_candidates_changes_no_link(linker, documents):
    for plain, full in zip(
        linker.link_all(documents), linker.link_all(documents, candidates=10), strict=True
    ):
        for one, other in zip(plain.clusters, full.clusters, strict=True):
            assert sum(candidate.score for candidate in other.link.candidates) < 1.01
            other.link.candidates = None
            assert one == other


@given(st.lists(st.text() | WORDS, max_size=4))
def test_any_names_get_a_well_formed_link(linker, names):
    link = linker.link(Document("d", clusters=[Cluster("c", names=names)])).clusters[0].link
    assert link.reason
    assert 0 <= link.confidence <= 1
    assert (link.tag == "NOT_FOUND") == (link.best_url is None)
    assert len({link.best_url, *link.other_urls}) == 1 + len(link.other_urls) <= 3


def test_a_huge_name_is_not_found(linker):
    assert linker.link_name("Millbrook " * 100_000).tag == "NOT_FOUND"


def test_threads_may_share_a_linker(linker):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(linker.link_name, NAMES * 3)) == [linker.link_name(name) for name in NAMES] * 3


def test_both_stores_give_the_same_links_on_a_real_extract(shared_data, make_db):
    gold = list(read_documents([shared_data / "osm/gold/vancouver.jsonl.gz"]))
    results = []
    for store in ("sqlite", "postgis"):
        ingest([shared_data / "osm/vancouver.osm.pbf"], db := make_db(store))
        with Linker(db) as linker:
            results.append(list(linker.link_all(gold, candidates=10)))
    assert results[0] == results[1]
    assert sum(cluster.link.tag == "MATCH" for document in results[0] for cluster in document.clusters) > 150


def test_linking_leaves_the_garbage_collector_as_it_was(linker):
    before = gc.get_threshold()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(linker.link_name, NAMES))
    assert gc.get_threshold() == before
