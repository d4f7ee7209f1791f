import random
import re

import pytest

from geolinker.documents.model_files import load_arrays
from geolinker.events.formats.documents import corpus_of
from geolinker.events.resolvers.settings import EncoderSettings
from tests.events.builders import document, ferry_corpus, run, run_json, write_files

torch = pytest.importorskip("torch", reason="needs the neural extra")
transformers = pytest.importorskip("transformers", reason="needs the neural extra")

from geolinker.events.resolvers.cross_encoder import CrossEncoder, sample_pairs  # noqa: E402


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny BERT with random weights, which knows the words of the ferry corpus."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    text = " ".join(article.text for article in ferry_corpus().articles().values())
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+|\.", text.lower())))]
    folder = write_files(tmp_path_factory.mktemp("encoder"), {"vocab.txt": "\n".join(words)})
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def test_a_tiny_cross_encoder_learns_and_is_saved(encoder, ferry_file, tmp_path):
    options = ["--resolver", "cross-encoder", "--encoder", encoder, "--epochs", 40, "--learning-rate", 3e-3]
    assert run("train", ferry_file, *options, "-o", tmp_path / "model").exit_code == 0
    run("predict", ferry_file, "--model", tmp_path / "model", "-o", tmp_path / "pairs.json")
    assert run_json("score", ferry_file, tmp_path / "pairs.json", "--split", "test")["f1"] > 0.8


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "divers <E> rescued </E> 12 passengers ."),
        (
            {"context": 1},
            "a ferry sank off orn on monday . divers <E> rescued </E> 12 passengers . the captain slept .",
        ),
        ({"context": 1, "max_tokens": 17}, ". divers <E> rescued </E> 12 passengers"),
    ],
)
def test_a_context_is_marked_widened_and_cut_round_its_mention(encoder, settings, expected):
    resolver = CrossEncoder(encoder, EncoderSettings(**settings))
    context = resolver.contexts(ferry_corpus().storylines[0])[1]
    assert " ".join(resolver.tokenizer.convert_ids_to_tokens(context)) == expected


def test_marks_in_a_users_text_are_not_taken_for_ours(encoder):
    resolver = CrossEncoder(encoder, EncoderSettings())
    [context] = resolver.contexts(corpus_of([document("a", "A <E> ferry [sank].")]).storylines[0])
    assert context.count(resolver.opening) == 1


def test_negatives_are_five_beside_a_link_and_five_from_elsewhere():
    text = "It [fell|a], [x], [x] and [x]. We [y], [y], [y] and [y]."
    corpus = corpus_of(document(id, text) for id in "ab")
    links, beside, elsewhere = sample_pairs(corpus.storylines[0], corpus, random.Random(0))
    assert (links, len(beside), len(elsewhere)) == ([0], 5, 5)
    assert all(max(divmod(row, 8)) < 4 for row in beside)
    assert all(max(divmod(row, 8)) >= 4 for row in elsewhere)


def test_a_folder_that_holds_no_encoder_is_refused(ferry_file, tmp_path):
    result = run(
        "train", ferry_file, "--resolver", "cross-encoder", "--encoder", tmp_path, "-o", tmp_path / "model"
    )
    assert "cannot load the encoder" in result.stderr


def test_a_lexicon_is_built_from_wordnets_files(encoder, tmp_path):
    empty = ("data.adj", "data.adv", "index.adj", "index.adv", "noun.exc")
    wordnet = dict.fromkeys(empty, "  licence\n") | {
        "data.noun": '01 04 n 01 sinkage 0 001 + 02 v 0101 | a ferry off Orn; "an example"\n',
        "data.verb": "02 38 v 01 sink 0 000 | go down\n",
        "index.noun": "sinkage n 1 1 + 1 0 01\n",
        "index.verb": "sink v 1 0 1 1 02\n",
        "verb.exc": "sank sink\n",
        "cntlist.rev": "sink%2:38:00:: 1 6\n",
    }
    run(
        "lexicon",
        write_files(tmp_path / "wordnet", wordnet),
        "--encoder",
        encoder,
        "-o",
        tmp_path / "lexicon",
    )
    built = load_arrays(tmp_path / "lexicon", "lexicon")
    assert (built["words"].item(), built["irregular"].item()) == (b"sink sinkage", b"verb sank sink")
    assert (built["entries"]["root"].tolist(), built["entries"]["uses"][0].tolist()) == ([0, 0], [0, 7, 0, 0])
