from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Document
from geolinker.documents.validation import check_document
from geolinker.mentions.detection.selection import ScoredSpan, best_set
from geolinker.mentions.finder import MentionFinder

PIECES = [
    "Vaduz", "Schloss Vaduz", "the castle", "there", " is the capital", "We went to ", "St.", "'s",
    "Russian troops", "奈良駅", "お寺", "ここ", "は", "に行った", "（", "）", "。", "我们",
    "North and South ", "Carolina", "Lakes ", " and ", " counties", ", ON", "#CapeTown", "--",
    "青森、岩手両県", "l'", "Berliner", "Москвы", "서울에", "crypt", "the old ", "境内", "の道",
    "der ", "und ", "в ", ". ", ", ", " ", "\n", "\r\n", "\u200b", "e\u0301", "㍿", "İ", "😀", "\ud83d",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)
documents = st.builds(
    Document,
    st.just("d"),
    st.sampled_from([None, "en", "ja", "de", "zh", "fr", "ru", "ko", "pl", "xx"]),
    text=texts,
)


@given(documents)
def test_any_text_gives_a_sound_document(informed_finder, document):
    before = deepcopy(document)
    (result,) = informed_finder.complete([document])
    assert document == before
    assert all(m.text == document.text[m.start : m.end] and m.text.strip() for m in result.mentions)
    assert all(first.end <= second.start for first, second in pairwise(result.mentions))
    assert all(0 <= mention.confidence <= 1 for mention in result.mentions)
    clustered = sorted(member for cluster in result.clusters for member in cluster.mentions)
    assert clustered == sorted(mention.id for mention in result.mentions if mention.is_linkable)
    if "\ud83d" not in document.text:
        check_document(result)


@given(st.lists(documents, max_size=4))
def test_results_do_not_depend_on_the_batch(informed_finder, batch):
    assert informed_finder.complete(batch) == [informed_finder.complete([one])[0] for one in batch]


def test_threads_share_a_finder():
    batch = [
        Document(str(n), text=f"{n}日目は奈良駅からお寺へ。\nThen we drove to Osaka. " * 20)
        for n in range(24)
    ]
    finder = MentionFinder()
    with ThreadPoolExecutor(6) as threads:
        results = [done for (done,) in threads.map(lambda one: finder.complete([one]), batch)]
    assert results == finder.complete(batch)


def test_a_long_text_is_read_to_its_end(finder):
    (document,) = finder.complete([Document("d", text="We drove from Lyon to Geneva. " * 4000)])
    assert [len(cluster.mentions) for cluster in document.clusters] == [4000, 4000]


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 4), st.integers(-3, 9)), max_size=7))
def test_the_best_set_is_the_best_of_all_without_overlaps(spans):
    proposals = sorted(ScoredSpan(start, start + length, odds, 0) for start, length, odds in spans)
    subsets = (subset for size in range(len(proposals) + 1) for subset in combinations(proposals, size))
    possible = [subset for subset in subsets if all(a.end <= b.start for a, b in pairwise(subset))]
    chosen = tuple(best_set(proposals))
    assert chosen in possible
    assert sum(p.gain for p in chosen) == max(sum(p.gain for p in subset) for subset in possible)
