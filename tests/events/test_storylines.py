import gzip
import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.errors import InputError
from geolinker.events.formats.reading import read_corpus
from geolinker.events.storylines import cliques, similarity
from geolinker.events.storylines.selection import select_storylines, split_storylines
from geolinker.events.storylines.wikinews import Page
from tests.events.builders import NEWS, dump, ferry_corpus, page, run, run_json, wikitext, write_files

NODES = range(13)
triangles = st.lists(st.sets(st.sampled_from(NODES), min_size=2, max_size=4), max_size=9)
edge_sets = triangles.map(
    lambda groups: {edge for group in groups for edge in combinations(sorted(group), 2)}
)
category_lists = st.lists(st.sets(st.sampled_from("abcd")), min_size=len(NODES), max_size=len(NODES))


def select(edges, categories=None, **options):
    nodes = {node for edge in edges for node in edge}
    pages = {
        str(node): Page(
            str(node), f"Page {node}", list(categories[node]) if categories else [], (None, "Text.")
        )
        for node in nodes
    }
    for one, other in edges:
        pages[str(other)].related.add(str(one))
    return [
        frozenset(int(article.id) for article in each.articles)
        for each in select_storylines(pages, **options)
    ]


def is_clique(nodes, edges):
    return edges.issuperset(combinations(sorted(nodes), 2))


def candidates(edges):
    groups = (
        frozenset(group) for size in (3, 4) for group in combinations(NODES, size) if is_clique(group, edges)
    )
    return [group for group in groups if not any(is_clique(group | {n}, edges) for n in set(NODES) - group)]


def touch(one, other, edges):
    return any(a == b or (min(a, b), max(a, b)) in edges for a in one for b in other)


def overlap(group, categories):
    pairs = [(categories[a], categories[b]) for a, b in combinations(group, 2)]
    return sum(len(a & b) / (len(a | b) or 1) for a, b in pairs) / len(pairs)


@pytest.mark.parametrize("largest_exact", [0, 100])
@given(edge_sets.filter(candidates), category_lists)
def test_storylines_are_cliques_that_do_not_touch_and_none_can_be_added(largest_exact, edges, categories):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cliques, "LARGEST_EXACT_COMPONENT", largest_exact)
        chosen = select(edges, categories)
    assert set(chosen) <= set(candidates(edges))
    assert not any(touch(one, other, edges) for one, other in combinations(chosen, 2))
    assert all(any(touch(candidate, each, edges) for each in chosen) for candidate in candidates(edges))


@given(edge_sets.filter(candidates), category_lists)
def test_a_small_component_gets_the_greatest_overlap(edges, categories):
    choices = (choice for size in range(1, 5) for choice in combinations(candidates(edges), size))
    best = max(
        sum(overlap(group, categories) for group in choice)
        for choice in choices
        if not any(touch(one, other, edges) for one, other in combinations(choice, 2))
    )
    assert sum(overlap(group, categories) for group in select(edges, categories)) == pytest.approx(
        best, abs=1e-3
    )


def test_two_fair_storylines_beat_the_one_good_one_between_them():
    edges = {edge for first in (0, 3, 6) for edge in combinations(range(first, first + 3), 2)} | {
        (2, 3),
        (5, 6),
    }
    categories = ["ab", "ab", "a", "c", "c", "c", "ab", "ab", "a"]
    assert select(edges, categories) == [{0, 1, 2}, {6, 7, 8}]
    assert select(edges, categories, category="C") == [{3, 4, 5}]


def test_a_hub_with_billions_of_large_cliques_is_passed_over():
    hub = {(a, b) for a, b in combinations(range(3, 63), 2) if a // 3 != b // 3}
    assert select(hub | {(0, 1), (0, 2), (1, 2), (2, 3)}) == [{0, 1, 2}]


def test_splits_are_whole_storylines_in_the_papers_proportion():
    storylines = ferry_corpus(55).storylines
    dealt = split_storylines(storylines)
    assert [each.split for each in dealt] == ["train"] * 40 + ["test"] * 15
    assert {each.articles for each in dealt} == {each.articles for each in storylines}
    assert dealt == split_storylines(storylines) != split_storylines(storylines, seed=1)
    assert [each.split for each in split_storylines(storylines, train=2, test=1)] == [
        "train",
        "train",
        "test",
    ]
    with pytest.raises(InputError, match="but there are 55"):
        split_storylines(storylines, train=50, test=6)


def test_a_dump_becomes_a_corpus_with_mentions_in_order_of_date(tmp_path):
    pages = [page(id, f"P{id}", wikitext([f"P{id % 3 + 1}"], ["Ships"], day=9 - id)) for id in (1, 2, 3)]
    source = write_files(tmp_path, {"dump.xml": dump(*pages)}) / "dump.xml"
    statistics = run_json("storylines", source, "--category", "ships", "-o", tmp_path / "corpus")["all"]
    assert (statistics["storylines"], statistics["mentions"], statistics["pairs"]) == (1, 3, 3)
    assert (tmp_path / "corpus/dataset_splits/train_subtopics.txt").read_text() == "3 2 1\n"
    assert (
        "3 published articles, of which 0 are in 'Sport'"
        in run("storylines", source, "--category", "Sport").stderr
    )


def ids_of(storylines):
    return {frozenset(article.id for article in storyline.articles) for storyline in storylines}


def test_the_six_real_storylines_are_recovered_from_links_and_from_text_alone(shared_data, tmp_path):
    folder = shared_data / "events/wikinews"
    expected = {frozenset(line.split()) for line in (folder / "storylines.txt").read_text().splitlines()}
    run_json("storylines", folder / "articles.jsonl.gz", "-o", tmp_path / "corpus")
    assert ids_of(read_corpus(tmp_path / "corpus").storylines) == expected
    articles = map(json.loads, gzip.decompress((folder / "articles.jsonl.gz").read_bytes()).splitlines())
    texts = {f"{article['id']}.txt": f"{article['title']}\n\n{article['text']}" for article in articles}
    assert ids_of(read_corpus(write_files(tmp_path / "plain", texts)).storylines) == expected


def test_plain_articles_are_grouped_and_a_stray_one_stays_alone(tmp_path):
    files = {path.name: path.read_text() for path in NEWS.iterdir()} | {
        "chess.txt": "Her gambit won the match.",
        "empty.txt": "",
    }
    assert sorted(map(sorted, ids_of(read_corpus(write_files(tmp_path, files)).storylines))) == [
        ["chess"], ["empty"], ["fire-1", "fire-2", "fire-3"], ["flood-1", "flood-2", "flood-3"],
    ]  # fmt: skip


def test_a_folder_of_plain_news_becomes_a_corpus_without_its_stray_articles(tmp_path):
    files = {path.name: path.read_text() for path in NEWS.iterdir()} | {"chess.txt": "Her gambit won."}
    del files["fire-3.txt"]
    news = write_files(tmp_path / "news", files)
    run_json("storylines", news, "-o", tmp_path / "corpus")
    assert sorted(map(len, ids_of(read_corpus(tmp_path / "corpus").storylines))) == [2, 3]
    assert run_json("storylines", news, "--min-size", 3)["all"]["documents"] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--category", "Fires"], "no categories"),
        (["--min-size", 5], "no storyline of 5 to 30 among 6 articles"),
        (["--min-size", 5, "--max-size", 4], "at least 5 articles and at most 4"),
    ],
)
def test_options_that_leave_no_storyline_say_why(options, message):
    assert message in run("storylines", NEWS, *options).stderr


def test_a_group_that_is_too_large_is_cut(monkeypatch):
    monkeypatch.setattr(similarity, "LARGEST_STORYLINE", 2)
    assert sorted(len(each.articles) for each in read_corpus(NEWS).storylines) == [1, 1, 2, 2]
