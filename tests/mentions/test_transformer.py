import sys

import pytest

from geolinker.errors import GeolinkerError
from geolinker.mentions.finder import MentionFinder
from geolinker.mentions.tagging.entities import place_type
from geolinker.mentions.tagging.transformer import Transformer
from tests.mentions.reading import names, read, typed

PIECES = {"zor": "B-LOC", "##bia": "O", "new": "B-LOC", "quux": "I-LOC", "blip": "B-FAC", "anna": "B-PER"}


def tiny_model(folder, pieces):
    """A BERT with no layers, whose weights give each piece its label."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    vocabulary = {**dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], "O"), **pieces}
    labels = list(dict.fromkeys(vocabulary.values()))
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=8,
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=24,
        id2label=dict(enumerate(labels)),
    )
    model = transformers.BertForTokenClassification(config)
    with torch.no_grad():
        model.bert.embeddings.word_embeddings.weight[:] = torch.eye(8)[
            [*map(labels.index, vocabulary.values())]
        ]
        model.classifier.weight[:] = torch.eye(8)[: len(labels)]
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    return str(folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("model"), PIECES)


def test_the_model_finds_the_names_and_the_rest_is_found_as_usual(model):
    document = read(
        MentionFinder(tagger=model), "Anna took the bus from Zorbia to Blip in New Quux, not Paris."
    )
    assert typed(document) == [
        ("bus", "TRANS_NOM"),
        ("Zorbia", "LOC_NAME"),
        ("Blip", "FAC_NAME"),
        ("New Quux", "LOC_NAME"),
    ]


def test_a_text_of_many_windows_loses_and_splits_no_name(model):
    text = "Wir sind in New Quux und nicht in Zorbia mit der Anna. " * 60
    assert names(read(MentionFinder(tagger=model), text)) == ["New Quux", "Zorbia"] * 60


def test_labels_that_mark_an_entitys_end(tmp_path):
    model = tiny_model(tmp_path, {"new": "B-GPE", "quux": "E-GPE", "blip": "S-GPE"})
    assert [entity[:2] for entity in Transformer(model).entities("New Quux Quux Blip")] == [
        (0, 8),
        (9, 13),
        (14, 18),
    ]


def test_a_tokenizer_that_gives_no_offsets(tmp_path):
    model = tiny_model(tmp_path, {"奈": "B-地名", "良": "I-地名"})
    settings = '{"tokenizer_class": "BertJapaneseTokenizer", "subword_tokenizer_type": "character"}'
    (tmp_path / "tokenizer_config.json").write_text(settings)
    assert names(read(MentionFinder(tagger=model), "きのう、奈良と奈良に行った。")) == ["奈良", "奈良"]


def test_a_model_that_knows_no_places_is_refused(tmp_path):
    with pytest.raises(GeolinkerError, match="none of its labels is a place: O, PER"):
        Transformer(tiny_model(tmp_path, {"anna": "B-PER"}))


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(GeolinkerError, match="cannot load it as a token classifier"):
        Transformer(str(tmp_path))


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GeolinkerError, match=r"pip install '\.\[neural\]'"):
        Transformer("any")


@pytest.mark.parametrize(
    ("label", "type"),
    [("location", "LOC_NAME"), ("building-hotel", "FAC_NAME"), ("LINE_NOM", "LINE_NOM"), ("ORG", None)],
)
def test_labels_of_other_schemes(label, type):
    assert place_type(label) == type
