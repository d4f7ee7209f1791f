import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Document
from geolinker.events.english.dates import find_date
from geolinker.events.english.words import head_of, tokens_of
from geolinker.events.formats.documents import article_of
from geolinker.events.formats.reading import read_corpus
from geolinker.events.triggers import load_finder, with_mentions
from tests.events.builders import NEWS, run


@pytest.mark.parametrize(
    ("words", "lemma", "root"),
    [
        ("Shot", "shoot", "shoot"),
        ("deaths", "death", "die"),
        ("checked herself into", "check", "check"),
        ("critical condition", "condition", "condition"),
        ("acquisition of shares", "acquisition", "acquire"),
        ("found", "find", "find"),
        ("wound", "wound", "wound"),
        ("bed", "bed", "bed"),
        ("zorbings", "zorbing", "zorbing"),
    ],
)
def test_heads_lemmas_and_roots(words, lemma, root):
    assert head_of(words).word[:2] == (lemma, root)


def test_numbers_are_equal_however_they_are_written():
    numbers = [
        token.number for token in tokens_of("Four, 4, 1,200 or 1 , 200 and 6.1 or 6 . 1") if token.number
    ]
    assert numbers == ["4", "4", "1200", "1200", "6.1", "6.1"]


@pytest.mark.parametrize("text", ["01/02/2024", "February 30, 2024", "May 2024", ""])
def test_what_is_no_certain_day_is_no_date(text):
    assert find_date(text) is None


def found_in(text, finder=None):
    article = (finder or load_finder()).find(article_of(Document("a", text=text), None))
    return [text[start:end] for start, end in article.mentions]


def test_verbs_and_nouns_are_found_in_the_body_alone():
    text = "Title: Crash kills two\n\nIt took off after an explosion, and the inquiry has blamed him."
    assert found_in(text) == ["took off", "explosion", "inquiry", "blamed"]


def test_mentions_are_dense():
    corpus = with_mentions(read_corpus(NEWS))
    sentences = sum(len(article.sentences) for article in corpus.articles().values())
    assert 2 < len(corpus.mentions()) / sentences < 4.5


@given(st.text(max_size=200))
def test_any_text_gives_mentions_that_are_words_of_it(text):
    assert all(words[0].isalpha() and words[-1].isalpha() for words in found_in(text))


def test_a_finder_is_trained_on_a_users_own_mentions(ferry_file, tmp_path):
    assert run("train-mentions", ferry_file, "-o", tmp_path / "model").exit_code == 0
    text = "The arrest of the captain followed the sinking of a ferry off Orn."
    assert found_in(text, load_finder(tmp_path / "model")) == ["arrest", "sinking"]
    assert "followed" in found_in(text)
