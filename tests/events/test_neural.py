import random
import re

import pytest

from geolinker.disk.model_files import load_arrays, save_arrays
from geolinker.events.english.encoder import Encoder
from geolinker.events.formats.documents import corpus_of
from geolinker.events.resolvers.settings import EncoderSettings
from tests.events.builders import document, ferry_corpus, run, run_json, write_files

torch = pytest.importorskip("torch", reason="needs the neural extra")
transformers = pytest.importorskip("transformers", reason="needs the neural extra")

from geolinker.events.resolvers.cross_encoder import CrossEncoder, sample_pairs  # noqa: E402
from recipes.events.encoder import compress_encoder  # noqa: E402
from recipes.events.lexicon import build_lexicon  # noqa: E402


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
    links, beside, elsewhere = sample_pairs(corpus.storylines[0], corpus, random.Random(0), 5)
    assert (links, len(beside), len(elsewhere)) == ([0], 5, 5)
    assert all(max(divmod(row, 8)) < 4 for row in beside)
    assert all(max(divmod(row, 8)) >= 4 for row in elsewhere)


def test_before_any_training_a_trigger_is_most_like_itself(encoder):
    """The marks are new tokens, so a head that read them alone would start from chance."""
    corpus = corpus_of([document("a", "A ferry [sank]."), document("b", "A choir [sang]. It [sank].")])
    torch.manual_seed(0)
    unlike, alike = CrossEncoder(encoder, EncoderSettings()).scores(corpus.storylines[0])
    assert alike > unlike + 0.03


def test_a_model_with_the_papers_head_alone_still_loads(encoder, tmp_path):
    CrossEncoder(encoder, EncoderSettings()).save(tmp_path / "model")
    arrays = load_arrays(tmp_path / "model/head.npz", "cross-encoder")
    head = {"weight": 0 * arrays["weight"], "bias": [0.0, 0.0], "settings": b"{}"}
    save_arrays(tmp_path / "model/head.npz", "cross-encoder", head)
    assert set(CrossEncoder.load(tmp_path / "model").scores(ferry_corpus().storylines[0])) == {0.5}


def test_the_numpy_encoder_gives_the_vectors_of_the_model_that_it_was_made_from(encoder, tmp_path):
    compress_encoder(encoder, tmp_path / "encoder.npz", coarseness=0.01)
    texts = ["A ferry sank.", "Divers rescued 12 passengers off Orn.", "The captain slept."]
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(encoder),
        transformers.AutoModel.from_pretrained(encoder),
    )
    ours = Encoder(load_arrays(tmp_path / "encoder.npz", "event encoder")).encode(texts)
    for text, encoded in zip(texts, ours, strict=True):
        expected = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0, 1:-1]
        assert encoded.vectors == pytest.approx(expected.detach().numpy(), abs=0.04)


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
    build_lexicon(write_files(tmp_path / "wordnet", wordnet), encoder, tmp_path / "lexicon")
    built = load_arrays(tmp_path / "lexicon", "lexicon")
    assert (built["words"].item(), built["irregular"].item()) == (b"sink sinkage", b"verb sank sink")
    assert (built["entries"]["root"].tolist(), built["entries"]["uses"][0].tolist()) == ([0, 0], [0, 7, 0, 0])
