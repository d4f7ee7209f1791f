import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from geolinker.disk import model_files
from geolinker.documents.writing import write_documents
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, EventLink, pair_of
from geolinker.events.formats.documents import corpus_of
from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers import base
from geolinker.events.resolvers.base import resolve
from geolinker.events.resolvers.catalogue import load_resolver, trainer_of
from geolinker.events.resolvers.validation import folds_of
from geolinker.events.scoring import score_links
from geolinker.events.shipped import SHIPPED
from tests.events.builders import (
    NEWS,
    document,
    ferry_corpus,
    ferry_documents,
    mention,
    run,
    run_json,
    words_of,
)


def test_the_lemma_baseline_links_equal_head_lemmas():
    assert words_of(resolve(ferry_corpus(), load_resolver("lemma"))) == {
        "sank=sank",
        "sank=sinking",
        "arrest=arrested",
    }


def test_delta_is_chosen_on_dev():
    texts = ("A ferry [sank|a] off Orn.", "The ferry [sank|a] near Orn.", "Shares [sank|b] in Tokyo trading.")
    dev = corpus_of(map(document, "xyz", texts))
    assert len(resolve(dev, trainer_of("lemma-delta")(ferry_corpus(), None, 0)).links) == 3
    assert resolve(dev, trainer_of("lemma-delta")(ferry_corpus(), dev, 0)).links.keys() == dev.links.keys()


def test_the_shipped_resolver_links_other_words_for_the_same_event():
    assert words_of(resolve(ferry_corpus(), load_resolver())) == words_of(ferry_corpus())


def test_predictions_depend_on_no_label_and_on_no_order(tmp_path):
    labelled = ferry_documents()
    stripped = [replace(each, clusters=None, mentions=each.mentions[::-1]) for each in labelled[::-1]]
    one, other = (resolve(corpus_of(documents), load_resolver()).links for documents in (labelled, stripped))
    assert one.keys() == other.keys()
    assert [other[pair].score for pair in one] == pytest.approx(
        [link.score for link in one.values()], abs=2e-3
    )


spans = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=3)


@given(st.lists(st.tuples(st.text(min_size=1, max_size=30), spans), min_size=1, max_size=3))
def test_any_texts_and_spans_get_scores(articles):
    corpus = corpus_of(replace(document(str(n), ""), text=text) for n, (text, _) in enumerate(articles))

    def with_spans(article):
        spans = (sorted(min(at, len(article.text)) for at in span) for span in articles[int(article.id)][1])
        return replace(article, mentions=tuple(sorted(set(map(tuple, spans)))))

    for storyline in base.with_pairs(corpus.with_articles(with_spans)):
        scores = load_resolver().scores(storyline)
        assert len(scores) == storyline.pair_count()
        assert ((scores >= 0) & (scores <= 1)).all()


def test_a_storyline_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(base, "MAX_MENTIONS", 8)
    with pytest.raises(InputError, match="'ferry' has more than the limit of 8"):
        resolve(ferry_corpus(), load_resolver())


def test_a_resolver_of_release_0_1_0_gives_the_scores_that_it_gave():
    resolver = load_resolver(Path(__file__).parents[1] / "stored" / "event-resolver-0.1.0.npz")
    scores = resolver.scores(ferry_corpus().storylines[0]).round(2)
    assert {at: score for at, score in enumerate(scores) if score} == pytest.approx(
        {1: 1, 4: 1, 6: 0.99, 22: 1, 24: 1}
    )


def test_a_resolver_of_release_0_2_0_gives_the_scores_that_it_gave():
    resolver = load_resolver(Path(__file__).parents[1] / "stored" / "event-resolver-0.2.0.npz")
    scores = resolver.scores(ferry_corpus().storylines[0])
    assert [at for at, score in enumerate(scores) if score > 0.5] == [1, 4, 6, 22, 24]


def test_links_are_transitive_only_where_the_training_labels_were():
    predicted = resolve(read_corpus(NEWS), load_resolver())
    assert predicted.closed().links.keys() == predicted.links.keys()
    clustered = ferry_corpus(2)
    assert not trainer_of()(Corpus(clustered.storylines, clustered.links), None, 0).groups


@pytest.mark.parametrize(("resolver", "f1"), [("default", 1), ("lemma", 8 / 9), ("lemma-delta", 8 / 9)])
def test_train_predict_and_score(ferry_file, tmp_path, resolver, f1):
    model, pairs = tmp_path / "model", tmp_path / "pairs.json"
    assert "3 storylines" in run("train", ferry_file, "--resolver", resolver, "-o", model).stderr
    run("predict", ferry_file, "--model", model, "--split", "test", "-o", pairs)
    scores = run_json("score", ferry_file, pairs, "--split", "test")
    assert (scores["f1"], scores["pairs"], scores["positives"]) == (pytest.approx(f1), 27, 5)
    assert "No link is in the train split" in run("score", ferry_file, pairs).stderr


def test_a_plain_folder_is_resolved_from_scratch():
    links = json.loads(run("predict", NEWS).stdout)
    assert ["evacuated", "evacuation"] in [link["mention_txt"] for link in links]
    assert all(one[0][:-1] == other[0][:-1] for one, other in (link["mention_spans"] for link in links))


def test_folds_are_consecutive_blocks_of_storylines(ferry_file):
    corpus = ferry_corpus(10)
    for number, (train, held_out) in enumerate(folds_of(corpus, 5)):
        assert held_out.storylines == corpus.storylines[2 * number : 2 * number + 2]
        assert (len(train.links), train.mentions() & held_out.mentions()) == (40, set())
    result = run_json("cross-validate", ferry_file, "--resolver", "lemma", "--folds", 3, "--seeds", 2)
    assert (len(result["runs"]), result["f1"], result["f1_deviation"]) == (6, pytest.approx(8 / 9), 0)


def test_scores_count_cross_document_pairs_of_a_storyline_and_partial_links_apart():
    corpus = ferry_corpus(2)
    sank, rescued, slept = (mention(corpus, "c", words) for words in ("sank", "rescued", "slept"))
    sank_too, saved, elsewhere = (
        mention(corpus, "a", "sank"),
        mention(corpus, "a", "saved"),
        mention(corpus, "1a", "sank"),
    )
    gold = {pair_of(sank, sank_too): EventLink("partial"), pair_of(rescued, saved): EventLink("partial")}
    predicted = [(sank, sank_too), (slept, saved), (slept, sank_too), (sank, slept), (sank, elsewhere)]
    scores = score_links(Corpus(corpus.storylines, gold), {pair_of(*pair): EventLink() for pair in predicted})
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 3, 1 / 2, 2 / 5))
    assert (scores.pairs, scores.ignored, scores.partial_recall, scores.clusters) == (54, 2, 0.5, None)
    assert score_links(corpus, corpus.links).clusters.conll.value == 1
    assert score_links(corpus, {}).f1 == 0


def test_mistakes_get_one_message(ferry_file, tmp_path, monkeypatch):
    write_documents([document(id, "It [fell|a].") for id in "xy"], tmp_path / "linked.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(model_files, "FORMAT_VERSION", 2)
        load_resolver("lemma").save(tmp_path / "newer")
    out = ("-o", tmp_path / "out")
    for arguments, message in [
        (("train", NEWS, *out), "no coreference labels"),
        (("train", tmp_path / "linked.jsonl", *out), "both linked and unlinked"),
        (("train", ferry_file, "--epochs", 2, *out), "--epochs needs --resolver cross-encoder"),
        (("predict", ferry_file, "--split", "dev"), "no dev split (it has test and train)"),
        (("predict", ferry_file, "--model", ferry_file), "ferry.jsonl: not a model"),
        (("predict", ferry_file, "--model", tmp_path / "newer"), "needs a newer geolinker"),
        (("predict", ferry_file, "--model", SHIPPED / "mentions.npz"), "not mentions"),
        (("predict", ferry_file, "-o", tmp_path / "out.csv"), "cannot tell the format"),
        (("cross-validate", ferry_file), "cannot make 5 folds of 3"),
    ]:
        result = run(*arguments)
        assert (result.exit_code > 0, message in result.stderr) == (True, True), result.output
    assert not (tmp_path / "out").exists()


def test_the_default_beats_lemmas_on_the_real_corpora(shared_data):
    def f1(corpus, model):
        return 100 * score_links(corpus, resolve(corpus, load_resolver(model)).links).f1

    ecb = read_corpus(shared_data / "events/ecbplus/ecbplus.train-dev.tar.gz").of_split("dev")
    gvc = read_corpus(shared_data / "events/gvc/gvc.dev.jsonl.gz")
    assert f1(ecb, "lemma") == pytest.approx(63, abs=1)
    assert f1(ecb, "default") >= 78
    assert f1(gvc, "default") >= 56


def test_a_folder_that_is_no_model_is_refused(ferry_file, tmp_path):
    result = run("mentions", ferry_file, "--model", tmp_path, "-o", tmp_path / "corpus")
    assert "not a model made by" in result.stderr
