import datetime
import io
import json
import re
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Document, Mention
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, EventLink, pair_of
from geolinker.events.formats.documents import article_of, corpus_of
from geolinker.events.formats.reading import read_corpus, read_pairs
from geolinker.events.formats.writing import write_corpus
from tests.events.builders import document, ecb_files, ferry_corpus, mention, run, words_of, write_files

PAIRS = "dataset_labels/coref_pairs.json"
SPLIT = "dataset_splits/train_subtopics.txt"
RELEASE = {
    "dataset_docs/7.json": json.dumps(
        {
            "text": "Title: Storm\n\nDate: May 2, 2011\n\n🌊 A pier fell. No one saw.",
            "mentions": [{"begin": 42, "end": 46, "sentence": "🌊 A pier <E> fell </E>. No one saw."}],
        }
    ),
    "dataset_docs/12.json": json.dumps({"text": "The collapse.", "mentions": [{"begin": 4, "end": 12}]}),
    SPLIT: "7 12\r\n\r\n",
    PAIRS: json.dumps([{"mention_spans": [[12, 4, 12], ["7", 42, 46]], "fine_grained_label": "partial"}]),
}


def test_the_release_is_read_with_its_optional_fields_absent_and_written_in_full(tmp_path):
    corpus = read_corpus(write_files(tmp_path / "in" / "dataset", RELEASE).parent)
    first = corpus.articles()["7"]
    assert (first.title, first.date, corpus.storylines[0].split) == (
        "Storm",
        datetime.date(2011, 5, 2),
        "train",
    )
    write_corpus(corpus, tmp_path / "out")
    assert json.loads((tmp_path / "out" / PAIRS).read_text()) == [
        {
            "mention_spans": [["7", 42, 46], ["12", 4, 12]],
            "mention_txt": ["fell", "collapse"],
            "sentences": ["🌊 A pier <E> fell </E>. No one saw.", "The <E> collapse </E>."],
            "label": "coreference",
            "fine_grained_label": "partial",
        }
    ]


@pytest.mark.parametrize("name", ["folder", "corpus.tar.gz", "corpus.zip"])
def test_links_survive_a_round_trip_unclosed(tmp_path, name):
    corpus = corpus_of(document(id, "It [fell].") for id in ("../a b", ".c", "é/d"))
    one, two, three = corpus.storylines[0].mentions()
    links = {pair_of(one, two): EventLink("full"), pair_of(two, three): EventLink("partial", "subevent")}
    write_corpus(Corpus(corpus.storylines, links), tmp_path / name)
    again = read_corpus(tmp_path / name)
    assert (again.links, again.clusters, again.articles()) == (links, None, corpus.articles())


def test_pairs_become_clusters_only_when_asked(tmp_path):
    corpus = corpus_of(document(id, "It [fell].") for id in "abc")
    one, two, three = corpus.storylines[0].mentions()
    write_corpus(
        Corpus(corpus.storylines, {(one, two): EventLink(), (two, three): EventLink()}), tmp_path / "in"
    )
    assert "--close" in run("convert", tmp_path / "in", "-o", tmp_path / "out.jsonl").stderr
    assert not (tmp_path / "out.jsonl").exists()
    run("convert", tmp_path / "in", "-o", tmp_path / "out.jsonl", "--close")
    assert read_corpus(tmp_path / "out.jsonl").clusters == [[one, two, three]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({SPLIT: "7 12\n7"}, "train_subtopics.txt, line 2: document '7'"),
        ({SPLIT: ""}, "lists a storyline"),
        (
            {PAIRS: '[{"mention_spans": [["7", 1, 2], ["12", 4, 12]]}]'},
            "pair 1: the corpus has no mention from 1 to 2",
        ),
        ({PAIRS: '[{"mention_spans": []}]'}, r"coref_pairs.json: .*mention_spans"),
        ({"dataset_docs/12.json": '{"text": "a", "mentions": [{"begin": 0, "end": 5}]}'}, "12.json: 0 to 5"),
        ({"dataset_docs/12.json": "{"}, "12.json: not valid JSON"),
        ({f"other/{SPLIT}": "1"}, "several corpora"),
    ],
)
def test_a_faulty_release_is_refused_with_the_place(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write_files(tmp_path, RELEASE | change))


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("layout", ["folder", "tar", "zip in zip"])
def test_ecb_is_read_as_distributed(tmp_path, layout):
    files = ecb_files(topic=2)
    source = write_files(tmp_path / "ECB+_LREC2014", files)
    if layout == "tar":
        source = shutil.make_archive(tmp_path / "ecb", "gztar", source)
    elif layout == "zip in zip":
        inner = {name: files.pop(name) for name in list(files) if name.endswith(".xml")}
        outer = files | {"ECB+.zip": zipped(inner | {"__MACOSX/._2_1ecb.xml": "junk"})}
        source = write_files(tmp_path, {"ecb.zip": zipped(outer)}) / "ecb.zip"
    corpus = read_corpus(source)
    assert [(each.id, each.split) for each in corpus.storylines] == [("2ecb", "dev")]
    assert (len(corpus.mentions()), len(corpus.clusters)) == (4, 3)
    assert words_of(corpus) == {"put flames out=put it out"}


@pytest.mark.parametrize("part", ["ECB+", "ECB+/1"])
def test_a_part_of_ecb_needs_the_sentence_list_above_it(tmp_path, part):
    folder = write_files(tmp_path / "distribution", ecb_files())
    assert read_corpus(folder / part) == read_corpus(folder)
    (folder / "ECBplus_coreference_sentences.csv").unlink()
    with pytest.raises(InputError, match=r"sentences\.csv is missing"):
        read_corpus(folder / part)


def test_ecb_without_relations_gets_the_same_links_and_no_score(tmp_path):
    bare = {name: re.sub("<Relations>.*</Relations>", "", xml) for name, xml in ecb_files().items()}
    run("predict", write_files(tmp_path / "bare", bare), "-o", tmp_path / "pairs.json")
    labelled = run("predict", write_files(tmp_path / "labelled", ecb_files())).stdout
    assert (tmp_path / "pairs.json").read_text() == labelled
    assert "no coreference labels" in run("score", tmp_path / "bare", tmp_path / "pairs.json").stderr


@given(st.data())
def test_damage_to_a_corpus_is_never_a_crash(tmp_path_factory, data):
    files = dict(data.draw(st.sampled_from([RELEASE, ecb_files(), {"a.zip": zipped(RELEASE)}])))
    name = data.draw(st.sampled_from(sorted(files)))
    content = files[name] if name == "a.zip" else files[name].encode()
    at = data.draw(st.integers(0, len(content)))
    files[name] = (
        content[:at] + data.draw(st.binary(max_size=2)) + content[at + data.draw(st.integers(0, 9)) :]
    )
    folder = write_files(tmp_path_factory.mktemp("damaged"), files)
    result = run("stats", folder / "a.zip" if name == "a.zip" else folder)
    assert result.exit_code == 0 or str(folder) in result.stderr


def test_a_mention_in_no_cluster_is_unjudged_only_where_singletons_are_written():
    texts = ["It [fell|a] and [broke].", "It [fell|a]."]
    assert corpus_of(map(document, "xy", texts)).pair_count() == 2
    assert corpus_of(map(document, "xyz", [*texts, "It [rose|b]."])).pair_count() == 3


def test_place_mentions_are_not_taken_for_events():
    places = Document("a", text="Orn burnt.", mentions=[Mention("m", 0, 3, type="LOC_NAME")])
    assert corpus_of([places]).articles()["a"].mentions is None


@pytest.mark.parametrize(
    ("text", "title", "day", "sentences"),
    [
        ("Pier falls\nMay 2, 2011\nIt fell.", "Pier falls", 2, 2),
        ("# Pier falls\n\nBy A. Writer, 2 May 2011\n\nIt fell.", "Pier falls", 2, 2),
        ("2011-05-02\nPier falls\n\nIt fell.", "Pier falls", 2, 2),
        ("TITLE: Pier falls\nDate: Monday, May 2nd, 2011\n\nIt fell.", "Pier falls", 2, 1),
        (
            "The pier that was opened on May 2, 2011 by the\nmayor of the town fell into the sea today.",
            None,
            None,
            1,
        ),
    ],
)
def test_title_and_date_come_from_the_opening_lines(text, title, day, sentences):
    article = article_of(Document("a", text=text), None)
    assert (article.title, article.date and article.date.day, len(article.sentences)) == (
        title,
        day,
        sentences,
    )


def test_mentions_are_corrected_through_brat(tmp_path):
    write_corpus(ferry_corpus(), tmp_path / "corpus")
    run("to-brat", tmp_path / "corpus", "-o", tmp_path / "brat")
    annotations = tmp_path / "brat" / "c.ann"
    assert annotations.read_text().startswith("T1\tEvent 8 12\tsank\n")
    annotations.write_text(annotations.read_text().replace("8 12\tsank", "8 16\tsank off"))
    result = run("from-brat", tmp_path / "corpus", tmp_path / "brat", "-o", tmp_path / "new")
    assert "Added 1 mentions and removed 1, and with them 2 links" in result.stderr
    new = read_corpus(tmp_path / "new")
    assert mention(new, "c", "sank off") == ("c", 8, 16)
    assert words_of(new) == {"rescued=saved", "sank=sinking", "arrest=arrested"}


def test_brat_whose_text_was_edited_is_refused(tmp_path, ferry_file):
    run("to-brat", ferry_file, "-o", tmp_path / "brat")
    text = tmp_path / "brat" / "0c.txt"
    text.write_text(text.read_text().replace("Orn", "Arn"))
    assert (
        "0c.ann: its text differs"
        in run("from-brat", ferry_file, tmp_path / "brat", "-o", tmp_path / "new").stderr
    )


def test_an_output_never_replaces_an_input(tmp_path):
    folder = write_files(tmp_path, RELEASE)
    assert "also an input" in run("predict", folder, "-o", folder / PAIRS).stderr
    assert len(read_pairs(folder / PAIRS, read_corpus(folder))) == 1


def test_the_real_corpora_have_their_published_counts(shared_data):
    ecb = read_corpus(shared_data / "events/ecbplus/ecbplus.train-dev.tar.gz")
    parts = [*ecb.train_and_dev(), read_corpus(shared_data / "events/gvc/gvc.dev.jsonl.gz")]
    assert [(len(part.mentions()), part.pair_count(), len(part.links)) for part in parts] == [
        (3808, 169_798, 14_058), (1245, 51_849, 5567), (977, 8180, 1728),
    ]  # fmt: skip
