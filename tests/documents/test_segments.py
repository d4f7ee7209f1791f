import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Document
from geolinker.documents.segments import paragraphs_of, sentences_of

PROSE = (
    "We left Vaduz early and walked up to the castle. From there the path runs through Triesenberg and "
    "Steg to Malbun, where Mrs. Frick gave us tea. We came back by bus."
)


def pieces(split, text):
    return [text[start:end] for start, end in split(Document("d", text=text))]


@pytest.mark.parametrize("width", [40, 60, 72, 80])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hard_wrapped_line_is_no_paragraph(width, line_end):
    wrapped = line_end.join(textwrap.wrap(PROSE, width))
    assert pieces(paragraphs_of, wrapped + line_end * 2 + wrapped) == [wrapped, wrapped]


def test_hard_wrapped_japanese():
    wrapped = "\n".join(
        textwrap.wrap("京都駅からバスに乗って清水寺へ行き、そのあと祇園を歩いてから宿に戻った。" * 2, 20)
    )
    assert pieces(paragraphs_of, wrapped) == [wrapped]


@pytest.mark.parametrize(
    "lines",
    [
        [PROSE, PROSE],
        ["Vaduz", "Schaan", "Balzers"],
        ["We spent the first day in Vaduz and Schaan.", "We spent the second one in Tokyo and Nara."],
        ["- the castle, which is closed to visitors", "- the museum, which is open every day"],
    ],
)
def test_other_lines_are_paragraphs(lines):
    assert pieces(paragraphs_of, "\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("sentences", "gap"),
    [
        (["We saw St. Florin in the U.S. Army's book.", '"Is it 3.5 km?"', "Yes!"], " "),
        (["It sank on Dec. 17 near Hwy. 1 in Orn.", "It rose in Dec.", "We left.", "20 stayed."], " "),
        (["It opened on Mar. 4.", "We saw Viña del Mar.", "It rained."], " "),
        (["京都に着いた。", "「清水寺はどこ？」", "歩いた"], ""),
    ],
)
def test_sentences(sentences, gap):
    assert pieces(sentences_of, gap.join(sentences)) == sentences


def test_given_spans_are_used():
    document = Document("d", text="A. B.", paragraphs=[(0, 2), (3, 5)], sentences=[(0, 5)])
    assert (paragraphs_of(document), sentences_of(document)) == ([(0, 2), (3, 5)], [(0, 5)])


@given(st.text(alphabet='aA.。」" \n\r\u2029', max_size=60), st.sampled_from([paragraphs_of, sentences_of]))
def test_every_word_is_in_exactly_one_span(text, split):
    assert "".join("".join(pieces(split, text)).split()) == "".join(text.split())
